"""The cost around its minimum, along two of the model's parameters."""

from dataclasses import dataclass

import numpy as np

from fitsheet.data.dataset import Dataset
from fitsheet.data.spec import Spec
from fitsheet.data.split import thin
from fitsheet.model.what_if import SAMPLE_ROWS
from fitsheet.teach.descent import descent_fit
from mlcore.objective import Objective
from mlcore.types import Floats

Pair = tuple[int, int]
Surface = tuple[Floats, Floats, Floats]

GRID = 33


@dataclass(frozen=True, eq=False)
class CostSurface:
    """Parameters are positions in theta.ravel(). Those not moved stay at the exact answer."""

    objective: Objective
    minimum: Floats
    names: list[str]
    sampled: bool  # drawn from a sample of the rows

    def theta_at(self, pair: Pair, values: tuple[float, float]) -> Floats:
        theta = self.minimum.copy()
        theta.flat[list(pair)] = values
        return theta

    def span(self, parameter: int) -> tuple[float, float]:
        """Wide enough to hold zero, where descent starts, and the cost that it starts from."""
        objective, best = self.objective, float(self.minimum.flat[parameter])
        term = objective.X[:, parameter // self.minimum.shape[1]]
        bend = objective.family.curvature * (term @ term) / objective.m
        rise = max(objective.cost(objective.zeros()) - objective.cost(self.minimum), 0)
        reach = 1.25 * max(abs(best), float(np.sqrt(2 * rise / bend)) if bend else 0) or 1.0
        return best - reach, best + reach

    def surface(self, pair: Pair) -> Surface:
        """The two parameters' values, and the cost with a row for each value of the second."""
        across, up = (np.linspace(*self.span(parameter), GRID) for parameter in pair)
        objective, zero = self.objective, self.theta_at(pair, (0, 0))
        base = objective.X @ zero
        first, second = (
            objective.X @ (self.theta_at(pair, unit) - zero) for unit in ((1, 0), (0, 1))
        )
        costs = [
            [
                objective.loss(base + a * first + b * second)
                + objective.penalty(self.theta_at(pair, (a, b)))
                for a in across
            ]
            for b in up
        ]
        return across, up, np.array(costs)

    def roundness(self, pair: Pair) -> float:
        """How many times longer than wide the bowl is, as descent feels it."""
        terms = self.objective.X[:, [parameter // self.minimum.shape[1] for parameter in pair]]
        strengths = np.linalg.svd(terms, compute_uv=False)
        return float(strengths[0] / max(strengths[-1], strengths[0] * 1e-15))


def cost_surface(dataset: Dataset, spec: Spec) -> CostSurface:
    fit = descent_fit(dataset, spec)
    objective, classes = fit.objective, dataset.target.classes
    rows = thin(np.arange(len(objective.X)), SAMPLE_ROWS)
    if sampled := len(rows) < len(objective.X):
        lam = spec.lam * len(rows) / objective.m
        objective = Objective(
            objective.family, fit.solver.X[rows], fit.solver.y[rows], len(rows), lam
        )
    names = ["b", *(f"w of {name}" for name in fit.design.names[1:])]
    if len(classes) > 2:
        names = [f"{name}, for {label}" for name in names for label in classes]
    return CostSurface(objective, fit.solution.theta, names, sampled)
