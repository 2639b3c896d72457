"""How a numeric model errs, and how weights that are set by hand do."""

import numpy as np

from fitsheet.data.split import thin
from fitsheet.evaluate.assessment import Scored
from fitsheet.model.design import Design
from fitsheet.present.charts import base
from fitsheet.present.charts.base import MOST_POINTS, Chart, Trace
from fitsheet.present.charts.scenes import Scene
from fitsheet.words import quoted
from mlcore.types import Floats

MOST_STICKS = 150


def error_charts(run: Scored) -> list[Chart]:
    dataset, name = run.dataset, run.dataset.target.name
    total = len(dataset.train) + len(dataset.holdout)
    against, misses = [], []
    for rows, scores, label, marker in (
        (dataset.train, run.train_scores, "Training", base.TRAIN_MARKER),
        (dataset.holdout, run.holdout_scores, "Held out", base.UNSEEN_MARKER),
    ):
        if len(drawn := thin(np.arange(len(rows)), round(MOST_POINTS * len(rows) / total))):
            predicted, actual = run.model.outcome.to_units(scores[drawn, 0]), dataset.y[rows[drawn]]
            numbers = dataset.table.frame.index[rows[drawn]]
            against.append(base.points(predicted, actual, label, marker, numbers))
            misses.append(base.points(predicted, actual - predicted, label, marker, numbers))
    span = base.padded(np.concatenate([trace["y"] for trace in against]))
    caption = base.thinned_caption(sum(len(trace["y"]) for trace in against), total)
    units = base.units(dataset.target.column.percent)
    across = base.value_axis(dataset.target.column, f"Predicted {name}")
    return [
        Chart(
            [*against, base.line(span, span, "Perfect", base.MUTED, "dot", 1.5)],
            {
                "xaxis": across | {"range": span},
                "yaxis": base.value_axis(dataset.target.column, f"Actual {name}", range=span),
            },
            f"Actual against predicted {quoted(name)}; points on the diagonal are predicted exactly.",
            "Predicted against actual",
            caption,
        ),
        Chart(
            misses,
            {
                "xaxis": across,
                "yaxis": base.axis("Actual − predicted", **units),
                "shapes": [base.level(0, "")],
            },
            f"Each row's miss against its predicted {quoted(name)}.",
            "The misses (residuals)",
        ),
    ]


def hand_chart(scene: Scene, run: Scored, design: Design, theta: Floats) -> Chart:
    """The fit that these weights give, with a stick from each point to it."""
    still = scene.chart(run, with_band=False)
    layers = scene.layers(run.model.outcome, scene.matrix(design) @ theta)
    extra: list[Trace] = scene.fit_traces(
        layers, "Your choice", base.UNSEEN, run.model.threshold, True
    )
    if not scene.target.classes and len(scene.axes[0].at):
        dots = next(trace for trace in still.data if trace.get("name") == "Training")
        step = len(dots["x"]) // MOST_STICKS + 1
        x, y = dots["x"][::step], dots["y"][::step]
        ends = np.column_stack([y, np.interp(x, scene.axes[0].at, layers[0]), y * np.nan])
        extra.insert(
            0,
            base.line(
                x.repeat(3), ends.ravel(), "Its errors", base.tint(base.UNSEEN, 0.5), width=1
            ),
        )
    return Chart(
        still.data + base.as_fit(extra),
        still.layout,
        "The fit for the weights you chose.",
        "Your fit",
    )
