"""Inputs that say much the same, and those that cannot move without one another."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from fitsheet.data.inputs import Input
from fitsheet.data.values import Labels, Numbers, Values, distinct, places
from mlcore.types import Floats

# Shares of variance. Inputs that share ALIKE stand in for each other. With less than TIED of its
# own, an input has no room to move alone.
ALIKE, TIED, EXACT = 0.7, 0.03, 1e-3
IN_STEP = 0.5  # Any two trends are alike. Real partners share this much of each period's change.
LOPSIDED = 0.1  # of a level's variance: if others explain more, some rows could hardly have it
SLIGHT = 0.2  # standard deviations, for each one that another input moves
FAR_FROM_THE_ROWS = 3 / TIED  # squared distance of a move; an untied input's is under 1 / TIED
MOST_MARKED = 6  # of more levels, a yes or no that each has is a fact of its own
MOST_PARTS, ROWS_PER_PART, MOST_LEVELS, ROWS_PER_LEVEL = 8, 8, 60, 3


@dataclass(frozen=True, eq=False)
class Overlap:
    values: Mapping[Input, Values]  # on the same sample of rows
    times: Floats | None = None

    @cached_property
    def bases(self) -> dict[Input, Floats]:
        """Orthonormal, centred columns for each input that varies."""
        bases = {item: _basis(found) for item, found in self.values.items()}
        return {item: basis for item, basis in bases.items() if basis.shape[1]}

    @cached_property
    def _every(self) -> Floats:
        return np.hstack(list(self.bases.values()))

    @cached_property
    def _gram(self) -> Floats:
        return self._every.T @ self._every

    def either(self, item: Input, first: float, second: float) -> Floats | None:
        """How well each row could have either level (overlap weights). None where all could alike.

        The chance of each is a straight fit on the inputs that stay still.
        """
        moving = {item, *self.bound(item)}
        if not self.bases.keys() - moving:
            return None
        still = np.concatenate([[i not in moving] * b.shape[1] for i, b in self.bases.items()])
        still, marks = still.astype(bool), places(self.values[item])[:, None] == [first, second]
        X, gram = self._every[:, still], self._gram[np.ix_(still, still)]
        shifts = X @ np.linalg.solve(gram + 0.01 * np.eye(len(gram)), X.T @ marks)
        by_luck = len(gram) / len(X)
        if (shifts.var(axis=0) <= (LOPSIDED + by_luck) * marks.var(axis=0)).all():
            return None
        chances = (marks.mean(axis=0) + shifts).clip(1e-4, 1)
        return np.asarray(chances.prod(axis=1) / chances.sum(axis=1))

    @cached_property
    def _explained(self) -> Floats:
        """[i, j]: the share of input i that input j accounts for, less what luck would."""
        widths = np.array([basis.shape[1] for basis in self.bases.values()])
        starts, free = widths.cumsum() - widths, len(self._every) - 1
        shared = np.add.reduceat(np.add.reduceat(self._gram**2, starts), starts, axis=1)
        return np.asarray(1 - (1 - shared / widths[:, None]) * free / np.maximum(free - widths, 1))

    @cached_property
    def _ties(self) -> dict[Input, dict[Input, float]]:
        """For a number that a few others all but determine: their standardised weights."""
        names = [item for item in self.bases if isinstance(self.values[item], Numbers)]
        if len(names) < 2:
            return {}
        columns = np.hstack([self.bases[item] for item in names])
        correlations = columns.T @ columns
        most = min(max(len(columns) // ROWS_PER_PART, 1), MOST_PARTS)
        room = EXACT if len(columns) < ROWS_PER_PART else TIED
        found = {item: _parts(correlations, i, most, room) for i, item in enumerate(names)}
        ties = {
            item: {names[part]: weight for part, weight in parts.items()}
            for item, parts in found.items()
        }
        return {item: parts for item, parts in ties.items() if parts and self._in_step(item, parts)}

    def _in_step(self, item: Input, others: Iterable[Input]) -> bool:
        if self.times is None:
            return True
        columns = np.hstack([self.bases[each] for each in (item, *others)])
        steps = np.diff(columns[np.argsort(self.times, kind="stable")], axis=0)
        steps -= steps.mean(axis=0)
        left = steps[:, 0] - steps[:, 1:] @ np.linalg.lstsq(steps[:, 1:], steps[:, 0])[0]
        return bool(left @ left < (1 - IN_STEP) * (steps[:, 0] @ steps[:, 0]) - 1e-20)

    def partners(self, item: Input) -> list[Input]:
        """The other numbers in a number's group."""
        group = [each for each in self.group_of(item) if isinstance(self.values[each], Numbers)]
        return [other for other in group if other != item] if item in group else []

    def group_of(self, item: Input) -> tuple[Input, ...]:
        return next(group for group in self.groups if item in group)

    def _totals_of(self, item: Input) -> list[Input]:
        """Numbers that are a sum of this one and others."""
        return [
            total
            for total, parts in self._ties.items()
            if item in parts and len(parts) > 1 and min(parts.values()) > 0
        ]

    def slopes(self, item: Input, together: bool = False) -> dict[Input, float]:
        """How far other numbers must move when this number moves by one.

        A part takes its total along. Otherwise its partners move as they do in the rows, which
        keeps any sum that holds in the rows. `together` moves its whole group, and so does a
        number whose ties are a chain, as a spectrum's are: moving a few would break the next.
        """
        if item not in self.bases or not isinstance(self.values[item], Numbers):
            return {}
        totals = [total for total in self._totals_of(item) if total not in self._totals_above(item)]
        if totals and not together:
            moving = {total: self._ties[total][item] for total in totals}
        else:
            mates = [m for m in self.partners(item) if together and self._in_step(item, [m])]
            moving = self._as_in_the_rows(item, (*self._ties.get(item, ()), *mates))
        moving[item] = 1
        for tied, parts in 2 * list(self._ties.items()):  # what those fix in their turn
            implied = sum(weight * moving.get(part, 0) for part, weight in parts.items())
            if tied not in moving and abs(implied) > SLIGHT:
                moving[tied] = implied
        if len(moving) > 1 and self._distance(item, moving) > FAR_FROM_THE_ROWS:
            moving = self._as_in_the_rows(item, (item, *self.partners(item)))
        spread = {each: _filled(self.values[each]).std() for each in moving}
        return {o: float(z * spread[o] / spread[item]) for o, z in moving.items() if o != item}

    def _as_in_the_rows(self, item: Input, others: Iterable[Input]) -> dict[Input, float]:
        return {other: (self.bases[other].T @ self.bases[item]).item() for other in others}

    def _distance(self, item: Input, moving: Mapping[Input, float]) -> float:
        """Mahalanobis's, squared, within its group. It is 1 if all move as they do in the rows."""
        group = self.group_of(item)
        if group not in self._inverses:
            numbers = [item, *self.partners(item)]
            columns = np.hstack([self.bases[each] for each in numbers])
            ridged = columns.T @ columns + EXACT / 10 * np.eye(len(numbers))
            self._inverses[group] = numbers, np.linalg.inv(ridged)
        numbers, inverse = self._inverses[group]
        move = np.array([moving.get(each, 0) for each in numbers])
        return float(move @ inverse @ move)

    @cached_property
    def _inverses(self) -> dict[tuple[Input, ...], tuple[list[Input], Floats]]:
        return {}

    def _totals_above(self, item: Input) -> list[Input]:
        """A total of large parts is itself nearly a part of them; the real sum has no minus."""
        parts = self._ties.get(item, {})
        return list(parts) if len(parts) > 1 and min(parts.values()) > 0 else []

    def bound(self, item: Input) -> list[Input]:
        """Inputs that a category fixes or is fixed by, as a town and its county are."""
        if item not in self.bases:
            return []
        names, own = list(self.bases), self.values[item]
        place, bound = names.index(item), []
        for at, other in enumerate(names):
            theirs = self.values[other]
            fixes, fixed = (self._explained[i, j] > 1 - TIED for i, j in ((at, place), (place, at)))
            if isinstance(own, Labels):
                tied = fixes or (fixed and isinstance(theirs, Labels))
            else:  # only a category that is the same thing in words
                tied = fixed and isinstance(theirs, Labels) and distinct(own) == distinct(theirs)
            bound += [other] * bool(tied and other != item)
        return bound

    def _is_recoding(self, other: Input, item: Input) -> bool:
        """Whether an input that is bound to another is the same thing, or a 0/1 mark of it."""
        is_mark = distinct(self.values[other]) == 2 and distinct(self.values[item]) <= MOST_MARKED
        return is_mark or item in self.bound(other)

    @cached_property
    def groups(self) -> list[tuple[Input, ...]]:
        """Every input, with those that would stand in for it if it were left out."""
        names = list(self.bases)
        group_of: dict[Input, int] = {item: -1 - k for k, item in enumerate(self.values)}
        if len(names) > 1:
            alike = np.minimum(self._explained, self._explained.T)
            tree = linkage((1 - alike[np.triu_indices(len(names), 1)]).clip(0), "average")
            group_of |= dict(zip(names, fcluster(tree, 1 - ALIKE, "distance"), strict=True))
        for item in names:
            same = [other for other in self.bound(item) if self._is_recoding(other, item)]
            merged = {group_of[other] for other in (*self._ties.get(item, ()), *same)}
            group_of |= {other: group_of[item] for other, k in group_of.items() if k in merged}
        return [
            tuple(item for item, own in group_of.items() if own == group)
            for group in dict.fromkeys(group_of.values())
        ]


def _filled(values: Values) -> Floats:
    """Centred, with a blank at the centre."""
    assert isinstance(values, Numbers)
    present = ~np.isnan(values.array)
    return np.where(
        present, values.array - (values.array[present].mean() if present.any() else 0), 0
    )


def _basis(values: Values) -> Floats:
    if isinstance(values, Numbers):
        centred = _filled(values)[:, None]
        return centred / np.linalg.norm(centred) if distinct(values) > 1 else centred[:, :0]
    codes, sizes = np.unique(values.codes, return_counts=True)
    common = np.argsort(-sizes, kind="stable")[:MOST_LEVELS]
    common = common[sizes[common] >= ROWS_PER_LEVEL][: len(codes) - 1]
    marks = (values.codes[:, None] == codes[common]).astype(float)
    return np.asarray(np.linalg.qr(marks - marks.mean(axis=0))[0])


def _parts(correlations: Floats, whole: int, most: int, room: float) -> dict[int, float]:
    """The fewest others that leave no more than `room` of one number unexplained, with weights."""

    def fitted(parts: list[int]) -> tuple[Floats, float]:
        weights = np.linalg.lstsq(correlations[np.ix_(parts, parts)], correlations[parts, whole])[0]
        return weights, max(float(1 - weights @ correlations[parts, whole]), 1e-9)

    # Forward selection, by a Cholesky factor that grows one column at a time.
    parts, factor = list[int](), np.zeros((len(correlations), 0))
    for _ in range(most):
        own = 1 - (factor**2).sum(axis=1)
        gains = (correlations[whole] - factor @ factor[whole]) ** 2 / np.maximum(own, 1e-9)
        gains[whole], gains[own < 1e-8] = 0, 0
        best = int(gains.argmax())
        if not gains[best] or own[whole] < 1e-8:
            break
        parts.append(best)
        column = (correlations[best] - factor @ factor[best]) / np.sqrt(own[best])
        factor = np.column_stack([factor, column])
    if not parts or fitted(parts)[1] > room:
        return {}
    for part in parts[::-1]:
        rest = [other for other in parts if other != part]
        if rest and fitted(rest)[1] <= min(room, 4 * fitted(parts)[1]):
            parts = rest
    return dict(zip(parts, fitted(parts)[0].tolist(), strict=True))
