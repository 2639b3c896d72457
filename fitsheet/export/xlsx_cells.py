"""One sheet of plain cells as an XLSX file.

XlsxWriter spends Python calls on each cell. So it writes all but the rows, and Arrow writes those a
column at a time.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from xlsxwriter.utility import xl_col_to_name, xl_rowcol_to_cell

from fitsheet.errors import UserError
from fitsheet.export import sheets
from fitsheet.export.cell_text import printable
from mlcore.types import Floats, Mask

CELLS_AT_ONCE = 200_000
_SHEET = "xl/worksheets/sheet1.xml"
_UNWRITABLE = [chr(code) for code in (*range(9), *range(11, 32), 0xFFFE, 0xFFFF)]
# For each number format, the end of a cell's tag that gives it: plain, and in a heading.
_Styles = dict[str, tuple[str, str]]


@dataclass(frozen=True, eq=False)
class CellColumn:
    """A cell holds its number if that is not NaN, and else its text, which may be empty."""

    numbers: Floats
    texts: pa.Array
    formats: "pd.Categorical[str]"  # "" is General
    is_boolean: Mask | None = None  # where the number is 1 for TRUE or 0 for FALSE


def xlsx_file(columns: Sequence[CellColumn], header: range) -> bytes:
    """`header` holds the positions of the rows of headings, which stay in view."""
    _require_room(columns)
    codes = sorted({""}.union(*(each.formats.categories for each in columns)))
    empty, file = _empty_book(columns, header, codes), BytesIO()
    opening, samples, ending = re.split(rb"</?sheetData>", empty.read(_SHEET))
    corner = xl_rowcol_to_cell(max(len(columns[0].numbers), 1) - 1, len(columns) - 1)
    opening = re.sub(rb'(?<=<dimension ref=")[^"]*', f"A1:{corner}".encode(), opening)
    found = iter(re.findall(r'<c r="\w+("[^/]*)/>', samples.decode()))
    styles = {code: (next(found), next(found)) for code in codes}
    with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as package:
        for name in empty.namelist():
            if name != _SHEET:
                package.writestr(name, empty.read(name))
        # ZIP64 only where the size may need it, since not every spreadsheet reads it.
        size = sum(100 * len(each.numbers) + 7 * each.texts.nbytes for each in columns)
        with package.open(_SHEET, "w", force_zip64=size > 2**31) as sheet:
            sheet.write(opening + b"<sheetData>")
            for rows in _rows(columns, header, styles):
                sheet.write(rows)
            sheet.write(b"</sheetData>" + ending)
    return file.getvalue()


def _require_room(columns: Sequence[CellColumn]) -> None:
    rows = len(columns[0].numbers)
    if rows > sheets.MOST_ROWS or len(columns) > sheets.MOST_COLUMNS:
        raise UserError(
            f"This table has {rows:,} rows and {len(columns):,} columns, and a sheet in Excel holds "
            f"{sheets.MOST_ROWS:,} and {sheets.MOST_COLUMNS:,}. Download it as CSV."
        )
    for column in columns:
        too_long = pc.greater(pc.utf8_length(column.texts), sheets.LONGEST_CELL)
        for text in column.texts.filter(too_long)[:1].to_pylist():
            sheets.require_short(text)


def _empty_book(columns: Sequence[CellColumn], header: range, codes: Sequence[str]) -> ZipFile:
    """All but the rows. In their place is a blank cell in each format, plain and as a heading."""
    file, bold = BytesIO(), {key: sheets.HEADING[key] for key in ("bold", "font_color", "bg_color")}
    with sheets.new_book(file) as book:
        sheet = book.add_worksheet("Predictions")
        for row, code in enumerate(codes):
            for place, look in enumerate(({}, bold)):
                style = book.add_format({"num_format": printable(code) or "General", **look})
                sheet.write_blank(row, place, None, style)
        if 0 < header.stop <= 10:
            sheet.freeze_panes(header.stop, 0)
        for place, column in enumerate(columns):
            least = max([12, *(min(len(code), 19) + 3 for code in column.formats.categories)])
            texts = column.texts[header.start : header.stop + 200].to_pylist()
            sheet.set_column(place, place, sheets.fitting_width("", *texts, least=least))
    return ZipFile(file)


def _rows(columns: Sequence[CellColumn], header: range, styles: _Styles) -> Iterator[memoryview]:
    height, step = len(columns[0].numbers), max(CELLS_AT_ONCE // len(columns), 1)
    for start in range(0, height, step):
        part = slice(start, min(start + step, height))
        places = np.arange(part.start, part.stop)
        numbers, is_heading = _text(places + 1), (places >= header.start) & (places < header.stop)
        cells = (
            _cells(column, part, xl_col_to_name(place), numbers, is_heading, styles)
            for place, column in enumerate(columns)
        )
        rows = _joined('<row r="', numbers, '">', *cells, "</row>")
        _, offsets, characters = rows.buffers()
        yield memoryview(characters)[: np.frombuffer(offsets, np.int32)[len(rows)]]


def _cells(
    column: CellColumn, part: slice, letter: str, rows: pa.Array, is_heading: Mask, styles: _Styles
) -> pa.Array:
    numbers, texts = column.numbers[part], column.texts[part].cast(pa.string())
    is_number = ~np.isnan(numbers)
    is_text = ~is_number & (pc.binary_length(texts).to_numpy() > 0)
    kinds = np.where(is_number, 1, 2 * is_text)
    if column.is_boolean is not None:
        kinds[column.is_boolean[part]] = 3
    own = [style for code in column.formats.categories for style in styles[code]]
    starts = ("/>", "><v>", ' t="inlineStr"><is><t xml:space="preserve">', ' t="b"><v>')
    middles = pa.array([style + start for style in own for start in starts])
    middle = middles.take(4 * (2 * column.formats.codes[part].astype(np.intp) + is_heading) + kinds)
    end = pa.array(["", "</v></c>", "</t></is></c>", "</v></c>"]).take(kinds)
    values = _escaped(texts) if is_text.any() else texts
    if is_number.any():
        values = pc.if_else(is_number, _text(numbers), values)
    return _joined(f'<c r="{letter}', rows, middle, values, end)


def _escaped(texts: pa.Array) -> pa.Array:
    """XML has no way to hold a control character, so a workbook spells it _x0001_."""
    if not pc.any(pc.match_substring_regex(texts, f"[&<>{''.join(_UNWRITABLE)}]|_x")).as_py():
        return texts
    texts = pc.replace_substring_regex(texts, "_(x[0-9A-Fa-f]{4})", r"_x005F_\1")
    marks = {"&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#13;"}
    if pc.any(pc.match_substring_regex(texts, f"[{''.join(_UNWRITABLE)}]")).as_py():
        marks |= {mark: f"_x{ord(mark):04X}_" for mark in _UNWRITABLE if mark != "\r"}
    for mark, spelling in marks.items():
        texts = pc.replace_substring(texts, mark, spelling)
    return texts


def _text(numbers: np.ndarray) -> pa.Array:
    return pa.array(numbers).cast(pa.string())


def _joined(*pieces: str | pa.Array) -> pa.Array:
    return pc.binary_join_element_wise(*pieces, "")
