"""Values so far from all the others that they may be mistyped."""

import numpy as np

from fitsheet.data.dataset import Dataset
from fitsheet.data.values import Numbers
from mlcore.types import Floats, Ints

MOST_WILD, FEWEST_ROWS = 3, 12
# How many times further out than every other row. A long tail rarely leaves such a gap.
MISS_GAP, INPUT_GAP = 5, 10


def beyond_gap(sizes: Floats, gap: float) -> Ints:
    """The positions of the largest few sizes, if they are `gap` times all the rest."""
    most = min(MOST_WILD, len(sizes) // FEWEST_ROWS)
    if not most:
        return np.zeros(0, dtype=np.intp)
    top = np.argpartition(-sizes, most)[: most + 1]
    top = top[np.argsort(-sizes[top])]
    wide = (sizes[top[:-1]] > gap * sizes[top[1:]]) & (sizes[top[1:]] > 0)
    return np.sort(top[: np.flatnonzero(wide).max(initial=-1) + 1])


def wild_values(values: Floats) -> Ints:
    """Among mostly equal values, such as zeros, the few others say nothing about the usual size."""
    sample = values[:: len(values) // 1_000 + 1]
    if not len(sample := sample[~np.isnan(sample)]):
        return np.zeros(0, dtype=np.intp)
    sizes = np.nan_to_num(np.abs(values - np.median(sample)))
    return beyond_gap(sizes * (np.count_nonzero(sizes) >= FEWEST_ROWS), INPUT_GAP)


def wild_inputs(dataset: Dataset) -> dict[str, Ints]:
    """For each column of numbers that has any, the rows far from all the others."""
    used = dataset.used
    found = {
        name: used[wild_values(values.array[used])]
        for name, values in dataset.values.items()
        if isinstance(name, str) and isinstance(values, Numbers)
    }
    return {name: rows for name, rows in found.items() if len(rows)}
