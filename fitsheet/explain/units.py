"""Amounts as the user's file wrote them: $11,200, 12%, 4.4 kg."""

from fitsheet.modeling.target import Target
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


def error_text(error: float, target: Target) -> str:
    return number(error, 2 if error < 1 else 3) if target.classes else amount(error, target.column)
