"""An amount that is never negative, and whose errors grow with it. The prediction is its mean."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fitsheet.model.expression import Call, Exp, Expression, Power, Product, Sum, minus
from fitsheet.model.outcomes.number import Number
from fitsheet.model.outcomes.outcome import ratio_text
from fitsheet.model.stored import require
from fitsheet.words import quoted
from mlcore import links
from mlcore.families import Family
from mlcore.types import Floats, Targets


class _Amount(Number):
    """Its range is even around the square root, so it reaches further up than down, and may hold 0."""

    def misses(self, scores: Floats, y: Targets) -> Floats:
        found: Floats = np.sqrt(np.maximum(y, 0)) - np.sqrt(self.to_units(scores))
        return found

    def moved(self, scores: Floats, by: Floats) -> Floats:
        return np.square(np.maximum(np.sqrt(self.to_units(scores)) + by, 0))

    def moved_formula(self, score: Expression, by: Expression) -> Expression:
        return Power(Call("MAX", (Sum((Power(self.formulas([score])[0], 0.5), by)), 0)), 2)


@dataclass(frozen=True)
class Multiplied(_Amount):
    """e^score: each input multiplies the amount."""

    kind = "multiplied"
    most: float = links.LARGEST_LOG  # the score is cut here

    def __post_init__(self) -> None:
        require(self.most <= links.LARGEST_LOG)

    @property
    def family(self) -> Family:
        return links.logarithmic(1)

    def to_units(self, scores: Floats) -> Floats:
        return np.exp(np.minimum(scores, self.most))

    def formulas(self, scores: Sequence[Expression]) -> list[Expression]:
        return [Exp(scores[0], self.most)]

    def to_scores(self, predictions: Floats) -> Floats:
        return np.log(np.maximum(predictions, 1e-300))

    @property
    def scale_name(self) -> str:
        return f"the logarithm of {quoted(self.target.name)}"

    def change_text(self, before: Floats, after: Floats) -> str:
        return ratio_text((after - before).item(), "more", "less", quoted(self.target.name))


@dataclass(frozen=True)
class Softened(_Amount):
    """unit · ln(1 + e^score): inputs multiply small amounts, and add to large ones."""

    kind = "softened"
    unit: float = 1.0

    def __post_init__(self) -> None:
        require(0 < self.unit <= 1e100)

    @property
    def family(self) -> Family:
        return links.SOFTENED

    def to_scale(self, y: Targets) -> Targets:
        return y / self.unit

    def to_units(self, scores: Floats) -> Floats:
        return self.unit * links.softplus(scores)

    def formulas(self, scores: Sequence[Expression]) -> list[Expression]:
        # Beyond 40 the curve is the score itself, to every digit.
        curve = Call("LN", (Sum((1, Exp(scores[0], 40))),))
        return [Product((self.unit, Sum((curve, Call("MAX", (0, minus(scores[0], 40)))))))]

    def to_scores(self, predictions: Floats) -> Floats:
        mean = np.maximum(predictions / self.unit, 1e-300)
        scores: Floats = mean + np.log(-np.expm1(-mean))
        return scores

    @property
    def scale_name(self) -> str:
        return f"the score behind {quoted(self.target.name)}"
