"""What a change in one input is worth: made on real rows, and averaged over them."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import cast

import numpy as np
from scipy.special import stdtr, stdtrit

from fitsheet.data.inputs import OPERATIONS, Derived, Input, input_values, sources
from fitsheet.data.split import thin
from fitsheet.data.values import Labels, Numbers, Values, labels, numbers
from fitsheet.model.model import Model
from fitsheet.model.overlap import Overlap
from fitsheet.model.what_if import Probe
from mlcore.types import Floats, Ints

ROWS_AVERAGED, FEWEST_WHOLE_ROWS = 400, 30
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(8)


@dataclass(frozen=True)
class Change:
    """From one value to another: numbers, or positions among labels. With no start, by `end`."""

    input: Input
    start: float | None
    end: float


@dataclass(frozen=True, eq=False)
class Effect:
    """In the target's units, or as a change in the chance of the class `towards`."""

    change: Change
    along: tuple[Input, ...]  # what cannot stay still, and so moves too
    size: float
    low: float  # the 95% interval; NaN where the model has none
    high: float
    p_value: float
    towards: str | None
    scores: tuple[Floats, Floats]  # the mean row's, before and after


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


class Worth:
    def __init__(self, model: Model, probe: Probe) -> None:
        self.model, self.dataset = model, probe.dataset
        self.levers = levers(self.dataset.inputs)
        every: dict[Input, Values] = {**probe.columns, **self.dataset.values}  # type: ignore[dict-item]
        self.values = {lever: every[lever] for lever in self.levers}
        self.sample = probe.sample
        self.sampled = {lever: found.take(self.sample) for lever, found in self.values.items()}
        self.overlap = Overlap(self.sampled, self.dataset.times is not None)
        whole = np.ones(len(self.sample), dtype=bool)
        for found in self.sampled.values():
            if isinstance(found, Numbers) and found.blank is not None:
                whole &= ~found.blank
        # An estimated blank would move with the other inputs, so whole rows are asked if there are any.
        usable = self.sample[whole] if whole.sum() >= FEWEST_WHOLE_ROWS else self.sample
        self.rows = thin(usable, ROWS_AVERAGED)
        self._here = {item: found.take(self.rows) for item, found in every.items()}

    @cached_property
    def _matrix(self) -> Floats:
        return self.model.design.apply(self.dataset.values, self.rows)

    @cached_property
    def _scores(self) -> Floats:
        return self._matrix @ self.model.theta

    def along(self, lever: Input) -> tuple[Input, ...]:
        return (*self._slopes(lever), *self.overlap.bound(lever))

    def _slopes(self, lever: Input) -> dict[Input, float]:
        return self.overlap.slopes(lever) if isinstance(self.values[lever], Numbers) else {}

    def _moved(self, lever: Input, to: Floats) -> dict[Input, Values]:
        """The rows with `lever` set to these values, and what cannot stay still moved with it."""
        own, moved = self._here[lever], dict[Input, Values]()
        if isinstance(own, Labels):
            moved[lever] = labels(to.astype(np.intp), own.names, own.in_order)
        else:
            moved[lever] = numbers(to, str(lever))
            for other, slope in self._slopes(lever).items():
                shifted = places(self._here[other]) + slope * np.nan_to_num(to - own.array)
                moved[other] = numbers(shifted, str(other))
        if bound := self.overlap.bound(lever):
            alike = _rows_with(places(self.sampled[lever]), to)
            moved |= {other: self.sampled[other].take(alike) for other in bound}
        columns = cast("dict[str, Values]", {**self._here, **moved})
        followers = (item for name in moved for item in self.levers[name] if item not in moved)
        return moved | {item: input_values(item, columns) for item in followers}

    def _changed(self, lever: Input, to: Floats | float) -> tuple[Ints, Floats, Floats]:
        """The design's columns that change, by how much in each row, and the rows' new scores."""
        moved, design = self._moved(lever, np.full(len(self.rows), to, float)), self.model.design
        touched = [
            (term, block)
            for term, block in design.blocks
            if any(item in moved for inputs in dict.fromkeys(term.behind) for item in inputs)
        ]
        columns = np.array([k for _, at in touched for k in range(at.start, at.stop)], np.intp)
        part = replace(design, terms=tuple(term for term, _ in touched))
        X = part.apply(self._here | moved, np.arange(len(self.rows)))[:, 1:]
        shift = X - self._matrix[:, columns]
        return columns, shift, self._scores + shift @ self.model.theta[columns]

    def average(self, lever: Input, to: float) -> Floats:
        """The mean prediction, or the mean chances, if every row had this value."""
        return np.asarray(self.model.outcome.to_units(self._changed(lever, to)[2]).mean(axis=0))

    def sway(self, lever: Input) -> float:
        """How far the scores move when the rows trade their values of it."""
        traded = np.random.default_rng(0).permutation(places(self._here[lever]))
        return float(np.square(self._changed(lever, traded)[2] - self._scores).mean())

    def margin(self, lever: Input, to: float, output: int) -> float:
        """Half the width of that mean's 95% interval."""
        columns, shift, scores = self._changed(lever, to)
        slopes = self._gradient(scores, output) / len(scores)
        combination = self._matrix.T @ slopes
        combination[columns] += shift.T @ slopes
        return self._error(combination) * float(stdtrit(self._freedom(combination), 0.975))

    def _ends(self, change: Change) -> tuple[Floats | float, Floats | float]:
        if change.start is not None:
            return change.start, change.end
        own, known = places(self._here[change.input]), places(self.sampled[change.input])
        own = np.where(np.isnan(own), np.nanmedian(known), own)
        # As far as the step allows, no row is taken past the known values.
        low, high = np.nanmin(known) - min(change.end, 0), np.nanmax(known) - max(change.end, 0)
        start = own.clip(low, high) if low <= high else own
        return start, start + change.end

    def of(self, change: Change) -> Effect:
        lever, outcome = change.input, self.model.outcome
        (columns, first, before), (_, second, after) = (
            self._changed(lever, end) for end in self._ends(change)
        )
        sizes = (outcome.to_units(after) - outcome.to_units(before)).mean(axis=0)
        output = int(sizes.argmax())
        # With each row's mean slope between its two scores, the effect is linear in the weights.
        slopes = sum(
            weight / 2 * self._gradient(before + (after - before) * (node + 1) / 2, output)
            for node, weight in zip(_NODES, _WEIGHTS, strict=True)
        )
        combination = np.zeros_like(self.model.theta)
        combination[columns] = (second - first).T @ slopes / len(before)
        size, error = float(sizes[output]), self._error(combination)
        classes = outcome.target.classes
        picked_from = len(classes) if len(classes) > 2 else 1  # the class that gains most is named
        ratio = (
            abs(np.vdot(combination, self.model.theta)) / error if error else math.inf * abs(size)
        )
        freedom = self._freedom(combination)
        p_value = 2 * picked_from * float(stdtr(freedom, -ratio)) if error or size else 1.0
        margin = error * float(stdtrit(freedom, 1 - 0.025 / picked_from))
        most = 1 if classes else math.inf
        low_end, high_end = np.clip([size - margin, size + margin], -most, most).tolist()
        towards = classes[output if len(classes) > 2 else 1] if classes else None
        along, scores = self.along(lever), (before.mean(axis=0), after.mean(axis=0))
        return Effect(change, along, size, low_end, high_end, min(p_value, 1.0), towards, scores)

    def _gradient(self, scores: Floats, output: int) -> Floats:
        """Of one output's prediction or chance in each row, by each of the row's scores."""
        to_units = self.model.outcome.to_units
        if scores.shape[1] > 1:  # softmax: ∂pₖ/∂zⱼ = pₖ(δₖⱼ − pⱼ)
            chances = to_units(scores)
            return np.asarray(chances[:, [output]] * (np.eye(scores.shape[1])[output] - chances))
        step = 1e-5 * np.maximum(np.abs(scores), 1)
        return np.asarray((to_units(scores + step) - to_units(scores - step)) / (2 * step))

    def _freedom(self, combination: Floats) -> float:
        if (spread := self.model.covariance) is None:
            return math.inf
        return spread.freedoms(np.abs(combination).sum(axis=1)[None]).item()

    def _error(self, combination: Floats) -> float:
        """The standard error of the sum of combination × theta."""
        if (spread := self.model.covariance) is None:
            return math.nan
        return spread.noise * float(np.linalg.norm(combination.ravel() @ spread.honest_root))


def places(values: Values) -> Floats:
    """Numbers as they are, and labels by their position."""
    return values.array if isinstance(values, Numbers) else values.codes.astype(float)


def _rows_with(known: Floats, wanted: Floats) -> Ints:
    """For each wanted value, one of the rows that have it, or else the next value up."""
    order = np.argsort(known, kind="stable")[: np.count_nonzero(~np.isnan(known))]
    first, last = (known[order].searchsorted(wanted, side) for side in ("left", "right"))
    drawn = first + (np.random.default_rng(0).random(len(wanted)) * (last - first)).astype(np.intp)
    return np.asarray(order[drawn.clip(max=len(order) - 1)])
