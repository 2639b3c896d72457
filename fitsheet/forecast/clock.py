"""The columns that say when: a date, or a year with its month or quarter, and perhaps day and hour."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from fitsheet.forecast.calendar import HOUR
from fitsheet.tables import MONTH_NUMBERS, Moments, Table
from mlcore.types import Floats

Role = Literal["date", "year", "quarter", "month", "day", "hour"]

NAMES: dict[Role, str] = {
    "year": r"years?|yr|fy|jahr|ann[ée]e|a[ñn]o|anno|jaar|år",
    "quarter": r"quarter|qtr|q|quartal|trimestre|kwartaal",
    "month": r"months?|mo|mon|mnth|mth|monat|mois|m[eê]s|mese|maand|period",
    "day": r"day|tag|jour|d[ií]a|giorno|dag",
    "hour": r"hour|hr|stunde|heure|hora|ora|uur",
}
RANGES: dict[Role, tuple[int, int]] = {
    "year": (1500, 2200),
    "quarter": (1, 4),
    "month": (1, 12),
    "day": (1, 31),
    "hour": (0, 24),
}
UNNAMED_YEARS = (1800, 2100)
_QUARTER = re.compile(r"(?:q|qtr|quarter|t)\.? ?([1-4])|([1-4])(?:q|(?:st|nd|rd|th) q\w*)", re.I)


@dataclass(frozen=True)
class Part:
    role: Role
    column: str
    labels: tuple[tuple[str, int], ...] = ()  # of a category: each label and its number

    def numbers(self, frame: pd.DataFrame) -> Floats:
        cells = frame[self.column]
        return (cells.map(dict(self.labels)) if self.labels else cells).to_numpy(float)

    def written(self, numbers: Floats) -> object:
        """As the table writes them. A month that it has never had is written as its number."""
        if not self.labels:
            return numbers.astype(np.int64)
        labels = {number: label for label, number in reversed(self.labels)}
        return [labels.get(int(number), str(int(number))) for number in numbers]


@dataclass(frozen=True)
class Clock:
    parts: tuple[Part, ...]
    first_month: int = 1  # of the numbered year, which may be a financial one

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(part.column for part in self.parts)

    @property
    def roles(self) -> tuple[Role, ...]:
        return tuple(part.role for part in self.parts)

    def moments(self, frame: pd.DataFrame) -> Moments:
        """NaT where a part is blank."""
        found = {part.role: part.numbers(frame) for part in self.parts if part.role != "date"}
        hours = (found.get("hour", np.zeros(1)) * HOUR).astype("m8[s]")
        if self.roles[0] == "date":
            return np.asarray(frame[self.columns[0]].to_numpy("M8[us]") + hours)
        month = found.get("month", 3 * found.get("quarter", np.ones(1)) - 2)
        months = 12 * (found["year"] - 1970 + (month < self.first_month)) + month - 1
        starts = np.datetime64("1970-01") + months.astype("m8[M]")
        days = (found.get("day", np.ones(1)) - 1).astype("m8[D]")
        return np.asarray(starts.astype("M8[us]") + days + hours)

    def numbers(self, moments: Moments) -> dict[Role, Floats]:
        """Each part but a date, for these moments."""
        dates = pd.DatetimeIndex(moments)
        year = dates.year.to_numpy() - (dates.month < self.first_month)
        parts = (year, dates.quarter, dates.month, dates.day, dates.hour)
        return {role: np.asarray(part, float) for role, part in zip(RANGES, parts, strict=True)}

    def frame(self, moments: Moments) -> pd.DataFrame:
        """These moments, in the table's own columns."""
        numbers = self.numbers(moments)
        dates = moments.astype("M8[D]").astype("M8[us]") if "hour" in self.roles else moments
        return pd.DataFrame(
            {
                part.column: dates if part.role == "date" else part.written(numbers[part.role])
                for part in self.parts
            }
        )


def clocks(table: Table, target: str) -> Iterator[Clock]:
    """Each way that the table may tell the time, the likelier first."""
    names = [n for n, column in table.columns.items() if n != target and not column.housekeeping]

    def first(role: Role, among: list[str]) -> tuple[Part, ...]:
        return next(((part,) for name in among if (part := _part(table, name, role))), ())

    hour = first("hour", names)
    for name in names:
        if table.columns[name].kind == "date":
            date, cells = Part("date", name), table.frame[name].dropna()
            if hour and cells.duplicated().any() and (cells == cells.dt.normalize()).all():
                yield Clock((date, *hour))
            yield Clock((date,))
    for place, name in enumerate(names):
        if year := _part(table, name, "year"):
            others = names[place + 1 :] + names[:place]
            month = first("month", others)
            if month and (day := first("day", others)):
                if hour:
                    yield Clock((year, *month, *day, *hour))
                yield Clock((year, *month, *day))
            if within := month or first("quarter", others):
                yield _with_first_month(Clock((year, *within)), table.frame)
            yield Clock((year,))


def _part(table: Table, name: str, role: Role) -> Part | None:
    cells, column = table.frame[name], table.columns[name]
    if column.kind == "category" and role in ("month", "quarter"):
        labels = tuple((label, _label_number(label, role)) for label in cells.cat.categories[:50])
        return Part(role, name, labels) if labels and all(n for _, n in labels) else None
    if column.kind != "number" or column.currency or column.percent or column.unit:
        return None
    values, (low, high) = cells.to_numpy(), RANGES[role]
    values = values[~np.isnan(values)]
    if not len(values) or values.min() < low or values.max() > high or (values % 1).any():
        return None
    named = re.search(rf"(?<![^\W\d_])({NAMES[role]})(?![^\W\d_])", name, re.I)
    return Part(role, name) if named or _counts_on(values, role) else None


def _label_number(label: str, role: Role) -> int:
    if role == "month":
        return MONTH_NUMBERS.get(label.lower().rstrip("."), 0)
    found = _QUARTER.fullmatch(label)
    return int(found[1] or found[2]) if found else 0


def _counts_on(values: Floats, role: Role) -> bool:
    """Whether a column that its heading does not explain runs as years or months do."""
    steps, (low, high) = np.diff(values), RANGES[role]
    if role == "year":
        in_range = UNNAMED_YEARS[0] <= values.min() < values.max() <= UNNAMED_YEARS[1]
        return bool(in_range and ({*steps} <= {0, 1} or {*steps} <= {0, -1}))
    if role in ("day", "hour") or len(values) <= high or np.ptp(values) < high - low:
        return False
    return bool(max(np.mean(steps % high == 1), np.mean(-steps % high == 1)) > 0.9)


def _with_first_month(clock: Clock, frame: pd.DataFrame) -> Clock:
    """Rows that run April to March under one year's number are in a financial year."""
    if clock.roles[1] != "month":
        return clock
    years, months = (part.numbers(frame) for part in clock.parts)
    for order in (1, -1):
        year, month = years[::order], months[::order]
        onward = np.diff(month) % 12 == 1
        starts = {*month[1:][onward & (np.diff(year) == 1)]}
        if len(starts) == 1 and onward.sum() > 0.8 * np.count_nonzero(np.diff(month)):
            return replace(clock, first_month=int(starts.pop()))
    return clock
