"""The choices that the pages start from, made well for someone who would not know to ask."""

from typing import Any

import numpy as np
import pandas as pd

from fitsheet.advise.inputs import MOSTLY_DIFFERENT
from fitsheet.data.identifiers import is_id_name, names_a_group
from fitsheet.data.inputs import table_values
from fitsheet.data.split import Split
from fitsheet.data.values import Numbers, is_ticks
from fitsheet.evaluate.folds import FEW_ROWS
from fitsheet.limits import limits
from fitsheet.tables import Table

SKEWED = 1.0
FEWEST_GROUPS = 15
LARGEST_GROUP = 0.2  # of the rows: a larger one, perhaps the blanks, would decide the split
BLANKEST_TARGET = 0.5


def _answers(table: Table, name: str) -> "pd.Series[Any]":
    """The column as a model sees it, where a blank beside ticks is an answer too."""
    column = table.frame[name]
    return column.notna() if is_ticks(column) else column


def class_count(table: Table, name: str) -> int | None:
    """How many classes the column has as a target: 0 for a number, None if it cannot be one."""
    column, kind = _answers(table, name), table.columns[name].kind
    present = int(column.count())
    distinct = column.iloc[:200].nunique()
    if kind == "category" or distinct <= 2:
        distinct = column.nunique()
    if kind == "date" or distinct < 2:
        return None
    if kind == "number":
        return 2 if distinct == 2 else 0
    return (
        distinct if distinct <= min(limits().classes, max(2, MOSTLY_DIFFERENT * present)) else None
    )


def first_target(table: Table, classes: bool | None = None) -> str | None:
    """The last column that could be one; identifiers and mostly blank columns only at a pinch."""
    fallback = None
    for name in reversed(list(table.columns)):
        found = class_count(table, name)
        if found is not None and classes in (None, found > 0):
            if not is_id_name(name) and _answers(table, name).isna().mean() <= BLANKEST_TARGET:
                return name
            fallback = fallback or name
    return fallback


def time_column(table: Table) -> str | None:
    """A date column that makes the table a time series: in order, or evenly spaced."""
    for name, column in table.columns.items():
        if column.kind == "date" and table.frame[name].isna().mean() < 0.05:
            dates = table.frame[name].dropna()
            gaps = np.diff(np.sort(pd.unique(dates.to_numpy()))).astype(float)
            in_order = dates.is_monotonic_increasing or dates.is_monotonic_decreasing
            if len(gaps) >= 9 and (in_order or gaps.max() <= 10 * np.median(gaps)):
                return name
    return None


def group_column(table: Table) -> str | None:
    """A column such as a customer's ID, where there are many customers with several rows each."""
    for name, column in table.frame.items():
        if names_a_group(str(name)) and FEWEST_GROUPS <= column.nunique() <= len(column) / 2:
            shares = column.value_counts(normalize=True, dropna=False)
            if shares.iloc[0] < LARGEST_GROUP:
                return str(name)
    return None


def first_split(table: Table) -> Split:
    latest = time_column(table)
    groups = None if latest else group_column(table)
    return Split(holdout=0.2 if len(table.frame) >= FEW_ROWS else 0, latest=latest, groups=groups)


def is_skewed(table: Table, name: str) -> bool:
    """Whether a numeric column is positive with a long right tail, so that a log scale may suit."""
    values = table_values(table, name)[name]
    if not isinstance(values, Numbers):
        return False
    present = values.array[~np.isnan(values.array)]
    if len(present) < FEW_ROWS or present.min() <= 0 or not (sigma := present.std()):
        return False
    return bool((((present - present.mean()) / sigma) ** 3).mean() > SKEWED)
