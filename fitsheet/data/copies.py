"""Rows that were pasted in more than once, as against rows that agree by chance."""

import math
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fitsheet.data.identifiers import is_id_name, may_be_id_name
from fitsheet.data.split import thin
from fitsheet.tables import Table
from mlcore.types import Ints

SAMPLE_ROWS, TELLING_COLUMNS = 3_000, 3
SURE = 1e-3  # a row's chance of a twin, below which a single pair is a copy
MANY = 0.02  # of the rows: fewer copies cannot sway an answer
FINE = 50  # different values, from which a column's twins are no accident
OVER_CHANCE = 15  # related columns agree more often than unrelated ones, hence the wide margin
# Of the pairs that agree in all other columns, copies agree in the last one too: this share of
# them, or so many times as often as any two rows do.
AGREEING, OVER_ANY_TWO = 0.6, 8


def copy_marks(table: Table) -> Ints | None:
    """A number for each row, equal for rows that repeat; None where none do, or only by chance."""
    hashes: dict[str, NDArray[np.uint64]] = {}
    marks, rows = np.zeros(len(table.frame), np.uint64), len(table.frame)
    for name, column in table.columns.items():
        if column.housekeeping or (
            may_be_id_name(name) and (is_id_name(name) or table.frame[name].is_unique)
        ):
            continue
        hashes[name] = _hashed(table.frame[name], len(hashes))
        marks += hashes[name]
        if len(hashes).bit_count() == 1 and not _pairs(marks):  # a few columns tell most rows apart
            return None
    if len(hashes) < 2 or not (pairs := _pairs(marks)):
        return None
    some = thin(np.arange(rows), SAMPLE_ROWS)
    chances = {name: _pairs(each[some]) / math.comb(len(some), 2) for name, each in hashes.items()}
    chance = math.prod(chances.values())  # that two rows agree, were the columns unrelated
    if len(chances) > 2 and chance * rows < SURE:
        return np.asarray(marks.view(np.int64))
    if chance * rows > 0.2 or pairs <= OVER_CHANCE * chance * rows * rows / 2:
        return None
    for name in sorted(chances, key=chances.__getitem__)[:TELLING_COLUMNS]:
        if pairs / _pairs(marks - hashes[name]) < min(AGREEING, OVER_ANY_TWO * chances[name]):
            return None
    return np.asarray(marks.view(np.int64))


def has_many_copies(table: Table) -> bool:
    """Among coarse answers, related ones make twins by chance. Those do not come in runs."""
    if (marks := copy_marks(table)) is None:
        return False
    _, first, which = np.unique(marks, return_index=True, return_inverse=True)
    behind = np.arange(len(marks)) - first[which]  # how far back each row's first twin stands
    if (copies := np.count_nonzero(behind)) <= MANY * len(marks):
        return False
    in_runs = (behind[1:] > 0) & ((behind[1:] == behind[:-1]) | (marks[1:] == marks[:-1]))
    if in_runs.sum() > copies / 2 or copies >= len(first):
        return True
    numbers = (table.frame[n] for n, column in table.columns.items() if column.kind != "category")
    return any(FINE < each.nunique() < len(each) for each in numbers)


def _hashed(column: "pd.Series[Any]", place: int) -> NDArray[np.uint64]:
    """The place keeps 1 beside 2 apart from 2 beside 1."""
    values = column.array.codes if column.dtype == "category" else column.to_numpy()
    return pd.util.hash_array(values) * np.uint64((2 * place + 1) * 0x9E3779B97F4A7C15 % 2**64)


def _pairs(marks: NDArray[np.uint64]) -> float:
    """How many pairs of them are equal."""
    ordered = np.sort(marks)
    if (differs := ordered[1:] != ordered[:-1]).all():
        return 0.0
    sizes = np.diff(np.flatnonzero(differs), prepend=-1, append=len(marks) - 1).astype(float)
    return float(sizes @ (sizes - 1) / 2)
