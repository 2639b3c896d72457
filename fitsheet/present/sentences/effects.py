"""What goes with what, in the user's units. Associations, never causes."""

import math

import numpy as np

from fitsheet.data.amounts import gap, show_value
from fitsheet.data.inputs import OPERATIONS, Derived
from fitsheet.data.values import Labels, Numbers
from fitsheet.model.covariance import against_first_class
from fitsheet.model.model import Model
from fitsheet.model.what_if import Probe, ranked_columns
from fitsheet.words import number, quoted
from mlcore.types import Floats

ASSOCIATION = "These are associations in your data. They do not show that one thing causes another."
MOST_EFFECTS = 6
COMMON_LEVEL = 0.02  # a level is worth a sentence if it has this share of the rows


def effect_sentences(model: Model, probe: Probe) -> list[str]:
    """For the columns that matter most, in that order."""
    return [_effect(model, probe, name) for name in ranked_columns(model, probe)[:MOST_EFFECTS]]


def _effect(model: Model, probe: Probe, name: str) -> str:
    values = probe.columns[name].take(probe.sample)

    def outcome(X: Floats) -> str:
        others = ", other things equal" * (len(probe.columns) > 1)
        luck = ", but that could be luck" * _could_be_luck(model, X)
        return f"goes with {model.outcome.change_text(*X @ model.theta)}{others}{luck}."

    if isinstance(values, Labels):
        sizes = np.bincount(values.codes.astype(np.intp) + 1, minlength=len(values.names) + 1)[1:]
        order = np.argsort(-sizes, kind="stable")
        codes = order[: max(2, int((sizes >= COMMON_LEVEL * sizes.sum()).sum()))]
        X = probe.matrix(model.design, {name: Labels(codes, values.names)})
        scores = X @ model.theta
        far = int(np.abs(scores - scores[0]).sum(axis=1).argmax())
        cause = (
            f"{quoted(name)} being {quoted(values.names[codes[far]])} rather than "
            f"{quoted(values.names[codes[0]])}"
        )
        return f"{cause} {outcome(X[[0, far]])}" if far else ""

    present, column = values.array[~np.isnan(values.array)], model.columns[name]
    if not len(present) or not (sigma := present.std()):
        return ""
    step = 10.0 ** math.floor(math.log10(sigma))
    step = max(step, 1) if (present == present.round()).all() else step
    middle = float(np.median(present))
    start = float(present.min() if len(np.unique(present)) == 2 else round(middle / step) * step)
    start = start if start >= present.min() else middle
    ends = np.array([start, start + step])
    derived = [i for i in model.design.inputs if isinstance(i, Derived) and name in i.columns]
    if any(OPERATIONS[item.operation].levels for item in derived):  # the last year's low and high
        recent = np.unique(present[present > present.max() - 365])
        levels = (probe.matrix(model.design, {name: Numbers(recent)}) @ model.theta)[:, -1]
        ends = recent[[levels.argmin(), levels.argmax()]]
    X = probe.matrix(model.design, {name: Numbers(ends)})
    if model.design.degrees.max() > 1 or derived:  # the effect differs from place to place
        first, second = (show_value(value, column) for value in ends)
        cause = f"{quoted(name)} at {second} rather than {first}"
    elif column.kind == "date":
        cause = f"{quoted(name)} {number(step)} {'day' if step == 1 else 'days'} later"
    else:
        cause = f"{gap(step, column)} more {quoted(name)}"
    return f"{cause} {outcome(X)}"


def _could_be_luck(model: Model, X: Floats) -> bool:
    """Whether the 95% interval of the change from X's first row to its second holds zero."""
    change = np.diff(X, axis=0)
    if model.covariance is None or not change.any():
        return False
    return bool(
        (np.abs(against_first_class(change @ model.theta)) < model.covariance.band(change)).all()
    )
