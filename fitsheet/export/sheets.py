"""What every XLSX download shares: one look, and text that stays text."""

from io import BytesIO
from typing import Any, TypeAlias

import xlsxwriter

from fitsheet.errors import UserError
from fitsheet.words import quoted

# XlsxWriter's Workbook, Worksheet and Format
Book: TypeAlias = Any
Sheet: TypeAlias = Any
Style: TypeAlias = Any

MOST_ROWS, MOST_COLUMNS, LONGEST_CELL = 1_048_576, 16_384, 32_767
DATE_FORMAT, MOMENT_FORMAT = "yyyy-mm-dd", "yyyy-mm-dd hh:mm:ss"

TITLE = {"bold": True, "font_size": 16, "font_color": "#1F3A5F", "valign": "vcenter"}
REMARK = {"font_color": "#555F6B", "valign": "vcenter"}
RULED = {"bottom": 1, "bottom_color": "#D5DAE1"}
HEADING = {
    "bold": True,
    "font_color": "#FFFFFF",
    "bg_color": "#1F3A5F",
    "text_wrap": True,
    "valign": "vcenter",
}


def new_book(file: BytesIO) -> Book:
    """Built in memory, so that the user's rows never reach a temporary file."""
    return xlsxwriter.Workbook(file, {"in_memory": True})


def new_sheet(book: Book, name: str, title: str, style: Style) -> Sheet:
    sheet = book.add_worksheet(name)
    sheet.hide_gridlines(2)
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)
    sheet.set_row(0, 30)
    write_text(sheet, 0, 0, title, style)
    return sheet


def require_short(text: str) -> None:
    if len(text) > LONGEST_CELL:
        raise UserError(
            f"The text {quoted(text)} has {len(text):,} characters, and a cell in Excel holds "
            f"{LONGEST_CELL:,}. Shorten it, or download the predictions as CSV."
        )


def write_text(sheet: Sheet, row: int, column: int, text: str, style: Style = None) -> None:
    require_short(text)
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter takes such a string for its own markup, unless it comes in pieces.
        sheet.write_rich_string(row, column, text[0], text[1], text[2:], *filter(None, [style]))
    else:
        sheet.write_string(row, column, text, style)


def fitting_width(*texts: str, least: int = 12, most: int = 40) -> int:
    return min(max(least, *(len(text) + 3 for text in texts)), most)


def decimals_format(places: int) -> str:
    return f"#,##0.{'0' * places}" if places > 0 else "#,##0"
