"""Too simple, about right or too flexible: what the evidence supports, and no more."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from fitsheet.data.dataset import Dataset
from fitsheet.evaluate.assessment import Assessment
from fitsheet.evaluate.cross_validation import Losses
from fitsheet.evaluate.learning_curve import LearningCurve
from fitsheet.evaluate.really_better import TRIVIAL, difference
from fitsheet.model.model import Model
from fitsheet.model.outcomes.outcome import Outcome
from fitsheet.teach.comparing import Study
from fitsheet.words import count, named, number, quoted

FEWEST_ROWS = 5
NOTICEABLE = 1.05  # errors within this ratio read as alike
PROMISING = 0.85  # of the loss of guessing: below it, an unsure model may yet prove useful
BETTER_HERE = "Better on these rows"

Finding = Literal[
    "curved", "straight", "no real difference", "no better than guessing", "too few rows to tell"
]


@dataclass(frozen=True)
class Verdict:
    finding: Finding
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


def _errors(outcome: Outcome, losses: Losses, *models: int) -> list[str]:
    return [outcome.error_text(float(outcome.error(losses.means[model]))) for model in models]


def more_rows_sentence(outcome: Outcome, curve: LearningCurve) -> str:
    if len(curve.rows) < 3:
        return "There are too few rows to see a trend, which itself says that more would help."
    half, last = max(len(curve.rows) - 3, 0), len(curve.rows) - 1
    before, after = _errors(outcome, curve.losses, half, last)
    went = (
        f"going from {curve.rows[half]:,} to {curve.rows[last]:,} rows took the "
        f"{outcome.error_name} from {before} to {after}"
    )
    # The error with endless rows lies between the training error and the unseen one.
    room = 1 - float(
        outcome.error(curve.train_losses[last]) / (outcome.error(curve.losses.means[last]) or 1)
    )
    if room > 0.05 and curve.losses.means[half] > (1 + 2 * TRIVIAL) * curve.losses.means[last]:
        return f"More rows would probably help: {went}, and training rows still do better than unseen ones."
    return f"More rows are unlikely to help this model much: {went}. Better columns would do more."


def fewer_columns_sentence(
    outcome: Outcome, chosen: Sequence[object], total: int, fewer: float, every: float
) -> str:
    """`fewer` and `every` are the best fit's errors, from the chosen inputs and from all."""
    worse, better = fewer > NOTICEABLE * every, every > NOTICEABLE * fewer
    does = "worse than" if worse else "better than" if better else "about as well as"
    return (
        f"{f'Keep all {total}. ' * worse}From {count(len(chosen), 'input')} ({named(chosen)}) the best "
        f"fit does {does} from all {total}: a {outcome.error_name} of {outcome.error_text(fewer)} "
        f"against {outcome.error_text(every)}."
    )


def own_penalty_sentence(outcome: Outcome, losses: Losses, chosen: int) -> str:
    """`losses` run from the least penalty to the most."""
    plain, helped = _errors(outcome, losses, 0, chosen)
    helps = outcome.error(losses.means[0]) > NOTICEABLE * outcome.error(losses.means[chosen])
    return (
        f"The best fit's penalty {'helps' if helps else 'is hardly needed on these rows'}: the "
        f"{outcome.error_name} on unseen rows is {helped} with it, and {plain} with next to none."
    )


def penalty_sentence(study: Study, degree: int) -> str:
    outcome = study.outcome
    models = [study.position(degree, lam) for lam in study.lambdas]
    best = int(study.losses.means[models].argmin())
    plain, helped = _errors(outcome, study.losses, models[0], models[best])
    errors = outcome.error(study.losses.means[[models[0], models[best]]])
    if errors[0] <= NOTICEABLE * errors[1]:
        return (
            f"At degree {degree} a penalty makes no real difference: "
            f"the cross-validated {outcome.error_name} is {plain} without one."
        )
    helps = "helps" if difference(study.losses, models[0], models[best]) > 0 else "seems to help"
    return (
        f"At degree {degree} a penalty {helps}: λ = {study.lambdas[best]:g} takes the "
        f"cross-validated {outcome.error_name} from {plain} to {helped}."
    )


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
