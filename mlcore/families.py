"""How scores become predictions, and what a wrong prediction costs.

For the textbook's families the slope of the loss in the score is prediction − truth. Those in
`links.py` bring their own.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from mlcore.types import Floats, Targets


@dataclass(frozen=True)
class Family:
    predict: Callable[[Floats], Floats]  # scores (m, k) -> (m, k)
    loss: Callable[[Floats, Targets], Floats]  # scores, y -> (m,)
    curvature: float  # the most that the loss can bend, per unit of score
    outputs: int = 1
    # scores, y -> the loss's slope and its expected bend, each (m, k); None for the textbook's
    own_derivatives: Callable[[Floats, Targets], tuple[Floats, Floats]] | None = None
    noisy: bool = False  # the errors' size is learned, where for classes the chance fixes it

    def derivatives(self, scores: Floats, y: Targets) -> tuple[Floats, Floats]:
        """The slope and the expected bend of the loss in each score, one score at a time."""
        if self.own_derivatives:
            return self.own_derivatives(scores, y)
        error = self.error(scores, y)
        if self.noisy:
            return error, np.ones_like(error)
        size = np.abs(error)  # p or 1 − p
        return error, size * (1 - size)

    def error(self, scores: Floats, y: Targets) -> Floats:
        if self.own_derivatives:
            return self.own_derivatives(scores, y)[0]
        if self.outputs == 1:
            return self.predict(scores) - y[:, None]
        error = self.predict(scores)
        error[np.arange(len(y)), y] -= 1
        return error


def sigmoid(scores: Floats) -> Floats:
    """g(z) = 1 / (1 + e^−z). The floor keeps e^−z finite, where g is 0 to 300 digits anyway."""
    odds_against = np.exp(-np.maximum(scores, -700))
    odds_against += 1
    return np.reciprocal(odds_against, out=odds_against)


def softmax(scores: Floats) -> Floats:
    shares = _below_highest(scores)
    np.exp(shares, out=shares)
    shares *= 1 / shares.sum(axis=1, keepdims=True)
    return shares


def _below_highest(scores: Floats) -> Floats:
    """Scores that e^z cannot overflow on. Sums over a few classes run 10× faster class by class."""
    by_class = np.asfortranarray(scores, dtype=float)
    shifted: Floats = by_class - by_class.max(axis=1, keepdims=True)
    return shifted


def _half_squared_error(scores: Floats, y: Targets) -> Floats:
    loss: Floats = (scores[:, 0] - y) ** 2 / 2
    return loss


def _log_loss(scores: Floats, y: Targets) -> Floats:
    # −log g(z) for a yes and −log g(−z) for a no, in a form that cannot overflow.
    against = scores[:, 0] * (1 - 2 * y)
    loss: Floats = np.maximum(against, 0) + np.log1p(np.exp(-np.abs(against)))
    return loss


def _softmax_loss(scores: Floats, y: Targets) -> Floats:
    shifted = _below_highest(scores)
    own = shifted[np.arange(len(y)), y]
    loss: Floats = np.log(np.exp(shifted, out=shifted).sum(axis=1)) - own
    return loss


SQUARED = Family(lambda scores: scores, _half_squared_error, curvature=1, noisy=True)
LOGISTIC = Family(sigmoid, _log_loss, curvature=1 / 4)


def family_for(classes: int) -> Family:
    """Squared error for no classes, logistic for two, softmax for more."""
    if classes > 2:
        return Family(softmax, _softmax_loss, curvature=1 / 2, outputs=classes)
    return LOGISTIC if classes else SQUARED
