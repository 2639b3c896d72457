"""Rows that err together, such as one customer's: any two share a correlation ρ (Liang and Zeger)."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from mlcore.types import Floats, Ints

HIGHEST_CORRELATION = 0.99


@dataclass(frozen=True, eq=False)
class Clusters:
    sizes: Ints  # each cluster's rows lie next to one another
    correlation: float = 0.0

    @classmethod
    def of(cls, keys: Ints, correlation: float = 0.0) -> Self:
        """From a key for each row, in which equal keys are neighbours."""
        ends = np.flatnonzero(np.diff(keys, append=keys[-1] + 1)) + 1
        return cls(np.diff(ends, prepend=0), correlation)

    @cached_property
    def _starts(self) -> Ints:
        return np.cumsum(self.sizes) - self.sizes

    def sums(self, rows: Floats) -> Floats:
        return np.add.reduceat(rows, self._starts)

    def spread(self, figures: Floats) -> Floats:
        """Each cluster's figures, once for each of its rows."""
        return figures.repeat(self.sizes, axis=0)

    @property
    def worth(self) -> float:
        """As many independent rows would tell a mean as well."""
        return float((self.sizes / (1 + (self.sizes - 1) * self.correlation)).sum())

    def whiten(self, rows: Floats) -> Floats:
        """R^−½ @ rows, after which the errors are independent."""
        apart = 1 - self.correlation
        taken = (1 - np.sqrt(apart / (apart + self.sizes * self.correlation))) / self.sizes
        shared = self.spread(self.sums(rows) * taken[:, None].astype(rows.dtype))
        whitened: Floats = (rows - shared) / apart**0.5
        return whitened

    def measured(self, errors: Floats) -> Self:
        """With the correlation that these errors show."""
        errors = errors - errors.mean(axis=0)
        squares, pairs = errors * errors, self.sizes * (self.sizes - 1.0)
        together = (self.sums(errors) ** 2 - self.sums(squares)).sum(axis=1)
        # Weighing by 1/size keeps one large cluster from deciding alone.
        scale = (pairs / self.sizes).sum() * squares.sum(axis=1).mean()
        found = (together / self.sizes).sum() / scale if scale else 0.0
        return replace(self, correlation=float(np.clip(found, 0, HIGHEST_CORRELATION)))
