"""Signs that a dated table is a series, and not an ordinary table that merely has a date."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from fitsheet.data.values import LARGEST_NUMBER
from fitsheet.forecast.calendar import Calendar
from fitsheet.forecast.columns import drifting, seen_cycles
from fitsheet.tables import Moments, Table
from fitsheet.words import spaced
from mlcore.types import Floats, Ints

SAMPLE_ROWS = 5_000
MOST_COLUMNS, MOST_LEVELS = 40, 12
PATTERN = 0.3  # the correlation of a period with the one before, or with one a cycle before
DRIVERS, DRIVEN = 3, 0.2  # so many columns that explain this share of the changes are the point
FEW_PERIODS = 24
SAME_THING = 0.85  # changes this closely tied are two measures of one thing: units and revenue
SAME_PATH = 0.97  # and so are values this closely tied: a share's opening and closing prices


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-zà-ÿ])({pattern})(?![a-zà-ÿ])")


_AMOUNT = _words(
    r"amounts?|amt|sales|revenues?|(sub)?totals?|qty|quantity|units|sold|spen[dt]|costs?|profit|paid"
    r"|payments?|expenses?|donations?|turnover|takings|orders|count|visits|debit|credit|gross|net"
    r"|umsatz|betrag|menge|montant|ventes|quantité|importe|ventas|cantidad|omzet|bedrag|valor|vendas"
)
_MEASURE = _words(
    r"price|rates?|score|rating|age|temp|temperature|percent|pct|ratio|share|index|salary|wage|level"
    r"|average|avg|mean|median|per|weight|height|balance|close|ppm|preis|prix|precio|prezzo|prijs"
)
_ON_A_RECEIPT = _words(
    r"price|discount|tax|vat|shipping|fee|tip|id|no|number|code|zip|invoice|order|year|month|day|hour"
)


def _says(name: str, words: re.Pattern[str]) -> bool:
    return bool(words.search(spaced(name)))


def is_measure(table: Table, target: str) -> bool:
    """Whether adding it up would mean nothing, as with a price or a temperature."""
    return table.columns[target].percent or _says(target, _MEASURE)


def is_amount(table: Table, target: str) -> bool:
    """Whether its heading says that it adds up, as sales do."""
    return _says(target, _AMOUNT) and not is_measure(table, target)


def looks_like_transactions(table: Table, target: str, others: Sequence[str]) -> bool:
    """Rows of an amount, with little beside it that describes the thing sold."""
    if is_measure(table, target):
        return False
    frame = table.frame.iloc[:: max(1, len(table.frame) // SAMPLE_ROWS)]
    numbers = [name for name in others if table.columns[name].kind == "number"]
    describing = [n for n in numbers if not _says(n, _ON_A_RECEIPT) and not _says(n, _AMOUNT)]
    if not _says(target, _AMOUNT):
        is_rating = frame[target].nunique() <= MOST_LEVELS
        return not is_rating and not describing and len(others) <= 1
    ties = frame[[target, *describing[:DRIVERS]]].corr("spearman")[target].iloc[1:].abs()
    return len(describing) < DRIVERS and not ties.between(0.25, 0.95).any()


def tells_the_time(cells: "pd.Series[Any]", moments: Moments) -> bool:
    """Whether it only repeats the date: a row counter, the year, the month's name, the weekday."""
    cells, dates = cells.iloc[:SAMPLE_ROWS], pd.DatetimeIndex(moments[:SAMPLE_ROWS])
    if cells.dtype != "category":
        numbers, ticks = _as_numbers(cells)[:, 0], (dates - dates[0]).total_seconds().to_numpy()
        if abs(_correlation(numbers, ticks)) > 0.9999:
            return True
        counts = (dates.year, dates.day, dates.day_of_year, dates.isocalendar().week)
        if any((numbers == part.to_numpy()).all() for part in counts):
            return True
    codes = pd.factorize(cells, use_na_sentinel=False)[0]
    for part in (dates.month, dates.day_of_week, dates.hour):
        kinds = part.nunique()
        if len(codes) >= 1.5 * kinds and len(np.unique(codes * 24 + part.to_numpy())) == kinds:
            return True
    return False


def has_pattern(values: Floats, series: Ints, positions: Ints, calendar: Calendar) -> bool:
    """Whether a period resembles the one before, or the one a cycle before."""
    values = pd.Series(values).groupby(series).rank(pct=True).to_numpy()
    lags = {1, *drifting(seen_cycles(calendar, int(np.ptp(positions))))}
    for lag in lags:
        now, before = _pairs(series, positions, lag)
        needed = max(PATTERN, min(2 / np.sqrt(max(len(now), 1)), 0.6))
        if _correlation(values[now], values[before]) > needed:
            return True
    return False


def other_columns_lead(
    frame: pd.DataFrame, values: Floats, series: Ints, positions: Ints, patterned: bool
) -> bool:
    """Whether the columns of `frame` explain the changes from period to period, and are the point.

    In a series with a pattern of its own it takes several. Parts of a total do not count, nor
    other measures of the same thing.
    """
    if not patterned and frame.shape[1] >= DRIVERS:
        return True
    now, before = (rows[-SAMPLE_ROWS:] for rows in _pairs(series, positions, 1))
    changes = values[now] - values[before]
    blocks = [_as_numbers(frame[name]) for name in frame.columns]
    blocks = [block for block in blocks if (block[now] != block[before]).any()]
    if patterned:
        blocks = [
            block
            for block in blocks
            if abs(_correlation(changes, block[now, 0] - block[before, 0])) < SAME_THING
            and abs(_correlation(values, block[:, 0])) < 0.995
        ]
        blocks = _without_parts(blocks, values)
        if len(now) < FEW_PERIODS and len(blocks) > DRIVERS:  # too few rows to weigh so many
            return True
        blocks = [block for block in blocks if abs(_correlation(values, block[:, 0])) < SAME_PATH]
    if len(blocks) < (DRIVERS if patterned else 1):
        return False
    X = np.hstack([block[now] - block[before] for block in blocks])
    return _explained(X, changes) > DRIVEN


def _without_parts(blocks: list[Floats], values: Floats) -> list[Floats]:
    """Less the columns that add up to the target, or from which it is left by subtraction."""
    if not blocks or len(values) <= 2 * len(blocks):
        return blocks
    X = np.column_stack([block[:, 0] for block in blocks])
    weights = np.linalg.lstsq(X, values)[0]
    if np.abs(X @ weights - values).mean() > 1e-3 * values.std():
        return blocks
    return [block for block, w in zip(blocks, weights, strict=True) if abs(abs(w) - 1) > 0.01]


def _as_numbers(cells: "pd.Series[float]") -> Floats:
    if cells.dtype == "category":
        codes = cells.cat.codes.to_numpy()
        common = np.argsort(-np.bincount(codes + 1))[:MOST_LEVELS] - 1
        return np.asarray(codes[:, None] == common, float)
    numbers = cells.where(cells.abs() < LARGEST_NUMBER)
    return numbers.fillna(numbers.median() if numbers.count() else 0).to_numpy(float)[:, None]


def _pairs(series: Ints, positions: Ints, lag: int) -> tuple[Ints, Ints]:
    """Rows that have a row of their series `lag` periods earlier, and those rows."""
    keys = series * (np.ptp(positions) + lag + 1) + positions
    _, now, before = np.intersect1d(keys - lag, keys, return_indices=True)
    return now, before


def _correlation(a: Floats, b: Floats) -> float:
    return float(np.corrcoef(a, b)[0, 1]) if len(a) > 2 and a.std() and b.std() else 0.0


def _explained(X: Floats, y: Floats) -> float:
    """R², adjusted for the number of columns."""
    X = np.column_stack([np.ones(len(y)), X / (np.abs(X).max(axis=0) + 1e-300)])
    weights, _, rank, _ = np.linalg.lstsq(X, y)
    if len(y) <= rank + 1 or not y.std():
        return float(bool(y.std()))
    return float(1 - np.sum((y - X @ weights) ** 2) / (len(y) - rank) / y.var(ddof=1))
