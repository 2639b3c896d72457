"""Bytes to a grid of cells to a typed Table, with a note for every guess."""

from fitsheet.tables.frames import as_table, as_written, conform
from fitsheet.tables.labels import label_key
from fitsheet.tables.options import ENCODINGS, SEPARATORS
from fitsheet.tables.read import read_table
from fitsheet.tables.table import Column, DateOrder, DecimalMark, Kind, Reading, Table

__all__ = [
    "ENCODINGS",
    "SEPARATORS",
    "Column",
    "DateOrder",
    "DecimalMark",
    "Kind",
    "Reading",
    "Table",
    "as_table",
    "as_written",
    "conform",
    "label_key",
    "read_table",
]
