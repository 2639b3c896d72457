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
NEGLIGIBLE = 0.02  # of the heaviest candidate's weight
Whitened = tuple[Floats, Floats]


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

    def whiten(self, variances: Floats, periods: slice = slice(None)) -> Whitened:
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
        return np.hstack([self.evidence_in(self.whiten(part, periods), start) for part in parts])

    def evidence_in(self, whitened: Whitened, start: int = 0) -> Floats:
        """The same, from what `whiten` gave for the periods from `start`."""
        lower, surprises = (each[:, : len(self.values) - start] for each in whitened)
        seen, width = self.values[start:][self.known[start:]], self.columns.values.shape[1]
        priors = self.columns.variances
        # With the series as its last columns, one Cholesky factor gives both the determinant and
        # the penalised sum of squares. Just before them comes the growth, whose two columns are
        # one in the history, so that the same factor serves each of its variances.
        order, slope = np.r_[0, 3:width, 1, width : surprises.shape[2]], width - 2
        gram = (surprises.swapaxes(1, 2) @ surprises)[:, order[:, None], order]
        diagonal, others = np.arange(len(order)), priors[0][:, order[:slope]]
        gram[:, diagonal, diagonal] = gram[:, diagonal, diagonal] * (1 + 1e-11) + 1e-24
        grams = gram[:, None].repeat(len(others), axis=1)
        grams[..., diagonal[:slope], diagonal[:slope]] += 1 / others
        roots = np.linalg.cholesky(grams)[:, None]  # [row, growth, season, :, :]
        freed = 1 + priors[:, :, 1:3].sum(axis=2) * roots[..., slope, slope] ** 2
        volume = np.log(roots[..., diagonal[:slope], diagonal[:slope]]).sum(axis=3)
        volume += np.log(others).sum(axis=1) / 2 + np.log(lower[:, None, None, :, 0]).sum(axis=3)
        left = np.moveaxis(roots[..., slope + 1 :, slope:] ** 2, 3, 0)
        squares = left[..., 0] / freed + left[..., 1:].sum(axis=4)
        stretch = np.array([scale.log_stretch(seen) for scale in self.scales]).reshape(-1, 1, 1, 1)
        found = (len(seen) - 1) * (stretch - np.log(squares) / 2) - volume - np.log(freed) / 2
        return np.asarray(found.reshape(*found.shape[:2], -1))

    def weights(self, evidence: Floats, beliefs: Floats) -> Floats:
        """Each candidate's share of the average, as [scale, row of variances, option]."""
        logs = TEMPER * evidence + beliefs[:, None] + self.columns.beliefs
        weights: Floats = np.exp(logs - logs.max())
        weights /= weights.sum()
        return weights


def heaviest(weights: Floats, most: int) -> Ints:
    """The rows of variances that count, heaviest first."""
    totals = weights.sum(axis=(0, 2))
    order: Ints = np.argsort(-totals, kind="stable")[:most]
    return order[: np.count_nonzero(totals >= NEGLIGIBLE * totals.max())]
