"""`train`: one model, with its split, history, scores, status and notes."""

import math
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from fitsheet.errors import UserError
from fitsheet.modeling.checks import check_fit, check_rows
from fitsheet.modeling.coefficients import OVERFLOW, plain_errors, plain_overflows
from fitsheet.modeling.features import sources
from fitsheet.modeling.fitting import Fit, fit_exact, scores_on
from fitsheet.modeling.model import Model, Record
from fitsheet.modeling.problem import Problem, prepare
from fitsheet.modeling.recording import Recording, descent_fit, history_frame
from fitsheet.modeling.scoring import headline_error, score_row
from fitsheet.modeling.spec import Spec, Split
from fitsheet.modeling.widening import ranges_for
from fitsheet.notes import Note
from fitsheet.tables import as_table
from fitsheet.tables.table import Table
from mlcore.types import Floats, Mask, Status

LARGEST_SCORE = 1e150  # its square is still a number
_SCORE_ROWS = pd.Index(["train", "holdout"])


@dataclass(frozen=True, eq=False)
class Run:
    model: Model
    problem: Problem
    train_scores: Floats  # X @ theta, on the problem's training rows...
    holdout_scores: Floats  # ...and on its held-out rows
    redundant: Mask
    recording: Recording | None = None

    @property
    def status(self) -> Status:
        return self.model.record.status

    @cached_property
    def scores(self) -> pd.DataFrame:
        problem, threshold = self.problem, self.model.spec.threshold
        sides = (self.train_scores, problem.train), (self.holdout_scores, problem.holdout)
        rows = [score_row(problem.target, z, problem.y[side], threshold) for z, side in sides]
        figures = np.array([list(row.values()) for row in rows])
        columns = pd.Index(list(rows[0]), dtype=object)
        return pd.DataFrame(figures, _SCORE_ROWS.view(), columns, copy=False)

    @cached_property
    def history(self) -> pd.DataFrame:
        """Costs without the penalty. The exact solver goes from zero to its answer in one step."""
        if self.recording:
            return self.recording.history
        problem, target = self.problem, self.problem.target

        def cost(scores: Floats, rows: Any) -> float:
            truth = target.to_scale(problem.y[rows])
            return float(target.family.loss(scores, truth).mean()) if len(rows) else math.nan

        train, holdout = self.train_scores, self.holdout_scores
        return history_frame(
            [
                (e, cost(e * train, problem.train), cost(e * holdout, problem.holdout))
                for e in (0, 1)
            ]
        )

    @cached_property
    def notes(self) -> tuple[Note, ...]:
        found = check_fit(
            self.problem, self.model, self.train_scores, self.redundant, self.recording
        )
        wild = check_rows(self.problem, self.train_scores, self.holdout_scores)
        return (*found, *wild, *self.problem.notes)

    def with_threshold(self, threshold: float) -> "Run":
        """The same fit, deciding at another probability."""
        spec = replace(self.model.spec, threshold=threshold)
        return replace(self, model=replace(self.model, spec=spec))

    def refit(self) -> Model:
        """The same choices trained on every row, with the earlier held-out error kept on record."""
        spec, problem = self.model.spec, self.problem
        split = replace(problem.split, holdout=0, train_rows=None)
        model = run_problem(prepare(problem.table, spec, split), spec).model
        earlier = replace(self.model.record, status=model.record.status, refitted=True)
        return replace(model, record=replace(earlier, train_rows=model.record.train_rows))


def train(
    table: Table | pd.DataFrame,
    spec: Spec,
    holdout: float | Iterable[Hashable] = 0.2,
    seed: int = 0,
    **split: Any,
) -> Run:
    """Fit `spec`. Further keywords are those of `Split`, such as `latest=` or `groups=`."""
    return run_problem(prepare(as_table(table), spec, Split(holdout, seed, **split)), spec)  # type: ignore[arg-type]


def run_problem(problem: Problem, spec: Spec) -> Run:
    if spec.solver is None:
        return _finish(
            problem, spec, fit_exact(problem, spec, problem.train, with_root=not spec.lam)
        )
    fit = descent_fit(problem, spec)
    return _finish(problem, spec, fit, Recording(problem, spec, fit).advance())


def run_from_recording(problem: Problem, spec: Spec, recording: Recording) -> Run:
    spec = replace(spec, solver=recording.settings)
    return _finish(problem, spec, descent_fit(problem, spec), recording)


def _finish(problem: Problem, spec: Spec, fit: Fit, recording: Recording | None = None) -> Run:
    target, design, solution = problem.target, fit.design, fit.solution
    theta = recording.last.theta if recording else solution.theta
    status = recording.status if recording else solution.status
    train_scores = fit.X @ theta
    holdout_scores = scores_on(problem, design, theta, problem.holdout)
    _require_scorable(problem, holdout_scores)
    ranges = None if target.classes else ranges_for(problem, spec, fit, train_scores)

    withheld = _why_withheld(
        spec, status, solution.root is not None and bool(target.classes or ranges)
    )
    withheld = withheld or (OVERFLOW if plain_overflows(design) else "")
    errors = None if withheld else plain_errors(design, solution, ranges.noise if ranges else 1.0)
    if not withheld and solution.redundant.any():
        withheld = "some terms are redundant, so their separate effects cannot be told apart"
    held = problem.holdout
    error = headline_error(target, holdout_scores, problem.y[held]) if len(held) else None
    model = Model(
        spec if spec.inputs == problem.inputs else replace(spec, inputs=problem.inputs),
        target,
        {name: problem.table.columns[name] for name in sources(*problem.inputs)},
        design,
        theta,
        Record(status, len(problem.train), len(held), error),
        errors,
        withheld,
        ranges,
    )
    return Run(model, problem, train_scores, holdout_scores, solution.redundant, recording)


def _require_scorable(problem: Problem, scores: Floats) -> None:
    if len(wild := problem.holdout[~(np.abs(scores) < LARGEST_SCORE).all(axis=1)]):
        raise UserError(
            f"The miss on {problem.row_numbers(wild)} is too large to calculate with. "
            "Correct the inputs there, or leave that out."
        )


def _why_withheld(spec: Spec, status: Status, measurable: bool) -> str:
    if spec.lam:
        return (
            "a penalty (λ > 0) shrinks the weights, which the classical formulas do not allow for"
        )
    if status == "separated":
        return "the classes are separated, so the weights have no finite best value"
    if status != "converged":
        return "training did not reach the best fit"
    return "" if measurable else "there are too few rows for this many terms"
