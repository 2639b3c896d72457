"""The exact answer for squared error, by way of a small triangular factor of the rows."""

from dataclasses import dataclass

import numpy as np

from mlcore.objective import blocks
from mlcore.types import Floats, Ints, Mask, Status

# Forming XᵀX loses log10(condition) digits; up to here, nine or more of sixteen remain.
SAFE_CONDITION = 1e7
# A direction this much weaker than the strongest is rounding error: the terms are redundant.
RANK_TOLERANCE = 1e-11


@dataclass(frozen=True, eq=False)
class Solution:
    theta: Floats
    status: Status
    redundant: Mask  # rows of theta that the data cannot tell apart
    root: Floats | None = None  # root @ root.T is the inverse of m times the Hessian


def is_well_conditioned(gram: Floats, condition: float = SAFE_CONDITION) -> bool:
    lengths = np.sqrt(gram.diagonal())
    if not (lengths.all() and np.isfinite(lengths).all()):
        return False
    spectrum = np.linalg.eigvalsh(gram / lengths / lengths[:, None])
    return bool(spectrum[0] * condition > spectrum[-1])


def reduce(X: Floats, y: Floats, condition: float = SAFE_CONDITION) -> Floats:
    """Upper-triangular R with RᵀR = [X y]ᵀ[X y]: a few rows with the same squared errors as all."""
    width, level = X.shape[1] + 1, y.sum() / len(y)
    centred = y - level
    gram = np.empty((width, width))
    with np.errstate(over="ignore", invalid="ignore"):
        gram[:-1, :-1] = X.T @ X
        gram[-1, :-1] = gram[:-1, -1] = centred @ X
        gram[-1, -1] = centred @ centred
    if is_well_conditioned(gram, condition):
        factor = np.linalg.cholesky(gram, upper=True)
    else:
        factor = np.zeros((width, width))
        for rows in blocks(len(X), width):
            top = np.linalg.qr(np.column_stack([X[rows], centred[rows]]), mode="r")
            if rows.start:
                top = np.linalg.qr(np.vstack([factor, top]), mode="r")
            factor[: len(top)] = top
    factor[0, -1] += level * factor[0, 0]
    return factor


def narrow(factor: Floats, columns: Ints) -> Floats:
    """The factor of some of X's columns, without going back to the rows."""
    return np.asarray(np.linalg.qr(factor[:, [*columns, -1]], mode="r"))


def whiten(factor: Floats, lam: float = 0.0) -> tuple[Floats, Mask]:
    """W such that WᵀHW = I for H = XᵀX + λ, leaving out the directions that H cannot see.

    Also returns which rows of theta take part in such a direction.
    """
    R = factor[:-1, :-1]
    n = len(R) - 1
    stacked = np.vstack([R[1:, 1:], np.sqrt(lam) * np.eye(n)]) if lam else R[1:, 1:]
    # Columns of equal length make the rank a matter of shape, and not of the units.
    lengths = np.sqrt(np.einsum("ij,ij->j", R, R)[1:] + lam)
    lengths[lengths == 0] = 1
    _, strengths, directions = np.linalg.svd(stacked / lengths, full_matrices=False)
    seen = strengths > RANK_TOLERANCE * strengths.max(initial=1)
    basis = np.zeros((n + 1, seen.sum() + 1))
    basis[1:, 1:] = directions[seen].T / strengths[seen] / lengths[:, None]
    basis[0, 1:] = -R[0, 1:] @ basis[1:, 1:] / R[0, 0]
    basis[0, 0] = 1 / R[0, 0]
    redundant = np.zeros(n + 1, dtype=bool)
    if not seen.all():
        redundant[1:] = np.linalg.norm(directions[~seen], axis=0) > 1e-6
    return basis, redundant


def solve(factor: Floats, lam: float) -> Solution:
    """θ = (XᵀX + λ)⁻¹Xᵀy. Among equally good answers, the one with the smallest weights."""
    root, redundant = whiten(factor, lam)
    R, target = factor[:-1, :-1], factor[:-1, -1:]
    rotation = R @ root
    theta = root @ (rotation.T @ target)
    # One step of refinement wins back the digits that forming the rotation cost.
    pull = lam * root[1:].T @ theta[1:]
    theta += root @ (rotation.T @ (target - R @ theta) - pull)
    return Solution(theta, "converged", redundant, root)


def ridge_path(
    factor: Floats, width: int, lambdas: Floats, condition: float = SAFE_CONDITION
) -> Floats:
    """Theta for the first `width` columns, one column for each λ, all from one decomposition.

    The columns must be of like size: weak directions are resolved only beside the strongest.
    """
    R, target, ones = factor[1:width, 1:width], factor[1:width, -1], abs(factor[0, 0])
    squares, directions = np.linalg.eigh(R.T @ R)
    if width == 1 or squares[0] * condition > max(squares[-1], ones**2):  # they ascend
        pulls = target @ R @ directions
    else:  # the SVD takes twice as long, and loses half as many digits
        left, strengths, right = np.linalg.svd(R)
        seen = strengths > RANK_TOLERANCE * strengths.max(initial=ones)
        squares, directions = strengths[seen] ** 2, right[seen].T
        pulls = (strengths * (target @ left))[seen]
    thetas = np.empty((width, len(lambdas)))
    thetas[1:] = directions @ (pulls[:, None] / (squares[:, None] + lambdas))
    thetas[0] = (factor[0, -1] - factor[0, 1:width] @ thetas[1:]) / factor[0, 0]
    return thetas
