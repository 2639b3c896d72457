"""Days that stand out each time they come round: holidays, pay days, the end of the month."""

import calendar as gregorian
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
import pandas as pd

from fitsheet.forecast.calendar import DAY, Calendar
from fitsheet.tables import Moments
from mlcore.types import Floats, Ints

Rule = Literal["month end", "day of month", "date", "weekday", "last weekday", "Easter"]

CERTAIN, CLEAR = 4.5, 1.5  # robust standard deviations: over all its days, and on most single ones
MOST_SPECIAL_DAYS = 24
# Believed once seen twice, as Easter is; others take three.
FAMILIAR = (101, 1224, 1225, 1226, 1231)
EASTER_DAYS = ("Good Friday", "Easter Saturday", "Easter Sunday", "Easter Monday")
ORDINALS = ("first", "second", "third", "fourth", "fifth")


@dataclass(frozen=True)
class SpecialDay:
    rule: Rule
    code: int

    def falls_on(self, moments: Moments) -> Floats:
        return np.asarray(_codes(self.rule, moments) == self.code, float)

    def __str__(self) -> str:
        month, rest = gregorian.month_name[self.code // 100], self.code % 100
        weekday = gregorian.day_name[rest % 7]
        match self.rule:
            case "month end":
                return "the last day of the month"
            case "day of month":
                return f"day {rest} of the month"
            case "date":
                return f"{rest} {month}"
            case "weekday":
                return f"the {ORDINALS[rest // 7]} {weekday} of {month}"
            case "last weekday":
                return f"the last {weekday} of {month}"
        return EASTER_DAYS[rest]


def _codes(rule: Rule, moments: Moments) -> Ints:
    """Days that the rule treats as the same share a code. It is −1 where the rule has no say."""
    dates = pd.DatetimeIndex(moments)
    month, day, weekday, length = (
        np.asarray(part, np.intp)
        for part in (dates.month, dates.day, dates.day_of_week, dates.days_in_month)
    )
    match rule:
        case "month end":
            return np.where(day == length, 0, -1)
        case "day of month":
            return day
        case "date":
            return 100 * month + day
        case "weekday":
            return 100 * month + (day - 1) // 7 * 7 + weekday
        case "last weekday":
            return np.where(day > length - 7, 100 * month + weekday, -1)
    years, which = np.unique(dates.year, return_inverse=True)
    sundays = np.array([pd.Timestamp(year, 1, 1) + pd.offsets.Easter() for year in years], "M8[D]")
    since_friday = (moments.astype("M8[D]") - sundays[which]).astype(np.intp) + 2
    return np.where((since_friday >= 0) & (since_friday < len(EASTER_DAYS)), since_friday, -1)


def find_special_days(
    scores: Floats, calendar: Calendar, positions: Ints
) -> tuple[SpecialDay, ...]:
    """The strongest first. `scores` says how odd each of these periods is."""
    if calendar.by_month or calendar.step != DAY:
        return ()
    moments, scores = calendar.moments(positions), scores.copy()
    codes = {rule: _codes(rule, moments) + 1 for rule in get_args(Rule)}
    found: list[SpecialDay] = []
    while len(found) < MOST_SPECIAL_DAYS:
        strengths = {rule: _strengths(scores, numbers, rule) for rule, numbers in codes.items()}
        rule = max(strengths, key=lambda name: strengths[name].max())
        code = int(strengths[rule].argmax())
        if strengths[rule][code] < CERTAIN:
            break
        found.append(SpecialDay(rule, code - 1))
        # A spike makes the days beside it look odd the other way.
        days = np.flatnonzero(codes[rule] == code)
        for beside in (np.maximum(days - 1, 0), np.minimum(days + 1, len(scores) - 1)):
            scores[beside] *= scores[beside] * scores[days] >= 0
        scores[days] = 0
    return tuple(found)


def _strengths(scores: Floats, codes: Ints, rule: Rule) -> Floats:
    times, total = np.bincount(codes), np.bincount(codes, scores)
    clear = np.bincount(codes, scores * np.sign(total)[codes] > CLEAR)
    strengths: Floats = np.abs(total) / np.sqrt(np.maximum(times, 1))
    familiar = (rule == "Easter") | (rule == "date") & np.isin(np.arange(len(times)) - 1, FAMILIAR)
    strengths[(clear < 3 - familiar) | (clear <= 0.6 * times)] = strengths[0] = 0
    return strengths
