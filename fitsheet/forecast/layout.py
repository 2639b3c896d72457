"""How a table's rows lie in time: one to a period, several series, or records to be gathered."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from fitsheet.data.values import LARGEST_NUMBER
from fitsheet.forecast import likelihood
from fitsheet.forecast.calendar import YEAR, Calendar, find_calendar
from fitsheet.forecast.clock import Clock, clocks
from fitsheet.tables import Moments, Table
from mlcore.types import Ints, Mask

FEWEST_PERIODS = 6
MOST_SERIES = 200
MOST_REPEATS = 0.03  # of the rows: a clock change or a row entered twice leaves it a series
LEAST_FILLED = 0.7  # of each series' own span, in a table of several
MOST_CLOCKS, MOST_KEYS = 8, 12


@dataclass(frozen=True)
class Layout:
    clock: Clock
    calendar: Calendar | None  # None: the rows are records, such as transactions
    by: tuple[str, ...]  # the columns that tell the series apart
    likely: bool  # that a forecast is what the table is for
    plausible: bool = False  # its rows make a series as they stand, whatever the table is for
    has_future_rows: bool = False  # with other columns filled in


def find_layout(table: Table, target: str) -> Layout | None:
    """None where nothing in the table could be forecast."""
    if table.columns[target].kind != "number":
        return None
    records = None
    for clock in itertools.islice(clocks(table, target), MOST_CLOCKS):
        moments, valued, dated, _ = dated_rows(clock, table.frame, target)
        if dated.sum() < max(2, valued.sum() / 2):
            continue
        others = [name for name in table.columns if name not in (target, *clock.columns)]
        if found := _periodic(table, target, clock, others, moments, np.flatnonzero(dated)):
            return found
        if records is None and {"date", "day"} & {*clock.roles}:
            days = np.unique(moments[dated].astype("M8[D]"))
            likely = likelihood.looks_like_transactions(table, target, others)
            # Readings on odd days, each alone on its date, are no transactions.
            likely &= len(days) >= 2 * FEWEST_PERIODS and dated.sum() > 1.1 * len(days)
            records = Layout(clock, None, (), likely) if len(days) >= FEWEST_PERIODS else None
    return records


def dated_rows(clock: Clock, frame: pd.DataFrame, target: str) -> tuple[Moments, Mask, Mask, Mask]:
    """Each row's moment; the rows with a value; of those, the well dated and the stray ones."""
    moments, valued = clock.moments(frame), np.abs(frame[target].to_numpy()) < LARGEST_NUMBER
    strays = _stray_dates(moments, dated := valued & ~np.isnat(moments))
    return moments, valued, dated & ~strays, strays


def _stray_dates(moments: Moments, dated: Mask) -> Mask:
    """The odd row that is further from all the others than they are long: a mistyped year."""
    ticks = moments.astype("M8[s]").astype(np.int64)
    order, most = np.sort(ticks[dated]), max(int(dated.sum()) // 100, 1)
    if len(order) < 2 * FEWEST_PERIODS or not (span := order[-1 - most] - order[most]):
        return np.zeros_like(dated)
    far = max(span, YEAR / 2)
    astray: Mask = (ticks < order[most] - far) | (ticks > order[-1 - most] + far)
    return dated & astray


def series_codes(frame: pd.DataFrame, by: Sequence[str]) -> Ints:
    """A number for each row's series."""
    if not by:
        return np.zeros(len(frame), np.intp)
    return frame.groupby(list(by), observed=True, dropna=False).ngroup().to_numpy()


def possible_keys(table: Table, names: Sequence[str]) -> list[str]:
    """Columns that could name a series: labels first, then whole numbers that repeat."""
    found = []
    for name in sorted(names, key=lambda name: table.columns[name].kind != "category"):
        cells, kind = table.frame[name], table.columns[name].kind
        whole = kind == "number" and not (cells.iloc[:1_000].dropna() % 1).any()
        if (whole or kind == "category") and 2 <= cells.nunique() <= len(cells) / 3:
            found.append(name)
        if len(found) == MOST_KEYS:
            break
    return found


def _periodic(
    table: Table, target: str, clock: Clock, others: list[str], moments: Moments, rows: Ints
) -> Layout | None:
    distinct = np.unique(moments[rows])
    if (calendar := find_calendar(distinct)) is None:
        return None
    frame, positions = table.frame.iloc[rows], calendar.positions(moments[rows])
    by: tuple[str, ...] | None = ()
    if len(rows) - len(distinct) > max(1, MOST_REPEATS * len(rows)):
        by = _key(frame, possible_keys(table, others), positions, len(distinct))
    if by is None:
        return None
    series, values = series_codes(frame, by), frame[target].to_numpy()
    others = [name for name in others if name not in by and table.columns[name].kind != "date"]
    others = [
        name
        for name in others[: likelihood.MOST_COLUMNS]
        if not likelihood.tells_the_time(frame[name], moments[rows])
    ]
    patterned = likelihood.has_pattern(values, series, positions, calendar)
    future = _has_future_rows(table, target, others, moments > distinct[-1])
    if series.max() >= min(len(distinct), MOST_SERIES) and (others or len(distinct) < 12):
        likely = False  # many subjects, each seen a few times
    elif len(np.unique(values)) == 2 and len(values) >= FEWEST_PERIODS and np.ptp(values) == 1:
        likely = False  # yes or no
    elif len(distinct) < FEWEST_PERIODS:
        likely = not others
    elif future:
        likely = patterned or len(others) < likelihood.DRIVERS
    else:
        likely = not likelihood.other_columns_lead(
            frame[others], values, series, positions, patterned
        )
    return Layout(
        clock, calendar, by, likely, patterned or likelihood.is_amount(table, target), future
    )


def _has_future_rows(table: Table, target: str, others: list[str], later: Mask) -> bool:
    return bool(table.frame.loc[later & table.frame[target].isna(), others].notna().any(axis=None))


def _key(
    frame: pd.DataFrame, names: list[str], positions: Ints, periods: int
) -> tuple[str, ...] | None:
    """The fewest columns that leave one row to a period, in series with few gaps."""
    codes = {name: pd.factorize(frame[name], use_na_sentinel=False)[0] for name in names}
    steps, length = positions - positions.min(), np.ptp(positions) + 1
    # A key that repeats in the first rows of time is no key, and few rows are quick to look at.
    earliest = np.argsort(steps, kind="stable")[: likelihood.SAMPLE_ROWS]
    for by in itertools.chain(*(itertools.combinations(names, size) for size in (1, 2))):
        first, second = codes[by[0]], codes[by[-1]]
        glimpse = (first[earliest] * len(frame) + second[earliest]) * length + steps[earliest]
        if len(pd.unique(glimpse)) < (1 - MOST_REPEATS) * len(earliest):
            continue
        series = first * (second.max() + 1) + second
        count = len(pd.unique(series))
        if not 0.3 <= len(frame) / (count * periods) <= 1 + MOST_REPEATS:
            continue
        filled = len(pd.unique(series * length + steps))
        ends = pd.Series(steps).groupby(series).agg(["min", "max"]).to_numpy()
        spans = np.diff(ends).sum() + count
        if filled >= max((1 - MOST_REPEATS) * len(frame), LEAST_FILLED * spans):
            return by
    return None
