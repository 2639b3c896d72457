"""What a user must be told about a fit, each with its cause and its remedy."""

from collections.abc import Iterator

import numpy as np

from fitsheet.advise.inputs import SAMPLE_ROWS, TOO_GOOD
from fitsheet.advise.leaks import find_identity
from fitsheet.advise.outliers import MISS_GAP, MOST_WILD, beyond_gap
from fitsheet.data.dataset import Dataset
from fitsheet.data.inputs import Input, Numbers
from fitsheet.model.design import OTHER
from fitsheet.model.model import Model
from fitsheet.notes import Note
from fitsheet.teach.descent import Recording
from fitsheet.words import count, named, number, percent, quoted
from mlcore.metrics import r2
from mlcore.types import Floats, Mask

FEW_EXAMPLES = 5  # training rows of a class
ROWS_PER_TERM = 3
COPIED_SHARE = 0.02  # of the held-out rows


def check_fit(
    dataset: Dataset, model: Model, scores: Floats, redundant: Mask, recording: Recording | None
) -> Iterator[Note]:
    if recording and recording.status in ("diverged", "unfinished"):
        yield Note(descent_outcome(recording, model.spec.scaling == "none"), "warning")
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
    yield from _too_many_terms(dataset, model)
    if len(dataset.train) >= len(model.theta):  # with fewer rows, every term is redundant
        yield from _redundant(model, redundant)
    yield from _too_good(dataset, model, scores)
    yield from _rare_classes(dataset)
    if len(copied := dataset.copied_rows) > COPIED_SHARE * len(dataset.holdout):
        yield Note(
            f"{count(len(copied), 'held-out row')} also {'stands' if len(copied) == 1 else 'stand'} "
            f"among the training rows, the same in {named(dataset.table.columns, 4)} "
            f"({dataset.row_numbers(copied)}). Copies flatter the score: if that is what they are, "
            "count repeated rows once.",
            "warning",
            remedy="count copies once",
        )
    if pooled := [c.source for c in model.design.categories if OTHER in c.levels]:
        yield Note(f"Rare levels of {named(pooled)} are pooled as {OTHER}.")
    if model.withheld:
        yield Note(f"Standard errors and p-values are withheld: {model.withheld}.")


def check_rows(dataset: Dataset, train_scores: Floats, holdout_scores: Floats) -> list[Note]:
    """One mistyped cell can outweigh all the other rows together."""
    target, wild = dataset.target, dict(dataset.wild_inputs)
    if not wild and not target.classes:  # a wild input would show as a wild miss too
        rows, m = np.append(dataset.train, dataset.holdout), len(dataset.train)
        truth = target.to_scale(dataset.y[rows])
        misses = np.abs(truth - np.append(train_scores, holdout_scores))
        found = beyond_gap(misses, MISS_GAP)
        # A flexible curve can miss an ordinary held-out row wildly, so that must also be an extreme.
        extreme = (truth[found] < truth[:m].min()) | (truth[found] > truth[:m].max())
        real = misses[found] > 1e-6 * truth[:m].std()
        wild[target.name] = rows[found[real & ((found < m) | extreme)]]
    return [
        Note(
            f"{quoted(name)} in {dataset.row_numbers(rows)} is far out of line with all the other "
            "rows, enough to sway the fit and its score. If it is mistyped, leave it out.",
            "warning",
            rows=tuple(dataset.table.frame.index[rows].tolist()),
        )
        for name, rows in list(wild.items())[:MOST_WILD]
        if len(rows)
    ]


def descent_outcome(recording: Recording, unscaled: bool) -> str:
    last = recording.last
    steps = count(int(last.epoch), "step" if recording.settings.batch_size is None else "epoch")
    if recording.status == "diverged":
        return (
            f"Descent diverged after {steps}: the step size (α = {number(last.alpha)}) is too large "
            f"for {'unscaled inputs' if unscaled else 'this data'}, so each step overshoots. "
            f"{'Scale the inputs, or use' if unscaled else 'Use'} the automatic step size."
        )
    if recording.status == "separated":
        return (
            f"Descent stopped after {steps}. The classes are separated, so it has no end to reach."
        )
    if recording.status == "converged":
        return f"Descent converged: after {steps} it stands at the exact fit's cost."
    gap = last.cost / recording.lowest - 1 if recording.lowest > 1e-12 * last.cost else np.inf
    size = f"{number(100 * gap, 2)}% above" if gap < 1 else "well above"
    return (
        f"Descent needs more steps: after {steps} its cost is still {size} the exact fit's. "
        f"{'Scale the inputs' if unscaled else 'Allow more steps'}."
    )


def _too_many_terms(dataset: Dataset, model: Model) -> list[Note]:
    rows, terms = len(dataset.train), len(model.theta) - 1
    if model.spec.lam or (rows >= ROWS_PER_TERM * terms and rows > terms + 1):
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
    behind = model.design.term_inputs
    involved: dict[Input, None] = {i: None for t in np.flatnonzero(redundant) for i in behind[t]}
    if not involved:
        return []
    sound = {item for term in np.flatnonzero(~redundant) for item in behind[term]}
    if not redundant[model.design.first_power :].any():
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


def _too_good(dataset: Dataset, model: Model, scores: Floats) -> Iterator[Note]:
    target, rows, name = dataset.target, dataset.train, quoted(dataset.target.name)
    if len(rows) < ROWS_PER_TERM * len(model.theta):
        return
    y = dataset.y[rows]
    if target.classes:
        if len(rows) < 50 or (target.decide(scores, 0.5) != y).any():
            return
    elif r2(y, target.to_units(scores[:, 0])) < TOO_GOOD**2:
        return
    else:
        sample = rows[:: len(rows) // SAMPLE_ROWS + 1]
        numeric = {
            str(i): v.array[sample] for i, v in dataset.values.items() if isinstance(v, Numbers)
        }
        if culprits := find_identity(numeric, dataset.y[sample]):
            yield Note(
                f"{named(culprits)} {'gives' if len(culprits) == 1 else 'give'} the answer away: "
                f"{name} follows exactly, which is an identity and not a prediction. Leave out what "
                "you will not know beforehand.",
                "warning",
            )
            return
    suspects = dataset.suspects
    # A lone input that is known to be strong is a calibration, and leaves nothing to decide.
    if suspects and len(dataset.inputs) > 1:
        yield Note(
            f"This score may be too good to be true: {named(suspects)} almost fixes "
            f"{name}. Will you know it before you need the prediction? If not, leave it out.",
            "warning",
            remedy="leave out suspects",
        )


def _rare_classes(dataset: Dataset) -> Iterator[Note]:
    classes = dataset.target.classes
    if not classes:
        return
    sizes = np.bincount(dataset.y[dataset.train], minlength=len(classes))
    if rare := [classes[k] for k in np.flatnonzero(sizes < FEW_EXAMPLES)]:
        every = np.bincount(dataset.y[np.append(dataset.train, dataset.holdout)])
        fewest = "one example" if sizes.min() == 1 else f"{sizes.min()} examples"
        yield Note(
            f"{quoted(dataset.target.name)} has too few examples of {named(rare)}: {fewest} to "
            f"train on is too few to learn from. Always guessing {quoted(classes[every.argmax()])} "
            f"already scores {percent(every.max() / every.sum())}. Add rows, or merge classes.",
            "warning",
        )
