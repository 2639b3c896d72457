"""Small seeded datasets for each family."""

import numpy as np

from mlcore.families import family_for
from mlcore.least_squares import reduce, solve
from mlcore.newton import newton_path
from mlcore.objective import Objective


def objective(classes, m=200, n=3, lam=0.0, seed=0, noise=1.0):
    rng, family = np.random.default_rng(seed), family_for(classes)
    inputs = rng.normal(size=(m, n)) + 0.5 * rng.normal(size=(m, 1))
    X = np.column_stack([np.ones(m), inputs])
    scores = X @ rng.normal(0, 0.7, (1 + n, max(classes, 1)))
    if classes:
        y = (scores + rng.gumbel(size=scores.shape)).argmax(axis=1)
    else:
        y = scores[:, 0] + noise * rng.normal(size=m)
    return Objective(family, X, y, m, lam)


def exact(cost):
    if cost.y.dtype.kind == "f":
        return solve(reduce(cost.X, cost.y), cost.lam)
    return next(newton_path(cost.family, cost.X, cost.y, [cost.lam], with_root=True))
