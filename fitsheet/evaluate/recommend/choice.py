"""The whole recipe, from training rows to a fitted model."""

from dataclasses import dataclass, replace

from fitsheet.data.dataset import Dataset
from fitsheet.data.shapes import SHAPES, Shape, obstacle
from fitsheet.data.values import Numbers
from fitsheet.evaluate.recommend.draft import NO_PENALTY, Block, within
from fitsheet.evaluate.recommend.finish import finished
from fitsheet.evaluate.recommend.sampling import learn_sample
from fitsheet.evaluate.recommend.scales import Scale, plain_scale, without_chance_floor
from fitsheet.evaluate.recommend.search import Kept, bases_of, curve_blocks, does_time_bend, search
from fitsheet.evaluate.recommend.trendlines import best_shape, fit_trendline
from fitsheet.model.known_inputs import Span
from fitsheet.model.predictor import Predictor
from fitsheet.progress import Progress, no_progress
from mlcore.types import Floats, Ints

SETTLED_FROM_ROWS = 3_000
SPARE_SHARE = 0.05  # of its penalty's variance, at which a dropped curve returns


@dataclass(frozen=True, eq=False)
class Choice:
    shape: Shape
    predictor: Predictor
    freedom: float  # how many weights the fit is worth, for each output
    scale: Scale
    blocks: tuple[Block, ...]
    spare: tuple[Block, ...]  # curves that were tried and not needed
    noise: float
    correlation: float  # of rows in one group or stretch of time, as the fit took it
    weights: Floats  # on the scale's own terms, from which a refit starts
    kept: Kept | None  # where the rows were many

    def flexed(self, dataset: Dataset, rows: Ints, flexibility: float) -> Predictor:
        """The same terms on these rows, with every penalty divided by `flexibility`.

        Above 1, the curves that were not needed come back as well.
        """
        sample = learn_sample(dataset, rows, self.predictor.design.known)
        blocks = [
            replace(block, variance=min(block.variance * flexibility, NO_PENALTY))
            if block.kind != "free" or flexibility >= 1
            else replace(block, variance=flexibility / (1 - flexibility))
            for block in self.blocks
        ]
        if flexibility > 1:
            least, more = self.noise / len(rows), SPARE_SHARE * (flexibility - 1)
            blocks += [replace(b, variance=max(b.variance, least) * more) for b in self.spare]
        blocks = within(sample.most_columns, blocks)
        whole = [block.term for block in blocks[: len(self.blocks)]] == [
            b.term for b in self.blocks
        ]
        start = self.weights if whole and self.kept else None
        draft = sample.held(self.scale, blocks, self.noise, start)
        return finished(dataset, rows, draft, with_ranges=False)


def choose(
    dataset: Dataset,
    rows: Ints,
    shape: Shape | None = None,
    progress: Progress = no_progress,
    with_ranges: bool = False,
    earlier: Kept | None = None,
) -> Choice:
    """Everything is learned from `rows`. `shape` insists on one, where there is one numeric input."""
    sample = learn_sample(dataset, rows)
    plain = plain_scale(dataset.target, dataset.y[rows])
    bases = bases_of(sample)
    allowed = [each for each, reason in obstacles(dataset).items() if bases and not reason]
    if allowed and shape is not None and shape != "flexible":
        span, spare = bases[0].known, curve_blocks(bases[0])
        assert isinstance(span, Span)
        draft = fit_trendline(sample, plain, span, shape)
    else:
        time_bends = does_time_bend(dataset, rows, plain)
        found = search(sample, plain, bases, time_bends, progress, earlier)
        progress(0.9)
        draft, spare = found.flexible, list(found.spare)
        if not allowed:
            draft = found.best
            shape = "straight" if draft is found.straight else "flexible"
        elif shape is None:
            shape, draft = best_shape(draft, plain, bases[0], allowed)
    draft = draft.pruned()
    draft = replace(draft, scale=without_chance_floor(draft.scale, sample.y, draft.unseen_loss))
    predictor = finished(dataset, rows, draft, with_ranges, shape != "flexible")
    used = {block.term for block in draft.blocks}
    kept = Kept(draft.scale.outcome.kind, frozenset(block.kind for block in draft.blocks))
    return Choice(
        shape,
        predictor,
        1 + float(draft.fit.freedom.sum()) / dataset.target.outputs,
        draft.scale,
        draft.blocks,
        tuple(block for block in spare if block.term not in used),
        draft.fit.noise,
        clusters.correlation if (clusters := draft.fit.parabola.clusters) else 0.0,
        draft.fit.theta,
        kept if draft.worth >= SETTLED_FROM_ROWS and not allowed else None,
    )


def obstacles(dataset: Dataset) -> dict[Shape, str]:
    """Why each shape cannot be had, or "". Empty unless one number predicts another."""
    (x, *others), rows = dataset.values.values(), dataset.used
    if others or dataset.target.classes or not isinstance(x, Numbers):
        return {}
    return {shape: obstacle(shape, x.array[rows], dataset.y[rows]) for shape in SHAPES}
