"""Intervals that allow for uneven noise, groups, time order and filled blanks, where rows show them.

Where they show none, the covariance stays the classical one.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import ndtri

from fitsheet.advise.defaults import time_column
from fitsheet.advise.groups import alike_within, find_groups
from fitsheet.data.dataset import Dataset
from fitsheet.data.split import split_groups, split_times, thin
from fitsheet.data.values import Numbers
from fitsheet.evaluate.recommend.sampling import clustered
from fitsheet.evaluate.recommend.scales import Scale
from fitsheet.model import sandwich
from fitsheet.model.covariance import Allowance, Covariance
from fitsheet.model.known_inputs import Rows, Span
from fitsheet.model.predictor import Predictor
from fitsheet.words import quoted
from mlcore.clusters import Clusters
from mlcore.curvature import Parabola
from mlcore.types import Floats, Ints

SAMPLE_ROWS, FEWEST_SPARE_ROWS, FEWEST_GROUPS = 3_000, 8, 5
UNEVEN_EVIDENCE, GROUP_EVIDENCE = 0.03, 0.05
MATTERS = 1.2  # a variance must change by this factor
# In standard errors. Rows with no date may be in time order, but that takes more showing.
DATED_EVIDENCE, UNDATED_EVIDENCE = 2.0, 3.5
CLIMBING, WANDERING = 0.4, 0.8  # an input's R² on the row's place, and likeness to the row before
TIME_BLOCKS = 20
SINGLE_FROM = 1e8  # multiplications, from which single precision pays
MOST_TESTED = 60  # columns
BLANKS_MATTER = 0.01  # of the rows


@dataclass(frozen=True, eq=False)
class _Fit:
    dataset: Dataset
    fitted: Predictor
    covariance: Covariance
    scale: Scale
    rows: Ints

    @cached_property
    def pearson(self) -> tuple[Floats, Floats]:
        """Errors over the spread that the model expects, and the root of each row's weight."""
        scale, y = self.scale, self.dataset.y[self.rows]
        scores = self.fitted.scores_on(self.dataset.values, self.rows)
        if scores.shape[1] > 1:
            chances = np.maximum(scale.outcome.to_units(scores), 1e-9)
            return (np.eye(chances.shape[1])[y] - chances) / np.sqrt(chances), np.sqrt(chances)
        at = Parabola.at(scale.family, (scores - scale.shift) / scale.stretch, scale.target(y))
        if not scale.family.noisy:
            return at.pearson, at.sizes
        usual = math.sqrt(at.bends.mean())
        return at.pearson * (scale.stretch / usual / self.covariance.noise), at.sizes / usual

    @property
    def errors(self) -> Floats:
        return self.pearson[0]

    def turned(self, places: Ints) -> Floats:
        """T, with a row for each score of each of these rows."""
        X = self.fitted.design.apply(self.dataset.values, self.rows[places])
        sizes, root = self.pearson[1][places], self.covariance.root
        if X.size * root.shape[1] > SINGLE_FROM and np.abs(root).max() < 1e3 > np.abs(X).max():
            X, root, sizes = (each.astype(np.float32) for each in (X, root, sizes))
        T = (X @ root.reshape(X.shape[1], -1)).reshape(len(X), sizes.shape[1], -1)
        if sizes.shape[1] > 1:  # softmax feels only the differences between scores
            T -= np.einsum("ik,ikp->ip", sizes**2, T)[:, None]
        T *= sizes[:, :, None]
        return T.reshape(-1, root.shape[1])

    @cached_property
    def sample(self) -> tuple[Ints, Floats]:
        """Enough rows to see what needs allowing for: their places, and T there."""
        places = thin(np.arange(len(self.rows)), SAMPLE_ROWS)
        return places, self.turned(places)


def allowing_for_the_rows(
    dataset: Dataset, fitted: Predictor, scale: Scale | None = None, correlation: float = 0.0
) -> Predictor:
    """For a fit to the training rows: the textbook's, or the recommended one on its `scale`.

    The latter took rows of one group, or of one stretch of time, to share this `correlation`.
    """
    covariance, outcome, rows = fitted.covariance, fitted.outcome, dataset.train
    if covariance is None or len(rows) < 2 * FEWEST_SPARE_ROWS or covariance.freedom < 2:
        return fitted
    if covariance.noise <= 1e-9 * float(np.abs(fitted.theta).max()) and not fitted.target.classes:
        return fitted  # an exact rule leaves only rounding
    if scale is None:
        scale, dataset = (
            Scale(outcome, outcome.family),
            replace(dataset, y=outcome.to_scale(dataset.y)),
        )
    clusters = None
    if correlation:
        rows, keys = clustered(dataset, rows)
        clusters = None if keys is None else Clusters.of(keys, correlation)
    with np.errstate(all="ignore"):  # the target may be blank, or below zero, in rows left out
        found = _allowance(_Fit(dataset, fitted, covariance, scale, rows), clusters)
    return replace(fitted, covariance=replace(covariance, allowance=found)) if found else fitted


def _allowance(fit: _Fit, clusters: Clusters | None) -> Allowance | None:
    (m, k), root, noisy = fit.errors.shape, fit.covariance.root, not fit.fitted.target.classes
    grouped, (order, dated) = _alike_groups(fit), _time_order(fit.dataset, fit.rows)
    drifts = order is not None and _drifts(fit.errors[order], dated)
    drifts &= dated or not grouped  # a group's rows often stand together
    blanks = [span for span in fit.fitted.design.spans if k == 1 and _often_blank(fit, span)]
    uneven = noisy and not grouped and _is_uneven(fit)
    timed = order is not None and k == 1 and (dated or not grouped)
    trend = _omitted_trend(fit, order, dated) if timed and order is not None else None
    shown = {
        grouped[0] if grouped else "": bool(grouped),
        "uneven noise": uneven,
        "time order" if dated else "neighbouring rows being alike": drifts or trend is not None,
        "filled blanks": bool(blanks),
    }
    if not (reasons := tuple(reason for reason, found in shown.items() if found)):
        return None
    ways = root.reshape(len(fit.fitted.theta), k, -1)
    ways = (ways[:, -1] - ways[:, 0] if k > 1 else ways[:, 0]).T  # to each column's weight
    freedoms: Floats = np.full(ways.shape[1], min(fit.covariance.freedom, 1e9))
    if k > 1 and clusters:  # already widened, by how few independent rows there are
        return Allowance(reasons, root, freedoms)

    raw = fit.sample[1] if len(fit.sample[0]) == m else fit.turned(np.arange(m))
    T, errors = (clusters.whiten(each) if clusters else each for each in (raw, fit.errors))
    ways = ways / np.maximum(np.abs(ways).max(axis=0), 1e-300)
    spread, errors = (T.T @ T).astype(float), _like(T, errors.ravel())
    penalty = np.eye(len(spread)) - spread
    group = grouped[1] if grouped else None
    if drifts and k > 1 and order is not None:
        group, drifts = np.argsort(order) * TIME_BLOCKS // m if group is None else group, False
    if group is not None:
        alike = max(alike_within(errors[::k], group)[0], 0)
        spread, pulls = sandwich.by_group(T, errors, group := group.repeat(k)), T @ _like(T, ways)
        apart, together = sandwich.group_sums(pulls**2, group), sandwich.group_sums(pulls, group)
        freedoms = sandwich.effective_count((1 - alike) * apart + alike * together**2)
    elif uneven or (blanks and noisy):
        spread = sandwich.by_row(T, errors)
        freedoms = np.minimum(freedoms, sandwich.effective_count((T @ _like(T, ways)) ** 2))
    spread = spread + penalty
    influence = clusters.whiten(T) if clusters else T
    if drifts:
        drift = sandwich.Drift.learn(
            raw[order].astype(float), fit.errors[order, 0], penalty, influence[order]
        )
        so_far = sandwich.square_root(spread)
        spread = so_far @ (drift.spread + penalty) @ so_far
        freedoms = np.minimum(freedoms, drift.freedoms(ways))
    if trend is not None:
        spread += np.outer(moved := trend @ influence, moved)
    for span in blanks:
        spread += _from_filling(fit, influence, span)
    honest = root @ sandwich.any_root(spread)
    return (
        Allowance(reasons, honest, freedoms) if np.isfinite(honest + freedoms.sum()).all() else None
    )


def _like(T: Floats, figures: Floats) -> Floats:
    """At T's precision, so that a product with it stays quick."""
    return figures.astype(T.dtype, copy=False)


def _alike_groups(fit: _Fit) -> tuple[str, Ints] | None:
    dataset = fit.dataset
    if (name := dataset.split.groups) is None:
        if not (found := find_groups(dataset.table, dataset.target.name, fit.rows)):
            return None
        name = found.name
    group = np.unique(split_groups(dataset.table, name)[fit.rows], return_inverse=True)[1]
    chances = [alike_within(errors, group)[1] for errors in fit.errors.T]
    if group.max() + 1 < FEWEST_GROUPS or min(chances) * len(chances) > GROUP_EVIDENCE:
        return None
    return f"repeated rows for each {quoted(name)}", group


def _time_order(dataset: Dataset, rows: Ints) -> tuple[Ints | None, bool]:
    """The rows' places from first to last, and whether a column says so or only the sheet does."""
    if (times := dataset.times) is None and (name := time_column(dataset.table)):
        times = split_times(dataset.table, name).array
    if times is not None:
        return np.argsort(times[rows], kind="stable"), True
    order = np.argsort(rows)
    steps = np.diff(dataset.y[rows[order]])
    # A sheet sorted by its target, even within parts, has errors in runs that mean nothing.
    if max(np.mean(steps >= 0), np.mean(steps <= 0)) > 0.9 or len(rows) < 30:
        return None, False
    return order if _looks_like_a_series(dataset, rows[order]) else None, False


def _looks_like_a_series(dataset: Dataset, rows: Ints) -> bool:
    """Whether some input wanders or climbs from row to row, or a column counts the rows.

    A sheet that is merely sorted, by maker or by town, has errors in runs too.
    """
    for values in dataset.values.values():
        if isinstance(values, Numbers) and len(x := (x := values.array[rows])[~np.isnan(x)]) > 9:
            x, place = x - x.mean(), np.arange(len(x)) - (len(x) - 1) / 2
            climbs = (x @ place) ** 2 > CLIMBING * (x @ x) * (place @ place)
            if climbs or x[1:] @ x[:-1] > WANDERING * (x @ x):
                return True
    numeric = (name for name, column in dataset.table.columns.items() if column.kind == "number")
    return any((np.diff(dataset.table.frame[name].to_numpy()[:50]) == 1).all() for name in numeric)


def _drifts(errors: Floats, dated: bool) -> bool:
    """Whether errors resemble the one before, or the few before."""
    errors, m = (errors - errors.mean(axis=0)).clip(-4, 4), len(errors)
    sums, total = np.cumsum(errors, axis=0), (errors**2).sum(axis=0) + 1e-300
    evidence = DATED_EVIDENCE if dated else UNDATED_EVIDENCE
    for lags, more in ((1, 0), (min(m // 10, 30), 0.5)):
        if lags:
            before = sums[lags:-1] - sums[: -lags - 1]
            alike = (errors[lags + 1 :] * before).sum(axis=0) / total
            if (alike > max((evidence + more) * math.sqrt(lags / m), (MATTERS - 1) / 2)).any():
                return True
    return False


def _omitted_trend(fit: _Fit, order: Ints, dated: bool) -> Floats | None:
    """Each row's part of a trend that the model lacks, where time plainly should be an input.

    Two series that both rise go together whether or not one has anything to do with the other. How
    far that trend moves a weight is counted as one more error in it.
    """
    if any(item == fit.dataset.split.latest for each in fit.fitted.design.behind for item in each):
        return None
    (places, T), time = fit.sample, np.argsort(order) / len(order) - 0.5
    own = time[places] * fit.pearson[1][places, 0]
    ridge = 100 * np.finfo(T.dtype).eps + 1e-9
    left = own - T @ _like(
        T, np.linalg.solve(T.T @ T + ridge * np.eye(T.shape[1]), _like(T, own) @ T)
    )
    if (size := float(left @ left)) < 1e-3 * float(own @ own):
        return None
    slope = float(left @ fit.errors[places, 0]) / size
    if abs(slope) * math.sqrt(size) < (DATED_EVIDENCE + 0.3 if dated else UNDATED_EVIDENCE):
        return None
    return np.asarray(slope * time * fit.pearson[1][:, 0])


def _is_uneven(fit: _Fit) -> bool:
    """Whether the rows that some weight rests on err more, or less, than the others."""
    places, T = fit.sample
    room = 1 - np.einsum("ij,ij->i", T, T)
    free = room > 0.05
    sizes = np.abs(fit.errors[places, 0])[free] / np.sqrt(room[free])
    ways = fit.covariance.root[1:][:: len(fit.covariance.root) // MOST_TESTED + 1]
    pulls = (T @ _like(T, ways.T / max(np.abs(ways).max(initial=0), 1e-300)))[free].astype(float)
    pulls = pulls[:, np.abs(pulls).sum(axis=0) > 0]
    if len(sizes) < FEWEST_SPARE_ROWS or not pulls.size or not sizes.std():
        return False
    pulls /= np.sqrt((pulls**2).mean(axis=0))
    change = np.tile(sizes**2 @ pulls**2 / (sizes @ sizes), 2)
    places_along = np.hstack([np.abs(pulls), pulls])  # noise grows towards both ends, or one
    scatter = np.maximum(places_along.std(axis=0), 1e-6) * sizes.std() * math.sqrt(len(sizes))
    evidence = np.abs((sizes - sizes.mean()) @ places_along) / scatter
    bar, matters = (
        -ndtri(UNEVEN_EVIDENCE / 2 / len(change)),
        np.maximum(change, 1 / change) > MATTERS,
    )
    return bool((evidence > np.where(matters, bar, bar + 1.5)).any())


def _blank_places(fit: _Fit, span: Span) -> Ints:
    blank = fit.dataset.values[span.source].blank
    return np.zeros(0, np.intp) if blank is None else np.flatnonzero(blank[fit.rows])


def _often_blank(fit: _Fit, span: Span) -> bool:
    return bool(span.fill) and len(_blank_places(fit, span)) > BLANKS_MATTER * len(fit.rows)


def _from_filling(fit: _Fit, T: Floats, span: Span) -> Floats:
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
