"""The split that the pages start from, made well for someone who would not know to ask."""

import numpy as np
import pandas as pd

from fitsheet.advise.groups import find_groups
from fitsheet.data.identifiers import PERIODS, name_words
from fitsheet.data.inputs import table_values
from fitsheet.data.split import Split
from fitsheet.data.values import Numbers
from fitsheet.evaluate.folds import FEW_ROWS
from fitsheet.tables import Table

SKEWED = 1.0
FEWEST_MOMENTS = 10


def time_column(table: Table) -> str | None:
    """Dates in order or evenly spaced, or else years or weeks that count up from row to row."""
    for name, column in table.columns.items():
        if column.kind == "date" and not column.housekeeping:
            dates = table.frame[name].dropna()
            gaps = np.diff(np.sort(pd.unique(dates.to_numpy()))).astype(float)
            if len(gaps) + 1 >= FEWEST_MOMENTS and len(dates) > 0.95 * len(table.frame):
                in_order = dates.is_monotonic_increasing or dates.is_monotonic_decreasing
                if in_order or gaps.max() <= 10 * np.median(gaps):
                    return name
    for name, column in table.columns.items():
        words = set(name_words(name)) - {"no", "number", "fiscal", "#"}
        if column.kind == "number" and len(words) == 1 and words <= PERIODS:
            steps = np.diff(table.frame[name].to_numpy())
            if len(steps) + 1 >= FEWEST_MOMENTS and ((steps > 0).all() or (steps < 0).all()):
                return name
    return None


def first_split(table: Table, target: str) -> Split:
    """Whole groups where a group's rows are alike, even beside a date; otherwise the latest rows."""
    latest, found = time_column(table), find_groups(table, target)
    latest = None if latest == target else latest
    holdout = 0.2 if len(table.frame) >= FEW_ROWS else 0
    if found and (found.explained or not latest):
        return Split(holdout, groups=found.name)
    return Split(holdout, latest=latest)


def is_skewed(table: Table, name: str) -> bool:
    """Whether a numeric column is positive with a long right tail, so that a log scale may suit."""
    values = table_values(table, name)[name]
    if not isinstance(values, Numbers):
        return False
    present = values.array[~np.isnan(values.array)]
    if len(present) < FEW_ROWS or present.min() <= 0 or not (sigma := present.std()):
        return False
    return bool((((present - present.mean()) / sigma) ** 3).mean() > SKEWED)
