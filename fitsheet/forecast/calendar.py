"""How often a series has a value: its periods, numbered, and the cycles that they go through."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from fitsheet.tables import Moments
from fitsheet.words import count, day_words
from mlcore.types import Floats, Ints

Period = Literal["hour", "day", "week", "month", "quarter", "year"]
Combine = Literal["add", "average"]  # how rows are gathered into a period
CycleName = Literal["day", "week", "year"]

HOUR, DAY, WEEK = 3_600, 86_400, 604_800  # seconds
YEAR = 365.2425 * DAY
MONDAY = 4 * DAY  # 5 January 1970
MONTH_END = 31
ON_THE_GRID = 0.9  # the share of dates that must fall exactly on a calendar's periods
LEAST_FILLED = 0.5  # the share of a calendar's periods that must have a date


@dataclass(frozen=True)
class Cycle:
    name: CycleName
    periods: float


@dataclass(frozen=True)
class Calendar:
    """Periods of `step` seconds, or of `step` months. Period 0 is `origin` of them after 1970."""

    step: int
    origin: int = 0
    by_month: bool = False
    day: int = 1  # the day of the month that names a period; a shorter month uses its last
    slots: tuple[int, ...] = ()  # the periods of each week that count, if not all: working days
    early: int = 0  # a period starts this many seconds, or months, before the date that names it

    def positions(self, moments: Moments) -> Ints:
        """The period that each moment is in. One between slots belongs to the slot before."""
        ticks = moments.astype("M8[M]" if self.by_month else "M8[s]").astype(np.int64)
        steps = (ticks + self.early - self.origin) // self.step
        if not self.slots:
            return np.asarray(steps)
        weeks, within = np.divmod(steps, WEEK // self.step)
        return np.asarray(
            weeks * len(self.slots) + np.searchsorted(self.slots, within, "right") - 1
        )

    def moments(self, positions: Ints) -> Moments:
        if self.slots:
            weeks, slot = np.divmod(positions, len(self.slots))
            positions = weeks * (WEEK // self.step) + np.array(self.slots)[slot]
        ticks = self.origin + positions * self.step
        if not self.by_month:
            return ticks.astype("M8[s]").astype("M8[us]")
        months = ticks.astype("M8[M]")
        last_days = (months + 1).astype("M8[D]") - 1
        return np.asarray(np.minimum(months.astype("M8[D]") + (self.day - 1), last_days), "M8[us]")

    def starts(self, positions: Ints) -> Moments:
        unit = "M" if self.by_month else "s"
        return np.asarray(self.moments(positions).astype(f"M8[{unit}]") - self.early, "M8[us]")

    def year_phase(self, positions: Ints) -> Floats:
        return self.moments(positions).astype("M8[s]").astype(np.int64) / YEAR % 1

    @property
    def seconds(self) -> float:
        """The usual length of a period."""
        return self.step * YEAR / 12 if self.by_month else self.step

    @property
    def per_year(self) -> float:
        if self.by_month:
            return 12 / self.step
        return YEAR / WEEK * len(self.slots) if self.slots else YEAR / self.step

    @property
    def cycles(self) -> tuple[Cycle, ...]:
        """Shortest first."""
        found = []
        if not self.by_month and WEEK % self.step == 0:
            slots = np.array(self.slots or range(WEEK // self.step))
            if DAY % self.step == 0:
                repeats = np.bincount(slots % (DAY // self.step))
                if len(set(repeats[repeats > 0])) == 1:  # every open day has the same hours
                    found.append(Cycle("day", int(np.count_nonzero(repeats))))
            if not found or len(slots) > found[0].periods:
                found.append(Cycle("week", len(slots)))
        found.append(Cycle("year", self.per_year))
        return tuple(cycle for cycle in found if cycle.periods >= 2)

    def lag(self, cycle: Cycle) -> int:
        """Periods back to the same point of the cycle. A year back keeps the weekday."""
        weeks = [each.periods for each in self.cycles if each.name == "week"]
        return round(52 * weeks[0] if cycle.name == "year" and weeks else cycle.periods)

    @property
    def noun(self) -> str:
        """What one period is called."""
        if self.by_month:
            names = {1: "month", 3: "quarter", 6: "half-year", 12: "year"}
        else:
            day = "working day" if self.slots else "day"
            names = {60: "minute", 1_800: "half-hour", HOUR: "hour", DAY: day, WEEK: "week"}
        if self.step in names:
            return names[self.step]
        sizes = {12: "year", 1: "month"}
        if not self.by_month:
            sizes = {WEEK: "week", DAY: "day", HOUR: "hour", 60: "minute", 1: "second"}
        size = next(size for size in sizes if self.step % size == 0)
        return f"{self.step // size}-{sizes[size]} period"

    def span(self, periods: int) -> str:
        """For example "12 months"."""
        return count(periods, self.noun)

    def label(self, position: int) -> str:
        """For example "March 2025"."""
        moment = self.moments(np.array([position]))[0].item()
        if self.by_month and self.step % 12 == 0:
            return str(moment.year)
        if self.by_month and self.step == 3:
            return f"Q{(moment.month + 2) // 3} {moment.year}"
        if self.by_month:
            return f"{moment:%B} {moment.year}"
        day = day_words(moment)
        return day if self.step % DAY == 0 else f"{day}, {moment:%H:%M}"


WHOLE_PERIODS: dict[Period, Calendar] = {
    "hour": Calendar(HOUR),
    "day": Calendar(DAY),
    "week": Calendar(WEEK, MONDAY),
    "month": Calendar(1, by_month=True),
    "quarter": Calendar(3, by_month=True),
    "year": Calendar(12, by_month=True),
}


def find_calendar(moments: Moments) -> Calendar | None:
    """The calendar that these distinct, sorted dates follow, gaps allowed. None if irregular."""
    if len(moments) < 2:
        return None
    for calendar in (_by_month(moments), _by_clock(_days(moments)), _by_clock(moments)):
        if calendar and _holds(calendar, moments):
            return calendar
    return None


def _days(moments: Moments) -> Moments:
    return moments.astype("M8[D]").astype(moments.dtype)


def _commonest(numbers: Ints) -> int:
    values, counts = np.unique(numbers, return_counts=True)
    return int(values[counts.argmax()])


def _by_month(moments: Moments) -> Calendar | None:
    months = moments.astype("M8[M]")
    ticks = months.astype(np.int64)
    gaps = np.diff(ticks)
    # Four-weekly dates fall in nearly every month too, but are never 30 days apart.
    day_gaps = np.diff(moments.astype("M8[D]")).astype(np.int64)
    if not gaps.all() or (len(gaps) > 2 and not (day_gaps % 28).any()):
        return None
    step = _commonest(gaps)
    origin = _commonest(ticks % step)
    if np.mean(ticks % step == origin) < ON_THE_GRID:
        return None
    days = (moments.astype("M8[D]") - months).astype(np.int64) + 1
    at_end = (moments.astype("M8[D]") + 1).astype("M8[M]") > months
    day = MONTH_END if at_end.mean() > 0.5 else _commonest(days)
    if np.mean(np.abs(days - day) <= 6) < ON_THE_GRID - 1 / len(days):
        return None
    is_last_month = day == MONTH_END or origin % 3 == 2  # as March names the first quarter
    return Calendar(step, origin, by_month=True, day=day, early=(step - 1) * is_last_month)


def _by_clock(moments: Moments) -> Calendar | None:
    ticks = (moments + np.timedelta64(500, "ms")).astype("M8[s]").astype(np.int64)
    if not np.diff(ticks).all():
        return None
    step = _commonest(np.diff(ticks))
    offset = _commonest((ticks - MONDAY) % step)
    if np.mean((ticks - MONDAY) % step == offset) < ON_THE_GRID - 1 / len(ticks):
        # Monday, Wednesday and Friday are commonly two days apart, but are days of a week.
        if step >= WEEK or (ticks % DAY).any():
            return None
        step, offset = DAY, 0
    strays = step < DAY or ((ticks - MONDAY) % step != offset).any()
    calendar = Calendar(step, MONDAY + offset, early=step // 2 if strays else 0)
    if WEEK % step or step == WEEK or step < 600 or np.ptp(ticks) < 1.5 * WEEK:
        return calendar
    slots = np.unique(calendar.positions(moments) % (WEEK // step))
    closed = 1 - len(slots) * step / WEEK
    weeks = np.ptp(ticks) / WEEK
    missing = max(1 - len(ticks) / (weeks * len(slots)), 0.05)
    # A slot with no date is closed, unless chance gaps would have emptied it.
    if closed and missing**weeks < 0.02:
        return replace(calendar, slots=tuple(slots.tolist()))
    return calendar


def _holds(calendar: Calendar, moments: Moments) -> bool:
    """Whether each date has a period to itself, and most periods have a date."""
    positions = calendar.positions(moments)
    shared = np.count_nonzero(np.diff(positions) == 0)
    return bool(not shared and len(positions) >= LEAST_FILLED * (np.ptp(positions) + 1))
