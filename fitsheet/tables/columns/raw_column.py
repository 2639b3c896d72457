"""A column before it has a kind, and what one cell is on its own."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

import numpy as np

from fitsheet.notes import Answer, Note, guess
from fitsheet.tables.cells import DIGITS_TO_NINES, FULL_WIDTH, Cells
from fitsheet.tables.columns.date_spellings import date_spelling
from fitsheet.tables.columns.dates import Dates
from fitsheet.tables.columns.labels import LabelTexts
from fitsheet.tables.columns.numerals import Numerals, plain_numbers
from fitsheet.tables.columns.spellings import BLANK_LABELS, spelling
from fitsheet.tables.table import Column, DateOrder, DecimalMark, ReadAs
from fitsheet.words import named, quoted
from mlcore.types import Floats

KIND_WORDS = {"number": "Numbers", "category": "Labels", "date": "Dates", "ticks": "Ticked options"}
View = TypeVar("View")


@dataclass(frozen=True)
class _Kept(Generic[View]):
    """As cached_property, whose lock in Python 3.11 would let only one column work at a time."""

    work: Callable[["RawColumn"], View]

    def __get__(self, column: "RawColumn", _: type) -> View:
        view = vars(column)[self.work.__name__] = self.work(column)
        return view


@dataclass(eq=False)
class RawColumn:
    """A column and the views of it, each worked out only if it is needed."""

    name: str
    cells: Cells
    kind: ReadAs = "category"
    scale: Column | None = None  # of ordered answers
    options: list[str] = field(default_factory=list)  # of ticks; none if the column is one option
    spans_years: bool = False
    packed_digits: int = 0  # of dates such as 030421, whose order is not known from their shape
    notes: list[Note] = field(default_factory=list)

    @_Kept
    def plain(self) -> tuple[Floats, DecimalMark | None] | None:
        return plain_numbers(self.cells)

    @_Kept
    def numerals(self) -> Numerals:
        return Numerals(self.cells)

    @_Kept
    def dates(self) -> Dates:
        return Dates(self.cells, self.packed_digits)

    @_Kept
    def labels(self) -> LabelTexts:
        return LabelTexts(self.cells)

    @_Kept
    def sampled(self) -> Cells:
        return self.cells.sample()

    @_Kept
    def sample(self) -> list[str]:
        return list(self.sampled.written().to_pylist())

    def text_counts(self) -> dict[str, int]:
        """How many cells hold each text, blanks apart."""
        texts, cells = self.labels.texts.to_pylist(), self.labels.cells.tolist()
        pairs = zip(texts, cells, strict=True)
        return {text: n for text, n in pairs if text and text.strip() not in BLANK_LABELS}

    def settled_decimal(self) -> DecimalMark | None:
        if self.kind != "number":
            return None
        return self.plain[1] if self.plain else self.numerals.settled_decimal()

    def settled_order(self) -> DateOrder | None:
        return self.dates.settled_order() if self.kind == "date" else None

    def examples(self) -> str:
        texts = self.cells.texts(np.flatnonzero(self.cells.filled())[:30])
        return named(list(dict.fromkeys(texts))[:3])

    def ask(self, doubt: str, taken: ReadAs, other: ReadAs) -> ReadAs:
        answers = [Answer(KIND_WORDS[kind], "kinds", kind, self.name) for kind in (taken, other)]
        text = f"{quoted(self.name)} {doubt}. It was read as {answers[0].label.lower()}."
        self.notes.append(guess(text, answers))
        return taken


def role_of(text: str) -> str:
    """One cell on its own: "date", "number", "text", "empty", "mark" or "dash"."""
    text = text if text.isascii() else text.translate(str.maketrans(FULL_WIDTH))
    if date_spelling(text.encode().translate(DIGITS_TO_NINES).decode()):
        return "date"
    spelled = spelling(text)
    return "text" if spelled.form in ("range", "ratio") else spelled.role  # 18-24 may be a name
