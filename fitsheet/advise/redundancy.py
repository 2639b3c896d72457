"""Columns that are exactly settled by others, as against merely correlated."""

from collections.abc import Iterable

import numpy as np

from mlcore.types import Floats, Ints, Mask

EXACT = 1e-4  # of a column's standard deviation
SPARE_ROWS = 3  # with no more rows than columns, anything is an exact sum of the rest


def a_few_rows(columns: list[Floats]) -> Floats | None:
    """(columns, rows): rows spread over the table, enough to rule exactness out. None if too few."""
    if not columns or len(columns[0]) < (wanted := 2 * len(columns) + 40):
        return None
    few = np.array([values[:: len(values) // wanted] for values in columns])
    few = few[:, ~np.isnan(few.sum(axis=0))]
    return few if few.shape[1] > len(columns) + 20 else None


def unexplained_shares(columns: Floats) -> Floats:
    """Of each one's variance, what those before it leave."""
    centred = columns - columns.mean(axis=1, keepdims=True)
    centred /= np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-300)
    products = centred @ centred.T + 1e-11 * np.eye(len(columns))
    return np.asarray(np.linalg.cholesky(products).diagonal() ** 2)


def find_repeats(columns: dict[str, Floats]) -> dict[str, list[str]]:
    """Each column that is an exact weighted sum of earlier ones, with those."""
    few = a_few_rows(list(columns.values()))
    if few is not None and unexplained_shares(few).min() > EXACT**2:
        return {}
    names, matrix, _ = standardised(columns)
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


def find_marks(numbers: dict[str, Floats], categories: dict[str, Ints]) -> dict[str, str]:
    """Each 0/1 column that only marks some levels of one of these categories, with that one."""
    marks = {
        name: values.astype(np.intp)
        for name, values in numbers.items()
        if categories and np.isin(values[:30], (0, 1)).all() and np.isin(values, (0, 1)).all()
    }
    found = find_nested(categories | marks, categories) if marks else {}
    return {name: category for name, category in found.items() if name in marks}


def standardised(columns: dict[str, Floats]) -> tuple[list[str], Floats, Mask]:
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
