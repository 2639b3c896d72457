"""A model's error on rows it has not seen, beside its training error and the error of guessing."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from fitsheet.data.dataset import Dataset
from fitsheet.evaluate.cross_validation import Unseen, predict_unseen
from fitsheet.evaluate.folds import bundled, make_folds
from fitsheet.model.model import Model
from fitsheet.model.outcomes.classes import Classes
from fitsheet.model.predictor import Learner
from fitsheet.progress import Progress, no_progress
from mlcore.types import Floats, Ints

LITTLE_GAIN = 0.1  # of guessing's mistakes: an accuracy that saves fewer is guessing's own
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
        return predict_unseen(
            dataset, run.learn, make_folds(dataset), progress, outcome=run.model.outcome
        )
    held = bundled(dataset, dataset.train, dataset.holdout, folds_worth=5)
    return predict_unseen(dataset, lambda _: run.model, [held])


@dataclass(frozen=True)
class Ranking:
    """How a model finds the unseen rows of one class."""

    name: str
    rows: int
    in_top_tenth: float  # the share of them in the tenth of all rows that it thinks likeliest
    found: int  # those that it calls so, at its threshold


@dataclass(frozen=True)
class Assessment:
    """Each holds rmse, mae and r2, or log_loss, accuracy and auc."""

    train: dict[str, float]
    unseen: dict[str, float]
    guess: dict[str, float]
    rows: int
    source: str  # "held-out" or "cross-validated"
    commonest: str  # the class that guessing picks
    groups: str | None = None  # the column whose values in the unseen rows are all new
    ranking: Ranking | None = None  # where the share of right calls would say little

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
    scores, ranking = outcome.score(unseen.scores, y, threshold), None
    if isinstance(outcome, Classes):
        shares = np.bincount(trained_on, minlength=len(classes)) / len(trained_on)
        rare = len(classes) == 2 and shares[1] < RARE_SHARE
        if rare or 1 - scores["accuracy"] >= (1 - LITTLE_GAIN) * (1 - guess["accuracy"]):
            asked = 1 if len(classes) == 2 else int(np.argsort(-shares, kind="stable")[1])
            ranking = _ranking(outcome, unseen.scores, y, asked, threshold)
    source = "held-out" if len(dataset.holdout) else "cross-validated"
    return Assessment(
        train, scores, guess, len(y), source, commonest, dataset.split.groups, ranking
    )


def _ranking(outcome: Classes, scores: Floats, y: Ints, asked: int, threshold: float) -> Ranking:
    chances, truth, tenth = outcome.chances(scores)[:, asked], y == asked, len(y) / 10
    edge = np.sort(chances)[-1 - int(tenth)]
    above, tied = chances > edge, chances == edge  # rows tied at the edge share what room is left
    held = np.count_nonzero(truth & above) + truth[tied].mean() * (tenth - np.count_nonzero(above))
    called, rows = outcome.decide(scores, threshold) == asked, int(truth.sum())
    share = float(held) / max(rows, 1)
    return Ranking(outcome.target.classes[asked], rows, share, int((called & truth).sum()))
