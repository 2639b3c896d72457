"""95% ranges for a predicted number: the classical ones, unless the errors show them wrong."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import fdtrc, stdtrit

from fitsheet.model.covariance import Covariance
from mlcore.inference import spare_rows, variance_factors
from mlcore.types import Floats

SAMPLE_ROWS = 4_000
COUNTED_FROM_ROWS = 100
ROWS_PER_STRETCH = 10
MOST_STRETCHES = 8
# The p-values below which errors are taken to grow with the prediction, or to vary in another way.
# Growth is common, and is believed sooner. Together they misjudge 2% of evenly spread errors.
GROWTH_EVIDENCE, OTHER_EVIDENCE = 0.03, 0.003


@dataclass(frozen=True, eq=False)
class Ranges:
    """Knots are scores, and spreads are on the scale of the outcome's `misses`."""

    multiplier: float
    knots: Floats  # predictions, and...
    spreads: Floats  # ...the errors' standard deviation at each; a single one if it is constant
    levered: bool = True  # whether a range widens with its row's leverage

    def half_width(self, scores: Floats, leverage: Floats | float) -> Floats:
        """Half the width of the 95% range for a new row."""
        half: Floats = self.multiplier * spread_at(scores, self.knots, self.spreads)
        return half * np.sqrt(1 + leverage)


def spread_at(scores: Floats, knots: Floats, spreads: Floats) -> Floats:
    """Straight lines between the knots. Beyond them the spread may go on growing, never shrinking."""
    spread: Floats = np.interp(scores, knots, spreads)
    if len(knots) > 1:
        for end, inner in ((0, 1), (-1, -2)):
            outward = np.maximum((scores - knots[end]) / (knots[end] - knots[inner]), 0)
            spread += outward * max(spreads[end] - spreads[inner], 0)
    return spread


def learn_ranges(
    X: Floats, y: Floats, scores: Floats, root: Floats, lam: float
) -> tuple[Covariance, Ranges] | tuple[None, None]:
    """None where the model has as many weights as rows, and so no errors to learn from."""
    errors, (spare, squared) = y - scores, spare_rows(root, lam, len(y))
    if spare < 1e-4:
        return None, None
    noise, freedom = math.sqrt(errors @ errors / spare), min(spare**2 / max(squared, 1e-12), len(y))
    # A row pulls the fit towards itself, which shrinks its error's variance by 1 − leverage.
    if len(y) > SAMPLE_ROWS:  # among so many rows, the average leverage will do
        rows = np.random.default_rng(0).choice(len(y), SAMPLE_ROWS, replace=False, shuffle=False)
        errors, scores, room = errors[rows], scores[rows], np.full(SAMPLE_ROWS, spare / len(y))
    else:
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
        if abs(covered - 0.95) > 3 * math.sqrt(0.95 * 0.05 / len(sizes)):
            multiplier = float(np.quantile(relative, 0.95, method="weibull"))
    return Covariance(root, noise, freedom), Ranges(multiplier, knots, spreads)


def ranges_from_misses(
    sizes: Floats, scores: Floats, knots: Floats, expected: Floats, freedom: float, levered: bool
) -> Ranges:
    """From the misses of rows left out. `expected` is their likely spread, up to a factor."""
    relative = sizes / spread_at(scores, knots, expected)
    if varying := _varying_spread(scores, relative):
        joint = np.union1d(varying[0], knots) if len(knots) > 1 else varying[0]
        spreads = np.interp(joint, *varying) * spread_at(joint, knots, expected)
        knots, freedom = joint, min(freedom, 1.5 * len(sizes) / len(varying[0]))
    else:
        spreads = expected * math.sqrt(relative @ relative / len(relative))
    multiplier = float(stdtrit(freedom, 0.975))
    if len(sizes) >= COUNTED_FROM_ROWS and spreads.all():
        relative = sizes / spread_at(scores, knots, spreads)
        multiplier = float(np.quantile(relative, 0.95, method="weibull"))
    if len(knots) > 1:  # a growing spread levels off a little beyond the scores that were seen
        low, high = min(scores.min(), knots[0]), max(scores.max(), knots[-1])
        beyond = (high - low) * np.array([0.25, 0.5])
        wider = np.unique(np.concatenate([low - beyond, knots, high + beyond]))
        reached = wider.clip(low - beyond[0], high + beyond[0])
        knots, spreads = wider, spread_at(reached, knots, spreads)
    return Ranges(multiplier, knots, spreads, levered)


def holding(misses: Floats, half_widths: Floats) -> float:
    """What widens ranges until they hold 95% of unseen misses; 1 unless they clearly held fewer."""
    over = misses[ranged := half_widths > 0] / half_widths[ranged]
    if not len(over) or np.mean(over > 1) < 0.05 + 2 * math.sqrt(0.95 * 0.05 / len(over)):
        return 1.0
    return float(np.quantile(over, 0.95))


def _varying_spread(scores: Floats, sizes: Floats) -> tuple[Floats, Floats] | None:
    """The errors' size in stretches of the prediction, if it has a trend or differs among them."""
    m = len(sizes)
    k = min(round(math.sqrt(m) / 3.5), m // ROWS_PER_STRETCH, MOST_STRETCHES)
    if k < 2:
        return None
    order = scores.argsort()
    scores, sizes = scores[order], sizes[order]
    firsts = scores.searchsorted(scores[np.arange(k) * m // k])  # equal predictions stay together
    edges = np.array([*dict.fromkeys(firsts.tolist()), m])
    starts, counts = edges[:-1], edges[1:] - edges[:-1]
    centred, k = sizes - sizes.sum() / m, len(starts)
    if k < 2 or counts.min() < 5 or not (total := centred @ centred):
        return None
    position = scores - scores.sum() / m
    lean = position @ centred / math.sqrt(position @ position)
    between = (np.add.reduceat(centred, starts) ** 2 / counts).sum()
    chances = [
        fdtrc(
            used, m - 1 - used, explained / used / max(total - explained, 1e-300) * (m - 1 - used)
        )
        for explained, used in ((lean**2, 1), (between, k - 1))
    ]
    if min(chances) > OTHER_EVIDENCE and (lean < 0 or chances[0] > GROWTH_EVIDENCE):
        return None
    knots = np.add.reduceat(scores, starts) / counts
    spreads = np.sqrt(np.add.reduceat(sizes**2, starts) / counts)
    spreads = np.maximum(spreads, spreads.max() * 1e-3)
    # Straight lines overstate a curved growth, though mostly at its low end: take half of it back.
    return knots, spreads * np.mean((sizes / spread_at(scores, knots, spreads)) ** 2) ** 0.25
