"""What a change in one input is worth: made on real rows, and averaged over them."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress

import numpy as np
from scipy.linalg import orth
from scipy.special import stdtr, stdtrit

from fitsheet.data.inputs import Input
from fitsheet.data.values import Labels, places
from fitsheet.model.design import Design
from fitsheet.model.model import Model
from fitsheet.model.moves import Change, Moves
from fitsheet.model.outcomes.number import Number
from fitsheet.model.terms.levels import Levels
from fitsheet.model.terms.polynomial import Polynomial
from mlcore.types import Floats, Ints

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(8)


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


class Worth(Moves):
    def __init__(self, model: Model, moves: Moves) -> None:
        vars(self).update(vars(moves))  # all of a dataset's models share what is known of its rows
        self.model = model
        self._last: tuple[frozenset[Input], Design, Ints, Floats] | None = None

    @cached_property
    def _matrix(self) -> Floats:
        return self.model.design.apply(self.dataset.values, self.rows)

    @cached_property
    def _scores(self) -> Floats:
        return self._matrix @ self.model.theta

    @cached_property
    def used(self) -> set[Input]:
        """The levers that the model responds to."""
        weighted = np.abs(self.model.theta).sum(axis=1) > 0
        inputs = {i for behind in compress(self.model.design.behind, weighted) for i in behind}
        return {lever for lever, followers in self.levers.items() if inputs & set(followers)}

    @cached_property
    def is_straight(self) -> bool:
        """Whether every number's curve is a straight line."""
        terms, design = self.model.design.terms, self.model.design
        plain = all(isinstance(term, Polynomial | Levels) for term in terms)
        own = all(followers == (lever,) for lever, followers in self.levers.items())
        return plain and own and type(self.model.outcome) is Number and design.degrees.max() <= 1

    def _changed(
        self, lever: Input, to: Floats | float, together: bool = False
    ) -> tuple[Ints, Floats, Floats]:
        """The design's columns that change, by how much in each row, and the rows' new scores."""
        moved = self.moved(lever, to, together)
        part, columns, before = self._touched(frozenset(moved))
        shift = part.apply(self.here | moved, np.arange(len(self.rows)))[:, 1:]
        shift -= before
        return columns, shift, self._scores + shift @ self.model.theta[columns]

    def _touched(self, moved: frozenset[Input]) -> tuple[Design, Ints, Floats]:
        """The terms that these inputs are in, with their columns. A curve asks many times over."""
        if (last := self._last) is None or last[0] != moved:
            design = self.model.design
            touched = [
                (term, block)
                for term, block in design.blocks
                if not all(map(moved.isdisjoint, term.behind))
            ]
            columns = np.array([k for _, at in touched for k in range(at.start, at.stop)], np.intp)
            part = replace(design, terms=tuple(term for term, _ in touched))
            last = self._last = moved, part, columns, self._matrix[:, columns]
        return last[1:]

    def average(self, lever: Input, to: Floats | float, together: bool = False) -> Floats:
        """The mean prediction, or the mean chances, if every row had this value."""
        scores = self._changed(lever, to, together)[2]
        return np.asarray(self.model.outcome.to_units(scores).mean(axis=0))

    def sway(self, lever: Input) -> float:
        """How far the scores move when the rows trade their values of it."""
        traded = np.random.default_rng(0).permutation(places(self.here[lever]))
        return float(np.square(self._changed(lever, traded)[2] - self._scores).mean())

    def band(self, lever: Input, to: Floats | float, together: bool) -> tuple[float, float]:
        """That mean, for a model with one output, and half the width of its 95% interval."""
        columns, shift, scores = self._changed(lever, to, together)
        slopes = self._gradient(scores, 0) / len(scores)
        combination = self._matrix.T @ slopes
        combination[columns] += shift.T @ slopes
        margin = self._error(combination) * float(stdtrit(self._freedom(combination), 0.975))
        return float(self.model.outcome.to_units(scores).mean()), margin

    def of(self, change: Change) -> Effect:
        lever, outcome = change.input, self.model.outcome
        (columns, first, before), (_, second, after) = (
            self._changed(lever, end, change.together) for end in self.ends(change)
        )
        shares = self.shares(change)
        sizes = shares @ (outcome.to_units(after) - outcome.to_units(before))
        output = int(np.abs(sizes).argmax())
        # With each row's mean slope between its two scores, the effect is linear in the weights.
        between = before + (after - before) * (_NODES[:, None, None] + 1) / 2
        slopes = self._gradient(between.reshape(-1, before.shape[1]), output)
        slopes = np.tensordot(_WEIGHTS / 2, slopes.reshape(between.shape), 1)
        combination = np.zeros_like(self.model.theta)
        combination[columns] = ((second - first).T * shares) @ slopes
        size, error = float(sizes[output]), self._error(combination)
        classes = outcome.target.classes
        picked_from = len(classes) if len(classes) > 2 else 1  # the class that moves most is named
        ratio = (
            abs(np.vdot(combination, self.model.theta)) / error if error else math.inf * abs(size)
        )
        freedom = self._freedom(combination)
        p_value = 2 * picked_from * float(stdtr(freedom, -ratio)) if error or size else 1.0
        margin = error * float(stdtrit(freedom, 1 - 0.025 / picked_from))
        most = 1 if classes else math.inf
        ends = (size - margin, size + margin) if len(columns) else self._unseen(change, output)
        low_end, high_end = np.clip(ends, -most, most).tolist()
        towards = classes[output if len(classes) > 2 else 1] if classes else None
        along, scores = (
            self.along(lever, change.together),
            (shares @ before, shares @ after),
        )
        return Effect(change, along, size, low_end, high_end, min(p_value, 1.0), towards, scores)

    @cached_property
    def _left_over(self) -> tuple[Floats, Floats]:
        """The sample's misses, and orthonormal columns for the inputs that are in the model."""
        model, y = self.model, self.dataset.y[self.sample]
        predicted = model.outcome.to_units(model.scores_on(self.dataset.values, self.sample))
        several = predicted.shape[1] > 1
        actual = y[:, None] == np.arange(predicted.shape[1]) if several else y[:, None]
        bases = [basis for item, basis in self.overlap.bases.items() if item in self.used]
        return actual - predicted, orth(np.hstack([np.ones((len(y), 1)), *bases]))

    def _unseen(self, change: Change, output: int) -> tuple[float, float]:
        """For an input that the model dropped: how large an effect could hide in its misses.

        They are regressed on the input, with White's standard error, and the interval takes in 0.
        """
        (misses, known), values = self._left_over, self.sampled[change.input]
        own = places(values)
        if isinstance(values, Labels):
            columns, contrast = np.column_stack([own == change.end, own == change.start]), [1.0, -1]
        else:
            columns = np.nan_to_num(own - np.nanmean(own))[:, None]
            contrast = [change.end - (change.start or 0)]
        apart, freedom = columns - known @ (known.T @ columns), len(own) - known.shape[1] - 1
        if freedom < 1 or np.abs(apart).max() <= 1e-8 * np.abs(columns).max():
            return math.nan, math.nan
        parts = contrast @ np.linalg.pinv(apart, rtol=1e-8) * misses[:, output]
        margin = np.sqrt(parts @ parts * len(own) / freedom) * stdtrit(freedom, 0.975)
        return min(parts.sum() - margin, 0), max(parts.sum() + margin, 0)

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
