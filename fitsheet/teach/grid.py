"""Every degree with every penalty, fitted together."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from fitsheet.data.dataset import Dataset
from fitsheet.data.spec import Spec
from fitsheet.evaluate.cross_validation import bundle_losses
from fitsheet.evaluate.folds import Fold
from fitsheet.model.fit import fit_exact, textbook_solver
from fitsheet.model.outcomes.number import Number
from fitsheet.model.predictor import Predictor
from fitsheet.model.solver import Solver
from fitsheet.progress import Progress, no_progress
from mlcore.types import Floats, Ints, Mask


@dataclass(frozen=True, eq=False)
class GridFit:
    """Some of a grid's models, on one design. The grid runs through λ within each degree."""

    fitted: Predictor  # a lower degree has zeros for the higher columns
    settled: Mask
    solver: Solver

    def train_losses(self, dataset: Dataset) -> Floats:
        """On all of the dataset's training rows, which it must have been fitted to."""
        rows = dataset.train
        if type(self.fitted.outcome) is Number:  # the small factor has the same squared errors
            small = self.solver.objective(0)
            return np.asarray(
                ((small.X @ self.fitted.theta - small.y[:, None]) ** 2).sum(axis=0) / len(rows)
            )
        whole = Fold(rows, rows, np.zeros(len(rows), dtype=np.intp))
        return np.asarray(bundle_losses(dataset, whole, self.fitted)[0] / len(rows))


def fit_grid(
    dataset: Dataset,
    spec: Spec,
    rows: Ints,
    degrees: Sequence[int],
    lambdas: Sequence[float],
    progress: Progress = no_progress,
) -> Iterator[GridFit]:
    """Both ascend. A lower degree's columns are among the highest's."""
    if spec.scaling == "none":  # raw powers differ so much in size that each needs its own care
        for done, (degree, lam) in enumerate(((d, lam) for d in degrees for lam in lambdas), 1):
            fit = fit_exact(dataset, replace(spec, degree=degree, lam=lam), rows)
            yield GridFit(
                fit.predictor(), np.array([fit.solution.status == "converged"]), fit.solver
            )
            progress(done / (len(degrees) * len(lambdas)))
        return
    top = replace(spec, degree=degrees[-1])
    outcome, design, solver = textbook_solver(dataset, top, rows, spec.scaling, only_to_score=True)
    subsets = [(design.degrees <= degree).nonzero()[0] for degree in degrees]
    thetas, settled = solver.paths(subsets, lambdas, progress)
    yield GridFit(Predictor(outcome, design, thetas), settled, solver)
