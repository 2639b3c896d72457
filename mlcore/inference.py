"""How sure a fit is. `root` is a Solution's: noise² · root @ root.T is theta's covariance."""

import numpy as np

from mlcore.types import Floats


def variance_factors(combinations: Floats, root: Floats) -> Floats:
    """aᵀ(XᵀX + λ)⁻¹a for each row a. For a row of X this is its leverage."""
    turned = combinations @ root
    factors: Floats = np.einsum("ij,ij->i", turned, turned)
    return factors


def standard_errors(combinations: Floats, root: Floats, noise: float = 1.0) -> Floats:
    return noise * np.sqrt(variance_factors(combinations, root))


def fitted_freedom(root: Floats, lam: float) -> float:
    """The trace of the hat matrix: the number of weights, less what the penalty takes away."""
    return float(root.shape[1] - lam * np.vdot(root[1:], root[1:]))
