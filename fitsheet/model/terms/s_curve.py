"""The S of the four-parameter logistic curve. The intercept and the first weight set its two ends."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from fitsheet.data.inputs import Input
from fitsheet.model.expression import Call, Exp, Expression, Product, Quotient, Sum, Weight, minus
from fitsheet.model.known_inputs import Known, Rows, Span
from fitsheet.model.stored import Count, Real, Scale, Stored, known_as
from fitsheet.model.terms.term import Term
from mlcore.families import sigmoid
from mlcore.types import Floats

LEAST_DOSE = 1e-150  # stands in for 0, which has no logarithm


class _Record(Stored):
    input: Count
    logarithmic: bool
    middle: Real
    steepness: Scale


@dataclass(frozen=True, eq=False)
class SCurve(Term):
    """s = 1/(1 + e^−z), with z = steepness · (u − middle), where u is the input or its logarithm.

    Two more columns say how s moves with the middle and the steepness. Their weights are 0 in a
    finished fit, and their covariance carries the doubt about those two into every interval.
    """

    kind = "s-curve"
    span: Span
    logarithmic: bool
    middle: float
    steepness: float

    @property
    def behind(self) -> list[tuple[Input, ...]]:
        return [(self.span.source,)] * 3

    @property
    def names(self) -> list[str]:
        return [f"{self.span.source}: {part}" for part in ("rise", "shift", "stretch")]

    def write(self, rows: Rows, out: Floats) -> None:
        x = rows.number(self.span)
        u = np.log(np.maximum(x, LEAST_DOSE)) if self.logarithmic else x
        z = self.steepness * (u - self.middle)
        s = sigmoid(z)
        out[:] = np.column_stack([s, s * (1 - s), s * (1 - s) * z])

    def formula(self, weights: Floats) -> tuple[Floats, Sum]:
        u = Call("LN", (Call("MAX", (self.span, LEAST_DOSE)),)) if self.logarithmic else self.span
        steepness = Weight(f"{self.span.source}: steepness", np.array([self.steepness]))
        name = f"{self.span.source}: {'ln of the ' * self.logarithmic}half-way point"
        minus_z = Product((steepness, minus(Weight(name, np.array([self.middle])), u)))
        s = Quotient(1, Sum((1, Exp(minus_z))))
        rise, shift, stretch = map(Weight, self.names, weights)
        parts: list[Expression] = [Product((rise, s))]
        if weights[1:].any():
            parts.append(Product((s, minus(1, s), minus(shift, Product((stretch, minus_z))))))
        return 0 * weights[0], Sum(tuple(parts))

    def record(self, known: Sequence[Known]) -> Stored:
        return _Record(
            input=known.index(self.span),
            logarithmic=self.logarithmic,
            middle=self.middle,
            steepness=self.steepness,
        )

    @classmethod
    def from_record(cls, record: object, known: Sequence[Known]) -> Self:
        stored = _Record.model_validate(record)
        span = known_as(Span, known[stored.input])
        return cls(span, stored.logarithmic, stored.middle, stored.steepness)
