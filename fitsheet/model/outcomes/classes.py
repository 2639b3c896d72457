"""One of three or more classes, by softmax: each class has a score."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from fitsheet.data.target import Target
from fitsheet.model.expression import Exp, Expression, Quotient, Sum, minus
from fitsheet.model.notation import Notation
from fitsheet.model.outcomes.outcome import Outcome, ratio_text
from fitsheet.words import number, percent, quoted
from mlcore import metrics
from mlcore.families import Family, family_for
from mlcore.types import Floats, Ints, Targets


class Classes(Outcome):
    kind = "classes"
    score_names = ("log_loss", "accuracy", "auc")
    error_name, shape_name, guess_name = "log loss", "border", "the commonest class"

    @classmethod
    def suits(cls, target: Target) -> bool:
        return len(target.classes) > 2

    @cached_property
    def family(self) -> Family:
        return family_for(len(self.target.classes))

    def chances(self, scores: Floats) -> Floats:
        """A column for each class."""
        return self.to_units(scores)

    def decide(self, scores: Floats, threshold: float) -> Ints:
        chosen: Ints = scores.argmax(axis=1)
        return chosen

    def counts(self, scores: Floats, y: Ints, threshold: float) -> Ints:
        """Of rows, by their true class and then by the class that they are called."""
        return metrics.confusion(y, self.decide(scores, threshold), len(self.target.classes))

    def formulas(self, scores: Sequence[Expression]) -> list[Expression]:
        # e^own / Σe^other, divided through by e^own so that nothing overflows.
        return [
            Quotient(1, Sum(tuple(Exp(minus(other, own)) for other in scores))) for own in scores
        ]

    def guess(self, y: Targets) -> Floats:
        return np.log(np.maximum(np.bincount(y, minlength=len(self.target.classes)), 0.5))

    def losses(self, scores: Floats, y: Targets) -> Floats:
        flat = self.family.loss(scores.reshape(-1, scores.shape[2]), y.repeat(scores.shape[1]))
        return flat.reshape(scores.shape[:2])

    def _other_scores(self, scores: Floats, y: Targets, threshold: float) -> tuple[float, ...]:
        return metrics.accuracy(y, self.decide(scores, threshold)), self._auc(scores, y)

    def _auc(self, scores: Floats, y: Targets) -> float:
        """The mean over classes, of each against the rest."""
        chances = self.chances(scores)
        return float(np.mean([metrics.auc(y == k, chances[:, k]) for k in np.unique(y)]))

    def predictions(self, scores: Floats, half: Floats, threshold: float) -> dict[str, Any]:
        target, chances, chosen = self.target, self.chances(scores), self.decide(scores, threshold)
        values = target.class_values
        reported = chosen if target.positive is None else target.classes.index(target.positive)
        each = {f"probability of {name}": chances[:, k] for k, name in enumerate(target.classes)}
        return {
            "prediction": np.array(values, float if isinstance(values[0], float) else object)[
                chosen
            ],
            "probability": chances[np.arange(len(chosen)), reported],
            **{name: chance for name, chance in each.items() if name in self.headings},
        }

    @cached_property
    def headings(self) -> dict[str, str]:
        return {f"probability of {name}": f"chance of {name}" for name in self.target.classes}

    @property
    def scale_name(self) -> str:
        return f"the log-odds of a class against {quoted(self.target.classes[0])}"

    def error_text(self, error: float) -> str:
        return f"{error:.{3 if error < 0.1 else 2}f}" if error < 100 else number(error)

    def achievement(self, scores: Mapping[str, float]) -> str:
        return f"gets {quoted(self.target.name)} right {percent(scores['accuracy'])} of the time"

    def score_texts(self, scores: Mapping[str, float]) -> tuple[str, str]:
        return (
            f"{percent(scores['accuracy'])} right",
            f"log loss {self.error_text(scores['log_loss'])}",
        )

    def change_text(self, before: Floats, after: Floats) -> str:
        change = after - before
        gains, loses = (quoted(self.target.classes[k]) for k in (change.argmax(), change.argmin()))
        return ratio_text(
            float(np.ptp(change)), "higher", "lower", f"odds of {gains} against {loses}"
        )

    def prediction_text(self, row: Any, threshold: float, outside: bool) -> tuple[str, str]:
        label = row["prediction"]
        shown = f"{label:.15g}" if isinstance(label, float) else label
        return f"{self.target.name}: {shown}", self._chances_text(row, threshold)

    def _chances_text(self, row: Any, threshold: float) -> str:
        chances = sorted(
            ((row[f"probability of {c}"], c) for c in self.target.classes), reverse=True
        )
        return f"Chances: {', '.join(f'{name} {percent(p)}' for p, name in chances[:4])}."

    def equation_lines(self, sums: Sequence[str], notation: Notation) -> list[str]:
        scores = zip(self.target.classes, ["0", *sums], strict=True)
        return [
            *(f"z({name}) = {text}" for name, text in scores),
            "Chance of a class = exp(its z) / the sum of exp(z) over all classes",
        ]
