"""A column as an array: numbers, or positions in a list of labels."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from fitsheet.errors import UserError
from fitsheet.tables import DAY_ZERO, Kind, Moments, Table, label_key
from fitsheet.words import quoted
from mlcore.types import Floats, Ints, Mask

LARGEST_NUMBER = 1e100  # its square, and that of its reciprocal, leave room to calculate
FEW_CELLS = 50_000
BLANK = "(blank)"
TICKS = ("x", "yes", "✓", "✔")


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


def to_days(moments: Moments) -> Floats:
    return np.asarray((moments - DAY_ZERO) / np.timedelta64(1, "D"))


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
        return numbers(to_days(series.to_numpy()), str(series.name))
    return numbers(series.to_numpy(dtype=float), str(series.name))


def plain_numbers(table: Table) -> dict[str, Values]:
    """Every column of a small table of ordinary numbers; none of any other table.

    pandas takes longer to hand over such columns one by one than a fit takes.
    """
    if table.frame.size > FEW_CELLS or any(c.kind != "number" for c in table.columns.values()):
        return {}
    block = table.frame.to_numpy(float).T
    if not max(block.max(initial=0), -block.min(initial=0)) < LARGEST_NUMBER:  # true of a blank too
        return {}
    return dict(zip(table.frame.columns.tolist(), map(Numbers, block), strict=True))


def require_usable_size(name: object, values: Values) -> None:
    """A column that is tiny throughout would square to zero, and so pass for a constant."""
    if isinstance(values, Numbers) and not any(
        abs(value) > 1 / LARGEST_NUMBER for value in values.array[:20].tolist()
    ):
        largest = np.fmax.reduce(np.abs(values.array), initial=0)
        if 0 < largest < 1 / LARGEST_NUMBER:
            raise UserError(
                f"{quoted(name)} holds only numbers below 1e-100, too small to calculate with. "
                "Give them in a smaller unit, or leave that column out."
            )


def places(values: Values) -> Floats:
    """Numbers as they are, and labels by their position."""
    return values.array if isinstance(values, Numbers) else values.codes.astype(float)


def distinct(values: Values) -> int:
    found = values.codes if isinstance(values, Labels) else values.array
    return len(pd.unique(found if values.blank is None else found[~values.blank]))
