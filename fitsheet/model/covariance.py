"""How sure the weights are. Standard errors, bands and ranges all come from this."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from mlcore.inference import standard_errors, variance_factors
from mlcore.types import Floats


@dataclass(frozen=True, eq=False)
class Covariance:
    root: Floats  # noise² · root @ root.T is the covariance of theta.ravel()
    noise: float = 1.0
    freedom: float = math.inf

    def leverage(self, X: Floats) -> Floats:
        return variance_factors(X, self.root)

    def errors(self, combinations: Floats) -> Floats:
        """Of combinations @ theta: (rows, scores), where each class is set against the first."""
        by_output = self.root.reshape(combinations.shape[1], -1, self.root.shape[1])
        roots = against_first_class(by_output).swapaxes(0, 1)
        return np.column_stack([standard_errors(combinations, root, self.noise) for root in roots])

    def band(self, combinations: Floats) -> Floats:
        """Half the width of their 95% intervals."""
        return self.errors(combinations) * float(stdtrit(self.freedom, 0.975))


def against_first_class(theta: Floats) -> Floats:
    """Only differences between classes mean anything, so each class is set against the first."""
    return theta if theta.shape[1] == 1 else theta[:, 1:] - theta[:, :1]
