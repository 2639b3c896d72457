"""A table made ready to learn from: the target, the inputs, and which rows train or only score."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from fitsheet.data.copies import copy_marks
from fitsheet.data.inputs import Input, table_values
from fitsheet.data.slips import find_slips
from fitsheet.data.spec import Spec
from fitsheet.data.split import Split, find_rows, held_out, split_groups, split_times
from fitsheet.data.target import (
    Target,
    as_classes,
    check_target,
    class_codes,
    class_target,
    is_classification,
    number_target,
)
from fitsheet.data.values import Labels, Values, require_usable_size
from fitsheet.errors import UserError
from fitsheet.notes import Note
from fitsheet.tables import Table
from fitsheet.words import count, listed, number, quoted, rows_listed
from mlcore import splits
from mlcore.types import Floats, Ints, Mask, Targets


@dataclass(frozen=True, eq=False)
class Dataset:
    """Rows are positions in the table; `y` and every input have an entry for each of them."""

    table: Table
    split: Split
    target: Target
    y: Targets
    train: Ints
    holdout: Ints
    values: Mapping[Input, Values]
    times: Floats | None = None
    groups: Ints | None = None
    notes: tuple[Note, ...] = ()

    @property
    def inputs(self) -> tuple[Input, ...]:
        return tuple(self.values)

    def row_numbers(self, rows: Ints | Mask) -> str:
        found = self.table.frame.index[rows]
        shown = [*found[:5], *[""] * max(len(found) - 5, 0)]
        return rows_listed(shown, len(found))

    @property
    def used(self) -> Ints:
        """The training rows, then the held-out ones."""
        return np.append(self.train, self.holdout)


def split_rows(table: Table, spec: Spec, split: Split) -> Dataset:
    """The dataset with no inputs yet. The split comes first, so it is the same for any inputs."""
    truth, column = table_values(table, spec.target)[spec.target], table.columns[spec.target]
    check_target(truth, column, spec)
    require_usable_size(spec.target, truth)
    if is_classification(truth, spec):
        truth = as_classes(truth, spec.above)
    times = split_times(table, split.latest) if split.latest is not None else None
    groups = split_groups(table, split.groups) if split.groups is not None else None

    usable = np.ones(len(table.frame), dtype=bool)
    reasons: list[tuple[Mask | None, str]] = [
        (find_rows(table, split.leave_out) if split.leave_out else None, "at your request"),
        (truth.blank, f"because {quoted(spec.target)} is blank"),
        (times.blank if times else None, f"because {quoted(split.latest)} is blank"),
    ]
    left_out = []
    for unusable, reason in reasons:
        if unusable is not None and (lost := unusable & usable).any():
            usable &= ~lost
            left_out.append((np.flatnonzero(lost), reason))
    copies, slips = np.zeros(0, dtype=np.intp), {}
    if split.drop_copies and (marks := copy_marks(table)) is not None:
        copies = np.flatnonzero(usable)[pd.Index(marks[usable]).duplicated()]
        usable[copies] = False
    if split.drop_slips:
        slips = find_slips(table, spec.target, truth, np.flatnonzero(usable))
        for wild in slips.values():
            usable[wild] = False
    rows = np.flatnonzero(usable)
    require_rows(
        len(rows), f"with a value of {quoted(spec.target)}", "Add rows, or predict another column."
    )

    strata = truth.codes if isinstance(truth, Labels) else None
    if strata is not None:
        class_target(truth, column, replace(spec, positive=None), rows)  # type: ignore[arg-type]
    held = held_out(table, split, rows, strata, times, groups)
    train, holdout = rows.compress(~held), rows.compress(held)
    require_rows(len(train), "to train on", "Hold out fewer rows.")
    if split.train_rows is not None and split.train_rows < len(train):
        unused = 1 - split.train_rows / len(train)
        by_class = None if strata is None else strata[train]
        train = train[~splits.hold_out(len(train), unused, split.seed + 1, by_class)]

    y: Targets
    if isinstance(truth, Labels):
        target = class_target(truth, column, spec, train)
        y = class_codes(truth, target)
        if (unknown := y[holdout] < 0).any():
            left_out.append(
                (holdout[unknown], "of the scores because no training row has that class")
            )
            holdout = holdout[~unknown]
    else:
        target, y = number_target(truth, column, spec.target, train), truth.array
    dataset = Dataset(
        table, split, target, y, train, holdout, {}, times.array if times else None, groups
    )
    notes = [left_out_note(dataset, lost, reason) for lost, reason in left_out]
    if len(copies):
        note = left_out_note(dataset, copies, "as a copy of an earlier row")
        notes.append(replace(note, remedy="put rows back", kind="copies"))
    if slips:
        notes.append(_slips_note(dataset, slips))
    return replace(dataset, notes=tuple(notes)) if notes else dataset


def _slips_note(dataset: Dataset, slips: Mapping[str, Ints]) -> Note:
    frame, total = dataset.table.frame, sum(map(len, slips.values()))
    where = (
        f"{quoted(name)} in {dataset.row_numbers(rows)} "
        f"({listed(map(number, frame[name].to_numpy()[rows]))})"
        for name, rows in slips.items()
    )
    return Note(
        f"{listed(where, 4)} {'is' if total == 1 else 'are'} far out of line with all the other "
        f"rows, as if mistyped. The answer is without {'that row' if total == 1 else 'those rows'}.",
        "warning",
        remedy="put rows back",
        rows=tuple(frame.index[np.concatenate(list(slips.values()))].tolist()),
        kind="slips",
    )


def left_out_note(dataset: Dataset, rows: Ints, reason: str) -> Note:
    verb = "is" if len(rows) == 1 else "are"
    return Note(f"{count(len(rows), 'row')} {verb} left out {reason}: {dataset.row_numbers(rows)}.")


def require_rows(found: int, which: str, remedy: str) -> None:
    if found < 2:
        raise UserError(f"There {'is only 1 row' if found else 'are no rows'} {which}. {remedy}")
