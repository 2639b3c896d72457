"""The fixed columns of a series' regression: start, growth, waves, special days and other inputs."""

from dataclasses import dataclass

import numpy as np

from fitsheet.forecast.calendar import Calendar, Cycle
from fitsheet.forecast.penalties import GROWTH_BELIEFS, SEASONS, Pace
from fitsheet.forecast.special_days import SpecialDay
from mlcore.types import Floats, Ints

LONGEST_DRIFTING = 170  # periods; the cost of a drifting cycle grows with its square
LEAST_CYCLES = 1.5  # with fewer, a season cannot be told from a trend
MOST_WAVES = {"day": 12, "week": 28, "year": 26}
YEAR_WAVES_OF_DAYS = 12
SURE_SEASON = 300.0  # the variance for a short cycle, which is seen often enough to need no choice
INPUT_VARIANCE = 4.0  # for a change of one standard deviation
SPECIAL_DAY_VARIANCE = 100.0
FADING_GROWTHS = 2
UNSHRUNK = 1e8


@dataclass(frozen=True, eq=False)
class Columns:
    """The blocks lie in this order: start and growth, waves and special days, inputs."""

    values: Floats  # [period, column], for the history and the periods ahead
    variances: Floats  # [growth, season, column]
    beliefs: Floats  # [option]: each growth with each season
    seasons: slice
    inputs: slice


def seen_cycles(calendar: Calendar, periods: int) -> tuple[Cycle, ...]:
    return tuple(cycle for cycle in calendar.cycles if periods >= LEAST_CYCLES * cycle.periods)


def drifting(cycles: tuple[Cycle, ...]) -> tuple[int, ...]:
    """The lengths of the cycles whose pattern may change from one turn to the next."""
    lengths = (cycle.periods for cycle in cycles)
    return tuple(int(n) for n in lengths if n == int(n) and n <= LONGEST_DRIFTING)


def fixed_columns(
    calendar: Calendar,
    pace: Pace,
    positions: Ints,
    inputs: Floats,
    special_days: tuple[SpecialDay, ...],
) -> Columns:
    """`inputs` has a row for each period of the history, standardised. Ahead they are at 0."""
    past, ahead = len(inputs), len(positions) - len(inputs)
    steady = np.arange(len(positions)) - (past - 1.0)
    fading = np.concatenate([steady[:past], np.cumsum(pace.growth_fade ** np.arange(ahead))])
    cycles = seen_cycles(calendar, past)
    waves = [_waves(calendar, cycle, positions) for cycle in cycles]
    special = [day.falls_on(calendar.moments(positions)) for day in special_days]
    blocks = [np.ones(len(positions)), fading, steady, *(wave for wave, _ in waves), *special]
    values = np.column_stack([*blocks, np.pad(inputs, ((0, ahead), (0, 0)))])

    seasons = SEASONS if cycles else {(0.0, 0.0): 0.0}
    strength, power = np.array(list(seasons)).T[:, :, None]
    shorter = [np.maximum(SURE_SEASON, strength) / order for _, order in waves[:-1]]
    longest = [strength * order**-power for _, order in waves[-1:]]
    rest = [SPECIAL_DAY_VARIANCE] * len(special_days) + [INPUT_VARIANCE] * inputs.shape[1]
    variances = np.full((len(pace.growth), len(seasons), values.shape[1]), 1e-20)
    variances[:, :, 0] = UNSHRUNK
    for rank, growth in enumerate(pace.growth):
        variances[rank, :, 1 if rank < FADING_GROWTHS else 2] = growth
    variances[:, :, 3:] = np.hstack([*shorter, *longest, np.tile(rest, (len(seasons), 1))])
    beliefs = np.add.outer(GROWTH_BELIEFS, list(seasons.values())).ravel()
    split = values.shape[1] - inputs.shape[1]
    return Columns(values, variances, beliefs, slice(3, split), slice(split, None))


def _waves(calendar: Calendar, cycle: Cycle, positions: Ints) -> tuple[Floats, Floats]:
    """Cosines and sines that go round j times in a cycle, and each one's j."""
    most = MOST_WAVES[cycle.name]
    if cycle.periods == int(cycle.periods):
        phase, which = np.arange(cycle.periods) / cycle.periods, positions % int(cycle.periods)
    else:
        phase, which = calendar.year_phase(positions), np.arange(len(positions))
        most = most if cycle.periods < 100 else YEAR_WAVES_OF_DAYS
    orders = np.arange(1.0, min(most, cycle.periods // 2) + 1)
    with_sine = orders[2 * orders < cycle.periods]  # the fastest sine is zero at every period
    turns = 2 * np.pi * phase[:, None]
    waves = np.hstack([np.cos(turns * orders), np.sin(turns * with_sine)])
    return waves[which], np.r_[orders, with_sine]
