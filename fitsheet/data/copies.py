"""Rows that were pasted in more than once, as against rows that agree by chance."""

import numpy as np
import pandas as pd

from fitsheet.data.identifiers import is_id_name, may_be_id_name
from fitsheet.tables import Table
from mlcore.types import Ints

SAMPLE_ROWS, TELLING_COLUMNS = 3_000, 3
SURE = 1e-3  # a row's chance of a twin, below which a single pair is a copy
MANY = 0.02  # of the rows: fewer copies cannot sway an answer
OVER_CHANCE = 15  # related columns agree more often than unrelated ones, hence the wide margin
# Of the pairs that agree in all other columns, copies agree in the last one too: this share of
# them, or so many times as often as any two rows do.
AGREEING, OVER_ANY_TWO = 0.6, 8


def copy_marks(table: Table) -> Ints | None:
    """A number for each row, equal for rows that repeat; None where none do, or only by chance."""
    hashes, head = {}, table.frame.iloc[:SAMPLE_ROWS]
    chances = {}  # that two rows agree
    for name, column in table.columns.items():
        if not (is_id_name(name) or column.housekeeping):
            chance = _pairs(_hashed(head[name])) / max(len(head) * (len(head) - 1) / 2, 1)
            if not chance and may_be_id_name(name):
                continue
            if not chance and (len(head) == len(table.frame) or table.frame[name].is_unique):
                return None
            chances[name] = chance
    if len(chances) < 2:
        return None
    for place, name in enumerate(chances):
        hashes[name] = pd.util.hash_array(_hashed(table.frame[name]) + np.uint64(place << 20))
    marks, rows = np.add.reduce(list(hashes.values())), len(table.frame)
    pairs, chance = _pairs(marks), float(np.prod(list(chances.values())))
    if pairs and len(chances) > 2 and chance * rows < SURE:
        return np.asarray(marks.view(np.int64))
    if chance * rows > 0.2 or pairs <= OVER_CHANCE * chance * rows * rows / 2:
        return None
    for name in sorted(chances, key=chances.__getitem__)[:TELLING_COLUMNS]:
        if pairs / _pairs(marks - hashes[name]) < min(AGREEING, OVER_ANY_TWO * chances[name]):
            return None
    return np.asarray(marks.view(np.int64))


def has_many_copies(table: Table) -> bool:
    marks = copy_marks(table)
    return marks is not None and len(pd.unique(marks)) < (1 - MANY) * len(marks)


def _hashed(column: "pd.Series[float]") -> np.ndarray:
    values = column.array.codes if column.dtype == "category" else column.to_numpy()  # type: ignore[attr-defined]
    return pd.util.hash_array(values)


def _pairs(marks: np.ndarray) -> float:
    sizes = np.bincount(pd.factorize(marks)[0]).astype(float)
    return float(sizes @ (sizes - 1) / 2)
