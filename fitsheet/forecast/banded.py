"""Lower triangular banded matrices, several at once: [matrix, t, k] is L[t + k, t]."""

import numpy as np
from numpy.lib.stride_tricks import as_strided
from scipy.linalg.blas import dtrmm, dtrsm
from scipy.linalg.lapack import dpbtrf, dtbtrs

from mlcore.types import Floats

# LAPACK solves for one column at a time, which is slow for a wide band, or for many columns.
WIDE_BAND, MANY_COLUMNS, MANY_IN_ALL = 48, 24, 500


def cholesky(bands: Floats) -> Floats:
    """The factors of symmetric matrices, which are overwritten."""
    periods, width = bands.shape[1:]
    last = np.arange(max(periods - width, 0), periods)
    bands[:, last] *= last[:, None] + np.arange(width) < periods
    # End to end, the matrices are one banded matrix, and one call factors them all.
    joined, fault = dpbtrf(bands.reshape(-1, width).T, lower=True, overwrite_ab=True)
    if fault:
        raise np.linalg.LinAlgError("The covariance is not positive definite.")
    return np.asarray(joined.T.reshape(bands.shape))


def multiply(lower: Floats, columns: Floats) -> Floats:
    """L columns, as [matrix, t, column]."""
    width = lower.shape[2]
    padded = _after_zeros(columns, width - 1)
    shape, (each, period, column) = (*lower.shape, columns.shape[2]), padded.strides
    windows = as_strided(padded, shape, (each, period, period, column))
    return np.asarray(_rows(lower)[:, :, None] @ windows)[:, :, 0]


def solve(lower: Floats, columns: Floats) -> Floats:
    """L⁻¹ columns, as [matrix, t, column], for the same [t, column] under every matrix."""
    count, periods, width = lower.shape
    if width >= WIDE_BAND:
        solved = np.repeat(columns[None], count, axis=0)
        for bands, own in zip(lower, solved, strict=True):
            _solve_by_blocks(bands, own)
        return solved
    if columns.shape[1] >= max(MANY_COLUMNS, MANY_IN_ALL / count):
        return _solve_by_rows(lower, columns)
    stacked = np.tile(columns.T, count).T
    stacked = dtbtrs(lower.reshape(-1, width).T, stacked, "L", overwrite_b=True)[0]
    return np.asarray(stacked).reshape(count, periods, -1)


def solve_transposed(lower: Floats, values: Floats) -> Floats:
    """L⁻ᵀ values, as [matrix, t]. Each factor ends at its own last row."""
    solved = dtbtrs(lower.reshape(-1, lower.shape[2]).T, values.reshape(-1, 1), "L", "T")[0]
    return np.asarray(solved).reshape(values.shape)


def _after_zeros(figures: Floats, periods: int) -> Floats:
    return np.concatenate([np.zeros((len(figures), periods, figures.shape[2])), figures], axis=1)


def _rows(lower: Floats) -> Floats:
    """[matrix, t] is the band of L's row t, which ends on the diagonal."""
    width = lower.shape[2]
    padded = _after_zeros(lower, width - 1)
    each, period, lag = padded.strides
    return as_strided(padded[:, :, -1], lower.shape, (each, period, period - lag))


def _solve_by_rows(lower: Floats, columns: Floats) -> Floats:
    """One period at a time: its row of the answer is a weighted sum of those before, and its own."""
    count, periods, width = lower.shape
    weights = _rows(lower) / -lower[:, :, :1]
    weights[:, :, -1] = 1 / lower[:, :, 0]
    solved = np.empty((count, width - 1 + periods, columns.shape[1]))
    solved[:, : width - 1], solved[:, width - 1 :] = 0, columns
    for t in range(periods):
        solved[:, t + width - 1, None] = weights[:, t, None] @ solved[:, t : t + width]
    return solved[:, width - 1 :]


def _solve_by_blocks(bands: Floats, solved: Floats) -> None:
    """In place. In blocks as wide as the band, L is a lower triangle with an upper one to its left."""
    size, flat = bands.shape[1] - 1, bands.ravel()
    for start in range(0, len(bands), size):
        # L[i, j] is flat[i + size · j]. BLAS reads only the triangle that it is told to.
        own, corner = solved[start : start + size], start * (size + 1)
        if start:
            left = flat[corner - size**2 : corner].reshape(size, size).T
            own -= dtrmm(1, left, solved[start - size : start].T, side=1, trans_a=1).T[: len(own)]
        block = flat[corner : corner + size * len(own)].reshape(len(own), size).T[: len(own)]
        own[:] = dtrsm(1, block, own.T, side=1, lower=1, trans_a=1).T
