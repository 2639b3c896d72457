"""A positive number whose logarithm is fitted by least squares. The prediction is its median."""

from collections.abc import Sequence

import numpy as np

from fitsheet.model.expression import Exp, Expression
from fitsheet.model.outcomes.number import Number
from fitsheet.model.outcomes.outcome import ratio_text
from fitsheet.words import quoted
from mlcore.links import LARGEST_LOG
from mlcore.types import Floats, Targets


class LogNumber(Number):
    kind = "logarithm"

    def to_scale(self, y: Targets) -> Targets:
        return np.log(y)

    def to_units(self, scores: Floats) -> Floats:
        return np.exp(np.minimum(scores, LARGEST_LOG))

    def formulas(self, scores: Sequence[Expression]) -> list[Expression]:
        return [Exp(scores[0], LARGEST_LOG)]

    @property
    def scale_name(self) -> str:
        return f"the logarithm of {quoted(self.target.name)}"

    def change_text(self, before: Floats, after: Floats) -> str:
        return ratio_text((after - before).item(), "more", "less", quoted(self.target.name))
