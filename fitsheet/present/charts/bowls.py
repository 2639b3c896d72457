"""The cost over two parameters, as contours and as a bowl, with descent's real path."""

import numpy as np

from fitsheet.present.charts import base
from fitsheet.present.charts.base import DESCENT, FIT, TRAIN, Chart, literal
from fitsheet.teach.cost_surface import CostSurface, Pair, Surface
from fitsheet.teach.descent import Recording
from mlcore.types import Floats

_SHADES = [[0, base.tint(TRAIN, 0.5)], [1, base.tint(TRAIN, 0.02)]]


def _path(recording: Recording, pair: Pair) -> Floats:
    return np.array([step.theta.flat[list(pair)] for _, step in recording.kept]).T


def _caption(land: CostSurface) -> str:
    others = "The other parameters stay at their best values. " * (land.minimum.size > 2)
    return (others + "Drawn from a sample of the rows." * land.sampled).strip()


def contour_chart(
    land: CostSurface,
    pair: Pair,
    surface: Surface,
    recording: Recording | None,
    title: str = "Seen from above",
    picked: tuple[float, float] | None = None,
) -> Chart:
    across, up, costs = surface
    best = land.minimum.flat[list(pair)]
    # The root of the rise gives evenly spaced rings, where the cost itself would crowd the rim.
    rings = {"type": "contour", "x": across, "y": up, "z": np.sqrt(costs - costs.min())}
    rings |= {
        "colorscale": _SHADES,
        "showscale": False,
        "ncontours": 16,
        "contours": {"coloring": "heatmap"},
    }
    rings |= {"line": {"width": 1, "color": base.tint(TRAIN, 0.55)}}
    data = [
        rings | {"customdata": costs, "hovertemplate": "J = %{customdata:.4g}<extra></extra>"},
        base.points(best[:1], best[1:], "Exact minimum", {"symbol": "x", "size": 11, "color": FIT}),
    ]
    if recording:
        x, y = _path(recording, pair)
        data.insert(
            1,
            base.line(x, y, "Descent", DESCENT, width=2)
            | {"mode": "lines+markers", "marker": {"size": 4}},
        )
    if picked:
        marker = {"symbol": "star", "size": 14, "color": base.UNSEEN}
        data.append(base.points([picked[0]], [picked[1]], "Your choice", marker))
    layout = {
        name: base.axis(land.names[parameter], range=[float(values[0]), float(values[-1])])
        for name, parameter, values in zip(("xaxis", "yaxis"), pair, (across, up), strict=True)
    }
    alt = f"Contours of the cost over {land.names[pair[0]]} and {land.names[pair[1]]}, with descent's path."
    return Chart(data, layout, alt, title, _caption(land))


def bowl_chart(land: CostSurface, pair: Pair, surface: Surface, recording: Recording) -> Chart:
    across, up, costs = surface
    path = _path(recording, pair)
    path = path[
        :,
        (path[0] >= across[0]) & (path[0] <= across[-1]) & (path[1] >= up[0]) & (path[1] <= up[-1]),
    ]
    heights = np.array([land.objective.cost(land.theta_at(pair, (a, b))) for a, b in path.T])
    best = land.minimum.flat[list(pair)]
    shades = [[0, TRAIN], [1, "#cfe1f7"]]
    data = [
        {
            "type": "surface",
            "x": across,
            "y": up,
            "z": costs,
            "colorscale": shades,
            "opacity": 0.6,
            "showscale": False,
        },
        base.line(path[0], path[1], "", DESCENT, width=6) | {"type": "scatter3d", "z": heights},
        base.points(best[:1], best[1:], "", {"size": 5, "color": FIT})
        | {"type": "scatter3d", "z": [land.objective.cost(land.minimum)]},
    ]
    titles = [*(literal(land.names[parameter], 22) for parameter in pair), "Cost J"]
    scene = {
        f"{name}axis": {"title": {"text": text, "font": {"size": 11}}}
        for name, text in zip("xyz", titles, strict=True)
    }
    # Shallow, and seen from above a side, so that no near wall hides the path.
    view = {
        "aspectratio": {"x": 1, "y": 1, "z": 0.55},
        "camera": {"eye": {"x": 0.85, "y": -1.7, "z": 1.35}, "center": {"z": -0.2}},
    }
    layout = {"scene": scene | view}
    return Chart(
        data,
        layout,
        "The same cost as a bowl, with descent's path.",
        "As a bowl",
        "Drag to turn it.",
    )


def loss_curves(positive: str, negative: str) -> Chart:
    chance = np.linspace(0.005, 0.995, 100)
    data = [
        base.line(chance, -np.log(chance), f"The truth is {literal(positive, 16)}", base.SERIES[1]),
        base.line(
            chance,
            -np.log(1 - chance),
            f"The truth is {literal(negative, 16)}",
            base.SERIES[0],
            "dash",
        ),
    ]
    layout = {
        "xaxis": base.axis(f"Predicted chance of {positive}", tickformat=".0%"),
        "yaxis": base.axis("Log loss"),
    }
    alt = (
        "Log loss is near zero for a confident right answer and grows without limit for a "
        "confident wrong one."
    )
    return Chart(data, layout, alt, "What one row costs")


def loss_slices(land: CostSurface, parameter: int) -> Chart:
    objective, best = land.objective, float(land.minimum.flat[parameter])
    reach = 4 * (land.span(parameter)[1] - best)
    weights = np.linspace(best - reach, best + reach, 120)
    scores = [objective.X @ land.theta_at((parameter, parameter), (w, w)) for w in weights]
    log_loss = np.array([objective.loss(z) for z in scores])
    squared = np.array([(objective.family.error(z, objective.y) ** 2).mean() for z in scores])
    data = [
        base.line(weights, log_loss, "Log loss", FIT),
        base.line(weights, squared, "Squared error", base.MUTED, "dash"),
    ]
    top = float(max(2 * squared.max(), 2 * log_loss.min(), 1e-6))
    layout = {"xaxis": base.axis(land.names[parameter]), "yaxis": base.axis("Cost", range=[0, top])}
    alt = "Along one weight, log loss is a single bowl, while squared error flattens into plateaus."
    return Chart(data, layout, alt, "The two costs along one weight")
