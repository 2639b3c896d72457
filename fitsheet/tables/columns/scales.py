"""Ordered answers: finding a column's scale, and each cell's place on it."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from fitsheet.tables.columns.bands import band_ranks
from fitsheet.tables.columns.labels import LabelTexts, label_key
from fitsheet.tables.columns.rating_words import NEUTRAL, phrase, ranks
from fitsheet.tables.table import Column
from mlcore.types import Floats, Mask

FEWEST_POINTS, MOST_POINTS = 3, 30
MOST_STRAYS = 0.03  # the share of cells that may be slips, off the scale
NO_ANSWER = re.compile(
    r"(i )?(don'?t|do not) (know|use|remember)\b.*|dk|(i'm |i am )?(not sure|unsure)\b.*|"
    r"(n/?a\b|not applicable|does not apply|doesn'?t apply).*|no (opinion|answer|response)|unknown|"
    r"(i )?(prefer|would rather|rather) not\b.*|(can'?t|cannot) (say|choose|tell)|refused|"
    r"decline to \w+|not (stated|answered|rated|specified)|other|[-–—]+|"
)
ANCHOR = re.compile(
    r"\(?(?P<lead>-?\d\d?)\)?(?:\s*[-–—=:.]\s*|\s+|$)\(?(?P<words>(?:[^\W\d]\D*?)?)\)?"
    r"|(?P<text>[^\W\d]\D*?)\s*(?:[-–—=:(]\s*|\s)(?P<trail>\d\d?)\)?"
)


def find_scale(counts: Mapping[str, int]) -> Column | None:
    """The scale that these labels, with so many cells each, are plainly the points of."""
    points = [label for label in counts if not NO_ANSWER.fullmatch(phrase(label))]
    cells = sum(counts[label] for label in points)
    common = [label for label in points if counts[label] > max(1, MOST_STRAYS * cells / 3)]
    has_slips = 0 < cells - sum(counts[label] for label in common) <= MOST_STRAYS * cells
    if (scale := _scale(points)) or not has_slips or not _scale(common):
        return scale
    # Each rare label is a point if it fits among the common ones, and otherwise a slip.
    return _scale([p for p in points if p in common or _scale([*common, p])])


def chosen_scale(labels: Sequence[str]) -> Column:
    """The likeliest order for labels that the user says have one."""
    points = [label for label in labels if not NO_ANSWER.fullmatch(phrase(label))] or labels
    leading = {p: int(found[0]) for p in points if (found := re.match(r"\d{1,9}", p))}
    ranked = ranks(points, True) or (leading if len(leading) == len(points) else None)
    scale = sorted(ranked, key=ranked.__getitem__) if ranked else points
    return _scale(points) or Column("number", scale=tuple(scale))


def _scale(labels: Sequence[str]) -> Column | None:
    if not FEWEST_POINTS <= len(labels) <= MOST_POINTS:
        return None
    ranked = ranks(labels) or band_ranks(labels)
    if not ranked:
        return _numbered(labels)
    by_rank = {ranked[label]: label for label in reversed(ranked)}
    is_distinct = len(by_rank) == len({_key(label) for label in ranked}) >= FEWEST_POINTS
    return (
        Column("number", scale=tuple(by_rank[r] for r in sorted(by_rank))) if is_distinct else None
    )


def _numbered(labels: Sequence[str]) -> Column | None:
    """Points such as "1 - Very poor", 2, 3. "1 - North" and "2 - South" are only codes."""
    anchors = {anchor[0]: (label, anchor[1]) for label in labels if (anchor := _anchor(label))}
    words = [word for _, word in anchors.values() if word]
    if len(anchors) < len(labels) or not words or max(anchors) - min(anchors) > 10:
        return None
    ends = [anchors[end][1] for end in (min(anchors), max(anchors))]
    is_anchored = len(words) < len(labels) and any(ends) and len(set(words)) == len(words)
    if len(words) == 1 and not re.search(r"[-–—=:(]", "".join(labels)):  # "4 or more", "1 bed"
        return None
    if not is_anchored and not (len(words) == len(labels) and ranks(words, True)):
        return None
    start = min(1, *anchors)
    points = range(start, max(anchors) + 1)
    scale = tuple(anchors[at][0] if at in anchors else str(at) for at in points)
    return Column("number", scale=scale, scale_start=start)


def _anchor(label: str) -> tuple[int, str] | None:
    found = ANCHOR.fullmatch(label)
    return found and (int(found["lead"] or found["trail"]), found["words"] or found["text"] or "")


def _key(label: str) -> str:
    words = phrase(label)
    is_neutral = NEUTRAL.fullmatch(words) and words.startswith(("neither", "neutral"))
    return "neutral" if is_neutral else label_key(words.replace("–", "-"))


def places_on(labels: LabelTexts, like: Column) -> tuple[Floats, Mask]:
    """Each cell's place on the scale, and which cells are neither on it nor a way to say nothing."""
    places = {_key(point): at for at, point in enumerate(like.scale, like.scale_start)}
    levels = labels.values(Column("category")).values
    values, strays = [], []
    for label in levels.categories:
        place = places.get(_key(label), np.nan)
        if np.isnan(place) and like.takes_places and (anchor := _anchor(label)):
            place = anchor[0] if 0 <= anchor[0] - like.scale_start < len(like.scale) else np.nan
        values.append(place)
        strays.append(np.isnan(place) and not NO_ANSWER.fullmatch(phrase(label)))
    return np.array([*values, np.nan])[levels.codes], np.array([*strays, False])[levels.codes]
