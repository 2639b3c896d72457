"""Notes and questions about the cells of columns that have been read."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from fitsheet.notes import Answer, Note, guess
from fitsheet.tables.columns.dates import LAST_SHORT_YEAR, Moments
from fitsheet.tables.columns.labels import Levels
from fitsheet.tables.columns.raw_column import RawColumn
from fitsheet.tables.columns.spellings import Spelling
from fitsheet.tables.columns.units import conversion
from fitsheet.tables.options import Options
from fitsheet.tables.table import Column
from fitsheet.words import count, listed, named, number, quoted
from mlcore.types import Mask

# For each switch: what such cells are, the reading taken by default, and the words for
# the switch off and on.
SWITCHES = {
    "dash_is_zero": ("dashes", False, "blank", "zero"),
    "keep_bounds": ("limits or estimates", False, "blank", "the number shown"),
    "keep_flagged": ("numbers with a flag", True, "blank", "the number without its flag"),
    "placeholder_is_blank": ("codes far from the other values", True, "the number shown", "blank"),
}
READ_AS = {
    "number": "a number",
    "date": "a date",
    "ordered": "a point of its scale",
    "ticks": "a tick",
}
Doubts = dict[str, Mask]  # for each switch, the cells of one column that it decides


def cells_named(raw: RawColumn, chosen: Mask, index: pd.Index) -> str:
    positions = np.flatnonzero(chosen)
    texts = raw.cells.texts(positions[:50])
    rows = list(index[positions[:5]])
    more = [f"{len(positions) - 5:,} more"] if len(positions) > 5 else []
    if len(set(texts)) == 1:
        return f"{quoted(texts[0])} in {'rows' if rows[1:] else 'row'} {listed(rows + more, 6)}"
    cells = [f"{quoted(text)} in row {row}" for text, row in zip(texts, rows, strict=False)]
    return listed(cells + more, 6)


def blank_notes(raw: RawColumn, marks: Mask, strays: Mask, index: pd.Index) -> Iterator[Note]:
    name = quoted(raw.name)
    if marks.any():
        yield Note(f"In {name}, read as blank: {cells_named(raw, marks, index)}.")
    if strays.any():
        yield Note(
            f"In {name}, {count(int(strays.sum()), 'cell')} could not be read as {READ_AS[raw.kind]} "
            f"and counted as blank: {cells_named(raw, strays, index)}.",
            "warning",
        )


def doubts_about(raw: RawColumn, like: Column, coded: Mask | None) -> Doubts:
    doubts = {} if coded is None else {"placeholder_is_blank": coded}
    if not raw.plain:
        numerals, has_flags = raw.numerals, not (like.unit or like.abbreviated)
        doubts["dash_is_zero"] = numerals.where(lambda s: s.role == "dash")
        doubts["keep_bounds"] = numerals.where(lambda s: s.bound not in ("", "+"))
        doubts["keep_flagged"] = numerals.where(lambda s: s.could_be_flag and has_flags)
    return {switch: cells for switch, cells in doubts.items() if cells.any()}


def switch_notes(
    doubted: Sequence[tuple[RawColumn, Doubts]], options: Options, index: pd.Index
) -> Iterator[Note]:
    """One note for each kind of doubtful cell, which is a question until the user has chosen."""
    for switch, (what, default, *words) in SWITCHES.items():
        found = [(raw, doubts[switch]) for raw, doubts in doubted if switch in doubts]
        if not found:
            continue
        given = getattr(options, switch)
        taken = default if given is None else given
        first, cells = found[0]
        where = f"{quoted(first.name)} has " if found[1:] else ""
        text = (
            f"In {named(raw.name for raw, _ in found)}, {what} were read as {words[taken]}: "
            f"{where}{cells_named(first, cells, index)}."
        )
        example = quoted(first.cells.texts(np.flatnonzero(cells)[:1])[0].strip())
        answers = (Answer(f"{example} is {words[on]}", switch, on) for on in (taken, not taken))
        yield guess(text, answers, given is not None)


def number_notes(raw: RawColumn, like: Column) -> Iterator[Note]:
    if raw.plain:
        return
    name, numerals = quoted(raw.name), raw.numerals
    currencies = [sign for sign, _ in numerals.commonest(lambda s: s.currency)]
    if len(currencies) > 1:
        text = f"{name} mixes the currencies {named(currencies)}. Its amounts were not converted."
        yield Note(text, "warning")
    if 0 < numerals.count(lambda s: s.percent) < numerals.numbers:
        text = f"Only some numbers in {name} have a % sign. Those were divided by 100."
        yield Note(text, "warning")
    elif like.percent:
        yield Note(f"{name} holds percentages, which were read as shares: 12% is 0.12.")
    yield from (Note(f"{name} {text}.") for text in _unit_remarks(raw, like))


def _unit_remarks(raw: RawColumn, like: Column) -> Iterator[str]:
    numerals = raw.numerals

    def example(test: Callable[[Spelling], object]) -> str:
        """Such as “2 hr 30 min” is 2.5; nothing if no such cell was read."""
        if not numerals.count(test):
            return ""
        values = numerals.values(like)[0]
        first = np.flatnonzero(numerals.where(test) & ~np.isnan(values))[:1]
        return "".join(
            f"{quoted(t.strip())} is {number(values[first[0]], 4)}" for t in raw.cells.texts(first)
        )

    if like.abbreviated:
        yield f"has abbreviated amounts, which were read in full: {example(lambda s: s.suffix)}"
    elif like.is_clock:
        short = example(lambda s: like.minutes_first and len(s.parts) == 2)
        yield f"holds times, which were read as hours: {short or example(lambda s: s.form)}"
    elif like.is_marks:
        yield f"holds marks {like.unit}: {example(lambda s: s.form)}"
    elif converted := example(
        lambda s: (
            like.unit and s.suffix and (s.form == "amounts" or conversion(s.suffix, like.unit) != 1)
        )
    ):
        yield f"was read in the unit {quoted(like.unit)}: {converted}"
    elif like.unit:
        yield f"was read as numbers, without the unit {quoted(like.unit)}"
    if midpoint := example(lambda s: s.form == "range"):
        yield f"has ranges, which were read as their midpoints: {midpoint}"
    if least := example(lambda s: s.bound == "+"):
        yield f"has numbers with no upper end, which were read as the least they can be: {least}"


def scale_notes(columns: Mapping[str, Column]) -> Iterator[Note]:
    """One note for each scale, however many questions share it."""
    scales = defaultdict(list)
    for name, column in columns.items():
        if column.scale:
            scales[column.scale, column.scale_start].append(name)
    for (scale, start), names in scales.items():
        yield Note(
            f"Answers in {named(names, 3)} were put in order and counted from {start}: "
            f"{named(scale, 11)}.",
            kind="order",
        )


def tick_notes(raws: Sequence[RawColumn]) -> Iterator[Note]:
    ticks = [raw for raw in raws if raw.kind == "ticks"]
    if lone := [raw.name for raw in ticks if not raw.options]:
        yield Note(
            f"In {named(lone)}, a filled cell was read as yes and a blank as no.", kind="ticks"
        )
    for raw in ticks:
        if raw.options:
            yield Note(
                f"{quoted(raw.name)} lists ticked options, and became a yes/no column for each of "
                f"{named(raw.options, 8)}.",
                kind="ticks",
            )


def date_notes(raw: RawColumn, moments: Moments, index: pd.Index) -> Iterator[Note]:
    name, dates = quoted(raw.name), raw.dates
    spellings = dates.spellings.values()
    if raw.spans_years:
        yield Note(
            f"Years such as {quoted(raw.sample[0])} in {name} were dated by their first year."
        )
        return
    if any(spelled.zoned for spelled in spellings):
        yield Note(f"Times in {name} were read as written, without their time zones.")
    if any(spelled.digits("year") == 2 for spelled in spellings):
        years = f"{1901 + LAST_SHORT_YEAR} to {2000 + LAST_SHORT_YEAR}"
        yield Note(f"Two-digit years in {name} were read as {years}.")
    serials = ~np.isnat(moments) & ~dates.spelled
    if serials.any() and dates.spelled.any():
        cells = cells_named(raw, serials, index)
        yield Note(f"In {name}, numbers among the dates were read as dates too: {cells}.")
    # Excel set to the other order converts the dates that it can, wrongly, and leaves the rest.
    converted = moments[dates.spelled & ~dates.orderable & dates.orderable.any()]
    days = converted.astype("M8[D]") - converted.astype("M8[M]")
    if len(days) > 2 and (days < np.timedelta64(12, "D")).all():
        yield Note(
            f"{name} has dates in two spellings, and in one of them no day is past the 12th. "
            "Excel may have swapped their days and months: check them.",
            "warning",
        )


def label_notes(raw: RawColumn, like: Column, levels: Levels) -> Iterator[Note]:
    name = quoted(raw.name)
    if like.na_is_label:
        yield Note(f"In {name}, “NA” stands among other codes, so it was kept as a label.")
    if levels.merged:
        merges = [f"{named(texts)} as {quoted(label)}" for label, texts in levels.merged.items()]
        more = f"; and {left:,} more" if (left := levels.merges - len(merges)) else ""
        yield Note(f"In {name}, spellings of one label were joined: {'; '.join(merges)}{more}.")
