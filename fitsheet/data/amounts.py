"""Amounts as the user's file wrote them: $11,200, 12%, 4.4 kg, 1:05:30, “Agree”."""

import math
from dataclasses import replace

import numpy as np

from fitsheet.data.values import to_dates
from fitsheet.tables import Column
from fitsheet.words import number, quoted, rounded

LONGEST_CLOCK = 1e5  # hours


def amount(value: float, column: Column, digits: int = 3) -> str:
    if column.scale and math.isfinite(value):
        return _answer(value, column)
    if column.is_clock and abs(value) < LONGEST_CLOCK:
        return _clock(float(value), column)
    shown = rounded(value, digits)
    if column.percent:
        return f"{number(shown * 100, digits)}%"
    sign, size = "−" * (shown < 0), number(abs(shown), digits)
    return (
        f"{sign}{column.currency}{' ' * column.currency[-1:].isalpha()}{size} {column.unit}".strip()
    )


def gap(size: float, column: Column) -> str:
    """A difference between two amounts. From 2% to 3% is 1 point: "1% more" would be 2.02%."""
    if column.scale:
        steps = number(size, 2)
        return f"{steps} step{'s' * (steps != '1')}"
    if column.is_clock:
        sizes = {"hr": 1, "min": 60, "sec": 3600}
        unit = next((unit for unit, per_hour in sizes.items() if abs(size) * per_hour >= 1), "sec")
        return f"{number(size * sizes[unit])} {unit}"
    if not column.percent:
        return amount(size, replace(column, unit="") if column.is_marks else column)
    points = amount(size, column).removesuffix("%")
    return f"{points} point{'s' * (points != '1')}"


def show_value(value: float, column: Column | None) -> str:
    if column and column.kind == "date":
        return str(to_dates(np.array([value]))[0].date())
    if column and (column.scale or column.is_clock):
        return amount(value, column)
    if column and column.percent:
        return f"{number(value * 100, 4)}%"
    return f"{value:.0f}" if value == round(value) and 0 <= value < 1e4 else number(value, 4)


def _answer(value: float, column: Column) -> str:
    """A point's words, or a number between two points with the nearer one's."""
    point, place = column.point(value), f"{value:.1f}".replace("-", "−")
    if point.isdigit() and column.takes_places:
        return place.removesuffix(".0")
    is_exact = value == round(value) and 0 <= value - column.scale_start < len(column.scale)
    return quoted(point) if is_exact else f"{place} (near {quoted(point)})"


def _clock(hours: float, column: Column) -> str:
    """With hundredths of a second under ten minutes, as laps are timed."""
    sign, seconds = "−" * (hours < 0), abs(hours) * 3600
    if column.unit == "h:mm":
        return "{}{}:{:02}".format(sign, *divmod(round(seconds / 60), 60))
    if 0 < seconds < 600:
        minutes, hundredths = divmod(round(seconds * 100), 6000)
        return f"{sign}{minutes}:{hundredths / 100:05.2f}"
    minutes, rest = divmod(round(seconds), 60)
    return f"{sign}{minutes // 60}:{minutes % 60:02}:{rest:02}"
