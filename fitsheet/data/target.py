"""The column to predict: a number, possibly on a log scale, or one of a few classes."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fitsheet.data.inputs import Labels, Numbers, Values
from fitsheet.errors import UserError
from fitsheet.limits import limits
from fitsheet.model.spec import Spec
from fitsheet.tables import Column, label_key, places_by_key
from fitsheet.words import count, named, number, quoted
from mlcore.families import Family, family_for
from mlcore.types import Floats, Ints, Targets

LARGEST_LOG = 230  # e^230 is 1e100, whose square is still a number


@dataclass(frozen=True)
class Target:
    name: str
    column: Column
    classes: tuple[str, ...] = ()  # with two, the second is the positive one
    log: bool = False
    above: float | None = None

    @cached_property
    def family(self) -> Family:
        return family_for(len(self.classes))

    def to_scale(self, y: Targets) -> Targets:
        """The truth on the scale that the model is fitted on."""
        return np.log(y) if self.log else y

    def to_units(self, scores: Floats) -> Floats:
        return np.exp(np.minimum(scores, LARGEST_LOG)) if self.log else scores

    def probabilities(self, scores: Floats) -> Floats:
        """A column for each class."""
        p = self.family.predict(scores)
        return np.hstack([1 - p, p]) if len(self.classes) == 2 else p

    def decide(self, scores: Floats, threshold: float) -> Ints:
        if len(self.classes) == 2:
            return (self.family.predict(scores)[:, 0] >= threshold).astype(np.intp)
        chosen: Ints = scores.argmax(axis=1)
        return chosen

    def losses(self, scores: Floats, y: Targets) -> Floats:
        """Squared errors in the target's units, or log losses: (rows, models, k) -> (rows, models)."""
        if self.classes:
            flat = self.family.loss(scores.reshape(-1, scores.shape[2]), y.repeat(scores.shape[1]))
            return flat.reshape(scores.shape[:2])
        misses: Floats = self.to_units(scores[:, :, 0]) - y[:, None]
        return np.square(misses, out=misses)

    def error(self, mean_loss: Floats) -> Floats:
        """The headline error: RMSE, or log loss."""
        return mean_loss if self.classes else np.sqrt(mean_loss)

    def guess(self, y: Targets) -> Floats:
        """The scores of a model with no inputs: the average, or each class's share."""
        if not self.classes:
            return np.array([self.to_scale(y.mean())])
        logs = np.log(np.maximum(np.bincount(y, minlength=len(self.classes)), 0.5))
        return logs if len(logs) > 2 else np.diff(logs)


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


def number_target(values: Numbers, column: Column, spec: Spec, rows: Ints, train: Ints) -> Target:
    y = values.array
    if y[train[0]] == y[train[-1]] and (y[train] == y[train[0]]).all():
        raise UserError(
            f"{quoted(spec.target)} is {number(y[train[0]], 6)} in every training row, so there is "
            "nothing to predict. Choose a column that varies."
        )
    if spec.log_target and (unfit := int((y[rows] <= 0).sum())):
        raise UserError(
            f"{quoted(spec.target)} is zero or negative in {count(unfit, 'row')}, where a logarithm "
            "has no value. Switch the log scale off, or leave those rows out."
        )
    return Target(spec.target, column, log=spec.log_target)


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
    if wanted == 0 and len(classes) == 2:
        classes.reverse()
    return Target(spec.target, column, tuple(classes), above=spec.above)


def find_class(classes: list[str] | tuple[str, ...], label: object) -> int | None:
    if str(label) in classes:
        return classes.index(str(label))
    return places_by_key(classes).get(label_key(str(label)))


def class_codes(values: Labels, target: Target) -> Ints:
    """Each row's position in the target's classes, or −1."""
    found = (find_class(target.classes, name) for name in values.names)
    return np.array([*(-1 if code is None else code for code in found), -1])[values.codes]
