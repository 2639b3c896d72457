"""A number fitted as it stands, but held within what is possible: 0 and up, or a rating's scale."""

from collections.abc import Sequence
from dataclasses import dataclass

from fitsheet.model.expression import Call, Expression
from fitsheet.model.outcomes.number import Number
from fitsheet.model.stored import LARGEST, require
from mlcore import links
from mlcore.families import Family
from mlcore.types import Floats, Targets


@dataclass(frozen=True)
class Bounded(Number):
    kind = "bounded"
    low: float = 0.0
    high: float = LARGEST  # which stands for none

    def __post_init__(self) -> None:
        require(self.low < self.high)

    @property
    def family(self) -> Family:
        return links.bounded(self.low, self.high)

    def to_units(self, scores: Floats) -> Floats:
        return scores.clip(self.low, self.high)

    def misses(self, scores: Floats, y: Targets) -> Floats:
        found: Floats = y - self.to_units(scores)
        return found

    def moved(self, scores: Floats, by: Floats) -> Floats:
        return self.to_units(self.to_units(scores) + by)

    def moved_formula(self, score: Expression, by: Expression) -> Expression:
        return super().moved_formula(self.formulas([score])[0], by)

    def formulas(self, scores: Sequence[Expression]) -> list[Expression]:
        floored = Call("MAX", (self.low, scores[0]))
        return [Call("MIN", (self.high, floored)) if self.high < LARGEST else floored]
