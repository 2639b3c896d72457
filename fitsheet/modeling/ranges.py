"""95% ranges for a predicted number: the classical ones, unless the errors show them wrong."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import fdtrc, stdtrit

from mlcore.inference import fitted_freedom, variance_factors
from mlcore.types import Floats

SAMPLE_ROWS = 4_000
ROWS_PER_STRETCH = 20
MOST_STRETCHES = 8
EVIDENCE = 0.02  # the p-value below which errors are taken to vary with the prediction


@dataclass(frozen=True, eq=False)
class Ranges:
    """All on the scale that the model was fitted on."""

    root: Floats  # noise² · root @ root.T is the covariance of the weights
    noise: float
    freedom: float
    multiplier: float
    knots: Floats  # predictions, and...
    spreads: Floats  # ...the errors' standard deviation at each; a single one if it is constant

    def band(self, X: Floats) -> Floats:
        """Half the width of the 95% band for the curve itself."""
        half: Floats = np.sqrt(variance_factors(X, self.root))
        return half * float(stdtrit(self.freedom, 0.975)) * self.noise

    def half_width(self, X: Floats, scores: Floats) -> Floats:
        """Half the width of the 95% range for a new row."""
        spread = spread_at(scores, self.knots, self.spreads)
        half: Floats = self.multiplier * spread * np.sqrt(1 + variance_factors(X, self.root))
        return half


def spread_at(scores: Floats, knots: Floats, spreads: Floats) -> Floats:
    """Straight lines between the knots. Beyond them the spread may go on growing, never shrinking."""
    spread: Floats = np.interp(scores, knots, spreads)
    if len(knots) > 1:
        for end, inner in ((0, 1), (-1, -2)):
            outward = np.maximum((scores - knots[end]) / (knots[end] - knots[inner]), 0)
            spread += outward * max(spreads[end] - spreads[inner], 0)
    return spread


def learn_ranges(X: Floats, y: Floats, scores: Floats, root: Floats, lam: float) -> Ranges | None:
    """None where the model has as many weights as rows, and so no errors to learn from."""
    errors, freedom = y - scores, len(y) - fitted_freedom(root, lam)
    if freedom < 0.5:
        return None
    noise = math.sqrt(errors @ errors / freedom)
    if len(y) > SAMPLE_ROWS:
        rows = np.sort(np.random.default_rng(0).choice(len(y), SAMPLE_ROWS, replace=False))
        X, errors, scores = X[rows], errors[rows], scores[rows]
    # A row pulls the fit towards itself, which shrinks its error's variance by 1 − leverage.
    room = 1 - variance_factors(X, root)
    free = room > 1e-6
    sizes, scores = np.abs(errors[free]) / np.sqrt(room[free]), scores[free]

    knots: Floats = np.zeros(1)
    spreads, behind = np.array([noise]), freedom
    if noise and (varying := _varying_spread(scores, sizes)):
        knots, spreads = varying
        behind = min(freedom, 1.5 * len(sizes) / len(knots))
    multiplier = float(stdtrit(behind, 0.975))
    if noise and len(sizes) >= 200:
        # Errors need not be bell-shaped: count them, where the count clearly disagrees.
        relative = sizes / spread_at(scores, knots, spreads)
        covered = np.count_nonzero(relative <= multiplier) / len(sizes)
        if abs(covered - 0.95) > 2.3 * math.sqrt(0.95 * 0.05 / len(sizes)):
            multiplier = float(np.quantile(relative, 0.95, method="weibull"))
    return Ranges(root, noise, freedom, multiplier, knots, spreads)


def _varying_spread(scores: Floats, sizes: Floats) -> tuple[Floats, Floats] | None:
    """The errors' size in stretches of the prediction, if it has a trend or differs among them."""
    m = len(sizes)
    k = min(round(math.sqrt(m) / 3.5), m // ROWS_PER_STRETCH, MOST_STRETCHES)
    if k < 2:
        return None
    order = scores.argsort()
    scores, sizes = scores[order], sizes[order]
    starts = np.arange(k) * m // k
    starts = np.unique(scores.searchsorted(scores[starts]))  # equal predictions share a stretch
    counts = np.diff(starts, append=m)
    centred, k = sizes - sizes.mean(), len(starts)
    if k < 2 or counts.min() < 5 or not (total := centred @ centred):
        return None
    position = scores - scores.mean()
    trend = (position @ centred) ** 2 / (position @ position)
    between = (np.add.reduceat(centred, starts) ** 2 / counts).sum()
    chances = [
        fdtrc(
            used, m - 1 - used, explained / used / max(total - explained, 1e-300) * (m - 1 - used)
        )
        for explained, used in ((trend, 1), (between, k - 1))
    ]
    if min(chances) > EVIDENCE:
        return None
    spreads = np.sqrt(np.add.reduceat(sizes**2, starts) / counts)
    return np.add.reduceat(scores, starts) / counts, np.maximum(spreads, spreads.max() * 1e-3)
