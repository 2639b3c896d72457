"""The one way to the exact solvers: least squares for a number, Newton's method for the rest."""

from collections.abc import Sequence

import numpy as np

from fitsheet.progress import Progress, no_progress
from mlcore.families import SQUARED, Family
from mlcore.least_squares import SAFE_CONDITION, Solution, narrow, reduce, ridge_path, solve
from mlcore.newton import newton_path
from mlcore.objective import Objective
from mlcore.types import Floats, Ints, Mask, Targets

# Errors keep their digits far longer than weights do: up to here, they keep six or more.
SCORING_CONDITION, SCORING_PRECISION = 1e11, 3e-4


class Solver:
    """Fits to some rows, on all of their columns or a few. For squared error the rows are read once."""

    def __init__(self, family: Family, X: Floats, y: Targets, only_to_score: bool = False) -> None:
        self.family, self.X, self.y = family, X, y
        condition = SCORING_CONDITION if only_to_score else SAFE_CONDITION
        self._factor = reduce(X, y, condition) if family is SQUARED else None

    def objective(self, lam: float) -> Objective:
        """For squared error it stands on the small factor, so a step costs nothing per row."""
        factor = self._factor
        X, y = (self.X, self.y) if factor is None else (factor[:, :-1], factor[:, -1])
        return Objective(self.family, X, y, len(self.y), lam)

    def solve(self, lam: float, with_root: bool = False) -> Solution:
        if self._factor is not None:
            return solve(self._factor, lam)
        return next(newton_path(self.family, self.X, self.y, [lam], with_root))

    def paths(
        self, subsets: Sequence[Ints], lambdas: Sequence[float], progress: Progress = no_progress
    ) -> tuple[Floats, Mask]:
        """Weights that are only to be scored, for each λ within each subset of the columns.

        They stand side by side, with 0 for the columns left out. Also which of the fits settled.
        The λ and each subset ascend, and the columns must be of like size.
        """
        thetas = np.zeros((self.X.shape[1], len(subsets), len(lambdas), self.family.outputs))
        settled, grid = np.ones(thetas.shape[1:3], dtype=bool), np.array(lambdas)
        for at, columns in enumerate(subsets):
            width = len(columns)
            kept = slice(width) if columns[-1] == width - 1 else columns  # a slice copies nothing
            if self._factor is not None:
                factor = narrow(self._factor, columns) if kept is columns else self._factor
                thetas[kept, at, :, 0] = ridge_path(factor, width, grid, SCORING_CONDITION)
                continue
            X = self.X.T[kept].T
            solutions = newton_path(self.family, X, self.y, lambdas[::-1], False, SCORING_PRECISION)
            for back, solution in enumerate(solutions, 1):
                thetas[kept, at, -back] = solution.theta
                settled[at, -back] = solution.status == "converged"
                progress((at + back / len(lambdas)) / len(subsets))
        return thetas.reshape(len(thetas), -1), settled.ravel()
