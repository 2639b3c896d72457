"""Feature scaling: every method is (x − centre) / scale, learned from training rows."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from mlcore.types import Floats

Scaling = Literal["zscore", "mean", "minmax", "max", "none"]


@dataclass(frozen=True, eq=False)
class Summary:
    """Each column's smallest and largest value, mean, and population standard deviation."""

    low: Floats
    high: Floats
    mean: Floats
    sigma: Floats


SCALINGS: dict[Scaling, Callable[[Summary], tuple[Floats, Floats]]] = {
    "zscore": lambda s: (s.mean, s.sigma),
    "mean": lambda s: (s.mean, s.high - s.low),
    "minmax": lambda s: (s.low, s.high - s.low),
    "max": lambda s: (np.zeros_like(s.low), np.maximum(-s.low, s.high)),
    "none": lambda s: (np.zeros_like(s.low), np.ones_like(s.low)),
}


def summarise(columns: Floats, write: Callable[[int], None] = lambda _: None) -> Summary:
    """`write` fills a column just before it is read, so that it is still in the cache."""
    m, n = columns.shape
    low, high, mean, squares = np.empty((4, n))
    for part in _few_at_a_time(columns):
        for position in range(n)[part]:
            write(position)
        block = columns[:, part]
        low[part], high[part] = block.min(axis=0), block.max(axis=0)
        mean[part] = np.where(low[part] == high[part], low[part], block.sum(axis=0) / m)
        centred = block - mean[part]
        squares[part] = np.vecdot(centred.T, centred.T)
    return Summary(low, high, mean, np.sqrt(squares / m))


def summarise_indicators(shares: Floats) -> Summary:
    """For columns of 0 and 1, from the share of ones in each."""
    return Summary(0 * shares, 0 * shares + 1, shares, np.sqrt(shares * (1 - shares)))


def learn_scaling(summary: Summary, method: Scaling) -> tuple[Floats, Floats]:
    """Each column's centre and scale. A column that never varies keeps a scale of 1."""
    centre, scale = SCALINGS[method](summary)
    return centre, np.where(scale > 0, scale, 1.0)


def rescale(columns: Floats, centre: Floats, scale: Floats) -> None:
    """In place."""
    for part in _few_at_a_time(columns):
        block = columns[:, part]
        block -= centre[part]
        block *= 1 / scale[part]  # twice as quick as dividing


def _few_at_a_time(columns: Floats) -> list[slice]:
    """So that every pass over a block of columns finds it in the cache."""
    size = max(1, 100_000 // max(len(columns), 1))
    return [slice(start, start + size) for start in range(0, columns.shape[1], size)]
