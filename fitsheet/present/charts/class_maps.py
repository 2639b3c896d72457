"""Classes over two axes: the region of each, and the borders between them."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.special import logit

from fitsheet.present.charts import base
from fitsheet.present.charts.base import Trace, class_colour
from fitsheet.present.charts.grids import Axis
from mlcore.families import sigmoid
from mlcore.types import Floats

SHADED_SCORES = 5  # the shading is full at ±5, a chance of over 99%


def leads(scores: Floats) -> Floats:
    """A layer for each class, with its lead over its best rival. Two classes need only one."""
    if scores.shape[1] == 1:
        return scores.T
    second, first = np.sort(scores, axis=1)[:, -2:].T
    return np.asarray(np.where(first == scores.T, first - second, scores.T - first))


def borders(
    axes: Sequence[Axis], layers: Floats, threshold: float, name: str, pen: Mapping[str, object]
) -> list[Trace]:
    edge = _log_odds(threshold) if len(layers) == 1 else 0
    contours = {"coloring": "none", "start": edge, "end": edge, "size": 1}
    return [
        _surface(axes, layer, "contour")
        | {"contours": contours, "line": pen, "name": name, "showlegend": k == 0}
        for k, layer in enumerate(layers)
    ]


def shading(axes: Sequence[Axis], layers: Floats, threshold: float) -> list[Trace]:
    if len(layers) > 1:
        return [
            _surface(axes, layer, "contour")
            | {
                "contours": {"type": "constraint", "operation": "<", "value": 0},
                "fillcolor": base.tint(class_colour(k), 0.16),
                "line": {"width": 0},
                "showlegend": False,
            }
            for k, layer in enumerate(layers)
        ]
    stops = np.linspace(0, 1, 21)
    leans = 2 * sigmoid((2 * stops - 1) * SHADED_SCORES) - 1
    scale = [
        [stop, base.tint(class_colour(int(lean > 0)), 0.28 * abs(lean))]
        for stop, lean in zip(stops.tolist(), leans.tolist(), strict=True)
    ]
    edge = _log_odds(threshold)
    limits = {"zmin": edge - SHADED_SCORES, "zmax": edge + SHADED_SCORES, "zsmooth": "fast"}
    return [_surface(axes, layers[0], "heatmap") | limits | {"colorscale": scale}]


def _surface(axes: Sequence[Axis], layer: Floats, kind: str) -> Trace:
    across, up = (axis.at for axis in axes)
    z = layer.reshape(len(up), len(across))
    return {"type": kind, "x": across, "y": up, "z": z, "showscale": False, "hoverinfo": "skip"}


def _log_odds(chance: float) -> float:
    return float(logit(np.clip(chance, 1e-6, 1 - 1e-6)))
