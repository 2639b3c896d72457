"""The result of reading: typed cells, how each column was written, and every guess made."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

import pandas as pd

from fitsheet.notes import Note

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
