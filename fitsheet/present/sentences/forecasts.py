"""A forecast in words: what is coming, what it is made of, and how such forecasts have fared."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from fitsheet.data.amounts import amount, gap
from fitsheet.forecast.backtest import AVERAGE, LAST, Record
from fitsheet.forecast.calendar import Calendar, Cycle
from fitsheet.forecast.forecast import Forecast, Member
from fitsheet.forecast.parts import Growth, InputEffect, Pattern, input_effects, take_apart
from fitsheet.forecast.series import SeriesSet
from fitsheet.tables import Column
from fitsheet.words import count, listed, number, percent, quoted
from mlcore.types import Floats

FLAT = 0.005  # of the level in a year
FAINT = 0.4  # of the miss one period ahead: a season smaller than this is not mentioned
GUESSES = {
    LAST: "repeating the last value",
    AVERAGE: "guessing the average",
    "day": "repeating the last day",
    "week": "repeating the last week",
    "year": "repeating the last year",
}


def digits_for(value: float, width: float) -> int:
    """Enough significant digits to tell figures apart that differ by a tenth of `width`."""
    if not value or not width > 0:
        return 3 if width else 6
    return min(max(math.ceil(math.log10(abs(value)) - math.log10(width)) + 2, 3), 7)


def with_range(figures: Floats, column: Column) -> tuple[str, str]:
    """A prediction, and its range as "low to high"."""
    digits = digits_for(figures[0], figures[2] - figures[1])
    middle, low, high = (amount(float(value), column, digits) for value in figures)
    return middle, f"{low} to {high}"


def decimal_places(figures: Floats, column: Column) -> int:
    """For a whole column of predictions, from the range of the largest. −2 rounds to hundreds."""
    middle, low, high = figures[:, np.abs(figures[0]).argmax()]
    size = math.floor(math.log10(abs(middle) or 1)) + 2 * column.percent
    return digits_for(middle, high - low) - 1 - size


def forecast_rows(source: SeriesSet, member: Member, periods: int) -> pd.DataFrame:
    """Each period ahead, as text."""
    figures = member.figures(source.start, periods)
    places = decimal_places(figures, source.column)
    middle, low, high = ([_fixed(value, places, source.column) for value in row] for row in figures)
    labels = map(source.calendar.label, range(source.start, source.start + periods))
    return pd.DataFrame(
        {source.calendar.noun.capitalize(): labels, "Forecast": middle, "Low": low, "High": high}
    )


def _fixed(value: float, places: int, column: Column) -> str:
    value = round(float(value) * (100 if column.percent else 1), places)
    return f"{'−' * (value < 0)}{column.currency}{abs(value):,.{max(places, 0)}f}{'%' * column.percent}"


def summed(source: SeriesSet, member: Member, periods: int) -> tuple[str, Floats]:
    """The total of the periods ahead with its range, or their average where a total means nothing."""
    total = member.total(source.start, periods)
    return ("Average", total / periods) if source.adds_up is False else ("Total", total)


def series_rows(forecast: Forecast, periods: int) -> pd.DataFrame:
    """Each series over all the periods ahead, as text."""
    rows, label = [], ""
    for member in forecast.running:
        label, figures = summed(forecast.source, member, periods)
        rows.append((member.series.name, *with_range(figures, forecast.source.column)))
    return pd.DataFrame(rows, columns=["Series", label, "95% range"])


def coming(source: SeriesSet, periods: int) -> str:
    calendar = source.calendar
    if periods == 1:
        return f"in {calendar.label(source.start)}"
    return f"over the {calendar.span(periods)} to {calendar.label(source.start + periods - 1)}"


def subject(source: SeriesSet, member: Member) -> str:
    return quoted(source.target) + f" for {quoted(member.series.name)}" * bool(source.by)


def headline(forecast: Forecast, members: Sequence[Member], periods: int) -> str:
    """For one series, or for all of them together."""
    source, column = forecast.source, forecast.source.column
    totals = np.sum([member.total(source.start, periods) for member in members], axis=0)
    earlier = sum(_earlier_total(member, source, periods) for member in members)
    verb = "total" if source.adds_up else "average"
    if not source.adds_up:
        totals, earlier = (figure / (periods * len(members)) for figure in (totals, earlier))
    name = subject(source, members[0])
    if len(members) > 1:
        name = f"{quoted(source.target)} across all {len(members)} series"
    elif periods == 1:
        verb = "be"
    said = f"{name} should {verb} about {with_range(totals, column)[0]} {coming(source, periods)}"
    if not earlier > 0 or totals[0] < 0 or column.percent:
        return f"{said}."
    before = (
        "a year before"
        if _has_last_year(source, periods)
        else f"the {source.calendar.span(periods)} before"
    )
    change = totals[0] / earlier - 1
    if abs(change) < 0.001:
        return f"{said}, the same as {before}."
    return f"{said}, {_share(abs(change))} {'more' if change > 0 else 'less'} than {before}."


def _has_last_year(source: SeriesSet, periods: int) -> bool:
    year, longest = (
        source.calendar.per_year,
        max(len(each.history.values) for each in source.members),
    )
    return periods <= year <= longest


def _earlier_total(member: Member, source: SeriesSet, periods: int) -> float:
    """NaN unless every period of it has a figure."""
    calendar, back = source.calendar, periods
    if _has_last_year(source, periods):
        back = max(periods, calendar.lag(Cycle("year", calendar.per_year)))
    first = source.start - back - member.series.history.first
    values = member.series.history.values[max(first, 0) : max(first + periods, 0)]
    return float(values.sum()) if len(values) == periods else math.nan


def _share(share: float) -> str:
    return f"{number(100 * share, 1 if share < 0.01 or 0.03 < share < 0.095 else 2)}%"


def track_record(source: SeriesSet, record: Record) -> str:
    calendar, column, guess = source.calendar, source.column, GUESSES[record.guess]
    dates = count(len({trial.start for trial in record.trials}), "earlier date")
    tried = f"Tried from {dates}, {'up to ' * (record.distance > 1)}{calendar.span(record.distance)} ahead"
    if record.error <= 1e-6 * record.size:
        return f"{tried}, it was exact" + (
            "." if record.better else f", but no better than {guess}."
        )
    own, other = (gap(float(f"{e:.2g}"), column) for e in (record.error, record.guess_error))
    relative = (
        f" ({_share(record.error / record.size)})"
        if record.error < record.size and not column.percent
        else ""
    )
    said = f"{tried}, it typically missed {_one(calendar.noun)} by {own}{relative}"
    if record.better:
        return f"{said}; {guess} missed by {other}."
    sure = "no" if record.error > 0.9 * record.guess_error else "not clearly any"
    return f"{said}. That is {sure} better than {guess}, which missed by {other}."


def earlier_forecasts(record: Record) -> str:
    return (
        "Each dashed line is a forecast made from the rows before it, and nothing later. "
        f"The 95% range held {percent(record.held)} of what followed."
    )


def about_the_model(source: SeriesSet) -> str:
    whole = {"add": "total", "average": "average", None: "figure"}[source.combine]
    return f"Using the forecast: a date gets the {whole} for its {source.calendar.noun}."


def _one(noun: str) -> str:
    return f"{'an' if noun.startswith(('hour', '8', '11-', '18-')) else 'a'} {noun}"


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
        f"every {calendar.span(growth.periods)}" if growth.periods > 1 else _one(calendar.noun),
    )
    ahead, before = growth.ahead - growth.now, (growth.now - growth.before) / growth.steps
    relative = positive and not column.percent and min(growth.now, growth.before, growth.ahead) > 0
    least = max(min(FLAT * years * abs(growth.now), miss / 2), miss / 10, 1e-9 * abs(growth.now))
    if relative:
        sizes = [
            abs(ahead) / growth.now,
            abs((growth.now / growth.before) ** (1 / growth.steps) - 1),
        ]
        coming_rate, past_rate = (_share(float(f"{size:.2g}")) for size in sizes)
    else:
        sizes = [abs(ahead), abs(before)]
        coming_rate, past_rate = (gap(float(f"{size:.2g}"), column) for size in sizes)
    now = amount(growth.now, column, digits_for(growth.now, 4 * miss))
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
        else f"{said}; the forecast allows for {coming_rate}."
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
    rounded = (float(f"{abs(size):.2g}") for size in (sizes.max(), sizes.min()))
    high, low = (_share(size) if relative else gap(size, source.column) for size in rounded)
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
        size = _share(float(f"{abs(math.expm1(effect.size)):.2g}"))
    return f"{change_of(effect)} goes with {size} {'more' if effect.size > 0 else 'less'}."
