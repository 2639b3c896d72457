"""A model's error on rows it has not seen, beside its training error and the error of guessing."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from fitsheet.data.dataset import Dataset
from fitsheet.evaluate.cross_validation import Unseen, predict_unseen
from fitsheet.evaluate.folds import bundled, make_folds
from fitsheet.model.model import Model
from fitsheet.model.outcomes.two_classes import TwoClasses
from fitsheet.model.predictor import Learner
from fitsheet.progress import Progress, no_progress
from mlcore.types import Floats

RARE_SHARE = 0.25  # below this, accuracy says little about the class that is asked after


@dataclass(frozen=True, eq=False)
class Scored:
    """A model, the rows that trained it, and those that only test it."""

    model: Model
    dataset: Dataset
    learn: Learner  # the same kind of fit, for other rows
    train_scores: Floats  # X @ theta, on the dataset's training rows...
    holdout_scores: Floats  # ...and on its held-out rows

    def with_threshold(self, threshold: float) -> Self:
        """The same fit, deciding at another probability."""
        return replace(self, model=self.model.deciding_at(threshold))


def unseen_rows(run: Scored, progress: Progress = no_progress) -> Unseen:
    """The held-out rows; where there are none, each training row as predicted without it."""
    dataset = run.dataset
    if not len(dataset.holdout):
        return predict_unseen(dataset, run.learn, make_folds(dataset), progress)
    held = bundled(dataset, dataset.train, dataset.holdout, folds_worth=5)
    return predict_unseen(dataset, lambda _: run.model, [held])


@dataclass(frozen=True)
class Assessment:
    """Each holds rmse, mae and r2, or log_loss, accuracy and auc."""

    train: dict[str, float]
    unseen: dict[str, float]
    guess: dict[str, float]
    rows: int
    source: str  # "held-out" or "cross-validated"
    commonest: str  # the class that guessing picks
    # Of a rare positive class's unseen rows, the shares that it finds and ranks in its top tenth.
    recall: float | None = None
    in_top_tenth: float = 0.0

    @property
    def errors(self) -> tuple[float, float, float]:
        """The headline error: on training rows, on unseen rows, and of guessing."""
        name = next(iter(self.train))
        return self.train[name], self.unseen[name], self.guess[name]


def assess(run: Scored, unseen: Unseen | None = None) -> Assessment:
    dataset, outcome, threshold = run.dataset, run.model.outcome, run.model.threshold
    unseen = unseen or unseen_rows(run)
    y, trained_on = dataset.y[unseen.rows], dataset.y[dataset.train]
    guess, commonest = outcome.score(unseen.guesses, y), ""
    if classes := outcome.target.classes:
        top = int(np.bincount(trained_on).argmax())
        guess["accuracy"], commonest = float(np.mean(y == top)), classes[top]
    train = outcome.score(run.train_scores, trained_on, threshold)
    scores, recall, top_tenth = outcome.score(unseen.scores, y, threshold), None, 0.0
    if isinstance(outcome, TwoClasses) and trained_on.mean() < RARE_SHARE and y.any():
        recall = float(outcome.decide(unseen.scores[y == 1], threshold).mean())
        top_tenth = float((unseen.scores[y == 1] > np.quantile(unseen.scores, 0.9)).mean())
    source = "held-out" if len(dataset.holdout) else "cross-validated"
    return Assessment(train, scores, guess, len(y), source, commonest, recall, top_tenth)
