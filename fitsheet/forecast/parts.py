"""A forecast taken apart: its level, its growth and the pattern of each cycle."""

from dataclasses import dataclass

import numpy as np

from fitsheet.forecast.calendar import Cycle
from fitsheet.forecast.columns import seen_cycles
from fitsheet.forecast.drivers import Driver
from fitsheet.forecast.forecast import Member
from fitsheet.forecast.series import SeriesSet
from mlcore.types import Floats, Ints

YEARS_BACK = 3


@dataclass(frozen=True, eq=False)
class Pattern:
    """The next turn of a cycle."""

    cycle: Cycle
    positions: Ints
    amounts: Floats  # above a normal period
    normal: Floats


@dataclass(frozen=True)
class Growth:
    """Over `periods` periods: a year, where the history is as long."""

    periods: int
    now: float  # the level at the end of the history
    ahead: float  # the level that much later
    before: float  # the level `steps` times that much earlier
    steps: float


@dataclass(frozen=True, eq=False)
class Parts:
    trend: Floats  # for the history and ahead: a normal period, without the season
    growth: Growth
    patterns: tuple[Pattern, ...]


@dataclass(frozen=True)
class InputEffect:
    """Of a level against the first, or of a round step in a number: an amount, or a factor's log."""

    driver: Driver
    level: str | None
    step: float
    size: float
    error: float
    sway: float  # how much it has moved the history, as a standard deviation


def input_effects(source: SeriesSet, member: Member) -> list[InputEffect]:
    outlook, found = member.outlook, []
    columns = [
        (driver, level) for driver in source.drivers for level in driver.levels[1:] or [None]
    ]
    for place, (driver, level) in enumerate(columns):
        values = member.series.history.inputs[:, place]
        step = float(10 ** np.floor(np.log10(np.ptp(values) or 1))) if level is None else 1.0
        size, error = float(outlook.effects[place]), float(outlook.effect_errors[place])
        sway = abs(size) * float(values.std())
        found.append(InputEffect(driver, level, step, step * size, step * error, sway))
    return found


def take_apart(member: Member) -> Parts:
    history, outlook = member.series.history, member.outlook
    calendar, past = history.calendar, len(history.values)
    # A cycle's pattern is what its moving average takes out. What is left belongs to the trend.
    rest, turns = outlook.season, []
    for cycle in seen_cycles(calendar, past):
        smooth = _moving_average(rest, round(cycle.periods))
        turn = slice(past, past + round(cycle.periods))
        if turn.stop > len(rest):
            turn = slice(past - round(cycle.periods), past)
        turns.append((cycle, turn, (rest - smooth)[turn], (outlook.level + smooth)[turn]))
        rest = smooth
    trend = outlook.level + rest
    positions = history.positions(len(trend) - past)
    patterns = tuple(Pattern(cycle, positions[turn], *figures) for cycle, turn, *figures in turns)

    lengths = [calendar.per_year / share for share in (1, 12, 52)]
    room = min(past - 1, len(trend) - past)
    periods = next((round(n) for n in lengths if 0.5 < n <= room), 1)
    back = min(past - 1, YEARS_BACK * periods)
    now, ahead, before = (float(trend[past - 1 + offset]) for offset in (0, periods, -back))
    return Parts(trend, Growth(periods, now, ahead, before, back / periods), patterns)


def _moving_average(values: Floats, length: int) -> Floats:
    totals = np.concatenate([[0], np.cumsum(values)])
    means = (totals[length:] - totals[:-length]) / length
    return np.pad(means, (length // 2, (length - 1) // 2), "edge")
