"""A model's inputs: a table's own columns, and those derived from them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from fitsheet.data.values import (
    Numbers,
    Values,
    column_values,
    labels,
    numbers,
    plain_numbers,
    to_dates,
)
from fitsheet.errors import UserError
from fitsheet.tables import Kind, Table
from fitsheet.words import named, quoted
from mlcore.types import Mask

MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")


@dataclass(frozen=True)
class Operation:
    title: str
    name: str  # a template for the new column's name
    formula: str  # a template for a spreadsheet; with levels it counts them from 1
    takes: tuple[Kind, ...]
    compute: Callable[..., Any]  # NaN or infinite where undefined
    levels: tuple[str, ...] = ()  # if any, the result is a position in these


_ONE: tuple[Kind, ...] = ("number",)
_TWO = _ONE * 2
OPERATIONS = {
    "product": Operation("Multiply two columns", "{} × {}", "({}*{})", _TWO, np.multiply),
    "ratio": Operation("Divide one by another", "{} ÷ {}", "({}/{})", _TWO, np.divide),
    "difference": Operation("Subtract one from another", "{} − {}", "({}-{})", _TWO, np.subtract),
    "square": Operation("Square", "{} squared", "({0}*{0})", _ONE, np.square),
    "sqrt": Operation("Square root", "square root of {}", "SQRT({})", _ONE, np.sqrt),
    "log": Operation("Logarithm", "log of {}", "LN({})", _ONE, np.log),
    "blank": Operation("Whether it is blank", "{} is blank", "(1-COUNT({}))", _ONE, np.isnan),
    "year": Operation(
        "Year of a date", "year of {}", "YEAR({})", ("date",), lambda d: to_dates(d).year
    ),
    "month": Operation(
        "Month of a date",
        "month of {}",
        "MONTH({})",
        ("date",),
        lambda d: to_dates(d).month - 1,
        MONTHS,
    ),
    "weekday": Operation(
        "Weekday of a date",
        "weekday of {}",
        "WEEKDAY({},2)",
        ("date",),
        lambda d: to_dates(d).day_of_week,
        WEEKDAYS,
    ),
}


@dataclass(frozen=True)
class Derived:
    """An input calculated from columns, such as `Derived("product", ("frontage", "depth"))`."""

    operation: str
    columns: tuple[str, ...]

    def __post_init__(self) -> None:
        columns = (self.columns,) if isinstance(self.columns, str) else tuple(self.columns)
        object.__setattr__(self, "columns", columns)
        if self.operation not in OPERATIONS:
            raise UserError(f"{quoted(self.operation)} is not one of {named(OPERATIONS, 20)}.")
        if len(columns) != len(takes := OPERATIONS[self.operation].takes):
            raise UserError(f"{quoted(self.operation)} takes {len(takes)} of the table's columns.")

    def __str__(self) -> str:
        return OPERATIONS[self.operation].name.format(*self.columns)


Input = str | Derived


def marks_blanks(item: Input) -> bool:
    return isinstance(item, Derived) and item.operation == "blank"


def sources(*inputs: Input) -> tuple[str, ...]:
    """The columns that these inputs are made from, each once."""
    groups = (item.columns if isinstance(item, Derived) else (item,) for item in inputs)
    return tuple(dict.fromkeys(name for group in groups for name in group))


def input_values(item: Input, columns: Mapping[str, Values]) -> Values:
    if not isinstance(item, Derived):
        return columns[item]
    operation = OPERATIONS[item.operation]
    parts = [part.array for name in item.columns if isinstance(part := columns[name], Numbers)]
    with np.errstate(all="ignore"):
        result = np.asarray(operation.compute(*parts), dtype=float)
    if operation.levels:
        return labels(np.nan_to_num(result, nan=-1).astype(np.int8), operation.levels, True)
    return numbers(result, str(item))


def undefined_rows(item: Input, values: Values, columns: Mapping[str, Values]) -> Mask | None:
    """Rows where a derived input has no value although its columns do: log of 0, division by 0."""
    if not isinstance(item, Derived) or values.blank is None:
        return None
    undefined = values.blank.copy()
    for name in item.columns:
        if (blank := columns[name].blank) is not None:
            undefined &= ~blank
    return undefined if undefined.any() else None


def table_values(table: Table, *inputs: Input) -> dict[str, Values]:
    """The source columns of these inputs, checked for presence and kind."""
    names = sources(*inputs)
    if absent := [name for name in names if name not in table.columns]:
        raise UserError(
            f"The table has no column {named(absent)}. Choose from {named(table.columns, 12)}."
        )
    for item in inputs:
        if isinstance(item, Derived):
            for name, kind in zip(item.columns, OPERATIONS[item.operation].takes, strict=True):
                if table.columns[name].kind != kind:
                    raise UserError(
                        f"{quoted(item)} needs a column of {kind}s, and {quoted(name)} is not one. "
                        "Choose another column, or change its kind."
                    )
    known = plain_numbers(table) if len(names) > 1 else {}
    return {n: known.get(n) or column_values(table.frame[n], table.columns[n].kind) for n in names}
