"""A share of a whole, by the logistic curve, so that it stays within 0 and 100%."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fitsheet.model.expression import Call, Exp, Expression, Power, Product, Quotient, Sum
from fitsheet.model.outcomes.number import Number
from fitsheet.model.stored import require
from fitsheet.words import quoted
from mlcore import links
from mlcore.families import Family, sigmoid
from mlcore.types import Floats, Targets


@dataclass(frozen=True)
class Share(Number):
    kind = "share"
    whole: float = 1.0

    def __post_init__(self) -> None:
        require(self.whole in (1, 100))

    @property
    def family(self) -> Family:
        return links.SHARE

    def to_scale(self, y: Targets) -> Targets:
        return y / self.whole

    def to_units(self, scores: Floats) -> Floats:
        return self.whole * sigmoid(scores)

    def formulas(self, scores: Sequence[Expression]) -> list[Expression]:
        return [Quotient(self.whole, Sum((1, Exp(Product((-1, scores[0]))))))]

    def to_scores(self, predictions: Floats) -> Floats:
        shares = (predictions / self.whole).clip(1e-12, 1 - 1e-12)
        log_odds: Floats = np.log(shares / (1 - shares))
        return log_odds

    # The range is even around arcsin √share, on which a share's errors are of one size.

    def misses(self, scores: Floats, y: Targets) -> Floats:
        found: Floats = _angle((y / self.whole).clip(0, 1)) - _angle(sigmoid(scores))
        return found

    def moved(self, scores: Floats, by: Floats) -> Floats:
        angle: Floats = (_angle(sigmoid(scores)) + by).clip(0, math.pi / 2)
        return self.whole * np.square(np.sin(angle))

    def moved_formula(self, score: Expression, by: Expression) -> Expression:
        angle = Call("ASIN", (Power(Quotient(self.formulas([score])[0], self.whole), 0.5),))
        within = Call("MIN", (math.pi / 2, Call("MAX", (0, Sum((angle, by))))))
        return Product((self.whole, Power(Call("SIN", (within,)), 2)))

    @property
    def scale_name(self) -> str:
        return f"the log-odds of {quoted(self.target.name)}"


def _angle(shares: Floats) -> Floats:
    angle: Floats = np.arcsin(np.sqrt(shares))
    return angle
