"""What the best fit achieves, and how it was chosen, in words that need no course."""

from collections.abc import Mapping

import numpy as np

from fitsheet.advise.best_run import BestRun
from fitsheet.advise.rules import Rule
from fitsheet.data.shapes import Shape
from fitsheet.evaluate.assessment import Assessment
from fitsheet.evaluate.cross_validation import Losses, Unseen
from fitsheet.evaluate.really_better import difference
from fitsheet.evaluate.recommend.choice import Choice
from fitsheet.model.outcomes.amount import Multiplied, Softened
from fitsheet.model.outcomes.bounded import Bounded
from fitsheet.model.outcomes.outcome import Outcome
from fitsheet.model.outcomes.share import Share
from fitsheet.model.stored import LARGEST
from fitsheet.present.sentences.answers import answer, capital, unseen_text
from fitsheet.present.sentences.trendlines import NAMES, a_shape
from fitsheet.present.sentences.verdicts import FEWEST_ROWS, Verdict, is_promising, scarce_class
from fitsheet.words import count, listed, named, percent, quoted

EXACT_ENOUGH = 0.01  # of guessing's error


def verdict(
    run: BestRun, found: Assessment, unseen: Unseen, evidence: Losses, insisted: bool, known: str
) -> Verdict:
    """`evidence` sets the model against guessing, on the most rows that were tested.

    `known` says how it does for a group that it has seen. That error takes the place of guessing's.
    """
    dataset, outcome, shape = run.dataset, run.model.outcome, run.choice.shape
    name, rows = quoted(dataset.target.name), len(dataset.train)
    new = f" {unseen_text(found)}" * bool(found.groups)
    if rows < FEWEST_ROWS or difference(evidence, 0, 1) >= 0:
        if rows < FEWEST_ROWS or is_promising(evidence, 0):
            few, more = count(rows, "training row") + scarce_class(dataset), "rows"
            if dataset.groups is not None:
                few = f"{len(np.unique(dataset.groups[dataset.train]))} of them to learn from"
                more = "of them"
            return Verdict(
                f"There are too few rows to tell how well {name} can be predicted{new}.",
                f"{known} With {few}, a better score than guessing's could be luck. "
                f"Add more {more}.".lstrip(),
            )
        these = f"{capital(a_shape(shape))} predicts" if insisted else "These inputs predict"
        return Verdict(
            f"{these} {name} no better than guessing{new}.",
            f"{known} " * bool(known)
            + f"On rows it has not seen, it does not reliably beat {outcome.guess_name}. "
            * (not new)
            + ("Try another shape." if insisted else "Try other columns, or add more rows."),
        )
    headline, detail = answer(run.model, found, known)
    if not dataset.target.classes:
        subject = (
            "It" if len(dataset.inputs) > 1 or shape == "flexible" else capital(a_shape(shape))
        )
        headline = (
            f"{'The best fit' if subject == 'It' else subject} {outcome.achievement(found.unseen)} "
            f"{unseen_text(found)}{_in_percent(run, unseen)}."
        )
    if found.errors[1] >= found.errors[2]:
        detail += " It did beat guessing in tests among the training rows, so treat it with care."
    return Verdict(headline, detail)


def for_known_groups(run: BestRun, found: Assessment, error: float) -> str:
    outcome = run.model.outcome
    does = f"it typically misses by only {outcome.error_text(error)}"
    if outcome.target.classes:
        does = "it does better"
    return f"For a known {quoted(found.groups)}, whose own rows it has seen, {does}."


def rule_verdict(run: BestRun, found: Assessment, rule: Rule) -> Verdict:
    """An exact rule is the answer, however few rows show it."""
    name = run.dataset.target.name
    detail = "That is a calculation more than a prediction."
    if found.errors[1] > EXACT_ENOUGH * found.errors[2]:
        detail += (
            f" Use it as it stands: the best fit {run.model.outcome.achievement(found.unseen)}."
        )
    return Verdict(
        f"There is an exact rule: {rule.text(name)}.",
        detail,
    )


def _in_percent(run: BestRun, unseen: Unseen) -> str:
    """For amounts above zero, where a percentage means something."""
    outcome, truth = run.model.outcome, run.dataset.y[unseen.rows]
    if run.dataset.y[run.dataset.used].min() <= 0 or _is_capped(outcome):
        return ""
    half = float(np.median(np.abs(outcome.to_units(unseen.scores)[:, 0] / truth - 1)))
    return f"; half of its predictions are within {percent(half)}" if 0.001 <= half < 1 else ""


def _is_capped(outcome: Outcome) -> bool:
    return isinstance(outcome, Share) or (isinstance(outcome, Bounded) and outcome.high < LARGEST)


def how_chosen(choice: Choice, obstacles: Mapping[Shape, str], insisted: bool) -> list[str]:
    if obstacles:
        others = [NAMES[s].lower() for s, why in obstacles.items() if not why and s != choice.shape]
        chosen = (
            f"You chose {a_shape(choice.shape)}."
            if insisted
            else f"{capital(a_shape(choice.shape))} is the simplest shape that predicts about as "
            f"well as any and stays sensible between the rows. Also tried: {listed(others, 9)}."
        )
        return [chosen, *_scale(choice.scale.outcome)]
    used = dict.fromkeys(item for block in choice.blocks for item in block.inputs)
    bent = dict.fromkeys(block.inputs[0] for block in choice.blocks if block.kind == "bend")
    together = dict.fromkeys(frozenset(b.inputs) for b in choice.blocks if len(b.inputs) > 1)
    said = [
        "Straight lines, curves and inputs acting together were tried in turn. Each step stayed only "
        "if it predicted rows better when they were left out."
    ]
    if choice.shape == "straight" and used:
        said.append("Curves did no better than straight lines, so it has an equation to read.")
    if bent:
        said.append(f"These have a curve of their own, level beyond the rows: {named(bent, 6)}.")
    if together:
        sets = (" with ".join(quoted(i) for i in used if i in inputs) for inputs in together)
        said.append(f"These act together: {listed(sets, 4)}.")
    if unused := [item for item in choice.predictor.design.inputs if item not in used]:
        said.append(f"These added nothing, and have no effect: {named(unused, 6)}.")
    return [*said, *_scale(choice.scale.outcome)]


def _scale(outcome: Outcome) -> list[str]:
    name = quoted(outcome.target.name)
    if isinstance(outcome, Multiplied):
        return [f"Each input changes {name} by a percentage, so it is never negative."]
    if isinstance(outcome, Softened):
        return [f"Effects fade as {name} nears zero, so it is never negative."]
    if _is_capped(outcome):
        return [f"{name} is kept within the ends of its scale."]
    return [f"{name} is never predicted below zero."] if isinstance(outcome, Bounded) else []
