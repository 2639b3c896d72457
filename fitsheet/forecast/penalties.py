"""The penalties that are tried, for each pace of calendar.

Each is given as a variance, relative to that of one period's surprise: its inverse is the ridge
penalty. The beliefs are those held before any row is seen.
"""

import itertools
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from fitsheet.forecast.calendar import DAY, HOUR, WEEK, YEAR, Calendar
from fitsheet.forecast.drifting import Drifts
from mlcore.types import Floats

# The log belief in each of a pace's variances, smallest first. A pace may have fewer.
LEVEL_BELIEFS = (-0.5, 0, -1, -1, -1)
ECHO_BELIEFS = (0, -0.5, -0.5)
SLOPE_BELIEFS = (0, -2, -2.5)
DRIFT_BELIEFS = (0, -0.5, -0.5)
GROWTH_BELIEFS = (0, -0.5, -1.5, -3)
# The variance of a season's first wave, and how fast the finer waves shrink (j^−power).
SEASONS = {
    (1e-4, 2.0): 0.0,
    (0.1, 2.0): -0.5,
    (1.0, 2.0): -0.5,
    (10.0, 2.0): -0.5,
    (0.3, 0.5): -1.0,
    (10.0, 1.0): -1.0,
    (1e5, 1.0): -2.0,
}
OWN_WEEK = (0.0, 3.0)  # how far each weekday's hours start from the common pattern
EXACT = 1e6  # a variance for growth that has no noise beside it


@dataclass(frozen=True)
class Pace:
    usual: int  # periods ahead, until the user says otherwise
    reach: int  # the most periods ahead
    level: tuple[float, ...]  # the share of a surprise that stays for good
    slope: tuple[float, ...]
    drift: tuple[float, ...]  # of a season
    growth: tuple[float, ...]  # a constant slope. The first two, being slight, fade ahead.
    slope_fade: float
    echo_fade: float
    growth_fade: float
    echo: tuple[float, ...] = (0, 0.7)  # of what does not stay, the share that passes slowly

    @property
    def grace(self) -> int:
        """A series that ends no more periods than this before the others is late, not stopped."""
        return max(2, self.usual // 4)


PACES = {
    YEAR: Pace(
        usual=5,
        reach=50,
        level=(0.003, 0.03, 0.15, 0.5, 0.97),
        slope=(0, 0.03, 0.5),
        drift=(0, 0.04, 0.3),
        growth=(1e-4, 1, 4, EXACT),
        slope_fade=0.85,
        echo_fade=0.5,
        growth_fade=0.9,
    ),
    YEAR / 4: Pace(
        usual=8,
        reach=80,
        level=(0.003, 0.03, 0.12, 0.4, 0.97),
        slope=(0, 0.01, 0.2),
        drift=(0, 0.04, 0.3),
        growth=(1e-4, 0.05, 2, EXACT),
        slope_fade=0.85,
        echo_fade=0.6,
        growth_fade=0.98,
    ),
    YEAR / 12: Pace(
        usual=12,
        reach=120,
        level=(0.003, 0.03, 0.12, 0.4, 0.97),
        slope=(0, 1e-3, 0.03),
        drift=(0, 0.04, 0.3),
        growth=(1e-6, 0.01, 0.2, EXACT),
        slope_fade=0.92,
        echo_fade=0.7,
        growth_fade=0.985,
    ),
    WEEK: Pace(
        usual=13,
        reach=260,
        level=(1e-3, 0.01, 0.06, 0.3, 0.97),
        slope=(0, 1e-4, 0.01),
        drift=(0, 0.01, 0.1),
        growth=(1e-7, 3e-4, 0.02, EXACT),
        slope_fade=0.96,
        echo_fade=0.7,
        growth_fade=0.997,
    ),
    DAY: Pace(
        usual=28,
        reach=1_096,
        level=(1e-4, 3e-3, 0.03, 0.25, 0.97),
        slope=(0, 1e-5, 3e-3),
        drift=(0, 3e-3, 0.06),
        growth=(1e-9, 2e-5, 3e-3, EXACT),
        slope_fade=0.97,
        echo_fade=0.7,
        growth_fade=0.9995,
    ),
    # Hours run smoothly into each other, which a slope would take for a trend.
    HOUR: Pace(
        usual=48,
        reach=1_464,
        level=(1e-5, 1e-3, 0.03, 0.2),
        slope=(0,),
        drift=(0, 5e-3, 0.1),
        growth=(1e-11, 1e-7, 1e-4, EXACT),
        slope_fade=0,
        echo_fade=0.95,
        growth_fade=0.9995,
        echo=(0.003, 0.2, 0.99),
    ),
}


def pace_of(calendar: Calendar) -> Pace:
    pace = PACES[min(PACES, key=lambda seconds: abs(np.log(seconds / calendar.seconds)))]
    if calendar.slots and calendar.step == DAY:
        return replace(pace, usual=4 * len(calendar.slots))
    return pace


@lru_cache(16)
def drift_grid(pace: Pace, lengths: tuple[int, ...]) -> tuple[Drifts, Floats, Floats]:
    """The moving parts for cycles of these lengths, rows of their variances, and each log belief."""
    cycles = len(lengths)
    rows, beliefs = [], []
    for options in itertools.product(
        zip(pace.level, LEVEL_BELIEFS, strict=False),
        zip(pace.echo, ECHO_BELIEFS, strict=False),
        zip(pace.slope, SLOPE_BELIEFS, strict=False),
        zip(pace.drift, DRIFT_BELIEFS, strict=True) if cycles else [(0, 0)],
    ):
        (level, echo, slope, drift), belief = zip(*options, strict=True)
        row = [(1 - level) * (1 - echo), (1 - level) * echo, level, slope]
        tails = [[drift / 2, drift, own] for own in OWN_WEEK] if cycles > 1 else [[drift] * cycles]
        rows += [row + tail for tail in tails]
        beliefs += [sum(belief)] * len(tails)
    return Drifts(lengths, pace.slope_fade, pace.echo_fade), np.array(rows), np.array(beliefs)
