"""Families for a number that cannot take every value. Each predicts the mean.

With mean μ(z) and variance V(μ), the loss has the slope (μ − y)·μ′/V and the expected bend μ′²/V
(Wedderburn's quasi-likelihood). They expect a target that is scaled to about 1.
"""

import numpy as np

from mlcore.families import Family, sigmoid
from mlcore.types import Floats, Targets

LARGEST_LOG = 230  # e^230 is 1e100, whose square is still a number
LEAST_VARIANCE = 0.04  # of the softened family, so that a row predicted near 0 does not rule it


def bounded(low: float, high: float) -> Family:
    """Squared error, but a row that lies on a bound is content with any score beyond it."""

    def derivatives(scores: Floats, y: Targets) -> tuple[Floats, Floats]:
        truth = y[:, None]
        counts = ~(((truth <= low) & (scores < low)) | ((truth >= high) & (scores > high)))
        return (scores - truth) * counts, counts * 1.0

    def loss(scores: Floats, y: Targets) -> Floats:
        return np.square(derivatives(scores, y)[0][:, 0]) / 2

    return Family(lambda scores: scores.clip(low, high), loss, 1, 1, derivatives, noisy=True)


def logarithmic(power: int) -> Family:
    """μ = e^z, with variance μ^power: 0 is even noise, 1 is Poisson's and 2 the Gamma's."""

    def mean(scores: Floats) -> Floats:
        return np.asarray(np.exp(scores.clip(-LARGEST_LOG, LARGEST_LOG)))

    def derivatives(scores: Floats, y: Targets) -> tuple[Floats, Floats]:
        mu = mean(scores)
        factor = mu ** (1 - power)
        return (mu - y[:, None]) * factor, mu * factor

    def loss(scores: Floats, y: Targets) -> Floats:
        z, mu = scores[:, 0], mean(scores[:, 0])
        found: Floats = mu - y * z if power == 1 else y / mu + z if power else (mu - y) ** 2 / 2
        return found

    return Family(mean, loss, np.inf, 1, derivatives, noisy=True)


def softplus(scores: Floats) -> Floats:
    """ln(1 + e^z): e^z far below zero, and z far above."""
    found: Floats = np.maximum(scores, 0) + np.log1p(np.exp(-np.abs(scores)))
    return found


def _softened_derivatives(scores: Floats, y: Targets) -> tuple[Floats, Floats]:
    mu, rise = softplus(scores), sigmoid(scores)
    factor = rise / (mu + LEAST_VARIANCE)
    return (mu - y[:, None]) * factor, rise * factor


def _softened_loss(scores: Floats, y: Targets) -> Floats:
    variance = softplus(scores[:, 0]) + LEAST_VARIANCE
    loss: Floats = variance - (y + LEAST_VARIANCE) * np.log(variance)
    return loss


def _share_derivatives(scores: Floats, y: Targets) -> tuple[Floats, Floats]:
    mu = sigmoid(scores)
    return mu - y[:, None], mu * (1 - mu)


def _share_loss(scores: Floats, y: Targets) -> Floats:
    loss: Floats = softplus(scores[:, 0]) - y * scores[:, 0]
    return loss


SOFTENED = Family(softplus, _softened_loss, np.inf, 1, _softened_derivatives, noisy=True)
SHARE = Family(sigmoid, _share_loss, 1 / 4, 1, _share_derivatives, noisy=True)
