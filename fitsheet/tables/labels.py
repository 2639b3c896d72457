"""A whole column seen as labels, and when two labels are the same."""

import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import pandas as pd

from fitsheet.tables.cells import Cells, Mask, distinct
from fitsheet.tables.spellings import BLANK_LABELS
from fitsheet.tables.table import Column

YES_NO = {
    **dict.fromkeys(("yes", "y", "true", "ja", "oui", "sí", "wahr", "vrai", "verdadero"), "yes"),
    **dict.fromkeys(("no", "n", "false", "nein", "non", "falsch", "faux", "falso"), "no"),
}
# These mean yes and no only beside the words above: F may be female, and 1 a count.
TERSE_YES_NO = {"1": "yes", "t": "yes", "0": "no", "f": "no"}
INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200e\u200f\u2060\ufeff\xad\x00"))
DECIMAL = re.compile(r"-?\d+\.\d+")
WHOLE = re.compile(r'(-?\d+)\.0+|="(.*)"')  # 1.0, or Excel's way of guarding zeros: ="007"


def label_key(text: str) -> str:
    """The key under which labels, or column names, count as the same."""
    key = _spelling_key(text)
    return YES_NO.get(key, key)


def tidy(text: str) -> str:
    if text.isascii():
        return " ".join(text.split())
    return " ".join(unicodedata.normalize("NFC", text.translate(INVISIBLE)).split())


def _spelling_key(text: str) -> str:
    key = tidy(text if text.isascii() else unicodedata.normalize("NFKC", text)).casefold()
    return key.rstrip("0").rstrip(".") if "." in key and DECIMAL.fullmatch(key) else key


@dataclass(frozen=True)
class Levels:
    values: "pd.Categorical[str]"
    blanked: Mask  # cells such as "N/A"
    merged: dict[str, list[str]]  # each level that had several spellings


class Labels:
    def __init__(self, cells: Cells) -> None:
        self.texts, self.codes = distinct(cells.written())
        self.labels = [tidy(text) for text in self.texts]

    def na_is_label(self) -> bool:
        """NA is a code where it stands among others like it, such as EU."""
        if "NA" not in self.labels:
            return False
        others = set(self.labels) - BLANK_LABELS - {"", "NO", "OK"}
        all_codes = all(label.isupper() and len(label) <= 5 for label in others)
        return all_codes and (any(len(label) == 2 for label in others) or "EMEA" in others)

    def code_digits(self) -> int:
        lengths = {len(label) if label.isdigit() else 0 for label in self.labels if label}
        padded = len(lengths) == 1 and any(label.startswith("0") for label in self.labels)
        return max(lengths) if padded and max(lengths) > 1 else 0

    def values(self, like: Column) -> Levels:
        blanks = BLANK_LABELS - {"NA"} if like.na_is_label else BLANK_LABELS
        labels = ["" if label in blanks else _as_code(label, like) for label in self.labels]
        keys = _merging_keys(labels)
        counts = np.bincount(self.codes, minlength=len(labels))
        chosen: dict[str, str] = {}
        merged: defaultdict[str, list[str]] = defaultdict(list)
        first: dict[str, int] = {}
        for code in np.argsort(-counts, kind="stable").tolist():  # the commonest spelling wins
            if (key := keys[code]) in chosen:
                spellings = merged[chosen[key]]
                spellings += [self.texts[c] for c in ([code] if spellings else [first[key], code])]
            elif key:
                chosen[key], first[key] = labels[code], code
        ordered = sorted(chosen, key=chosen.__getitem__)
        if all(DECIMAL.fullmatch(key) or DECIMAL.fullmatch(f"{key}.0") for key in ordered):
            ordered.sort(key=float)
        place = {key: index for index, key in enumerate(ordered)}
        recoded = np.array([place.get(key, -1) for key in keys], np.int32)
        categories = pd.Index([chosen[key] for key in ordered], dtype="str")
        values = pd.Categorical.from_codes(recoded[self.codes], categories, validate=False)
        blanked = np.array([label in blanks for label in self.labels], bool)[self.codes]
        return Levels(values, blanked, dict(merged))


def _as_code(label: str, like: Column) -> str:
    if label[-1:] in '0"' and (whole := WHOLE.fullmatch(label)):
        label = whole[1] or whole[2]
    return label.zfill(like.code_digits) if like.code_digits and label.isdigit() else label


def _merging_keys(labels: list[str]) -> list[str]:
    keys = [_spelling_key(label) for label in labels]
    answers = YES_NO | TERSE_YES_NO
    if all(key in answers or not key for key in keys):
        meant = {YES_NO[key] for key in keys if key in YES_NO}
        if len(meant) == 2 or not TERSE_YES_NO.keys() & set(keys):
            return [answers.get(key, "") for key in keys]
    if {"yes", "no"} <= set(keys):
        return [YES_NO.get(key, key) for key in keys]
    return keys
