"""Figures looked up by one input, or products of those of several: curves, levels, pairs, corners."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from math import prod
from typing import Annotated, Self
from weakref import WeakKeyDictionary

import numpy as np
from pydantic import Field

from fitsheet.data.inputs import Input
from fitsheet.model.expression import BrokenLine, ByLevel, Expression, Product, Sum
from fitsheet.model.known_inputs import Category, Known, Rows
from fitsheet.model.stored import Count, Many, Real, Stored, Text, array, require
from fitsheet.model.terms.term import Term
from mlcore.types import Floats, Ints

NO_KNOTS: Floats = np.zeros(0)
Places = tuple[Ints, Floats | None]
# Many terms share an input's knots, and finding rows among them is most of the work.
_PLACES: WeakKeyDictionary[Rows, dict[tuple[Known, bytes], Places]] = WeakKeyDictionary()


class _LookupRecord(Stored):
    input: Count
    knots: Annotated[Many[Real], Field(max_length=250)]
    table: Many[Many[Real]]


class _Record(Stored):
    name: Text
    factors: Annotated[Many[_LookupRecord], Field(min_length=1, max_length=3)]


@dataclass(frozen=True, eq=False)
class Lookup:
    """Columns that are broken lines through a number's knots, or have a figure for each slot."""

    known: Known
    knots: Floats
    table: Floats  # (knots or slots, columns)

    def places(self, rows: Rows) -> Places:
        """Each row's line of the table, and how far it lies towards the next."""
        key, known = (self.known, self.knots.tobytes()), _PLACES.setdefault(rows, {})
        if key not in known:
            if isinstance(self.known, Category):
                known[key] = rows.slots(self.known), None
            else:
                x, knots = rows.number(self.known), self.knots
                # Counting the knots passed is several times quicker than a search among so few.
                passed = (x >= knots[1:-1, None]).view(np.uint8).sum(axis=0, dtype=np.uint8)
                below = passed.astype(np.intp)
                towards = (x - knots[below]) / (knots[1:] - knots[:-1])[below]
                known[key] = below, np.minimum(np.maximum(towards, 0, out=towards), 1, out=towards)
        return known[key]

    def at(self, rows: Rows, precision: np.dtype) -> Floats:
        """(columns, rows)"""
        (line, towards), table = self.places(rows), self.table.T.astype(precision, order="C")
        if towards is None:
            return table.take(line, axis=1, mode="clip")
        found: Floats = (table[:, 1:] - table[:, :-1]).take(line, axis=1, mode="clip")
        found *= towards.astype(precision, copy=False)
        found += table.take(line, axis=1, mode="clip")
        return found

    def expression(self, name: str, figures: Floats) -> Expression:
        if isinstance(self.known, Category):
            return ByLevel(self.known, figures, "" if name == str(self.known.source) else name)
        # Knots inside a flat or straight stretch change nothing, and would only lengthen a formula.
        slopes = np.diff(figures, axis=0) / np.diff(self.knots)[:, None]
        slopes = np.pad(slopes, ((1, 1), (0, 0)))
        turns = np.abs(np.diff(slopes, axis=0)) - 1e-13 * np.abs(slopes[1:])
        bends = turns.max(axis=1) > 0
        bends[[0, -1]] |= bends.sum() < 2
        return BrokenLine(name, self.known, self.knots[bends], figures[bends])


@dataclass(frozen=True, eq=False)
class Lookups(Term):
    """A column for each way to take one column from every factor."""

    kind = "lookups"
    name: str
    factors: tuple[Lookup, ...]

    @cached_property
    def width(self) -> int:
        return prod(factor.table.shape[1] for factor in self.factors)

    @property
    def behind(self) -> list[tuple[Input, ...]]:
        return [tuple(dict.fromkeys(factor.known.source for factor in self.factors))] * self.width

    @property
    def names(self) -> list[str]:
        return [f"{self.name} ({n + 1})" for n in range(self.width)]

    def write(self, rows: Rows, out: Floats) -> None:
        columns, *others = (factor.at(rows, out.dtype) for factor in self.factors)
        for other in others:
            columns = (columns[:, None] * other).reshape(len(columns) * len(other), len(out))
        out[:] = columns.T

    def scores(self, rows: Rows, weights: Floats) -> Floats:
        """The weights are taken up by the tables, which are far smaller than the columns."""
        first, *others = self.factors
        if all(other.table.shape[1] == 1 for other in others):
            found = replace(first, table=first.table @ weights).at(rows, weights.dtype)
            for other in others:
                found *= other.at(rows, weights.dtype)
            return found.T
        if len(others) > 1 or len(first.table) * len(others[0].table) > len(rows.positions):
            return super().scores(rows, weights)
        # A grid with a figure for each two knots, between which a row lies.
        second = others[0]
        by_pair = weights.T.reshape(-1, first.table.shape[1], second.table.shape[1])
        grid = (first.table @ by_pair @ second.table.T).reshape(len(by_pair), -1)
        (row, down), (column, across) = first.places(rows), second.places(rows)
        corner = row * len(second.table) + column

        def along(start: Ints) -> Floats:
            left = grid.take(start, axis=1)
            return left if across is None else left + across * (grid.take(start + 1, axis=1) - left)

        top = along(corner)
        return (top if down is None else top + down * (along(corner + len(second.table)) - top)).T

    def formula(self, weights: Floats) -> tuple[Floats, Sum]:
        return np.zeros(weights.shape[1]), Sum(tuple(self._products(weights)))

    def _products(self, weights: Floats) -> Iterator[Expression]:
        """The widest factor takes up the weights, so one input is one broken line."""
        widths = [factor.table.shape[1] for factor in self.factors]
        widest = int(np.argmax(widths))
        taker, others = self.factors[widest], self.factors[:widest] + self.factors[widest + 1 :]
        grid = np.moveaxis(weights.reshape(*widths, -1), widest, -2)
        ways = list(product(*(range(factor.table.shape[1]) for factor in others)))
        for count, way in enumerate(ways, 1):
            part = self.name + f", part {count}" * (len(ways) > 1)
            scaled = [
                factor.expression(f"{part}, factor {n}", factor.table[:, [column]])
                for n, (factor, column) in enumerate(zip(others, way, strict=True), 1)
            ]
            weighted = taker.expression(part, taker.table @ grid[way])
            yield Product((weighted, *scaled)) if scaled else weighted

    def record(self, known: Sequence[Known]) -> Stored:
        factors = [
            _LookupRecord(
                input=known.index(each.known), knots=each.knots.tolist(), table=each.table.tolist()
            )
            for each in self.factors
        ]
        return _Record(name=self.name, factors=factors)

    @classmethod
    def from_record(cls, record: object, known: Sequence[Known]) -> Self:
        stored, factors = _Record.model_validate(record), []
        for each in stored.factors:
            own, knots = known[each.input], np.array(each.knots)
            if isinstance(own, Category):
                require(not len(knots))
                lines = len(own.levels) + 1
            else:
                require((lines := len(knots)) > 1 and (np.diff(knots) > 0).all())
            require(each.table[0])
            factors.append(Lookup(own, knots, array(each.table, lines, len(each.table[0]))))
        return cls(stored.name, tuple(factors))
