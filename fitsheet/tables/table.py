"""The result of reading: typed cells, how each column was written, and every guess made."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

import pandas as pd

from fitsheet.notes import Note
from fitsheet.tables.cells import Cells

Kind = Literal["number", "category", "date"]
# Ordered answers are read as numbers, and a list of ticks as a yes/no category for each option.
ReadAs = Literal["number", "category", "date", "ordered", "ticks"]
Frequency = Literal["year", "quarter", "month"]
DecimalMark = Literal[".", ","]
DateOrder = Literal["dmy", "mdy", "ymd"]

OUT_OF = "out of "  # the unit of marks such as 7 / 10
PLACEHOLDERS = (-999, -9999, -99999, -999.9, -9999.9, -999.99, -99.99)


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
    code_digits: int = 0  # of codes such as 02134, or dates such as 030421: Excel drops their zeros
    blank_codes: tuple[float, ...] = ()  # numbers such as 99 that stand for a blank
    minutes_first: bool = False  # 49:49 is minutes and seconds
    spans_years: bool = False  # 2008/09 is the year that starts in 2008
    scale: tuple[str, ...] = ()  # ordered answers, lowest first; a value is a place among them
    scale_start: int = 1  # the value of the first
    tick: str = ""  # the option whose tick makes this column "yes"
    tick_of: str = ""  # the column that lists the ticked options, unless each has its own
    label: str = ""  # the part of a long name that tells it from the others
    housekeeping: bool = False  # a survey tool's own record, such as the time of submitting

    @property
    def read_as(self) -> ReadAs:
        return "ordered" if self.scale else "ticks" if self.tick else self.kind

    @property
    def is_clock(self) -> bool:
        """Its values are hours, which a spreadsheet stores as days."""
        return self.unit.startswith("h:mm")

    @property
    def is_marks(self) -> bool:
        return self.unit.startswith(OUT_OF)

    def point(self, value: float) -> str:
        """The answer on the scale that is nearest to a value."""
        return self.scale[min(max(round(value) - self.scale_start, 0), len(self.scale) - 1)]

    @property
    def takes_places(self) -> bool:
        """Whether a number in a cell is a place on the scale, as it is not among "3-5 years"."""
        numbers = (re.findall(r"-?\d+", point) for point in self.scale)
        return all(found in ([], [str(at)]) for at, found in enumerate(numbers, self.scale_start))

    @property
    def blank_numbers(self) -> tuple[float, ...]:
        usual = PLACEHOLDERS if self.placeholder_is_blank else ()
        return tuple(dict.fromkeys((*self.blank_codes, *usual)))


@dataclass(frozen=True)
class Reading:
    """What was used to read a file, whether guessed or given."""

    sheets: tuple[str, ...] = ()
    sheet: str | None = None
    header_row: int = 0  # the first row of the header; 0 if there is none
    header_rows: int = 0
    separator: str | None = None
    encoding: str | None = None
    turned: bool = False  # its periods ran across the top, and now run down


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
    # The file, and where in it each column stands, from 0 for A: see `source_sheet`.
    content: bytes = field(default=b"", repr=False)
    positions: Mapping[str, int] = field(default_factory=dict, repr=False)
