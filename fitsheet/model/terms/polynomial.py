"""Numeric inputs as they are and, from degree 2, their powers and products."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from fitsheet.data.inputs import Input
from fitsheet.data.spec import HIGHEST_DEGREE
from fitsheet.errors import UserError
from fitsheet.model.expression import Expression, Power, Product, Sum, Weight
from fitsheet.model.known_inputs import Known, Rows, Span, learn_spans
from fitsheet.model.stored import Count, Many, Real, Scale, Stored, array, known_as, require
from fitsheet.model.terms.term import Term
from mlcore.polynomial import Powers, count_terms, expand, higher_terms, multiply_out
from mlcore.scaling import Scaling, learn_scaling, rescale, summarise
from mlcore.types import Floats

MOST_DIGITS = 200  # of a coefficient on plain powers; this leaves room for a target of 1e100
# Plain powers are easier to read than centred ones, and are used while their parts are no more than
# this many times the rise and fall of their sum. That costs three or four digits.
MOST_CANCELLING = 2_000
OVERFLOW = "in the file's own units, powers this high are too large or too small for any number"


class _Record(Stored):
    inputs: Many[Count]
    products: Many[Many[Count]]
    standardised: bool
    centres: Many[Real]
    scales: Many[Scale]


@dataclass(frozen=True, eq=False)
class Polynomial(Term):
    kind = "polynomial"
    spans: tuple[Span, ...]
    products: tuple[Powers, ...]  # the columns after the inputs' own; (0, 0, 1) is x₀²·x₁
    standardised: bool  # whether the products are of z-scores, or of the raw inputs
    centre: Floats  # every column is then scaled, as (column − centre) / scale
    scale: Floats

    @classmethod
    def learn(
        cls,
        inputs: Sequence[Input],
        products: Sequence[Powers],
        scaling: Scaling,
        rows: Rows,
        out: Floats,
    ) -> Self:
        """Also leaves the training rows' columns in `out`, as learning has to make them anyway."""
        n = len(inputs)
        spans, summary = learn_spans(inputs, rows, out[:, :n])
        term = cls(spans, tuple(products), scaling != "none", *learn_scaling(summary, scaling))
        if products:
            if scaling == "none" and np.abs(out[:, :n]).max() > term._largest_base:
                raise unscaled_powers_error(len(products[-1]))
            term._multiply_out(out)
            centre, scale = learn_scaling(summarise(out[:, n:]), scaling)
            term = replace(
                term, centre=np.append(term.centre, centre), scale=np.append(term.scale, scale)
            )
        rescale(out, term.centre, term.scale)
        return term

    @property
    def width(self) -> int:
        return len(self.scale)

    @cached_property
    def _powers(self) -> list[Powers]:
        return [*((index,) for index in range(len(self.spans))), *self.products]

    @property
    def degrees(self) -> list[int]:
        return list(map(len, self._powers))

    @property
    def behind(self) -> list[tuple[Input, ...]]:
        return [tuple(self.spans[i].source for i in dict.fromkeys(p)) for p in self._powers]

    @property
    def names(self) -> list[str]:
        return self._named([str(span.source) for span in self.spans])

    def _named(self, bases: list[str]) -> list[str]:
        return bases + [
            "*".join(bases[i] + f"^{p.count(i)}" * (p.count(i) > 1) for i in dict.fromkeys(p))
            for p in self.products
        ]

    @cached_property
    def _standard(self) -> Floats:
        """The centre and the scale of each input inside a product."""
        return np.array(
            [(s.mean, s.sigma or 1) if self.standardised else (0.0, 1) for s in self.spans]
        ).T

    @property
    def _largest_base(self) -> float:
        """Keeps a power below 1e120, whose square is still a number. It is millions of σ or more."""
        return float(10 ** (120 / len(self.products[-1])))

    def _multiply_out(self, out: Floats) -> None:
        (centre, scale), n, bound = self._standard, len(self.spans), self._largest_base
        bases = (out[:, :n] - centre) / scale
        multiply_out(bases.clip(-bound, bound, out=bases), self.products, out[:, n:])

    def write(self, rows: Rows, out: Floats) -> None:
        for position, span in enumerate(self.spans):
            rows.number(span, out[:, position])
        if self.products:
            self._multiply_out(out)
        rescale(out, self.centre, self.scale)

    def _overflows(self, origin: Floats) -> bool:
        if not self.products:
            return False
        centre, scale = self._standard
        digits = np.abs(np.log10(scale)) + np.log10(np.maximum(np.abs(centre - origin) / scale, 1))
        return bool(max(digits[list(powers)].sum() for powers in self.products) > MOST_DIGITS)

    def plain(self, origin: Floats | None = None) -> tuple[Floats, Floats]:
        """On plain powers of (input − origin)."""
        n = len(self.spans)
        origin = np.zeros(n) if origin is None else origin
        if self._overflows(origin):
            raise UserError(
                f"There are no coefficients: {OVERFLOW}. Change the units, or the degree."
            )
        # Moving the centres first subtracts the large numbers while they are still exact.
        constant, plain = -self.centre, np.diag(1 / self.scale)
        constant[:n] += origin
        constant /= self.scale
        if self.products:
            row_of = {powers: row for row, powers in enumerate(self._powers)}
            centre, scale = self._standard
            for at, parts in enumerate(expand(self.products, centre - origin, scale), n):
                plain[at, at] = 0
                constant[at] += parts[()] / self.scale[at]
                for powers in filter(None, parts):
                    plain[row_of[powers], at] += parts[powers] / self.scale[at]
        return constant, plain

    def _origin(self, weights: Floats) -> Floats:
        """Zero or, where plain powers would cancel badly, a round number near each input's mean."""
        low, high, mean, sigma = np.array([(s.low, s.high, s.mean, s.sigma) for s in self.spans]).T

        def sizes(origin: Floats, reach: Floats) -> Floats:
            reaches = np.array([math.prod(reach[list(powers)]) for powers in self._powers])
            return np.asarray(np.abs(self.plain(origin)[1] @ weights) * reaches[:, None])

        centred = np.array(
            [round(s.mean, -math.floor(math.log10(s.sigma or 1))) for s in self.spans]
        )
        if self._overflows(0 * centred):
            return centred
        plain, near = (
            sizes(o, np.maximum(high - o, o - low)).sum(axis=0).max()
            for o in (0 * centred, centred)
        )
        return (
            0 * centred
            if plain <= max(MOST_CANCELLING * sizes(mean, sigma).max(), near)
            else centred
        )

    def formula(self, weights: Floats) -> tuple[Floats, Sum]:
        origin = self._origin(weights)
        constant, coefficients = (part @ weights for part in self.plain(origin))
        shifts = list(zip(self.spans, origin.tolist(), strict=True))
        bases = [Sum((span, -start)) if start else span for span, start in shifts]
        names = self._named(
            [
                f"({s.source} {'−+'[at < 0]} {abs(at):.15g})" if at else str(s.source)
                for s, at in shifts
            ]
        )

        def factors(powers: Powers) -> Iterator[Expression]:
            for index in dict.fromkeys(powers):
                times = powers.count(index)
                yield bases[index] if times == 1 else Power(bases[index], times)

        parts = zip(names, coefficients, self._powers, strict=True)
        return constant, Sum(tuple(Product((Weight(n, c), *factors(p))) for n, c, p in parts))

    def record(self, known: Sequence[Known]) -> Stored:
        return _Record(
            inputs=list(map(known.index, self.spans)),
            products=list(map(list, self.products)),
            standardised=self.standardised,
            centres=self.centre.tolist(),
            scales=self.scale.tolist(),
        )

    @classmethod
    def from_record(cls, record: object, known: Sequence[Known]) -> Self:
        stored = _Record.model_validate(record)
        spans = tuple(known_as(Span, known[place]) for place in stored.inputs)
        n, products = len(spans), tuple(map(tuple, stored.products))
        # The products must be the very ones that training gives, which can always be built.
        degree = len(products[-1]) if products else 1
        mixed = any(len(set(powers)) > 1 for powers in products)
        two_valued = set(range(n)) - {powers[0] for powers in products if powers == powers[:1] * 2}
        require(n and 0 < degree <= HIGHEST_DEGREE)
        require(count_terms(n, degree, mixed, len(two_valued)) == len(products))
        require(list(products) == higher_terms(n, degree, mixed, two_valued))
        width = n + len(products)
        return cls(
            spans,
            products,
            stored.standardised,
            array(stored.centres, width),
            array(stored.scales, width),
        )


def unscaled_powers_error(degree: int) -> UserError:
    return UserError(
        f"Without scaling, these inputs to the power {degree} are too large to calculate with "
        "accurately. Choose a scaling, such as z-score, or lower the degree."
    )
