"""A penalty for each block of columns, found from the rows and not on a grid.

A block's weights are taken to have the variance τ, which is the penalty λ = noise/τ. With V the
inverse of the penalised curvature, the block uses γ = Σ(1 − λ·V_jj) degrees of freedom, and the
evidence is highest where τ = Σw²/γ (MacKay; Fellner and Schall). Repeating that settles quickly.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mlcore.clusters import Clusters
from mlcore.curvature import Parabola, inverse_root, solved, times
from mlcore.families import SQUARED, Family
from mlcore.objective import Objective
from mlcore.types import Floats, Ints, Targets

ROUNDS_PER_STEP = 2
FEW_WEIGHTS = 30  # with no more, rounds cost next to nothing
CLASS_CORRECTIONS = 3
SETTLED = 0.05  # a step that gains less than this much log-likelihood for each weight is the last
CROWDED = 0.5
LEAST_NOISE = 1e-24
FARTHEST_SHIFT = 5
VARIANCES = (1e-12, 1e3)


@dataclass(frozen=True, eq=False)
class Prior:
    block: Ints  # of each weight after the bias
    variances: Floats  # τ, for each block
    kind: Ints  # each τ is pulled towards those of its kind...
    pull: Floats  # ...as if by this many more weights. An infinite pull holds τ as it is.

    def updated(self, squares: Floats, freedom: Floats) -> "Prior":
        usual = np.bincount(self.kind, squares) / (np.bincount(self.kind, freedom) + 1e-12)
        free = np.isfinite(self.pull)
        pull = np.where(free, self.pull, 0)
        found = ((squares + pull * usual[self.kind]) / (freedom + pull)).clip(*VARIANCES)
        return replace(self, variances=np.where(free, found, self.variances))


@dataclass(frozen=True, eq=False)
class Posterior:
    objective: Objective
    prior: Prior
    theta: Floats
    noise: float  # the errors' variance, where the bend is 1
    roots: Floats  # for each output, noise · rootᵀ @ root is the covariance of its weights
    freedom: Floats  # γ of each block
    scores: Floats
    parabola: Parabola  # its bends are those that `roots` was made from

    @cached_property
    def unseen_scores(self) -> Floats:
        """Each row's scores from a fit without it, or without its cluster, at these penalties."""
        shifts = self.parabola.leaving_out(self.objective.X, self.roots)
        if not self.objective.family.noisy:  # the parabola is a poor guide to log-odds far away
            shifts = shifts.clip(-FARTHEST_SHIFT, FARTHEST_SHIFT)
        return self.scores - shifts


def settle(
    family: Family,
    X: Floats,
    y: Targets,
    prior: Prior,
    theta: Floats,
    steps: int,
    noise: float | None = None,
    clusters: Clusters | None = None,
) -> Posterior:
    """Newton's steps from theta, with the penalties found afresh on the parabola of each."""
    m, scores, rounds = len(X), times(X, theta), ROUNDS_PER_STEP
    if family is SQUARED and clusters is None:  # the parabola is the cost itself
        steps, rounds = 1, rounds * min(steps, 4) * (3 if X.shape[1] <= FEW_WEIGHTS else 1)
    if not np.isfinite(prior.pull).any():
        rounds = 0
    parabola = Parabola.at(family, scores, y, clusters)
    if noise is None:
        spread = float(np.mean(parabola.pearson**2)) / (1 if clusters else 2)
        noise = max(spread, LEAST_NOISE) if family.noisy else 1
    for taken in range(1, steps + 1):
        grams, downhill = parabola.grams(X), times(X.T, parabola.pulls)
        squares = float(np.vdot(parabola.errors, parabola.errors))
        for left in range(rounds, -1, -1):
            lam, roots = penalised_roots(grams, noise / prior.variances[prior.block], X.dtype)
            step = solved(roots, downhill - lam[:, None] * theta)
            used = len(roots) - lam * np.einsum("kij,kij->j", roots, roots)
            freedom = np.bincount(prior.block, used[1:], len(prior.pull)).clip(1e-9)
            if not left:
                break
            sizes = ((theta + step)[1:] ** 2).sum(axis=1)
            prior = prior.updated(
                np.bincount(prior.block, sizes, len(freedom)).astype(float), freedom
            )
            if family.noisy and clusters is None:
                rest = squares - step[:, 0] @ (2 * downhill[:, 0] - grams[0] @ step[:, 0])
                rest = max(rest, 1e-9 * squares, LEAST_NOISE) / max(m - 1 - freedom.sum(), 1)
                # With a weight for every row, less noise always finds a fit that seems to earn it.
                crowded = len(theta) >= m and freedom.sum() > CROWDED * m
                noise = max(rest, noise) if crowded else rest
            if left == 1 and taken < steps:  # the next parabola will take up the new penalties
                break
        objective = Objective(family, X, y, m, lam[1:])
        gain = float(np.vdot(step, downhill - lam[:, None] * theta)) / noise
        theta, scores = _stepped(objective, theta, scores, step, roots, parabola, noise)
        fresh = Parabola.at(family, scores, y, clusters)
        stepped_from = Parabola(fresh.slopes, parabola.bends, clusters)
        found = Posterior(objective, prior, theta, noise, roots, freedom, scores, stepped_from)
        if gain < SETTLED * (1 + freedom.sum()) and (taken > 1 or not rounds):
            break
        if clusters and taken < steps:
            # A fit can learn a cluster by heart, so its errors are judged as if it were new.
            unseen = fresh.pearson + fresh.sizes * (scores - found.unseen_scores)
            clusters = clusters.measured(unseen if family.noisy else unseen.clip(-4, 4))
            if family.noisy:
                noise = max(float(np.mean(np.abs(unseen * fresh.pearson))), LEAST_NOISE)
            fresh = replace(fresh, clusters=clusters)
        parabola = fresh
    return found


def penalised_roots(grams: Floats, lam: Floats, precision: np.dtype) -> tuple[Floats, Floats]:
    """λ for each row of theta, raised to where it outweighs rounding, and the roots with it."""
    diagonal, floor = np.arange(grams.shape[1]), 40 * float(np.finfo(precision).eps)
    sizes = grams[:, diagonal, diagonal]
    while True:
        penalties = np.maximum(np.append(0, lam), floor * sizes.max(axis=0))
        curvature = grams.copy()
        curvature[:, diagonal, diagonal] = sizes + penalties
        try:
            return penalties, inverse_root(curvature)
        except np.linalg.LinAlgError:
            if (floor := floor * 30) > 1:
                raise


def _stepped(
    objective: Objective,
    theta: Floats,
    scores: Floats,
    step: Floats,
    roots: Floats,
    parabola: Parabola,
    noise: float,
) -> tuple[Floats, Floats]:
    """As much of the step as lowers the cost."""
    family, X, y, m = objective.family, objective.X, objective.y, objective.m
    shift, lam = times(X, step), objective.penalties * m
    if family is SQUARED:
        return theta + step, scores + shift
    # Weighing clusters down moves the answer off the cost's own minimum, so some rise is allowed.
    slack = noise / 4 if parabola.clusters else 1e-12
    for left in range(CLASS_CORRECTIONS if family.outputs > 1 else 0, -1, -1):
        share = 1.0
        if family.outputs > 1:  # each class stepped as if the others stood still
            p = family.predict(scores)
            bend = np.vdot(p * shift, shift) - ((p * shift).sum(axis=1) ** 2).sum()
            fall = np.vdot(parabola.pulls, shift) - np.vdot(lam * theta, step)
            share = min(float(fall / (bend + np.vdot(lam * step, step) + 1e-300)), 1.0)
        ceiling = objective.loss(scores) + objective.penalty(theta) + slack
        while share > 1e-3 and not (
            objective.loss(scores + share * shift) + objective.penalty(theta + share * step)
            <= ceiling
        ):
            share /= 2
        theta, scores = theta + share * step, scores + share * shift
        if left:
            parabola = Parabola.at(family, scores, y, parabola.clusters)
            step = solved(roots, times(X.T, parabola.pulls) - lam * theta)
            shift = times(X, step)
    return theta, scores
