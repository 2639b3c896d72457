"""Inputs as arrays: a table's own columns, and the features derived from them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from fitsheet.errors import UserError
from fitsheet.tables import Kind, Table, label_key
from fitsheet.words import named, quoted
from mlcore.types import Floats, Ints, Mask

# Dates count days as spreadsheets do, so that a fitted equation works on a date cell as it stands.
DAY_ZERO = np.datetime64("1899-12-30", "us")
LARGEST_NUMBER = 1e100  # its square, and that of its reciprocal, leave room to calculate
BLANK = "(blank)"
TICKS = ("x", "yes", "✓", "✔")
MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")


@dataclass(frozen=True, eq=False)
class Numbers:
    array: Floats  # NaN where blank
    blank: Mask | None = None  # None when no row is

    def take(self, rows: Ints) -> "Numbers":
        return Numbers(self.array[rows], None if self.blank is None else self.blank[rows])


@dataclass(frozen=True, eq=False)
class Labels:
    codes: Ints  # positions in `names`; −1 where blank
    names: tuple[str, ...]
    blank: Mask | None = None
    in_order: bool = False  # `names` has an order of its own, as months do

    def take(self, rows: Ints) -> "Labels":
        return labels(self.codes[rows], self.names, self.in_order)


Values = Numbers | Labels


def numbers(array: Floats, name: str) -> Numbers:
    with np.errstate(over="ignore", invalid="ignore"):
        if array @ array < LARGEST_NUMBER**2:  # one quick pass rules out blanks and overflow
            return Numbers(array)
    blank = ~np.isfinite(array)
    if np.abs(array[~blank]).max(initial=0) > LARGEST_NUMBER:
        raise UserError(
            f"{quoted(name)} holds numbers above 1e100, too large to calculate with. "
            "Correct them, or leave that column out."
        )
    return Numbers(np.where(blank, np.nan, array), blank if blank.any() else None)


def labels(codes: Ints, names: tuple[str, ...], in_order: bool = False) -> Labels:
    return Labels(codes, names, codes < 0 if codes.min(initial=0) < 0 else None, in_order)


def to_dates(days: Floats) -> pd.DatetimeIndex:
    return pd.DatetimeIndex(DAY_ZERO + np.round(days * 86_400).astype("timedelta64[s]"))


def is_ticks(series: "pd.Series[Any]") -> bool:
    """Whether its only label is a tick, so that a blank is the other answer."""
    if series.dtype != "category" or len(series.cat.categories) != 1:
        return False
    return label_key(str(series.cat.categories[0])) in TICKS


def column_values(series: "pd.Series[Any]", kind: Kind) -> Values:
    if kind == "category":
        codes, names = series.cat.codes.to_numpy(), tuple(map(str, series.cat.categories.tolist()))
        if is_ticks(series):
            return Labels(codes + 1, (BLANK, *names), in_order=True)
        return labels(codes, names)
    if kind == "date":
        return numbers((series.to_numpy() - DAY_ZERO) / np.timedelta64(1, "D"), str(series.name))
    return numbers(series.to_numpy(dtype=float), str(series.name))


@dataclass(frozen=True)
class Operation:
    title: str
    name: str  # a template for the new column's name
    takes: tuple[Kind, ...]
    compute: Callable[..., Any]  # NaN or infinite where undefined
    levels: tuple[str, ...] = ()  # if any, the result is a position in these


OPERATIONS = {
    "product": Operation("Multiply two columns", "{} × {}", ("number", "number"), np.multiply),
    "ratio": Operation("Divide one by another", "{} ÷ {}", ("number", "number"), np.divide),
    "difference": Operation(
        "Subtract one from another", "{} − {}", ("number", "number"), np.subtract
    ),
    "square": Operation("Square", "{} squared", ("number",), np.square),
    "sqrt": Operation("Square root", "square root of {}", ("number",), np.sqrt),
    "log": Operation("Logarithm", "log of {}", ("number",), np.log),
    "year": Operation("Year of a date", "year of {}", ("date",), lambda d: to_dates(d).year),
    "month": Operation(
        "Month of a date", "month of {}", ("date",), lambda d: to_dates(d).month - 1, MONTHS
    ),
    "weekday": Operation(
        "Weekday of a date", "weekday of {}", ("date",), lambda d: to_dates(d).day_of_week, WEEKDAYS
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
    return {name: column_values(table.frame[name], table.columns[name].kind) for name in names}


def require_usable_size(name: Input, values: Values) -> None:
    """A column that is tiny throughout would square to zero, and so pass for a constant."""
    if isinstance(values, Numbers) and not (np.abs(values.array[:20]) > 1 / LARGEST_NUMBER).any():
        largest = np.fmax.reduce(np.abs(values.array), initial=0)
        if 0 < largest < 1 / LARGEST_NUMBER:
            raise UserError(
                f"{quoted(name)} holds only numbers below 1e-100, too small to calculate with. "
                "Give them in a smaller unit, or leave that column out."
            )
