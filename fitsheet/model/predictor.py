"""The least that can predict: an outcome, a design and weights."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from fitsheet.data.dataset import Dataset
from fitsheet.data.inputs import Input
from fitsheet.data.target import Target
from fitsheet.data.values import Values
from fitsheet.model.covariance import Covariance
from fitsheet.model.design import Design
from fitsheet.model.known_inputs import Rows
from fitsheet.model.outcomes import plain_outcome
from fitsheet.model.outcomes.outcome import Outcome
from fitsheet.model.ranges import Ranges
from mlcore.objective import blocks
from mlcore.types import Floats, Ints

FEW_SCORES = 4  # with more, one product of whole matrices is quicker than a lookup for each
PART_WIDTH = 32
LARGEST_SCORE = 1e150  # its square is still a number


@dataclass(frozen=True, eq=False)
class Predictor:
    outcome: Outcome
    design: Design
    theta: Floats  # (columns, outputs). Rivals on one design may stand side by side, to be scored.
    covariance: Covariance | None = None
    ranges: Ranges | None = None

    @property
    def target(self) -> Target:
        return self.outcome.target

    def scores_on(self, values: Mapping[Input, Values], rows: Ints) -> Floats:
        design, theta = self.design, self.theta
        if theta.shape[1] <= FEW_SCORES:
            parts = blocks(len(rows), max(len(theta) // 8, PART_WIDTH))
            scores = [design.scores(values, rows[part], theta) for part in parts or [slice(0)]]
        else:
            scores = [design.apply(values, rows[part]) @ theta for part in self._parts(rows)]
        return scores[0] if len(scores) == 1 else np.vstack(scores)

    def ranges_on(self, values: Mapping[Input, Values], rows: Ints) -> tuple[Floats, Floats]:
        """The scores, and half the width of each one's 95% range: NaN where there are none."""
        scores, half = np.empty((len(rows), self.theta.shape[1])), np.full(len(rows), np.nan)
        for part in self._parts(rows):
            X = self.design.apply(values, rows[part])
            scores[part] = X @ self.theta
            if self.ranges and self.covariance:
                leverage = self.covariance.leverage(X) if self.ranges.levered else 0.0
                half[part] = self.ranges.half_width(scores[part, 0], leverage)
        return scores, half

    def figures_on(
        self, values: Mapping[Input, Values], count: int, threshold: float = 0.5
    ) -> dict[str, Any]:
        """The columns of `Model.predict` but for the note, for the first `count` rows."""
        rows = np.arange(count)
        figures = self.outcome.predictions(*self.ranges_on(values, rows), threshold)
        for term in self.design.terms:
            if ends := term.bounds(Rows(values, rows)):
                figures["low"], figures["high"] = ends
        return figures

    def _parts(self, rows: Ints) -> list[slice]:
        return blocks(len(rows), len(self.theta)) or [slice(0)]


Learner = Callable[[Ints], Predictor]  # one way of fitting a dataset, on any of its rows


def guessing(dataset: Dataset, rows: Ints) -> Predictor:
    """The model with no inputs."""
    outcome = plain_outcome(dataset.target)
    return Predictor(outcome, Design(), outcome.guess(dataset.y[rows])[None])
