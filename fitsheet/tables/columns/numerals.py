"""A whole column seen as numbers: how its cells are spelled, and their values."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fitsheet.tables.cells import Cells, spread
from fitsheet.tables.columns.spellings import GROUP_MARKS, Spelling, spelling
from fitsheet.tables.columns.units import MAGNITUDE_WORDS, MAGNITUDES, conversion
from fitsheet.tables.table import OUT_OF, Column, DecimalMark
from mlcore.types import Floats, Ints, Mask

EXACT_DIGITS = 15  # of a float64, and of Excel
WIDEST_RANGE = 20  # a range's end over its start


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
        return spread(np.array([bool(test(each)) for each in self.spellings], bool), self.codes)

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
        currencies = self.commonest(lambda s: s.currency)
        currency = currencies[0][0] if currencies else ""
        like = Column("number", decimal, currency=currency, percent=self.is_percent())
        if self.count(lambda s: s.form == "clock") > self.numbers / 2:
            has_seconds = self.count(lambda s: s.suffix == "h:mm:ss")
            like = replace(like, unit="h:mm:ss" if has_seconds else "h:mm")
            return replace(like, minutes_first=bool(has_seconds) and self._minutes_first(like))
        if self.count(lambda s: s.form == "ratio") > self.numbers / 2:
            texts = self.cells.texts(np.flatnonzero(self.where(lambda s: s.form == "ratio"))[:200])
            ends = Counter(re.findall(r"\d+", text)[-1] for text in texts)
            return replace(like, unit=OUT_OF + ends.most_common(1)[0][0])
        suffixes = self.commonest(lambda s: s.suffix)
        if _are_magnitudes([suffix for suffix, _ in suffixes], currency):
            return replace(like, abbreviated=True)
        units = self.commonest(lambda s: s.suffix if s.form == "amounts" else "") or suffixes
        alike = sum(n for suffix, n in suffixes if conversion(suffix, units[0][0]))
        return replace(like, unit=units[0][0]) if alike > self.numbers / 2 else like

    def _minutes_first(self, like: Column) -> bool:
        """Whether 49:49 is nearer to the column's 1:01:36 as minutes than it is as hours."""
        is_short = self.where(lambda s: len(s.parts) == 2 and s.suffix == "h:mm" and not s.half)
        if not is_short.any():
            return bool(self.count(lambda s: len(s.parts) == 2 and not s.half))
        hours = np.abs(self.values(like)[0])
        short, full = hours[is_short], hours[self.where(lambda s: s.suffix == "h:mm:ss")]
        return bool(short.max() < 100 and np.median(short) > 60**0.5 * np.median(full))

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
        values = self.cells.numbers()
        groups: defaultdict[object, list[int]] = defaultdict(list)
        for code, s in enumerate(self.spellings):
            if accepts(like, s):  # plain numbers that differ only in their digits are cut alike
                groups[s if s.form else (s.before, s.after, s.percent, s.suffix)].append(code)
        for codes in groups.values():
            members = np.zeros(len(self.spellings), bool)
            members[codes] = True
            positions = np.flatnonzero(members[self.codes])
            used = set("".join(self.spellings[code].body for code in codes))
            values[positions] = self._read(positions, self.spellings[codes[0]], used, like)
        values[self.where(lambda s: s.negative)] *= -1
        if like.dash_is_zero:
            values[self.where(lambda s: s.role == "dash")] = 0
        if self.is_percent():  # among percentages, a bare 15 may be 15% or 1,500%
            values[self.where(lambda s: not s.percent) & (np.abs(values) > 1)] = np.inf
        if like.unit.lower() in MAGNITUDES and self.count(lambda s: s.suffix):  # 900 beside 5M
            values[self.where(lambda s: not s.suffix) & (np.abs(values) > 0)] = np.inf
        unreadable = np.isinf(values) | (
            np.isnan(values) & self.where(lambda s: s.role in ("number", "text"))
        )
        values[unreadable] = np.nan
        return without_codes(values, like), unreadable

    def _read(self, positions: Ints, spelled: Spelling, used: set[str], like: Column) -> Floats:
        """Cells of one spelling. Those whose numbers make no sense together are infinite."""
        text = self.cells.take(positions).text
        numbers = []
        for part in spelled.parts or [spelled]:
            digits = text
            if part.before or part.after:
                digits = pc.utf8_slice_codeunits(text, part.before, -part.after or None)
            is_clock = spelled.form == "clock"
            decimal = ("," if "," in part.body else ".") if is_clock else like.decimal or "."
            number = _parsed(digits, set(part.body) if is_clock else used, decimal, part.percent)
            with np.errstate(over="ignore"):
                numbers.append(number if is_clock else number * (_size(like, part) or 1))
        if spelled.form == "clock":
            return _hours(numbers, spelled, like)
        if spelled.form == "ratio":
            is_mark = (numbers[1] == float(like.unit.removeprefix(OUT_OF))) & (
                numbers[0] <= numbers[1]
            )
            return np.where(is_mark, numbers[0], np.inf)
        if spelled.form == "range":
            low, high = numbers
            is_range = (low <= high) & ((high / WIDEST_RANGE <= low) | (low == 0))
            return np.where(is_range, low / 2 + high / 2, np.inf)
        return sum(numbers[1:], numbers[0])


def _are_magnitudes(suffixes: list[str], currency: str) -> bool:
    """One letter alone may be a unit or a flag: 300 K, 5 m, 78115 b. And 100 Cr may be a credit."""
    words = {suffix.lower() for suffix in suffixes}
    if not words or not words <= MAGNITUDES.keys():
        return False
    if words == {"cr"}:
        return currency.startswith(("₹", "Rs", "INR"))
    return len(words) > 1 or bool(currency) or suffixes == ["k"] or words <= MAGNITUDE_WORDS.keys()


def _hours(numbers: list[Floats], spelled: Spelling, like: Column) -> Floats:
    if len(numbers) == 4:  # 1 day, 2:03:00
        numbers[:2] = [24 * numbers[0] + numbers[1]]
    elif spelled.half:
        numbers[0] = np.where(numbers[0] > 12, np.inf, numbers[0] % 12 + 12 * (spelled.half == "p"))
    elif len(numbers) == 2 and (like.minutes_first or spelled.suffix == "h:mm:ss"):
        numbers.insert(0, np.zeros(len(numbers[0])))
    return sum((number / 60**at for at, number in enumerate(numbers[1:], 1)), numbers[0])


def _size(like: Column, spelled: Spelling) -> float | None:
    """What one of the cell's own unit is in the column's; None if the two do not go together."""
    if not spelled.suffix:
        return 1 / 3600 if like.minutes_first else 1  # 58.21 beside 1:01.32
    if like.abbreviated:
        return MAGNITUDES.get(spelled.suffix.lower())
    if like.unit:
        return conversion(spelled.suffix, like.unit)
    return 1 if spelled.could_be_flag and like.keep_flagged else None


def accepts(like: Column, spelled: Spelling) -> bool:
    if (like.decimal or ".") not in spelled.decimals:
        return False
    if spelled.bound not in ("", "+") and not like.keep_bounds:
        return False
    if spelled.form == "clock":
        return like.is_clock
    if spelled.form == "ratio":
        return like.is_marks and like.unit.removeprefix(OUT_OF).isdecimal()
    return all(_size(like, part) for part in spelled.parts or [spelled])


def without_codes(values: Floats, like: Column) -> Floats:
    codes = like.blank_numbers
    return np.where(np.isin(values, codes), np.nan, values) if codes else values


def _parsed(text: pa.StringArray, used: set[str], decimal: DecimalMark, percent: bool) -> Floats:
    for mark in used & set(GROUP_MARKS + ".,") - {decimal}:
        text = pc.replace_substring(text, mark, "")
    if decimal == "," and "," in used:
        text = pc.replace_substring(text, ",", ".")
    if percent and not used & {"e", "E"}:  # 0.7 / 100 is not the float nearest to 0.007
        text, percent = pc.binary_join_element_wise(text, "e-2", ""), False
    return np.asarray(text.cast(pa.float64()).to_numpy() / (100 if percent else 1))


def plain_numbers(cells: Cells) -> tuple[Floats, DecimalMark | None] | None:
    """The quick way for a column with nothing to decide: its values, and the mark that it shows."""
    content = cells.content()
    if not len(content):
        values = cells.numbers()
        return None if np.isinf(values).any() else (values, None)
    if cells.stored is not None:
        return None
    text = cells.with_nulls()
    try:
        text[:: max(1, len(text) // 50)].cast(pa.float64())  # a failing cast is slow, so try a few
        numbers = text.cast(pa.float64())
    except pa.ArrowInvalid:
        return None
    values = numbers.to_numpy(zero_copy_only=False)
    if np.count_nonzero(np.isfinite(values)) + numbers.null_count < len(values):
        return None
    if (content[:1_000] == ord(".")).any() or (content == ord(".")).any():
        probe = text[:5_000].drop_null()[:50].to_pylist()
        settles = any("." in cell and not spelling(cell).is_open for cell in probe)
        return (values, ".") if settles else None
    lengths = pc.binary_length(cells.text).to_numpy()
    padded = (lengths[content.take(cells.edges()[:-1], mode="clip") == ord("0")] > 1).any()
    return None if padded or lengths.max() > EXACT_DIGITS else (values, None)
