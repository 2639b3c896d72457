"""One sheet of plain cells as an XLSX file.

XlsxWriter spends Python calls on each cell. Here Arrow writes the XML a column at a time.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from io import BytesIO
from xml.sax.saxutils import quoteattr
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from xlsxwriter.utility import xl_col_to_name

from fitsheet.errors import UserError
from fitsheet.export import sheets
from fitsheet.export.cell_text import printable
from mlcore.types import Floats, Mask

CELLS_AT_ONCE = 200_000
_MAIN = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
_PACKAGE = "http://schemas.openxmlformats.org/package/2006"
_RELATION = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_TYPE = "application/vnd.openxmlformats-"
_PARTS = {"workbook": "sheet.main", "worksheets/sheet1": "worksheet", "styles": "styles"}
_UNWRITABLE = [chr(code) for code in (*range(9), *range(11, 32), 0xFFFE, 0xFFFF)]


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
    codes = list(
        dict.fromkeys(["", *(code for each in columns for code in each.formats.categories)])
    )
    file = BytesIO()
    with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as package:
        for name, content in _skeleton(codes).items():
            package.writestr(name, content)
        # ZIP64 only where the size may need it, since not every spreadsheet reads it.
        size = sum(100 * len(each.numbers) + 7 * each.texts.nbytes for each in columns)
        with package.open("xl/worksheets/sheet1.xml", "w", force_zip64=size > 2**31) as sheet:
            sheet.write(_opening(columns, header).encode())
            for rows in _rows(columns, header, codes):
                sheet.write(rows)
            sheet.write(b"</sheetData></worksheet>")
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


def _skeleton(codes: Sequence[str]) -> dict[str, str]:
    """Style 2n has the n-th number format, and style 2n + 1 is the same as a heading."""

    def relations(**targets: str) -> str:
        listed = (
            f'<Relationship Id="{k}" Type="{_RELATION}/{k}" Target="{t}"/>'
            for k, t in targets.items()
        )
        return f'<Relationships xmlns="{_PACKAGE}/relationships">{"".join(listed)}</Relationships>'

    def group(tag: str, items: Sequence[str]) -> str:
        return f'<{tag} count="{len(items)}">{"".join(items)}</{tag}>' if items else ""

    numbers = [0, *range(164, 163 + len(codes))]  # a workbook's own formats are numbered from 164
    formats = [
        f'<numFmt numFmtId="{number}" formatCode={quoteattr(printable(code))}/>'
        for number, code in zip(numbers[1:], codes[1:], strict=True)
    ]
    font, plain = '<sz val="11"/>{}<name val="Calibri"/></font>', '<patternFill patternType="{}"'
    dark = f'<fgColor rgb="FF{str(sheets.HEADING["bg_color"])[1:]}"/>'
    styles = (
        group("numFmts", formats)
        + group(
            "fonts",
            ["<font>" + font.format(""), "<font><b/>" + font.format('<color rgb="FFFFFFFF"/>')],
        )
        + group(
            "fills",
            [f"<fill>{plain.format(name)}/></fill>" for name in ("none", "gray125")]
            + [f"<fill>{plain.format('solid')}>{dark}</patternFill></fill>"],
        )
        + group("borders", ["<border><left/><right/><top/><bottom/><diagonal/></border>"])
        + group("cellStyleXfs", ['<xf numFmtId="0" fontId="0" fillId="0" borderId="0"/>'])
        + group(
            "cellXfs",
            [
                f'<xf numFmtId="{number}" fontId="{bold}" fillId="{2 * bold}" borderId="0" xfId="0" '
                'applyNumberFormat="1" applyFont="1" applyFill="1"/>'
                for number in numbers
                for bold in (0, 1)
            ],
        )
        + group("cellStyles", ['<cellStyle name="Normal" xfId="0" builtinId="0"/>'])
    )
    types = "".join(
        f'<Override PartName="/xl/{part}.xml" ContentType="{_TYPE}officedocument.spreadsheetml.{kind}+xml"/>'
        for part, kind in _PARTS.items()
    )
    return {
        "[Content_Types].xml": f'<Types xmlns="{_PACKAGE}/content-types"><Default Extension="rels" '
        f'ContentType="{_TYPE}package.relationships+xml"/>{types}</Types>',
        "_rels/.rels": relations(officeDocument="xl/workbook.xml"),
        "xl/_rels/workbook.xml.rels": relations(
            worksheet="worksheets/sheet1.xml", styles="styles.xml"
        ),
        "xl/workbook.xml": f'<workbook {_MAIN} xmlns:r="{_RELATION}"><bookViews><workbookView/></bookViews>'
        '<sheets><sheet name="Predictions" sheetId="1" r:id="worksheet"/></sheets></workbook>',
        "xl/styles.xml": f"<styleSheet {_MAIN}>{styles}</styleSheet>",
    }


def _opening(columns: Sequence[CellColumn], header: range) -> str:
    top, pane = header.stop, ""
    if 0 < top <= 10:
        pane = f'<pane ySplit="{top}" topLeftCell="A{top + 1}" activePane="bottomLeft" state="frozen"/>'
    widths = ""
    for place, column in enumerate(columns, 1):
        least = max([12, *(min(len(code), 19) + 3 for code in column.formats.categories)])
        width = sheets.fitting_width(
            "", *column.texts[header.start : top + 200].to_pylist(), least=least
        )
        widths += f'<col min="{place}" max="{place}" width="{width}" customWidth="1"/>'
    corner = f"{xl_col_to_name(len(columns) - 1)}{max(len(columns[0].numbers), 1)}"
    return (
        f'<worksheet {_MAIN}><dimension ref="A1:{corner}"/><sheetViews><sheetView workbookViewId="0">'
        f"{pane}</sheetView></sheetViews><cols>{widths}</cols><sheetData>"
    )


def _rows(columns: Sequence[CellColumn], header: range, codes: list[str]) -> Iterator[memoryview]:
    height, step = len(columns[0].numbers), max(CELLS_AT_ONCE // len(columns), 1)
    for start in range(0, height, step):
        part = slice(start, min(start + step, height))
        places = np.arange(part.start, part.stop)
        numbers, is_heading = _text(places + 1), (places >= header.start) & (places < header.stop)
        cells = (
            _cells(column, part, xl_col_to_name(place), numbers, is_heading, codes)
            for place, column in enumerate(columns)
        )
        rows = _joined('<row r="', numbers, '">', *cells, "</row>")
        _, offsets, characters = rows.buffers()
        yield memoryview(characters)[: np.frombuffer(offsets, np.int32)[len(rows)]]


def _cells(
    column: CellColumn, part: slice, letter: str, rows: pa.Array, is_heading: Mask, codes: list[str]
) -> pa.Array:
    numbers, texts = column.numbers[part], column.texts[part].cast(pa.string())
    is_number = ~np.isnan(numbers)
    is_text = ~is_number & (pc.binary_length(texts).to_numpy() > 0)
    kinds = np.where(is_number, 1, 2 * is_text)
    if column.is_boolean is not None:
        kinds[column.is_boolean[part]] = 3
    own = [codes.index(code) for code in column.formats.categories]
    styles = [f'" s="{n}"' if n else '"' for code in own for n in (2 * code, 2 * code + 1)]
    starts = ("/>", "><v>", ' t="inlineStr"><is><t xml:space="preserve">', ' t="b"><v>')
    middles = pa.array([style + start for style in styles for start in starts])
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
