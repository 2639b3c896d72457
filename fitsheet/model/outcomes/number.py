"""A number, fitted as it stands by least squares."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from fitsheet.data.amounts import amount, gap
from fitsheet.data.target import Target
from fitsheet.model.expression import Expression, Sum, Symbol
from fitsheet.model.notation import Notation
from fitsheet.model.outcomes.outcome import Outcome
from fitsheet.words import digits_for, number, quoted
from mlcore import metrics
from mlcore.families import SQUARED, Family
from mlcore.types import Floats, Targets


class Number(Outcome):
    kind = "number"
    score_names = ("rmse", "mae", "r2")
    error_name, shape_name, guess_name = "typical miss", "line", "the average"

    @classmethod
    def suits(cls, target: Target) -> bool:
        return not target.classes

    @property
    def family(self) -> Family:
        return SQUARED

    def formulas(self, scores: Sequence[Expression]) -> list[Expression]:
        return list(scores)

    def guess(self, y: Targets) -> Floats:
        return self.to_scores(np.array([y.mean()]))

    def to_scores(self, predictions: Floats) -> Floats:
        """The inverse of `to_units`, as near as it comes."""
        return self.to_scale(predictions)

    def losses(self, scores: Floats, y: Targets) -> Floats:
        misses: Floats = self.to_units(scores[:, :, 0]) - y[:, None]
        return np.square(misses, out=misses)

    def error(self, mean_loss: Floats) -> Floats:
        return np.sqrt(mean_loss)

    def _other_scores(self, scores: Floats, y: Targets, threshold: float) -> tuple[float, ...]:
        predicted = self.to_units(scores[:, 0])
        return metrics.mae(y, predicted), metrics.r2(y, predicted)

    def predictions(self, scores: Floats, half: Floats, threshold: float) -> dict[str, Any]:
        low, high = self.moved(scores[:, 0], -half), self.moved(scores[:, 0], half)
        return {"prediction": self.to_units(scores[:, 0]), "low": low, "high": high}

    def misses(self, scores: Floats, y: Targets) -> Floats:
        """On the scale on which a range lies evenly around its prediction."""
        found: Floats = self.to_scale(y) - scores
        return found

    def moved(self, scores: Floats, by: Floats) -> Floats:
        """The value that these scores would miss by so much."""
        return self.to_units(scores + by)

    def moved_formula(self, score: Expression, by: Expression) -> Expression:
        return self.formulas([Sum((score, by))])[0]

    @property
    def headings(self) -> dict[str, str]:
        return {"low": "95% low", "high": "95% high"}

    @property
    def scale_name(self) -> str:
        return quoted(self.target.name)

    def error_text(self, error: float) -> str:
        return gap(error, self.target.column)

    def achievement(self, scores: Mapping[str, float]) -> str:
        return f"typically misses {quoted(self.target.name)} by {self.error_text(scores['rmse'])}"

    def score_texts(self, scores: Mapping[str, float]) -> tuple[str, str]:
        detail, r2 = "typical miss (RMSE)", scores.get("r2", math.nan)
        if r2 > -1:
            nines = -math.log10(max(1 - r2, 1e-6))  # enough digits to tell 0.9999 from 1
            detail += f", R² {number(round(r2, math.ceil(nines) + 1 if nines > 2 else 2), 7)}"
        return self.error_text(scores["rmse"]), detail

    def prediction_text(self, row: Any, threshold: float, outside: bool) -> tuple[str, str]:
        name, column = self.target.name, self.target.column
        low, high, middle = row["low"], row["high"], row["prediction"]
        if math.isnan(low):
            return (
                f"{name}: {amount(middle, column, 4)}",
                "There were too few rows to give a range.",
            )
        digits = digits_for(middle, high - low)
        low, high, middle = (amount(value, column, digits) for value in (low, high, middle))
        promise = f"95% of rows like this should fall between {low} and {high}."
        if outside:
            promise = (
                f"Between {low} and {high} if the pattern goes on. No training row was out here, "
                "so it could be much further off."
            )
        return f"{name}: {middle}", promise

    def equation_lines(self, sums: Sequence[str], notation: Notation) -> list[str]:
        return [f"{self.target.name} = {notation.write(self.formulas([Symbol(sums[0])])[0])}"]
