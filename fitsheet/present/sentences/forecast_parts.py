"""What a forecast is made of, in words: its trend, its seasons and the other inputs."""

import math

import numpy as np
import pandas as pd

from fitsheet.data.amounts import amount, gap
from fitsheet.forecast.calendar import Calendar
from fitsheet.forecast.forecast import Member
from fitsheet.forecast.parts import Growth, InputEffect, Pattern, input_effects, take_apart
from fitsheet.forecast.series import SeriesSet
from fitsheet.present.sentences.forecasts import MOST_DIGITS, one, rough_share
from fitsheet.words import digits_for, listed, quoted, rounded

FLAT = 0.005  # of the level in a year
FAINT = 0.4  # of the miss one period ahead: a season smaller than this is not mentioned


def in_parts(source: SeriesSet, member: Member) -> list[str]:
    """The trend, each season and each other input."""
    parts, outlook, past = take_apart(member), member.outlook, len(member.series.history.values)
    miss = (outlook.high[past:] - outlook.low[past:])[:7].max() / 4
    seasons = [
        season(source, each)
        for each in parts.patterns
        if np.abs(each.amounts).max() > FAINT * miss + 1e-9 * np.abs(each.normal).max()
    ]
    cycles = source.calendar.cycles
    if cycles and cycles[-1].name not in {each.cycle.name for each in parts.patterns}:
        if past >= cycles[-1].periods / 4:
            seasons.append(
                "A yearly pattern needs a year and a half of history, so none is allowed for."
            )
    elif cycles and not seasons:
        seasons.append("It has no clear season.")
    if outlook.special_days:
        seasons.append(
            f"Days that stand out each time are allowed for: {listed(outlook.special_days)}."
        )
    return [
        _trend(source, parts.growth, member.floor == 0, miss),
        *seasons,
        *(_effect(source, each, outlook.multiplies) for each in input_effects(source, member)),
    ]


def _trend(source: SeriesSet, growth: Growth, positive: bool, miss: float) -> str:
    calendar, column = source.calendar, source.column
    years = growth.periods / calendar.per_year
    each = next(
        (
            name
            for name, share in (("a year", 1), ("a month", 12), ("a week", 52))
            if abs(years * share - 1) < 0.1
        ),
        f"every {calendar.span(growth.periods)}" if growth.periods > 1 else one(calendar.noun),
    )
    ahead, before = growth.ahead - growth.now, (growth.now - growth.before) / growth.steps
    relative = positive and not column.percent and min(growth.now, growth.before, growth.ahead) > 0
    least = max(min(FLAT * years * abs(growth.now), miss / 2), miss / 10, 1e-9 * abs(growth.now))
    if relative:
        sizes = [
            abs(ahead) / growth.now,
            abs((growth.now / growth.before) ** (1 / growth.steps) - 1),
        ]
        coming_rate, past_rate = (rough_share(rounded(size, 2)) for size in sizes)
    else:
        sizes = [abs(ahead), abs(before)]
        coming_rate, past_rate = (gap(rounded(size, 2), column) for size in sizes)
    now = amount(growth.now, column, digits_for(growth.now, 4 * miss, MOST_DIGITS))
    normal = f"A normal {calendar.noun} is now about {now}"
    if abs(before) <= max(least, miss / growth.steps):
        if abs(ahead) <= least:
            return f"{normal}, with no clear trend."
        return f"{normal}, and should {'rise' if ahead > 0 else 'fall'} {coming_rate} {each}."
    said = f"{normal}, {'growing' if before > 0 else 'falling'} about {past_rate} {each}"
    if abs(ahead) <= least:
        return f"{said} of late; the forecast does not count on more."
    if ahead * before < 0:
        return (
            f"{said} until lately; the forecast {'rises' if ahead > 0 else 'falls'} {coming_rate}."
        )
    return (
        f"{said}."
        if 0.8 < sizes[0] / sizes[1] < 1.25
        else f"{said} of late; the forecast expects {coming_rate} {each}."
    )


def _turn_names(calendar: Calendar, pattern: Pattern) -> list[str]:
    """What each period of a cycle is called. Several may share a name, as a month's days do."""
    dates = pd.DatetimeIndex(calendar.moments(pattern.positions))
    if calendar.by_month and calendar.step == 3:
        return [f"Q{quarter}" for quarter in dates.quarter]
    if pattern.cycle.name == "year":
        return list(dates.month_name())
    return list(dates.day_name() if pattern.cycle.name == "week" else dates.strftime("%H:%M"))


def season_sizes(source: SeriesSet, pattern: Pattern) -> tuple["pd.Series[float]", bool, str]:
    """How far each month, day or hour is above a normal one, whether as a share, and which it is."""
    calendar = source.calendar
    dates = pd.DatetimeIndex(calendar.moments(pattern.positions))
    order = {"year": dates.month, "week": dates.day_of_week, "day": dates.hour * 60 + dates.minute}
    figures = {
        "above": pattern.amounts,
        "normal": pattern.normal,
        "order": order[pattern.cycle.name],
    }
    means = (
        pd.DataFrame(figures).groupby(_turn_names(calendar, pattern)).mean().sort_values("order")
    )
    possible = (means["normal"] > 0) & (means["above"] >= -1.001 * means["normal"])
    relative = bool(possible.all()) and not source.column.percent
    noun = calendar.noun
    if len(means) < len(dates):
        noun = "month" if pattern.cycle.name == "year" else "day"
    return means["above"] / (means["normal"] if relative else 1), relative, noun


def season(source: SeriesSet, pattern: Pattern) -> str:
    sizes, relative, noun = season_sizes(source, pattern)
    ends = (rounded(abs(size), 2) for size in (sizes.max(), sizes.min()))
    high, low = (rough_share(size) if relative else gap(size, source.column) for size in ends)
    least = "always zero" if relative and sizes.min() < -0.9999 else f"{low} below"
    return f"{sizes.idxmax()} is {high} above a normal {noun}, and {sizes.idxmin()} is {least}."


def change_of(effect: InputEffect) -> str:
    driver = effect.driver
    if effect.level is None:
        return f"{quoted(driver.name)} higher by {gap(effect.step, driver.column)}"
    return f"{quoted(driver.name)} at {quoted(effect.level)} instead of {quoted(driver.levels[0])}"


def _effect(source: SeriesSet, effect: InputEffect, multiplies: bool) -> str:
    if abs(effect.size) < 2 * effect.error:
        return f"{change_of(effect)} makes no clear difference."
    size = gap(abs(effect.size), source.column)
    if multiplies:
        size = rough_share(rounded(abs(math.expm1(effect.size)), 2))
    return f"{change_of(effect)} goes with {size} {'more' if effect.size > 0 else 'less'}."
