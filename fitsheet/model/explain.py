"""Why a prediction is what it is: each input's part in the way from the typical row's to its own."""

from collections import ChainMap
from collections.abc import Mapping

import numpy as np

from fitsheet.data.inputs import Input
from fitsheet.data.values import Numbers, Values
from fitsheet.model.design import Design
from fitsheet.model.known_inputs import Rows, repeated
from fitsheet.model.predictor import Predictor
from fitsheet.model.terms.term import Term
from mlcore.objective import blocks
from mlcore.types import Floats, Ints

PATH_STEPS = 32


def explained(
    model: Predictor, values: Mapping[Input, Values], typical: Mapping[str, float | str], count: int
) -> Floats:
    """A column for the typical row's figure and one for each input. A row adds up to its own figure.

    The figure is the predicted number, or the chance that `predict` reports.
    """
    design, outputs = model.design, model.theta.shape[1]
    found = np.empty((count, 1 + len(design.inputs)))
    usual = design.values_from(repeated(typical))
    start = model.scores_on(usual, np.zeros(1, np.intp))
    for part in blocks(count, max(design.width, len(design.inputs) * outputs)):
        rows = np.arange(count)[part]
        own, plain = _filled(design, Rows(values, rows)), _filled(design, Rows(usual, 0 * rows))
        moves = _score_moves(design, model.theta, own, plain, len(rows))
        found[part] = _in_units(model, start, moves)
    return found


def _filled(design: Design, rows: Rows) -> dict[Input, Values]:
    """An estimated blank stays as it is while the inputs behind the estimate are swapped."""
    labelled = {c.source: rows.values[c.source].take(rows.positions) for c in design.categories}
    return labelled | {span.source: Numbers(rows.number(span)) for span in design.spans}


def _score_moves(
    design: Design,
    theta: Floats,
    own: Mapping[Input, Values],
    typical: Mapping[Input, Values],
    count: int,
) -> Floats:
    """(rows, inputs, scores). An input at its typical value has no part."""
    moves = np.zeros((count, len(design.inputs), theta.shape[1]))
    places = {item: place for place, item in enumerate(design.inputs)}
    for term, block in design.blocks:
        for item, move in _term_moves(term, theta[block], own, typical, np.arange(count)).items():
            moves[:, places[item]] += move
    return moves


def _term_moves(
    term: Term,
    weights: Floats,
    own: Mapping[Input, Values],
    typical: Mapping[Input, Values],
    rows: Ints,
) -> dict[Input, Floats]:
    """An input's part is the mean of what it does when it changes first and when it changes last.

    For pairs that is the Shapley value. What three or more inputs add together is shared among them.
    """

    def columns(*layers: Mapping[Input, Values]) -> Floats:
        out = np.empty((len(rows), term.width), order="F")
        term.write(Rows(ChainMap(*map(dict, layers)), rows), out)
        return out

    start, end = columns(typical), columns(own)
    touched: dict[Input, list[int]] = {}
    for column, behind in enumerate(term.behind):
        for item in behind:
            touched.setdefault(item, []).append(column)
    moves, joint = {}, {}
    for item, at in touched.items():
        if all(len(term.behind[column]) == 1 for column in at):
            moves[item] = (end[:, at] - start[:, at]) @ weights[at]
            continue
        first = (columns({item: own[item]}, typical)[:, at] - start[:, at]) @ weights[at]
        last = (end[:, at] - columns({item: typical[item]}, own)[:, at]) @ weights[at]
        moves[item], joint[item] = (first + last) / 2, np.abs(last - first) + 1e-300
    rest, total = (end - start) @ weights - sum(moves.values()), sum(joint.values())
    return moves | {item: moves[item] + rest * (size / total) for item, size in joint.items()}


def _in_units(model: Predictor, start: Floats, moves: Floats) -> Floats:
    """Moves of the scores, times the figure's mean slope on the straight path that they add up to."""
    outcome, whole = model.outcome, moves.sum(axis=1)
    if whole.shape[1] > 1:
        typical, end, slope = _class_slopes(model, start, whole)
    else:
        typical, end = outcome.to_units(start)[:, 0], outcome.to_units(start + whole)[:, 0]
        # A row whose moves cancel has no secant, so it takes the slope at the start.
        step = 1e-6 * (np.abs(start) + np.abs(moves).max(axis=1, initial=0)) + 1e-300
        along = np.where(np.abs(whole) > step, whole, step)
        slope = (outcome.to_units(start + along) - outcome.to_units(start)) / along
    parts = np.einsum("rik,rk->ri", moves, slope)
    sizes = np.abs(parts)
    shares = sizes / np.maximum(sizes.sum(axis=1, keepdims=True), 1e-300)
    parts += shares * (end - typical - parts.sum(axis=1))[:, None]
    return np.column_stack([np.broadcast_to(typical, len(parts)), parts])


def _class_slopes(model: Predictor, start: Floats, whole: Floats) -> tuple[Floats, Floats, Floats]:
    """The reported class's chance at both ends, and its mean slope: ∂p_c/∂z = p_c (e_c − p)."""
    target, chances, rows = model.target, model.outcome.to_units, np.arange(len(whole))
    reported = (start + whole).argmax(axis=1)
    if target.positive is not None:
        reported[:] = target.classes.index(target.positive)
    # Far out the chance turns within one step, and only this trace of the first slope is left.
    slope = 1e-12 * (np.eye(whole.shape[1])[reported] - chances(start))
    for share in (np.arange(PATH_STEPS) + 0.5) / PATH_STEPS:
        p = chances(start + share * whole)
        slope -= p[rows, reported][:, None] * p
        slope[rows, reported] += p[rows, reported]
    return chances(start)[0, reported], chances(start + whole)[rows, reported], slope / PATH_STEPS
