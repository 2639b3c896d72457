"""One regression for each choice of penalties and scale, and how far the rows bear each one out."""

from dataclasses import dataclass

import numpy as np

from fitsheet.forecast.columns import Columns
from fitsheet.forecast.drifting import Drifts
from fitsheet.forecast.scales import Scale
from mlcore.types import Floats, Ints, Mask

ABSENT = 1e6  # the noise that takes a period out of the fit; more would drown the rest in rounding
TEMPER = 0.7  # no candidate is the truth, so the evidence is taken at less than its word
CELLS_AT_ONCE = 4_000_000
NEGLIGIBLE = 0.004  # of the heaviest candidate's weight


@dataclass(frozen=True, eq=False)
class Regression:
    """A history, ready to be fitted under any row of variances."""

    drifts: Drifts
    columns: Columns
    values: Floats  # of the history; NaN where a period is left out
    scales: list[Scale]
    closed: Mask  # of the periods ahead: those that are known to be zero

    @property
    def known(self) -> Mask:
        return ~np.isnan(self.values)

    def whiten(self, variances: Floats, periods: slice) -> tuple[Floats, Floats]:
        """L, and the surprises of the fixed columns and then of the series on each scale.

        Ahead of the history the series stands at 0.
        """
        ahead, steps = len(self.columns.values) - len(self.values), np.arange(len(self.values))
        filled = np.interp(steps, steps[self.known], self.values[self.known])
        scores = np.column_stack([scale.apply(filled) for scale in self.scales])
        stacked = np.hstack([self.columns.values, np.pad(scores, ((0, ahead), (0, 0)))])
        lower = self.drifts.factor(variances, np.pad(ABSENT * ~self.known, (0, ahead))[periods])
        return lower, self.drifts.surprises(lower, stacked[periods])

    def cost(self, periods: int) -> int:
        """The numbers held for one row of variances."""
        return periods * (len(self.drifts.difference) + len(self.columns.values.T))

    def evidence(self, variances: Floats, start: int = 0) -> Floats:
        """The log evidence of the history from `start`, as [scale, row of variances, option]."""
        periods = slice(start, len(self.values))
        batches = -(-len(variances) * self.cost(periods.stop - start) // CELLS_AT_ONCE)
        parts = np.array_split(variances, min(batches, len(variances)))
        return np.concatenate([self._evidence(part, periods) for part in parts], axis=1)

    def _evidence(self, variances: Floats, periods: slice) -> Floats:
        lower, surprises = self.whiten(variances, periods)
        priors, seen = self.columns.variances, self.values[periods][self.known[periods]]
        width = priors.shape[1]
        # With the series as its last columns, one Cholesky factor gives both the determinant
        # and the penalised sum of squares.
        gram = surprises.swapaxes(1, 2) @ surprises
        diagonal = np.arange(gram.shape[1])
        gram[:, diagonal, diagonal] = gram[:, diagonal, diagonal] * (1 + 1e-11) + 1e-24
        ridges = np.pad(1 / priors, ((0, 0), (0, len(self.scales))))
        roots = np.linalg.cholesky(gram[:, None] + ridges[:, :, None] * np.eye(len(diagonal)))
        volume = np.log(roots[..., diagonal[:width], diagonal[:width]]).sum(axis=2)
        volume += np.log(priors).sum(axis=1) / 2 + np.log(lower[:, :, 0]).sum(axis=1)[:, None]
        squares = np.moveaxis((roots[..., width:, width:] ** 2).sum(axis=3), 2, 0)
        stretch = np.array([scale.log_stretch(seen) for scale in self.scales])[:, None, None]
        found: Floats = (len(seen) - 1) * (stretch - np.log(squares) / 2) - volume
        return found

    def weights(self, variances: Floats, beliefs: Floats, start: int = 0) -> Floats:
        """Each candidate's share of the average, as [scale, row of variances, option]."""
        logs = TEMPER * self.evidence(variances, start) + beliefs[:, None] + self.columns.beliefs
        weights: Floats = np.exp(logs - logs.max())
        weights /= weights.sum()
        return weights


def heaviest(weights: Floats, most: int) -> Ints:
    """The rows of variances that count, heaviest first."""
    totals = weights.sum(axis=(0, 2))
    order: Ints = np.argsort(-totals, kind="stable")[:most]
    return order[: np.count_nonzero(totals >= NEGLIGIBLE * totals.max())]
