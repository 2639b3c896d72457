"""Adding the inputs to a dataset, and leaving out or keeping the rows where they are blank."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from fitsheet.data.dataset import Dataset, left_out_note, require_rows
from fitsheet.data.inputs import Input, input_values, marks_blanks, table_values, undefined_rows
from fitsheet.data.values import Values, require_usable_size
from fitsheet.errors import UserError
from fitsheet.notes import Note
from fitsheet.words import count, named, quoted
from mlcore.types import Ints, Mask

DROP_SHARE = 0.05  # "auto" leaves out rows with blanks when that costs no more than this


def add_inputs(
    dataset: Dataset,
    inputs: Sequence[Input],
    missing: str,
    read: Mapping[str, Values] | None = None,
) -> Dataset:
    """The rule for blanks, `missing` as in Spec, is settled on training rows alone.

    `read` holds the inputs' columns, if they are at hand.
    """
    notes = list(dataset.notes)
    columns = read or table_values(dataset.table, *inputs)
    values = {item: input_values(item, columns) for item in inputs}
    for item, found in values.items():
        require_usable_size(item, found)
    train, holdout = dataset.train, dataset.holdout
    blanks = {item: found.blank for item, found in values.items() if found.blank is not None}
    if blanks:
        used = np.sort(dataset.used)
        blanks = {item: blank for item, blank in blanks.items() if blank[used].any()}
    for item, blank in blanks.items():
        if blank[train].all():
            raise UserError(f"{quoted(item)} has no value in any training row. Leave it out.")
        if (undefined := undefined_rows(item, values[item], columns)) is not None:
            where = dataset.row_numbers(undefined)
            notes.append(
                Note(f"{quoted(item)} is undefined in {where}, and counts as blank there.")
            )
    if blanks:
        gaps = np.logical_or.reduce(list(blanks.values()))
        lost = used[gaps[used]]
        counted = any(map(marks_blanks, values))
        if missing == "drop" or (missing == "auto" and not counted and _can_drop(dataset, gaps)):
            train, holdout = train[~gaps[train]], holdout[~gaps[holdout]]
            require_rows(len(train), "with no blank input", "Fill the blanks instead.")
            if not _keeps_target(dataset, train):
                raise UserError(
                    f"Leaving out the rows with a blank in {named(blanks)} loses too many values of "
                    f"{quoted(dataset.target.name)} to learn from. Fill the blanks instead."
                )
            notes.append(left_out_note(dataset, lost, f"for a blank in {named(blanks)}"))
        else:
            notes.append(
                Note(
                    f"Blanks in {named(blanks)} ({count(len(lost), 'row')}) are filled: a number "
                    "is estimated from the row's other inputs, and a blank category counts as an answer."
                )
            )
    return replace(dataset, values=values, train=train, holdout=holdout, notes=tuple(notes))


def _can_drop(dataset: Dataset, gaps: Mask) -> bool:
    lost = gaps[dataset.train]
    return lost.mean() <= DROP_SHARE and _keeps_target(dataset, dataset.train[~lost])


def _keeps_target(dataset: Dataset, rows: Ints) -> bool:
    """Whether these rows still hold every class, or numbers that vary."""
    y, classes = dataset.y[rows], len(dataset.target.classes)
    return bool(np.bincount(y, minlength=classes).all() if classes else y.min() < y.max())
