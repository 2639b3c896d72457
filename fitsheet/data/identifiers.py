"""Columns that name something instead of measuring it. A heading is only a hint of that."""

import re
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from fitsheet.tables import Column, Table
from fitsheet.words import spaced
from mlcore.types import Floats

PERIODS = {"year", "yr", "quarter", "month", "week", "wk", "day", "period"}
_IDS = {"id", "uid", "pid", "uuid", "guid"}
_TAGS = {"no", "nr", "num", "number", "key", "code", "ref", "#"}
_COUNTERS = {"index", "idx", "row", "rownames", "serial", "unnamed"}
# Who or what a row is about. Even these may be amounts: years of "school".
_SUBJECTS = {
    *("customer", "client", "patient", "subject", "participant", "respondent", "person", "user"),
    *("student", "pupil", "employee", "worker", "member", "player", "driver", "operator", "rater"),
    *("shop", "store", "branch", "outlet", "site", "school", "clinic", "hospital", "firm"),
    *("company", "supplier", "vendor", "machine", "device", "vehicle", "animal", "batch"),
}
_TAGGED_SUBJECTS = _SUBJECTS | {"account", "household", "family", "staff", "cust", "emp", "unit"}


def name_words(name: str) -> list[str]:
    """In lower case, split at capitals too, and without a unit in brackets."""
    bare = re.sub(r"\([^()]*\)\s*$", "", name[:300]) or name[:300]
    return re.findall(r"[^\W\d_]+|\d+|#", spaced(bare))


def is_id_name(name: str) -> bool:
    """Whether it can only mean an identifier, as "Order ID" and "Patient No" do."""
    words = name_words(name)
    if len(words) == 2 and words[0] in _TAGGED_SUBJECTS and words[1] in _TAGS:
        return True
    lone = [word for word in words if not word.isdigit()]
    if len(lone) == 1 and lone[0] in {"#", "row", "rowid", "rownames", "serial", "unnamed"}:
        return True
    return bool(words) and not _IDS.isdisjoint((words[0], words[-1]))


def may_be_id_name(name: str) -> bool:
    """Also true of "Invoice number", and so of "floor number" and "body mass index"."""
    return is_id_name(name) or not (_TAGS | _COUNTERS).isdisjoint(name_words(name)[-1:])


def names_a_group(name: str) -> bool:
    words = name_words(name)
    words = words[:-1] if words[1:] == ["name"] else words
    return is_id_name(name) or (len(words) == 1 and words[0] in _SUBJECTS)


def are_codes(name: str, values: Floats) -> bool:
    """Whether its heading and its numbers both say so. Codes are shared out about evenly, and
    start from 1 or from a large number.
    """
    if not names_a_group(name):
        return False
    values = values[~np.isnan(values)]
    sizes = np.unique(values, return_counts=True)[1]
    if len(sizes) <= 2 or (values != np.floor(values)).any():
        return False
    even = sizes.max() < max(0.15 * len(values), 2 * sizes.mean())
    return is_id_name(name) or bool(even and not 1 < values.min() < 100)


def with_labels(table: Table, names: Iterable[str]) -> Table:
    """The table with these columns of whole numbers as categories."""
    frame, columns = table.frame.copy(deep=False), dict(table.columns)
    for name in names:
        codes, levels = pd.factorize(frame[name], sort=True)
        frame[name] = pd.Categorical.from_codes(codes, pd.Index([f"{n:.0f}" for n in levels]))
        columns[name] = Column("category")
    return replace(table, frame=frame, columns=columns)
