"""The exact fit on a set of rows: the one step that training and every validation share."""

from dataclasses import dataclass

import numpy as np

from fitsheet.data.dataset import Dataset
from fitsheet.model.design import Design, learn_design, unscaled_powers_error
from fitsheet.model.spec import Spec, exact_scaling
from mlcore.least_squares import Solution, reduce, solve
from mlcore.newton import newton_path
from mlcore.objective import Objective
from mlcore.scaling import Scaling
from mlcore.types import Floats, Ints, Targets


@dataclass(frozen=True, eq=False)
class Fit:
    design: Design
    X: Floats
    y: Targets  # on the scale that the model is fitted on
    solution: Solution
    objective: Objective  # for squared error, on the small factor: a step costs nothing per row


def fit_exact(
    dataset: Dataset,
    spec: Spec,
    rows: Ints,
    scaling: Scaling | None = None,
    with_root: bool = False,
) -> Fit:
    """`scaling` insists on the terms that descent walks on, in place of the most accurate ones."""
    target, lam = dataset.target, spec.lam
    used = scaling or exact_scaling(spec.scaling, lam)
    design, X = learn_design(dataset.values, rows, spec, used, target.family.outputs)
    y = target.to_scale(dataset.y[rows])
    if target.classes:
        solution = next(newton_path(target.family, X, y, [lam], with_root))
        objective = Objective(target.family, X, y, len(y), lam)
    else:
        factor = reduce(X, y)
        solution = solve(factor, lam)
        objective = Objective(target.family, factor[:, :-1], factor[:, -1], len(y), lam)
    if scaling is None and used == "none" and design.powers and solution.redundant.any():
        raise unscaled_powers_error(spec.degree)
    return Fit(design, X, y, solution, objective)


def scores_on(dataset: Dataset, design: Design, theta: Floats, rows: Ints) -> Floats:
    return design.apply(dataset.values, rows) @ theta


def mean_loss(dataset: Dataset, scores: Floats, rows: Ints) -> float:
    return float(np.mean(dataset.target.losses(scores[:, None, :], dataset.y[rows])))
