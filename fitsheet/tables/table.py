"""The result of reading: typed cells, how each column was written, and every guess made."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

import pandas as pd

from fitsheet.notes import Note
from fitsheet.tables.cells import Cells

Kind = Literal["number", "category", "date"]
DecimalMark = Literal[".", ","]
DateOrder = Literal["dmy", "mdy", "ymd"]


@dataclass(frozen=True)
class Column:
    """How a column was written. A model stores this, to read new files the same way."""

    kind: Kind
    decimal: DecimalMark | None = None
    date_order: DateOrder | None = None
    currency: str = ""  # the sign on its numbers, such as "$"
    percent: bool = False  # values are shares (0.12) that the user wrote as percentages (12%)
    unit: str = ""  # written after its numbers, such as "kg"
    abbreviated: bool = False  # 1.2K is 1,200 and 3M is 3,000,000
    dash_is_zero: bool = False
    keep_bounds: bool = False  # "<1" is 1
    keep_flagged: bool = True  # "78115 b" is 78115
    placeholder_is_blank: bool = False  # −999 is a blank
    na_is_label: bool = False  # "NA" is North America or Namibia
    code_digits: int = 0  # the length of codes such as 02134, whose zeros Excel drops


@dataclass(frozen=True)
class Reading:
    """What was used to read a file, whether guessed or given."""

    sheets: tuple[str, ...] = ()
    sheet: str | None = None
    header_row: int = 0  # the first row of the header; 0 if there is none
    header_rows: int = 0
    separator: str | None = None
    encoding: str | None = None


@dataclass(frozen=True)
class Source:
    """A column's cells, kept where a model may need them read in another way.

    The conventions are those that the file or the user settled, and never a guess.
    """

    cells: Cells
    decimal: DecimalMark | None = None
    date_order: DateOrder | None = None


@dataclass(frozen=True, eq=False)
class Table:
    """Numbers are float64, dates datetime64 and categories a Categorical of text.

    The frame's index holds the spreadsheet's row numbers.
    """

    frame: pd.DataFrame
    columns: Mapping[str, Column]
    notes: tuple[Note, ...] = ()
    name: str = ""
    # For each column, the text of the cells that could not be read, by row number.
    unreadable: Mapping[str, Mapping[int, str]] = field(default_factory=dict)
    reading: Reading | None = None
    sources: Mapping[str, Source] = field(default_factory=dict, repr=False)
