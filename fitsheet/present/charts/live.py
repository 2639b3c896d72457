"""Descent as a film: the fit and the cost, with a frame for each step whose weights were kept."""

from dataclasses import replace
from typing import Any

import numpy as np

from fitsheet.model.predictor import LARGEST_SCORE
from fitsheet.present.charts import base
from fitsheet.present.charts.base import DESCENT, FIT, Chart
from fitsheet.present.charts.scenes import Scene
from fitsheet.teach.descent import Recording
from fitsheet.teach.training import Run
from mlcore.types import Floats

MOST_FILM_NUMBERS = 300_000
MOST_COST_POINTS = 600
MAP_SCORE = 60  # far past certainty; a frame's numbers are 16-bit steps of their span


def step_word(recording: Recording) -> str:
    return "Step" if recording.settings.batch_size is None else "Epoch"


def cost_name(recording: Recording) -> str:
    """What is drawn leaves the penalty out, so that held-out rows can stand beside training ones."""
    return "Cost without the penalty" if recording.lowest > recording.exact_loss else "Cost J"


def cost_axis(costs: Floats, name: str) -> dict[str, Any]:
    """A log scale where the cost falls so far that its last stretch would be a flat line."""
    shown = costs[np.isfinite(costs) & (costs > 0)]
    low, high = (float(shown.min()), float(shown.max())) if len(shown) else (0.1, 1.0)
    if high < 8 * low:
        return base.axis(name, range=base.padded([low, high]))
    span = base.padded(np.log10([max(low, high * 1e-12), high]))
    return base.axis(
        f"{name} (log scale)", type="log", range=span, dtick=1 if high > 30 * low else "D2"
    )


def film(scene: Scene, run: Run, recording: Recording, straight: Run | None) -> dict[str, Any]:
    """The two charts, and what the browser's player needs to move them."""
    kept, costs = list(recording.kept), np.array(recording.costs)
    outcome, threshold = run.model.outcome, run.model.threshold
    still = scene.chart(run, "Exact fit" if run.recording is None else "Kept fit")
    X = scene.matrix(recording.design)
    each = scene.layers(outcome, X @ kept[0][1].theta).size
    last = kept[-1][0]
    drawn = np.union1d([at for at, _ in kept], np.arange(0, last, last // MOST_COST_POINTS + 1))
    if len(kept) > (room := max(MOST_FILM_NUMBERS // each, 2)):
        # The first steps stay one to a frame, for whoever takes them singly.
        later = np.linspace(room // 3, len(kept) - 1, room - room // 3).round().astype(int)
        kept = [*kept[: room // 3], *(kept[place] for place in later)]
    frames = np.array([scene.layers(outcome, X @ step.theta) for _, step in kept])
    low, high = (
        (-MAP_SCORE, LARGEST_SCORE)
        if scene.is_map
        else base.padded(still.layout["yaxis"]["range"], 3)
    )
    unit = (high - low) / 60_000
    frames = frames.clip(low, high)

    data = list(still.data)
    if straight:
        layer = scene.layers(outcome, scene.matrix(straight.model.design) @ straight.model.theta)[0]
        data += base.as_fit(
            [base.line(scene.axes[0].at, layer, "Straight line", base.MUTED, "dot", 2)]
        )
    moving = scene.fit_traces(frames[0], "Descent", DESCENT, threshold, bold=False)
    positions = [position for position, _ in kept]
    return {
        "charts": [
            replace(
                still,
                data=[*data, base.line([None], [None], "Descent", DESCENT, "dash")],
                title="The fit",
            ),
            _cost_chart(recording, costs[drawn.astype(int)]),
        ],
        "film": {
            "values": np.round((frames.ravel() - (low + high) / 2) / unit).astype(np.int16),
            "centre": (low + high) / 2,
            "unit": unit,
            "traces": moving,
            "cuts": (np.searchsorted(drawn, positions) + 1).tolist(),
            "epochs": [step.epoch for _, step in kept],
            "word": step_word(recording),
            "finished": recording.finished,
        },
    }


def _cost_chart(recording: Recording, costs: Floats) -> Chart:
    epochs, train, holdout = costs.T
    data = [base.training_line(epochs, train, markers=False)]
    if not np.isnan(holdout).all():
        data.append(base.unseen_line(epochs, holdout, "Held out", markers=False))
    layout = {
        "xaxis": base.axis(step_word(recording)),
        "yaxis": cost_axis(np.append(costs[:, 1:], recording.exact_loss), cost_name(recording)),
        "shapes": [base.level(recording.exact_loss, "Exact fit", FIT)],
    }
    alt = f"The cost of each step of descent, from {train[0]:.3g} to {train[-1]:.3g} on training rows."
    return Chart(data, layout, alt, title="The cost (how wrong the fit is)")


def race_chart(runners: dict[str, Recording], word: str, title: str) -> Chart:
    data, first = [], next(iter(runners.values()))
    for k, (name, recording) in enumerate(runners.items()):
        epochs, train, _ = np.array(recording.costs).T
        data.append(base.line(epochs, train, name, base.SERIES[k], base.DASHES[k % 5], 2))
    start = first.costs[0][1]
    shown = np.concatenate([*(trace["y"] for trace in data), [first.exact_loss]])
    layout = {
        "xaxis": base.axis(word),
        "yaxis": cost_axis(
            np.minimum(shown, 3 * start), cost_name(first)
        ),  # a diverging run leaves at the top
        "shapes": [base.level(first.exact_loss, "Exact fit", FIT)],
    }
    return Chart(data, layout, f"Training cost over time for {', '.join(runners)}.", title)
