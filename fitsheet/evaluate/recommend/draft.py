"""A model in the making: blocks of columns, fitted together on a sample of the training rows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from fitsheet.data.inputs import Input
from fitsheet.evaluate.recommend.scales import Scale
from fitsheet.model.known_inputs import Known, Rows
from fitsheet.model.terms.lookups import Lookups
from fitsheet.model.terms.term import Term
from mlcore.clusters import Clusters
from mlcore.curvature import times
from mlcore.evidence import Posterior, Prior, settle
from mlcore.types import Floats, Ints, Targets

Kind = Literal["free", "line", "bend", "levels", "product", "pair", "corner"]
# How hard each block's penalty is pulled towards those of its kind. Free blocks have none.
PULLS: dict[Kind, float] = {
    "free": np.inf,
    "line": 3,
    "bend": 4,
    "levels": 2,
    "product": 6,
    "pair": 0.5,
    "corner": 0.5,
}
NO_PENALTY = 1e12  # as a variance
FIRST_STEPS, LATER_STEPS = 6, 3
USELESS = 0.1  # a block that moves the fit by less than this χ² is dropped
MOST_FREEDOM = 0.8  # as a share of the rows
ROWS_TO_WIN = 4  # more terms must save as much loss as this many average rows have...
ROWS_PER_BLOCK = 0.6  # ...and this many more for each block, since each had its penalty tuned


@dataclass(frozen=True, eq=False)
class Block:
    """A term whose weights share one penalty."""

    kind: Kind
    term: Term
    variance: float = 0.0  # τ, once there is a guess at it

    @property
    def inputs(self) -> tuple[Input, ...]:
        return self.term.behind[0]


@dataclass(frozen=True, eq=False)
class Sample:
    known: tuple[Known, ...]
    rows: Rows
    y: Targets
    clusters: Clusters | None
    precision: np.dtype
    most_columns: int
    clock: Input | None = None  # the input that orders the rows in time

    @cached_property
    def _written(self) -> dict[Term, Floats]:
        return {}

    def columns(self, term: Term) -> Floats:
        if term not in self._written:
            precision = self.precision if isinstance(term, Lookups) else float
            out = np.empty((len(self.y), term.width), precision, order="F")
            term.write(self.rows, out)
            self._written[term] = out.astype(self.precision, copy=False)
        return self._written[term]

    def matrix(self, blocks: Sequence[Block]) -> Floats:
        ones = np.ones((1, len(self.y)), self.precision)
        return np.concatenate([ones, *(self.columns(block.term).T for block in blocks)]).T

    def fit(self, scale: Scale, blocks: Sequence[Block], steps: int = FIRST_STEPS) -> "Draft":
        theta = np.zeros((1 + width(blocks), scale.family.outputs))
        theta[0] = scale.start(self.y)
        # At first the blocks share the variance that the scores are likely to have.
        spread = min(float(scale.target(self.y).var()), 2) if scale.family.noisy else 4.0
        guess = (spread or 1) / max(len(blocks), 1)
        blocks = [replace(block, variance=block.variance or guess) for block in blocks]
        return self.refit(scale, blocks, theta, steps, None, self.clusters)

    def held(
        self, scale: Scale, blocks: Sequence[Block], noise: float, start: Floats | None
    ) -> "Draft":
        """With the penalties as they are. `start` holds weights for the first blocks."""
        theta = np.zeros((1 + width(blocks), scale.family.outputs))
        start = scale.start(self.y)[None] if start is None else start
        theta[: len(start)] = start
        return self.refit(scale, blocks, theta, 2 * FIRST_STEPS, noise, self.clusters, True)

    def refit(
        self,
        scale: Scale,
        blocks: Sequence[Block],
        theta: Floats,
        steps: int,
        noise: float | None,
        clusters: Clusters | None,
        hold_penalties: bool = False,
    ) -> "Draft":
        kinds = list(PULLS)
        prior = Prior(
            owners(blocks),
            np.array([block.variance for block in blocks]),
            np.array([kinds.index(block.kind) for block in blocks], dtype=np.intp),
            np.array([np.inf if hold_penalties else PULLS[block.kind] for block in blocks]),
        )
        X, y = self.matrix(blocks), scale.target(self.y)
        fit = settle(scale.family, X, y, prior, theta, steps, noise, clusters)
        settled = zip(blocks, fit.prior.variances.tolist(), strict=True)
        return Draft(self, scale, tuple(Block(b.kind, b.term, v) for b, v in settled), fit)


@dataclass(frozen=True, eq=False)
class Draft:
    sample: Sample
    scale: Scale
    blocks: tuple[Block, ...]
    fit: Posterior

    @cached_property
    def weights(self) -> list[Floats]:
        """Of each block."""
        ends = np.cumsum([1, *(block.term.width for block in self.blocks)])
        return np.split(self.fit.theta, ends)[1:-1]

    @cached_property
    def strengths(self) -> Floats:
        """How far each block moves the fit, as a χ²."""
        bends, found = self.fit.parabola.bends, []
        for block, weights in zip(self.blocks, self.weights, strict=True):
            part = times(self.sample.columns(block.term), weights)
            found.append(np.vdot(part * bends, part))
        return np.array(found) / self.fit.noise

    @cached_property
    def unseen_scores(self) -> Floats:
        return self.scale.scores(self.fit.unseen_scores)

    @cached_property
    def unseen_losses(self) -> Floats:
        """For a number the size of the miss, whose square a few rows would decide."""
        losses = self.scale.outcome.losses(self.unseen_scores[:, None], self.sample.y)[:, 0]
        return np.sqrt(losses) if self.scale.family.noisy else losses

    @property
    def unseen_loss(self) -> float:
        """Raised as the fit nears a weight for each row: its penalties have then seen too much."""
        used = float(self.fit.freedom.sum()) / self.fit.scores.size
        room = 1 - (used / MOST_FREEDOM) ** 4
        return float(self.unseen_losses.mean()) / room if room > 0 else math.inf

    @property
    def worth(self) -> float:
        """The rows, counted as independent ones."""
        clusters = self.fit.parabola.clusters
        return clusters.worth if clusters else len(self.sample.y)

    def beats(self, simpler: "Draft", share: float = 0.0) -> bool:
        """On rows left out, by more than luck would give, and by at least this share."""
        rows = ROWS_TO_WIN + ROWS_PER_BLOCK * max(len(self.useful()) - len(simpler.useful()), 0)
        saved = max(rows / simpler.worth, share) / (2 if self.scale.family.noisy else 1)
        return self.unseen_loss < simpler.unseen_loss * math.exp(-saved) - self._rounding

    @property
    def _rounding(self) -> float:
        return 1e-5 * float(self.sample.y.std())

    def useful(self) -> list[int]:
        free = np.array([block.kind == "free" for block in self.blocks], dtype=bool)
        return np.flatnonzero(free | (self.strengths > USELESS)).tolist()

    def grown(self, more: Sequence[Block], steps: int = LATER_STEPS) -> "Draft":
        """Without its useless blocks, and with as many more as there is room for."""
        kept = self.useful()
        blocks = within(self.sample.most_columns, [*(self.blocks[at] for at in kept), *more])
        theta = np.zeros((1 + width(blocks), self.scale.family.outputs))
        known = np.vstack([self.fit.theta[:1], *(self.weights[at] for at in kept)])
        theta[: len(known)] = known
        noise, clusters = self.fit.noise, self.fit.parabola.clusters
        return self.sample.refit(self.scale, blocks, theta, steps or LATER_STEPS, noise, clusters)

    def pruned(self) -> "Draft":
        return self if len(self.useful()) == len(self.blocks) else self.grown([], 1)

    def tried(self, more: Sequence[Block], share: float) -> "Draft":
        """With these blocks, if that does better on rows left out."""
        room = self.sample.most_columns - width([self.blocks[at] for at in self.useful()])
        if not within(room, more):
            return self
        larger = self.grown(more)
        return larger if larger.beats(self, share) else self


def width(blocks: Sequence[Block]) -> int:
    return sum(block.term.width for block in blocks)


def owners(blocks: Sequence[Block]) -> Ints:
    return np.arange(len(blocks)).repeat([block.term.width for block in blocks])


def within(columns: int, blocks: Sequence[Block]) -> list[Block]:
    """The earliest blocks that fit."""
    kept = []
    for block in blocks:
        if block.term.width <= columns:
            kept.append(block)
            columns -= block.term.width
    return kept
