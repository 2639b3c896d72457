"""Tick-all-that-apply: the options that a column lists, and who ticked each."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np
import pandas as pd

from fitsheet.tables.columns.labels import LabelTexts, label_key, tidy
from fitsheet.tables.columns.spellings import BLANK_LABELS
from fitsheet.tables.table import Column
from mlcore.types import Mask

TICK_SEPARATORS = ";|\n,"
BETWEEN_TICKS = re.compile(f"[{TICK_SEPARATORS}]")
TICK_MARKS = ("1", "x", "yes", "y", "true", "✓", "✔", "☑", "checked", "selected", "on")
NO_MARKS = ("0", "no", "n", "false", "unchecked", "not selected", "off")
MOST_OPTIONS = 40
CODES = re.compile(r"[1-9]\d?(?:,[1-9]\d?)*")


def listed_options(counts: Mapping[str, int], is_asked_for: bool = False) -> list[str]:
    """The options, commonest first, if these texts with so many cells each are lists of them."""
    cells = sum(counts.values())
    for separator in TICK_SEPARATORS:
        lists = Counter[tuple[str, ...]]()
        for text, times in counts.items():
            lists[tuple(filter(None, map(tidy, text.split(separator))))] += times
        if sum(times for items, times in lists.items() if items[1:]) <= 0.05 * cells:
            continue
        lists = _rejoined(lists) if separator == "," else lists
        mentions = _mentions(lists)
        # An answer that one person wrote in is no option.
        least = 2 if cells >= 30 else 1
        options = [item for item, times in mentions.most_common(MOST_OPTIONS) if times >= least]
        if is_asked_for or _are_choices(lists, mentions, options):
            return options
    return [text for text, _ in Counter(counts).most_common(MOST_OPTIONS)] if is_asked_for else []


def _mentions(lists: Counter[tuple[str, ...]]) -> Counter[str]:
    """Under the first of each option's spellings."""
    names: dict[str, str] = {}
    mentions = Counter[str]()
    for items, times in lists.items():
        for item in items:
            mentions[names.setdefault(label_key(item), item)] += times
    return mentions


def _rejoined(lists: Counter[tuple[str, ...]]) -> Counter[tuple[str, ...]]:
    """Pieces that only ever come together, as in "Books, maps and papers", are one option."""
    pieces, pairs = Counter[str](), Counter[tuple[str, str]]()
    for items, times in lists.items():
        pieces.update(dict.fromkeys(items, times))
        pairs.update(dict.fromkeys(pairwise(items), times))
    glued = {pair for pair, n in pairs.items() if n > 2 and n == pieces[pair[0]] == pieces[pair[1]]}
    rejoined = Counter[tuple[str, ...]]()
    for items, times in lists.items():
        whole = list(items[:1])
        for pair in pairwise(items):
            whole[-1:] = [f"{whole[-1]}, {pair[1]}"] if pair in glued else [whole[-1], pair[1]]
        rejoined[tuple(whole)] += times
    return rejoined


def _are_choices(
    lists: Counter[tuple[str, ...]], mentions: Counter[str], options: list[str]
) -> bool:
    """In "Leeds, UK" each word keeps to its place. An option may come first or later."""
    total = mentions.total()
    if len(options) < 2 or sum(mentions[o] for o in options) < max(0.8 * total, 2 * len(options)):
        return False
    firsts = {items[0] for items in lists if items}
    later = {item for items in lists for item in items[1:] if item != items[0]}
    roaming = firsts & later & set(options)
    return len(roaming) >= max(2, len(options) / 3) or (
        len(options) <= 3 and later <= firsts and bool(later)
    )


def are_listed_codes(texts: Sequence[str]) -> bool:
    """Cells such as 2 and 1,3,4: small whole numbers, each list rising."""
    if not all(CODES.fullmatch(text) for text in texts):
        return False
    lists = [list(map(int, text.split(","))) for text in texts]
    codes = {code for items in lists for code in items}
    is_rising = all(one < other for items in lists for one, other in pairwise(items))
    return is_rising and any(items[1:] for items in lists) and max(codes) <= 2 * len(codes) + 2


def ticked(labels: LabelTexts, like: Column) -> tuple["pd.Categorical[str]", Mask]:
    """Yes or no for each cell, and which cells of an option's own column say neither."""
    texts = labels.texts.to_pylist()
    option = _joined(like.tick)
    if like.tick_of:
        is_yes, strays = [option in _joined(text) for text in texts], [False] * len(texts)
    else:
        yes = {option, *map(_joined, TICK_MARKS)}
        no = set(map(_joined, ("", *NO_MARKS, *BLANK_LABELS)))
        keys = list(map(_joined, texts))
        is_yes, strays = [key in yes for key in keys], [key not in yes | no for key in keys]
    codes = np.where(strays, -1, is_yes).astype(np.int8)[labels.codes]
    answers = pd.Categorical.from_codes(codes, pd.Index(["no", "yes"], dtype="str"), validate=False)
    return answers.remove_unused_categories(), codes < 0


def tick_items(text: str) -> list[str]:
    return [tidy(item) for item in BETWEEN_TICKS.split(text)]


def _joined(text: str) -> str:
    return "\0".join(["", *map(label_key, tick_items(text)), ""])
