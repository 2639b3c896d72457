"""A sheet's cells before anything is known of its header, and the limits on its size."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

import numpy as np

from fitsheet.errors import UserError
from fitsheet.limits import limits
from fitsheet.notes import Note
from fitsheet.tables.cells import Cells
from fitsheet.tables.table import Reading
from fitsheet.words import rows_listed
from mlcore.types import Ints

EXCEL_COLUMNS = 16_384
Merge = tuple[tuple[int, int], tuple[int, int]]  # (row, column) of two corners, from 0


class Shown(NamedTuple):
    """What a workbook's number format adds to a column's numbers."""

    percent: bool = False
    currency: str = ""


@dataclass(frozen=True, eq=False)
class Grid:
    """Position 0 is the spreadsheet's row 1. Columns are keyed by position, so 0 is column A."""

    columns: Mapping[int, Cells]
    reading: Reading
    notes: tuple[Note, ...] = ()
    merges: tuple[Merge, ...] = ()
    shown: Mapping[int, Shown] = field(default_factory=dict)
    # By column, the rows where a formula sums up other cells of that column.
    summing: Mapping[int, list[int]] = field(default_factory=dict)
    lengths: Ints = field(default_factory=lambda: np.empty(0, int))  # of a text file's rows

    def rows(self, positions: Iterable[int]) -> list[list[str]]:
        wanted = list(positions)
        texts = [cells.texts(wanted) for cells in self.columns.values()]
        return [[" ".join(text.split()) for text in row] for row in zip(*texts, strict=True)]


def check_cells(rows: int, columns: int) -> None:
    if columns > EXCEL_COLUMNS:  # fewer may be empty, or be periods that turn into rows
        check_columns(columns)
    if rows * columns > limits().cells:
        raise UserError(
            f"The table spans {rows:,} rows and {columns:,} columns, and the limit is "
            f"{limits().cells:,} cells. Remove rows or columns that you do not need, and any "
            "stray cell far from the table."
        )


def check_columns(columns: int) -> None:
    if columns > limits().columns:
        raise UserError(
            f"The table has {columns:,} columns, and the limit is {limits().columns:,} columns. "
            "Remove those that you do not need."
        )


def column_letters(position: int) -> str:
    before, last = divmod(position, 26)
    return (column_letters(before - 1) if before else "") + chr(ord("A") + last)


@cache
def column_position(letters: str) -> int:
    before = column_position(letters[:-1]) + 1 if letters[:-1] else 0
    return 26 * before + ord(letters[-1]) - ord("A")


def rows_named(positions: Ints | list[int]) -> str:
    """For example "row 4" or "rows 1–3 and 9", from rising positions."""
    numbers = np.asarray(positions) + 1
    breaks = np.flatnonzero(np.diff(numbers) > 1)
    firsts, lasts = numbers[np.r_[0, breaks + 1]], numbers[np.r_[breaks, -1]]
    spans = list(zip(firsts[:8].tolist(), lasts[:8].tolist(), strict=True))
    texts = [f"{first}" if first == last else f"{first}–{last}" for first, last in spans]
    if more := int((numbers > spans[-1][1]).sum()):
        texts.append(f"{more:,} more")
    return rows_listed(texts, len(numbers), most=9)
