"""Too simple, about right or too flexible: what the evidence supports, and no more."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from fitsheet.data.dataset import Dataset
from fitsheet.evaluate.assessment import Assessment
from fitsheet.evaluate.cross_validation import Losses
from fitsheet.evaluate.learning_curve import LearningCurve
from fitsheet.evaluate.really_better import TRIVIAL, difference
from fitsheet.evaluate.selection import Selection
from fitsheet.model.model import Model
from fitsheet.model.outcomes.outcome import Outcome
from fitsheet.present.sentences.answers import answer, capital, model_name
from fitsheet.teach.comparing import Study
from fitsheet.words import count, named, percent, quoted

FEWEST_ROWS = 5
LUCKY = 1.25  # a cross-validated miss this many times the held-out one means an easy draw of rows
PROMISING = 0.85  # of the loss of guessing: below it, an unsure model may yet prove useful

Finding = Literal[
    "curved", "straight", "no real difference", "no better than guessing", "too few rows to tell"
]
Setting = tuple[int, float]  # degree, λ


def simplest(study: Study) -> Setting:
    """The straight fit, with a penalty only if it needs one or is recommended one."""
    degree, best = study.degrees[0], study.best
    if best.degree == degree:
        return degree, best.lam
    row = slice(0, len(study.lambdas))
    means = np.where(study.settled[row], study.losses.means[row], np.inf)
    plain = study.settled[0] and difference(study.losses, 0, int(means.argmin())) <= 0
    return degree, study.lambdas[0 if plain else int(means.argmin())]


def first_panels(study: Study) -> list[Setting]:
    """Three different fits, the stiffest first. Only a heavy penalty is simpler than straight."""
    degrees, lambdas, best = study.degrees, study.lambdas, study.best
    simple = simplest(study) if best.degree > degrees[0] else (best.degree, lambdas[-1])
    wanted = [simple, (best.degree, best.lam), (degrees[-1], lambdas[0])]
    # Where the recommended fit is itself at one end, one in between makes up the number.
    wanted += [
        (degrees[len(degrees) // 2], lambdas[0]),
        (best.degree, lambdas[len(lambdas) * 3 // 4]),
    ]
    return sorted(list(dict.fromkeys(wanted))[:3], key=lambda fit: (fit[0], -fit[1]))


def panel_label(study: Study, setting: Setting) -> str:
    model, best = study.position(*setting), study.position(study.best.degree, study.best.lam)
    if model == best:
        return "About right" if study.beats_guessing else "Best of a weak field"
    if difference(study.losses, model, best) <= 0:
        return "No real difference"
    return "Too simple" if study.train_losses[model] > study.train_losses[best] else "Too flexible"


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


def verdict(study: Study, model: Model, found: Assessment, straight: Assessment) -> Verdict:
    """`found` scores `model`, the recommended one, on unseen rows; `straight` the simplest."""
    target, best, rows = study.dataset.target, study.best, len(study.dataset.train)
    name, outcome = quoted(target.name), study.outcome
    position = study.position(best.degree, best.lam)
    _, unseen, guess = found.errors
    if rows < FEWEST_ROWS or not study.beats_guessing:
        if rows < FEWEST_ROWS or is_promising(study.losses, position):
            return Verdict(
                "too few rows to tell",
                f"There are too few rows to tell whether {name} can be predicted.",
                f"With {count(rows, 'training row')}{scarce_class(study.dataset)}, "
                "what looks like a pattern could be luck. Add more rows.",
            )
        return Verdict(
            "no better than guessing",
            f"These inputs predict {name} no better than guessing.",
            f"No degree reliably beats {outcome.guess_name} "
            "on unseen rows. Try other columns, or add more rows.",
        )

    line = f"A straight {outcome.shape_name}"
    does = f"it {outcome.achievement(found.unseen)} on rows it has not seen"
    if target.classes:
        losses = (outcome.error_text(each.errors[1]) for each in (straight, found))
        rival = f"{line} gets {percent(straight.unseen['accuracy'])} (log loss {' against '.join(losses)}). "
    else:
        rival = f"{line} misses by {outcome.error_text(straight.errors[1])}. "
    guessing = answer(model, found)[1]
    if unseen >= guess:
        guessing += (
            " The held-out rows do not bear out the cross-validation, so treat it with care."
        )
    elif (
        not target.classes
        and (validated := outcome.error(study.losses.means[position])) > LUCKY * unseen
    ):
        miss = outcome.error_text(float(validated))
        guessing += f" The held-out rows may be easy ones: in cross-validation it misses by {miss}."
    if best.degree == study.degrees[0]:
        tried = "Curves do no better. " * (len(study.degrees) > 1)
        return Verdict(
            "straight", f"{capital(model_name(model))} is about right: {does}.", tried + guessing
        )
    chosen = f"Degree {best.degree}" + f" with penalty λ = {best.lam:g}" * bool(best.lam)
    if difference(study.losses, study.position(*simplest(study)), position) > 0:
        if straight.errors[1] <= unseen:
            rival += "The curve is chosen by cross-validation, which tests on more rows. "
        return Verdict("curved", f"{chosen} is about right: {does}.", rival + guessing)
    return Verdict(
        "no real difference",
        f"{chosen} is slightly ahead, but there is no real difference from {line.lower()}: {does}.",
        rival + guessing,
    )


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


def fewer_columns_sentence(outcome: Outcome, selection: Selection) -> str:
    total, chosen = selection.sizes[-1], selection.chosen
    fewer, every = _errors(outcome, selection.losses, selection.choice, -1)
    if len(chosen) == total:
        return (
            f"Keep all {total} inputs: "
            f"no smaller set that was tried matches their {outcome.error_name} of {every}."
        )
    better = difference(selection.losses, selection.choice, len(selection.sizes) - 1) < 0
    return (
        f"{count(len(chosen), 'input')} ({named(chosen)}) {'do' if len(chosen) > 1 else 'does'} "
        f"{'better than' if better else 'about as well as'} all {total}: "
        f"a {outcome.error_name} of {fewer} against {every}."
    )


def penalty_sentence(study: Study, degree: int) -> str:
    outcome = study.outcome
    models = [study.position(degree, lam) for lam in study.lambdas]
    best = int(study.losses.means[models].argmin())
    plain, helped = _errors(outcome, study.losses, models[0], models[best])
    if difference(study.losses, models[0], models[best]) <= 0:
        return (
            f"At degree {degree} a penalty makes no real difference: "
            f"the {outcome.error_name} is {plain} without one."
        )
    return (
        f"At degree {degree} a penalty helps: λ = {study.lambdas[best]:g} takes the {outcome.error_name} "
        f"on unseen rows from {plain} to {helped}."
    )


def rival_remarks(losses: Losses) -> list[str]:
    best = int(losses.means.argmin())
    return [
        "Lowest error"
        if model == best
        else "Worse, beyond noise"
        if difference(losses, model, best)
        else "Within noise of the best"
        for model in range(len(losses.means))
    ]
