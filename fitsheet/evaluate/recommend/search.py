"""From straight lines to curves to interactions, keeping each step only if it does better."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fitsheet.data.dataset import Dataset
from fitsheet.data.split import thin
from fitsheet.evaluate.recommend.bases import Basis
from fitsheet.evaluate.recommend.draft import PULLS, Block, Draft, Kind, Sample, width, within
from fitsheet.evaluate.recommend.interactions import with_interactions
from fitsheet.evaluate.recommend.sampling import learn_sample
from fitsheet.evaluate.recommend.scales import Scale, curved_scales
from fitsheet.model.design import Design
from fitsheet.model.known_inputs import Span
from fitsheet.model.terms.lookups import Lookup, Lookups
from fitsheet.model.terms.polynomial import Polynomial
from fitsheet.progress import Progress
from mlcore.screening import block_strength
from mlcore.splits import hold_out_latest
from mlcore.types import Ints

BEND_COLUMNS = 260  # with more, only the bends that the errors call for most are tried
ADDITIVE_SHARE = 0.7  # of the columns; the rest are left for interactions
# Among more inputs, some new row is sure to hold a wild value, so their lines level off.
MOST_ENDLESS_LINES = 20
TRIAL_ROWS, FEWEST_TRIAL_ROWS, TIME_MUST_SAVE = 3_000, 24, 0.1
PLAIN_FAVOUR = 0.005  # inputs add up, unless another scale misses by this much less
CURVES_MUST_SAVE = 0.004  # of the loss, for a model with no equation to read


@dataclass(frozen=True)
class Kept:
    """What a search on many rows found of use. A few more rows will not change that."""

    outcome: str  # its kind
    kinds: frozenset[Kind]


@dataclass(frozen=True, eq=False)
class Search:
    straight: Draft
    flexible: Draft
    spare: tuple[Block, ...]  # every input's curve, whether or not it was of use

    @property
    def best(self) -> Draft:
        better = self.flexible.beats(self.straight, CURVES_MUST_SAVE)
        return self.flexible if better else self.straight


def search(
    sample: Sample,
    plain: Scale,
    bases: Sequence[Basis],
    time_bends: bool,
    progress: Progress,
    earlier: Kept | None = None,
) -> Search:
    room = int(ADDITIVE_SHARE * sample.most_columns)
    readable = sum(isinstance(basis.known, Span) for basis in bases) <= MOST_ENDLESS_LINES
    lines = [_straight(basis) if readable else curve_blocks(basis)[0] for basis in bases]
    if width(lines) > room:
        lines = _called_for(sample.fit(plain, []), lines, room * 3 // 4)
    straight = sample.fit(plain, lines)
    progress(0.15)
    blocks = _curves(straight, bases, room)
    blocks = blocks if time_bends else _straight_in_time(blocks, sample)
    first, rivals = plain, curved_scales(plain, sample.y)
    if earlier:
        first, rivals = next((s for s in rivals if s.outcome.kind == earlier.outcome), plain), []
    flexible = sample.fit(first, blocks)
    spare, favour = flexible.blocks, PLAIN_FAVOUR
    for scale in rivals:
        rival = sample.fit(scale, blocks)
        if rival.unseen_loss < flexible.unseen_loss * (1 - favour):
            flexible, spare, favour = rival, rival.blocks, 0
    progress(0.5)
    if flexible.scale is not plain:
        rival = sample.fit(flexible.scale, lines)
        straight = rival if rival.beats(straight) else straight
    timeless = [basis for basis in bases if basis.known.source != sample.clock]
    kinds = earlier.kinds if earlier else PULLS
    return Search(straight, with_interactions(flexible, timeless, kinds), spare)


def does_time_bend(dataset: Dataset, rows: Ints, plain: Scale) -> bool:
    """Whether a bend along the dates helps on later rows.

    It follows a change of level, but it also soaks up seasons that other inputs would foretell.
    """
    if dataset.times is None or dataset.split.latest not in dataset.values:
        return True
    rows = thin(rows, TRIAL_ROWS)
    if len(rows) < FEWEST_TRIAL_ROWS or not np.ptp(dataset.times[rows]):
        return False
    later = hold_out_latest(dataset.times[rows], 0.25)
    sample, tested = learn_sample(dataset, rows[~later]), rows[later]
    blocks = within(
        sample.most_columns, [b for each in bases_of(sample) for b in curve_blocks(each)]
    )

    def loss(blocks: list[Block]) -> float:
        design = Design(sample.known, tuple(block.term for block in blocks))
        theta = plain.weights(sample.fit(plain, blocks).fit.theta)
        return plain.outcome.mean_loss(
            design.scores(dataset.values, tested, theta), dataset.y[tested]
        )

    return loss(blocks) < (1 - TIME_MUST_SAVE) * loss(_straight_in_time(blocks, sample))


def bases_of(sample: Sample) -> list[Basis]:
    return [basis for known in sample.known if (basis := Basis.learn(known, sample.rows))]


def _straight_in_time(blocks: Sequence[Block], sample: Sample) -> list[Block]:
    return [block for block in blocks if (block.kind, block.inputs) != ("bend", (sample.clock,))]


def _block(kind: Kind, basis: Basis, lookup: Lookup) -> Block:
    return Block(kind, Lookups(basis.name, (lookup,)))


def _straight(basis: Basis) -> Block:
    if isinstance(span := basis.known, Span):
        return Block("line", straight_line(span))
    return _block("line" if basis.levels.table.shape[1] == 1 else "levels", basis, basis.levels)


def straight_line(span: Span) -> Polynomial:
    return Polynomial((span,), (), True, np.array([span.mean]), np.array([span.sigma]))


def curve_blocks(basis: Basis) -> list[Block]:
    """A number's line levels off beyond the rows, and is joined by its logarithm and a bend."""
    if not isinstance(basis.known, Span):
        return [_straight(basis)]
    parts: list[tuple[Kind, Lookup | None]]
    parts = [("line", basis.line), ("line", basis.logarithm), ("bend", basis.bend)]
    return [_block(kind, basis, lookup) for kind, lookup in parts if lookup]


def _curves(straight: Draft, bases: Sequence[Basis], room: int) -> list[Block]:
    kept = {block.inputs[0] for block in straight.blocks}
    every = [block for b in bases if b.known.source in kept for block in curve_blocks(b)]
    blocks = [block for block in every if block.kind != "bend"]
    bends = [block for block in every if block.kind == "bend"]
    blocks = within(room, blocks)
    if width(bends) > (room := min(room - width(blocks), BEND_COLUMNS)):
        bends = _called_for(straight, bends, room)
    return [*blocks, *bends]


def _called_for(draft: Draft, blocks: Sequence[Block], room: int) -> list[Block]:
    """The blocks that the draft's errors call for most, in their own order."""
    own = {b.inputs: s for b, s in zip(draft.blocks, draft.strengths.tolist(), strict=True)}

    def call(block: Block) -> float:
        # An input that matters is the likelier to bend.
        strength = block_strength(draft.fit, draft.sample.columns(block.term))
        return strength + float(np.log1p(own.get(block.inputs, 0))) / 2

    kept = set(within(room, sorted(blocks, key=call, reverse=True)))
    return [block for block in blocks if block in kept]
