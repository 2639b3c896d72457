"""A forecast in words: what is coming and how such forecasts have fared."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from fitsheet.data.amounts import amount, gap
from fitsheet.forecast.backtest import AVERAGE, LAST, Record
from fitsheet.forecast.calendar import Cycle
from fitsheet.forecast.forecast import Forecast, Member
from fitsheet.forecast.series import SeriesSet
from fitsheet.tables import Column
from fitsheet.words import count, digits_for, number, percent, quoted, rounded
from mlcore.types import Floats

MOST_DIGITS = 7
GUESSES = {
    LAST: "repeating the last value",
    AVERAGE: "guessing the average",
    "day": "repeating the last day",
    "week": "repeating the last week",
    "year": "repeating the last year",
}


def with_range(figures: Floats, column: Column) -> tuple[str, str]:
    """A prediction, and its range as "low to high"."""
    digits = digits_for(figures[0], figures[2] - figures[1], MOST_DIGITS)
    middle, low, high = (amount(float(value), column, digits) for value in figures)
    return middle, f"{low} to {high}"


def decimal_places(figures: Floats, column: Column) -> int:
    """For a whole column of predictions, from the range of the largest. −2 rounds to hundreds."""
    middle, low, high = figures[:, np.abs(figures[0]).argmax()]
    size = math.floor(math.log10(abs(middle) or 1)) + 2 * column.percent
    return digits_for(middle, high - low, MOST_DIGITS) - 1 - size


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
    return f"{said}, {rough_share(abs(change))} {'more' if change > 0 else 'less'} than {before}."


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


def rough_share(share: float) -> str:
    return f"{number(100 * share, 1 if share < 0.01 or 0.03 < share < 0.095 else 2)}%"


def track_record(source: SeriesSet, record: Record) -> str:
    calendar, column, guess = source.calendar, source.column, GUESSES[record.guess]
    dates = count(len({trial.start for trial in record.trials}), "earlier date")
    tried = f"Tried from {dates}, {'up to ' * (record.distance > 1)}{calendar.span(record.distance)} ahead"
    if record.error <= 1e-6 * record.size:
        return f"{tried}, it was exact" + (
            "." if record.better else f", but no better than {guess}."
        )
    own, other = (gap(rounded(e, 2), column) for e in (record.error, record.guess_error))
    relative = (
        f" ({rough_share(record.error / record.size)})"
        if record.error < record.size and not column.percent
        else ""
    )
    said = f"{tried}, it typically missed {one(calendar.noun)} by {own}{relative}"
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


def one(noun: str) -> str:
    return f"{'an' if noun.startswith(('hour', '8', '11-', '18-')) else 'a'} {noun}"
