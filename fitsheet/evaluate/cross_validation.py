"""Cross-validation on training rows. Everything is learned afresh inside each fold."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import TypeVar

import numpy as np

from fitsheet.data.dataset import Dataset
from fitsheet.evaluate.folds import Fold
from fitsheet.model.outcomes.number import Number
from fitsheet.model.outcomes.outcome import Outcome
from fitsheet.model.predictor import Learner, Predictor
from fitsheet.progress import Progress, no_progress, part_of
from mlcore.objective import blocks
from mlcore.types import Floats, Ints

Learned = TypeVar("Learned")
# Several models at once, so that they can share their work.
Rivals = Callable[[Ints, Progress], Iterable[Predictor]]


@dataclass(frozen=True, eq=False)
class Losses:
    """Out-of-fold losses of several models, summed over bundles of rows."""

    sums: Floats  # (bundles, models)
    sizes: Ints
    fold: Ints

    @property
    def means(self) -> Floats:
        means: Floats = self.sums.sum(axis=0) / self.sizes.sum()
        return means

    @property
    def fold_means(self) -> Floats:
        starts = np.flatnonzero(np.diff(self.fold, prepend=-1))
        return np.add.reduceat(self.sums, starts) / np.add.reduceat(self.sizes, starts)[:, None]

    def excess_over(self, model: int) -> tuple[Floats, Floats]:
        """Each model's mean loss less that model's, on the same rows, and its standard error."""
        gaps, rows, k = self.sums - self.sums[:, [model]], self.sizes.sum(), len(self.sizes)
        excess = gaps.sum(axis=0) / rows
        scatter = np.clip(gaps - self.sizes[:, None] * excess, -1e150, 1e150)
        return excess, np.sqrt((scatter**2).sum(axis=0) * k / max(k - 1, 1)) / rows


def _fold_fits(
    folds: Sequence[Fold], learn: Callable[[Ints, Progress], Learned], progress: Progress
) -> Iterator[tuple[Fold, Learned]]:
    for done, fold in enumerate(folds):
        yield fold, learn(fold.train, part_of(progress, done, len(folds)))
        progress((done + 1) / len(folds))


def _gathered(folds: Sequence[Fold], sums: Sequence[Floats]) -> Losses:
    sizes = np.concatenate([np.bincount(fold.bundle) for fold in folds])
    fold = np.arange(len(sums)).repeat([len(part) for part in sums])
    return Losses(np.minimum(np.vstack(sums), 1e250), sizes, fold)


def bundle_losses(dataset: Dataset, fold: Fold, fitted: Predictor) -> Floats:
    """(bundles, models), for the one or more models whose weights `fitted` holds."""
    k = dataset.target.outputs
    sums = np.zeros((fold.bundle[-1] + 1, fitted.theta.shape[1] // k))
    for part in blocks(len(fold.test), max(fitted.theta.shape)):
        rows, bundle = fold.test[part], fold.bundle[part]
        scores = fitted.scores_on(dataset.values, rows).reshape(len(rows), -1, k)
        with np.errstate(over="ignore"):
            losses = fitted.outcome.losses(scores, dataset.y[rows])
        starts = bundle.searchsorted(np.arange(bundle[0], bundle[-1] + 1))
        sums[bundle[0] : bundle[-1] + 1] += np.add.reduceat(losses, starts)
    return sums


def cross_validate(
    dataset: Dataset, learn: Rivals, folds: Sequence[Fold], progress: Progress = no_progress
) -> Losses:
    sums = [
        np.hstack([bundle_losses(dataset, fold, fitted) for fitted in rivals])
        for fold, rivals in _fold_fits(folds, learn, progress)
    ]
    return _gathered(folds, sums)


@dataclass(frozen=True, eq=False)
class Unseen:
    """Scores for rows, from fits that did not see them, and the guesses made without inputs."""

    rows: Ints
    scores: Floats
    guesses: Floats
    half_widths: Floats  # of the 95% ranges; NaN unless they were asked for
    losses: Losses  # the model's, then guessing's


def predict_unseen(
    dataset: Dataset,
    learn: Learner,
    folds: Sequence[Fold],
    progress: Progress = no_progress,
    with_ranges: bool = False,
    outcome: Outcome | None = None,
) -> Unseen:
    """The cross-validation of one model, row by row.

    Where each fold may choose a scale of its own, `outcome` is the one to give all scores on.
    """
    parts, sums = [], list[Floats]()
    for fold, fitted in _fold_fits(folds, lambda rows, _: learn(rows), progress):
        tested = fitted if with_ranges else replace(fitted, ranges=None)
        scores, half = tested.ranges_on(dataset.values, fold.test)
        guesses = np.tile(fitted.outcome.guess(dataset.y[fold.train]), (len(fold.test), 1))
        with np.errstate(over="ignore"):
            losses = fitted.outcome.losses(
                np.stack([scores, guesses], axis=1), dataset.y[fold.test]
            )
        if isinstance(outcome, Number) and outcome != fitted.outcome:
            scores, guesses = (
                outcome.to_scores(fitted.outcome.to_units(z)) for z in (scores, guesses)
            )
        parts.append((fold.test, scores, guesses, half))
        sums.append(
            np.column_stack([np.bincount(fold.bundle, each).astype(float) for each in losses.T])
        )
    rows, scores, guesses, half = map(np.concatenate, zip(*parts, strict=True))
    return Unseen(rows, scores, guesses, half, _gathered(folds, sums))


def side_by_side(dataset: Dataset, tested: Sequence[tuple[Outcome, Unseen]]) -> Losses:
    """Several models' losses on the same unseen rows: in bundles, or singly if those differ."""
    first = tested[0][1]
    if all(
        np.array_equal(u.rows, first.rows) and np.array_equal(u.losses.sizes, first.losses.sizes)
        for _, u in tested
    ):
        sums = np.column_stack([unseen.losses.sums[:, 0] for _, unseen in tested])
        return replace(first.losses, sums=sums)
    rows = reduce(np.intersect1d, (unseen.rows for _, unseen in tested))
    each = []
    for outcome, unseen in tested:
        places = np.intersect1d(unseen.rows, rows, return_indices=True)[1]
        each.append(outcome.losses(unseen.scores[places][:, None], dataset.y[rows]))
    return Losses(np.hstack(each), np.ones_like(rows), np.zeros_like(rows))
