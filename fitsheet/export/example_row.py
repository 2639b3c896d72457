"""A typical row, worked out from what a model remembers of its training rows."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from fitsheet.data.inputs import BLANK, OPERATIONS, Derived, sources
from fitsheet.model.design import OTHER, Category, Design
from fitsheet.model.model import Model
from mlcore.types import Floats

_ROUND = np.array(
    [float(f"{digits}e{power}") for power in range(-8, 11) for digits in range(100, 1000)]
)
_ROUND = _ROUND[np.abs(np.log(_ROUND)).argsort()]
_DAYS = np.arange(61.0, 73_051)  # March 1900 to 2099
# In order of preference, since the first of equally good values is taken.
_CANDIDATES = {
    "number": np.append(_ROUND, -_ROUND),
    "date": _DAYS[np.abs(_DAYS - 45_474).argsort()],
}


def example_row(model: Model) -> dict[str, float | str]:
    """A value for each source column; a date is its count of days."""
    design = model.design
    numbers = {
        item: _typical(design, position)
        for position, item in enumerate(design.numeric)
        if isinstance(item, str)
    }
    levels = {c.source: _commonest(c) for c in design.categories if isinstance(c.source, str)}
    # A column that only feeds derived inputs left no summary, so it is chosen to make those typical:
    # first together with its partner, which gives a product two like factors, and then alone.
    unknown = [name for name in model.columns if name not in numbers and name not in levels]
    numbers |= dict.fromkeys(unknown, 1.0)
    derived = [item for item in model.spec.inputs or () if isinstance(item, Derived)]
    partners = [[name for name in item.columns if name in unknown] for item in derived]
    for names in [*(pair for pair in partners if len(pair) > 1), *([name] for name in unknown)]:
        candidates = _CANDIDATES[model.columns[names[0]].kind]
        trial = {**numbers, **dict.fromkeys(names, candidates)}
        affected = [item for item in derived if set(names) & set(sources(item))]
        best = candidates[_oddness(design, affected, trial).argmin()]
        numbers |= dict.fromkeys(names, float(best))
    return {name: levels[name] if name in levels else numbers[name] for name in model.columns}


def _typical(design: Design, position: int) -> float:
    summary = design.summary
    low, high, mean, sigma = (
        float(part[position]) for part in (summary.low, summary.high, summary.mean, summary.sigma)
    )
    # Only a column of two values spreads this widely, and its mean is neither of them.
    if not sigma or math.isclose(sigma * sigma, (mean - low) * (high - mean)):
        return low if mean - low <= high - mean else high
    places = 1 - math.floor(math.log10(sigma))
    if low.is_integer() and high.is_integer() and high - low > 1:
        places = min(places, 0)
    return min(max(round(mean, places), low), high)


def _commonest(category: Category) -> str:
    shares = dict(zip(category.levels, category.shares, strict=True))
    return max(shares, key=lambda level: (level not in (BLANK, OTHER), shares[level]))


def _oddness(design: Design, items: Sequence[Derived], row: Mapping[str, object]) -> Floats:
    """Squared z-scores of numbers, plus 1 for each level that is not the commonest."""
    total: Floats = np.zeros(1)
    for item in items:
        operation = OPERATIONS[item.operation]
        with np.errstate(all="ignore"):
            value = np.asarray(operation.compute(*(row[name] for name in item.columns)))
            if operation.levels:
                level = _commonest(next(c for c in design.categories if c.source == item))
                total = total + (np.array(operation.levels)[value] != level)
            else:
                at = design.numeric.index(item)
                total = (
                    total
                    + ((value - design.summary.mean[at]) / (design.summary.sigma[at] or 1)) ** 2
                )
    return np.nan_to_num(total, nan=np.inf)
