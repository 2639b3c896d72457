"""Parts of a series that move a little each period, and the banded algebra that fits them.

Each part is a weight for every period, with a ridge penalty on its changes: own(B) part = shock,
where B steps one period back. One polynomial D(B) is a multiple of every part's own, so the
covariance of D y is banded, and its Cholesky factor L costs time linear in the length. L⁻¹ D then
turns a series into its surprises: independent errors, on which fixed columns are a plain ridge.
"""

from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from fitsheet.forecast import banded
from mlcore.types import Floats


@dataclass(frozen=True)
class Drifts:
    """The parts, in the order of a row of variances: noise, echo, level, slope, then each cycle.

    With two cycles, one more variance says how far the longer starts from the shorter's pattern.
    """

    cycles: tuple[int, ...]  # lengths in periods; each divides the last
    fade: float  # the share of a change of slope that is left a period later
    echo: float  # the same for a passing swing, such as a spell of weather

    @cached_property
    def difference(self) -> Floats:
        """D(B)."""
        return _product(self._swing, self._slope, _lag(self._longest))

    @cached_property
    def filters(self) -> Floats:
        """D(B) ÷ own(B) for each part: what one of its shocks adds to D y."""
        swing, slope, longest = self._swing, self._slope, self._longest
        rows = [
            self.difference,
            _product(slope, _lag(longest)),
            _product(swing, slope, _repeats(1, longest)),
            _product(swing, _repeats(1, longest)),
            *(_product(swing, slope, _repeats(cycle, longest)) for cycle in self.cycles),
        ]
        rows += rows[-1:] * (len(self.cycles) > 1)
        return np.array([np.pad(row, (0, len(self.difference) - len(row))) for row in rows])

    def shock_sizes(self, periods: int) -> Floats:
        """Each part's variance in each period, as a multiple of its usual one."""
        sizes = np.ones((len(self.filters), periods))
        sizes[[1, 3], 0] = 1 / (1 - np.array([self.echo, self.fade]) ** 2)  # under way already
        if len(self.cycles) > 1:
            sizes[-1, self._longest :] = 0
        return sizes

    @cached_property
    def _first_bands(self) -> Floats:
        """Each part's covariance, up to where all its later columns are alike."""
        sizes = self.shock_sizes(2 * len(self.difference))
        return np.array(list(map(_bands, self.filters, sizes)))

    def factor(self, variances: Floats, doubt: Floats) -> Floats:
        """L for each row of variances: [row, t, k] is L[t + k, t].

        `doubt` is noise added to single periods. A vast one takes a period out of the fit.
        """
        start = self._first_bands[:, : len(doubt)]
        bands = np.tensordot(variances, start, 1).take(np.arange(len(doubt)), axis=1, mode="clip")
        if doubt.any():
            bands += _bands(self.difference, doubt)
        return banded.cholesky(bands)

    def surprises(self, lower: Floats, columns: Floats) -> Floats:
        """L⁻¹ D columns, as [row of variances, period, column]."""
        differenced = columns.copy()
        for lag in np.flatnonzero(self.difference[: len(columns)])[1:]:
            differenced[lag:] += self.difference[lag] * columns[: len(columns) - lag]
        return banded.solve(lower, differenced)

    def restore(self, lower: Floats, surprises: Floats) -> Floats:
        """D⁻¹ L surprises: the series that they add up to. It undoes `surprises`."""
        return self._undo(banded.multiply(lower, surprises).swapaxes(0, 1)).swapaxes(0, 1)

    def shocks(self, pulls: Floats) -> Floats:
        """Each part's fitted shocks, [part, period], from L⁻ᵀ surprises times its variance."""
        periods = pulls.shape[1]
        rows = map(np.convolve, pulls[:, ::-1], self.filters)
        shocks: Floats = np.array([row[:periods][::-1] for row in rows])
        return self.shock_sizes(periods) * shocks

    def parts(self, shocks: Floats) -> Floats:
        """What each part's shocks add up to, as [part, period]."""
        periods = shocks.shape[1]
        rows = map(np.convolve, shocks, self.filters)
        return self._undo(np.column_stack([row[:periods] for row in rows])).T

    def _undo(self, differenced: Floats) -> Floats:
        """D⁻¹ along the first axis."""
        steps = np.tile(self.difference, (1, len(differenced), 1))
        return banded.solve(steps, differenced.reshape(len(differenced), -1)).reshape(
            differenced.shape
        )

    @property
    def _longest(self) -> int:
        return max(self.cycles, default=1)

    @property
    def _swing(self) -> Floats:
        return np.array([1, -self.echo])

    @property
    def _slope(self) -> Floats:
        return np.array([1, -self.fade])


def _lag(periods: int) -> Floats:
    """1 − B^periods."""
    return np.concatenate([[1.0], np.zeros(periods - 1), [-1.0]])


def _repeats(cycle: int, longest: int) -> Floats:
    """(1 − B^longest) ÷ (1 − B^cycle)."""
    return np.asarray(np.arange(longest - cycle + 1) % cycle == 0, dtype=float)


def _product(*polynomials: Floats) -> Floats:
    return np.asarray(reduce(np.convolve, polynomials))


def _bands(taps: Floats, sizes: Floats) -> Floats:
    """The covariance of filtered shocks: [t, k] is Σⱼ taps[j] · taps[j + k] · sizes[t − j]."""
    width, used = len(taps), np.flatnonzero(taps)
    pairs = taps[used, None] * sliding_window_view(np.pad(taps, (0, width - 1)), width)[used]
    earlier = sliding_window_view(np.pad(sizes, (width - 1, 0)), width)[:, width - 1 - used]
    bands: Floats = earlier @ pairs
    return bands
