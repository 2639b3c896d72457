"""What stands in for a blank number: a straight-line estimate from the row's other inputs.

The mean would not do. It hands the missing input's effect to whatever goes with that input, which
then looks as if it mattered.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fitsheet.data.inputs import Input, sources
from fitsheet.data.split import thin
from fitsheet.data.values import BLANK, Labels, Numbers, Values
from fitsheet.tables import label_key
from mlcore.types import Floats, Ints

MOST_HELPERS, ROWS_PER_HELPER = 16, 8
LEVELS_PER_CATEGORY, FEWEST_LEVEL_ROWS = 12, 5
CHOOSING_ROWS, MOST_CANDIDATES = 1_000, 400


@dataclass(frozen=True)
class Helper:
    """Another input's number or, with `level`, 1 where it has that level."""

    source: Input
    level: str | None = None
    stand_in: "Fill | None" = None  # for rows where this number is blank too

    def matches(self, label: str) -> bool:
        return label_key(label) == label_key(self.level or "")

    def column(self, values: Mapping[Input, Values], rows: Ints) -> Floats:
        found = values[self.source]
        if isinstance(found, Labels):
            return np.array([*map(self.matches, (*found.names, BLANK))], float)[found.codes[rows]]
        assert self.stand_in
        return self.stand_in.filled(self.source, values, rows)


@dataclass(frozen=True)
class Fill:
    """constant + Σ slope · helper, kept between `low` and `high`."""

    constant: float
    low: float
    high: float
    helpers: tuple[Helper, ...] = ()
    slopes: tuple[float, ...] = ()

    def estimate(self, values: Mapping[Input, Values], rows: Ints) -> Floats:
        total = np.full(len(rows), self.constant)
        for helper, slope in zip(self.helpers, self.slopes, strict=True):
            total += slope * helper.column(values, rows)
        return total.clip(self.low, self.high)

    def filled(
        self, item: Input, values: Mapping[Input, Values], rows: Ints, out: Floats | None = None
    ) -> Floats:
        found = values[item]
        assert isinstance(found, Numbers)
        column: Floats = found.array.take(rows, out=out, mode="clip")
        if found.blank is not None and (blank := found.blank[rows]).any():
            column[blank] = self.estimate(values, rows[blank])
        return column


class FillLearner:
    """In two rounds: from the inputs that are never blank, and then from all, as first estimated.

    So a row that lacks two numbers has each estimated from what the row does hold.
    """

    def __init__(self, values: Mapping[Input, Values], rows: Ints) -> None:
        self.values, self.rows = values, rows
        self.gappy = {
            item
            for item, found in values.items()
            if isinstance(found, Numbers) and found.blank is not None and found.blank[rows].any()
        }
        self._first: dict[Input, Fill] = {}
        self._columns: dict[int, Floats] = {}

    def learn(self, item: Input) -> Fill:
        return self._fit(item, from_gappy=True)

    def _average(self, item: Input) -> Fill:
        found = self.values[item]
        assert isinstance(found, Numbers)
        present = (column := found.array[self.rows])[~np.isnan(column)]
        if not len(present):
            return Fill(0.0, 0.0, 0.0)
        return Fill(float(present.mean()), float(present.min()), float(present.max()))

    @cached_property
    def _candidates(self) -> list[Helper]:
        """The numbers, and each category's commoner levels but for the commonest."""
        numbers, levels = [], []
        for item, found in self.values.items():
            if isinstance(found, Numbers):
                numbers.append(Helper(item, None, self._average(item)))
                continue
            names = (BLANK, *found.names)
            tally = np.bincount(found.codes[self.rows].astype(np.intp) + 1)
            common = np.argsort(-tally, kind="stable")[1 : LEVELS_PER_CATEGORY + 1]
            levels += [Helper(item, names[at]) for at in common if tally[at] >= FEWEST_LEVEL_ROWS]
        return (numbers + levels)[:MOST_CANDIDATES]

    @cached_property
    def _sample(self) -> tuple[Ints, Floats, Floats]:
        """Some rows, the candidates there as centred columns of length 1, and their products."""
        rows = thin(self.rows, CHOOSING_ROWS)
        matrix = np.array([helper.column(self.values, rows) for helper in self._candidates]).T
        matrix -= matrix.mean(axis=0)
        matrix /= np.maximum(np.linalg.norm(matrix, axis=0), 1e-300)
        return rows, matrix, matrix.T @ matrix

    def _choose(self, item: Input, allowed: list[int], room: int) -> list[int]:
        """All where there is room. Otherwise the best in turn, while each plainly adds something."""
        if len(allowed) <= room:
            return allowed
        rows, matrix, products = self._sample
        own = Helper(item, None, self._average(item)).column(self.values, rows)
        own -= own.mean()
        pull, left = (own @ matrix)[allowed], float(own @ own)
        lengths, swept = products.diagonal()[allowed], np.zeros((room, len(allowed)))
        chosen: list[int] = []
        for step in range(room):
            gains = np.where(lengths > 1e-6, pull**2 / np.maximum(lengths, 1e-6), 0)
            if gains[best := int(gains.argmax())] <= 4 * left / len(rows):
                break
            swept[step] = products[allowed[best], allowed] - swept[:, best] @ swept
            swept[step] /= np.sqrt(lengths[best])
            pull = pull - swept[step] * pull[best] / np.sqrt(lengths[best])
            lengths, left = lengths - swept[step] ** 2, left - gains[best]
            chosen.append(allowed[best])
        return chosen

    def _helper(self, place: int) -> tuple[Helper, Floats]:
        helper = self._candidates[place]
        if (item := helper.source) in self.gappy:
            if item not in self._first:
                self._first[item] = self._fit(item, from_gappy=False)
            helper = replace(helper, stand_in=self._first[item])
        if place not in self._columns:
            self._columns[place] = helper.column(self.values, self.rows)
        return helper, self._columns[place]

    def _fit(self, item: Input, from_gappy: bool) -> Fill:
        average, found, own = self._average(item), self.values[item], set(sources(item))
        assert isinstance(found, Numbers)
        present = ~np.isnan(truth := found.array[self.rows])
        allowed = [
            place
            for place, helper in enumerate(self._candidates)
            if own.isdisjoint(sources(helper.source))
            and (from_gappy or helper.source not in self.gappy)
        ]
        room = min(MOST_HELPERS, int(present.sum()) // ROWS_PER_HELPER)
        if not room or not (chosen := self._choose(item, allowed, room)):
            return average
        helpers, columns = zip(*map(self._helper, chosen), strict=True)
        matrix = np.array(columns).compress(present, axis=1)
        centres = matrix.mean(axis=1)
        matrix -= centres[:, None]
        lengths = np.linalg.norm(matrix, axis=1)
        lengths[lengths <= 1e-12 * np.abs(centres)] = np.inf  # constant in these rows
        matrix /= lengths[:, None]
        pull = matrix @ (truth[present] - average.constant)
        slopes = np.linalg.solve(matrix @ matrix.T + 1e-9 * np.eye(len(pull)), pull) / lengths
        constant = average.constant - float(slopes @ centres)
        return replace(average, constant=constant, helpers=helpers, slopes=tuple(slopes.tolist()))
