"""Amounts as the user's file wrote them: $11,200, 12%, 4.4 kg."""

from fitsheet.data.target import Target
from fitsheet.tables import Column
from fitsheet.words import number

LOG_LOSS = "Log loss scores the chances that a model gives: lower is better, and 0 is perfect."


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


def error_text(error: float, target: Target) -> str:
    if not target.classes:
        return gap(error, target.column)
    return f"{error:.{3 if error < 0.1 else 2}f}" if error < 100 else number(error)
