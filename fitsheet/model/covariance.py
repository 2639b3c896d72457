"""How sure the weights are. Standard errors, bands and ranges all come from this."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from fitsheet.words import listed
from mlcore.inference import standard_errors, variance_factors
from mlcore.types import Floats


@dataclass(frozen=True, eq=False)
class Allowance:
    """What takes the place of the classical spread, where rows do not err evenly and apart."""

    reasons: tuple[str, ...]  # such as "uneven noise"
    root: Floats
    freedoms: Floats  # for each column: one that rests on a few rows or groups has few


def allowance_remark(reasons: tuple[str, ...]) -> str:
    return f"Intervals and “could be luck” allow for {listed(reasons)}."


@dataclass(frozen=True, eq=False)
class Covariance:
    root: Floats  # noise² · root @ root.T is the classical covariance of theta.ravel()
    noise: float = 1.0
    freedom: float = math.inf
    allowance: Allowance | None = None

    @property
    def honest_root(self) -> Floats:
        """As `root`, with any allowance. Intervals and tests start from this."""
        return self.allowance.root if self.allowance else self.root

    @property
    def remark(self) -> str:
        return allowance_remark(self.allowance.reasons) if self.allowance else ""

    def with_fixed_weights(self, columns: int, outputs: int) -> "Covariance":
        """For a design with more columns, whose weights are taken as given."""
        more, allowance = ((0, columns * outputs), (0, 0)), self.allowance
        if allowance:
            freedoms = np.pad(allowance.freedoms, (0, columns), "maximum")
            allowance = Allowance(allowance.reasons, np.pad(allowance.root, more), freedoms)
        return Covariance(np.pad(self.root, more), self.noise, self.freedom, allowance)

    def leverage(self, X: Floats) -> Floats:
        return variance_factors(X, self.root)

    def errors(self, combinations: Floats) -> Floats:
        """Of combinations @ theta: (rows, scores), where each class is set against the first."""
        by_output = self.honest_root.reshape(combinations.shape[1], -1, self.root.shape[1])
        roots = against_first_class(by_output).swapaxes(0, 1)
        return np.column_stack([standard_errors(combinations, root, self.noise) for root in roots])

    def freedoms(self, combinations: Floats) -> Floats:
        """(rows, 1): those of the columns, by their shares in each combination's variance."""
        if not self.allowance:
            return np.full((len(combinations), 1), self.freedom)
        sizes = np.linalg.norm(self.allowance.root.reshape(combinations.shape[1], -1), axis=1)
        parts = np.abs(combinations) * sizes + 1e-300
        shares = (parts / parts.max(axis=1, keepdims=True)) ** 2
        return np.asarray(shares.sum(axis=1) / (shares @ (1 / self.allowance.freedoms)))[:, None]

    def band(self, combinations: Floats) -> Floats:
        """Half the width of their 95% intervals."""
        return np.asarray(self.errors(combinations) * stdtrit(self.freedoms(combinations), 0.975))


def against_first_class(theta: Floats) -> Floats:
    """Only differences between classes mean anything, so each class is set against the first."""
    return theta if theta.shape[1] == 1 else theta[:, 1:] - theta[:, :1]
