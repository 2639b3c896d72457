"""A date's month or weekday as an input, where the target plainly follows it."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from fitsheet.data.inputs import Derived, input_values
from fitsheet.data.values import Labels, Numbers, Values, places
from mlcore.types import Floats, Ints

# Over less than a cycle and a half, a season cannot be told from a trend.
SHORTEST_SPANS = {"month": 1.5 * 365, "weekday": 28}  # days
EVIDENCE, LEAST_SHARE = 0.001, 0.05  # a season must be both certain and this share of what is left


def find_seasons(name: str, inputs: Mapping[str, Values], truth: Floats) -> Iterator[Derived]:
    """For the date column `name`, among `inputs`. `truth` has a column, or one for each class."""
    dates = inputs[name]
    assert isinstance(dates, Numbers)
    rows = np.flatnonzero(~np.isnan(dates.array))
    days, truth = dates.array[rows], truth[rows]
    for operation, span in SHORTEST_SPANS.items():
        if len(rows) and np.ptp(days) >= span:
            season = Derived(operation, (name,))
            levels = input_values(season, {name: Numbers(days)})
            assert isinstance(levels, Labels)
            codes = np.unique(levels.codes, return_inverse=True)[1]
            if _explains(codes, days, truth) and not any(
                _follows(other.take(rows), codes) for other in inputs.values()
            ):
                yield season


def _explains(codes: Ints, days: Floats, truth: Floats) -> bool:
    """An F test of the levels, beyond a straight trend. Rows of one day err together, so count once."""
    means = pd.DataFrame(np.column_stack([codes, truth])).groupby(np.floor(days)).mean()
    days, codes, truth = means.index.to_numpy(), means[0].to_numpy(np.intp), means.to_numpy()[:, 1:]
    added, spare = codes.max(), len(codes) - codes.max() - 2
    if not added or spare < 5:
        return False
    trend = (days - days.mean()) / days.std()
    _, left = misses = [
        truth - basis @ np.linalg.lstsq(basis, truth)[0]
        for basis in (np.vander(trend, 2), np.column_stack([trend, np.eye(added + 1)[codes]]))
    ]
    before, after = (float(np.vdot(each, each)) for each in misses)
    if before <= 1e-18 * (truth**2).sum() or after > (1 - LEAST_SHARE) * before:
        return False
    ratio = (before - after) / added / max(after / spare, 1e-18 * before)
    # Neighbours that err together are worth fewer rows: at the least, one for each run of a level.
    alike, run = (
        np.vdot(left[1:], left[:-1]) / (after or 1),
        len(codes) / (1 + (np.diff(codes) != 0).sum()),
    )
    ratio /= np.clip((1 + alike) / max(1 - alike, 1e-9), 1, run)
    return bool(fdtrc(added, spare, ratio) < EVIDENCE)


def _follows(values: Values, codes: Ints) -> bool:
    """Whether a column has one value for each level, as a quarter has: the two would be redundant."""
    own = places(values)
    firsts = np.unique(codes, return_index=True)[1]
    return bool((own == own[firsts][codes]).all())
