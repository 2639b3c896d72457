"""Gradient descent, as a generator: a page draws its steps and a test drains them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mlcore.objective import Objective
from mlcore.types import Floats, Status

BATCH_EPOCHS = 5_000
UPDATE_BUDGET = 40_000  # sets the automatic number of epochs for small batches
UPDATES_BETWEEN_STEPS = 5_000  # a long epoch reports on its way
BLOW_UP = 1e6  # times the starting cost
# By how much a run may still exceed the lowest cost: to stop early, and to count as there.
# Each is a share of that cost and a share of the cost of guessing.
BATCH_GAPS = ((1e-11, 1e-20), (1e-4, 1e-10))
NOISY_GAPS = ((2e-4, 1e-20), (2e-2, 1e-10))


@dataclass(frozen=True)
class Descent:
    """Settings. `None` means automatic, or for `batch_size` every row at once."""

    alpha: float | None = None
    epochs: int | None = None
    batch_size: int | None = None
    random_start: bool = False


@dataclass(frozen=True, eq=False)
class Step:
    epoch: float
    theta: Floats
    loss: float  # without the penalty
    cost: float
    alpha: float
    status: Status  # of the run, were it to end here


def safe_rate(objective: Objective) -> float:
    """α = 1/L, where L bounds the cost's curvature: no step along the true gradient can raise J."""
    flattest, steepest = _curvatures(objective)
    # In a round bowl 1/L lands in one step and shows nothing, so even the flattest direction
    # closes no more than a tenth of its distance at a time.
    return 1 / max(steepest, 10 * flattest)


def safe_batch_rates(objective: Objective, size: int) -> Floats:
    """For each row, a safe α for a batch whose longest row it is: long rows bend the cost more."""
    bends = objective.family.curvature * np.einsum("ij,ij->i", objective.X, objective.X)
    rates: Floats = 1 / (_curvatures(objective)[1] + bends / size)
    return rates


def _curvatures(objective: Objective) -> tuple[float, float]:
    bound = objective.family.curvature * (objective.X.T @ objective.X) / objective.m
    spectrum = np.linalg.eigvalsh(bound + np.diag(objective.penalties[:, 0]))
    return float(spectrum[0]), float(spectrum[-1])


def descend(
    objective: Objective,
    settings: Descent,
    lowest: float,
    seed: int = 0,
    start: Floats | None = None,
) -> Iterator[Step]:
    """Yield the start, then each epoch. `lowest` is the exact solver's cost, to judge arrival by.

    A slope can be tiny far from the minimum when terms are badly scaled, so it is no judge.
    With a given α, every epoch is run unless the cost blows up; with none, the run stops itself.
    """
    rng, m = np.random.default_rng(seed), objective.m
    size = min(settings.batch_size or m, m)
    whole, batches = size == m, math.ceil(m / size)
    epochs = settings.epochs or (
        BATCH_EPOCHS if whole else min(max(UPDATE_BUDGET // batches, 3), 2_000)
    )
    safe = None if whole or settings.alpha else safe_batch_rates(objective, size)
    alpha = settings.alpha or (safe_rate(objective) if safe is None else float(np.median(safe)))
    theta = objective.zeros() if start is None else start
    if settings.random_start and start is None:
        theta = rng.normal(size=theta.shape) * max(math.sqrt(2 * objective.cost(theta)), 1e-9)

    def updates(theta: Floats) -> Iterator[tuple[float, Floats, Floats]]:
        scores = objective.scores(theta)
        yield 0, theta, scores
        for epoch in range(epochs):
            if whole:
                theta = theta - alpha * objective.gradient(theta, scores)
            else:
                order, done = rng.permutation(m), epoch + np.arange(batches) / batches
                rates: Floats = np.full(batches, alpha)
                if safe is not None:
                    # The automatic rate fades to nothing, so that the batches' noise dies away.
                    most = np.minimum.reduceat(safe[order], np.arange(0, m, size))
                    most[-1] *= (m - (batches - 1) * size) / size  # the last batch may be short
                    rates = np.minimum(rates * (1 - done / epochs) ** 2, most)
                for batch, rate in enumerate(rates.tolist()):
                    if batch and batch % UPDATES_BETWEEN_STEPS == 0:
                        yield float(done[batch]), theta, objective.scores(theta)
                    rows = order[batch * size : (batch + 1) * size]
                    theta = theta - rate * objective.batch_gradient(theta, rows)
            scores = objective.scores(theta)
            yield epoch + 1, theta, scores

    # A perfect fit has a lowest cost of 0, so gaps are also allowed a sliver of the cost of
    # guessing, and the rounding error of a cost that starts from zero.
    at_zero, guessing = objective.cost(objective.zeros()), objective.guessing_cost()
    stop_gap, near_gap = (
        gap * lowest + sliver * guessing + 1e-27 * at_zero
        for gap, sliver in (BATCH_GAPS if whole else NOISY_GAPS)
    )
    first = previous = objective.cost(theta)
    rose_at, moves = -math.inf, updates(theta)
    while True:
        with np.errstate(over="ignore", invalid="ignore"):
            if (move := next(moves, None)) is None:
                return
            epoch, moved, scores = move
            loss = objective.loss(scores)
            cost = loss + objective.penalty(moved)
        ceiling = BLOW_UP * max(first, at_zero)
        if not cost < ceiling * 1e90:  # too large to use, or not a number: the last weights stay
            yield Step(epoch, theta, ceiling, ceiling, alpha, "diverged")
            return
        theta = moved
        if whole and cost > previous * (1 + 1e-9):
            rose_at = epoch
        status: Status = "unfinished"
        if cost - lowest <= near_gap:
            status = "converged"
        elif settings.alpha and (cost > first * (1 if whole else 2) or epoch - rose_at < 10):
            status = "diverged"
        yield Step(epoch, theta, loss, cost, alpha, status)
        if cost > ceiling or (settings.alpha is None and cost - lowest <= stop_gap):
            return
        previous = cost
