"""The column to predict: a number, or one of a few classes."""

import re
from dataclasses import dataclass

import numpy as np

from fitsheet.data.spec import Spec
from fitsheet.data.values import Labels, Numbers, Values
from fitsheet.errors import UserError
from fitsheet.limits import limits
from fitsheet.tables import Column, label_key, places_by_key
from fitsheet.words import named, number, quoted
from mlcore.types import Ints


@dataclass(frozen=True)
class Target:
    """What is predicted. How it is modelled is an Outcome's business."""

    name: str
    column: Column
    classes: tuple[str, ...] = ()  # with two, the second is the positive one
    above: float | None = None
    positive: str | None = None  # the class whose chance is reported; None for the predicted one

    @property
    def outputs(self) -> int:
        """How many scores a model gives each row."""
        return len(self.classes) if len(self.classes) > 2 else 1

    @property
    def class_values(self) -> list[float | str]:
        """The classes as predictions give them: numbers where the file had numbers."""
        numeric = self.column.kind == "number" and self.above is None
        return [float(name) if numeric else name for name in self.classes]


def level_order(label: str) -> tuple[int, float, str, str]:
    """Sorts numbers by value, before text, and text without regard to case."""
    if re.fullmatch(r"-?\d+(\.\d+)?(e[-+]?\d+)?", label):
        return 0, float(label), "", label
    return 1, 0.0, label.casefold(), label


def is_classification(values: Values, spec: Spec) -> bool:
    if isinstance(values, Labels) or spec.above is not None or spec.task != "auto":
        return isinstance(values, Labels) or spec.above is not None or spec.task == "class"
    present = values.array if values.blank is None else values.array[~values.blank]
    return len(set(present[:50].tolist())) <= 2 and len(np.unique(present)) == 2


def as_classes(values: Values, above: float | None) -> Labels:
    if isinstance(values, Labels):
        return values
    if above is None:
        distinct = np.unique(values.array[~np.isnan(values.array)])
        codes = np.searchsorted(distinct, values.array)
        names = tuple(f"{value + 0:.15g}" for value in distinct[: limits().classes * 100])
        if len(names) < len(distinct):
            names += tuple(map(str, range(len(names), len(distinct))))  # only ever counted
    else:
        codes = (values.array > above).astype(np.intp)
        names = (f"{number(above, 12)} or less", f"above {number(above, 12)}")
    if values.blank is not None:
        codes[values.blank] = -1
    return Labels(codes, names, values.blank, in_order=True)


def check_target(values: Values, column: Column, spec: Spec) -> None:
    name = quoted(spec.target)
    if column.kind == "date":
        raise UserError(f"{name} holds dates. Choose a column of numbers or categories to predict.")
    if isinstance(values, Labels) and (spec.task == "number" or spec.above is not None):
        raise UserError(f"{name} holds text, not numbers. Predict it as classes instead.")


def number_target(values: Numbers, column: Column, name: str, train: Ints) -> Target:
    y = values.array
    if y[train[0]] == y[train[-1]] and (y[train] == y[train[0]]).all():
        raise UserError(
            f"{quoted(name)} is {number(y[train[0]], 6)} in every training row, so there is "
            "nothing to predict. Choose a column that varies."
        )
    return Target(name, column)


def class_target(values: Labels, column: Column, spec: Spec, train: Ints) -> Target:
    name, most = quoted(spec.target), limits().classes
    present = np.flatnonzero(np.bincount(values.codes[train]))
    if len(present) > most:
        raise UserError(
            f"{name} has {len(present):,} different values, and the limit is {most} classes. "
            "Choose a column with a few repeated values, or a column of numbers."
        )
    if len(present) > max(10, 0.8 * len(train)):
        raise UserError(
            f"{name} has a different value in nearly every row, so no class has examples to learn "
            "from. Choose a column with a few repeated values, or a column of numbers."
        )
    classes = [values.names[code] for code in present]
    if len(classes) < 2:
        raise UserError(
            f"{name} is {quoted(classes[0])} in every training row, so there is nothing to tell "
            "apart. Choose a column that varies."
        )
    if not values.in_order:
        classes.sort(key=level_order)
    wanted = find_class(classes, "yes" if spec.positive is None else spec.positive)
    if wanted is None and spec.positive is not None:
        raise UserError(f"{name} has no class {quoted(spec.positive)}. It has {named(classes, 9)}.")
    positive = None if wanted is None or spec.positive is None else classes[wanted]
    if len(classes) == 2:
        classes = classes[::-1] if wanted == 0 else classes
        positive = classes[1]
    return Target(spec.target, column, tuple(classes), spec.above, positive)


def find_class(classes: list[str] | tuple[str, ...], label: object) -> int | None:
    if str(label) in classes:
        return classes.index(str(label))
    return places_by_key(classes).get(label_key(str(label)))


def class_codes(values: Labels, target: Target) -> Ints:
    """Each row's position in the target's classes, or −1."""
    found = (find_class(target.classes, name) for name in values.names)
    return np.array([*(-1 if code is None else code for code in found), -1])[values.codes]
