"""From a cell as a spreadsheet stores it to the number that the model takes."""

import numpy as np

from fitsheet.data.values import to_dates
from fitsheet.export.cell_text import string
from fitsheet.export.sheets import DATE_FORMAT
from fitsheet.export.target_format import Style
from fitsheet.tables import LAST_SHORT_YEAR, Column

# 0 in most workbooks, and 1,462 in one that counts its days from 1904.
DAYS_BEHIND = "36526-DATE(2000,1,1)"


def is_stored_as_text(column: Column) -> bool:
    """As 4.4 kg and 1.2K are, and £5 is where the pound is foreign."""
    return column.abbreviated or (bool(column.unit or column.currency) and not column.is_clock)


def from_text(cell: str, column: Column) -> str:
    """The stored number that a text stands for, or an error."""
    bare = cell
    for sign in filter(None, (column.unit * (not column.is_clock), column.currency)):
        bare = f'SUBSTITUTE({bare},{string(sign.strip())},"")'
    bare = f"TRIM({bare})"
    value = f'IF({bare}="",NA(),VALUE({bare}))'
    if column.abbreviated:
        size = f'1000^FIND(LOWER(RIGHT({bare})),"kmb")'
        value = f"IFERROR({value},VALUE(LEFT({bare},LEN({bare})-1))*{size})"
    return f'IF({bare}="-",0,{value})' if column.dash_is_zero else value


def from_number(cell: str, column: Column) -> str:
    """A time is stored in days, and a date may be the digits 202301, 20230101 or 2023010109.

    A date stays in the workbook's own count of days, which is what YEAR and WEEKDAY expect.
    """
    if column.is_clock:
        return f"ROUND(24*{cell},12)"  # or 17:00 lies a hair outside a range that ends at 17
    if column.kind != "date":
        return cell
    if column.code_digits:
        return _unpacked(cell, column)
    day = f'DATE(LEFT({cell},4),MID({cell},5,2),MID({cell}&"01",7,2))'
    return f'IF({cell}>150000,{day}+VALUE(MID({cell}&"0000",9,2))/24,{cell})'


def _unpacked(cell: str, column: Column) -> str:
    """A date such as 030421, or an error where the digits make none."""
    text = f'TEXT({cell},"{"0" * column.code_digits}")'
    parts = (f"VALUE(MID({text},{start}))" for start in ("1,2", "3,2", "5,9"))
    day, month, year = map(dict(zip(column.date_order or "dmy", parts, strict=True)).get, "dmy")
    if column.code_digits == 6:
        year = f"IF({year}>99,NA(),{year}+IF({year}>{LAST_SHORT_YEAR},1900,2000))"
    date = f"DATE({year},{month},{day})"
    return f"IF(MONTH({date})={month},{date},NA())"


def as_stored(value: float, column: Column) -> tuple[float, str]:
    """A value as it is typed, and the number format that shows it."""
    if column.is_clock:
        return value / 24, Style(column, 0).code
    if column.kind != "date":
        return value, "0.0#%" if column.percent else "General"
    if not column.code_digits:
        return value, DATE_FORMAT
    codes = {"d": "%d", "m": "%m", "y": "%y" if column.code_digits == 6 else "%Y"}
    pattern = "".join(codes[part] for part in column.date_order or "dmy")
    return float(to_dates(np.array([value]))[0].strftime(pattern)), "0" * column.code_digits


def as_days(date: str) -> str:
    return f"({date}+{DAYS_BEHIND})"
