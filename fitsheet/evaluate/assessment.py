"""A run's error on rows it has not seen, beside its training error and the error of guessing."""

from dataclasses import dataclass, replace

import numpy as np

from fitsheet.data.dataset import Dataset
from fitsheet.evaluate.cross_validation import Progress, make_folds, no_progress
from fitsheet.evaluate.scoring import score_row
from fitsheet.model.fit import fit_exact, scores_on
from fitsheet.model.spec import Spec
from fitsheet.teach.training import Run, train_on
from mlcore.types import Floats, Ints

RARE_SHARE = 0.25  # below this, accuracy says little about the class that is asked after


@dataclass(frozen=True, eq=False)
class Unseen:
    """Scores for rows, from fits that did not see them, and the guesses made without inputs."""

    rows: Ints
    scores: Floats
    guesses: Floats
    source: str  # "held-out" or "cross-validated"


def out_of_fold(dataset: Dataset, spec: Spec, progress: Progress = no_progress) -> Unseen:
    folds, scores, guesses = make_folds(dataset), [], []
    for fold in folds:
        if spec.solver:  # descent that stops short must be judged as it stops, not by the exact fit
            part = replace(dataset, train=fold.train, holdout=fold.test)
            scores.append(train_on(part, spec).holdout_scores)
        else:
            fit = fit_exact(dataset, spec, fold.train)
            scores.append(scores_on(dataset, fit.design, fit.solution.theta, fold.test))
        guesses.append(_guesses(dataset, fold.train, fold.test))
        progress(len(scores) / len(folds))
    rows = np.concatenate([fold.test for fold in folds])
    return Unseen(rows, np.vstack(scores), np.vstack(guesses), "cross-validated")


def unseen_rows(run: Run) -> Unseen:
    """The held-out rows; where there are none, each training row as predicted without it."""
    dataset = run.dataset
    if not len(dataset.holdout):
        return out_of_fold(dataset, run.model.spec)
    guesses = _guesses(dataset, dataset.train, dataset.holdout)
    return Unseen(dataset.holdout, run.holdout_scores, guesses, "held-out")


def _guesses(dataset: Dataset, train: Ints, test: Ints) -> Floats:
    return np.tile(dataset.target.guess(dataset.y[train]), (len(test), 1))


@dataclass(frozen=True)
class Assessment:
    """Each holds rmse, mae and r2, or log_loss, accuracy and auc."""

    train: dict[str, float]
    unseen: dict[str, float]
    guess: dict[str, float]
    rows: int
    source: str
    commonest: str  # the class that guessing picks
    # Of a rare positive class's unseen rows, the shares that it finds and ranks in its top tenth.
    recall: float | None = None
    in_top_tenth: float = 0.0

    @property
    def errors(self) -> tuple[float, float, float]:
        """The headline error: on training rows, on unseen rows, and of guessing."""
        name = next(iter(self.train))
        return self.train[name], self.unseen[name], self.guess[name]


def assess(run: Run, unseen: Unseen | None = None) -> Assessment:
    dataset, target, threshold = run.dataset, run.dataset.target, run.model.spec.threshold
    unseen = unseen or unseen_rows(run)
    y, trained_on = dataset.y[unseen.rows], dataset.y[dataset.train]
    guess, commonest = score_row(target, unseen.guesses, y, 0.5), ""
    if target.classes:
        top = int(np.bincount(trained_on).argmax())
        guess["accuracy"], commonest = float(np.mean(y == top)), target.classes[top]
    train = score_row(target, run.train_scores, trained_on, threshold)
    scores, recall, top_tenth = score_row(target, unseen.scores, y, threshold), None, 0.0
    if len(target.classes) == 2 and trained_on.mean() < RARE_SHARE and y.any():
        recall = float(target.decide(unseen.scores[y == 1], threshold).mean())
        top_tenth = float((unseen.scores[y == 1] > np.quantile(unseen.scores, 0.9)).mean())
    return Assessment(train, scores, guess, len(y), unseen.source, commonest, recall, top_tenth)
