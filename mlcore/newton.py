"""The exact answer for classes: Newton's method, which also tells when no finite answer exists."""

from collections.abc import Iterator, Sequence

import numpy as np

from mlcore.families import Family
from mlcore.least_squares import Solution, is_well_conditioned, reduce, whiten
from mlcore.objective import Objective
from mlcore.types import Floats, Ints, Status

MOST_STEPS = 100
SAMPLE_ROWS_PER_WEIGHT = 100
SMALLEST_SAMPLE = 5_000


def newton_path(
    family: Family, X: Floats, y: Ints, lambdas: Sequence[float], with_root: bool = False
) -> Iterator[Solution]:
    """A solution for each λ, each starting from the last: give the largest λ first."""
    m, width = X.shape
    stride = m // max(SMALLEST_SAMPLE, SAMPLE_ROWS_PER_WEIGHT * width * family.outputs)
    sample = np.asfortranarray(X[::stride]) if stride > 3 else X
    basis, redundant, stretch = None, np.zeros(width, dtype=bool), np.ones(width - 1)
    if not is_well_conditioned(sample.T @ sample + min(lambdas) * np.eye(width)):
        # Work on uncorrelated combinations of the terms, turned so that Σw² stays a plain sum.
        basis, redundant = whiten(reduce(X, y.astype(float)), min(lambdas))
        _, stretch, turn = np.linalg.svd(basis[1:, 1:], full_matrices=False)
        basis[:, 1:] = basis[:, 1:] @ turn.T
        X = X @ basis
        sample = X[::stride] if stride > 3 else X

    theta: Floats = np.zeros((X.shape[1], family.outputs))
    inverse = None
    for position, lam in enumerate(lambdas):
        objective = Objective(family, X, y, m, lam * stretch**2)
        if stride > 3 and position == 0:
            # A fit on a sample lands close by, and its curvature can steer the steps on all rows.
            # A mild penalty keeps it finite where a rare level happens to separate in the sample.
            mild = objective.lam / stride + 1e-5 * np.einsum("ij,ij->j", sample, sample)[1:]
            rough = Objective(family, sample, y[::stride], len(sample), mild)
            theta, inverse, _ = _minimise(rough, theta, None, reuse=False, tolerance=0.1)
        theta, inverse, status = _minimise(objective, theta, inverse, reuse=stride > 3)
        root = _root(objective, theta) if with_root and status == "converged" else None
        if basis is None:
            yield Solution(theta, status, redundant, root)
        else:
            back = None if root is None else np.kron(basis, np.eye(family.outputs)) @ root
            yield Solution(basis @ theta, status, redundant, back)


def _minimise(
    objective: Objective,
    theta: Floats,
    inverse: Floats | None,
    reuse: bool,
    tolerance: float = 1e-4,
) -> tuple[Floats, Floats | None, Status]:
    """Steps of θ −= H⁻¹∇J until no score moves. With `reuse`, H⁻¹ is kept while it serves."""
    unpenalised = not objective.penalties.any()
    scores, last_gain, flat_steps = objective.X @ theta, np.inf, 0
    for _ in range(MOST_STEPS):
        gradient = objective.gradient(theta, scores).ravel()
        stale = reuse and inverse is not None and gradient @ inverse @ gradient < last_gain / 6
        if inverse is None or not stale:
            inverse = np.linalg.inv(_curvature(objective, scores))
        step = (inverse @ gradient).reshape(theta.shape)
        last_gain = float(gradient @ step.ravel())
        shift = objective.X @ step
        reach = max(shift.max(), -shift.min())
        if reach > 0.5:  # nearer than this, the cost is as good as a parabola and a full step safe
            cost = objective.loss(scores) + objective.penalty(theta)
            if unpenalised and cost * objective.m < 0.1:  # every row is on its own side
                return theta, inverse, "separated"
            for _ in range(50):
                if objective.loss(scores - shift) + objective.penalty(theta - step) <= cost + 1e-15:
                    break
                step, shift = step / 2, shift / 2
        theta = theta - step
        scores -= shift
        # A fresh step leaves an error near reach², and a stale one a small share of reach.
        if reach < (tolerance / 100 if stale else tolerance):
            return theta, inverse, "converged"
        flat_steps = flat_steps + 1 if last_gain < 1e-11 else 0
        if flat_steps == 4:  # the cost has stopped falling; scores still moving run to infinity
            return theta, inverse, "separated" if unpenalised and reach > 0.1 else "converged"
    return theta, inverse, "unfinished"


def _curvature(objective: Objective, scores: Floats) -> Floats:
    hessian, k = objective.hessian(scores), objective.family.outputs
    if k > 1:
        # Adding the same to every class changes nothing, so the cost is flat that way. Steps never
        # point there, and bending it leaves them, and the differences between classes, as they are.
        sizes = hessian.diagonal().reshape(-1, k).mean(axis=1)
        hessian += np.kron(np.diag(sizes), np.full((k, k), 1 / k))
    hessian.flat[:: len(hessian) + 1] = hessian.diagonal() * (1 + 1e-13) + 1e-200
    return hessian


def _root(objective: Objective, theta: Floats) -> Floats | None:
    curvature = _curvature(objective, objective.X @ theta) * objective.m
    try:
        return np.linalg.inv(np.linalg.cholesky(curvature, upper=True))
    except np.linalg.LinAlgError:  # flat to within rounding: the weights have no finite spread
        return None
