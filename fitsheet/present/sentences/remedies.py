"""Whether a penalty, more rows or fewer columns would help."""

from collections.abc import Sequence

from fitsheet.evaluate.cross_validation import Losses
from fitsheet.evaluate.learning_curve import LearningCurve
from fitsheet.evaluate.really_better import TRIVIAL, difference
from fitsheet.model.outcomes.outcome import Outcome
from fitsheet.present.sentences.verdicts import NOTICEABLE
from fitsheet.teach.comparing import Study
from fitsheet.words import count, named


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
