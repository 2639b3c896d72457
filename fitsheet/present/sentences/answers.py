"""The sentence at the top of a page, and the figures beneath its charts."""

import math
from dataclasses import dataclass

from fitsheet.data.dataset import Dataset
from fitsheet.data.spec import Spec
from fitsheet.evaluate.assessment import Assessment
from fitsheet.model.model import Model
from fitsheet.model.outcomes.outcome import Outcome
from fitsheet.words import count, number, percent, quoted

SLIGHT_TEST = 15  # with fewer held-out rows a score is rough, so their number is said
LEAST_LIFT = 1.2  # times its share of a class, for the top tenth to be worth a word


@dataclass(frozen=True)
class Figure:
    label: str
    value: str
    detail: str


def model_name(model: Model) -> str:
    return spec_name(model.spec, model.outcome) if model.spec else "the best fit"


def spec_name(spec: Spec, outcome: Outcome) -> str:
    curve = "a curved border" if outcome.target.classes else "a curve"
    shape = (
        f"a straight {outcome.shape_name}"
        if spec.degree == 1
        else f"{curve} of degree {spec.degree}"
    )
    return shape + f" with penalty λ = {spec.lam:g}" * bool(spec.lam)


def capital(text: str) -> str:
    return text[0].upper() + text[1:]


def plain_error(outcome: Outcome, error: float) -> str:
    """For pages that need no course. e^−(log loss) is the true answers' geometric mean chance."""
    return percent(math.exp(-error)) if outcome.target.classes else outcome.error_text(error)


def unseen_text(found: Assessment) -> str:
    if found.groups:
        return f"for a new {quoted(found.groups)}"
    is_slight = found.source == "held-out" and found.rows < SLIGHT_TEST
    rows = f"just {count(found.rows, 'row')}" if is_slight else "rows"
    return f"on {rows} it has not seen"


def answer(model: Model, found: Assessment, known: str = "") -> tuple[str, str]:
    """What the model achieves on rows it has not seen, and one figure to set that against."""
    headline, detail = _against_guessing(model, found)
    return headline, f"{detail} {known}".strip() if model.target.classes else known or detail


def _against_guessing(model: Model, found: Assessment) -> tuple[str, str]:
    name, (_, unseen, guess) = capital(model_name(model)), found.errors
    headline = f"{name} {model.outcome.achievement(found.unseen)} {unseen_text(found)}."
    useless = " These inputs do no better than that." * bool(unseen >= guess)
    if not model.target.classes:
        return (
            headline,
            f"Guessing the average misses by {model.outcome.error_text(guess)}.{useless}",
        )
    right, guessed = found.unseen["accuracy"], found.guess["accuracy"]
    guessing = f"Always guessing {quoted(found.commonest)} gets {percent(guessed)}"
    if useless and right > guessed:
        useless = " But this fit is often sure when it is wrong, so do not trust its chances."
    if (ranking := found.ranking) is None:
        return headline, f"{guessing}.{useless}"
    numbered = model.target.column.kind == "number" and model.target.above is None
    asked = quoted(f"{model.target.name} = {ranking.name}" if numbered else ranking.name)
    if not ranking.rows:
        untested = (
            f"No unseen row is {asked}, so there is no telling whether {name.lower()} finds them."
        )
        return untested, f"It gets {percent(right)} right. {guessing}."
    top = ranking.in_top_tenth * ranking.rows / (found.rows / 10)
    shares = (
        f"{capital(unseen_text(found))}, {percent(top)} of its likeliest tenth are {asked}, "
        f"against {percent(ranking.rows / found.rows)} of all rows."
    )
    if (lift := 10 * ranking.in_top_tenth) < LEAST_LIFT:
        return f"{name} does not pick out the {asked} rows.", shares
    if 2 * ranking.found < ranking.rows:
        missed = "most" if ranking.found else "all"
        shares += f" Go by its chances: a plain yes or no misses {missed} of them."
    return (
        f"{name} picks out {asked} rows {number(lift, 2)} times as well as luck would.",
        shares + useless * bool(right > guessed),
    )


def figures(model: Model, found: Assessment) -> list[Figure]:
    target = model.target
    unseen_label = (
        "Held-out rows" if found.source == "held-out" else "Unseen rows (cross-validated)"
    )
    labels = (
        f"Training rows ({model.record.train_rows:,})",
        f"{unseen_label} ({found.rows:,})" if found.source == "held-out" else unseen_label,
        f"Always guessing {quoted(found.commonest)}" if target.classes else "Guessing the average",
    )
    guess = {name: value for name, value in found.guess.items() if name != "r2"}
    sides = zip(labels, (found.train, found.unseen, guess), strict=True)
    return [Figure(label, *model.outcome.score_texts(scores)) for label, scores in sides]


def record_text(model: Model, accuracy: float | None = None) -> str:
    """How the model was made and how it scored, from what a model file keeps."""
    record, target = model.record, model.target
    made = f"{capital(model_name(model))}, from {count(len(model.design.known), 'input')}"
    made += f", trained on {'all ' * record.refitted}{count(record.train_rows, 'row')}."
    if record.holdout_error is None:
        return made
    error = model.outcome.error_text(record.holdout_error)
    score = f"its log loss was {error}" if target.classes else f"it typically missed by {error}"
    if accuracy is not None:
        score = f"it got {percent(accuracy)} right"
    when = "Before this refit, on" if record.refitted else "On"
    held = count(record.holdout_rows, "held-out row")
    return f"{made} {when} {held} {score}."


def split_text(dataset: Dataset) -> str:
    split = dataset.split
    if not len(dataset.holdout):
        return "No rows are held out: each is tested by a fit that was trained without it."
    held = count(len(dataset.holdout), "row")
    if split.latest is not None:
        return f"The latest {held}, by {quoted(split.latest)}, are held out to test it."
    how = (
        "picked at random" if split.groups is None else f"in whole groups of {quoted(split.groups)}"
    )
    return f"{held}, {how}, are held out to test it."
