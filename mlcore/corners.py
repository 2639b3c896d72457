"""Corners of the table where a fit errs one way: rows that meet two or three conditions at once.

A condition is a column between 0 and 1, such as "above 40", and a corner is their product.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from mlcore.evidence import Posterior
from mlcore.screening import standard_pulls
from mlcore.types import Floats, Ints

Corner = tuple[int, ...]  # its conditions; with q of them, q + j is the opposite of j

STARTS = 16
# The χ² that two conditions must reach, and what a third adds. Thousands of corners are looked at.
BAR, BAR_PER_CONDITION = 18, 5
IMAGINED_ROWS = 3  # without error, in every corner


@dataclass(frozen=True, eq=False)
class Conditions:
    met: Floats  # (m, q)
    owner: Ints  # the input that each is about

    def columns(self, corners: Sequence[Corner]) -> Floats:
        met, q = self.met.T, len(self.owner)
        found = np.ones((len(corners), len(self.met)), met.dtype)
        for column, corner in zip(found, corners, strict=True):
            for j in corner:
                column *= met[j] if j < q else 1 - met[j - q]
        return found.T

    def pair_sums(self, figures: Floats) -> Floats:
        """Σ figures over the rows that meet each two conditions."""
        both, one = (self.met.T * figures) @ self.met, figures @ self.met
        first = one[:, None] - both
        return np.block([[both, first], [first.T, figures.sum() - one - first]])

    def sums_within(self, columns: Floats, figures: Floats) -> Floats:
        inside = columns.T * figures
        sums = inside @ self.met
        return np.hstack([sums, inside.sum(axis=1, keepdims=True) - sums])


def find_corners(
    fit: Posterior, conditions: Conditions, most: int
) -> Iterator[tuple[Corner, float]]:
    """Those that clear the bar, each given the fit's columns and the corners before it, with a τ."""
    pulls, variances = standard_pulls(fit)
    steady = IMAGINED_ROWS * float(fit.parabola.bends.mean())
    steady += 0.0 if fit.objective.family.noisy else 0.5
    corners = _promising(conditions, pulls, variances, steady)
    if not corners:
        return
    X, columns, overlaps = fit.objective.X, conditions.columns(corners), []
    for output, root in enumerate(fit.roots):
        weighed = fit.parabola.weighed(columns.astype(X.dtype), output)
        explained = root @ (fit.parabola.weighed(X, output).T @ weighed)
        overlaps.append(weighed.T @ weighed - explained.T @ explained)
    left, scores, squared = np.array(overlaps), (pulls.T @ columns).astype(float), columns**2
    wildness = np.maximum(variances.T @ squared / (fit.parabola.bends.T @ squared + 1e-30), 1)
    bars = np.array([BAR + BAR_PER_CONDITION * (len(corner) - 2.0) for corner in corners])
    for _ in range(most):
        room = np.einsum("kii->ki", left).clip(0) + 0.3 * steady
        excess = (scores**2 / room / wildness).max(axis=0) - bars
        if not excess[best := int(excess.argmax())] > 0:
            return
        weights, shared = scores[:, best] / room[:, best], left[:, :, best].copy()
        yield corners[best], fit.noise * float(np.mean(weights**2))
        bars[best] = np.inf
        scores -= shared * weights[:, None]
        left -= shared[:, :, None] * (shared / room[:, [best]])[:, None]


def _promising(
    conditions: Conditions, pulls: Floats, variances: Floats, steady: float
) -> list[Corner]:
    """The best pairs of conditions, each with its best third, and each of those with one swapped."""
    outputs = list(zip(pulls.T, variances.T, strict=True))

    def strength(u: Floats, v: Floats, whole: Floats) -> Floats:
        found: Floats = u * u / (np.maximum(v * (1 - v / whole.sum()), 0) + steady)
        return found

    def extended(corners: Sequence[Corner]) -> list[Corner]:
        inside, sums = conditions.columns(corners), conditions.sums_within
        each = [strength(sums(inside, u), sums(inside, v), v) for u, v in outputs]
        best = np.max(each, axis=0).argmax(axis=1).tolist()
        return [tuple(sorted({*corner, j})) for corner, j in zip(corners, best, strict=True)]

    # A side is all the conditions on one input that face one way.
    owner, sums = np.tile(conditions.owner, 2), conditions.pair_sums
    side = 2 * owner + (np.arange(len(owner)) >= len(conditions.owner))
    found = np.max([strength(sums(u), sums(v), v) for u, v in outputs], axis=0)
    found[owner[:, None] >= owner] = 0
    places = np.flatnonzero(found > BAR / 4)
    first, second = np.divmod(places[np.argsort(-found.ravel()[places])], len(owner))
    best = np.sort(np.unique(side[first] * (side.max() + 1) + side[second], return_index=True)[1])
    pairs: list[Corner] = [(int(first[at]), int(second[at])) for at in best[:STARTS]]
    if not pairs:
        return []
    triples = extended(pairs)
    shorter = [c[:at] + c[at + 1 :] for c in triples if len(c) > 2 for at in range(len(c))]
    return list(dict.fromkeys([*pairs, *triples, *extended(shorter or pairs)]))
