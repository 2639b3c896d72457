"""What a user must be told about any model's answer, each with its cause and its remedy."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from fitsheet.advise.leaks import known_too_late
from fitsheet.data.copies import copy_marks, has_many_copies
from fitsheet.data.dataset import Dataset
from fitsheet.data.slips import middle_if_far_flung, wild_values
from fitsheet.data.values import Numbers
from fitsheet.evaluate.assessment import Scored
from fitsheet.notes import Note
from fitsheet.words import count, named, percent, quoted
from mlcore.types import Floats, Ints

FEW_EXAMPLES = 5  # training rows of a class
FEWEST_ROWS_PER_TERM = 3
MOST_WILD = 3  # columns
FEWEST_TO_OUTWEIGH, FAR_OFF = 40, 4  # rows; times as far from the middle as nine rows in ten
MOST_OF_THE_MISS = 0.8
COPIED_SHARE = 0.05  # of the held-out rows


def check_answer(run: Scored) -> Iterator[Note]:
    yield from known_too_late(run)
    yield from _rare_classes(run.dataset)
    yield from _copies(run.dataset)
    yield from _mistyped(run)


def _copies(dataset: Dataset) -> Iterator[Note]:
    held = dataset.holdout
    if dataset.split.drop_copies or not len(held) or (marks := copy_marks(dataset.table)) is None:
        return
    copied = held[pd.Index(marks[held]).isin(marks[dataset.train])]
    if len(copied) > COPIED_SHARE * len(held) and has_many_copies(dataset.table):
        yield Note(
            f"{count(len(copied), 'held-out row')} also {'stands' if len(copied) == 1 else 'stand'} "
            f"among the training rows, the same in {named(dataset.table.columns, 4)} "
            f"({dataset.row_numbers(copied)}). Copies flatter the score: if that is what they are, "
            "count repeated rows once.",
            "warning",
            remedy="count copies once",
            kind="copies",
        )


def _mistyped(run: Scored) -> list[Note]:
    """One mistyped cell can outweigh all the other rows together."""
    dataset, target, used = run.dataset, run.dataset.target, run.dataset.used
    wild = {
        name: used[found]
        for name, values in dataset.values.items()
        if isinstance(name, str) and isinstance(values, Numbers)
        if middle_if_far_flung(values.array) is not None
        if len(found := wild_values(values.array[used]))
    }
    if not wild and not target.classes:  # a wild input would show as a wild miss too
        rows, m = used, len(dataset.train)
        truth = run.model.outcome.to_scale(dataset.y[rows])
        misses = truth - np.append(run.train_scores, run.holdout_scores)
        if len(found := wild_values(misses)):
            # A flexible curve can miss an ordinary held-out row wildly, so that must be an extreme.
            extreme = (truth[found] < truth[:m].min()) | (truth[found] > truth[:m].max())
            real = np.abs(misses[found]) > 1e-6 * truth[:m].std()
            found = found[real & ((found < m) | extreme)]
        # Several slips drag the fit and so hide one another, but not among the values themselves.
        slips = {*rows[found], *rows[wild_values(truth)]}
        slips = slips or {*rows[_outweighing(dataset.y[rows])], *_deciding_score(run)}
        wild[target.name] = np.fromiter(slips, np.intp)
    return [
        Note(
            f"{quoted(name)} in {dataset.row_numbers(rows)} is far out of line with all the other "
            "rows, enough to sway the fit and its score. If it is mistyped or does not belong, "
            "leave it out.",
            "warning",
            rows=tuple(dataset.table.frame.index[rows].tolist()),
            kind="slips",
        )
        for name, unsorted in list(wild.items())[:MOST_WILD]
        if len(rows := np.sort(unsorted))
    ]


def _outweighing(y: Floats) -> Ints:
    """A row with most of the target's variance, unless a long tail explains it."""
    squares = (y - y.mean()) ** 2
    row = np.array([squares.argmax()])
    if len(y) < FEWEST_TO_OUTWEIGH or squares[row] <= squares.sum() / 2:
        return row[:0]
    scaled = np.log(y) if y.min() > 0 else np.arcsinh(y) if y.min() == 0 else y
    off = np.abs(scaled - np.median(scaled))
    return row if off[row] > FAR_OFF * np.quantile(off, 0.9) > 0 else row[:0]


def _deciding_score(run: Scored) -> Ints:
    """A held-out row beyond all the training rows, whose miss is nearly the whole error."""
    y, held = run.dataset.y, run.dataset.holdout
    if len(held) < FEWEST_TO_OUTWEIGH / 2:
        return held[:0]
    squares = (y[held] - run.model.outcome.to_units(run.holdout_scores)[:, 0]) ** 2
    known = y[run.dataset.train]
    beyond = (y[held] < known.min() - known.std()) | (y[held] > known.max() + known.std())
    deciding = squares > max(MOST_OF_THE_MISS * squares.sum(), known.var())
    return np.asarray(held[beyond & deciding])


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
