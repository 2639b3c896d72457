"""Amounts as the user's file wrote them: $11,200, 12%, 4.4 kg."""

import numpy as np

from fitsheet.data.values import to_dates
from fitsheet.tables import Column
from fitsheet.words import number


def amount(value: float, column: Column, digits: int = 3) -> str:
    rounded = float(f"{value:.{digits}g}")
    if column.percent:
        return f"{number(rounded * 100, digits)}%"
    sign, size = "−" * (rounded < 0), number(abs(rounded), digits)
    return (
        f"{sign}{column.currency}{' ' * column.currency[-1:].isalpha()}{size} {column.unit}".strip()
    )


def gap(size: float, column: Column) -> str:
    """A difference between two amounts. From 2% to 3% is 1 point: "1% more" would be 2.02%."""
    if not column.percent:
        return amount(size, column)
    points = amount(size, column).removesuffix("%")
    return f"{points} point{'s' * (points != '1')}"


def show_value(value: float, column: Column | None) -> str:
    if column and column.kind == "date":
        return str(to_dates(np.array([value]))[0].date())
    if column and column.percent:
        return f"{number(value * 100, 4)}%"
    return f"{value:.0f}" if value == round(value) and 0 <= value < 1e4 else number(value, 4)
