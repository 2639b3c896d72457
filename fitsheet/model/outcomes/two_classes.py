"""Yes or no, by the logistic curve: one score, the log-odds of the positive class."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from fitsheet.data.target import Target
from fitsheet.model.expression import Exp, Expression, Product, Quotient, Sum, Symbol
from fitsheet.model.notation import Notation
from fitsheet.model.outcomes.classes import Classes
from fitsheet.model.outcomes.outcome import ratio_text
from fitsheet.words import percent, quoted
from mlcore import metrics
from mlcore.types import Floats, Ints, Targets


class TwoClasses(Classes):
    kind = "two classes"

    @classmethod
    def suits(cls, target: Target) -> bool:
        return len(target.classes) == 2

    def chances(self, scores: Floats) -> Floats:
        chance = self.to_units(scores)
        return np.hstack([1 - chance, chance])

    def decide(self, scores: Floats, threshold: float) -> Ints:
        return (self.to_units(scores)[:, 0] >= threshold).astype(np.intp)

    def formulas(self, scores: Sequence[Expression]) -> list[Expression]:
        return [Quotient(1, Sum((1, Exp(Product((-1, scores[0]))))))]

    def guess(self, y: Targets) -> Floats:
        return np.diff(super().guess(y))

    def _auc(self, scores: Floats, y: Targets) -> float:
        return metrics.auc(y == 1, scores[:, 0])

    @cached_property
    def headings(self) -> dict[str, str]:
        return {"probability": f"chance of {self.target.positive}"}

    @property
    def scale_name(self) -> str:
        return f"the log-odds of {quoted(self.target.positive)}"

    def change_text(self, before: Floats, after: Floats) -> str:
        odds = f"odds of {quoted(self.target.positive)}"
        return ratio_text((after - before).item(), "higher", "lower", odds)

    def _chances_text(self, row: Any, threshold: float) -> str:
        return (
            f"Chance of {quoted(self.target.positive)}: {percent(row['probability'])}. "
            f"That class is predicted when its chance is {percent(threshold)} or more."
        )

    def equation_lines(self, sums: Sequence[str], notation: Notation) -> list[str]:
        chance = notation.write(self.formulas([Symbol("z")])[0])
        return [f"z = {sums[0]}", f"Chance of {self.target.positive} = {chance}"]
