"""The columns that one input can offer: a line, a bend, a figure for each level, thresholds."""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import Self

import numpy as np

from fitsheet.model.known_inputs import Category, Known, Rows, Span
from fitsheet.model.terms.lookups import NO_KNOTS, Lookup
from mlcore.types import Floats

KNOTS, MANY_KNOTS, MANY_ROWS = 12, 24, 2_000
MOST_WAVES = 16
TAIL_PULL = 0.6  # moves knots towards the ends, where a skewed input spreads furthest
BEND_FADING, PAIR_FADING = 1.3, 1.0  # the j-th wave is scaled by j^−fading, so smooth is cheapest
REACH = 0.25  # a line runs on for this share of the input's range beyond the rows, and is then flat
TAIL_REACH = 1.5  # ...or, if that is less, this many times the spread of the middle 80% beyond it
LARGEST_FIGURE = 6  # of a standard column, or a rare value would be vast, and its products more so
LOGARITHM_FROM_SKEW = 1
MOST_LEVEL_CONDITIONS = 12


@cache
def _waves(knots: int, count: int, fading: float) -> Floats:
    """Cosines in the knots' rank."""
    j = np.arange(1, min(count, knots - 1) + 1)
    waves: Floats = np.cos(np.pi * np.outer(np.linspace(0, 1, knots), j)) * j**-fading
    return waves


@dataclass(frozen=True, eq=False)
class Basis:
    known: Known
    knots: Floats  # of a number: values of its rows, and one more beyond each end
    shares: Floats  # of the rows, at each knot or slot
    skewed: bool = False

    @classmethod
    def learn(cls, known: Known, rows: Rows) -> Self | None:
        """None for an input that does not vary."""
        if isinstance(known, Category):
            return cls(known, NO_KNOTS, np.append(known.shares, 0)) if known.levels[1:] else None
        if known.high - known.low <= 1e-14 * abs(known.high):
            return None
        x = np.sort(rows.number(known))
        knots, reach = _knots(x), REACH * (x[-1] - x[0])
        knots = np.concatenate([[x[0] - reach], knots, [x[-1] + reach]])
        line, towards = Lookup(known, knots, NO_KNOTS).places(rows)
        upper = np.bincount(line + 1, towards, len(knots))
        shares = (np.bincount(line, minlength=len(knots)) - np.roll(upper, -1) + upper) / len(x)
        z = (x - known.mean) / known.sigma
        skewed = x[0] >= 0 and len(knots) > 5 and z @ (z * z) > LOGARITHM_FROM_SKEW * len(x)
        return cls(known, knots, shares.clip(0), bool(skewed))

    @property
    def name(self) -> str:
        return str(self.known.source)

    def lookup(self, table: Floats) -> Lookup:
        return Lookup(self.known, self.knots, table)

    def standard(self, table: Floats) -> Lookup:
        """With columns of mean 0, whose variances add up to about 1."""
        centred = table - self.shares @ table
        centred /= np.abs(centred).max() or 1
        spread = np.sqrt((self.shares @ centred**2).sum())
        return self.lookup(centred / max(spread, 1 / LARGEST_FIGURE))

    def _inner(self, table: Floats) -> Floats:
        """Flat beyond the rows."""
        return np.concatenate([table[:1], table, table[-1:]])

    def _waves(self, count: int, fading: float) -> Floats:
        return self._inner(_waves(len(self.knots) - 2, count, fading))

    @cached_property
    def line(self) -> Lookup:
        """It levels off in a long tail, so that a few far rows do not set the slope for all."""
        low, high = np.interp([0.1, 0.9], np.cumsum(self.shares), self.knots)
        reach = TAIL_REACH * (high - low) if len(self.knots) > 5 and low < high else np.inf
        return self.standard(self.knots.clip(low - reach, high + reach)[:, None])

    @property
    def logarithm(self) -> Lookup | None:
        if not self.skewed:
            return None
        own = self.knots[1:-1]
        return self.standard(
            self._inner(np.log(own + (0 if own[0] else own[len(own) // 3] / 2)))[:, None]
        )

    @property
    def bend(self) -> Lookup | None:
        if len(self.knots) < 5:
            return None
        waves = self._waves(MOST_WAVES, BEND_FADING)
        return self.lookup(waves - self.shares @ waves)

    @cached_property
    def levels(self) -> Lookup:
        """An indicator for every level. A value with no level of its own is the average row."""
        table = np.eye(len(self.shares))[:, :-1] - self.shares[:-1]
        table[-1] = 0
        return self.lookup(table[:, 1:] * 2**0.5 if len(table) == 3 else table)

    def _commonest(self, count: int) -> Floats:
        return np.eye(len(self.shares))[:, np.argsort(-self.shares[:-1], kind="stable")[:count]]

    def coarse(self, count: int, fading: float = PAIR_FADING) -> Lookup:
        """A few columns, to multiply with another input's."""
        if isinstance(self.known, Span):
            table = self._waves(count, fading)
            if not self.skewed and table.shape[1] > 1:  # so that a plain product is met exactly
                table = np.hstack(
                    [0.7 * self.line.table, table[:, :1] / 2, table[:, 1 : count - 1]]
                )
            return self.standard(table)
        table = self._commonest(1 if len(self.shares) == 3 else 2 * count)
        table[-1] = self.shares @ table
        return self.standard(table)

    @cached_property
    def conditions(self) -> Lookup:
        """Columns from 0 to 1: being above a knot, or being a level."""
        if isinstance(self.known, Span):
            inner = len(self.knots) - 2
            return self.lookup(self._inner(np.tri(inner, inner - 1, -1)))
        table = self._commonest(1 if len(self.shares) == 3 else MOST_LEVEL_CONDITIONS)
        table[-1] = self.shares @ table
        return self.lookup(table)


def _knots(x: Floats) -> Floats:
    """Values of the sorted x, about evenly spread over its rows."""
    count = MANY_KNOTS if len(x) >= MANY_ROWS else KNOTS
    values: Floats = x[np.append(True, x[1:] > x[:-1])]
    if len(values) <= count:
        return values
    even = np.linspace(0, 1, count)
    places = even + TAIL_PULL * ((1 - np.cos(np.pi * even)) / 2 - even)
    knots = np.unique(x[np.rint(places * (len(x) - 1)).astype(np.intp)])
    if len(knots) < 0.6 * count:  # most rows share a few values, so the rest get knots of their own
        knots = np.union1d(knots, values[np.linspace(0, len(values) - 1, count // 2).astype(int)])
    return knots
