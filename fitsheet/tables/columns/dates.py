"""A whole column seen as dates: where each cell has its day, month and year, and their values."""

import re
from typing import Literal

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from fitsheet.tables.cells import Cells, spread
from fitsheet.tables.columns.date_spellings import TIME_PARTS, DateSpelling, date_spelling
from fitsheet.tables.columns.spellings import spelling
from fitsheet.tables.table import DateOrder
from mlcore.types import Floats, Ints, Mask

Moments = NDArray[np.datetime64]
Integers = NDArray[np.int64]

NO_DATE = np.datetime64("NaT", "us")
# Dates count days as spreadsheets do, so that a fitted equation works on a date cell as it stands.
DAY_ZERO = np.datetime64("1899-12-30", "us")
FIRST_SAFE_DAY = 61  # 1 March 1900; spreadsheets disagree about earlier dates
FIRST_YEAR = 1500
# For each month of a thousand years, its first day, counted from 1970.
MONTH_STARTS = (
    (np.datetime64(f"{FIRST_YEAR}-01") + np.arange(12_000)).astype("M8[D]").astype(np.int64)
)
LAST_SHORT_YEAR = 49  # 49 is 2049 and 50 is 1950
SPAN_OF_YEARS = re.compile(r"\s*(?:FY ?)?(\d{4}) ?[-/–] ?(\d\d|\d{4})\s*")


class Dates:
    def __init__(self, cells: Cells, packed_digits: int = 0) -> None:
        self.cells = cells = _unpacked(cells, packed_digits) if packed_digits else cells
        self.is_packed = bool(packed_digits)
        encoded = cells.text.dictionary_encode()  # days repeat, so each is worked out once
        self.distinct_cells = Cells(encoded.dictionary).narrowed()
        self.repeats = encoded.indices.to_numpy()
        shapes, self.distinct_codes = self.distinct_cells.shapes()
        self.shapes = shapes
        self.spellings = {
            code: spelled for code, shape in enumerate(shapes) if (spelled := date_spelling(shape))
        }
        self.spelled = self._where(list(self.spellings))
        # Cells such as 03/04/2021, whose meaning depends on the order.
        self.orderable = self._where(
            [code for code, s in self.spellings.items() if "first" in s.spans]
        )
        self._moments: dict[DateOrder, Moments] = {}

    def _where(self, codes: list[int]) -> Mask:
        return spread(np.isin(self.distinct_codes, codes), self.repeats)

    def in_order(self, order: DateOrder) -> Moments:
        """The cells that are spelled as dates, and NaT for the rest."""
        if order not in self._moments:
            content, edges = self.distinct_cells.content(), self.distinct_cells.edges()
            moments = np.full(len(self.distinct_cells), NO_DATE)
            for code, spelled in self.spellings.items():
                positions = np.flatnonzero(self.distinct_codes == code)
                moments[positions] = _moments(
                    content, edges[positions].astype(np.intp), spelled, order
                )
            self._moments[order] = moments[self.repeats]
        return self._moments[order]

    def has_short_years(self) -> bool:
        """Whether some cell, such as 21/04/25, could start with its year."""
        return any(s.digits("year") == s.digits("first") == 2 for s in self.spellings.values())

    def fitting_orders(self) -> list[DateOrder]:
        """The orders that make the most cells real dates."""
        if not self.orderable.any():
            return []
        orders: tuple[DateOrder, ...] = ("dmy", "mdy", "ymd")
        short = self.has_short_years()
        fits = {order: (~np.isnat(self.in_order(order))).sum() for order in orders[: 2 + short]}
        return [order for order in fits if fits[order] == max(fits.values())]

    def likely_orders(self) -> list[DateOrder]:
        """With marks, year first is rare, so on a tie it counts only where it gives the fewest years."""
        orders = self.fitting_orders()
        is_tied = "ymd" in orders[1:] and not self.is_packed
        if is_tied and self.distinct("ymd", "Y") >= self.distinct(orders[0], "Y"):
            orders.remove("ymd")
        return orders

    def settled_order(self) -> DateOrder | None:
        orders = self.likely_orders()
        return orders[0] if len(orders) == 1 else None

    def distinct(self, order: DateOrder, unit: Literal["Y", "M", "D"]) -> int:
        moments = self.in_order(order)[self.orderable]
        return len(np.unique(moments[~np.isnat(moments)].astype(f"M8[{unit}]")))

    def is_dotted(self) -> bool:
        return all(s.dotted for s in self.spellings.values() if "first" in s.spans)

    def values(self, order: DateOrder | None, spans_years: bool = False) -> tuple[Moments, Mask]:
        """Each cell's moment, and which cells could not be read. Numbers count as Excel's days."""
        moments = self.in_order(order or "dmy")
        if spans_years:
            starts = year_starts(self.cells)
            moments = np.where(np.isnat(starts), moments, starts)
        if not np.isnat(moments).any():
            return moments, np.zeros(len(moments), bool)
        moments = moments.copy()
        numbers = self.cells.numbers()
        serial = [c for c, shape in enumerate(self.shapes) if re.fullmatch(r"9+([.,]9+)?", shape)]
        typed = np.flatnonzero(self._where(serial))
        numbers[typed] = [float(text.replace(",", ".")) for text in self.cells.texts(typed)]
        numeric = ~np.isnan(numbers)
        moments[numeric] = from_numbers(numbers[numeric])
        if self.spelled.any():  # among real dates, 2021 is a year and 0 a blank, not days in 1900
            moments[numbers < 3000] = NO_DATE
        missed = np.flatnonzero(np.isnat(moments) & self.cells.filled())
        unreadable = np.zeros(len(moments), bool)
        unreadable[missed] = [
            spelling(text).role not in ("mark", "dash") for text in self.cells.texts(missed)
        ]
        return moments, unreadable


def _unpacked(cells: Cells, digits: int) -> Cells:
    """With dashes put into dates of so many digits and no marks: 30421 becomes 03-04-21."""
    text = pc.utf8_trim_whitespace(cells.written())
    is_packed = pc.match_substring_regex(text, f"^[0-9]{{{digits - 1},{digits}}}$")
    padded = pc.utf8_lpad(text, digits, "0")
    dashed = pc.replace_substring_regex(padded, "^(..)(..)", r"\1-\2-")
    return Cells(pc.if_else(is_packed, dashed, text))


def first_year(text: str) -> int | None:
    """Of a financial or school year such as 2008/09."""
    found = SPAN_OF_YEARS.fullmatch(text)
    is_span = (
        found and FIRST_YEAR < int(found[1]) < 2200 and str(int(found[1]) + 1).endswith(found[2])
    )
    return int(found[1]) if found and is_span else None


def year_starts(cells: Cells) -> Moments:
    """The first day of the first year, for cells such as 2008/09, and NaT for the rest."""
    encoded = cells.text.dictionary_encode()
    years = [str(first_year(text) or "NaT") for text in encoded.dictionary.to_pylist()]
    return np.asarray(np.array(years, "M8[us]")[encoded.indices.to_numpy()])


def from_digits(numbers: Floats) -> Moments | None:
    """Numbers that all spell a date in the same way: 202104, 20210403, 2021040323 and so on."""
    known = ~np.isnan(numbers)
    digits = len(f"{np.max(numbers[known], initial=0):.0f}")
    if digits not in (6, 8, 10, 12, 14) or (numbers[known] % 1).any():
        return None
    full = np.maximum(numbers[known], 0).astype(np.int64) * 10 ** (14 - digits) + 10**6 * (
        digits == 6
    )
    month, day, hour, minute, second = (full // 10**place % 100 for place in (8, 6, 4, 2, 0))
    year = full // 10**10
    read = _calendar(year, month, day) + (3600 * hour + 60 * minute + second).astype("m8[s]")
    is_real = (year >= 1800) & (year <= 2200) & (hour <= 24) & (minute < 60) & (second < 60)
    if not is_real.all() or np.isnat(read).any():
        return None
    moments: Moments = np.full(len(numbers), NO_DATE)
    moments[known] = read
    return moments


def from_numbers(numbers: Floats) -> Moments:
    """Years (2021), Excel's day numbers (44289), 20210403, or Unix seconds or milliseconds."""
    if (spelled := from_digits(numbers)) is not None:
        return spelled
    moments = np.full(len(numbers), NO_DATE)
    unix = np.datetime64("1970-01-01", "us")
    for low, high, epoch, seconds in (
        (FIRST_SAFE_DAY, 110_000, DAY_ZERO, 86_400),
        (1e8, 5e9, unix, 1),
        (1e11, 5e12, unix, 0.001),
    ):
        inside = (numbers >= low) & (numbers < high)
        moments[inside] = epoch + np.round(numbers[inside] * seconds * 1000).astype("m8[ms]")
    whole = numbers == np.floor(numbers)
    years = whole & (numbers >= 1800) & (numbers <= 2200)
    packed = years | (whole & (numbers >= 1800_00_00) & (numbers <= 2200_00_00))
    digits = np.where(years[packed], numbers[packed] * 10_000 + 101, numbers[packed]).astype(int)
    moments[packed] = _calendar(digits // 10_000, digits // 100 % 100, digits % 100)
    return moments


def _moments(
    content: NDArray[np.uint8], starts: Ints, spelled: DateSpelling, order: DateOrder
) -> Moments:
    def part(name: str, absent: int = 0) -> Integers:
        value = np.full(len(starts), 0 if name in spelled.spans else absent, np.int64)
        for offset in range(*spelled.spans.get(name, (0, 0))):
            value *= 10
            value += content[offset:].take(starts) - ord("0")
        return value

    year, month, day = "year", "month", "day"
    if "first" in spelled.spans:
        if order == "ymd" and spelled.digits("year") == spelled.digits("first") == 2:
            year, month, day = "first", "middle", "year"
        else:
            month, day = ("first", "middle") if order == "mdy" else ("middle", "first")
    years = part(year)
    if spelled.digits(year) == 2:
        years += np.where(years <= LAST_SHORT_YEAR, 2000, 1900)
    if "week" in spelled.spans:  # ISO 8601: week 1 holds 4 January, and starts on a Monday
        fourth = _calendar(years, part("month", 1), part("month", 4))
        weekday = (fourth.astype("M8[D]").astype(np.int64) + 3) % 7
        days = 7 * (part("week") - 1) + part("day", 1) - 1 - weekday
        is_real = (part("week") >= 1) & (part("week") <= 53)
        return np.where(is_real, fourth + days.astype("m8[D]"), NO_DATE)
    months = 3 * part("quarter") - 2 if "quarter" in spelled.spans else part(month, spelled.month)
    moments = _calendar(years, months, part(day, 1))
    if "hour" not in spelled.spans:
        return moments
    hour, minute, second, fraction = map(part, TIME_PARTS)
    real = (hour <= 24) & (minute < 60) & (second <= 60)
    if spelled.half:
        hour = np.where(hour > 12, hour, hour % 12 + 12 * (spelled.half == "p"))
    micros = (3600 * hour + 60 * minute + second) * 10**6
    micros += fraction * 10 ** (6 - spelled.digits("fraction"))
    return np.where(real, moments + micros.astype("m8[us]"), NO_DATE)


def _calendar(year: Integers, month: Integers, day: Integers) -> Moments:
    months = 12 * (year - FIRST_YEAR) + month - 1
    days = MONTH_STARTS.take(months, mode="clip") + (day - 1)
    real = (months >= 0) & (month >= 1) & (month <= 12) & (day >= 1)
    real &= days < MONTH_STARTS.take(months + 1, mode="clip")
    return np.where(real, (days * (86_400 * 10**6)).view("M8[us]"), NO_DATE)
