"""Intervals that allow for uneven noise, groups, time order and filled blanks, where rows show them.

Where they show none, the covariance stays the classical one.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from fitsheet.advise.dependence import (
    FEWEST_SPARE_ROWS,
    Residuals,
    alike_groups,
    at_precision,
    is_drifting,
    is_uneven,
    omitted_trend,
    time_order,
)
from fitsheet.advise.groups import alike_within
from fitsheet.data.dataset import Dataset
from fitsheet.data.values import Numbers
from fitsheet.evaluate.recommend.sampling import clustered
from fitsheet.evaluate.recommend.scales import Scale
from fitsheet.model import sandwich
from fitsheet.model.covariance import Allowance
from fitsheet.model.known_inputs import Rows, Span
from fitsheet.model.predictor import Predictor
from mlcore.clusters import Clusters
from mlcore.types import Floats, Ints

TIME_BLOCKS = 20
BLANKS_MATTER = 0.01  # of the rows


@dataclass(frozen=True, eq=False)
class Needs:
    """What a fit's errors show. Finding that takes a fraction of the work of allowing for it."""

    fit: Residuals
    clusters: Clusters | None
    reasons: tuple[str, ...]
    group: Ints | None  # of each row, where a group's rows are alike
    drifting: Ints | None  # the rows' order, where neighbours are alike
    trend: Floats | None
    uneven: bool
    blanks: list[Span]


def allowing_for_the_rows(
    dataset: Dataset, fitted: Predictor, scale: Scale | None = None, correlation: float = 0.0
) -> Predictor:
    with np.errstate(all="ignore"):
        needs = find_needs(dataset, fitted, scale, correlation)
        if needs is None or (found := _allowance(needs)) is None:
            return fitted
    return replace(fitted, covariance=replace(needs.fit.covariance, allowance=found))


def find_needs(
    dataset: Dataset, fitted: Predictor, scale: Scale | None, correlation: float
) -> Needs | None:
    """For a fit to the training rows: the textbook's, or the recommended one on its `scale`.

    The latter took rows of one group, or of one stretch of time, to share this `correlation`.
    """
    covariance, outcome, rows = fitted.covariance, fitted.outcome, dataset.train
    if covariance is None or len(rows) < 2 * FEWEST_SPARE_ROWS or covariance.freedom < 2:
        return None
    if covariance.noise <= 1e-9 * float(np.abs(fitted.theta).max()) and not fitted.target.classes:
        return None  # an exact rule leaves only rounding
    clusters = None
    if correlation:
        rows, keys = clustered(dataset, rows)
        clusters = None if keys is None else Clusters.of(keys, correlation)
    with np.errstate(all="ignore"):  # the target may be blank, or below zero, in rows left out
        if scale is None:
            scale = Scale(outcome, outcome.family)
            dataset = replace(dataset, y=outcome.to_scale(dataset.y))
        needs = _needs(Residuals(dataset, fitted, covariance, scale, rows), clusters)
    return needs if needs.reasons else None


def _needs(fit: Residuals, clusters: Clusters | None) -> Needs:
    k, noisy = fit.errors.shape[1], not fit.fitted.target.classes
    grouped, (order, dated) = alike_groups(fit), time_order(fit.dataset, fit.rows)
    drifts = order is not None and is_drifting(fit.errors[order], dated)
    drifts &= dated or not grouped  # a group's rows often stand together
    blanks = [span for span in fit.fitted.design.spans if k == 1 and _often_blank(fit, span)]
    uneven = noisy and not grouped and is_uneven(fit)
    timed = order is not None and k == 1 and (dated or not grouped)
    trend = omitted_trend(fit, order, dated) if timed and order is not None else None
    shown = {
        grouped[0] if grouped else "": bool(grouped),
        "uneven noise": uneven,
        "time order" if dated else "neighbouring rows being alike": drifts or trend is not None,
        "filled blanks": bool(blanks),
    }
    reasons = tuple(reason for reason, found in shown.items() if found)
    group = grouped[1] if grouped else None
    return Needs(fit, clusters, reasons, group, order if drifts else None, trend, uneven, blanks)


def _allowance(needs: Needs) -> Allowance | None:
    fit, clusters, group, order = needs.fit, needs.clusters, needs.group, needs.drifting
    (m, k), root, reasons = fit.errors.shape, fit.covariance.root, needs.reasons
    ways = root.reshape(len(fit.fitted.theta), k, -1)
    ways = (ways[:, -1] - ways[:, 0] if k > 1 else ways[:, 0]).T  # to each column's weight
    freedoms: Floats = np.full(ways.shape[1], min(fit.covariance.freedom, 1e9))
    if k > 1 and clusters:  # already widened, by how few independent rows there are
        return Allowance(reasons, root, freedoms)

    raw = fit.sample[1] if len(fit.sample[0]) == m else fit.turned(np.arange(m))
    T, errors = (clusters.whiten(each) if clusters else each for each in (raw, fit.errors))
    ways = ways / np.maximum(np.abs(ways).max(axis=0), 1e-300)
    spread, errors = (T.T @ T).astype(float), at_precision(T, errors.ravel())
    penalty = np.eye(len(spread)) - spread
    if k > 1 and order is not None:
        group, order = np.argsort(order) * TIME_BLOCKS // m if group is None else group, None
    if group is not None:
        alike = max(alike_within(errors[::k], group)[0], 0)
        spread, pulls = (
            sandwich.by_group(T, errors, group := group.repeat(k)),
            T @ at_precision(T, ways),
        )
        apart, together = sandwich.group_sums(pulls**2, group), sandwich.group_sums(pulls, group)
        freedoms = sandwich.effective_count((1 - alike) * apart + alike * together**2)
    elif needs.uneven or (needs.blanks and not fit.fitted.target.classes):
        spread = sandwich.by_row(T, errors)
        freedoms = np.minimum(freedoms, sandwich.effective_count((T @ at_precision(T, ways)) ** 2))
    spread = spread + penalty
    influence = clusters.whiten(T) if clusters else T
    if order is not None:
        drift = sandwich.Drift.learn(raw[order], fit.errors[order, 0], penalty, influence[order])
        so_far = sandwich.square_root(spread)
        spread = so_far @ (drift.spread + penalty) @ so_far
        freedoms = np.minimum(freedoms, drift.freedoms(ways))
    if needs.trend is not None:
        spread += np.outer(moved := needs.trend @ influence, moved)
    for span in needs.blanks:
        spread += _from_filling(fit, influence, span)
    honest = root @ sandwich.any_root(spread)
    return (
        Allowance(reasons, honest, freedoms) if np.isfinite(honest + freedoms.sum()).all() else None
    )


def _blank_places(fit: Residuals, span: Span) -> Ints:
    blank = fit.dataset.values[span.source].blank
    return np.zeros(0, np.intp) if blank is None else np.flatnonzero(blank[fit.rows])


def _often_blank(fit: Residuals, span: Span) -> bool:
    return bool(span.fill) and len(_blank_places(fit, span)) > BLANKS_MATTER * len(fit.rows)


def _from_filling(fit: Residuals, T: Floats, span: Span) -> Floats:
    """The estimates of blanks come from a fit too, whose error moves them all at once (Murphy and Topel)."""
    values, blank, fill = fit.dataset.values, _blank_places(fit, span), span.stand_in
    Z = np.array([np.ones(len(fit.rows)), *(h.column(values, fit.rows) for h in fill.helpers)]).T
    Z[:, 1:] = (Z[:, 1:] - Z[:, 1:].mean(axis=0)) / np.maximum(Z[:, 1:].std(axis=0), 1e-300)
    filled = Rows(values, fit.rows).number(span)
    misses = filled - fill.estimate(values, fit.rows)
    if not (off := math.sqrt(misses @ misses / max(len(filled) - len(blank) - Z.shape[1], 1))):
        return np.zeros((T.shape[1],) * 2)
    own = {item: found.take(fit.rows[blank]) for item, found in values.items()}
    low, high = (
        fit.fitted.scores_on(
            own | {span.source: Numbers(filled[blank] + by)}, np.arange(len(blank))
        )
        for by in (-off, off)
    )
    moved = (high - low) / 2 * fit.pearson[1][blank] / fit.covariance.noise
    pulls, known = T[blank].T @ (Z[blank] * moved), np.delete(Z, blank, axis=0)
    return np.asarray(pulls @ np.linalg.pinv(known.T @ known, 1e-9, hermitian=True) @ pulls.T)
