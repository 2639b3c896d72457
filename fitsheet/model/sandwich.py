"""The spread of the weights when rows do not err evenly and apart.

Everything is in turned coordinates, T = √bend · X @ root, in which the classical covariance is the
identity. Each function gives what stands in place of TᵀT there (White; Liang and Zeger).
"""

from dataclasses import dataclass

import numpy as np
from scipy.fft import dct

from mlcore.types import Floats, Ints

LEAST_ROOM = 1e-4  # 1 − leverage; below it a row or a group is fitted exactly, and shows no error
BANDS = 24
MEMORIES = np.array([0.15, 0.3, 0.5, 0.7, 0.85])  # correlations from one row to the next
LONG_MEMORIES = 6  # more of them, closing in on a random walk
WHITE_SHARES = np.array([0, 0.5, 2, 8, 40, 250, 2_000])  # plain noise beside it, per innovation
MOST_DIRECTIONS = 40


def by_row(T: Floats, errors: Floats) -> Floats:
    """HC2. A row pulls the fit towards itself, which shrinks its error by its leverage."""
    room = 1 - np.einsum("ij,ij->i", T, T)
    sizes = np.where(room > LEAST_ROOM, errors / np.sqrt(np.maximum(room, LEAST_ROOM)), 1)
    pulls = T * sizes[:, None].astype(T.dtype)
    return pulls.T @ pulls


def group_sums(rows: Floats, group: Ints) -> Floats:
    order = np.argsort(group, kind="stable")
    return np.add.reduceat(rows[order], np.flatnonzero(np.diff(group[order], prepend=-1)))


def by_group(T: Floats, errors: Floats, group: Ints) -> Floats:
    """Each group's pull, made up for its leverage along that pull. Groups count from 0."""
    pulls = group_sums(T * errors[:, None], group)
    along = np.bincount(group, np.einsum("ij,ij->i", T, pulls[group]) ** 2)
    leverage = along / np.maximum(np.einsum("ij,ij->i", pulls, pulls), 1e-30)
    pulls /= np.sqrt(np.maximum(1 - leverage, 0.05))[:, None]
    found: Floats = pulls.T @ pulls
    # What rests on one group alone has no pull at all, and keeps the spread of independent rows.
    sizes, ways = np.linalg.eigh(found)
    unknown = T @ (lacking := ways[:, sizes < 1e-3])
    return np.asarray(found + lacking @ (unknown.T @ unknown) @ lacking.T, dtype=float)


def effective_count(weights: Floats) -> Floats:
    """Satterthwaite's degrees of freedom, for each column of shares in a sum of squares."""
    weights = weights / np.maximum(weights.max(axis=0), np.finfo(weights.dtype).tiny)
    squares = np.einsum("ij,ij->j", weights, weights).astype(float)
    counts = weights.sum(axis=0).astype(float) ** 2 / np.maximum(squares, 1)
    return np.asarray(np.maximum(counts - 1, 1.5))


@dataclass(frozen=True, eq=False)
class Drift:
    """Errors in time order, as noise that fades from row to row, beside some that does not last.

    Cosine waves of such errors are all but independent, each with a variance of its own. Every
    memory up to a random walk is weighed by its restricted likelihood. A lag window would not do:
    the fit soaks up the slowest waves, which are the ones that make unrelated series look related.
    """

    waves: Floats  # of the rows' influence on the weights
    variances: Floats  # (models, waves' bands)
    band: Ints  # of each wave
    chances: Floats  # of the models

    @classmethod
    def learn(cls, T: Floats, errors: Floats, penalty: Floats, influence: Floats) -> "Drift":
        """`influence` is T, unless the fit itself took neighbours to be alike."""
        m, waves = len(errors), dct(T, norm="ortho", axis=0)
        starts = np.unique(np.append(0, np.geomspace(1, m, BANDS, endpoint=False).astype(int)))
        counts = np.diff(starts, append=m)
        turn = np.add.reduceat(np.cos(np.pi * np.maximum(np.arange(m), 0.5) / m), starts) / counts
        memory = np.append(MEMORIES, 1 - np.geomspace(0.08, 0.1 / m, LONG_MEMORIES))
        memory = np.append(-MEMORIES[[1, 3]], memory)[:, None]
        fading = 1 / (1 + memory**2 - 2 * memory * turn)
        shapes = (fading[None] + WHITE_SHARES[:, None, None]).reshape(-1, len(starts))

        # The slow waves are few, so few directions of the fit can have taken much from them.
        ways = np.eye(waves.shape[1])
        if waves.shape[1] > (most := min(MOST_DIRECTIONS, m // 3)):
            weighed = waves[:2_000] / (1 + np.arange(min(m, 2_000)))[:, None]
            ways = np.linalg.eigh(weighed.T @ weighed)[1][:, -most:]
        both, p = (
            np.column_stack([waves @ ways.astype(waves.dtype), dct(errors, norm="ortho")]),
            ways.shape[1],
        )
        grams = np.array([part.T @ part for part in np.split(both, starts[1:])])
        # As if unpenalised: a penalty that was chosen on these errors has soaked some of them up.
        others = len(penalty) - penalty.trace() - (p - np.vdot(ways, penalty @ ways))
        spare = max(m - p - others, 1.0)
        joint = np.tensordot(1 / shapes, grams, 1)
        joint += 1e-9 * joint.diagonal(0, 1, 2).max(axis=1)[:, None, None] * np.eye(p + 1)
        pivots = np.linalg.cholesky(joint).diagonal(0, 1, 2) ** 2
        cost = np.log(shapes) @ counts + np.log(pivots[:, :p]).sum(axis=1)
        cost += spare * np.log(pivots[:, p])
        chances = np.exp((cost.min() - cost) / 2)
        variances = shapes * (pivots[:, p] / spare)[:, None]
        waves = dct(influence, norm="ortho", axis=0)
        return cls(waves, variances, np.arange(len(starts)).repeat(counts), chances / chances.sum())

    @property
    def spread(self) -> Floats:
        sizes = np.exp(self.chances @ np.log(self.variances) / 2).astype(self.waves.dtype)
        sized = self.waves * sizes[self.band, None]
        return sized.T @ sized

    def freedoms(self, ways: Floats) -> Floats:
        """For each column of `ways`, from how much the models disagree on its variance."""
        squares = (self.waves @ ways.astype(self.waves.dtype)) ** 2
        each = np.log(self.variances @ group_sums(squares, self.band) + 1e-300)
        doubt = self.chances @ (each - self.chances @ each) ** 2
        return np.asarray(np.maximum(1 / (doubt / 2 + 1 / len(self.band)), 4))


def square_root(spread: Floats) -> Floats:
    sizes, ways = np.linalg.eigh(spread)
    return np.asarray((ways * np.sqrt(np.maximum(sizes, 0))) @ ways.T)


def any_root(spread: Floats) -> Floats:
    """L with L @ L.T = spread. Cholesky's is ten times as quick, where there is one."""
    try:
        return np.linalg.cholesky(spread.astype(float))
    except np.linalg.LinAlgError:
        return square_root(spread.astype(float))
