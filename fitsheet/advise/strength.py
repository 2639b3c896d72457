"""How strongly one column alone goes with the target."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fitsheet.data.values import Labels, Numbers, Values, places
from mlcore.metrics import auc
from mlcore.types import Floats, Targets

TOO_GOOD, FEWEST_ROWS = 0.98, 20


def as_columns(y: Targets, classes: int) -> Floats:
    return np.eye(classes)[y] if classes else y[:, None]


@dataclass(frozen=True, eq=False)
class Link:
    """Worked out only when asked for, which most columns never are."""

    every: Values
    every_y: Targets
    classes: int

    @cached_property
    def present(self) -> tuple[Values, Targets]:
        if self.every.blank is None:
            return self.every, self.every_y
        rows = np.flatnonzero(~self.every.blank)
        return self.every.take(rows), self.every_y[rows]

    @cached_property
    def strength(self) -> float:
        """The root of the share of the target's variance that the column accounts for."""
        values, y = self.present
        if (m := len(y)) < 3:
            return 0.0
        truth = as_columns(y, self.classes)
        if not (total := float(np.vdot(truth := truth - truth.mean(axis=0), truth))):
            return 0.0
        if isinstance(values, Numbers):
            return float(np.sqrt(min(_explained(values.array, truth) / total, 1)))
        sizes = np.bincount(values.codes)
        sums, k = np.array([np.bincount(values.codes, each) for each in truth.T]), (sizes > 0).sum()
        # Adjusted for the number of levels, since a level for each row would explain anything.
        unexplained = (1 - (sums**2 / np.maximum(sizes, 1)).sum() / total) * (m - 1) / max(m - k, 1)
        return float(np.sqrt(np.clip(1 - unexplained, 0, 1))) if k < m else 0.0

    @property
    def renames_classes(self) -> bool:
        """Whether it has one label or code for each class, and no other."""
        if not self.classes or len((present := self.present)[1]) < 10:
            return False
        own, y = places(present[0]), present[1]
        code = np.full(self.classes, np.nan)
        code[y] = own
        return bool((code[y] == own).all() and len(set(code[~np.isnan(code)])) == self.classes)

    @cached_property
    def too_good(self) -> bool:
        """Whether it all but fixes the target."""
        values, y = self.present
        if len(y) < FEWEST_ROWS:
            return False
        if self.strength > TOO_GOOD or isinstance(values, Labels) or self.classes != 2:
            return self.strength > TOO_GOOD
        return abs(auc(y > 0, values.array) - 0.5) > 0.499


def _explained(x: Floats, truth: Floats) -> float:
    """By a line in the values, or a parabola in their ranks, which sees bends and ignores outliers."""
    line = _along(x - x.mean(), truth)
    if len(x) < FEWEST_ROWS:
        return line
    _, level, sizes = np.unique(x, return_inverse=True, return_counts=True)
    ranks = (np.cumsum(sizes) - (sizes + len(x)) / 2)[level]
    if len(sizes) < 3:
        return line
    bend = ranks**2 - (ranks @ ranks) / len(x)
    bend -= ranks * (bend @ ranks) / (ranks @ ranks)
    return max(line, _along(ranks, truth) + _along(bend, truth))


def _along(direction: Floats, truth: Floats) -> float:
    direction = direction / (np.abs(direction).max() or 1)
    pull = direction @ truth
    return float(pull @ pull / (direction @ direction or 1))
