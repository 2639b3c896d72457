"""The scales that could suit a target, each with the values that it allows."""

import math
import re
from dataclasses import dataclass, replace

import numpy as np

from fitsheet.data.identifiers import name_words
from fitsheet.data.target import Target
from fitsheet.model.outcomes import plain_outcome
from fitsheet.model.outcomes.amount import Multiplied, Softened
from fitsheet.model.outcomes.bounded import Bounded
from fitsheet.model.outcomes.number import Number
from fitsheet.model.outcomes.outcome import Outcome
from fitsheet.model.outcomes.share import Share
from fitsheet.model.stored import LARGEST
from mlcore import links
from mlcore.families import SQUARED, Family
from mlcore.types import Floats, Targets

SHARE_WORDS = re.compile(r"%|percent|pct|share(?!s)|proportion|fraction|probabilit", re.IGNORECASE)
SIGNED_WORDS = {
    *("profit", "margin", "earnings", "balance", "surplus", "gain", "growth", "return", "anomaly"),
    *("change", "difference", "diff", "delta", "temperature", "temp", "celsius", "log", "ln"),
}
AMOUNT_WORDS = {
    *("price", "cost", "sales", "revenue", "salary", "wage", "pay", "income", "spend", "rent"),
    *("amount", "count", "number", "quantity", "units", "weight", "mass", "height", "length"),
    *("distance", "area", "volume", "size", "time", "duration", "age", "yield", "concentration"),
}
LUCKY_ROWS, CLOSE_FIT = 100, 0.3  # the second is a miss, as a share of the target's spread
LEAST_VARIATION = 0.1  # σ/mean. Below this, multiplying and adding come to the same.
MOST_ABOVE = 3  # times the largest amount seen: where inputs that multiply are made to stop


@dataclass(frozen=True, eq=False)
class Scale:
    """An outcome as the solver sees it, with a target and scores of about 1 whatever the units."""

    outcome: Outcome
    family: Family
    origin: float = 0.0  # the family is fitted to (y − origin) / unit...
    unit: float = 1.0
    shift: float = 0.0  # ...and the outcome's scores are shift + stretch · the family's
    stretch: float = 1.0

    @property
    def adds_up(self) -> bool:
        """Whether the score is the prediction itself, short of any bound."""
        return type(self.outcome) in (Number, Bounded)

    def target(self, y: Targets) -> Targets:
        return y if self.outcome.target.classes else (y - self.origin) / self.unit

    def start(self, y: Targets) -> Floats:
        return (self.outcome.guess(y) - self.shift) / self.stretch

    def scores(self, own: Floats) -> Floats:
        return self.shift + self.stretch * own

    def weights(self, own: Floats) -> Floats:
        theta = self.stretch * own
        theta[0] += self.shift
        return theta


def plain_scale(target: Target, y: Targets) -> Scale:
    """Inputs add up. Predictions stay within the bounds that the target seems to have."""
    outcome = plain_outcome(target)
    if target.classes:
        return Scale(outcome, outcome.family)
    mean, sigma, family = float(y.mean()), float(y.std()) or 1.0, SQUARED
    if ends := _ends(target, y):
        outcome = Bounded(target, *ends)
        if y.min() == outcome.low or y.max() == outcome.high:
            high = (outcome.high - mean) / sigma if outcome.high < LARGEST else math.inf
            family = links.bounded((outcome.low - mean) / sigma, high)
    return Scale(outcome, family, mean, sigma, mean, sigma)


def without_chance_floor(scale: Scale, y: Targets, miss: float) -> Scale:
    """A target may be above zero in every row by luck alone. A floor would then hide its losses.

    So it goes for a target that is named like one with a sign, and where a few rows follow their
    inputs closely and nothing marks them as amounts.
    """
    outcome, target = scale.outcome, scale.outcome.target
    column, words = target.column, set(name_words(target.name))
    if not isinstance(outcome, Bounded) or outcome.high < LARGEST or y.min() == 0:
        return scale
    if words & AMOUNT_WORDS and not words & {"change", "difference"}:
        return scale
    is_amount = column.currency or column.unit or not (y % 1).any()
    by_luck = len(y) < LUCKY_ROWS and miss < CLOSE_FIT * scale.unit and not is_amount
    return replace(scale, outcome=Number(target)) if by_luck or words & SIGNED_WORDS else scale


def curved_scales(plain: Scale, y: Targets) -> list[Scale]:
    """Those that bend away from the bounds, in place of meeting them."""
    outcome, target, mean = plain.outcome, plain.outcome.target, plain.origin
    if not isinstance(outcome, Bounded) or y.min() == y.max() or target.column.scale:
        return []
    if outcome.high < LARGEST:
        return [Scale(Share(target, outcome.high), links.SHARE, unit=outcome.high)]
    if plain.unit < LEAST_VARIATION * mean:
        return []
    most = min(math.log(MOST_ABOVE * y.max()), links.LARGEST_LOG)
    return [
        Scale(Softened(target, mean / 2), links.SOFTENED, unit=mean / 2),
        multiplied_scale(Multiplied(target, most), y, 1),
    ]


def multiplied_scale(outcome: Multiplied, y: Targets, variance_power: int) -> Scale:
    mean = float(y.mean())
    return Scale(outcome, links.logarithmic(variance_power), unit=mean, shift=math.log(mean))


def _ends(target: Target, y: Targets) -> tuple[float, float] | None:
    if points := len(target.column.scale):
        return float(target.column.scale_start), target.column.scale_start + points - 1.0
    return (0.0, _whole(target, y) or LARGEST) if y.min() >= 0 else None


def _whole(target: Target, y: Targets) -> float | None:
    """1 or 100 for a share: so written or named, or with rows that crowd up against that whole."""
    whole = 1.0 if y.max() <= 1 else 100.0
    if y.max() > whole or (target.column.percent and whole == 100):
        return None
    if target.column.percent or SHARE_WORDS.search(target.name):
        return whole
    if target.column.currency or target.column.unit:
        return None
    # Values that merely happen to end below the whole thin out before it.
    near = np.count_nonzero(y >= 0.95 * whole)
    return whole if near >= max(4, 0.03 * len(y)) else None
