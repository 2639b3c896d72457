"""Cross-validation on training rows. Everything is learned afresh inside each fold."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from fitsheet.data.dataset import Dataset
from fitsheet.errors import UserError
from fitsheet.model.design import Design, learn_design
from fitsheet.model.fit import fit_exact, scores_on
from fitsheet.model.spec import Spec, require_number
from mlcore import splits
from mlcore.least_squares import reduce, ridge_path
from mlcore.newton import newton_path
from mlcore.objective import blocks
from mlcore.types import Floats, Ints, Mask

Progress = Callable[[float], object]
FEW_ROWS = 30  # below this, nothing is held out and each row is its own fold
BUNDLES_PER_FOLD = 40
TIME_BUNDLES_PER_FOLD = 4  # neighbours in time err together, so their bundles are long
# Errors keep their digits far longer than weights do: up to here, they keep six or more.
SCORING_CONDITION, SCORING_PRECISION = 1e11, 3e-4


def no_progress(_: float) -> None:
    """For callers that do not watch."""


@dataclass(frozen=True, eq=False)
class Fold:
    train: Ints
    test: Ints
    bundle: Ints  # of each test row, ascending. Bundles err independently, though rows may not.


@dataclass(frozen=True, eq=False)
class Losses:
    """Out-of-fold losses of several models, summed over bundles of rows."""

    sums: Floats  # (bundles, models)
    sizes: Ints
    fold: Ints

    @property
    def means(self) -> Floats:
        means: Floats = self.sums.sum(axis=0) / self.sizes.sum()
        return means

    @property
    def fold_means(self) -> Floats:
        starts = np.flatnonzero(np.diff(self.fold, prepend=-1))
        return np.add.reduceat(self.sums, starts) / np.add.reduceat(self.sizes, starts)[:, None]

    def excess_over(self, model: int) -> tuple[Floats, Floats]:
        """Each model's mean loss less that model's, on the same rows, and its standard error."""
        gaps, rows, k = self.sums - self.sums[:, [model]], self.sizes.sum(), len(self.sizes)
        excess = gaps.sum(axis=0) / rows
        scatter = np.clip(gaps - self.sizes[:, None] * excess, -1e150, 1e150)
        return excess, np.sqrt((scatter**2).sum(axis=0) * k / max(k - 1, 1)) / rows


def join_losses(parts: Sequence[Losses]) -> Losses:
    """Models that were scored on the same folds, side by side."""
    return replace(parts[0], sums=np.hstack([part.sums for part in parts]))


def make_folds(dataset: Dataset, count: int | None = None) -> list[Fold]:
    rows, seed = dataset.train, dataset.split.seed
    if len(rows) < 3:
        raise UserError(f"{len(rows)} training rows are too few to test a model on. Add more rows.")
    count = (len(rows) if len(rows) < FEW_ROWS else 5) if count is None else count
    require_number("The number of folds", count, 2, np.inf, whole=True)
    count, bundles = min(count, len(rows)), BUNDLES_PER_FOLD
    keys = dataset.times if dataset.times is not None else dataset.groups
    if dataset.times is not None:
        fold_of, bundles = splits.forward_folds(dataset.times[rows], count), TIME_BUNDLES_PER_FOLD
    elif dataset.groups is not None:
        fold_of = splits.group_folds(dataset.groups[rows], count, seed)
    else:
        strata = dataset.y[rows] if dataset.target.classes else None
        fold_of = splits.folds(len(rows), count, seed, strata)
    folds = []
    for fold in range(fold_of.max() + 1):
        test = rows.compress(fold_of == fold)
        train = rows.compress(fold_of < fold if dataset.times is not None else fold_of != fold)
        if keys is None:
            # Dealt out in turn, since a file that is sorted would make neighbours err together.
            bundle = np.arange(len(test)) % bundles
            order = np.argsort(bundle, kind="stable")
            test, bundle = test[order], bundle[order]
        else:
            test = test[np.argsort(keys[test], kind="stable")]
            distinct, unit = np.unique(keys[test], return_inverse=True)
            bundle = unit * min(bundles, len(distinct)) // max(len(distinct), 1)
        if len(test) and len(train):
            folds.append(Fold(train, test, bundle))
    if not folds:
        name = dataset.split.latest or dataset.split.groups
        raise UserError(f"The training rows all share one value of “{name}”. Split another way.")
    return folds


def bundle_losses(dataset: Dataset, fold: Fold, design: Design, thetas: Floats) -> Floats:
    """Thetas are (columns, models, k); the result is (bundles, models)."""
    width, models, k = thetas.shape
    sums = np.zeros((fold.bundle[-1] + 1, models))
    for part in blocks(len(fold.test), max(width, models * k)):
        rows, bundle = fold.test[part], fold.bundle[part]
        scores = scores_on(dataset, design, thetas.reshape(width, -1), rows)
        with np.errstate(over="ignore"):
            losses = dataset.target.losses(scores.reshape(-1, models, k), dataset.y[rows])
        starts = bundle.searchsorted(np.arange(bundle[0], bundle[-1] + 1))
        sums[bundle[0] : bundle[-1] + 1] += np.add.reduceat(losses, starts)
    return np.minimum(sums, 1e250)


def gather_losses(folds: Sequence[Fold], sums: Sequence[Floats]) -> Losses:
    sizes = np.concatenate([np.bincount(fold.bundle) for fold in folds])
    return Losses(np.vstack(sums), sizes, np.arange(len(sums)).repeat([len(s) for s in sums]))


def fold_losses(dataset: Dataset, spec: Spec, fold: Fold) -> Floats:
    """One model's losses in one fold."""
    fit = fit_exact(dataset, spec, fold.train)
    return bundle_losses(dataset, fold, fit.design, fit.solution.theta[:, None, :])


@dataclass(frozen=True, eq=False)
class Path:
    """Fits on one design, for some of a grid's models. Lower degrees have zeros at the end."""

    models: Ints  # positions in the grid, which runs through λ within each degree
    design: Design
    thetas: Floats  # (columns, models, k)
    settled: Mask
    factor: Floats | None  # for squared error


def fit_grid(
    dataset: Dataset,
    spec: Spec,
    rows: Ints,
    degrees: Sequence[int],
    lambdas: Sequence[float],
    progress: Progress = no_progress,
) -> Iterator[Path]:
    """Every degree with every λ (ascending): the lower degrees are the highest's leading columns."""
    target, k, grid = dataset.target, dataset.target.family.outputs, np.array(lambdas, dtype=float)
    if spec.scaling == "none":  # raw powers differ so much in size that each needs its own care
        for position, (degree, lam) in enumerate((d, lam) for d in degrees for lam in lambdas):
            fit = fit_exact(dataset, replace(spec, degree=degree, lam=lam), rows)
            settled = np.array([fit.solution.status == "converged"])
            yield Path(np.array([position]), fit.design, fit.solution.theta[:, None], settled, None)
            progress((position + 1) / (len(degrees) * len(lambdas)))
        return
    design, X = learn_design(
        dataset.values, rows, replace(spec, degree=degrees[-1]), spec.scaling, k
    )
    y = target.to_scale(dataset.y[rows])
    factor = None if target.classes else reduce(X, y, SCORING_CONDITION)
    thetas = np.zeros((X.shape[1], len(degrees), len(grid), k))
    settled = np.ones((len(degrees), len(grid)), dtype=bool)
    for d, degree in enumerate(degrees):
        width = design.width(degree)
        if factor is not None:
            thetas[:width, d, :, 0] = ridge_path(factor, width, grid, SCORING_CONDITION)
        else:
            path = newton_path(
                target.family, X[:, :width], y, lambdas[::-1], False, SCORING_PRECISION
            )
            for back, solution in enumerate(path, 1):
                thetas[:width, d, -back] = solution.theta
                settled[d, -back] = solution.status == "converged"
                progress((d + back / len(grid)) / len(degrees))
    progress(1)
    models = np.arange(settled.size)
    yield Path(models, design, thetas.reshape(X.shape[1], -1, k), settled.ravel(), factor)
