"""The way back from a Table to its sheet, with every row and cell as the user wrote it."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from fitsheet.tables.frames import as_written
from fitsheet.tables.read import text_grid
from fitsheet.tables.sources.delimited import with_lines_split
from fitsheet.tables.sources.workbook import WORKBOOKS, stored_cells, workbook_grid
from fitsheet.tables.table import DecimalMark, Reading, Table


@dataclass(frozen=True, eq=False)
class Sheet:
    """`cells` is indexed by row number from 1, and its columns by position from 0 for A.

    A text file's cells are text. A workbook's are text, booleans and numbers, with dates and times
    as the day numbers that their formats show. An empty cell is "".
    """

    cells: pd.DataFrame
    header: range  # the numbers of the rows that hold the column names; may be empty
    rows: pd.Index  # the number of each of the table's rows, in order
    positions: Mapping[str, int]  # of each of the table's columns
    formats: pd.DataFrame | None = None  # a workbook's number formats, cell for cell; "" is General
    separator: str | None = None  # a text file's
    decimal: DecimalMark = "."  # the mark that most of its columns use


def source_sheet(table: Table) -> Sheet:
    """A table that was turned, or never was a file, gives its own names and values from A1."""
    reading = table.reading
    if reading is None or reading.turned or not table.content:
        return _own_sheet(table)
    formats = None
    was_split = max(table.positions.values()) > 0
    if table.content.startswith(WORKBOOKS):
        values, codes = stored_cells(table.content, reading.sheet or "")
        cells, formats = _frame(values, object), _frame(codes, "category")
        if was_split and len(values) == 1:
            grid = with_lines_split(workbook_grid(table.content, reading.sheet))
            cells, formats = _frame({at: c.text for at, c in grid.columns.items()}, "str"), None
    else:
        grid = text_grid(table.content, reading, verbatim=True)
        grid = with_lines_split(grid) if was_split else grid
        cells = _frame({at: column.text for at, column in grid.columns.items()}, "str")
    header = range(reading.header_row, reading.header_row + reading.header_rows)
    decimal = _decimal(table, reading)
    return Sheet(
        cells, header, table.frame.index, table.positions, formats, reading.separator, decimal
    )


def _frame(columns: Mapping[int, object], dtype: object) -> pd.DataFrame:
    filled = {at: pd.array(column, dtype) for at, column in columns.items()}  # type: ignore[call-overload]
    height = len(next(iter(filled.values())))
    empty = pd.array(np.full(height, "", object), dtype)  # type: ignore[call-overload]
    frame = pd.DataFrame({at: filled.get(at, empty) for at in range(max(filled) + 1)})
    return frame.set_axis(pd.RangeIndex(1, height + 1))


def _decimal(table: Table, reading: Reading) -> DecimalMark:
    """With only whole numbers to go by, semicolons are the sign of a decimal comma."""
    marks = Counter(column.decimal for column in table.columns.values() if column.decimal)
    return marks.most_common(1)[0][0] if marks else "," if reading.separator == ";" else "."


def _own_sheet(table: Table) -> Sheet:
    own = as_written(table).astype(object)
    values = np.vstack([own.columns.to_numpy(object), own.where(own.notna(), "").to_numpy()])
    cells = pd.DataFrame(values, index=pd.RangeIndex(1, len(values) + 1))
    return Sheet(cells, range(1, 2), cells.index[1:], {str(n): at for at, n in enumerate(own)})
