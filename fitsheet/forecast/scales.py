"""The scales that a series is fitted on: parts that add, or parts that multiply."""

from dataclasses import dataclass

import numpy as np

from fitsheet.model.terms.timeline import LARGEST_EXPONENT
from mlcore.types import Floats

MOST_ZEROS = 0.2  # with a larger share, the series is too intermittent for a logarithm


@dataclass(frozen=True)
class Scale:
    """(y − centre) ÷ size, or log((y + shift) ÷ size). Either is near 0 and of modest size."""

    logged: bool
    size: float
    centre: float = 0.0
    shift: float = 0.0

    def apply(self, values: Floats) -> Floats:
        if self.logged:
            return np.log((values + self.shift) / self.size)
        return (values - self.centre) / self.size

    def undo(self, scores: Floats) -> Floats:
        if self.logged:
            return np.exp(np.minimum(scores, LARGEST_EXPONENT)) * self.size - self.shift
        return scores * self.size + self.centre

    def log_stretch(self, values: Floats) -> float:
        """The mean log of the scale's slope, which makes two scales' evidence comparable."""
        return -float(np.log(values + self.shift).mean() if self.logged else np.log(self.size))


def scales_for(values: Floats, may_shift: bool) -> list[Scale]:
    plain = Scale(False, float(np.ptp(values)) or 1.0, float(values[-1]))
    zeros = np.mean(values == 0)
    if values.min() < 0 or zeros > (MOST_ZEROS if may_shift else 0) or not np.ptp(values):
        return [plain]
    shift = float(values.mean()) / 4 if zeros else 0.0
    return [plain, Scale(True, float(values[-1]) + shift, shift=shift)]
