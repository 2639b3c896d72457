"""Numbers so far from all the others that they were most likely mistyped."""

from collections import Counter

import numpy as np
import pandas as pd

from fitsheet.data.identifiers import may_be_id_name
from fitsheet.data.split import thin
from fitsheet.data.values import Labels, Numbers, Values
from fitsheet.tables import Table
from mlcore.types import Floats, Ints

FEWEST_ROWS, MOST_SLIPS, MOST_SHARE = 12, 25, 0.06
GAP = 5  # times as far from the middle as every other value
TAIL_ROWS, TAIL_CHANCE = 30, 1e-4  # how rarely a tail like the column's own leaves such a gap
OFF_BY, OFF_BY_SPREADS = 25, 7  # times what the rest of its row suggests, and standard deviations
FITTED_ROWS, FITTED_COLUMNS = 1_500, 40
_NONE = np.zeros(0, dtype=np.intp)


def _most(rows: int) -> int:
    return min(max(int(MOST_SHARE * rows), min(rows // 10, 5)), MOST_SLIPS)


def middle_if_far_flung(values: Floats) -> float | None:
    """Their median, where some lie far enough from it to be worth a closer look."""
    sample = np.sort(values[:: len(values) // 300 + 1])
    if (count := int(sample.searchsorted(np.inf))) < FEWEST_ROWS:  # blanks sort last
        return None
    low, middle, high = sample[[count // 10, count // 2, count - 1 - count // 10]].tolist()
    reach = GAP * max(middle - low, high - middle)
    near = np.fmax.reduce(values) - middle <= reach >= middle - np.fmin.reduce(values)
    return None if near else middle


def wild_values(values: Floats) -> Ints:
    """The positions of the few values beyond a gap that no long tail would leave.

    In a long tail the k-th gap between the logs of the largest values, times k, is exponential
    with one mean (Rényi). The gaps below it give that mean (Hill).
    """
    if (middle := middle_if_far_flung(values)) is None:
        return _NONE
    sizes = np.nan_to_num(np.abs(values - middle))
    # Among mostly equal values, such as zeros, only the others say what the usual size is.
    if (unequal := int(np.count_nonzero(sizes))) < FEWEST_ROWS - 2:
        return _NONE
    most = _most(unequal)
    top = np.argpartition(-sizes, (kept := min(most + TAIL_ROWS, unequal * 2 // 3)))[: kept + 1]
    top = top[np.argsort(-sizes[top])]
    gaps = -np.diff(np.log(sizes[top]))
    for slips in np.flatnonzero(gaps[:most] > np.log(GAP))[::-1] + 1:
        below = gaps[slips:]
        if scatter := float(below @ np.arange(1, len(below) + 1)):
            chance = (1 + slips * gaps[slips - 1] / scatter) ** -len(below)
            if chance < TAIL_CHANCE or gaps[slips - 1] > np.log(10 * GAP):
                return np.sort(top[:slips])
    return _NONE


def _off_for_their_rows(y: Floats, others: list[Floats]) -> Ints:
    """A small value times 100 can hide among large ones, but not from the rest of its own row."""
    if len(y) < 3 * FEWEST_ROWS or y.min() <= 0 or y.max() < OFF_BY / 5 * np.median(y):
        return _NONE
    sample, logs = thin(np.arange(len(y)), FITTED_ROWS), np.log(y)
    columns = [np.ones(len(y))]
    for values in others[: min(FITTED_COLUMNS, len(sample) // 10)]:
        if len(present := np.sort(values[sample][~np.isnan(values[sample])])):
            ranks = present.searchsorted(np.nan_to_num(values, nan=present[len(present) // 2]))
            columns.append(ranks / len(present))
    X = np.column_stack(columns)
    for _ in range(2):  # the second fit is without the rows that the first missed most
        misses = logs - X @ np.linalg.lstsq(X[sample], logs[sample])[0]
        spread = 1.48 * np.median(np.abs(misses - np.median(misses)))
        sample = sample[np.abs(misses[sample] - np.median(misses)) <= 4 * spread]
    found = np.flatnonzero(misses > max(np.log(OFF_BY), OFF_BY_SPREADS * spread))
    # Slips stand apart. The top of a tail has other rows close behind it.
    behind = np.count_nonzero(misses > misses[found].min(initial=np.inf) - np.log(3))
    return found if behind == len(found) <= _most(len(y)) else _NONE


def find_slips(table: Table, target: str, truth: Values, rows: Ints) -> dict[str, Ints]:
    """For each column that has any, the rows among these where it looks mistyped.

    A row that is extreme in two columns is a giant, and rows that share a kind are that kind.
    """
    columns = {
        name: table.frame[name].to_numpy(float)[rows]
        for name, column in table.columns.items()
        if column.kind == "number"
        and not column.housekeeping
        and (isinstance(truth, Numbers) if name == target else not may_be_id_name(name))
    }
    with np.errstate(all="ignore"):
        wild = {name: wild_values(values) for name, values in columns.items()}
        if target in columns:
            others = [values for name, values in columns.items() if name != target]
            wild[target] = np.union1d(wild[target], _off_for_their_rows(columns[target], others))
    times = Counter(row for found in wild.values() for row in found.tolist())
    slips = {}
    for name, found in wild.items():
        lone = [row for row in found.tolist() if times[row] == 1]
        lone = [row for row in lone if not _is_giant(columns, name, target, row)]
        if lone and not _share_a_kind(table, name, truth, rows, rows[lone]):
            slips[name] = rows[lone]
    return slips


def _is_giant(columns: dict[str, Floats], name: str, target: str, row: int) -> bool:
    """Whether the target and an input are both far out there, if only one beyond a gap."""
    partners = columns.keys() - {name} if name == target else columns.keys() & {target}
    for other in partners:
        if np.isfinite(values := columns[other])[row]:
            sizes = np.abs(values - np.nanmedian(values))
            if sizes[row] > 3 * np.nanquantile(sizes, 0.9) > 0:
                return True
    return False


def _share_a_kind(table: Table, name: str, truth: Values, rows: Ints, wild: Ints) -> bool:
    """Whether they all have one rare class, or are most of the rows with some label or flag."""
    if isinstance(truth, Labels):
        shares = np.bincount(truth.codes[rows]) / len(rows)
        if shares[truth.codes[wild]].prod() < 0.1 and not np.ptp(truth.codes[wild]):
            return True
    if len(wild) < 2:
        return False
    own = table.frame.iloc[wild].drop(columns=name)
    alike = own.columns[own.nunique(dropna=False) == 1]
    return any(
        0 < np.count_nonzero(pd.Series(table.frame[other] == own[other].iloc[0])) <= 2 * len(wild)
        for other in alike
    )
