"""What went wrong with a textbook fit, each with its cause and its remedy."""

from collections.abc import Iterator

import numpy as np

from fitsheet.advise.warnings import FEWEST_ROWS_PER_TERM
from fitsheet.data.dataset import Dataset
from fitsheet.data.inputs import Input
from fitsheet.data.spec import Spec
from fitsheet.model.known_inputs import OTHER
from fitsheet.model.model import Model
from fitsheet.notes import Note
from fitsheet.teach.descent import Recording
from fitsheet.words import count, named, number
from mlcore.types import Mask


def check_fit(
    dataset: Dataset, model: Model, spec: Spec, redundant: Mask, recording: Recording | None
) -> Iterator[Note]:
    if recording and recording.status in ("diverged", "unfinished"):
        yield Note(descent_outcome(recording, spec.scaling == "none"), "warning")
    if model.record.status == "separated":
        yield Note(
            "The classes are separated: some inputs tell a class apart without a single mistake, so "
            "the weights grow without end and the chances are overconfident. Add a penalty (λ).",
            "warning",
            remedy="penalty",
        )
    elif model.record.status == "unfinished" and not recording:
        yield Note(
            "The fit did not settle. Add a penalty (λ), or lower the degree.",
            "warning",
            remedy="penalty",
        )
    if not spec.lam:
        yield from _too_many_terms(dataset, model)
    if len(dataset.train) >= len(model.theta):  # with fewer rows, every term is redundant
        yield from _redundant(model, redundant)
    if pooled := [c.source for c in model.design.categories if OTHER in c.levels]:
        yield Note(f"Rare levels of {named(pooled)} are pooled as {OTHER}.")
    if model.withheld:
        yield Note(f"Standard errors and p-values are withheld: {model.withheld}.", kind="withheld")
    elif model.covariance and model.covariance.remark:
        yield Note(model.covariance.remark, kind="allowance")


def descent_outcome(recording: Recording, unscaled: bool) -> str:
    last = recording.last
    steps = count(int(last.epoch), "step" if recording.settings.batch_size is None else "epoch")
    if recording.status == "diverged":
        return (
            f"Descent diverged after {steps}: the step size (α = {number(last.alpha)}) is too large "
            f"for {'unscaled inputs' if unscaled else 'this data'}, so each step overshoots. "
            "The automatic step size never does."
        )
    if recording.status == "separated":
        return (
            f"Descent stopped after {steps}. The classes are separated, so it has no end to reach."
        )
    if recording.status == "converged":
        return f"Descent converged: after {steps} it stands at the exact fit's cost."
    gap = last.cost / recording.lowest - 1 if recording.lowest > 1e-12 * last.cost else np.inf
    size = f"{number(100 * gap, 2)}% above" if gap < 1 else "well above"
    behind = f"after {steps} its cost is still {size} the exact fit's."
    if recording.settings.batch_size and recording.settings.alpha and not unscaled:
        return (
            f"Descent has not settled: {behind} Small batches jitter while the step size is fixed."
        )
    return f"Descent needs more steps: {behind}" + " Unscaled inputs slow it down." * unscaled


def _too_many_terms(dataset: Dataset, model: Model) -> list[Note]:
    rows, terms = len(dataset.train), len(model.theta) - 1
    if rows >= FEWEST_ROWS_PER_TERM * terms and rows > terms + 1:
        return []
    effect = "can pass through every row" if terms + 1 >= rows else "can follow noise"
    return [
        Note(
            f"{count(rows, 'training row')} are too few for {count(terms, 'term')} from "
            f"{named(dataset.inputs, 4)}: the fit {effect}. Add a penalty (λ), or use fewer terms.",
            "warning",
            remedy="penalty",
        )
    ]


def _redundant(model: Model, redundant: Mask) -> list[Note]:
    behind = model.design.behind
    involved: dict[Input, None] = {i: None for t in np.flatnonzero(redundant) for i in behind[t]}
    if not involved:
        return []
    sound = {item for term in np.flatnonzero(~redundant) for item in behind[term]}
    if not redundant[model.design.degrees > 1].any():
        if sound >= involved.keys():  # each still tells something of its own: none is to leave out
            text = f"Some levels of {named(involved, 8)} only ever occur together"
            return [Note(f"{text}, so those levels share their effect.")]
        cause = "never varies" if len(involved) == 1 else "repeat one another's information"
        verb, remedy = ("is", "Leave it out") if len(involved) == 1 else ("are", "Leave one out")
        text = f"{named(involved, 8)} {verb} redundant: {'it' if len(involved) == 1 else 'they'} {cause}"
    else:
        text = f"Some terms of {named(involved)} are redundant: the values cannot carry this degree"
        remedy = "Lower it"
    return [
        Note(
            f"{text}. Predictions hold, but separate effects do not. {remedy}, or add a penalty (λ).",
            "warning",
            remedy="penalty",
        )
    ]
