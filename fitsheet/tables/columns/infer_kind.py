"""Deciding whether one column holds numbers, dates, labels, ordered answers or ticks."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fitsheet.errors import UserError
from fitsheet.notes import Note
from fitsheet.tables.cells import Cells
from fitsheet.tables.columns.dates import Dates, first_year
from fitsheet.tables.columns.not_amounts import kind_of_numbers, packed_digits
from fitsheet.tables.columns.numerals import Numerals, accepts
from fitsheet.tables.columns.raw_column import RawColumn, role_of
from fitsheet.tables.columns.scales import MOST_POINTS, chosen_scale, find_scale
from fitsheet.tables.columns.spellings import BLANK_LABELS, spelling
from fitsheet.tables.columns.ticks import BETWEEN_TICKS, listed_options
from fitsheet.tables.columns.units import UNITS
from fitsheet.tables.table import Column, ReadAs
from fitsheet.words import count, named, quoted
from mlcore.types import Mask

MOST_STRAYS = 0.2  # the share of unreadable cells that a column of values may have
MOST_ORDERED = 100
FEW_VALUES = 12  # no more distinct numbers than this may be the points of a scale


def with_kind(
    name: str, cells: Cells, kind: ReadAs | None = None, order: Sequence[str] | None = None
) -> RawColumn:
    raw = RawColumn(name, cells)
    if kind in (None, "date") and not order:
        raw.packed_digits = packed_digits(raw, kind == "date")
    raw.kind = kind or ("ordered" if order else _kind(raw))
    if raw.kind == "ordered" and not raw.scale:
        raw.scale = Column("number", scale=tuple(order)) if order else _asked_scale(raw)
    elif raw.kind == "ticks" and kind and len(raw.text_counts()) != 1:
        raw.options = listed_options(raw.text_counts(), is_asked_for=True)
    elif raw.kind == "date":
        raw.spans_years = _spans_years(raw.sample)
    elif raw.kind == "category":
        _ = raw.labels  # worked out here, where columns are taken side by side
    return raw


def _asked_scale(raw: RawColumn) -> Column:
    labels = list(raw.labels.counts())
    if not 2 <= len(labels) <= MOST_ORDERED:
        raise UserError(
            f"{quoted(raw.name)} has {count(len(labels), 'different value')}, and only 2 to "
            f"{MOST_ORDERED} can be put in order."
        )
    return chosen_scale(labels)


def _kind(raw: RawColumn) -> ReadAs:
    if raw.packed_digits:
        return raw.ask(f"has numbers such as {raw.examples()}, which spell dates", "date", "number")
    if raw.plain:
        return kind_of_numbers(raw, raw.plain[0])
    if _spans_years(raw.sample):
        return "date"
    shapes, codes = raw.sampled.shapes()
    roles = np.array([role_of(shape) for shape in shapes], str)[codes]
    spellings = [spelling(shape) for shape in shapes]
    has_words = (roles == "text").any() or any(s.bound or s.suffix for s in spellings)
    is_few = len(set(raw.sample)) <= 2 * MOST_POINTS
    if has_words and is_few and len(raw.labels.texts) <= 4 * MOST_POINTS:
        raw.scale = find_scale(raw.labels.counts())
        if raw.scale:
            return "ordered"
    is_pair = np.array([bool(s.form) for s in spellings], bool)[codes]
    if ((roles == "text") & ~is_pair).sum() > 0.7 * len(roles):
        return _kind_of_words(raw)
    if (roles == "date").any() and _holds_dates(raw.dates):
        return "date"
    return _kind_of_numerals(raw)


def _kind_of_words(raw: RawColumn) -> ReadAs:
    lists = Counter(raw.sample)
    if not any(map(BETWEEN_TICKS.search, lists)) or not listed_options(lists):
        return "category"
    raw.options = listed_options(raw.text_counts())
    return "ticks" if raw.options and not all(map(str.isdigit, raw.options)) else "category"


def _spans_years(sample: list[str]) -> bool:
    """2009-10 and 2010-11 are financial years, and not October and November."""
    texts = {text for text in sample if text not in BLANK_LABELS}
    return len(texts) > 1 and all(map(first_year, texts))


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


def _kind_of_numerals(raw: RawColumn) -> ReadAs:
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
    is_two_bands = len(set(raw.sample)) == 2 and all(spelling(text).bound for text in raw.sample)
    if is_two_bands or _has_odd_pairs(numerals, unreadable):
        return "category"
    if not strays:
        return kind_of_numbers(raw, values)
    # Both marks in one column are a slip of the hand, and do not make it labels.
    slips = numerals.count(lambda s: len(s.decimals) == 1 and like.decimal not in s.decimals)
    on_a_scale = variety <= FEW_VALUES and strays - slips > max(2, 0.05 * read)
    # Numbers of another unit are no slips if there are many: blanking them would bias the rest.
    other_units = numerals.count(lambda s: (s.suffix or s.form) and not accepts(like, s))
    is_mixed = other_units > max(1, 0.05 * read)
    if not (on_a_scale or is_mixed) and (
        _few(strays - slips, read) or (variety > FEW_VALUES and read > strays)
    ):
        return "number"
    number = raw.cells.texts(np.flatnonzero(~np.isnan(values))[:1])
    other = raw.cells.texts(np.flatnonzero(unreadable)[:1])
    doubt = f"has cells such as {named(number + other)}, which are not numbers of one kind"
    if number:
        return raw.ask(doubt, "category", "number")
    units = [unit for unit, _ in numerals.commonest(lambda s: s.suffix)]
    if len(units) > 1 and UNITS & set(map(str.lower, units)):
        text = f"mixes the units {named(units)}, so it was read as labels and not as amounts."
        raw.notes.append(Note(f"{quoted(raw.name)} {text}"))
    return "category"


def _has_odd_pairs(numerals: Numerals, unreadable: Mask) -> bool:
    """Scores, blood pressures and phone numbers are spelled like ranges or marks, and are not."""
    is_pair = numerals.where(lambda s: s.form in ("range", "ratio"))
    tight = numerals.count(
        lambda s: (
            s.form == "range"
            and not (s.suffix or s.currency or s.percent)
            and s.parts[1].before == s.parts[0].before + len(s.parts[0].body) + 1
        )
    )
    is_common = is_pair.sum() > MOST_STRAYS * numerals.numbers
    return bool(tight > numerals.numbers / 2 or (is_common and unreadable[is_pair].mean() > 0.05))


def _has_levels(raw: RawColumn) -> bool:
    """Whether words that would be blanks among numbers, such as "None", are labels here."""
    like = Column("category", na_is_label=raw.labels.na_is_label())
    return len(raw.labels.values(like).values.categories) > 0
