"""What a fit's errors show: alike groups, drift in time, an omitted trend or uneven noise."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtri

from fitsheet.advise.defaults import time_column
from fitsheet.advise.groups import alike_within, find_groups
from fitsheet.data.dataset import Dataset
from fitsheet.data.split import split_groups, split_times, thin
from fitsheet.data.values import Numbers
from fitsheet.evaluate.recommend.scales import Scale
from fitsheet.model.covariance import Covariance
from fitsheet.model.predictor import Predictor
from fitsheet.words import quoted
from mlcore.curvature import Parabola
from mlcore.types import Floats, Ints

SAMPLE_ROWS, FEWEST_SPARE_ROWS, FEWEST_GROUPS = 3_000, 8, 5
UNEVEN_EVIDENCE, GROUP_EVIDENCE = 0.03, 0.05
MATTERS = 1.2  # a variance must change by this factor
# In standard errors. Rows with no date may be in time order, but that takes more showing.
DATED_EVIDENCE, UNDATED_EVIDENCE = 2.0, 3.5
CLIMBING, WANDERING = 0.4, 0.8  # an input's R² on the row's place, and likeness to the row before
SINGLE_FROM = 1e8  # multiplications, from which single precision pays
MOST_TESTED = 60  # columns


@dataclass(frozen=True, eq=False)
class Residuals:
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


def at_precision(T: Floats, figures: Floats) -> Floats:
    """At T's precision, so that a product with it stays quick."""
    return figures.astype(T.dtype, copy=False)


def alike_groups(fit: Residuals) -> tuple[str, Ints] | None:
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


def time_order(dataset: Dataset, rows: Ints) -> tuple[Ints | None, bool]:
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


def is_drifting(errors: Floats, dated: bool) -> bool:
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


def omitted_trend(fit: Residuals, order: Ints, dated: bool) -> Floats | None:
    """Each row's part of a trend that the model lacks, where time plainly should be an input.

    Two series that both rise go together whether or not one has anything to do with the other. How
    far that trend moves a weight is counted as one more error in it.
    """
    if any(item == fit.dataset.split.latest for each in fit.fitted.design.behind for item in each):
        return None
    (places, T), time = fit.sample, np.argsort(order) / len(order) - 0.5
    own = time[places] * fit.pearson[1][places, 0]
    ridge = 100 * np.finfo(T.dtype).eps + 1e-9
    left = own - T @ at_precision(
        T, np.linalg.solve(T.T @ T + ridge * np.eye(T.shape[1]), at_precision(T, own) @ T)
    )
    if (size := float(left @ left)) < 1e-3 * float(own @ own):
        return None
    slope = float(left @ fit.errors[places, 0]) / size
    if abs(slope) * math.sqrt(size) < (DATED_EVIDENCE + 0.3 if dated else UNDATED_EVIDENCE):
        return None
    return np.asarray(slope * time * fit.pearson[1][:, 0])


def is_uneven(fit: Residuals) -> bool:
    """Whether the rows that some weight rests on err more, or less, than the others."""
    places, T = fit.sample
    room = 1 - np.einsum("ij,ij->i", T, T)
    free = room > 0.05
    sizes = np.abs(fit.errors[places, 0])[free] / np.sqrt(room[free])
    ways = fit.covariance.root[1:][:: len(fit.covariance.root) // MOST_TESTED + 1]
    pulls = (T @ at_precision(T, ways.T / max(np.abs(ways).max(initial=0), 1e-300)))[free].astype(
        float
    )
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
