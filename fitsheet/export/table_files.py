"""A table as an XLSX or a CSV file, in which the user's text stays text."""

import math
import re
from collections.abc import Collection
from io import BytesIO
from typing import Any

import numpy as np
import pandas as pd

from fitsheet.errors import UserError
from fitsheet.export import sheets
from fitsheet.export.sheets import Sheet, Style, write_text

# Excel in much of Europe splits a CSV at semicolons, so a cell can start after one too.
_FORMULA_START = re.compile(r"(?:^|(?<=;))(?=[\s\"]*[=+\-@＝＋－＠])")
_SIGNED_NUMBER = re.compile(r"\s*[-+][\d.,]*(?:\d[eE][-+]?\d+)?%?\s*")
_FIRST_SAFE_DAY = pd.Timestamp("1900-03-01")  # spreadsheets disagree about earlier dates


def to_csv(frame: pd.DataFrame) -> bytes:
    """UTF-8 with the mark that Excel needs. Text that would run as a formula gets an apostrophe."""
    guarded = frame.set_axis([_inert(name) for name in frame.columns], axis=1)
    for position, dtype in enumerate(frame.dtypes):
        if dtype.kind not in "fiuM":
            guarded.isetitem(position, frame.iloc[:, position].map(_inert).array)
    return guarded.to_csv(index=False, lineterminator="\r\n").encode("utf-8-sig")


def _inert(cell: Any) -> Any:
    if not isinstance(cell, str) or _SIGNED_NUMBER.fullmatch(cell):
        return cell
    return _FORMULA_START.sub("'", cell)


def to_xlsx(frame: pd.DataFrame, percents: Collection[str] = ()) -> bytes:
    rows, columns = frame.shape
    if rows >= sheets.MOST_ROWS or columns > sheets.MOST_COLUMNS:
        raise UserError(
            f"This table has {rows:,} rows and {columns:,} columns, and a sheet in Excel holds "
            f"{sheets.MOST_ROWS - 1:,} and {sheets.MOST_COLUMNS:,}. Download it as CSV."
        )
    file = BytesIO()
    with sheets.new_book(file) as book:
        sheet, heading = book.add_worksheet("Predictions"), book.add_format(sheets.HEADING)
        day, moment, share = (
            book.add_format({"num_format": code})
            for code in (sheets.DATE_FORMAT, sheets.MOMENT_FORMAT, "0.00%")
        )
        for column, (name, series) in enumerate(frame.items()):
            write_text(sheet, 0, column, str(name), heading)
            texts = [cell for cell in series.iloc[:200].tolist() if isinstance(cell, str)]
            least = 19 if series.dtype.kind in "MO" else 12
            width = sheets.fitting_width(str(name), *texts, least=least)
            sheet.set_column(column, column, width, share if name in percents else None)
            filled = np.flatnonzero(series.notna().to_numpy())
            for row, cell in zip((filled + 1).tolist(), series.iloc[filled].tolist(), strict=True):
                _write_cell(sheet, row, column, cell, day, moment)
        sheet.freeze_panes(1, 0)
    return file.getvalue()


def _write_cell(sheet: Sheet, row: int, column: int, cell: Any, day: Style, moment: Style) -> None:
    if (type(cell) is float and math.isfinite(cell)) or (type(cell) is int and abs(cell) < 1e15):
        sheet.write_number(row, column, cell)
    elif isinstance(cell, pd.Timestamp) and cell >= _FIRST_SAFE_DAY:
        timed = cell.hour or cell.minute or cell.second
        sheet.write_datetime(row, column, cell.to_pydatetime(warn=False), moment if timed else day)
    elif isinstance(cell, pd.Timestamp):
        write_text(sheet, row, column, str(cell).removesuffix(" 00:00:00"))
    elif isinstance(cell, np.number):
        _write_cell(sheet, row, column, cell.item(), day, moment)
    elif text := str(cell):
        write_text(sheet, row, column, text)
