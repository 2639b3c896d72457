"""The weighted average of the candidates on one scale: its parts, and its doubt about what is ahead."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fitsheet.forecast import banded
from fitsheet.forecast.evidence import NEGLIGIBLE, Regression
from mlcore.types import Floats

RECENT_SHARE = 0.5  # of the noise's size, the share that is judged from the latest periods
CHECK_ORIGINS = 48


@dataclass(frozen=True, eq=False)
class Average:
    """All on the fitted scale. The first three run over the history and the periods ahead."""

    level: Floats
    season: Floats
    echo: Floats
    effects: Floats  # of each standardised input
    effect_errors: Floats
    spread: Floats  # for each period ahead, the standard deviation of the miss; it never falls
    total_spread: Floats  # the same for the sum of the periods up to it
    oddness: Floats  # for each period of the history, how hard it pulls against the rest
    past_misses: Floats  # misses from earlier dates, in standard deviations


@dataclass(frozen=True, eq=False)
class Candidates:
    """Rows of variances, with what `whiten` gave for them, and the work that all scales share."""

    regression: Regression
    variances: Floats
    lower: Floats
    surprises: Floats

    @cached_property
    def gram(self) -> Floats:
        past = self.surprises[:, : len(self.regression.values)]
        return past.swapaxes(1, 2) @ past

    @cached_property
    def ahead(self) -> tuple[Floats, Floats]:
        """What the surprises ahead add up to, and what one shock in the first open period does."""
        past, closed = len(self.regression.values), self.regression.closed
        first = np.zeros_like(self.surprises[:, past:, :1])
        first[:, closed.argmin()] = 1
        both = np.dstack([self.surprises[:, past:], first])
        restored = self.regression.drifts.restore(self.lower[:, past:], both)
        return restored[:, :, :-1] * ~closed[:, None], restored[:, :, -1]


def average(candidates: Candidates, scale: int, weights: Floats, usual: int) -> Average:
    """`weights` is [row of variances, option], and adds up to 1."""
    regression, lower, (ahead, response) = candidates.regression, candidates.lower, candidates.ahead
    drifts, columns, past = regression.drifts, regression.columns, len(regression.values)
    shares, width = weights.sum(axis=1), columns.values.shape[1]
    theta, covariance, noise = _ridges(regression, candidates.gram, width + scale, weights)
    # The series stands at 0 ahead, so what its surprises there add up to is minus the forecast.
    surprises, forecast = (
        each[:, :, width + scale] - (each[:, :, :width] @ theta[:, :, None])[:, :, 0]
        for each in (candidates.surprises, ahead)
    )
    paths = np.dstack([forecast, response, ahead[:, :, :width]])
    recent = _recent_noise(surprises[:, :past], regression, usual)
    spread, total_spread = (
        _spread(each, covariance, noise * recent, shares) for each in (paths, paths.cumsum(axis=1))
    )

    surprises[:, past:] = 0
    pulls = banded.solve_transposed(lower, surprises)
    shocks = drifts.shocks((candidates.variances * shares[:, None]).T @ pulls)
    _, echo, level, slope, *seasons = drifts.parts(shocks)
    mean = shares @ theta
    fixed = columns.values * mean
    scatter = shares @ (covariance.diagonal(axis1=1, axis2=2) + (theta - mean) ** 2)
    best = shares.argmax()
    sizes = np.sqrt(
        noise[best] * np.cumsum(response[best, regression.closed.argmin() :][:usual] ** 2)
    )
    return Average(
        level=level + slope + fixed[:, : columns.seasons.start].sum(axis=1),
        season=sum(seasons) + fixed[:, columns.seasons].sum(axis=1),
        echo=echo,
        effects=mean[columns.inputs],
        effect_errors=np.sqrt(scatter[columns.inputs]),
        spread=np.minimum.accumulate(np.where(regression.closed, spread.max(), spread)[::-1])[::-1],
        total_spread=total_spread,
        oddness=shocks[0, :past],
        past_misses=_past_misses(regression, lower[best], surprises[best], sizes),
    )


def _ridges(
    regression: Regression, grams: Floats, y: int, weights: Floats
) -> tuple[Floats, Floats, Floats]:
    """For each row of variances, over its options: the weights, their covariance and the noise."""
    best = weights.max(axis=1, keepdims=True)
    rows, options = np.nonzero(weights >= np.minimum(NEGLIGIBLE / 2 * best.max(), best))
    mixing = (rows == np.arange(len(grams))[:, None]) * (weights[rows, options] + 1e-300)
    mixing /= mixing.sum(axis=1, keepdims=True)
    width = regression.columns.values.shape[1]
    gram, moments = grams[rows, :width, :width], grams[rows, y, :width]
    # Scaled by the prior, the curvature is the identity plus a square, whatever the penalties.
    root = np.sqrt(regression.columns.variances.reshape(-1, width)[options])
    outer = root[:, :, None] * root[:, None]
    inverse = np.linalg.inv(gram * outer + np.eye(width)) * outer
    each = (inverse @ moments[:, :, None])[:, :, 0]
    squares = np.maximum(grams[rows, y, y] - (each * moments).sum(axis=1), 1e-24)
    noise = squares / max(np.count_nonzero(regression.known) - 1, 1)
    theta = mixing @ each
    apart = each - theta[rows]
    second = inverse * noise[:, None, None] + apart[:, :, None] * apart[:, None]
    return theta, np.tensordot(mixing, second, 1), mixing @ noise


def _recent_noise(surprises: Floats, regression: Regression, usual: int) -> Floats:
    """How much noisier the latest periods are than all of them."""
    squares = surprises[:, regression.known] ** 2 + 1e-30
    ages = np.arange(squares.shape[1])[::-1]
    lately = np.average(squares, axis=1, weights=0.5 ** (ages / (2 * usual)))
    ratio: Floats = 1 - RECENT_SHARE + RECENT_SHARE * lately / squares.mean(axis=1)
    return ratio


def _spread(paths: Floats, covariance: Floats, noise: Floats, shares: Floats) -> Floats:
    """From shocks to come, from doubt about the weights, and from the candidates' disagreement."""
    forecast, response, X = paths[:, :, 0], paths[:, :, 1], paths[:, :, 2:]
    variance = noise[:, None] * np.cumsum(response**2, axis=1) + (X @ covariance * X).sum(axis=2)
    spread: Floats = np.sqrt(shares @ (np.abs(variance) + (forecast - shares @ forecast) ** 2))
    return spread


def _past_misses(regression: Regression, lower: Floats, surprises: Floats, sizes: Floats) -> Floats:
    """With the weights as they are now, which is quick, and enough to see heavy tails."""
    past, steps = len(regression.values), len(sizes)
    if past < 4 * steps:
        return np.zeros(0)
    earliest = max(past // 3, past - 16 * steps)
    origins = np.unique(np.linspace(earliest, past - steps, CHECK_ORIGINS).astype(np.intp))
    windows = origins[:, None] + np.arange(steps)
    misses = regression.drifts.restore(lower[windows], surprises[windows][:, :, None])[:, :, 0]
    scored: Floats = (misses / sizes)[
        regression.known[windows] & regression.known[origins - 1, None]
    ]
    return scored
