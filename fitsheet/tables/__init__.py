"""Bytes to a grid of cells to a typed Table, with a note for every guess."""

from fitsheet.tables.columns.date_spellings import MONTH_NUMBERS
from fitsheet.tables.columns.dates import DAY_ZERO, FIRST_SAFE_DAY, LAST_SHORT_YEAR, Moments
from fitsheet.tables.columns.infer_kind import MOST_ORDERED
from fitsheet.tables.columns.labels import YES_NO, label_key, places_by_key
from fitsheet.tables.columns.spellings import BLANK_LABELS
from fitsheet.tables.columns.ticks import NO_MARKS, TICK_MARKS, tick_items
from fitsheet.tables.frames import as_table, as_written
from fitsheet.tables.new_tables import conform, lacking, match_columns, read_like
from fitsheet.tables.options import ENCODINGS, SEPARATORS
from fitsheet.tables.read import read_table
from fitsheet.tables.sheet import Sheet, source_sheet
from fitsheet.tables.table import (
    Column,
    DateOrder,
    DecimalMark,
    Kind,
    ReadAs,
    Reading,
    Table,
)

__all__ = [
    "BLANK_LABELS",
    "DAY_ZERO",
    "ENCODINGS",
    "FIRST_SAFE_DAY",
    "LAST_SHORT_YEAR",
    "MONTH_NUMBERS",
    "MOST_ORDERED",
    "NO_MARKS",
    "SEPARATORS",
    "TICK_MARKS",
    "YES_NO",
    "Column",
    "DateOrder",
    "DecimalMark",
    "Kind",
    "Moments",
    "ReadAs",
    "Reading",
    "Sheet",
    "Table",
    "as_table",
    "as_written",
    "conform",
    "label_key",
    "lacking",
    "match_columns",
    "places_by_key",
    "read_like",
    "read_table",
    "source_sheet",
    "tick_items",
]
