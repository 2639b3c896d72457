"""The user's own columns before and after scaling."""

import numpy as np

from fitsheet.data.dataset import Dataset
from fitsheet.data.spec import Spec
from fitsheet.data.split import thin
from fitsheet.data.values import Numbers
from fitsheet.model.fit import learn_design
from fitsheet.model.known_inputs import Rows
from fitsheet.model.what_if import SAMPLE_ROWS
from fitsheet.present.charts import base
from fitsheet.present.charts.base import Chart
from fitsheet.words import named
from mlcore.types import Floats

MOST_COLUMNS = 8


def scaling_charts(dataset: Dataset, spec: Spec) -> list[Chart]:
    numeric = [item for item, values in dataset.values.items() if isinstance(values, Numbers)]
    if not numeric:
        return []
    shown = {item: dataset.values[item] for item in numeric[:MOST_COLUMNS]}
    design, _ = learn_design(shown, dataset.train, Spec(spec.target), spec.scaling)
    rows = Rows(shown, thin(dataset.train, SAMPLE_ROWS))
    after = design.apply(shown, rows.positions)[:, 1:]
    names = [str(item) for item in shown]
    caption = f"The first {len(shown)} of {len(numeric)} numeric inputs." * (
        len(shown) < len(numeric)
    )
    before = np.column_stack([rows.number(span) for span in design.spans])
    return [_boxes(before, names, "Before", caption), _boxes(after, names, "After", "")]


def _boxes(columns: Floats, names: list[str], title: str, caption: str) -> Chart:
    parts = ("lowerfence", "q1", "median", "q3", "upperfence")
    summary = dict(zip(parts, np.quantile(columns, [0, 0.25, 0.5, 0.75, 1], axis=0), strict=True))
    boxes = {
        "type": "box",
        "orientation": "h",
        "y": list(range(len(names))),
        "marker": {"color": base.TRAIN},
    }
    layout = {
        "xaxis": base.axis("Value: lowest, middle half, highest"),
        "yaxis": base.named_ticks(names, 22) | {"range": [len(names) - 0.5, -0.5]},
        "showlegend": False,
    }
    alt = f"{title} scaling, {named(names)} span {columns.min():.3g} to {columns.max():.3g}."
    return Chart([boxes | summary | {"hoverinfo": "x"}], layout, alt, title, caption)
