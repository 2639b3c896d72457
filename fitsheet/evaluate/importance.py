"""The accuracy that is lost, on unseen rows, when a group of inputs is taken away."""

from collections.abc import Collection, Iterator, Sequence

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from fitsheet.data.dataset import Dataset
from fitsheet.data.inputs import Input
from fitsheet.data.split import thin
from fitsheet.evaluate.assessment import Scored
from fitsheet.evaluate.cross_validation import cross_validate
from fitsheet.evaluate.folds import bundled, make_folds
from fitsheet.model.predictor import Predictor
from fitsheet.progress import Progress, no_progress
from mlcore.types import Floats, Ints

ENOUGH_ROWS, ENOUGH_OF_A_CLASS = 1_000, 100  # with fewer held out, training rows are tested too
ROWS_MATCHED = 4_000
CONFIDENCES = np.array([1, 0.85, 0.7, 0.5, 0.3, 0.15, 0])


def accuracy_lost(
    run: Scored, groups: Sequence[Collection[Input]], progress: Progress = no_progress
) -> tuple[float, Floats]:
    """The headline error, and how much it grows without each group: never less than 0."""
    dataset, held = run.dataset, run.dataset.holdout
    folds = [bundled(dataset, dataset.train, held)] if len(held) else []
    besides_commonest = len(held)
    if dataset.target.classes:
        besides_commonest -= int(np.bincount(dataset.y[held], minlength=1).max())
    if len(held) < ENOUGH_ROWS or besides_commonest < ENOUGH_OF_A_CLASS:
        folds += make_folds(dataset, 5)

    def rivals(rows: Ints, _: Progress) -> Iterator[Predictor]:
        fitted = run.model if rows is dataset.train else run.learn(rows)
        thetas = [fitted.theta, *_without(fitted, dataset, thin(rows, ROWS_MATCHED), groups)]
        yield Predictor(fitted.outcome, fitted.design, np.hstack(thetas))

    errors = run.model.outcome.error(cross_validate(dataset, rivals, folds, progress).means)
    return float(errors[0]), np.asarray(np.maximum(errors[1:] - errors[0], 0))


def _without(
    fitted: Predictor, dataset: Dataset, rows: Ints, groups: Sequence[Collection[Input]]
) -> Iterator[Floats]:
    """Weights that do without each group, while the other columns make up for it as they can.

    With A = (XᵀX + ridge)⁻¹, θ − A[:, b] A[b, b]⁻¹ θ[b] is the nearest fit with θ[b] = 0. For least
    squares that is the refit itself, at the cost of one inverse for all groups.
    """
    design, theta, outcome = fitted.design, fitted.theta, fitted.outcome
    X, y = design.apply(dataset.values, rows), dataset.y[rows]
    centre, spread = X.mean(axis=0)[1:], X.std(axis=0)[1:]
    spread[spread < 1e-12 * (1 + np.abs(centre))] = 1
    Z, width = (X[:, 1:] - centre) / spread, len(spread)
    # The more columns there are for the rows, the less they may be trusted to stand in.
    ridge = width * min(width / len(rows), 1) / 4 + 1e-6
    inverse = cho_solve(cho_factor(Z.T @ Z + ridge * np.eye(width)), np.eye(width))
    guess = np.zeros_like(theta)
    guess[0] = outcome.guess(y)
    for group in groups:
        own = np.flatnonzero([any(i in group for i in inputs) for inputs in design.behind[1:]])
        if not theta[1:][own].any():
            yield theta
            continue
        lost = np.linalg.solve(inverse[np.ix_(own, own)], theta[1:][own] * spread[own, None])
        shift = inverse[:, own] @ lost / spread[:, None]
        nearest = np.vstack([theta[0] + centre @ shift, theta[1:] - shift])
        # What is left is less sure of itself than the whole was, so it is drawn towards the guess.
        scores = guess[0] + CONFIDENCES[:, None] * (X @ nearest - guess[0])[:, None, :]
        with np.errstate(over="ignore"):
            confidence = CONFIDENCES[outcome.losses(scores, y).sum(axis=0).argmin()]
        yield guess + confidence * (nearest - guess)
