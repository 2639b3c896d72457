"""A whole column seen as labels, and when two labels are the same."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from fitsheet.tables.cells import Cells, spread
from fitsheet.tables.columns.spellings import BLANK_LABELS
from fitsheet.tables.table import Column
from mlcore.types import Ints, Mask

YES_NO = {
    **dict.fromkeys(("yes", "y", "true", "ja", "oui", "sí", "wahr", "vrai", "verdadero"), "yes"),
    **dict.fromkeys(("no", "n", "false", "nein", "non", "falsch", "faux", "falso"), "no"),
}
# These mean yes and no only beside the words above: F may be female, and 1 a count.
TERSE_YES_NO = {"1": "yes", "t": "yes", "0": "no", "f": "no"}
INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200e\u200f\u2060\ufeff\xad\x00"))
DECIMAL = re.compile(r"-?\d+\.\d+")
WHOLE = re.compile(r'(-?\d+)\.0+|="(.*)"')  # 1.0, or Excel's way of guarding zeros: ="007"
NUMERAL = re.compile(r"-?[0-9]+(\.[0-9]+)?")
IRREGULAR = r"[^ -~]|^ | $|  |^=|\.\d*0$|[.,;]$"  # text that lowering its case does not make a key
MOST_ANSWERS = 50
MERGES_SHOWN = 5


def label_key(text: str) -> str:
    """The key under which labels, or column names, count as the same."""
    key = _spelling_key(text)
    return YES_NO.get(key, key)


def places_by_key(labels: Sequence[str]) -> dict[str, int]:
    """Each label's place under its key. Where the labels are yes and no, 1 and 0 mean those."""
    places = {label_key(label): place for place, label in enumerate(labels)}
    if {"yes", "no"} <= places.keys():
        return {terse: places[meaning] for terse, meaning in TERSE_YES_NO.items()} | places
    return places


def tidy(text: str) -> str:
    if text.isascii():
        return " ".join(text.split())
    return " ".join(unicodedata.normalize("NFC", text.translate(INVISIBLE)).split())


def _spelling_key(text: str) -> str:
    key = tidy(text if text.isascii() else unicodedata.normalize("NFKC", text)).casefold()
    if key.endswith((".", ",", ";")) and key[-2:-1].isalpha():  # "Leeds." among "Leeds"
        return key[:-1]
    return key.rstrip("0").rstrip(".") if "." in key and DECIMAL.fullmatch(key) else key


@dataclass(frozen=True)
class Levels:
    values: "pd.Categorical[str]"
    cells: Ints  # how many each level has
    blanked: Mask  # cells such as "N/A"
    merged: dict[str, list[str]]  # some of the levels that had several spellings
    merges: int  # how many such levels there are


class LabelTexts:
    """The work is on distinct texts, and stays in Arrow for the plain ones: names may be many."""

    def __init__(self, cells: Cells) -> None:
        encoded = cells.written().dictionary_encode()
        self.texts, self.codes = encoded.dictionary, encoded.indices.to_numpy().astype(np.intp)
        self.cells = np.bincount(self.codes, minlength=len(self.texts))  # how many have each text
        self.irregular = pc.match_substring_regex(self.texts, IRREGULAR)
        self.labels = self._amended(self.texts, self.texts, _plain_label)
        self._levels: dict[tuple[bool, int], Levels] = {}

    def _amended(self, plain: Any, source: Any, rule: Callable[[str], str]) -> Any:
        if not self.irregular.true_count:
            return plain
        amended = [rule(text) for text in source.filter(self.irregular).to_pylist()]
        return pc.replace_with_mask(plain, self.irregular, pa.array(amended, pa.string()))

    def counts(self) -> dict[str, int]:
        """How many cells each level has."""
        levels = self.values(Column("category"))
        return dict(zip(levels.values.categories, levels.cells.tolist(), strict=True))

    def na_is_label(self) -> bool:
        """NA is a code where it stands among others like it, such as EU."""
        if self.labels.index("NA").as_py() < 0:
            return False
        others = set(self.labels.to_pylist()) - BLANK_LABELS - {"", "NO", "OK"}
        all_codes = all(label.isupper() and len(label) <= 5 for label in others)
        return all_codes and (any(len(label) == 2 for label in others) or "EMEA" in others)

    def code_digits(self) -> int:
        codes = self.labels.filter(pc.ascii_is_decimal(self.labels))
        lengths = pc.binary_length(codes).unique().to_pylist()
        padded = len(lengths) == 1 and pc.starts_with(codes, "0").true_count
        return int(lengths[0]) if padded and lengths[0] > 1 else 0

    def values(self, like: Column) -> Levels:
        key = like.na_is_label, like.code_digits
        if key not in self._levels:
            self._levels[key] = self._grouped(like)
        return self._levels[key]

    def _grouped(self, like: Column) -> Levels:
        blanks = BLANK_LABELS - {"NA"} if like.na_is_label else BLANK_LABELS
        is_blank = pc.is_in(self.labels, pa.array(list(blanks), pa.string()))
        labels = pc.if_else(is_blank, "", self.labels)
        if like.code_digits:
            padded = pc.ascii_lpad(labels, like.code_digits, "0")
            labels = pc.if_else(pc.ascii_is_decimal(labels), padded, labels)
        keys = _joining_answers(self._amended(pc.ascii_lower(labels), labels, _spelling_key))
        groups = keys.dictionary_encode().indices.to_numpy()
        # The commonest spelling speaks for its group.
        by_count = np.argsort(-self.cells, kind="stable")
        _, firsts, sizes = np.unique(groups[by_count], return_index=True, return_counts=True)
        names = labels.take(by_count[firsts])
        is_named = Cells(names).has_text()
        order = _sorting(names)
        order = order[is_named[order]]
        places = np.full(len(names), -1, np.int32)
        places[order] = np.arange(len(order))
        categories = pd.Index(pd.array(names.take(order), dtype="str"))
        values = pd.Categorical.from_codes(places[groups], categories, validate=False)[self.codes]
        joined = np.flatnonzero((sizes > 1) & is_named)
        merged = {
            names[group].as_py(): self.texts.filter(groups == group).to_pylist()
            for group in joined[:MERGES_SHOWN]
        }
        blanked = spread(is_blank.to_numpy(zero_copy_only=False), self.codes)
        cells = np.bincount(places[groups] + 1, self.cells, len(order) + 1)[1:].astype(int)
        return Levels(values, cells, blanked, merged, len(joined))


def _plain_label(text: str) -> str:
    label = tidy(text)
    whole = WHOLE.fullmatch(label)
    return whole[1] or whole[2] if whole else label


def _sorting(names: pa.StringArray) -> Ints:
    """Alphabetical, except that 2 comes before 10."""
    if len(names) < 10_000 and all(NUMERAL.fullmatch(name or "0") for name in names.to_pylist()):
        return np.argsort([float(name or "0") for name in names.to_pylist()], kind="stable")
    return np.asarray(pc.sort_indices(names).to_numpy(), np.intp)


def _joining_answers(keys: pa.StringArray) -> pa.StringArray:
    """In a column of yeses and noes, all the spellings of each share a key."""
    if len(keys) > MOST_ANSWERS:
        return keys
    texts = keys.to_pylist()
    words = set(texts) - {""}
    answers = YES_NO | TERSE_YES_NO
    has_both = {YES_NO.get(word) for word in words} >= {"yes", "no"}
    if not (words <= YES_NO.keys() or (has_both and words <= answers.keys())):
        answers = YES_NO if words >= {"yes", "no"} else {}
    return pa.array([answers.get(text, text) for text in texts], pa.string())
