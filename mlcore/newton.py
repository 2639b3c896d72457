"""The exact answer for classes: Newton's method, which also tells when no finite answer exists."""

from collections.abc import Iterator, Sequence

import numpy as np

from mlcore.families import Family
from mlcore.least_squares import Solution, is_well_conditioned, reduce, whiten
from mlcore.objective import Objective
from mlcore.types import Floats, Ints, Status

MOST_HESSIANS = 100
SAMPLE_ROWS_PER_WEIGHT = 40
SMALLEST_SAMPLE = 4_000
PRECISION = 1e-6  # a step that moves no score by more than this is the last
CERTAIN = 25  # scores this far apart are needed for a chance within 1e-11 of 0 or 1
FLAT = 1e-11  # a step that lowers the cost by less than this gains nothing


def newton_path(
    family: Family,
    X: Floats,
    y: Ints,
    lambdas: Sequence[float],
    with_root: bool = False,
    precision: float = PRECISION,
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
            theta, inverse, _ = _minimise(rough, theta, None, precision=0.03)
        elif position and lam < lambdas[position - 1] / 11:
            inverse = None  # the last penalty's curvature would hide the directions now set free
        theta, inverse, status = _minimise(objective, theta, inverse, precision)
        root = _root(objective, theta) if with_root and status == "converged" else None
        if basis is None:
            yield Solution(theta, status, redundant, root)
        else:
            back = None if root is None else np.kron(basis, np.eye(family.outputs)) @ root
            yield Solution(basis @ theta, status, redundant, back)


def _minimise(
    objective: Objective, theta: Floats, inverse: Floats | None, precision: float
) -> tuple[Floats, Floats | None, Status]:
    """Steps of θ −= H⁻¹∇J until no score moves.

    H is dear, so H⁻¹ is only corrected from step to step, while the gains keep shrinking at a pace
    that pays. The more weights there are, the dearer it is and the slower that pace may be.
    """
    unpenalised, pace = not objective.penalised, 1.2 + 150 / theta.size
    scores, due, hessians, flat_steps = objective.scores(theta), np.inf, 0, 0
    gradient, cost = objective.gradient(theta, scores).ravel(), None
    while hessians < MOST_HESSIANS:
        fresh = inverse is None or not 0 < gradient @ inverse @ gradient < due
        if inverse is None or fresh:
            try:
                inverse, hessians = np.linalg.inv(_curvature(objective, scores)), hessians + 1
            except np.linalg.LinAlgError:  # chances have rounded to 0 or 1, so nothing bends
                return theta, None, "separated" if unpenalised else "unfinished"
        step = (inverse @ gradient).reshape(theta.shape)
        gain, shift = float(gradient @ step.ravel()), objective.scores(step)
        reach = max(shift.max(), -shift.min())
        if reach > 0.5:  # nearer than this, the cost is as good as a parabola and a full step safe
            start = cost or objective.loss(scores) + objective.penalty(theta)
            if unpenalised and start * objective.m < 0.1:  # every row is on its own side
                return theta, inverse, "separated"
            for _ in range(50):
                cost = objective.loss(scores - shift) + objective.penalty(theta - step)
                if cost <= start + 1e-15:
                    break
                step, shift = step / 2, shift / 2
        else:
            cost = None
        theta = theta - step
        scores -= shift
        flat_steps = flat_steps + fresh if gain < FLAT else 0
        # A fresh step leaves an error near reach², and a corrected one a small share of reach.
        if reach < precision * (30 if fresh else 1) or flat_steps == 3:
            # Where the cost has stopped falling, scores that still move run to infinity.
            endless = unpenalised and (reach > 0.1 or _has_left_for_infinity(objective, scores))
            return theta, inverse, "separated" if endless else "converged"
        due = (gain if fresh or due == np.inf else due) / pace
        if gain < FLAT and reach > 1e-3:
            due = 0  # only the true curvature can tell a flat valley from an endless slope
        earlier, gradient = gradient, objective.gradient(theta, scores).ravel()
        _correct(inverse, step.ravel(), earlier - gradient)
    return theta, inverse, "unfinished"


def _has_left_for_infinity(objective: Objective, scores: Floats) -> bool:
    """One leap can land where chances round to 0 or 1. The cost then has no curvature that way."""
    if max(scores.max(), 0) - min(scores.min(), 0) < CERTAIN:
        return False
    return not is_well_conditioned(_curvature(objective, scores), 1e12)


def _correct(inverse: Floats, step: Floats, change: Floats) -> None:
    """BFGS: the least change to H⁻¹ that makes it turn this change of gradient into this step."""
    if (bend := step @ change) > 1e-30:
        turned = inverse @ change / bend
        half = step * ((1 + change @ turned) / (2 * bend)) - turned
        inverse += np.array([step, half]).T @ np.array([half, step])


def _curvature(objective: Objective, scores: Floats) -> Floats:
    hessian, k = objective.hessian(scores), objective.family.outputs
    if k > 1:
        # Adding the same to every class changes nothing, so the cost is flat that way. Steps never
        # point there, and bending it leaves them, and the differences between classes, as they are.
        sizes = hessian.diagonal().reshape(-1, k).mean(axis=1)
        terms = np.arange(len(sizes))
        hessian.reshape(len(sizes), k, -1, k)[terms, :, terms] += sizes[:, None, None] / k
    hessian.flat[:: len(hessian) + 1] = hessian.diagonal() * (1 + 1e-13) + 1e-200
    return hessian


def _root(objective: Objective, theta: Floats) -> Floats | None:
    curvature = _curvature(objective, objective.scores(theta)) * objective.m
    try:
        return np.linalg.inv(np.linalg.cholesky(curvature, upper=True))
    except np.linalg.LinAlgError:  # flat to within rounding: the weights have no finite spread
        return None
