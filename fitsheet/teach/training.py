"""`train`: one textbook model, with its split, history, scores, status and notes."""

import math
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from fitsheet.advise.allowance import allowing_for_the_rows
from fitsheet.advise.preparing import prepare
from fitsheet.advise.warnings import check_answer
from fitsheet.data.dataset import Dataset
from fitsheet.data.spec import Spec
from fitsheet.data.split import Split
from fitsheet.errors import UserError
from fitsheet.evaluate.assessment import Scored
from fitsheet.evaluate.intervals import widened
from fitsheet.model.fit import Fit, fit_exact, textbook_learner
from fitsheet.model.model import Model, Record, make_model
from fitsheet.model.predictor import LARGEST_SCORE, Learner, Predictor
from fitsheet.model.terms.polynomial import OVERFLOW
from fitsheet.notes import Note
from fitsheet.tables import Table, as_table
from fitsheet.teach.descent import Recording, descent_fit, history_frame
from fitsheet.teach.fit_notes import check_fit
from mlcore.types import Floats, Mask, Status, Targets

_SCORE_ROWS = pd.Index(["train", "holdout"])


@dataclass(frozen=True, eq=False)
class Run(Scored):
    spec: Spec  # with its inputs named
    redundant: Mask
    recording: Recording | None = None

    @property
    def status(self) -> Status:
        return self.model.record.status

    @property
    def _sides(self) -> list[tuple[Floats, Targets]]:
        y, train, holdout = self.dataset.y, self.dataset.train, self.dataset.holdout
        return [(self.train_scores, y[train]), (self.holdout_scores, y[holdout])]

    @cached_property
    def scores(self) -> pd.DataFrame:
        rows = [self.model.outcome.score(z, y, self.model.threshold) for z, y in self._sides]
        figures = np.array([list(row.values()) for row in rows])
        columns = pd.Index(list(rows[0]), dtype=object)
        return pd.DataFrame(figures, _SCORE_ROWS.view(), columns, copy=False)

    @cached_property
    def history(self) -> pd.DataFrame:
        """Costs without the penalty. The exact solver goes from zero to its answer in one step."""
        if self.recording:
            return self.recording.history
        outcome = self.model.outcome
        train, holdout = (
            [
                float(outcome.family.loss(e * z, outcome.to_scale(y)).mean())
                if len(y)
                else math.nan
                for e in (0, 1)
            ]
            for z, y in self._sides
        )
        return history_frame(list(zip((0, 1), train, holdout, strict=True)))

    @cached_property
    def notes(self) -> tuple[Note, ...]:
        fit = check_fit(self.dataset, self.model, self.spec, self.redundant, self.recording)
        return (*fit, *check_answer(self), *self.dataset.notes)

    def refit(self) -> Model:
        """The same choices trained on every row, with the earlier held-out error kept on record."""
        split = replace(self.dataset.split, holdout=0, train_rows=None)
        model = train_on(prepare(self.dataset.table, self.spec, split), self.spec).model
        earlier = replace(self.model.record, status=model.record.status, refitted=True)
        record = replace(earlier, train_rows=model.record.train_rows)
        return replace(model, record=record, threshold=self.model.threshold)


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


def learner(dataset: Dataset, spec: Spec) -> Learner:
    """Descent that stops short must be judged as it stops, not by the exact fit."""
    if spec.solver is None:
        return textbook_learner(dataset, spec)
    return lambda rows: train_on(replace(dataset, train=rows, holdout=rows[:0]), spec).model


def _finish(dataset: Dataset, spec: Spec, fit: Fit, recording: Recording | None = None) -> Run:
    spec = spec if spec.inputs == dataset.inputs else replace(spec, inputs=dataset.inputs)
    if recording:
        stopped = replace(fit.solution, theta=recording.last.theta, status=recording.status)
        fit = replace(fit, solution=stopped)
    fitted = widened(
        dataset, fit.predictor(with_ranges=True), textbook_learner(dataset, spec, True)
    )
    if spec.errors == "robust":
        fitted = allowing_for_the_rows(dataset, fitted)
    train_scores, status = fit.scores, fit.solution.status
    held = dataset.holdout
    holdout_scores = fitted.scores_on(dataset.values, held)
    _require_scorable(dataset, holdout_scores)
    error = fit.outcome.headline_error(holdout_scores, dataset.y[held]) if len(held) else None
    errors, withheld = _standard_errors(fitted, spec, status, fit.solution.redundant)
    record = Record(status, len(dataset.train), len(held), error)
    model = make_model(
        dataset,
        fitted,
        record,
        spec=spec,
        std_errors=errors,
        withheld=withheld,
        threshold=spec.threshold,
    )
    return Run(
        model,
        dataset,
        learner(dataset, spec),
        train_scores,
        holdout_scores,
        spec,
        fit.solution.redundant,
        recording,
    )


def _require_scorable(dataset: Dataset, scores: Floats) -> None:
    if len(wild := dataset.holdout[~(np.abs(scores) < LARGEST_SCORE).all(axis=1)]):
        raise UserError(
            f"The miss on {dataset.row_numbers(wild)} is too large to calculate with. "
            "Correct the inputs there, or leave that out."
        )


def _standard_errors(
    fitted: Predictor, spec: Spec, status: Status, redundant: Mask
) -> tuple[Floats | None, str]:
    """Of the coefficients, and why any are withheld."""
    if spec.lam:
        return (
            None,
            "a penalty (λ > 0) shrinks the weights, which the classical formulas do not allow for",
        )
    if status == "separated":
        return None, "the classes are separated, so the weights have no finite best value"
    if status != "converged":
        return None, "training did not reach the best fit"
    if fitted.covariance is None:
        return None, "there are too few rows for this many terms"
    try:
        plain = fitted.design.plain()
    except UserError:
        return None, OVERFLOW
    errors = fitted.covariance.errors(plain)
    if not redundant.any():
        return errors, ""
    errors[plain[:, redundant].any(axis=1)] = np.nan
    return errors, "some terms are redundant, so their separate effects cannot be told apart"
