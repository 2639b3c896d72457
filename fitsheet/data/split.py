"""Which rows train and which only score."""

import math
from collections.abc import Hashable, Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from fitsheet.arguments import require_kind, require_number, several
from fitsheet.data.inputs import table_values
from fitsheet.data.values import Numbers
from fitsheet.errors import UserError
from fitsheet.tables import Table
from fitsheet.words import listed, quoted
from mlcore import splits
from mlcore.types import Ints, Mask


@dataclass(frozen=True)
class Split:
    holdout: float | tuple[Hashable, ...] = 0.2  # a share, or the labels of the rows
    seed: int = 0
    latest: str | None = None  # hold out the latest rows by this column
    groups: str | None = None  # keep rows that share a value of this column on one side
    leave_out: tuple[Hashable, ...] = ()  # labels of rows to ignore altogether
    drop_copies: bool = False  # count rows that repeat in every column once
    train_rows: int | None = None  # train on no more than this many
    drop_slips: bool = False  # leave out the few rows where a number looks mistyped

    def __post_init__(self) -> None:
        if isinstance(self.holdout, str) or not isinstance(self.holdout, Iterable):
            require_number("The share held out", self.holdout, 0, 0.95)
        else:
            object.__setattr__(self, "holdout", tuple(self.holdout))
        object.__setattr__(self, "leave_out", several(self.leave_out))
        for column in (self.latest, self.groups):
            require_kind("The column to split by", column, str | None, "its name")
        require_number("The seed", self.seed, 0, 2**32, whole=True)
        if self.train_rows is not None:
            require_number("The number of training rows", self.train_rows, 2, math.inf, whole=True)
        if self.latest is not None and self.groups is not None:
            raise UserError("Rows are held out by time or by group, not both. Choose one.")


def find_rows(table: Table, wanted: tuple[Hashable, ...]) -> Mask:
    index, asked = table.frame.index, pd.Index(wanted)
    if asked.dtype == bool:  # True and False would pass for the labels 1 and 0
        raise UserError("Rows are given as true or false. Give the labels of the rows instead.")
    if len(absent := asked[~asked.isin(index)]):
        raise UserError(f"The table has no row {listed(absent)}. Give labels from its index.")
    return index.isin(asked)


def split_times(table: Table, name: str) -> Numbers:
    times = table_values(table, name)[name]
    if not isinstance(times, Numbers):
        raise UserError(f"{quoted(name)} holds text, which has no latest. Choose dates or numbers.")
    return times


def split_groups(table: Table, name: str) -> Ints:
    table_values(table, name)
    return pd.factorize(table.frame[name], use_na_sentinel=False)[0]


def held_out(
    table: Table,
    split: Split,
    rows: Ints,
    strata: Ints | None,
    times: Numbers | None,
    groups: Ints | None,
) -> Mask:
    for keys, name in ((times.array if times else None, split.latest), (groups, split.groups)):
        if keys is not None and keys[rows].min() == keys[rows].max():
            raise UserError(f"{quoted(name)} is the same in every row. Split by another column.")
    if isinstance(split.holdout, tuple):
        return find_rows(table, split.holdout)[rows]
    if not split.holdout:
        return np.zeros(len(rows), dtype=bool)
    if times:
        return splits.hold_out_latest(times.array[rows], split.holdout)
    if groups is not None:
        return splits.hold_out_groups(groups[rows], split.holdout, split.seed)
    by_class = None if strata is None else strata[rows]
    return splits.hold_out(len(rows), split.holdout, split.seed, by_class)


def thin(rows: Ints, most: int) -> Ints:
    """At most this many of the rows, the same ones every time."""
    if len(rows) <= most:
        return rows
    return np.sort(np.random.default_rng(0).choice(rows, most, replace=False))
