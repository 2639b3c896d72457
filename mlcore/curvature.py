"""The cost as a parabola around some scores, and what follows from it without another fit.

Classes are taken one at a time, so that k of them cost k times one, and not k³ times.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mlcore.clusters import Clusters
from mlcore.families import Family
from mlcore.types import Floats, Targets

LEAST_BEND = 1e-3  # of a chance's loss, so that a row called with certainty still holds a step back
SMALL_MATRIX = 40


def times(X: Floats, figures: Floats) -> Floats:
    """X @ figures at X's own precision: a search keeps X in single, which is twice as fast."""
    return (X @ figures.astype(X.dtype, copy=False)).astype(float, copy=False)


def inverse_root(H: Floats) -> Floats:
    """Lower-triangular L with LᵀL = H⁻¹, for a stack of matrices. By halves, it is all products."""
    half = H.shape[-1] // 2
    if 2 * half <= SMALL_MATRIX:
        return np.linalg.inv(np.linalg.cholesky(H))
    root = np.zeros_like(H)
    first = root[..., :half, :half] = inverse_root(H[..., :half, :half])
    below = H[..., half:, :half] @ first.mT
    second = root[..., half:, half:] = inverse_root(H[..., half:, half:] - below @ below.mT)
    root[..., half:, :half] = -second @ (below @ first)
    return root


def solved(roots: Floats, slopes: Floats) -> Floats:
    """H⁻¹ @ slopes, a column for each output."""
    found: Floats = (roots.mT @ (roots @ slopes.T[:, :, None]))[:, :, 0].T
    return found


@dataclass(frozen=True, eq=False)
class Parabola:
    """Least squares of `errors` on `weighed(X)` is a step of Fisher's scoring."""

    slopes: Floats  # (m, k)
    bends: Floats
    clusters: Clusters | None = None

    @classmethod
    def at(
        cls, family: Family, scores: Floats, y: Targets, clusters: Clusters | None = None
    ) -> "Parabola":
        slopes, bends = family.derivatives(scores, y)
        if family.noisy:
            return cls(slopes, np.maximum(bends, 1e-9 * bends.mean() + 1e-30), clusters)
        return cls(slopes, bends + LEAST_BEND * 4 * bends.mean(axis=0) + 1e-9, clusters)

    @cached_property
    def sizes(self) -> Floats:
        return np.sqrt(self.bends)

    @cached_property
    def pearson(self) -> Floats:
        """Each row's error, over the spread that the family expects of it."""
        return -self.slopes / self.sizes

    @cached_property
    def errors(self) -> Floats:
        return self.clusters.whiten(self.pearson) if self.clusters else self.pearson

    @cached_property
    def pulls(self) -> Floats:
        """Xᵀ @ pulls is the way down."""
        return self.clusters.whiten(self.errors) * self.sizes if self.clusters else -self.slopes

    def weighed(self, X: Floats, output: int) -> Floats:
        rows = X * self.sizes[:, [output]].astype(X.dtype)
        return self.clusters.whiten(rows) if self.clusters else rows

    def grams(self, X: Floats) -> Floats:
        """XᵀWX for each output."""
        weighed = (self.weighed(X, output) for output in range(self.bends.shape[1]))
        return np.array([rows.T @ rows for rows in weighed], dtype=float)

    def leaving_out(self, X: Floats, roots: Floats) -> Floats:
        """How far each row's scores would fall back, had it (and its cluster) not been fitted."""
        shifts, least = np.empty_like(self.bends), np.sqrt(np.finfo(X.dtype).eps)
        for output, root in enumerate(roots):
            turned = X @ root.T.astype(X.dtype)
            if self.clusters is None:
                spread = np.einsum("ij,ij->i", turned, turned)
                room = np.maximum(1 - spread * self.bends[:, output], least)
                shifts[:, output] = spread * self.pulls[:, output] / room
                continue
            # A cluster pulls the weights one way. Its leverage is taken along that way alone.
            weighed, sums, spread_out = (
                self.weighed(turned, output),
                self.clusters.sums,
                self.clusters.spread,
            )
            ways = sums(weighed * self.errors[:, [output]].astype(X.dtype))
            pull = spread_out(ways)
            along = sums(np.einsum("ij,ij->i", weighed, pull).astype(float) ** 2)
            leverage = along / (np.einsum("ij,ij->i", ways, ways) + 1e-30)
            room = spread_out(np.maximum(1 - leverage, least))
            shifts[:, output] = np.einsum("ij,ij->i", turned, pull) / room
        return shifts
