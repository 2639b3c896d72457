"""What acting on the likeliest rows finds and earns, from rows whose answers are known."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from mlcore.types import Floats, Mask


@dataclass(frozen=True, eq=False)
class Gains:
    chances: Floats  # falling
    hits: Floats  # among the first 0, 1, 2… rows

    @classmethod
    def of(cls, chances: Floats, is_hit: Mask) -> Self:
        """Rows of equal chance share their hits, so that the file's order plays no part."""
        falling, tie, sizes = np.unique(-chances, return_inverse=True, return_counts=True)
        rates = np.bincount(tie, is_hit) / sizes
        return cls(-falling.repeat(sizes), np.r_[0, rates.repeat(sizes).cumsum()])

    @property
    def rows(self) -> int:
        return len(self.chances)

    def reaching(self, threshold: float) -> int:
        return int(np.count_nonzero(self.chances >= threshold))

    def profits(self, cost: float, gain: float) -> Floats:
        """Of acting on the first 0, 1, 2… rows."""
        return gain * self.hits - cost * np.arange(self.rows + 1)


def break_even(cost: float, gain: float) -> float:
    """Acting pays where chance × gain passes the cost."""
    return min(cost / gain, 1.0) if gain else 1.0
