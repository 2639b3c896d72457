"""How sure a fit is. `root` is a Solution's: noise² · root @ root.T is theta's covariance."""

import numpy as np

from mlcore.types import Floats


def variance_factors(combinations: Floats, root: Floats) -> Floats:
    """aᵀ(XᵀX + λ)⁻¹a for each row a. For a row of X this is its leverage."""
    turned = combinations @ root
    factors: Floats = np.einsum("ij,ij->i", turned, turned)
    return factors


def standard_errors(combinations: Floats, root: Floats, noise: float = 1.0) -> Floats:
    sizes = np.abs(combinations).max(axis=1)  # taken out, as their squares may overflow
    errors: Floats = sizes * np.sqrt(variance_factors(combinations / sizes[:, None], root))
    return noise * errors


def spare_rows(root: Floats, lam: float, m: int) -> tuple[float, float]:
    """The traces of I − H and of its square, for the hat matrix H. With λ = 0 both are m − weights.

    The squared errors add up to noise² times the first, on first²/second degrees of freedom.
    """
    unused = m - root.shape[1]
    if not lam:
        return unused, unused
    given_back = lam * root[1:].T @ root[1:]
    return unused + float(given_back.trace()), unused + float(np.vdot(given_back, given_back))
