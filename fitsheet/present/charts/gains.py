"""Acting on the likeliest rows first: the hits that it finds, and the profit."""

import numpy as np

from fitsheet.evaluate.gains import Gains
from fitsheet.present.charts import base
from fitsheet.present.charts.base import Chart
from fitsheet.present.charts.predictions import MARK
from fitsheet.words import percent, quoted


def gains_charts(
    gains: Gains, positive: str, threshold: float, stakes: tuple[float, float] | None
) -> list[Chart]:
    acted = gains.reaching(threshold)
    counts = np.unique(np.r_[np.linspace(0, gains.rows, 201).round().astype(int), acted])
    shares, found = np.arange(gains.rows + 1) / gains.rows, gains.hits / max(gains.hits[-1], 1)
    across = base.axis("Rows acted on, likeliest first", tickformat=".0%", hoverformat=".0%")

    def traces(heights: np.ndarray) -> list[base.Trace]:
        return [
            base.line(shares[counts], heights[counts], "By the model", base.FIT),
            base.line([0, 1], heights[[0, -1]], "At random", base.MUTED, "dot", 1.5),
            base.points(
                shares[[acted]], heights[[acted]], f"Chance of {percent(threshold)} or more", MARK
            ),
        ]

    upward = base.axis(f"Of every {quoted(positive)}, found", tickformat=".0%", hoverformat=".0%")
    alt = f"The share of all {quoted(positive)} that is found, against the share of rows acted on."
    charts = [
        Chart(traces(found), {"xaxis": across, "yaxis": upward}, alt, "Hits found (gains chart)")
    ]
    if stakes:
        upward = base.axis(f"Profit from {gains.rows:,} rows", zeroline=True, hoverformat=",.0f")
        alt = "The profit against the share of rows acted on."
        charts.append(
            Chart(traces(gains.profits(*stakes)), {"xaxis": across, "yaxis": upward}, alt, "Profit")
        )
    return charts
