"""Numbers, counts and lists as a sentence gives them."""

import math
import re
from collections.abc import Iterable
from datetime import date

SURVEY_ITEM = re.compile(r"(.{20,}) \[([^\[\]]*[^\W\d]{3}[^\[\]]*)\]")


def number(value: float, digits: int = 3) -> str:
    """At least `digits` significant digits; whole digits are never rounded away."""
    if not math.isfinite(value):
        return "too large to show"
    size = abs(value)
    if size == 0:
        return "0"
    if size >= 1e15 or size < 1e-5:
        text = f"{size:.{digits}g}"
    else:
        places = max(0, digits - 1 - math.floor(math.log10(size)))
        text = f"{size:,.{places}f}"
        text = text.rstrip("0").rstrip(".") if places else text
    return f"−{text}" if value < 0 else text


def rounded(value: float, digits: int) -> float:
    """To so many significant digits."""
    return float(f"{value:.{digits}g}")


def digits_for(value: float, width: float, most: int = 9) -> int:
    """Enough significant digits to tell figures apart that differ by a tenth of `width`."""
    if not (value and 0 <= width < math.inf):
        return 3
    finer = math.log10(abs(value)) - math.log10(max(width, 1e-300))
    return min(max(math.ceil(finer) + 2, 3), most)


def percent(share: float) -> str:
    """Whole percents, except near 0 and 100, where rounding would claim certainty."""
    if 0 < share < 0.001:
        return "under 0.1%"
    if 0.999 < share < 1:
        return "over 99.9%"
    return f"{share:.1%}" if 0 < min(share, 1 - share) < 0.02 else f"{share:.0%}"


def count(amount: int, noun: str, plural: str = "") -> str:
    return f"{amount:,} {noun if amount == 1 else plural or noun + 's'}"


def day_words(day: date) -> str:
    return f"{day.day} {day:%B} {day.year}"


def shortened(text: str, most: int) -> str:
    """Cut in the middle: long names, such as a survey's questions, often differ only at the end."""
    if len(text) > most and (found := SURVEY_ITEM.fullmatch(text)):
        question, item = found.groups()
        room = most - len(item) - len("… []")
        is_telling = len(item.split()) > 3 or room < 12
        return shortened(item, most) if is_telling else f"{question[:room].rstrip()}… [{item}]"
    end = 2 * most // 5
    return text if len(text) <= most else f"{text[: most - end - 1]}…{text[-end:]}"


def quoted(text: object) -> str:
    """The user's own text, marked off from ours and cut to a length that a sentence can carry."""
    return f"“{shortened(str(text), 60)}”"


def listed(items: Iterable[object], most: int = 5) -> str:
    """For example "a, b and c", or "a, b and 7 more"."""
    texts = [str(item) for item in items]
    if len(texts) > most:
        texts = [*texts[: most - 1], f"{len(texts) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(texts[:-1]), *texts[-1:]]))


def named(names: Iterable[object], most: int = 5) -> str:
    return listed(map(quoted, names), most)


def rows_listed(labels: Iterable[object], total: int, most: int = 5) -> str:
    return f"{'row' if total == 1 else 'rows'} {listed(labels, most)}"


def spaced(name: str) -> str:
    """In lower case, with a space where a capital began a word: "unitPrice" is "unit price"."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()
