"""The trade-off that a threshold makes: the ROC curve."""

import numpy as np

from fitsheet.present.charts import base
from fitsheet.present.charts.base import Chart
from fitsheet.words import percent, quoted
from mlcore.metrics import rates_above
from mlcore.types import Floats, Mask


def roc_chart(
    is_positive: Mask, chances: Floats, threshold: float, classes: tuple[str, ...]
) -> Chart:
    cuts = np.unique(
        np.append(np.quantile(chances, np.linspace(0, 1, 300), method="lower"), [threshold, 2])
    )
    false_alarms, found = rates_above(is_positive, chances, cuts)
    here = slice(at := int(np.searchsorted(cuts, threshold)), at + 1)
    marker = {"symbol": "circle", "size": 13, "color": base.DESCENT}
    data = [
        base.line([0, 1], [0, 1], "Guessing", base.MUTED, "dot", 1.5),
        base.line(false_alarms, found, "The model", base.FIT),
        base.points(false_alarms[here], found[here], f"Threshold {percent(threshold)}", marker),
    ]
    shares = {"tickformat": ".0%", "range": [-0.03, 1.03]}
    layout = {
        "xaxis": base.axis(f"{quoted(classes[0])} mistaken for {quoted(classes[1])}", **shares),
        "yaxis": base.axis(f"{quoted(classes[1])} found", **shares),
    }
    alt = (
        f"At this threshold {percent(found[at])} of {quoted(classes[1])} are found, and "
        f"{percent(false_alarms[at])} of {quoted(classes[0])} are mistaken for it."
    )
    return Chart(data, layout, alt, "Every threshold at once (ROC curve)")
