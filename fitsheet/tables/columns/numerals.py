"""A whole column seen as numbers: how its cells are spelled, and their values."""

from collections import Counter, defaultdict
from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fitsheet.tables.cells import Cells, Floats, Mask
from fitsheet.tables.columns.spellings import GROUP_MARKS, MAGNITUDES, Spelling, spelling
from fitsheet.tables.table import Column, DecimalMark

PLACEHOLDERS = (-999, -9999, -99999, -999.9, -9999.9, -999.99, -99.99)
EXACT_DIGITS = 15  # of a float64, and of Excel


class Numerals:
    def __init__(self, cells: Cells) -> None:
        self.cells = cells = cells.narrowed()
        shapes, self.codes = cells.shapes(keep_leading_zeros=True)
        self.spellings = [spelling(shape) for shape in shapes]
        counts = np.bincount(self.codes, minlength=len(shapes)).tolist()
        self.tally = list(zip(self.spellings, counts, strict=True))
        self.stored = 0 if cells.stored is None else int((~np.isnan(cells.stored)).sum())

    def count(self, test: Callable[[Spelling], object]) -> int:
        return sum(count for spelled, count in self.tally if test(spelled))

    def where(self, test: Callable[[Spelling], object]) -> Mask:
        return np.array([bool(test(spelled)) for spelled in self.spellings], bool)[self.codes]

    def commonest(self, feature: Callable[[Spelling], str]) -> list[tuple[str, int]]:
        seen: Counter[str] = Counter()
        for spelled, count in self.tally:
            if found := feature(spelled):
                seen[found] += count
        return seen.most_common()

    @property
    def numbers(self) -> int:
        return self.stored + self.count(lambda s: s.role == "number")

    def settled_decimal(self) -> DecimalMark | None:
        points, commas = self._votes(".", ","), self._votes(",", ".")
        return None if not points + commas else "." if points >= commas else ","

    def _votes(self, mark: DecimalMark, other: DecimalMark) -> int:
        """One 2,5 among dozens like 1.250 may be a slip, and must not make them all thousands."""
        votes = self.count(lambda s: s.decimals == (mark,))
        grouped = self.count(lambda s: s.decimals == (mark,) and other in s.body)
        at_stake = self.count(lambda s: s.is_open and other in s.body)
        return votes if grouped or votes > at_stake / 10 else 0

    def style(self, decimal: DecimalMark | None) -> Column:
        """How most of the numbers are written."""
        suffixes = self.commonest(lambda s: s.suffix)
        currencies = self.commonest(lambda s: s.currency)
        sizes = {MAGNITUDES.get(suffix.lower()) for suffix, _ in suffixes}
        # One letter alone may be a unit or a flag: 300 K, 5 m, 78115 b.
        is_sure = len(sizes) > 1 or (suffixes[:1] and (suffixes[0][0] == "k" or currencies))
        abbreviated = bool(is_sure) and None not in sizes
        has_unit = suffixes and suffixes[0][1] > self.numbers / 2 and not abbreviated
        return Column(
            "number",
            decimal,
            currency=currencies[0][0] if currencies else "",
            percent=self.is_percent(),
            unit=suffixes[0][0] if has_unit else "",
            abbreviated=abbreviated,
        )

    def is_percent(self) -> bool:
        return self.count(lambda s: s.percent) >= max(1, self.numbers / 2)

    def is_codes(self) -> bool:
        """Whether these are digits that arithmetic would spoil: 02134, or a 19-digit key."""
        if self.count(lambda s: s.is_digits) + self.stored < self.numbers:
            return False
        lengths = [(len(s.body), s.body[0] == "0", n) for s, n in self.tally if s.is_digits]
        padded = {length: n for length, zero, n in lengths if zero and length > 1}
        shortest = min((length for length, _, _ in lengths), default=0)
        if padded and (shortest >= min(padded) or sum(padded.values()) >= 0.2 * self.numbers):
            return True
        return shortest > EXACT_DIGITS

    def values(self, like: Column) -> tuple[Floats, Mask]:
        """Each cell's number, and which cells could not be read."""
        decimal = like.decimal or "."
        values = self.cells.numbers()
        groups: defaultdict[tuple[int, int, bool], list[int]] = defaultdict(list)
        for code, spelled in enumerate(self.spellings):
            if accepts(like, spelled):
                groups[spelled.before, spelled.after, spelled.percent].append(code)
        for (before, after, percent), codes in groups.items():
            members = np.zeros(len(self.spellings), bool)
            members[codes] = True
            positions = np.flatnonzero(members[self.codes])
            text = self.cells.take(positions).text
            if before or after:
                text = pc.utf8_slice_codeunits(text, before, -after or None)
            used = set("".join(self.spellings[code].body for code in codes))
            values[positions] = _parsed(text, used, decimal, percent)
        values[self.where(lambda s: s.negative)] *= -1
        if like.dash_is_zero:
            values[self.where(lambda s: s.role == "dash")] = 0
        if self.is_percent():  # among percentages, a bare 15 may be 15% or 1,500%
            values[self.where(lambda s: not s.percent) & (np.abs(values) > 1)] = np.inf
        if like.abbreviated:
            sizes = np.array([MAGNITUDES.get(s.suffix.lower(), 1) for s in self.spellings])
            with np.errstate(over="ignore"):
                values *= sizes[self.codes]
        elif like.unit.lower() in MAGNITUDES and self.count(lambda s: s.suffix):  # 900 beside 5M
            values[self.where(lambda s: not s.suffix) & (np.abs(values) > 0)] = np.inf
        unreadable = np.isinf(values) | (
            np.isnan(values) & self.where(lambda s: s.role in ("number", "text"))
        )
        values[unreadable] = np.nan
        return without_placeholders(values, like), unreadable


def accepts(like: Column, spelled: Spelling) -> bool:
    if (like.decimal or ".") not in spelled.decimals or (spelled.bound and not like.keep_bounds):
        return False
    if spelled.body == ":" or like.unit.startswith("h:mm"):
        return spelled.suffix == like.unit
    if spelled.suffix.lower() in ("", like.unit.lower(), *(MAGNITUDES if like.abbreviated else ())):
        return True
    return spelled.could_be_flag and like.keep_flagged and not like.unit


def without_placeholders(values: Floats, like: Column) -> Floats:
    if not like.placeholder_is_blank:
        return values
    return np.where(np.isin(values, PLACEHOLDERS), np.nan, values)


def _parsed(text: pa.StringArray, used: set[str], decimal: DecimalMark, percent: bool) -> Floats:
    if ":" in used:
        parts = pc.split_pattern(pc.utf8_trim_whitespace(text), ":").flatten()
        clock = parts.cast(pa.float64()).to_numpy().reshape(len(text), -1)
        return np.asarray(clock @ 60.0 ** -np.arange(clock.shape[1]))
    for mark in used & set(GROUP_MARKS + ".,") - {decimal}:
        text = pc.replace_substring(text, mark, "")
    if decimal == "," and "," in used:
        text = pc.replace_substring(text, ",", ".")
    if percent and not used & {"e", "E"}:  # 0.7 / 100 is not the float nearest to 0.007
        text, percent = pc.binary_join_element_wise(text, "e-2", ""), False
    return np.asarray(text.cast(pa.float64()).to_numpy() / (100 if percent else 1))


def plain_numbers(cells: Cells) -> tuple[Floats, DecimalMark | None] | None:
    """The quick way for a column with nothing to decide: its values, and the mark that it shows."""
    content, edges = cells.content(), cells.edges()
    if not len(content):
        values = cells.numbers()
        return None if np.isinf(values).any() else (values, None)
    if cells.stored is not None:
        return None
    valid = pa.py_buffer(np.packbits(edges[1:] > edges[:-1], bitorder="little"))
    text = pa.StringArray.from_buffers(
        len(cells), pa.py_buffer(edges), pa.py_buffer(content), valid
    )
    try:
        text[:: max(1, len(text) // 50)].cast(pa.float64())  # a failing cast is slow, so try a few
        numbers = text.cast(pa.float64())
    except pa.ArrowInvalid:
        return None
    values = numbers.to_numpy(zero_copy_only=False)
    if np.isfinite(values).sum() + numbers.null_count < len(values):
        return None
    if (content == ord(".")).any():
        probe = text.drop_null()[:50].to_pylist() if text.null_count else text[:50].to_pylist()
        settles = any("." in cell and not spelling(cell).is_open for cell in probe)
        return (values, ".") if settles else None
    lengths = np.diff(edges)
    padded = (content[edges[:-1][lengths > 1]] == ord("0")).any()
    return None if padded or lengths.max() > EXACT_DIGITS else (values, None)
