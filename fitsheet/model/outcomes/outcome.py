"""What every kind of outcome must do: link scores to the target, score them, and word them."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, ClassVar

import numpy as np

from fitsheet.data.target import Target
from fitsheet.model.expression import Expression
from fitsheet.model.notation import Notation
from fitsheet.words import number, percent
from mlcore.families import Family
from mlcore.types import Floats, Targets


@dataclass(frozen=True)
class Outcome(ABC):
    """A model gives each row its scores, (rows, outputs). The outcome says what they mean."""

    kind: ClassVar[str]  # its name in the model file
    score_names: ClassVar[tuple[str, ...]]  # the first is the headline error
    error_name: ClassVar[str]
    shape_name: ClassVar[str]  # what a fit of degree 1 is: a straight...
    guess_name: ClassVar[str]
    target: Target

    @classmethod
    @abstractmethod
    def suits(cls, target: Target) -> bool: ...

    @property
    def parameters(self) -> dict[str, float]:
        """What it holds beside the target."""
        return {field.name: getattr(self, field.name) for field in fields(self)[1:]}

    @property
    @abstractmethod
    def family(self) -> Family: ...

    def to_scale(self, y: Targets) -> Targets:
        """The truth as the family is fitted to it."""
        return y

    def to_units(self, scores: Floats) -> Floats:
        """The predicted number, or chances, shaped as the scores are."""
        return self.family.predict(scores)

    @abstractmethod
    def formulas(self, scores: Sequence[Expression]) -> list[Expression]:
        """`to_units`, as an expression for each score."""

    @abstractmethod
    def guess(self, y: Targets) -> Floats:
        """The scores of a model with no inputs."""

    @abstractmethod
    def losses(self, scores: Floats, y: Targets) -> Floats:
        """(rows, models, outputs) -> (rows, models). Outcomes of one target can be compared on them."""

    def error(self, mean_loss: Floats) -> Floats:
        """The headline error."""
        return mean_loss

    def mean_loss(self, scores: Floats, y: Targets) -> float:
        return float(self.losses(scores[:, None, :], y).sum()) / len(y)

    def headline_error(self, scores: Floats, y: Targets) -> float:
        return float(self.error(np.asarray(self.mean_loss(scores, y))))

    def score(self, scores: Floats, y: Targets, threshold: float = 0.5) -> dict[str, float]:
        if not len(y):
            return dict.fromkeys(self.score_names, np.nan)
        figures = self.headline_error(scores, y), *self._other_scores(scores, y, threshold)
        return dict(zip(self.score_names, figures, strict=True))

    @abstractmethod
    def _other_scores(self, scores: Floats, y: Targets, threshold: float) -> tuple[float, ...]: ...

    @abstractmethod
    def predictions(self, scores: Floats, half: Floats, threshold: float) -> dict[str, Any]:
        """The columns of `predict`. `half` is half the width of each row's range of scores."""

    @property
    @abstractmethod
    def headings(self) -> dict[str, str]:
        """The columns of `predict`, beside the prediction, that a download shows."""

    @property
    @abstractmethod
    def scale_name(self) -> str:
        """What a score is, such as "the logarithm of “price”"."""

    @abstractmethod
    def error_text(self, error: float) -> str: ...

    @abstractmethod
    def achievement(self, scores: Mapping[str, float]) -> str:
        """What a model with these scores does: "typically misses “price” by $21,000"."""

    @abstractmethod
    def score_texts(self, scores: Mapping[str, float]) -> tuple[str, str]:
        """A figure to show large, and a line for beneath it."""

    def change_text(self, before: Floats, after: Floats) -> str:
        """From one row's scores to another's, where that is a ratio: "4% more “price”"."""
        return ""

    @abstractmethod
    def prediction_text(self, row: Any, threshold: float, outside: bool) -> tuple[str, str]:
        """A row of `predict`, and how sure it is. `outside`: it lies beyond the training rows."""

    @abstractmethod
    def equation_lines(self, sums: Sequence[str], notation: Notation) -> list[str]:
        """The whole equation, from the text of each score that is not the first class's."""


def ratio_text(log_ratio: float, up: str, down: str, what: str) -> str:
    ratio = math.exp(min(log_ratio, 200))
    if ratio >= 2:
        return f"{number(ratio, 2) if ratio < 1e6 else 'over a million'} times the {what}"
    return f"{percent(abs(ratio - 1))} {up if ratio >= 1 else down} {what}"
