"""Rows gathered into whole periods: transactions added up, days into months, shops into a total."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import pandas as pd

from fitsheet.forecast.calendar import DAY, WEEK, WHOLE_PERIODS, YEAR, Calendar, Combine, Period
from fitsheet.forecast.layout import FEWEST_PERIODS
from fitsheet.forecast.penalties import pace_of
from fitsheet.tables import Moments
from mlcore.types import Floats, Ints, Mask

MOST_PERIODS = 200_000
# The longest period of which a history has this many is the one to forecast by.
ENOUGH: dict[Period, int] = {"month": 24, "week": 26, "day": 0}
SURELY_SOME = 8  # with this many records in a usual week or month, one with none is missing


@dataclass(frozen=True, eq=False)
class Gathered:
    calendar: Calendar
    first: int
    values: Floats  # [series, period]; NaN where there is no figure
    unfinished: tuple[int, ...] = ()  # periods at either end that the rows only partly cover


def periods_for(moments: Moments, source: Calendar | None) -> list[Period]:
    """Those that these rows could be gathered by."""
    span = int(np.ptp(moments.astype("M8[s]").astype(np.int64)))
    timed = (moments != moments.astype("M8[D]")).any()
    finest = 1.5 * source.seconds if source else 0 if timed and span < YEAR else DAY
    return [
        name
        for name, calendar in WHOLE_PERIODS.items()
        if calendar.seconds >= finest
        and FEWEST_PERIODS <= span / calendar.seconds + 1 <= MOST_PERIODS
        and not (source and source.step == WEEK and name == "month")  # weeks straddle months
    ]


def usual_period(moments: Moments) -> Period:
    span = int(np.ptp(moments.astype("M8[s]").astype(np.int64)))
    gap = np.median(np.diff(np.unique(moments))) / np.timedelta64(1, "s")
    for name, enough in ENOUGH.items():
        seconds = WHOLE_PERIODS[name].seconds
        if span / seconds >= enough - 0.5 or gap > seconds / 3:
            return name
    return "day"


def spread_out(calendar: Calendar, positions: Ints, series: Ints, values: Floats) -> Gathered:
    """Rows that each are a period. Two for the same one are averaged."""
    return _tabulate(calendar, positions, series, values, "average")


def gather_records(
    period: Period, moments: Moments, series: Ints, values: Floats, combine: Combine
) -> Gathered:
    calendar = WHOLE_PERIODS[period]
    positions = calendar.positions(moments)
    found = _tabulate(calendar, positions, series, values, combine)
    if combine == "average":
        return found
    counts = np.bincount(positions - found.first)
    lost = (counts == 0) & (np.median(counts) >= SURELY_SOME and calendar.seconds >= WEEK)
    begun = np.cumsum(~np.isnan(found.values), axis=1) > 0
    totals = np.where(begun & ~lost, np.nan_to_num(found.values), np.nan)
    if calendar.seconds <= DAY:
        return replace(found, values=totals)
    # An end period is whole if the quiet spell between its edge and the records is a usual one.
    days = np.unique(moments.astype("M8[D]"))
    quiet = np.quantile(np.diff(days).astype(float), 0.97, method="higher")
    edges = calendar.moments(np.array([found.first, positions.max() + 1])).astype("M8[D]")
    spare = np.array([days[0] - edges[0] + 1, edges[1] - days[-1]]).astype(float)
    return _without_ends(replace(found, values=totals), spare > quiet)


def regather(source: Gathered, period: Period | None, series: Ints, combine: Combine) -> Gathered:
    """Into longer periods or fewer series: `series` gives the new one for each of the source's.

    A gap would make a total too small, so it is first bridged with a straight line, and a series
    whose last figures are late is taken to have moved as the others did.
    """
    bridged = np.array(pd.DataFrame(source.values.T).interpolate(limit_area="inside").T)
    for before, now in pairwise(bridged.T[-pace_of(source.calendar).grace - 1 :]):
        both, late = ~np.isnan(before + now), np.isnan(now)
        is_growth = both.any() and min(before[both].min(), now[both].min()) > 0
        now[late] = before[late] * (now[both].sum() / before[both].sum() if is_growth else 1)
    calendar = WHOLE_PERIODS[period] if period else source.calendar
    steps = source.first + np.arange(-1, bridged.shape[1] + 1)
    places = calendar.positions(source.calendar.moments(steps)) if period else steps
    which, when = np.nonzero(~np.isnan(bridged))
    found = _tabulate(calendar, places[1:-1][when], series[which], bridged[which, when], combine)
    return _without_ends(found, places[[0, -1]] == places[[1, -2]])


def _tabulate(
    calendar: Calendar, positions: Ints, series: Ints, values: Floats, combine: Combine
) -> Gathered:
    first = int(positions.min())
    shape = (series.max() + 1, positions.max() - first + 1)
    cells, size = series * shape[1] + positions - first, shape[0] * shape[1]
    counts, totals = np.bincount(cells, minlength=size), np.bincount(cells, values, size)
    figures = totals if combine == "add" else totals / np.maximum(counts, 1)
    return Gathered(calendar, first, np.where(counts > 0, figures, np.nan).reshape(shape))


def _without_ends(found: Gathered, cut: Mask) -> Gathered:
    ends, values = np.array([0, found.values.shape[1] - 1])[cut], found.values.copy()
    values[:, ends] = np.nan
    return replace(found, values=values, unfinished=tuple((found.first + ends).tolist()))
