"""A category as the textbook has it: an indicator for each level but the first."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from fitsheet.data.inputs import Input
from fitsheet.model.expression import ByLevel, Sum
from fitsheet.model.known_inputs import Category, Known, Rows
from fitsheet.model.stored import Count, Many, Real, Scale, Stored, array, known_as
from fitsheet.model.terms.term import Term
from mlcore.scaling import Scaling, learn_scaling, summarise_indicators
from mlcore.types import Floats


class _Record(Stored):
    input: Count
    centres: Many[Real]
    scales: Many[Scale]


@dataclass(frozen=True, eq=False)
class Levels(Term):
    kind = "levels"
    category: Category
    centre: Floats  # each column is (indicator − centre) / scale
    scale: Floats

    @classmethod
    def learn(cls, category: Category, scaling: Scaling) -> Self:
        summary = summarise_indicators(np.array(category.shares[1:]))
        return cls(category, *learn_scaling(summary, scaling))

    @property
    def behind(self) -> list[tuple[Input, ...]]:
        return [(self.category.source,)] * len(self.scale)

    @property
    def names(self) -> list[str]:
        return [f"{self.category.source}={level}" for level in self.category.levels[1:]]

    @cached_property
    def _indicators(self) -> Floats:
        """A column for each slot. A value with no level takes the training rows' mix of levels."""
        return np.column_stack([np.eye(self.width + 1), self.category.shares])[1:]

    def write(self, rows: Rows, out: Floats) -> None:
        scaled = (self._indicators - self.centre[:, None]) / self.scale[:, None]
        scaled.take(rows.slots(self.category), axis=1, out=out.T, mode="clip")

    def plain(self) -> tuple[Floats, Floats]:
        return -self.centre / self.scale, np.diag(1 / self.scale)

    def formula(self, weights: Floats) -> tuple[Floats, Sum]:
        constant, effects = (part @ weights for part in self.plain())
        return constant, Sum((ByLevel(self.category, self._indicators.T @ effects),))

    def record(self, known: Sequence[Known]) -> Stored:
        place = known.index(self.category)
        return _Record(input=place, centres=self.centre.tolist(), scales=self.scale.tolist())

    @classmethod
    def from_record(cls, record: object, known: Sequence[Known]) -> Self:
        stored = _Record.model_validate(record)
        category = known_as(Category, known[stored.input])
        width = len(category.levels) - 1
        return cls(category, array(stored.centres, width), array(stored.scales, width))
