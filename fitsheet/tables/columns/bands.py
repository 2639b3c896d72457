"""The order of bands such as "Under 18", "3-5 years" and "$50k or more"."""

import math
import re
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from fitsheet.tables.columns.spellings import CURRENCY, MINUS_SIGNS
from fitsheet.tables.columns.units import FAMILIES, HOURS, MAGNITUDES, UNITS, singular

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
    texts = {label: _plain(label) for label in labels}
    if (sizes := _sizes(" ".join(texts.values()))) is None:
        return None
    found = {label: band for label, text in texts.items() if (band := _band(text, sizes))}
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


def _plain(label: str) -> str:
    text = " ".join(CURRENCY.sub("", label).translate(MINUS_SIGNS).casefold().split())
    return re.sub(r"^(\D*)\b(?:an?|one) (?=year|month|week|day|hour)", r"\g<1>1 ", text)


def _sizes(text: str) -> Mapping[str, float] | None:
    """What each unit counts for; None where they cannot be compared. An m may be a month too."""
    words = set(map(singular, re.findall(r"[^\W\d]+", text)))
    for family in FAMILIES:
        if len({family[word] for word in words & family.keys()}) > 1:
            return None if family is HOURS and "m" in words else {**MAGNITUDES, **family}
    units = {word for word in words & UNITS if not any(word in each for each in FAMILIES)}
    return None if len(units - MAGNITUDES.keys()) > 1 else MAGNITUDES


def _band(text: str, sizes: Mapping[str, float]) -> Band | None:
    def amount(digits: str, unit: str | None = None) -> float:
        """Only the order matters, so three digits after any mark are thousands."""
        plain = re.sub(r"[.,](?=\d{3}(?!\d))", "", digits).replace(",", ".")
        size = sizes.get(singular(unit or ""), 1)
        return float(plain) * size if plain.count(".") < 2 else math.nan

    if text in NOTHING:
        return Band(0, 0, True)
    has_words = bool(re.search(r"[^\W\d]", text))
    if found := INTERVAL.fullmatch(text):
        return Band(amount(found[1]), amount(found[2]))
    if found := RANGE.fullmatch(text):
        first_unit = found[2] if found[2] not in (None, "to", "and") else found[4]
        low, high = amount(found[1], first_unit), amount(found[3], found[4])
        return Band(low, high, has_words) if low < high else None
    if not (found := SINGLE.fullmatch(text)):
        return None
    after = text[found.end(3) :]
    words = re.findall(r"[^\W\d]+", after)
    edge = amount(found[3], next((word for word in words if singular(word) in sizes), None))
    if found[1] or re.search(OR_BELOW, after):
        return Band(-math.inf, edge, has_words)
    is_open = found[2] or re.search(OR_ABOVE, after)
    return Band(edge, math.inf if is_open else edge, has_words)
