"""The one rule for whether a model is really worse than another, or only unlucky in its rows."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from fitsheet.evaluate.cross_validation import Losses
from mlcore.types import Floats, Mask


@dataclass(frozen=True)
class Bar:
    """A loss is really higher if by more than so many standard errors, held within two shares of it."""

    errors: float
    least: float  # a smaller gap is no real difference, however sure
    most: float  # a larger gap is a real one, even when a few rows make all of it
    most_errors: float = 0.0  # ...but never one of fewer standard errors than this


# Choosing cannot abstain, so its bar is low, and the simplest model that stays under it is taken.
CHOOSING = Bar(1, 0.005, 0.05)
# A forecast leaves the range that it was fitted on, where a curve's luck runs out, and groups are
# far fewer than their rows. There the simpler model stands unless it is clearly worse.
CHOOSING_WARILY = Bar(2, 0.005, 1)
TRIVIAL, PLAIN = 0.01, 0.25
RARE_LUCK = 0.002


def claiming(losses: Losses) -> Bar:
    """For telling a user that two models differ. Few rows raise the bar."""
    bundles = max(len(losses.sizes), 3)
    # By luck, a line leaves a share s of the loss with a chance near s^((rows − 2)/2).
    by_luck = RARE_LUCK ** (-2 / (bundles - 2)) - 1
    return Bar(float(stdtrit(bundles - 1, 0.975)), TRIVIAL, max(PLAIN, by_luck), 0.99)


def really_worse(losses: Losses, reference: int, bar: Bar, means: Floats | None = None) -> Mask:
    """For each model. `means` are handicapped losses of the first few; an infinite one rules out."""
    means = losses.means if means is None else means
    error, base = losses.excess_over(reference)[1][: len(means)], means[reference]
    margin = np.clip(bar.errors * error, bar.least * base, bar.most * base)
    rounding = 1e-18 * float(np.median(losses.means) + losses.means[-1])  # both may be exact
    worse: Mask = means - base > np.maximum(margin, bar.most_errors * error) + rounding
    return worse


def about_as_good(losses: Losses, means: Floats, wary: bool = False) -> Mask:
    """Which models are as good as the best, for all that these rows can tell."""
    return ~really_worse(losses, int(means.argmin()), CHOOSING_WARILY if wary else CHOOSING, means)


def difference(losses: Losses, model: int, reference: int) -> int:
    """+1 if the model is really worse than the reference, −1 if really better, and 0 for noise."""
    bar = claiming(losses)
    worse, better = really_worse(losses, reference, bar), really_worse(losses, model, bar)
    return int(worse[model]) - int(better[reference])
