"""From a draft on a sample to a predictor fitted on every row, with its covariance and ranges."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fitsheet.data.dataset import Dataset
from fitsheet.evaluate.recommend.draft import Block, Draft, owners
from fitsheet.evaluate.recommend.sampling import clustered
from fitsheet.model.covariance import Covariance
from fitsheet.model.design import Design
from fitsheet.model.known_inputs import Rows
from fitsheet.model.outcomes.number import Number
from fitsheet.model.predictor import Predictor
from fitsheet.model.ranges import Ranges, ranges_from_misses
from fitsheet.model.terms.lookups import Lookups
from fitsheet.model.terms.term import Term
from mlcore.clusters import Clusters
from mlcore.curvature import Parabola, inverse_root, solved, times
from mlcore.evidence import penalised_roots
from mlcore.types import Floats, Ints

PART_ROWS = 8_000
MOST_PRODUCTS = 3e10  # spent on the curvature of all rows; beyond, some rows stand for the rest
MOST_PASSES, SMALL_STEP = (
    4,
    0.25,
)  # a step that moves scores by less, as a typical size, is the last
MOST_JOINT_WEIGHTS = 1_500
SHAPE_KNOTS = 12
# A row left out of a fit still had a say in its terms and penalties, more so with many for each row.
FLATTERY, FLATTERY_PER_WEIGHT = 0.01, 0.6


def finished(
    dataset: Dataset, rows: Ints, draft: Draft, with_ranges: bool, levered: bool = False
) -> Predictor:
    """`levered` ranges widen away from the rows."""
    theta, roots, scale = draft.fit.theta, draft.fit.roots, draft.scale
    if len(rows) > len(draft.sample.y):
        theta, roots = _on_every_row(dataset, rows, draft)
    terms, order = _tidied(draft.blocks)
    design = Design(draft.sample.known, terms)
    predictor = Predictor(scale.outcome, design, scale.weights(theta)[order])
    if with_ranges and (covariance := _covariance(draft, roots, len(rows))):
        ranges = _ranges(draft, covariance, levered)
        by_column = covariance.root.reshape(len(order), -1, covariance.root.shape[1])
        covariance = replace(covariance, root=by_column[order].reshape(theta.size, -1))
        predictor = replace(predictor, covariance=covariance, ranges=ranges)
    return predictor


def _tidied(blocks: Sequence[Block]) -> tuple[tuple[Term, ...], Ints]:
    """One term for each input's line, logarithm and bend, and the order of columns that gives."""
    together: dict[object, list[int]] = {}
    for at, block in enumerate(blocks):
        alone = isinstance(block.term, Lookups) and len(block.term.factors) == 1
        together.setdefault(block.inputs if alone else at, []).append(at)
    owner, terms, order = owners(blocks), [], [np.zeros(1, np.intp)]
    for places in together.values():
        parts = [term for at in places if isinstance(term := blocks[at].term, Lookups)]
        if len(parts) > 1:
            table = np.hstack([part.factors[0].table for part in parts])
            terms.append(Lookups(parts[0].name, (replace(parts[0].factors[0], table=table),)))
        else:
            terms.append(blocks[places[0]].term)  # type: ignore[arg-type]
        order += [1 + np.flatnonzero(owner == at) for at in places]
    return tuple(terms), np.concatenate(order)


def _on_every_row(dataset: Dataset, rows: Ints, draft: Draft) -> tuple[Floats, Floats]:
    """Newton's steps from the sample's answer, a part of the rows at a time."""
    fit, family, theta = draft.fit, draft.scale.family, draft.fit.theta
    (width, k), known = theta.shape, fit.parabola.clusters
    rows, keys = clustered(dataset, rows)
    stride = math.ceil(len(rows) * width**2 * k / MOST_PRODUCTS) if known is None else 1
    for _ in range(MOST_PASSES):
        grams, downhill = np.zeros((k, width, width)), np.zeros_like(theta)
        for start in range(0, len(rows), PART_ROWS):
            part = rows[start : start + PART_ROWS]
            y, clusters = draft.scale.target(dataset.y[part]), None
            if known and keys is not None:
                clusters = Clusters.of(keys[start : start + PART_ROWS], known.correlation)
            X = replace(draft.sample, rows=Rows(dataset.values, part), y=y).matrix(draft.blocks)
            parabola = Parabola.at(family, times(X, theta), y, clusters)
            downhill += times(X.T, parabola.pulls)
            some = Parabola(parabola.slopes[::stride], parabola.bends[::stride], clusters)
            grams += stride * some.grams(X[::stride])
        if stride > 1:  # a rare level may be missed, and the sample's curvature then holds it back
            grams += fit.parabola.grams(fit.objective.X)
        lam, roots = penalised_roots(grams, np.asarray(fit.objective.lam), X.dtype)
        step = solved(roots, downhill - lam[:, None] * theta) * (1 - 1 / k if k > 1 else 1)
        shift = times(fit.objective.X, step)
        size = math.sqrt(np.vdot(shift * fit.parabola.bends, shift) / fit.parabola.bends.sum())
        theta = theta + step / max(size, 1)
        if size < SMALL_STEP:
            break
    return theta, roots


def _covariance(draft: Draft, roots: Floats, rows: int) -> Covariance | None:
    fit, share = draft.fit, rows / len(draft.sample.y)
    if (k := len(roots)) > 1:
        if fit.theta.size > MOST_JOINT_WEIGHTS:
            return None
        # Classes draw on one another, which their separate roots leave out.
        curvature = fit.objective.hessian(fit.scores) * rows
        held = np.repeat(np.append(1, fit.objective.lam), k)
        curvature[np.diag_indices_from(curvature)] *= 1 + 1e-5
        curvature[np.diag_indices_from(curvature)] += np.where(
            np.arange(len(held)) < k, 1, held * (1 - share)
        )
        return Covariance(inverse_root(curvature).T * math.sqrt(len(fit.scores) / draft.worth))
    if not draft.scale.family.noisy:
        return Covariance(roots[0].T)
    if (spare := len(draft.sample.y) - 1 - float(fit.freedom.sum())) < 0.5:
        return None
    variance, bend = fit.noise, float(fit.parabola.bends.mean())
    if fit.parabola.clusters is None:
        variance = float(np.vdot(fit.parabola.errors, fit.parabola.errors)) / spare
    noise = draft.scale.stretch * math.sqrt(variance / bend)
    return Covariance(roots[0].T * math.sqrt(bend), noise, max(min(spare, draft.worth - 1), 1))


def _ranges(draft: Draft, covariance: Covariance, levered: bool) -> Ranges | None:
    outcome, fit = draft.scale.outcome, draft.fit
    if not isinstance(outcome, Number):
        return None
    sizes = np.abs(outcome.misses(draft.unseen_scores[:, 0], draft.sample.y))
    if levered:  # a row's leverage h is h/(1 − h) for a fit that has not seen it
        sizes *= np.sqrt((1 - covariance.leverage(fit.objective.X)).clip(0.02))
    # The family says how the spread is likely to vary with the score, and the misses correct that.
    own = np.unique(np.linspace(fit.scores.min(), fit.scores.max(), SHAPE_KNOTS))
    knots = draft.scale.scores(own)
    expected = np.ones(len(knots))
    if not draft.scale.adds_up and (np.diff(knots) > 0).all():
        slope = np.abs(outcome.misses(knots, outcome.to_units(knots - 1e-3)))
        bends = draft.scale.family.derivatives(own[:, None], np.zeros(len(own)))[1][:, 0]
        expected = (slope / np.sqrt(bends + 1e-12)).clip(1e-150)
    else:
        knots, expected = knots[:1], expected[:1]
    if any(block.kind != "free" for block in draft.blocks):
        sizes *= 1 + FLATTERY + FLATTERY_PER_WEIGHT * float(fit.freedom.sum()) / len(sizes)
    # Not the unseen scores: those of a nearly level fit vary only with the row's own target.
    scores = draft.scale.scores(fit.scores[:, 0])
    return ranges_from_misses(sizes, scores, knots, expected, covariance.freedom, levered)
