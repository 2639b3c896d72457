"""Which columns make safe inputs, why the others do not, and how each goes with the target."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from fitsheet.advise.leaks import find_identity, find_nested, find_repeats
from fitsheet.advise.seasons import find_seasons
from fitsheet.data.blanks import add_inputs
from fitsheet.data.dataset import Dataset, split_rows
from fitsheet.data.identifiers import is_id_name, names_a_group
from fitsheet.data.inputs import OPERATIONS, Derived, Input, sources, table_values
from fitsheet.data.spec import Spec
from fitsheet.data.split import Split, thin
from fitsheet.data.target import Target
from fitsheet.data.values import Labels, Numbers, Values, distinct, require_usable_size
from fitsheet.errors import UserError
from fitsheet.limits import limits
from fitsheet.model.known_inputs import OTHER, Category, learn_category
from fitsheet.notes import Note
from fitsheet.tables import Table
from fitsheet.words import named, quoted
from mlcore.metrics import auc
from mlcore.types import Floats, Ints

SAMPLE_ROWS = 3_000
MOSTLY_BLANK = 0.7
MOSTLY_DIFFERENT = 0.5  # text with more distinct values per row than this is names or notes
STRONG = 0.7  # a counter this well correlated with the target may be a dose or a day number
TOO_GOOD = 0.98


@dataclass(frozen=True)
class Advice:
    suggested: bool
    strength: float  # a correlation with the target, from 0 (none) to 1 (fixes it)
    reason: str = ""  # why it is not suggested
    too_good: bool = False
    leaks: bool = False  # it gives the answer away
    last_resort: bool = False  # may still serve where the table has nothing else
    seasons: tuple[Derived, ...] = ()  # of a date: its month or weekday, suggested beside it


def suggested_inputs(advice: Mapping[str, Advice]) -> tuple[Input, ...]:
    inputs: list[Input] = []
    for name, entry in advice.items():
        inputs += [name, *entry.seasons] if entry.suggested else []
    return tuple(inputs)


def why_unused(advice: Mapping[str, Advice], inputs: Iterable[Input]) -> list[Note]:
    """For each column that is advised against and is not among the inputs."""
    used = sources(*inputs)
    return [
        Note(f"{quoted(name)} is not used: {entry.reason}.")
        for name, entry in advice.items()
        if entry.reason and name not in used
    ]


def too_good_inputs(dataset: Dataset, advice: Mapping[str, Advice]) -> list[str]:
    """Inputs that alone all but fix the target."""
    return [
        name
        for name, entry in advice.items()
        if name in dataset.values and (entry.too_good or entry.strength > TOO_GOOD)
    ]


def prepare(table: Table, spec: Spec, split: Split) -> Dataset:
    return choose_inputs(split_rows(table, spec, split), spec)


def choose_inputs(rows: Dataset, spec: Spec) -> Dataset:
    """The spec's inputs, or the suggested ones where it names none."""
    if spec.inputs:
        return add_inputs(rows, spec.inputs, spec.missing)
    advice = advise(rows)
    if spec.inputs is None and (inputs := suggested_inputs(advice)):
        noted = replace(rows, notes=(*rows.notes, *why_unused(advice, ())))
        return add_inputs(noted, inputs, spec.missing)
    why = "".join(f" {note}" for note in why_unused(advice, ())[:3])
    raise UserError(
        f"There is no input to predict {quoted(spec.target)} from.{why} Choose at least one "
        "other column whose values vary."
    )


def advise(dataset: Dataset) -> dict[str, Advice]:
    """Advice for every column but the target, from training rows alone."""
    table, target, y, train = dataset.table, dataset.target, dataset.y, dataset.train
    groups = dataset.split.groups
    rows = thin(train, SAMPLE_ROWS)
    truth = np.eye(len(target.classes))[y[rows]] if target.classes else y[rows, None]
    advice, sample, categories = {}, {}, {}
    group = None if groups is None else pd.Series(pd.factorize(table.frame[groups])[0][train])
    for name in table.columns:
        if name == target.name:
            continue
        try:
            values = table_values(table, name)[name]
            require_usable_size(name, values)
        except UserError:
            advice[name] = Advice(False, 0, "its numbers are too large or small to calculate with")
            continue
        sample[name] = values.take(rows)
        if distinct(sample[name]) < 2 and (found := distinct(values.take(train))) < 2:
            advice[name] = Advice(False, 0, "it never varies" if found else "it is empty")
        else:
            is_date = table.columns[name].kind == "date"
            advice[name] = _judge(name, sample[name], truth, target, len(table.frame), is_date)
        if advice[name].suggested and name == groups:
            reason = "rows are held out by it, so its held-out values are all new"
            advice[name] = Advice(False, advice[name].strength, reason, last_resort=True)
        elif advice[name].suggested and group is not None and _marks_groups(values, group, train):
            reason = f"each {quoted(groups)} has its own, so its held-out values are new"
            advice[name] = Advice(False, advice[name].strength, reason, last_resort=True)
        if isinstance(values, Labels) and (advice[name].suggested or advice[name].last_resort):
            categories[name] = learn_category(name, values, train, None)

    def numeric_inputs() -> dict[str, Floats]:
        return {
            name: values.array
            for name, values in sample.items()
            if advice[name].suggested and isinstance(values, Numbers)
        }

    if not target.classes and (culprits := find_identity(numeric_inputs(), y[rows])):
        reason = (
            f"it gives the answer away, as {quoted(target.name)} can be calculated exactly from "
            f"{named(culprits)}"
        )
        for name in culprits:
            advice[name] = Advice(
                False, advice[name].strength, reason, leaks=True, last_resort=True
            )
    for name, others in find_repeats(numeric_inputs()).items():
        reason = f"it is redundant, as it can be calculated from {named(others)}"
        advice[name] = Advice(False, advice[name].strength, reason)
    codes = {n: v.codes for n, v in sample.items() if advice[n].suggested and isinstance(v, Labels)}
    unpooled = [name for name in codes if OTHER not in categories[name].levels]
    for name, finer in find_nested(codes, unpooled).items():
        reason = f"it is redundant, as {quoted(finer)} already tells it"
        advice[name] = Advice(False, advice[name].strength, reason)
    if not any(entry.suggested for entry in advice.values()):
        for name, entry in advice.items():
            advice[name] = Advice(True, entry.strength) if entry.last_resort else entry
    inputs = {name: values for name, values in sample.items() if advice[name].suggested}
    for name in inputs:
        if table.columns[name].kind == "date":
            advice[name] = replace(advice[name], seasons=tuple(find_seasons(name, inputs, truth)))
    return _within_limits(advice, categories, len(train), target.outputs)


def _marks_groups(values: Values, group: "pd.Series[int]", rows: Ints) -> bool:
    """Whether nearly every row's level occurs in one group only, as a customer's postcode does."""
    if not isinstance(values, Labels):
        return False
    return bool((group.groupby(values.codes[rows]).transform("nunique") == 1).mean() > 0.8)


def _judge(
    name: str, values: Values, truth: Floats, target: Target, table_rows: int, is_date: bool
) -> Advice:
    present = np.arange(len(truth)) if values.blank is None else np.flatnonzero(~values.blank)
    values, truth, mostly_blank = (
        values.take(present),
        truth[present],
        1 - len(present) / len(truth),
    )
    m, different, link = len(present), distinct(values), strength(values, truth)
    reason, last_resort = "", True
    if isinstance(values, Labels):
        if different > MOSTLY_DIFFERENT * m and (different > 10 or different == m):
            reason, last_resort = (
                "it looks like an identifier or free text: most values differ",
                False,
            )
        elif link > 1 - 1e-9 and different == len(target.classes) and m >= 10:
            reason = f"it gives the answer away, being {quoted(target.name)} under other names"
            return Advice(False, link, reason, leaks=True, last_resort=True)
    elif not is_date and m and (values.array == np.round(values.array)).all():
        low, high = values.array.min(), values.array.max()
        unique = different == m and m >= 8
        # From 0 or 1, or from a number such as 5001 that is no year.
        first = low if low >= 1_000 and not 1_800 <= low <= 2_100 else 0
        counts = low >= 0 and high - first <= table_rows + 1
        if is_id_name(name) and different > 0.3 * m:
            reason = "it looks like an identifier"
        elif names_a_group(name) and different > 2:
            reason = "its numbers look like codes, not amounts; to use it, make it a category"
        elif unique and counts and (target.classes or link < STRONG):
            reason = "it looks like a row counter"
        elif unique and m >= 30 and low >= 1e5 and len(str(low)) == len(str(high)) and link < 0.1:
            reason = "it looks like an identifier"
    if not reason and mostly_blank > MOSTLY_BLANK and link < STRONG:
        reason = "it is mostly blank"
    if reason:
        return Advice(False, link, reason, last_resort=last_resort)
    too_good = link > TOO_GOOD
    if len(target.classes) == 2 and isinstance(values, Numbers):
        too_good |= abs(auc(truth[:, 1] > 0, values.array) - 0.5) > 0.499
    return Advice(True, link, too_good=too_good and m >= 20)


def strength(values: Values, truth: Floats) -> float:
    """The root of the share of the target's variance that this column alone accounts for."""
    m = len(truth)
    if m < 3 or not (total := float(((truth := truth - truth.mean(axis=0)) ** 2).sum())):
        return 0.0
    if isinstance(values, Labels):
        _, level, sizes = np.unique(values.codes, return_inverse=True, return_counts=True)
        sums = np.array([np.bincount(level, column) for column in truth.T])
        # Adjusted for the number of levels, since a level for each row would explain anything.
        unexplained = (1 - (sums**2 / sizes).sum() / total) * (m - 1) / max(m - len(sizes), 1e-300)
        return float(np.sqrt(np.clip(1 - unexplained, 0, 1))) if len(sizes) < m else 0.0
    # A line in the values, or a parabola in their ranks: the second sees bends and ignores outliers.
    ranks = pd.Series(values.array).rank().to_numpy() / m - 0.5
    bases = [values.array[:, None], np.column_stack([ranks, ranks**2])][: 1 if m < 20 else 2]
    explained = 0.0
    for basis in bases:
        centred = basis - basis.mean(axis=0)
        explained = max(explained, ((centred @ np.linalg.lstsq(centred, truth)[0]) ** 2).sum())
    return float(np.sqrt(min(explained / total, 1)))


def _within_limits(
    advice: dict[str, Advice], categories: dict[str, Category], rows: int, outputs: int
) -> dict[str, Advice]:
    most = limits()
    room = min(most.terms, most.weights // outputs, most.matrix_cells // rows)
    for name in sorted(advice, key=lambda name: -advice[name].strength):
        if advice[name].suggested:
            terms = len(categories[name].levels) - 1 if name in categories else 1
            terms += sum(len(OPERATIONS[s.operation].levels) for s in advice[name].seasons)
            if terms <= room:
                room -= terms
            else:
                reason = "stronger columns already fill the limit on terms"
                advice[name] = replace(advice[name], suggested=False, reason=reason)
    return advice
