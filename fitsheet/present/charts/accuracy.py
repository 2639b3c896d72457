"""What was predicted against what happened, on rows that the model had not seen."""

import numpy as np

from fitsheet.data.split import thin
from fitsheet.evaluate.assessment import Scored
from fitsheet.evaluate.cross_validation import Unseen
from fitsheet.model.outcomes.classes import Classes
from fitsheet.present.charts import base
from fitsheet.present.charts.base import MOST_POINTS, Chart
from fitsheet.present.sentences.effects import chance_name
from fitsheet.words import count, percent, quoted
from mlcore.types import Floats, Mask

MOST_BANDS, ROWS_PER_BAND, MOST_NUMBERED_CLASSES = 10, 8, 8


def accuracy_chart(run: Scored, unseen: Unseen) -> Chart:
    outcome, y = run.model.outcome, run.dataset.y[unseen.rows]
    target, predicted = outcome.target, outcome.to_units(unseen.scores)
    title = f"Predicted and actual, on {count(len(y), 'unseen row')}"
    if len(target.classes) == 2:
        return _by_chance(predicted[:, 0], y == 1, chance_name(target), title)
    if isinstance(outcome, Classes):
        counts = outcome.counts(unseen.scores, y, 0.5)
        return _by_class(counts.astype(float), target.classes, title)
    drawn = thin(np.arange(len(y)), MOST_POINTS)
    numbers = run.dataset.table.frame.index[unseen.rows[drawn]]
    span = base.padded([*y[drawn], *predicted[drawn, 0]])
    marker = base.UNSEEN_MARKER | {"size": 5 if len(drawn) > 200 else 7, "line": {"width": 1.1}}
    return Chart(
        [
            base.points(predicted[drawn, 0], y[drawn], "", marker, numbers),
            base.line(span, span, "", base.MUTED, "dot", 1.5),
        ],
        {
            "xaxis": base.value_axis(target.column, f"Predicted {target.name}", range=span),
            "yaxis": base.value_axis(target.column, "Actual", range=span),
        },
        f"Actual against predicted {quoted(target.name)}; points on the diagonal are exact.",
        title,
    )


def _by_chance(chances: Floats, happened: Mask, positive: str, title: str) -> Chart:
    bands = min(max(len(chances) // ROWS_PER_BAND, 2), MOST_BANDS, len(chances))
    parts = np.array_split(np.argsort(-chances, kind="stable"), bands)
    said, actual = ([float(each[part].mean()) for part in parts] for each in (chances, happened))
    x = list(range(1, bands + 1))
    bars = {"type": "bar", "x": x, "y": actual, "name": "Actual share", "hoverinfo": "y+name"}
    return Chart(
        [
            bars | {"marker": {"color": base.tint(base.UNSEEN, 0.6)}},
            base.line(x, said, "Predicted chance", base.FIT) | {"mode": "lines+markers"},
        ],
        {
            "xaxis": base.axis(f"Rows in {bands} groups, likeliest first", tickvals=x),
            "yaxis": base.axis(
                f"Share of {quoted(positive)}", tickformat=".0%", rangemode="tozero"
            ),
            "shapes": [base.level(float(happened.mean()), "All rows")],
        },
        f"The share of {quoted(positive)}, from the likeliest rows to the least likely: "
        f"{', '.join(map(percent, actual))}.",
        title,
    )


def _by_class(counts: Floats, classes: tuple[str, ...], title: str) -> Chart:
    ticks = base.named_ticks(classes, 14) | {"showgrid": False}
    cells = {
        "type": "heatmap",
        "z": counts / np.maximum(counts.sum(axis=1, keepdims=True), 1),
        "text": counts.astype(int).tolist(),
        "hovertemplate": "%{text} rows<extra></extra>",
        "colorscale": [[0, base.tint(base.UNSEEN, 0.04)], [1, base.tint(base.UNSEEN, 0.6)]],
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
    }
    figures = [
        {"x": called, "y": actual, "text": f"{size:,.0f}", "showarrow": False}
        for (actual, called), size in np.ndenumerate(counts)
        if size and len(classes) <= MOST_NUMBERED_CLASSES
    ]
    return Chart(
        [cells],
        {
            "annotations": figures,
            "xaxis": base.axis("Predicted", **ticks),
            "yaxis": base.axis("Actual", autorange="reversed", **ticks),
        },
        f"Counts of actual against predicted; {counts.trace():,.0f} of {counts.sum():,.0f} agree.",
        title,
    )
