"""Numbers that stand for a blank, such as 99 on a scale of 1 to 5."""

import re

import numpy as np

from fitsheet.tables.table import PLACEHOLDERS
from mlcore.types import Floats, Ints

# All nines, or the neighbours that surveys use for "refused" and "does not apply".
NINES = re.compile(r"-9|-?99+(\.9+)?|-99+00|-[09]\.99+")
NEIGHBOURS = re.compile(r"-?(9+[678]|77+|88+)|-[78]")
MOST_CODES = 4


def blank_codes(values: Floats) -> tuple[float, ...]:
    """The repeated codes that lie far beyond the column's other values."""
    low, high = np.fmin.reduce(values, initial=0), np.fmax.reduce(values, initial=0)
    if not (_looks_like_code(low) or _looks_like_code(high)):
        return ()
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    below, above = _run_of_codes(distinct, -1), _run_of_codes(distinct[::-1], 1)
    # A real value may look like a code, so the longest runs that stand apart are taken.
    trials = [(b, a) for b in range(below + 1) for a in range(above + 1) if 0 < a + b < len(counts)]
    for first, last in sorted(trials, key=sum, reverse=True):
        is_code = np.ones(len(distinct), bool)
        is_code[first : len(distinct) - last] = False
        sides = (is_code & (distinct < 0), is_code & (distinct > 0))
        real, rows = distinct[~is_code], int(counts[~is_code].sum())
        if all(_stands_apart(distinct[s], counts[s], real, rows) for s in sides if s.any()):
            return tuple(distinct[is_code].tolist())
    return ()


def _looks_like_code(value: float) -> bool:
    return bool(NINES.fullmatch(f"{value:.12g}") or NEIGHBOURS.fullmatch(f"{value:.12g}"))


def _run_of_codes(from_the_end: Floats, sign: int) -> int:
    is_code = [v * sign > 0 and _looks_like_code(v) for v in from_the_end[:MOST_CODES]]
    return [*is_code, False].index(False)


def _stands_apart(codes: Floats, counts: Ints, real: Floats, rows: int) -> bool:
    repeats, nearest = counts.sum(), codes[np.abs(codes).argmin()]
    gap, spread = np.abs(real - nearest).min(), real[-1] - real[0]
    if nearest in PLACEHOLDERS and gap > abs(nearest) / 2:
        return True
    if repeats < 2 or len(real) < 2 or (len(real) == 2 and repeats > rows):
        return False
    if not any(NINES.fullmatch(f"{code:.12g}") for code in codes):
        return bool(gap > 5 * spread)
    if nearest < 0 <= real[0]:  # among amounts that are never negative
        return True
    if np.mean(real % 10 == 9) > 0.5:  # prices such as 19, 29 and 99
        return False
    is_spike = repeats > max(2, 2 * rows / len(real)) and gap > 5 * np.diff(real).max()
    return bool(gap > spread or (is_spike and gap > spread / 2))
