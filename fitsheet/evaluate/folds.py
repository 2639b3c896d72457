"""The parts that rows are cut into, so that each is tested by a fit that did not see it."""

from dataclasses import dataclass

import numpy as np

from fitsheet.arguments import require_number
from fitsheet.data.dataset import Dataset
from fitsheet.errors import UserError
from mlcore import splits
from mlcore.types import Ints

FEW_ROWS = 30  # below this, nothing is held out and each row is its own fold
BUNDLES_PER_FOLD = 40
TIME_BUNDLES_PER_FOLD = 4  # neighbours in time err together, so their bundles are long


@dataclass(frozen=True, eq=False)
class Fold:
    train: Ints
    test: Ints
    bundle: Ints  # of each test row, ascending. Bundles err independently, though rows may not.


def make_folds(dataset: Dataset, count: int | None = None) -> list[Fold]:
    """Of the training rows: forward in time, by whole groups, or at random, as the split is."""
    rows, seed = dataset.train, dataset.split.seed
    if len(rows) < 3:
        raise UserError(f"{len(rows)} training rows are too few to test a model on. Add more rows.")
    count = (len(rows) if len(rows) < FEW_ROWS else 5) if count is None else count
    require_number("The number of folds", count, 2, np.inf, whole=True)
    count = min(count, len(rows))
    if dataset.times is not None:
        fold_of = splits.forward_folds(dataset.times[rows], count)
    elif dataset.groups is not None:
        fold_of = splits.group_folds(dataset.groups[rows], count, seed)
    else:
        strata = dataset.y[rows] if dataset.target.classes else None
        fold_of = splits.folds(len(rows), count, seed, strata)
    folds = []
    for fold in range(fold_of.max() + 1):
        test = rows.compress(fold_of == fold)
        train = rows.compress(fold_of < fold if dataset.times is not None else fold_of != fold)
        if len(test) and len(train):
            folds.append(bundled(dataset, train, test))
    if not folds:
        name = dataset.split.latest or dataset.split.groups
        raise UserError(f"The training rows all share one value of “{name}”. Split another way.")
    return folds


def bundled(dataset: Dataset, train: Ints, test: Ints, folds_worth: int = 1) -> Fold:
    timed = dataset.times is not None
    keys = dataset.times if timed else dataset.groups
    bundles = folds_worth * (TIME_BUNDLES_PER_FOLD if timed else BUNDLES_PER_FOLD)
    if keys is None:
        # Dealt out in turn, since a file that is sorted would make neighbours err together.
        bundle = np.arange(len(test)) % bundles
        order = np.argsort(bundle, kind="stable")
        return Fold(train, test[order], bundle[order])
    test = test[np.argsort(keys[test], kind="stable")]
    units, unit = np.unique(keys[test], return_inverse=True)
    return Fold(train, test, unit * min(bundles, len(units)) // len(units))
