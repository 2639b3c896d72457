"""Which columns, of many that a fit lacks, its errors call for. Nothing is refitted to tell.

For a column c the score is u = cᵀ·pulls. Where c is useless, u² is about v = Σ c²·bend.
"""

from collections.abc import Sequence

import numpy as np

from mlcore.evidence import Posterior
from mlcore.types import Floats, Ints


def standard_pulls(fit: Posterior) -> tuple[Floats, Floats]:
    """Each row's pull and its variance, in single precision and in units of the noise.

    The variance is half what the family expects and half what the row shows, so that a few wild
    rows cannot pass for a pattern.
    """
    pulls = fit.parabola.pulls / np.sqrt(fit.noise)
    return pulls.astype(np.float32), ((fit.parabola.bends + pulls**2) / 2).astype(np.float32)


def _excess(squares: Floats, expected: Floats, spread: Floats) -> Floats:
    """Σu² beyond Σv, in standard deviations."""
    found: Floats = (squares - expected) / np.sqrt(2 * spread + 1e-20)
    return found


def _starts(blocks: Sequence[Floats]) -> Ints:
    return np.cumsum([0, *(block.shape[1] for block in blocks[:-1])])


def block_strength(fit: Posterior, block: Floats) -> float:
    pulls, variances = standard_pulls(fit)
    u, v = block.T @ pulls, (block * block).T @ variances
    return float(_excess((u * u).sum(), v.sum(), (v * v).sum()))


def pair_strengths(fit: Posterior, blocks: Sequence[Floats]) -> tuple[Floats, Floats]:
    """For the products of each two blocks' columns: their strength, and a first τ.

    Only the entries above the diagonal are filled.
    """
    columns, starts = np.hstack(blocks, dtype=np.float32), _starts(blocks)
    squared, totals = columns * columns, np.zeros((3, columns.shape[1], columns.shape[1]))
    for pulls, variances in zip(*(part.T for part in standard_pulls(fit)), strict=True):
        u, v = (columns.T * pulls) @ columns, (squared.T * variances) @ squared
        totals += u * u, v, v * v
    squares, expected, spread = np.add.reduceat(np.add.reduceat(totals, starts, 1), starts, 2)
    variances = fit.noise * (squares - expected) / (spread + 1e-20)
    return np.triu(_excess(squares, expected, spread), 1), variances
