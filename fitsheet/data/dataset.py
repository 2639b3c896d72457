"""A table made ready to learn from: the target, the inputs, and which rows train or only score."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from fitsheet.advise.inputs import TOO_GOOD, Advice, advise, copy_marks, suggested_inputs
from fitsheet.advise.outliers import wild_values
from fitsheet.data.inputs import (
    Input,
    Labels,
    Numbers,
    Values,
    input_values,
    require_usable_size,
    sources,
    table_values,
    undefined_rows,
)
from fitsheet.data.target import (
    Target,
    as_classes,
    check_target,
    class_codes,
    class_target,
    is_classification,
    number_target,
)
from fitsheet.errors import UserError
from fitsheet.model.spec import Spec, Split
from fitsheet.notes import Note
from fitsheet.tables import Table
from fitsheet.words import count, listed, named, quoted
from mlcore import splits
from mlcore.types import Floats, Ints, Mask, Targets

DROP_SHARE = 0.05  # "auto" leaves out rows with blanks when that costs no more than this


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
        return f"{'row' if len(found) == 1 else 'rows'} {listed(shown)}"

    @cached_property
    def advice(self) -> dict[str, Advice]:
        return advise(self.table, self.target, self.y, self.train, self.split.groups)

    def why_unused(self) -> list[Note]:
        """For each column that is advised against and is not among the inputs."""
        used = sources(*self.inputs)
        return [
            Note(f"{quoted(name)} is not used: {advice.reason}.")
            for name, advice in self.advice.items()
            if advice.reason and name not in used
        ]

    @property
    def suspects(self) -> list[str]:
        """Inputs that alone all but fix the target."""
        return [
            name
            for name, entry in self.advice.items()
            if name in self.values and (entry.too_good or entry.strength > TOO_GOOD)
        ]

    @cached_property
    def wild_inputs(self) -> dict[str, Ints]:
        """For each column of numbers that has any, the rows far from all the others."""
        used = np.append(self.train, self.holdout)
        found = {
            name: used[wild_values(values.array[used])]
            for name, values in self.values.items()
            if isinstance(name, str) and isinstance(values, Numbers)
        }
        return {name: rows for name, rows in found.items() if len(rows)}

    @cached_property
    def copied_rows(self) -> Ints:
        """Held-out rows that also stand among the training rows."""
        if not len(self.holdout) or (marks := copy_marks(self.table)) is None:
            return self.holdout[:0]
        return self.holdout[pd.Index(marks[self.holdout]).isin(marks[self.train])]


def prepare(table: Table, spec: Spec, split: Split) -> Dataset:
    return choose_inputs(split_rows(table, spec, split), spec)


def split_rows(table: Table, spec: Spec, split: Split) -> Dataset:
    """The dataset with no inputs yet. The split comes first, so it is the same for any inputs."""
    truth, column = table_values(table, spec.target)[spec.target], table.columns[spec.target]
    check_target(truth, column, spec)
    require_usable_size(spec.target, truth)
    if is_classification(truth, spec):
        truth = as_classes(truth, spec.above)
    times = _times(table, split.latest) if split.latest is not None else None
    groups = _groups(table, split.groups) if split.groups is not None else None

    usable = np.ones(len(table.frame), dtype=bool)
    reasons: list[tuple[Mask | None, str]] = [
        (_find_rows(table, split.leave_out) if split.leave_out else None, "at your request"),
        (truth.blank, f"because {quoted(spec.target)} is blank"),
        (times.blank if times else None, f"because {quoted(split.latest)} is blank"),
    ]
    if split.drop_copies and (marks := copy_marks(table)) is not None:
        reasons.append((pd.Index(marks).duplicated(), "as a copy of an earlier row"))
    left_out = []
    for unusable, reason in reasons:
        if unusable is not None and (lost := unusable & usable).any():
            usable &= ~lost
            left_out.append((np.flatnonzero(lost), reason))
    rows = np.flatnonzero(usable)
    _require_rows(
        len(rows), f"with a value of {quoted(spec.target)}", "Add rows, or predict another column."
    )

    strata = truth.codes if isinstance(truth, Labels) else None
    if strata is not None:
        class_target(truth, column, replace(spec, positive=None), rows)  # type: ignore[arg-type]
    held = _held_out(table, split, rows, strata, times, groups)
    train, holdout = rows.compress(~held), rows.compress(held)
    _require_rows(len(train), "to train on", "Hold out fewer rows.")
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
        target, y = number_target(truth, column, spec, rows, train), truth.array
    dataset = Dataset(
        table, split, target, y, train, holdout, {}, times.array if times else None, groups
    )
    notes = tuple(_left_out(dataset, lost, reason) for lost, reason in left_out)
    return replace(dataset, notes=notes) if notes else dataset


def choose_inputs(dataset: Dataset, spec: Spec) -> Dataset:
    """Add the inputs, and deal with their blanks. The rule is settled on training rows alone."""
    inputs, notes = spec.inputs, list(dataset.notes)
    if inputs is None:
        inputs = suggested_inputs(dataset.advice)
        notes += dataset.why_unused()
    if not inputs:
        why = "".join(f" {note}" for note in dataset.why_unused()[:3])
        raise UserError(
            f"There is no input to predict {quoted(spec.target)} from.{why} Choose at least one "
            "other column whose values vary."
        )
    columns = table_values(dataset.table, *inputs)
    values = {item: input_values(item, columns) for item in inputs}
    for item, found in values.items():
        require_usable_size(item, found)
    train, holdout = dataset.train, dataset.holdout
    blanks = {item: found.blank for item, found in values.items() if found.blank is not None}
    if blanks:
        used = np.sort(np.append(train, holdout))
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
        if spec.missing == "drop" or (spec.missing == "auto" and _can_drop(dataset, gaps)):
            train, holdout = train[~gaps[train]], holdout[~gaps[holdout]]
            _require_rows(len(train), "with no blank input", "Fill the blanks instead.")
            if not _keeps_target(dataset, train):
                raise UserError(
                    f"Leaving out the rows with a blank in {named(blanks)} loses too many values of "
                    f"{quoted(spec.target)} to learn from. Fill the blanks instead."
                )
            notes.append(_left_out(dataset, lost, f"for a blank in {named(blanks)}"))
        else:
            notes.append(
                Note(
                    f"Blanks in {named(blanks)} ({count(len(lost), 'row')}) are filled: a number "
                    "with the training rows' average, while a blank category is a level of its own."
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


def _left_out(dataset: Dataset, rows: Ints, reason: str) -> Note:
    verb = "is" if len(rows) == 1 else "are"
    return Note(f"{count(len(rows), 'row')} {verb} left out {reason}: {dataset.row_numbers(rows)}.")


def _require_rows(found: int, which: str, remedy: str) -> None:
    if found < 2:
        raise UserError(f"There {'is only 1 row' if found else 'are no rows'} {which}. {remedy}")


def _find_rows(table: Table, wanted: tuple[Hashable, ...]) -> Mask:
    index, asked = table.frame.index, pd.Index(wanted)
    if asked.dtype == bool:  # True and False would pass for the labels 1 and 0
        raise UserError("Rows are given as true or false. Give the labels of the rows instead.")
    if len(absent := asked[~asked.isin(index)]):
        raise UserError(f"The table has no row {listed(absent)}. Give labels from its index.")
    return index.isin(asked)


def _times(table: Table, name: str) -> Numbers:
    times = table_values(table, name)[name]
    if not isinstance(times, Numbers):
        raise UserError(f"{quoted(name)} holds text, which has no latest. Choose dates or numbers.")
    return times


def _groups(table: Table, name: str) -> Ints:
    table_values(table, name)
    return pd.factorize(table.frame[name], use_na_sentinel=False)[0]


def _held_out(
    table: Table,
    split: Split,
    rows: Ints,
    strata: Ints | None,
    times: Numbers | None,
    groups: Ints | None,
) -> Mask:
    for keys, name in ((times.array if times else None, split.latest), (groups, split.groups)):
        if keys is not None and keys[rows].min() == keys[rows].max():
            raise UserError(f"{quoted(name)} is the same in every row. Split by another column.")
    if isinstance(split.holdout, tuple):
        return _find_rows(table, split.holdout)[rows]
    if not split.holdout:
        return np.zeros(len(rows), dtype=bool)
    if times:
        return splits.hold_out_latest(times.array[rows], split.holdout)
    if groups is not None:
        return splits.hold_out_groups(groups[rows], split.holdout, split.seed)
    by_class = None if strata is None else strata[rows]
    return splits.hold_out(len(rows), split.holdout, split.seed, by_class)
