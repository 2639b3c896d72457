"""A forecast as a term: a figure for each period of each series, moved by any other inputs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Self

import numpy as np
from pydantic import Field

from fitsheet.data.inputs import Input
from fitsheet.model import expression as ex
from fitsheet.model.known_inputs import Category, Known, Rows
from fitsheet.model.stored import Count, Many, Real, Stored, array, require
from fitsheet.model.terms.term import Term
from mlcore.types import Floats

LARGEST_EXPONENT = 50
NEARBY = 36  # periods


class _LookupRecord(Stored):
    input: Count
    knots: Many[Real]
    heights: Many[Real]


class _Record(Stored):
    time: Annotated[Many[_LookupRecord], Field(min_length=1, max_length=6)]
    starts: Many[Real]
    by: Annotated[Many[_LookupRecord], Field(max_length=6)]
    codes: Many[Real]
    figures: Many[Many[Many[Real]]]
    inputs: Annotated[Many[_LookupRecord], Field(max_length=100)]
    effects: Many[Many[Many[Real]]]
    least: Real | None
    most: Real | None


@dataclass(frozen=True, eq=False)
class Lookup:
    """A number from one input: a height for each level and one for any other, or a broken line.

    A number with no knots stands as it is.
    """

    known: Known
    knots: Floats
    heights: Floats

    def expression(self, name: str) -> ex.Expression:
        if isinstance(self.known, Category):
            return ex.ByLevel(self.known, self.heights[:, None], name)
        if not len(self.knots):
            return self.known
        return ex.BrokenLine(
            f"{name}: {self.known.source}", self.known, self.knots, self.heights[:, None]
        )

    def record(self, known: Sequence[Known]) -> _LookupRecord:
        place = known.index(self.known)
        return _LookupRecord(input=place, knots=self.knots.tolist(), heights=self.heights.tolist())

    @classmethod
    def from_record(cls, record: _LookupRecord, known: Sequence[Known]) -> Self:
        own, knots = known[record.input], np.array(record.knots)
        require(len(knots) != 1 and (np.diff(knots) > 0).all())
        size = len(own.levels) + 1 if isinstance(own, Category) else len(knots)
        return cls(own, knots, array(record.heights, size))


def exactly(values: Floats, results: Floats, otherwise: float) -> tuple[Floats, Floats]:
    """Knots and heights that give each of these rising values its result, and others `otherwise`."""
    margin = np.diff(values).min(initial=1) / 1_000
    heights = np.full((len(values), 3), otherwise, float)
    heights[:, 1] = results
    return (values[:, None] + [-margin, 0, margin]).ravel(), heights.ravel()


@dataclass(frozen=True, eq=False)
class Timeline(Term):
    """Its one column is the forecast itself. With several series, a last one stands for any other."""

    kind = "timeline"
    time: tuple[Lookup, ...]  # these add up to a number that rises with time...
    starts: Floats  # ...and reaches each of these as a period starts
    by: tuple[Lookup, ...]  # these add up to a code...
    codes: Floats  # ...and each series has one, in rising order
    figures: Floats  # [prediction, low or high; series; period]
    inputs: tuple[Lookup, ...]
    effects: Floats  # [amount or log factor; series; a constant, then each input]
    least: float | None
    most: float | None

    @property
    def behind(self) -> list[tuple[Input, ...]]:
        lookups = (*self.time, *self.by, *self.inputs)
        return [tuple(dict.fromkeys(lookup.known.source for lookup in lookups))]

    @property
    def names(self) -> list[str]:
        return ["forecast"]

    @property
    def needs_time_of_day(self) -> bool:
        """Whether one date column tells periods apart that are shorter than a day."""
        return len(self.time) == 1 and bool(np.diff(self.starts).min() < 0.99)

    def days_around(self, day: float) -> Floats:
        """A date in each of the periods near this one. Even steps over all would skip the season."""
        at = int(np.clip(np.searchsorted(self.starts, day) - 1, 0, len(self.starts) - 1))
        into = np.clip(
            np.nan_to_num(day - self.starts[at]), 1e-5, 0.99 * np.diff(self.starts).min()
        )
        near: Floats = self.starts[max(at - NEARBY, 0) : at + NEARBY + 1] + into
        return np.unique(np.floor(near)) if len(self.time) > 1 else near

    def write(self, rows: Rows, out: Floats) -> None:
        out[:, 0] = ex.evaluate(self._figure(0), rows)

    def bounds(self, rows: Rows) -> tuple[Floats, Floats]:
        return ex.evaluate(self._figure(1), rows), ex.evaluate(self._figure(2), rows)

    def formula(self, weights: Floats) -> tuple[Floats, ex.Sum]:
        weighted = ex.Product((ex.Weight("forecast", weights[0]), self._figure(0)))
        return np.zeros(weights.shape[1]), ex.Sum((weighted,))

    def _figure(self, which: int) -> ex.Expression:
        count, periods = self.figures.shape[1:]
        moment = ex.Sum(tuple(lookup.expression("time") for lookup in self.time))
        numbers = np.arange(periods, dtype=float)[:, None]
        place: ex.Expression = ex.Call(
            "INT", (ex.BrokenLine("period", moment, self.starts, numbers),)
        )
        series: ex.Expression = 0.0
        if self.by:
            code = ex.Sum(tuple(lookup.expression("series") for lookup in self.by))
            knots, heights = exactly(self.codes, np.arange(count - 1.0), count - 1)
            series = ex.Call("INT", (ex.BrokenLine("series", code, knots, heights[:, None]),))
            place = ex.Sum((ex.Product((float(periods), series)), place))
        places, table = np.arange(count * periods, dtype=float), self.figures[which].reshape(-1, 1)
        figure: ex.Expression = ex.BrokenLine("forecast", place, places, table)
        amounts, factors = self.effects
        if factors.any():
            change = self._change("log factor", factors, series)
            figure = ex.Product((figure, ex.Exp(change, LARGEST_EXPONENT)))
        if amounts.any():
            figure = ex.Sum((figure, self._change("effect", amounts, series)))
        for function, limit in (("MAX", self.least), ("MIN", self.most)):
            figure = figure if limit is None else ex.Call(function, (limit, figure))
        return figure

    def _change(self, name: str, effects: Floats, series: ex.Expression) -> ex.Sum:
        def own(column: int) -> ex.Expression:
            figures, title = effects[:, column], f"{name} {column}"
            if not self.by:
                return ex.Weight(title, figures)
            return ex.BrokenLine(
                title, series, np.arange(len(figures), dtype=float), figures[:, None]
            )

        products = (
            ex.Product((own(column), lookup.expression(f"input {column}")))
            for column, lookup in enumerate(self.inputs, 1)
        )
        return ex.Sum((own(0), *products))

    def record(self, known: Sequence[Known]) -> Stored:
        return _Record(
            time=[lookup.record(known) for lookup in self.time],
            starts=self.starts.tolist(),
            by=[lookup.record(known) for lookup in self.by],
            codes=self.codes.tolist(),
            figures=self.figures.tolist(),
            inputs=[lookup.record(known) for lookup in self.inputs],
            effects=self.effects.tolist(),
            least=self.least,
            most=self.most,
        )

    @classmethod
    def from_record(cls, record: object, known: Sequence[Known]) -> Self:
        stored = _Record.model_validate(record)
        time, by, inputs = (
            tuple(Lookup.from_record(each, known) for each in records)
            for records in (stored.time, stored.by, stored.inputs)
        )
        starts, codes = np.array(stored.starts), np.array(stored.codes)
        require(len(starts) > 1 and (np.diff(starts) > 0).all() and (np.diff(codes) > 0).all())
        require(bool(by) == bool(len(codes)))
        figures = array(stored.figures, 3, len(codes) + 1, len(starts))
        effects = array(stored.effects, 2, len(codes) + 1, len(inputs) + 1)
        return cls(time, starts, by, codes, figures, inputs, effects, stored.least, stored.most)


def timeline_in(terms: Sequence[Term]) -> Timeline | None:
    return next((term for term in terms if isinstance(term, Timeline)), None)
