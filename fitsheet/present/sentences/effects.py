"""What goes with what, in the user's units. Associations, never causes."""

import math

import numpy as np

from fitsheet.data.inputs import OPERATIONS, Derived, Labels, Numbers, sources
from fitsheet.model.model import Model
from fitsheet.model.new_rows import show_value
from fitsheet.model.what_if import Probe, ranked_columns
from fitsheet.present.sentences.units import gap
from fitsheet.words import number, percent, quoted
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
        luck = ", but that could be luck" * _could_be_luck(model, name, X)
        return f"goes with {_outcome(model, *X @ model.theta)}{others}{luck}."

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
    derived = [i for i in model.spec.inputs or () if isinstance(i, Derived) and name in i.columns]
    if any(OPERATIONS[item.operation].levels for item in derived):  # the last year's low and high
        recent = np.unique(present[present > present.max() - 365])
        levels = (probe.matrix(model.design, {name: Numbers(recent)}) @ model.theta)[:, -1]
        ends = recent[[levels.argmin(), levels.argmax()]]
    X = probe.matrix(model.design, {name: Numbers(ends)})
    if model.design.powers or derived:  # the effect differs from place to place
        first, second = (show_value(value, column) for value in ends)
        cause = f"{quoted(name)} at {second} rather than {first}"
    elif column.kind == "date":
        cause = f"{quoted(name)} {number(step)} {'day' if step == 1 else 'days'} later"
    else:
        cause = f"{gap(step, column)} more {quoted(name)}"
    return f"{cause} {outcome(X)}"


def _could_be_luck(model: Model, name: str, X: Floats) -> bool:
    """Whether the 95% interval of the change from X's first row to its second holds zero."""
    if model.ranges:
        change = np.diff(X, axis=0)
        return bool(abs(change @ model.theta).item() < model.ranges.band(change).item())
    if model.withheld or model.design.powers:  # a power's p-value says little about its input
        return False
    own = [name in sources(*behind) for behind in model.design.term_inputs]
    p_values = model.coefficients()["p_value"].to_numpy().reshape(-1, len(own))
    return bool((p_values[:, own] > 0.05).all())


def _outcome(model: Model, before: Floats, after: Floats) -> str:
    target, change = model.target, after - before
    if not target.classes and not target.log:
        return (
            f"{gap(abs(change[0]), target.column)} "
            f"{'more' if change[0] >= 0 else 'less'} {quoted(target.name)}"
        )
    if target.log:
        return _relative(change[0], "more", "less", quoted(target.name))
    if len(target.classes) == 2:
        return _relative(change[0], "higher", "lower", f"odds of {quoted(target.classes[1])}")
    gains, loses = (quoted(target.classes[k]) for k in (change.argmax(), change.argmin()))
    return _relative(float(np.ptp(change)), "higher", "lower", f"odds of {gains} against {loses}")


def _relative(log_ratio: float, up: str, down: str, what: str) -> str:
    ratio = math.exp(min(log_ratio, 200))
    if ratio >= 2:
        return f"{number(ratio, 2) if ratio < 1e6 else 'over a million'} times the {what}"
    return f"{percent(abs(ratio - 1))} {up if ratio >= 1 else down} {what}"
