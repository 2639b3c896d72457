"""The one cost that every solver lowers: J = mean loss + λ/(2m) · Σw²."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mlcore.families import SQUARED, Family
from mlcore.types import Floats, Ints, Targets

BLOCK_CELLS = 500_000  # rows are taken in blocks of this many numbers, which stay in the cache


@dataclass(frozen=True, eq=False)
class Objective:
    family: Family
    X: Floats
    y: Targets
    m: int  # len(X), unless X and y are the small factor that stands for m rows
    lam: float | Floats = 0.0  # one λ, or one for each weight

    @cached_property
    def penalties(self) -> Floats:
        """λ/m for each row of theta, and 0 for the bias."""
        penalties = np.zeros((self.X.shape[1], 1))
        penalties[1:, 0] = self.lam / self.m
        return penalties

    @cached_property
    def penalised(self) -> bool:
        return bool(self.penalties.any())

    def zeros(self) -> Floats:
        return np.zeros((self.X.shape[1], self.family.outputs))

    def scores(self, theta: Floats) -> Floats:
        """X @ theta, laid out class by class, which is how softmax runs through it."""
        return (theta.T @ self.X.T).T if theta.shape[1] > 1 else self.X @ theta

    def loss(self, scores: Floats) -> float:
        return float(self.family.loss(scores, self.y).sum()) / self.m

    def penalty(self, theta: Floats) -> float:
        return float(np.vdot(self.penalties * theta, theta)) / 2 if self.penalised else 0.0

    def cost(self, theta: Floats) -> float:
        return self.loss(self.scores(theta)) + self.penalty(theta)

    def guessing_cost(self) -> float:
        """With no weights: for squared error, what the average leaves; for classes, even odds."""
        theta = self.zeros()
        if self.family is SQUARED:
            ones = self.X[:, 0]
            theta[0] = ones @ self.y / (ones @ ones)
        return self.cost(theta)

    def gradient(self, theta: Floats, scores: Floats) -> Floats:
        slope = self.X.T @ self.family.error(scores, self.y) / self.m
        return slope + self.penalties * theta if self.penalised else slope

    def batch_gradient(self, theta: Floats, rows: Ints) -> Floats:
        """The gradient as a few rows estimate it. λ is still divided by the whole m."""
        X = self.X[rows]
        return X.T @ self.family.error(X @ theta, self.y[rows]) / len(rows) + self.penalties * theta

    def hessian(self, scores: Floats) -> Floats:
        """Second derivatives of a classifier's cost, in the order of theta.ravel()."""
        width, k = self.X.shape[1], self.family.outputs
        hessian = np.zeros((width * k, width * k))
        for rows in blocks(len(self.X), width * k):
            X, p = self.X[rows], self.family.predict(scores[rows])
            # Xᵀ diag(p − p²) X within an output, and −Xᵀ diag(p p′) X between two of them.
            if k > 1:
                spread = np.multiply(X.T[:, None], p.T, order="C").reshape(-1, len(X))
                hessian -= spread @ spread.T
            for output in range(k):
                weighted = X * np.sqrt(p[:, [output]] if k > 1 else p - p * p)
                hessian[output::k, output::k] += weighted.T @ weighted
        hessian /= self.m
        hessian.flat[:: width * k + 1] += np.repeat(self.penalties, k)
        return hessian


def blocks(rows: int, width: int) -> list[slice]:
    size = max(BLOCK_CELLS // width, 4 * width)
    return [slice(start, start + size) for start in range(0, rows, size)]
