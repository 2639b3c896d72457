"""Deciding whether one column holds numbers, dates or labels."""

import re
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from fitsheet.notes import Answer, Note
from fitsheet.tables.cells import DIGITS_TO_NINES, FULL_WIDTH, Cells, Floats
from fitsheet.tables.columns.dates import Dates, date_spelling, from_numbers
from fitsheet.tables.columns.labels import LabelTexts
from fitsheet.tables.columns.numerals import Numerals, accepts, plain_numbers
from fitsheet.tables.columns.spellings import spelling
from fitsheet.tables.table import Column, DateOrder, DecimalMark, Kind
from fitsheet.words import named, quoted

DATE_NAME = re.compile(r"\b(date|datum|fecha|dob|day|datetime|timestamp|yyyymmdd)\b")
CODE_NAME = re.compile(r"\b(code|zip|zipcode|postcode|postal|plz|fips)\b")
KIND_WORDS = {"number": "Numbers", "category": "Labels", "date": "Dates"}
MOST_STRAYS = 0.2  # the share of unreadable cells that a column of values may have
FEW_VALUES = 12  # no more distinct numbers than this may be the points of a scale


@dataclass(eq=False)
class RawColumn:
    """A column and the views of it, each worked out only if it is needed."""

    name: str
    cells: Cells
    kind: Kind = "category"
    notes: list[Note] = field(default_factory=list)

    @cached_property
    def plain(self) -> tuple[Floats, DecimalMark | None] | None:
        return plain_numbers(self.cells)

    @cached_property
    def numerals(self) -> Numerals:
        return Numerals(self.cells)

    @cached_property
    def dates(self) -> Dates:
        return Dates(self.cells)

    @cached_property
    def labels(self) -> LabelTexts:
        return LabelTexts(self.cells)

    def settled_decimal(self) -> DecimalMark | None:
        if self.kind != "number":
            return None
        return self.plain[1] if self.plain else self.numerals.settled_decimal()

    def settled_order(self) -> DateOrder | None:
        return self.dates.settled_order() if self.kind == "date" else None

    def examples(self) -> str:
        texts = self.cells.texts(np.flatnonzero(self.cells.filled())[:30])
        return named(list(dict.fromkeys(texts))[:3])

    def ask(self, doubt: str, taken: Kind, other: Kind) -> Kind:
        answers = [Answer(KIND_WORDS[kind], "kinds", kind, self.name) for kind in (taken, other)]
        text = f"{quoted(self.name)} {doubt}. It was read as {answers[0].label.lower()}."
        self.notes.append(Note(f"{text} Is that right?", "question", tuple(answers)))
        return taken


def role_of(text: str) -> str:
    """One cell on its own: "date", "number", "text", "empty", "mark" or "dash"."""
    text = text if text.isascii() else text.translate(str.maketrans(FULL_WIDTH))
    if date_spelling(text.encode().translate(DIGITS_TO_NINES).decode()):
        return "date"
    return spelling(text).role


def with_kind(name: str, cells: Cells, kind: Kind | None = None) -> RawColumn:
    raw = RawColumn(name, cells)
    raw.kind = kind or _kind(raw)
    if raw.kind == "category":
        _ = raw.labels  # worked out here, where columns are taken side by side
    return raw


def _kind(raw: RawColumn) -> Kind:
    if raw.plain:
        return _kind_of_numbers(raw, raw.plain[0])
    sample = raw.cells.sample()
    shapes, codes = sample.shapes()
    roles = np.array([role_of(shape) for shape in shapes], str)[codes]
    if (roles == "text").sum() > 0.7 * len(roles):
        return "category"
    if (roles == "date").any() and not _is_seasons(sample) and _holds_dates(raw.dates):
        return "date"
    return _kind_of_numerals(raw)


def _is_seasons(sample: Cells) -> bool:
    """2009-10 and 2010-11 are financial years, and not October and November."""
    found = [re.fullmatch(r"\d\d(\d\d)[-/](\d\d)", text) for text in set(sample.text.to_pylist())]
    return len(found) > 1 and all(f and (int(f[1]) + 1) % 100 == int(f[2]) for f in found)


def _holds_dates(dates: Dates) -> bool:
    moments, unreadable = dates.values(next(iter(dates.fitting_orders()), None))
    read = ~np.isnat(moments)
    strays = int(unreadable.sum())
    # Numbers that Excel turned into a few dates are still numbers.
    serials = read & ~dates.spelled
    if serials.sum() > 0.8 * read.sum() and (moments[serials] < np.datetime64("1930")).any():
        return False
    if strays > read.sum():
        return False
    all_spelled = dates.spelled[unreadable].all() and dates.orderable.any()
    return bool((read & dates.spelled).any() and (all_spelled or _few(strays, int(read.sum()))))


def _few(strays: int, read: int) -> bool:
    return strays <= MOST_STRAYS * (strays + read) or (strays == 1 and read > 1)


def _kind_of_numerals(raw: RawColumn) -> Kind:
    numerals = raw.numerals
    if not numerals.numbers:
        is_blank = not numerals.count(lambda s: s.role in ("text", "dash"))
        return "number" if is_blank and not _has_levels(raw) else "category"
    if numerals.is_codes():
        text = f"holds codes such as {raw.examples()}, so it was read as labels, digit for digit."
        raw.notes.append(Note(f"{quoted(raw.name)} {text}"))
        return "category"
    like = replace(numerals.style(numerals.settled_decimal()), keep_bounds=True)
    read = numerals.stored + numerals.count(lambda s: accepts(like, s))
    strays = numerals.numbers - read + numerals.count(lambda s: s.role == "text")
    if strays > read and numerals.count(lambda s: s.role == "text") > numerals.numbers:
        return "category"
    values, unreadable = numerals.values(like)
    variety = len(np.unique(values[~np.isnan(values)][:10_000]))
    if variety <= FEW_VALUES and numerals.count(lambda s: s.bound == "+"):
        return "category"  # the points of a scale: 0, 1, 2, 3+
    if not strays:
        return _kind_of_numbers(raw, values)
    # Both marks in one column are a slip of the hand, and do not make it labels.
    slips = numerals.count(lambda s: len(s.decimals) == 1 and like.decimal not in s.decimals)
    on_a_scale = variety <= FEW_VALUES and strays - slips > max(2, 0.05 * read)
    if not on_a_scale and (_few(strays - slips, read) or (variety > FEW_VALUES and read > strays)):
        return "number"
    number = raw.cells.texts(np.flatnonzero(~np.isnan(values))[:1])
    other = raw.cells.texts(np.flatnonzero(unreadable)[:1])
    doubt = f"has cells such as {named(number + other)}, which are not numbers of one kind"
    if number:
        return raw.ask(doubt, "category", "number")
    if len(units := [unit for unit, _ in numerals.commonest(lambda s: s.suffix)]) > 1:
        text = f"mixes the units {named(units)}, so it was read as labels and not as amounts."
        raw.notes.append(Note(f"{quoted(raw.name)} {text}"))
    return "category"


def _has_levels(raw: RawColumn) -> bool:
    """Whether words that would be blanks among numbers, such as "None", are labels here."""
    like = Column("category", na_is_label=raw.labels.na_is_label())
    return len(raw.labels.values(like).values.categories) > 0


def _kind_of_numbers(raw: RawColumn, values: Floats) -> Kind:
    """Numbers stay numbers unless the column's name and its values both suggest otherwise."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", raw.name).lower().strip()
    if not DATE_NAME.search(words) and not CODE_NAME.search(words):
        return "number"
    known = values[~np.isnan(values)]
    if not len(known):
        return "number"
    is_dated = DATE_NAME.search(words) and ("day" not in words.split() or words == "day")
    if is_dated and known.min() >= 10_000:
        moments = from_numbers(known)
        if ((moments > np.datetime64("1927")) & (moments < np.datetime64("2070"))).all():
            day = moments[0].astype("M8[D]")
            doubt = f"has numbers such as {raw.examples()}; as a date, the first is {day}"
            return raw.ask(doubt, "date", "number")
    if CODE_NAME.search(words) and " of code" not in words and (known == np.floor(known)).all():
        doubt = f"has numbers such as {raw.examples()}, which look like codes and not amounts"
        return raw.ask(doubt, "category", "number")
    return "number"
