"""`train`: one model, with its split, history, scores, status and notes."""

import math
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from fitsheet.advise.warnings import check_fit, check_rows
from fitsheet.data.dataset import Dataset, prepare
from fitsheet.data.inputs import sources
from fitsheet.errors import UserError
from fitsheet.evaluate.intervals import ranges_for
from fitsheet.evaluate.scoring import headline_error, score_row
from fitsheet.model.coefficients import OVERFLOW, plain_errors, plain_overflows
from fitsheet.model.fit import Fit, fit_exact, scores_on
from fitsheet.model.model import Model, Record
from fitsheet.model.spec import Spec, Split
from fitsheet.notes import Note
from fitsheet.tables import Table, as_table
from fitsheet.teach.descent import Recording, descent_fit, history_frame
from mlcore.types import Floats, Mask, Status

LARGEST_SCORE = 1e150  # its square is still a number
_SCORE_ROWS = pd.Index(["train", "holdout"])


@dataclass(frozen=True, eq=False)
class Run:
    model: Model
    dataset: Dataset
    train_scores: Floats  # X @ theta, on the problem's training rows...
    holdout_scores: Floats  # ...and on its held-out rows
    redundant: Mask
    recording: Recording | None = None

    @property
    def status(self) -> Status:
        return self.model.record.status

    @cached_property
    def scores(self) -> pd.DataFrame:
        dataset, threshold = self.dataset, self.model.spec.threshold
        sides = (self.train_scores, dataset.train), (self.holdout_scores, dataset.holdout)
        rows = [score_row(dataset.target, z, dataset.y[side], threshold) for z, side in sides]
        figures = np.array([list(row.values()) for row in rows])
        columns = pd.Index(list(rows[0]), dtype=object)
        return pd.DataFrame(figures, _SCORE_ROWS.view(), columns, copy=False)

    @cached_property
    def history(self) -> pd.DataFrame:
        """Costs without the penalty. The exact solver goes from zero to its answer in one step."""
        if self.recording:
            return self.recording.history
        dataset, target = self.dataset, self.dataset.target

        def cost(scores: Floats, rows: Any) -> float:
            truth = target.to_scale(dataset.y[rows])
            return float(target.family.loss(scores, truth).mean()) if len(rows) else math.nan

        train, holdout = self.train_scores, self.holdout_scores
        return history_frame(
            [
                (e, cost(e * train, dataset.train), cost(e * holdout, dataset.holdout))
                for e in (0, 1)
            ]
        )

    @cached_property
    def notes(self) -> tuple[Note, ...]:
        found = check_fit(
            self.dataset, self.model, self.train_scores, self.redundant, self.recording
        )
        wild = check_rows(self.dataset, self.train_scores, self.holdout_scores)
        return (*found, *wild, *self.dataset.notes)

    def with_threshold(self, threshold: float) -> "Run":
        """The same fit, deciding at another probability."""
        spec = replace(self.model.spec, threshold=threshold)
        return replace(self, model=replace(self.model, spec=spec))

    def refit(self) -> Model:
        """The same choices trained on every row, with the earlier held-out error kept on record."""
        spec, dataset = self.model.spec, self.dataset
        split = replace(dataset.split, holdout=0, train_rows=None)
        model = train_on(prepare(dataset.table, spec, split), spec).model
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
    return train_on(prepare(as_table(table), spec, Split(holdout, seed, **split)), spec)  # type: ignore[arg-type]


def train_on(dataset: Dataset, spec: Spec) -> Run:
    if spec.solver is None:
        return _finish(
            dataset, spec, fit_exact(dataset, spec, dataset.train, with_root=not spec.lam)
        )
    fit = descent_fit(dataset, spec)
    return _finish(dataset, spec, fit, Recording(dataset, spec, fit).advance())


def run_from_recording(dataset: Dataset, spec: Spec, recording: Recording) -> Run:
    spec = replace(spec, solver=recording.settings)
    return _finish(dataset, spec, descent_fit(dataset, spec), recording)


def _finish(dataset: Dataset, spec: Spec, fit: Fit, recording: Recording | None = None) -> Run:
    target, design, solution = dataset.target, fit.design, fit.solution
    theta = recording.last.theta if recording else solution.theta
    status = recording.status if recording else solution.status
    train_scores = fit.X @ theta
    holdout_scores = scores_on(dataset, design, theta, dataset.holdout)
    _require_scorable(dataset, holdout_scores)
    ranges = None if target.classes else ranges_for(dataset, spec, fit, train_scores)

    withheld = _why_withheld(
        spec, status, solution.root is not None and bool(target.classes or ranges)
    )
    withheld = withheld or (OVERFLOW if plain_overflows(design) else "")
    errors = None if withheld else plain_errors(design, solution, ranges.noise if ranges else 1.0)
    if not withheld and solution.redundant.any():
        withheld = "some terms are redundant, so their separate effects cannot be told apart"
    held = dataset.holdout
    error = headline_error(target, holdout_scores, dataset.y[held]) if len(held) else None
    model = Model(
        spec if spec.inputs == dataset.inputs else replace(spec, inputs=dataset.inputs),
        target,
        {name: dataset.table.columns[name] for name in sources(*dataset.inputs)},
        design,
        theta,
        Record(status, len(dataset.train), len(held), error),
        errors,
        withheld,
        ranges,
    )
    return Run(model, dataset, train_scores, holdout_scores, solution.redundant, recording)


def _require_scorable(dataset: Dataset, scores: Floats) -> None:
    if len(wild := dataset.holdout[~(np.abs(scores) < LARGEST_SCORE).all(axis=1)]):
        raise UserError(
            f"The miss on {dataset.row_numbers(wild)} is too large to calculate with. "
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
