"""Too simple, about right or too flexible: what the evidence supports, and no more."""

from dataclasses import dataclass

import numpy as np

from fitsheet.data.dataset import Dataset
from fitsheet.evaluate.assessment import Assessment
from fitsheet.evaluate.cross_validation import Losses
from fitsheet.evaluate.really_better import TRIVIAL, difference
from fitsheet.model.model import Model
from fitsheet.words import number, quoted

FEWEST_ROWS = 5
NOTICEABLE = 1.05  # errors within this ratio read as alike
PROMISING = 0.85  # of the loss of guessing: below it, an unsure model may yet prove useful
BETTER_HERE = "Better on these rows"


@dataclass(frozen=True)
class Verdict:
    headline: str
    detail: str


def scarce_class(dataset: Dataset) -> str:
    classes = dataset.target.classes
    sizes = np.bincount(dataset.y[dataset.train]) if classes else np.zeros(0)
    if not classes or sizes.min() > sizes.mean() / 2:
        return ""
    return f", only {sizes.min():,} of them {quoted(classes[sizes.argmin()])}"


def is_promising(losses: Losses, model: int) -> bool:
    """Ahead of guessing, by much or by half its standard error, though not surely."""
    gain, error = (figures[-1] for figures in losses.excess_over(model))
    guessing = losses.means[-1]
    return bool(gain > min((1 - PROMISING) * guessing, max(error / 2, TRIVIAL * guessing)))


def about_right(name: str, model: Model, found: Assessment) -> tuple[str, str]:
    trained, unseen = map(model.outcome.error_text, found.errors[:2])
    return (
        f"{name} is about right for {quoted(model.target.name)}: its {model.outcome.error_name} is "
        f"{trained} on its training rows and {unseen} on rows it has not seen.",
        "A fit that is too simple does worse on both. One that is too flexible learns the noise: "
        "it does better on its training rows, and worse on the others.",
    )


def rival_label(found: Assessment, best: Assessment, sure: bool) -> str:
    """From the very figures that stand beside it. `sure`: the gap is more than luck would give."""
    (trained, unseen, _), (best_trained, best_unseen, _) = found.errors, best.errors
    if best_unseen > NOTICEABLE * unseen:
        return BETTER_HERE
    if unseen <= NOTICEABLE * best_unseen:
        return "About as good"
    return f"{'Too' if sure else 'Likely too'} {'simple' if trained > best_trained else 'flexible'}"


def multiple(multiplier: float) -> str:
    return f"× {number(multiplier)}" if multiplier >= 1 else f"÷ {number(1 / multiplier)}"


def rival_remarks(losses: Losses) -> list[str]:
    best = int(losses.means.argmin())
    return [
        "Lowest error"
        if model == best
        else "Worse, beyond noise"
        if difference(losses, model, best)
        else "Worse, but it could be luck"
        if losses.means[model] > NOTICEABLE**2 * losses.means[best]
        else "About as good"
        for model in range(len(losses.means))
    ]
