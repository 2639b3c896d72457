"""The recommended model, fitted on a dataset's training rows and scored on the others."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

from fitsheet.advise.allowance import allowing_for_the_rows
from fitsheet.advise.warnings import check_answer
from fitsheet.data.dataset import Dataset
from fitsheet.data.shapes import Shape
from fitsheet.evaluate.assessment import Scored
from fitsheet.evaluate.recommend.choice import Choice, choose
from fitsheet.model.model import Record, make_model
from fitsheet.model.predictor import Learner, Predictor
from fitsheet.notes import Note
from fitsheet.progress import Progress, no_progress
from mlcore.types import Ints


@dataclass(frozen=True, eq=False)
class BestRun(Scored):
    choice: Choice

    @classmethod
    def of(cls, dataset: Dataset, choice: Choice, fitted: Predictor, learn: Learner) -> Self:
        train, held = dataset.train, dataset.holdout
        train_scores, scores = (fitted.scores_on(dataset.values, rows) for rows in (train, held))
        error = fitted.outcome.headline_error(scores, dataset.y[held]) if len(held) else None
        model = make_model(dataset, fitted, Record("converged", len(train), len(held), error))
        return cls(model, dataset, learn, train_scores, scores, choice)

    @cached_property
    def notes(self) -> tuple[Note, ...]:
        return (*check_answer(self), *self.dataset.notes)

    def flexed(self, flexibility: float) -> "BestRun":
        """The same terms, with every penalty divided by this. Its `learn` chooses nothing anew."""
        dataset, choice = self.dataset, self.choice

        def learn(rows: Ints) -> Predictor:
            return choice.flexed(dataset, rows, flexibility)

        return self.of(dataset, choice, learn(dataset.train), learn)


def best_run(
    dataset: Dataset, shape: Shape | None = None, progress: Progress = no_progress
) -> BestRun:
    # Allowances, and the covariance of many classes, are dear and are read only from the fit on every row.
    with_ranges = dataset.target.outputs == 1 or not len(dataset.holdout)
    choice = choose(dataset, dataset.train, shape, progress, with_ranges)
    fitted = choice.predictor
    if not len(dataset.holdout):
        fitted = allowing_for_the_rows(dataset, fitted, choice.scale, choice.correlation)
    return BestRun.of(dataset, choice, fitted, lambda rows: choose(dataset, rows, shape).predictor)
