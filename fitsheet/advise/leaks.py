"""Columns that are exact sums or products of others: leaks and redundancy, as against correlation."""

from collections.abc import Iterable

import numpy as np

from mlcore.types import Floats, Ints, Mask

# Of a column's standard deviation: loose enough for totals rounded to cents, and a hundred times
# tighter than a laboratory calibration with an R² of 0.9999.
EXACT = 1e-4
SPARE_ROWS = 3  # with no more rows than columns, anything is an exact sum of the rest


def find_identity(columns: dict[str, Floats], y: Floats) -> list[str]:
    """The columns from which y follows exactly, as a weighted sum or a product of powers."""
    if found := _exact_sum(columns, y):
        return found
    positive = y > 0
    logs = {
        name: np.log(values[positive])
        for name, values in columns.items()
        if not (values[positive] <= 0).any()
    }
    return _exact_sum(logs, np.log(y[positive]))


def find_repeats(columns: dict[str, Floats]) -> dict[str, list[str]]:
    """Each column that is an exact weighted sum of earlier ones, with those."""
    names, matrix, _ = _standardised(columns)
    if len(matrix) < len(names) + SPARE_ROWS + 1 or len(names) < 2:
        return {}
    small = np.asarray(np.linalg.qr(matrix, mode="r"))
    kept: list[int] = []
    repeats, basis = {}, np.empty((len(small), 0))
    for position, name in enumerate(names):
        rest = small[:, position] - basis @ (basis.T @ small[:, position])
        rest -= basis @ (basis.T @ rest)
        if (length := np.linalg.norm(rest)) > EXACT / 100:
            kept.append(position)
            basis = np.column_stack([basis, rest / length])
        else:
            weights = np.linalg.lstsq(small[:, kept], small[:, position])[0]
            repeats[name] = [names[kept[i]] for i in np.flatnonzero(np.abs(weights) > EXACT)]
    return repeats


def find_nested(categories: dict[str, Ints], finer: Iterable[str]) -> dict[str, str]:
    """Each category that one of `finer` settles, as a country settles its continent, with that one."""
    names, nested = list(categories), dict[str, str]()
    matrix = np.array(list(categories.values()))
    for name in finer:
        if name not in nested:
            _, first, level = np.unique(categories[name], return_index=True, return_inverse=True)
            twin = first[level]  # for each row, the first row of the same level
            later = np.flatnonzero(twin != np.arange(len(twin)))
            if len(later) >= SPARE_ROWS:
                # A few rows rule out nearly every column, before the rest are looked at.
                likely = (matrix[:, twin[later[:30]]] == matrix[:, later[:30]]).all(axis=1)
                for other in np.flatnonzero(likely):
                    if names[other] != name and (matrix[other, twin] == matrix[other]).all():
                        nested[names[other]] = name
    return nested


def _exact_sum(columns: dict[str, Floats], y: Floats) -> list[str]:
    names, matrix, rows = _standardised(columns)
    if not names or len(matrix) < 2 + SPARE_ROWS or not np.ptp(y[rows]):
        return []
    goal = y[rows] - y[rows].mean()
    goal /= np.linalg.norm(goal)
    if len(matrix) < len(names) + SPARE_ROWS + 1:  # too few rows for sums: look for a lone copy
        return [names[i] for i in np.flatnonzero(1 - (goal @ matrix) ** 2 < EXACT**2)]
    weights = np.linalg.lstsq(matrix, goal, rcond=1e-9)[0]
    if np.linalg.norm(goal - matrix @ weights) > EXACT:
        return []
    return [names[i] for i in np.flatnonzero(np.abs(weights) > 10 * EXACT)]


def _standardised(columns: dict[str, Floats]) -> tuple[list[str], Floats, Mask]:
    """Columns of unit length on the rows where all have values, less those with many blanks."""
    full = {name: v for name, v in columns.items() if len(v) and np.isnan(v).mean() <= 0.1}
    if not full:
        return [], np.empty((0, 0)), np.empty(0, dtype=bool)
    matrix = np.column_stack(list(full.values()))
    rows: Mask = ~np.isnan(matrix.sum(axis=1))
    if not rows.any():
        return [], np.empty((0, 0)), rows
    varies = np.ptp(matrix[rows], axis=0) > 0
    matrix = matrix[rows][:, varies]
    matrix -= matrix.mean(axis=0)
    names = [name for name, kept in zip(full, varies, strict=True) if kept]
    return names, matrix / np.linalg.norm(matrix, axis=0), rows
