"""Inputs whose effects depend on one another: products of curves, surfaces, and sharp corners."""

import math
from collections.abc import Collection, Sequence
from itertools import combinations

import numpy as np

from fitsheet.evaluate.recommend.bases import Basis
from fitsheet.evaluate.recommend.draft import Block, Draft, Kind
from fitsheet.model.terms.lookups import Lookup, Lookups
from mlcore.corners import Conditions, find_corners
from mlcore.screening import pair_strengths
from mlcore.types import Floats

LEADING, MULTIPLIED = 12, 8  # inputs that are searched in depth, and whose curves are multiplied
FEWEST_ROWS = 24
MOST_CLASSES_FOR_CORNERS = 8  # each class is searched on its own
# Shares of the loss. A corner puts a notch in an input's curve, so it has more to pay for.
MUST_SAVE, CORNERS_MUST_SAVE = 0.004, 0.015
PAIRS, CORNERS = 8, 10  # at most
PAIR_BAR = 2.5  # in standard deviations
PAIR_COLUMNS, FINER_PAIR_COLUMNS, FINER_FROM_ROWS = 4, 6, 700
SURFACE_COLUMNS, SURFACE_FROM_ROWS = 15, 2_000
SURFACE_INPUTS, SURFACE_BAR, SURFACE_MUST_SAVE = 6, 50, 0.04


def with_interactions(draft: Draft, bases: Sequence[Basis], kinds: Collection[Kind]) -> Draft:
    """Only these kinds are tried."""
    if len(bases) < 2 or len(draft.sample.y) < FEWEST_ROWS:
        return draft
    curves = _curves(draft, bases)
    leading = _leading(draft, bases, curves)
    if "product" in kinds:
        strongest = [curves[basis] for basis in leading if basis in curves][:MULTIPLIED]
        draft = draft.tried(_products(draft, strongest), MUST_SAVE)
    if "pair" in kinds:
        draft = draft.tried(_surface(draft, leading), SURFACE_MUST_SAVE)
        count = FINER_PAIR_COLUMNS if len(draft.sample.y) >= FINER_FROM_ROWS else PAIR_COLUMNS
        draft = draft.tried(_pairs(draft, [basis.coarse(count) for basis in leading]), MUST_SAVE)
    if "corner" in kinds:
        draft = draft.tried(_corners(draft, leading), CORNERS_MUST_SAVE)
    return draft


def _columns(draft: Draft, lookup: Lookup) -> Floats:
    return lookup.at(draft.sample.rows, np.dtype(np.float32)).T


def _times(*factors: Lookup, kind: str) -> Lookups:
    return Lookups(" × ".join(str(f.known.source) for f in factors) + kind, factors)


def _curves(draft: Draft, bases: Sequence[Basis]) -> dict[Basis, tuple[float, Lookup]]:
    """Each input's strength and its fitted curve as one standard column, strongest first."""
    by_input = {basis.known.source: basis for basis in bases}
    tables, strengths = dict[Basis, Floats](), dict[Basis, float]()
    for block, weights, strength in zip(draft.blocks, draft.weights, draft.strengths, strict=True):
        if isinstance(block.term, Lookups) and (basis := by_input.get(block.inputs[0])):
            tables[basis] = block.term.factors[0].table @ weights + tables.get(basis, 0)
            strengths[basis] = strength + strengths.get(basis, 0)
    curves = {}
    for basis in sorted(tables, key=lambda basis: -strengths[basis]):
        table = tables[basis]
        if table.shape[1] > 1:  # the way in which the classes' curves differ most
            table = table @ np.linalg.eigh((table.T * basis.shares) @ table)[1][:, -1:]
        curves[basis] = strengths[basis], basis.standard(table)
    return curves


def _leading(
    draft: Draft, bases: Sequence[Basis], curves: dict[Basis, tuple[float, Lookup]]
) -> list[Basis]:
    """The strongest inputs, and those of any pair that stands out though neither does alone."""
    ranked = [*curves, *(basis for basis in bases if basis not in curves)]
    if len(ranked) <= LEADING:
        return ranked
    ranked = ranked[: draft.sample.most_columns]
    strengths = pair_strengths(draft.fit, [_columns(draft, b.coarse(1)) for b in ranked])[0]
    bar = (2 * math.log(len(ranked) ** 2) + 2) / math.sqrt(2)  # the luckiest pair stays below
    best = [at for at in np.argsort(-strengths, axis=None)[:3] if strengths.flat[at] > bar]
    found = [ranked[side] for at in best for side in divmod(at, len(ranked))]
    return list(dict.fromkeys([*ranked[:LEADING], *found]))


def _products(draft: Draft, curves: Sequence[tuple[float, Lookup]]) -> list[Block]:
    """Every two curves, multiplied. Strong inputs are the likelier to act together."""
    if len(curves) < 2 or not curves[0][0]:
        return []
    sized = [
        Lookup(curve.known, curve.knots, curve.table * (strength / curves[0][0]) ** 0.25)
        for strength, curve in curves
    ]
    variance = 2 * draft.fit.noise / float(draft.fit.parabola.bends.sum())
    return [Block("product", _times(*two, kind=""), variance) for two in combinations(sized, 2)]


def _pairs(draft: Draft, coarse: Sequence[Lookup]) -> list[Block]:
    strengths, variances = pair_strengths(draft.fit, [_columns(draft, each) for each in coarse])
    best = (divmod(int(at), len(coarse)) for at in np.argsort(-strengths, axis=None)[:PAIRS])
    return [
        Block("pair", _times(coarse[i], coarse[j], kind=" surface"), float(variances[i, j]))
        for i, j in best
        if strengths[i, j] > PAIR_BAR
    ]


def _surface(draft: Draft, leading: Sequence[Basis]) -> list[Block]:
    """A fine grid for the pair that most needs one, as latitude and longitude do."""
    if len(draft.sample.y) < SURFACE_FROM_ROWS or draft.scale.family.outputs > 1:
        return []
    fine = [b for b in leading if len(b.knots) > SURFACE_COLUMNS + 2][:SURFACE_INPUTS]
    if len(fine) < 2:
        return []
    # Every wave counts alike here, since the fine ones are what a coarse pair would miss.
    waves = [_columns(draft, basis.coarse(SURFACE_COLUMNS, fading=0.0)) for basis in fine]
    strengths, variances = pair_strengths(draft.fit, waves)
    best = divmod(int(strengths.argmax()), len(fine))
    if strengths[best] < SURFACE_BAR:
        return []
    factors = (fine[side].coarse(SURFACE_COLUMNS) for side in best)
    return [Block("pair", _times(*factors, kind=" fine surface"), float(variances[best]))]


def _corners(draft: Draft, leading: Sequence[Basis]) -> list[Block]:
    if draft.scale.family.outputs > MOST_CLASSES_FOR_CORNERS:
        return []
    sides = [(b, column) for b in leading for column in range(b.conditions.table.shape[1])]
    owner = np.array([leading.index(basis) for basis, _ in sides])
    met = np.concatenate([_columns(draft, basis.conditions).T for basis in leading]).T

    def factor(condition: int) -> Lookup:
        opposite, place = divmod(condition, len(sides))
        basis, column = sides[place]
        table = basis.conditions.table[:, [column]]
        return basis.lookup(1 - table if opposite else table)

    found = find_corners(draft.fit, Conditions(met, owner), CORNERS)
    return [
        Block("corner", _times(*map(factor, corner), kind=f" corner {count}"), variance)
        for count, (corner, variance) in enumerate(found, 1)
    ]
