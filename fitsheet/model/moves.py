"""Changing one input in real rows, and with it whatever cannot stay still."""

from dataclasses import dataclass
from functools import cache
from typing import cast

import numpy as np

from fitsheet.data.inputs import OPERATIONS, Derived, Input, input_values, sources
from fitsheet.data.split import thin
from fitsheet.data.values import Labels, Numbers, Values, labels, numbers, places
from fitsheet.model.overlap import Overlap
from fitsheet.model.what_if import Probe
from mlcore.types import Floats, Ints

ROWS_MOVED, FEWEST_WHOLE_ROWS = 400, 30


@dataclass(frozen=True)
class Change:
    """From one value to another: numbers, or positions among labels. With no start, by `end`."""

    input: Input
    start: float | None
    end: float
    together: bool = False  # the inputs that overlap with it move too


def levers(inputs: tuple[Input, ...]) -> dict[Input, tuple[Input, ...]]:
    """What can be changed, each with the inputs that follow it: an area follows its sides."""

    def stands_alone(item: Input) -> bool:
        if not isinstance(item, Derived) or OPERATIONS[item.operation].levels:
            return True
        return not set(item.columns) & set(sources(*(i for i in inputs if i != item)))

    found: dict[Input, tuple[Input, ...]] = {}
    for item in inputs:
        for lever in (item,) if stands_alone(item) else sources(item):
            found[lever] = (*found.get(lever, ()), item)
    return found


class Moves:
    def __init__(self, probe: Probe) -> None:
        self.dataset, self.sample = probe.dataset, probe.sample
        self.levers = levers(self.dataset.inputs)
        every = cast("dict[Input, Values]", probe.columns) | dict(self.dataset.values)
        self.values = {lever: every[lever] for lever in self.levers}
        self.sampled = {lever: found.take(self.sample) for lever, found in self.values.items()}
        times = self.dataset.times
        self.overlap = Overlap(self.sampled, None if times is None else times[self.sample])
        self._slopes, self._bound = cache(self.overlap.slopes), cache(self.overlap.bound)
        self.plain_changes: dict[Input, Change] = {}
        whole = np.ones(len(self.sample), dtype=bool)
        for found in self.sampled.values():
            if isinstance(found, Numbers) and found.blank is not None:
                whole &= ~found.blank
        # An estimated blank would move with the other inputs, so whole rows are asked if there are any.
        usable = self.sample[whole] if whole.sum() >= FEWEST_WHOLE_ROWS else self.sample
        self.rows = thin(usable, ROWS_MOVED)
        self.here = {item: found.take(self.rows) for item, found in every.items()}

    def along(self, lever: Input, together: bool = False) -> tuple[Input, ...]:
        return (*self._slopes(lever, together), *self._bound(lever))

    def usual(self, lever: Input) -> Floats | None:
        """In each of the table's rows, what the inputs that overlap with it lead one to expect."""
        partners = self.overlap.partners(lever)
        if not partners or self.along(lever):
            return None
        columns = np.column_stack([places(self.values[item]) for item in (lever, *partners)])
        means = np.nanmean(columns[self.sample], axis=0)
        centred = np.nan_to_num(columns - means)
        weights = np.linalg.lstsq(centred[self.sample, 1:], centred[self.sample, 0])[0]
        return np.asarray(means[0] + centred[:, 1:] @ weights)

    def shares(self, change: Change) -> Floats:
        """How much each of `rows` counts: most, those that could be at either end of the change."""
        weights: Floats = np.ones(len(self.rows))
        if change.start is None:  # no row is taken past the known values, if any can stay within
            known, after = places(self.sampled[change.input]), self.ends(change)[1]
            within = np.asarray((np.nanmin(known) <= after) & (after <= np.nanmax(known)))
            weights = within.astype(float) if within.any() else weights
        elif isinstance(self.values[change.input], Labels):
            either = self.overlap.either(change.input, change.start, change.end)
            weights = weights if either is None else either[np.isin(self.sample, self.rows)]
        return np.asarray(weights / weights.sum())

    def ends(self, change: Change) -> tuple[Floats | float, Floats | float]:
        if change.start is not None:
            return change.start, change.end
        own = places(self.here[change.input])
        if (blank := self.here[change.input].blank) is not None:
            own = np.where(blank, np.nanmedian(places(self.sampled[change.input])), own)
        return own, own + change.end

    def moved(self, lever: Input, to: Floats | float, together: bool) -> dict[Input, Values]:
        """The values that change in `rows` when `lever` is set so."""
        own, to, moved = self.here[lever], np.full(len(self.rows), to, float), dict[Input, Values]()
        if isinstance(own, Labels):
            moved[lever] = labels(to.astype(np.intp), own.names, own.in_order)
        else:
            moved[lever] = numbers(to, str(lever))
            for other, slope in self._slopes(lever, together).items():
                shifted = places(self.here[other]) + slope * np.nan_to_num(to - own.array)
                moved[other] = numbers(shifted, str(other))
        if bound := self._bound(lever):
            alike = _rows_with(places(self.sampled[lever]), to)
            moved |= {other: self.sampled[other].take(alike) for other in bound}
        columns = cast("dict[str, Values]", self.here | moved)
        followers = (item for name in moved for item in self.levers[name] if item not in moved)
        return moved | {item: input_values(item, columns) for item in followers}


def _rows_with(known: Floats, wanted: Floats) -> Ints:
    """For each wanted value, one of the rows that have it, or else the next value up."""
    order = np.argsort(known, kind="stable")[: np.count_nonzero(~np.isnan(known))]
    first, last = (known[order].searchsorted(wanted, side) for side in ("left", "right"))
    drawn = first + (np.random.default_rng(0).random(len(wanted)) * (last - first)).astype(np.intp)
    return np.asarray(order[drawn.clip(max=len(order) - 1)])
