"""Seeded ways to set rows aside: at random, class by class, by whole groups, or by time."""

import numpy as np

from mlcore.types import Floats, Ints, Mask


def hold_out(m: int, share: float, seed: int, strata: Ints | None = None) -> Mask:
    """True for the held-out rows. With `strata`, each class gives its share and keeps a row."""
    rng, held = np.random.default_rng(seed), np.zeros(m, dtype=bool)
    if strata is None:
        held[rng.choice(m, min(max(round(share * m), 1), m - 1), replace=False, shuffle=False)] = 1
        return held
    for stratum in np.flatnonzero(np.bincount(strata)):
        rows = np.flatnonzero(strata == stratum)
        size = min(round(share * len(rows)), len(rows) - 1)
        held[rng.choice(rows, size, replace=False, shuffle=False)] = True
    return held


def hold_out_groups(groups: Ints, share: float, seed: int) -> Mask:
    """Whole groups, in random order, as near to the share as they come. One group always stays."""
    sizes = np.bincount(groups)
    order = np.random.default_rng(seed).permutation(np.flatnonzero(sizes))
    taken = np.abs(np.cumsum(sizes[order[:-1]]) - share * len(groups)).argmin() + 1
    return np.isin(groups, order[:taken])


def hold_out_latest(times: Floats, share: float) -> Mask:
    """The latest rows, as near to the share as they come with no moment on both sides."""
    moments, sizes = np.unique(times, return_counts=True)
    later = len(times) - np.cumsum(sizes[:-1])
    held: Mask = times > moments[np.abs(later - share * len(times)).argmin()]
    return held


def folds(m: int, k: int, seed: int, strata: Ints | None = None) -> Ints:
    """The fold of each row. Rows are shuffled and dealt out in turn, class after class."""
    order = np.random.default_rng(seed).permutation(m)
    if strata is not None:
        order = order[np.argsort(strata[order], kind="stable")]
    fold = np.empty(m, dtype=np.intp)
    fold[order] = np.arange(m) % k
    return fold


def group_folds(groups: Ints, k: int, seed: int) -> Ints:
    present, group = np.unique(groups, return_inverse=True)
    return folds(len(present), min(k, len(present)), seed)[group]


def forward_folds(times: Floats, k: int) -> Ints:
    """Stretches of time: −1 for the earlier half, which only ever trains, then 0 to k − 1."""
    edges = np.unique(np.quantile(times, np.linspace(0.5, 1, k + 1)[:-1], method="lower"))
    edges = edges[edges < times.max()]
    return np.searchsorted(edges if len(edges) else [times.min()], times, side="left") - 1
