"""Decimal marks and date orders: the user's word, then the column's cells, then the file's."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Generic

import numpy as np

from fitsheet.notes import Answer, Note, guess
from fitsheet.tables.cells import Cells
from fitsheet.tables.columns.dates import Dates
from fitsheet.tables.columns.numerals import Numerals
from fitsheet.tables.columns.raw_column import RawColumn
from fitsheet.tables.options import Options, Value, for_column
from fitsheet.tables.table import DateOrder, DecimalMark
from fitsheet.words import day_words, named, quoted

ORDER_WORDS: dict[DateOrder, str] = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}


@dataclass(frozen=True)
class Convention(Generic[Value]):
    settled: Mapping[str, Value | None]
    guessed: Mapping[str, Value]
    notes: tuple[Note, ...]

    def of(self, name: str) -> Value | None:
        return self.settled[name] or self.guessed.get(name)


def decimal_marks(
    raws: Sequence[RawColumn], options: Options, separator: str | None
) -> Convention[DecimalMark]:
    settled = _settled(raws, options.decimal, RawColumn.settled_decimal)
    spelled = [s for s in raws if s.kind == "number" and not s.plain]
    open_ = [s for s in spelled if s.numerals.count(lambda cell: cell.is_open)]
    notes = list(_decimal_notes(spelled, settled, options))
    guessed: dict[str, DecimalMark] = {}
    for group, column in _undecided(raws, open_, settled):
        first = int(np.argmax(group[0].numerals.where(lambda s: s.is_open)))
        cell = group[0].cells.texts([first])[0].strip()
        grouped = [mark for raw in group if (mark := _thousands_mark(raw))]
        likelier: DecimalMark = "," if grouped.count(".") > grouped.count(",") else "."
        guessed |= dict.fromkeys((raw.name for raw in group), likelier)
        # Points are decimal in a comma-separated file or a DataFrame, unless the values object.
        is_dollars = all(r.numerals.count(lambda s: s.currency in ("$", "£")) for r in group)
        if (grouped or separator not in (",", None)) and not (is_dollars and separator == ","):
            marks: tuple[DecimalMark, ...] = (likelier, "," if likelier == "." else ".")
            answers = [Answer(_number_label(cell, m), "decimal", m, column) for m in marks]
            notes.append(_question(group, f"numbers such as {quoted(cell)}", answers))
    return Convention(settled, guessed, tuple(notes))


def date_orders(
    raws: Sequence[RawColumn], options: Options, decimal_comma: bool
) -> Convention[DateOrder]:
    settled = _settled(raws, options.date_order, RawColumn.settled_order)
    orderable = [s for s in raws if s.kind == "date" and s.dates.orderable.any()]
    notes = []
    if unfit := [
        s for s in orderable if settled[s.name] == "ymd" and not s.dates.has_short_years()
    ]:
        settled |= {raw.name: raw.settled_order() for raw in unfit}
        cell = unfit[0].cells.texts(np.flatnonzero(unfit[0].dates.orderable)[:1])[0]
        text = f"Dates such as {quoted(cell)} end in their year, so they cannot be read year first."
        notes.append(Note(text, "warning"))
    notes += [
        _order_taken(names, order)
        for order in ORDER_WORDS
        if (names := [s.name for s in orderable if settled[s.name] == order])
    ]
    guessed: dict[str, DateOrder] = {}
    for group, column in _undecided(raws, orderable, settled):
        likelier = _likelier_order(group[0].dates, decimal_comma)
        guessed |= dict.fromkeys((raw.name for raw in group), likelier)
        notes.append(_order_note(group, likelier, column))
    for raw in orderable:
        valid = [~np.isnat(raw.dates.in_order(order)) for order in ("dmy", "mdy")]
        mixed = (valid[0] & ~valid[1]).any() and (valid[1] & ~valid[0]).any()
        if mixed and settled[raw.name] != "ymd":
            text = "has some dates with the day first and some with the month first"
            notes.append(Note(f"{quoted(raw.name)} {text}, so others may be wrong.", "warning"))
    return Convention(settled, guessed, tuple(notes))


def _settled(
    raws: Sequence[RawColumn],
    given: Value | Mapping[str, Value] | None,
    shown_by: Callable[[RawColumn], Value | None],
) -> dict[str, Value | None]:
    shown = {raw.name: shown_by(raw) for raw in raws}
    seen = set(shown.values()) - {None}
    shared = seen.pop() if len(seen) == 1 else None
    return {name: for_column(given, name) or own or shared for name, own in shown.items()}


def _undecided(
    raws: Sequence[RawColumn], open_: Sequence[RawColumn], settled: Mapping[str, Value | None]
) -> list[tuple[list[RawColumn], str | None]]:
    """One question serves the file, unless its answer would overrule columns that are settled."""
    undecided = [raw for raw in open_ if settled[raw.name] is None]
    if any(settled[raw.name] for raw in raws):
        return [([raw], raw.name) for raw in undecided]
    return [(undecided, None)] if undecided else []


def _question(group: Sequence[RawColumn], what: str, answers: Sequence[Answer]) -> Note:
    text = (
        f"In {named(raw.name for raw in group)}, {what} can be read in two ways. "
        f"This one was read as {answers[0].label}."
    )
    return guess(text, answers)


def _decimal_notes(
    spelled: Sequence[RawColumn], settled: Mapping[str, DecimalMark | None], options: Options
) -> Iterator[Note]:
    guesses = [s for s in spelled if not for_column(options.decimal, s.name)]
    for mark, signs, words in (
        (",", ",.", "a comma as the decimal mark and any point as a thousands mark"),
        (".", ",", "a comma as the thousands mark"),
    ):
        names = [
            raw.name
            for raw in guesses
            if settled[raw.name] == mark
            and set(signs)
            & set("".join(s.body for s in raw.numerals.spellings if mark in s.decimals))
        ]
        if names:
            yield Note(f"Numbers in {named(names)} were read with {words}.")


def _number_label(cell: str, mark: DecimalMark) -> str:
    alone = Numerals(Cells.of([cell]))
    values, _ = alone.values(replace(alone.style(mark), keep_bounds=True))
    return (
        f"{values[0]:.12g} ({'decimal' if mark in alone.spellings[0].body else 'thousands'} mark)"
    )


def _thousands_mark(raw: RawColumn) -> str | None:
    """A comma before three digits groups thousands. So may a point: 1.500 €, or 1.026 by 976."""
    numerals = raw.numerals
    if numerals.count(lambda s: s.is_open and "," in s.body):
        return ","
    if numerals.count(lambda s: s.is_open and s.currency == "€"):
        return "."
    bare = numerals.count(lambda s: s.body.isdigit() and s.body != "0")
    hundreds = numerals.count(lambda s: s.body.isdigit() and len(s.body) == 3)
    small = numerals.count(lambda s: s.is_open and len(s.body) < len("100.000"))
    return "." if hundreds > bare / 2 and small > numerals.count(lambda s: s.is_open) / 2 else None


def _likelier_order(dates: Dates, decimal_comma: bool) -> DateOrder:
    orders = dates.likely_orders()
    if dates.distinct(orders[0], "D") > 2:
        for order in orders:  # firsts of the month
            moments = dates.in_order(order)[dates.orderable].astype("M8[D]")
            if not (moments > moments.astype("M8[M]")).any():
                return order
        months = {order: dates.distinct(order, "M") for order in orders}
        closest, runner_up = sorted(orders, key=months.__getitem__)[:2]
        if 2 * months[closest] < months[runner_up] and not dates.is_dotted():
            return closest  # a run of days, and not the same day of scattered months
    slashed = any("/" in shape for shape in dates.shapes)
    return "mdy" if "mdy" in orders and slashed and not decimal_comma else orders[0]


def _order_note(group: Sequence[RawColumn], likelier: DateOrder, column: str | None) -> Note:
    for raw in group:
        dates = raw.dates
        orders = [likelier, *(order for order in dates.likely_orders() if order != likelier)]
        if likelier == "dmy" and dates.is_dotted():  # nobody writes the month first with dots
            orders = [order for order in orders if order != "mdy"]
        readings = np.array([dates.in_order(order) for order in orders])
        if len(differing := np.flatnonzero(readings.min(axis=0) < readings.max(axis=0))[:1]):
            answers = [
                Answer(f"{day_words(day)} ({ORDER_WORDS[order]})", "date_order", order, column)
                for order, day in zip(orders, readings[:, differing[0]].tolist(), strict=True)
            ]
            cell = raw.cells.texts(differing)[0]
            return _question(group, f"dates such as {quoted(cell)}", answers)
    return _order_taken([raw.name for raw in group], likelier)


def _order_taken(names: Sequence[str], order: DateOrder) -> Note:
    return Note(f"Dates in {named(names)} were read with the {ORDER_WORDS[order]}.")
