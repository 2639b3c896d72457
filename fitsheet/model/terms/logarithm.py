"""The logarithm of a positive input, for the logarithmic and power trendlines."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from fitsheet.data.inputs import Input
from fitsheet.model.expression import Call, Product, Sum, Weight
from fitsheet.model.known_inputs import Known, Rows, Span
from fitsheet.model.stored import Count, Stored, known_as, require
from fitsheet.model.terms.term import Term
from mlcore.types import Floats

LEAST_SHARE = (
    0.01  # of the lowest training value. The curve is flat below, so that 0 has an answer.
)


class _Record(Stored):
    input: Count


@dataclass(frozen=True, eq=False)
class Logarithm(Term):
    kind = "logarithm"
    span: Span

    @property
    def behind(self) -> list[tuple[Input, ...]]:
        return [(self.span.source,)]

    @property
    def names(self) -> list[str]:
        return [f"ln({self.span.source})"]

    @property
    def _least(self) -> float:
        return float(f"{self.span.low * LEAST_SHARE:.0e}")

    def write(self, rows: Rows, out: Floats) -> None:
        out[:, 0] = np.log(np.maximum(rows.number(self.span), self._least))

    def formula(self, weights: Floats) -> tuple[Floats, Sum]:
        logarithm = Call("LN", (Call("MAX", (self.span, self._least)),))
        return 0 * weights[0], Sum((Product((Weight(self.names[0], weights[0]), logarithm)),))

    def record(self, known: Sequence[Known]) -> Stored:
        return _Record(input=known.index(self.span))

    @classmethod
    def from_record(cls, record: object, known: Sequence[Known]) -> Self:
        term = cls(known_as(Span, known[_Record.model_validate(record).input]))
        require(term._least > 0)
        return term
