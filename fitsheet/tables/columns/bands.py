"""The order of bands such as "Under 18", "3-5 years" and "$50k or more"."""

import math
import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from fitsheet.tables.columns.spellings import CURRENCY, MINUS_SIGNS
from fitsheet.tables.columns.units import HOURS, MAGNITUDES, singular

AMOUNT = r"(\d+(?:[.,]\d+)*) ?([^\W\d]+|%)?"
BELOW = r"<=?|≤|less than|fewer than|under|below|up to|younger than|at most"
ABOVE = r">=?|≥|more than|greater than|over|above|older than|at least"
OR_BELOW = r"(?:or|and|&) (?:less|fewer|under|below|younger)"
OR_ABOVE = r"\+|plus|(?:or|and|&) (?:more|over|above|older|up|greater|higher|longer)"
RANGE = re.compile(
    rf"(?:between |from |aged? )?{AMOUNT} ?(?:-|to|and) ?(?:{BELOW})? ?{AMOUNT}(\D*)"
)
SINGLE = re.compile(rf"({BELOW})?({ABOVE})? ?{AMOUNT}(\D*)")
INTERVAL = re.compile(r"[(\[]([\d.]+), ?([\d.]+)[)\]]")
NOTHING = {"none", "never", "zero"}


class Band(NamedTuple):
    low: float
    high: float
    has_words: bool = False


def band_ranks(labels: Sequence[str]) -> dict[str, float] | None:
    """A rank for each label, if they are all bands and none overlaps another."""
    found = {label: band for label in labels if (band := _band(label))}
    if len(found) < len(labels):
        return None
    order = sorted(found, key=found.__getitem__)
    bands = [found[label] for label in order]
    if any(one.high > other.low or one[:2] == other[:2] for one, other in pairwise(bands)):
        return None
    closed = sum(-math.inf < band.low < band.high < math.inf for band in bands)
    wide = sum(band.low < band.high for band in bands)
    # 0, 1, 2, 3+ are counts, and <1, 5, 6 are measurements.
    is_worded = all(band.has_words for band in bands) and bands[0].low == -bands[-1].high
    if not (closed and wide >= len(bands) / 3) and not is_worded:
        return None
    return {label: place for place, label in enumerate(order)}


def _band(label: str) -> Band | None:
    text = " ".join(CURRENCY.sub("", label).translate(MINUS_SIGNS).casefold().split())
    text = re.sub(r"^(\D*)\b(?:an?|one) (?=year|month|week|day|hour)", r"\g<1>1 ", text)
    if text in NOTHING:
        return Band(0, 0, True)
    has_words = bool(re.search(r"[^\W\d]", text))
    if found := INTERVAL.fullmatch(text):
        return Band(_amount(found[1], None), _amount(found[2], None))
    if found := RANGE.fullmatch(text):
        first_unit = found[2] if found[2] not in (None, "to", "and") else found[4]
        low, high = _amount(found[1], first_unit), _amount(found[3], found[4])
        return Band(low, high, has_words) if low < high else None
    if not (found := SINGLE.fullmatch(text)):
        return None
    after = text[found.end(3) :]
    unit = found[4] or next(iter(re.findall(r"[^\W\d]+", after)), None)
    amount = _amount(found[3], unit)
    if found[1] or re.search(OR_BELOW, after):
        return Band(-math.inf, amount, has_words)
    is_open = found[2] or re.search(OR_ABOVE, after)
    return Band(amount, math.inf if is_open else amount, has_words)


def _amount(digits: str, unit: str | None) -> float:
    """Only the order matters, so three digits after any mark are thousands."""
    plain = re.sub(r"[.,](?=\d{3}(?!\d))", "", digits).replace(",", ".")
    size = MAGNITUDES.get(unit or "") or HOURS.get(singular(unit or "")) or 1
    return float(plain) * size if plain.count(".") < 2 else math.nan
