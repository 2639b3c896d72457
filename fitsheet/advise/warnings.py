"""What a user must be told about any model's answer, each with its cause and its remedy."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from fitsheet.advise.inputs import SAMPLE_ROWS, TOO_GOOD, advise, too_good_inputs
from fitsheet.advise.leaks import find_identity
from fitsheet.advise.outliers import MISS_GAP, MOST_WILD, beyond_gap, wild_inputs
from fitsheet.data.dataset import Dataset
from fitsheet.data.identifiers import copy_marks
from fitsheet.data.values import Numbers
from fitsheet.evaluate.assessment import Scored
from fitsheet.model.outcomes.classes import Classes
from fitsheet.notes import Note
from fitsheet.words import count, named, percent, quoted
from mlcore.metrics import r2

FEW_EXAMPLES = 5  # training rows of a class
FEWEST_ROWS_PER_TERM = 3
COPIED_SHARE = 0.02  # of the held-out rows


def check_answer(run: Scored) -> Iterator[Note]:
    yield from _too_good(run)
    yield from _rare_classes(run.dataset)
    yield from _copies(run.dataset)
    yield from _mistyped(run)


def _copies(dataset: Dataset) -> Iterator[Note]:
    held = dataset.holdout
    if not len(held) or (marks := copy_marks(dataset.table)) is None:
        return
    copied = held[pd.Index(marks[held]).isin(marks[dataset.train])]
    if len(copied) > COPIED_SHARE * len(held):
        yield Note(
            f"{count(len(copied), 'held-out row')} also {'stands' if len(copied) == 1 else 'stand'} "
            f"among the training rows, the same in {named(dataset.table.columns, 4)} "
            f"({dataset.row_numbers(copied)}). Copies flatter the score: if that is what they are, "
            "count repeated rows once.",
            "warning",
            remedy="count copies once",
        )


def _mistyped(run: Scored) -> list[Note]:
    """One mistyped cell can outweigh all the other rows together."""
    dataset, target, wild = run.dataset, run.dataset.target, wild_inputs(run.dataset)
    if not wild and not target.classes:  # a wild input would show as a wild miss too
        rows, m = dataset.used, len(dataset.train)
        truth = run.model.outcome.to_scale(dataset.y[rows])
        misses = np.abs(truth - np.append(run.train_scores, run.holdout_scores))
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


def _too_good(run: Scored) -> Iterator[Note]:
    dataset, model, scores = run.dataset, run.model, run.train_scores
    outcome, rows, name = model.outcome, dataset.train, quoted(dataset.target.name)
    if len(rows) < FEWEST_ROWS_PER_TERM * len(model.theta):
        return
    y = dataset.y[rows]
    if isinstance(outcome, Classes):
        if len(rows) < 50 or (outcome.decide(scores, 0.5) != y).any():
            return
    elif r2(y, outcome.to_units(scores[:, 0])) < TOO_GOOD**2:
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
    suspects = too_good_inputs(dataset, advise(dataset))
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
        every = np.bincount(dataset.y[dataset.used])
        fewest = "one example" if sizes.min() == 1 else f"{sizes.min()} examples"
        yield Note(
            f"{quoted(dataset.target.name)} has too few examples of {named(rare)}: {fewest} to "
            f"train on is too few to learn from. Always guessing {quoted(classes[every.argmax()])} "
            f"already scores {percent(every.max() / every.sum())}. Add rows, or merge classes.",
            "warning",
        )
