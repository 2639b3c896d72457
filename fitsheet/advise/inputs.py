"""Which columns make safe inputs, why the others do not, and how each goes with the target."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from fitsheet.advise.blank_patterns import not_known_yet, only_for_one_outcome, telling_blanks
from fitsheet.advise.groups import find_groups
from fitsheet.advise.redundancy import find_marks, find_nested, find_repeats, standardised
from fitsheet.advise.rules import Rule, find_rule
from fitsheet.advise.seasons import find_seasons
from fitsheet.advise.strength import Link, as_columns
from fitsheet.data.dataset import Dataset
from fitsheet.data.identifiers import are_codes, is_id_name, may_be_id_name, names_a_group
from fitsheet.data.inputs import OPERATIONS, Derived
from fitsheet.data.split import thin
from fitsheet.data.values import (
    Labels,
    Numbers,
    Values,
    column_values,
    distinct,
    plain_numbers,
    require_usable_size,
)
from fitsheet.errors import UserError
from fitsheet.limits import limits
from fitsheet.model.known_inputs import OTHER, Category, learn_category
from fitsheet.model.overlap import MOST_MARKED
from fitsheet.words import named, quoted
from mlcore.types import Floats, Ints

SAMPLE_ROWS = 3_000
MOSTLY_BLANK = 0.7
MOSTLY_DIFFERENT = 0.5  # text with more distinct values per row than this is names or notes
STRONG = 0.7  # a counter this well correlated with the target may be a dose or a day number
IDENTIFIER = "it looks like an identifier"
CODES = "its numbers are codes that say whose row it is, not amounts"
OTHERS_PREDICT = 0.25  # an R² from which a table has more to it than its exact rule


@dataclass(frozen=True)
class Advice:
    suggested: bool
    link: Link | None = None
    reason: str = ""  # why it is not suggested
    leaks: bool = False  # it gives the answer away
    last_resort: bool = False  # may still serve where the table has nothing else
    extras: tuple[Derived, ...] = ()  # suggested beside it, such as a date's month

    @property
    def strength(self) -> float:
        """A correlation with the target, from 0 (none) to 1 (fixes it)."""
        return self.link.strength if self.link else 0.0

    @property
    def too_good(self) -> bool:
        return self.suggested and bool(self.link and self.link.too_good)


def advise(dataset: Dataset, read: dict[str, Values] | None = None) -> dict[str, Advice]:
    """For every column but the target, from training rows alone. `read` collects the columns."""
    read = {} if read is None else read
    table, target, train = dataset.table, dataset.target, dataset.train
    rows = thin(train, SAMPLE_ROWS)
    y = dataset.y[rows]
    advice, sample, categories, known = {}, {}, {}, plain_numbers(table)
    for name, column in table.columns.items():
        if name == target.name:
            continue
        if column.housekeeping:
            advice[name] = Advice(False, None, "it is the survey tool's own record, not an answer")
            continue
        try:
            values = read[name] = known.get(name) or column_values(table.frame[name], column.kind)
            require_usable_size(name, values)
        except UserError:
            advice[name] = Advice(
                False, None, "its numbers are too large or small to calculate with"
            )
            continue
        sample[name] = values.take(rows)
        if not _plainly_varies(sample[name]) and (found := distinct(values.take(train))) < 2:
            advice[name] = Advice(False, None, "it never varies" if found else "it is empty")
        else:
            advice[name] = _judge(name, Link(sample[name], y, len(target.classes)), dataset)
        if how := only_for_one_outcome(sample[name].blank, y, target):
            advice[name] = Advice(False, advice[name].link, how, leaks=True, last_resort=True)
        if isinstance(values, Labels) and (advice[name].suggested or advice[name].last_resort):
            categories[name] = learn_category(name, values, train, None)

    def suggested() -> dict[str, Values]:
        return {name: values for name, values in sample.items() if advice[name].suggested}

    def numeric() -> dict[str, Floats]:
        return {name: v.array for name, v in suggested().items() if isinstance(v, Numbers)}

    def against(name: str, reason: str, leaks: bool = False, last_resort: bool = False) -> None:
        advice[name] = Advice(False, advice[name].link, reason, leaks, last_resort)

    def beside(name: str, *extras: Derived) -> None:
        advice[name] = replace(advice[name], extras=(*advice[name].extras, *extras))

    late = [name for name in not_known_yet(table, target.name) if advice[name].suggested]
    if 2 * len(late) < len(suggested()):  # otherwise those rows are only unfinished
        for name in late:
            against(name, "the rows to predict have no such value", leaks=True)
    for name, reason in _group_marks(dataset, suggested(), rows):
        against(name, reason, last_resort=name not in numeric())
    rule = None if target.classes else find_rule(numeric(), y)
    if rule and _is_a_leak(rule, numeric(), advice, y):
        for name in rule.columns:
            reason = f"it gives the answer away, as {rule.text(target.name)}"
            against(name, reason, leaks=True, last_resort=True)
    elif rule and rule.as_input:
        beside(rule.columns[-1], rule.as_input)
    labelled = {name: v.codes for name, v in suggested().items() if isinstance(v, Labels)}
    few_levels = {n: v for n, v in labelled.items() if len(categories[n].levels) <= MOST_MARKED}
    for name, category in find_marks(numeric(), few_levels).items():
        against(name, f"it is redundant, as {quoted(category)} already tells it")
    for name, others in find_repeats(numeric()).items():
        against(name, f"it is redundant, as it can be calculated from {named(others)}")
    unpooled = [name for name in labelled if OTHER not in categories[name].levels]
    for name, finer in find_nested(labelled, unpooled).items():
        against(name, f"it is redundant, as {quoted(finer)} already tells it")
    if not suggested():
        for name, entry in advice.items():
            advice[name] = Advice(True, entry.link) if entry.last_resort else entry
    inputs, truth = suggested(), as_columns(y, len(target.classes))
    for name in inputs:
        if table.columns[name].kind == "date":
            beside(name, *find_seasons(name, inputs, truth))
    for name in telling_blanks(inputs, truth):
        if table.columns[name].kind == "number":
            beside(name, Derived("blank", (name,)))
    return _within_limits(advice, categories, len(train), target.outputs)


def _plainly_varies(values: Values) -> bool:
    first, second = (values.codes if isinstance(values, Labels) else values.array)[[0, -1]]
    return (values.blank is None and first != second) or distinct(values) > 1


def _is_a_leak(
    rule: Rule, numeric: Mapping[str, Floats], advice: Mapping[str, Advice], y: Floats
) -> bool:
    """A total's own parts, in a table whose other columns predict it: those are what is asked for."""
    others = [
        name for name, entry in advice.items() if entry.suggested and name not in rule.columns
    ]
    if rule.multiplies or not others:
        return False
    names, X, rows = standardised({name: numeric[name] for name in others if name in numeric})
    if names and len(X) > 10 * len(names):
        goal = y[rows] - y[rows].mean()
        left = goal - X @ np.linalg.lstsq(X, goal)[0]
        if left @ left / (len(X) - len(names)) < (1 - OTHERS_PREDICT) * goal.var():
            return True
    return len(y) >= 30 and max(advice[name].strength for name in others) ** 2 > OTHERS_PREDICT


def _group_marks(
    dataset: Dataset, inputs: Mapping[str, Values], rows: Ints
) -> Iterator[tuple[str, str]]:
    """The inputs that only say whose row it is, each with the reason."""
    if (held := dataset.split.groups) is None:
        whole = (v.array[:50] for v in inputs.values() if isinstance(v, Numbers))
        if any(not (head > np.floor(head)).any() for head in whole):
            found = find_groups(dataset.table, dataset.target.name, dataset.train)
            if found and isinstance(inputs.get(found.name), Numbers):
                yield found.name, CODES
        return
    assert dataset.groups is not None
    group = pd.Series(dataset.groups[rows])
    for name, values in inputs.items():
        if name == held:
            yield name, "it says whose row it is, and the test is on new ones"
        elif isinstance(values, Labels) and _marks_groups(values, group):
            yield name, f"each {quoted(held)} has its own, so its held-out values are new"


def _marks_groups(values: Labels, group: "pd.Series[int]") -> bool:
    """Whether nearly every row's level occurs in one group only, as a customer's postcode does."""
    return bool((group.groupby(values.codes).transform("nunique") == 1).mean() > 0.8)


def _judge(name: str, link: Link, dataset: Dataset) -> Advice:
    (values, y), column, target = link.present, dataset.table.columns[name], dataset.target
    is_amount = column.kind == "number" and not column.scale and name != dataset.split.latest
    if link.renames_classes:
        reason = f"it gives the answer away, being {quoted(target.name)} under other names"
        return Advice(False, link, reason, leaks=True, last_resort=True)
    if isinstance(values, Labels):
        m, different = len(y), distinct(values)
        if different > MOSTLY_DIFFERENT * m and (different > 10 or different == m):
            return Advice(
                False, link, "it looks like an identifier or free text: most values differ"
            )
    elif is_amount and (reason := _not_an_amount(name, values.array, link, dataset)):
        return Advice(False, link, reason, last_resort=not names_a_group(name))
    if 1 - len(y) / len(link.every_y) > MOSTLY_BLANK and link.strength < STRONG:
        return Advice(False, link, "it is mostly blank", last_resort=True)
    return Advice(True, link)


def _not_an_amount(name: str, values: Floats, link: Link, dataset: Dataset) -> str:
    if not len(values) or values[0] % 1 or (values != np.round(values)).any():
        return ""
    ordered, m, tagged = np.sort(values), len(values), may_be_id_name(name)
    low, high, different = ordered[0], ordered[-1], 1 + np.count_nonzero(np.diff(ordered))
    if tagged and is_id_name(name) and different > 0.3 * m:
        return IDENTIFIER
    if are_codes(name, values):
        return CODES
    if different < m:
        return IDENTIFIER * bool(tagged and different > 0.9 * m and link.strength**2 * m < 10)
    # From 0 or 1, or from a number such as 5001 that is no year.
    first = low if low >= 1_000 and not 1_800 <= low <= 2_100 else 0
    counts = m >= 8 and low >= 0 and high - first <= len(dataset.table.frame) + 1
    if counts and (link.classes or link.strength < STRONG):
        return "it looks like a row counter"
    long = m >= 30 and low >= 1e5 and len(str(low)) == len(str(high)) and link.strength < 0.1
    return IDENTIFIER * bool(long or (tagged and link.strength < STRONG))


def _within_limits(
    advice: dict[str, Advice], categories: dict[str, Category], rows: int, outputs: int
) -> dict[str, Advice]:
    most = limits()
    room = min(most.terms, most.weights // outputs, most.matrix_cells // rows)
    terms = {
        name: (len(categories[name].levels) - 1 if name in categories else 1)
        + sum(len(OPERATIONS[extra.operation].levels) or 1 for extra in entry.extras)
        for name, entry in advice.items()
        if entry.suggested
    }
    if sum(terms.values()) > room:
        for name in sorted(terms, key=lambda name: -advice[name].strength):
            if terms[name] <= room:
                room -= terms[name]
            else:
                reason = "stronger columns already fill the limit on terms"
                advice[name] = replace(advice[name], suggested=False, reason=reason)
    return advice
