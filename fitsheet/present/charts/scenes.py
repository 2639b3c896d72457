"""The data as a backdrop on which any fit can be drawn: a curve, chances, or class regions."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from fitsheet.data.split import thin
from fitsheet.data.values import Labels, Numbers, Values
from fitsheet.evaluate.assessment import Scored
from fitsheet.model.design import Design
from fitsheet.model.outcomes.classes import Classes
from fitsheet.model.outcomes.outcome import Outcome
from fitsheet.model.what_if import Probe
from fitsheet.present.charts import base
from fitsheet.present.charts.base import (
    FIT,
    MOST_POINTS,
    SERIES,
    Chart,
    Trace,
    class_colour,
    literal,
)
from fitsheet.present.charts.class_maps import borders, leads, shading
from fitsheet.present.charts.grids import jitter, make_axis
from fitsheet.present.sentences.answers import model_name
from fitsheet.words import named, percent, quoted
from mlcore.types import Floats, Ints

CURVE_POINTS, MAP_POINTS = 160, 44
CLASS_SYMBOLS = ("circle", "square", "triangle-up", "triangle-down", "pentagon", "hexagon", "star")


class Scene:
    """One axis gives curves; two give a map of the classes.

    Other columns stay typical or, `as_usual`, take the values that are usual at each spot.
    """

    def __init__(self, probe: Probe, axes: Sequence[str], as_usual: bool = False) -> None:
        self.probe, dataset = probe, probe.dataset
        self.target = dataset.target
        self.total = len(dataset.train) + len(dataset.holdout)
        share = min(1, MOST_POINTS / self.total)
        self.sides = [
            thin(rows, round(share * len(rows))) for rows in (dataset.train, dataset.holdout)
        ]
        rows, self.is_map = np.concatenate(self.sides), len(axes) == 2
        size = (
            CURVE_POINTS if not self.is_map else MAP_POINTS if len(self.target.classes) < 7 else 24
        )
        self.axes = [
            make_axis(
                probe.columns[name], dataset.table.columns[name], name, rows, size, self.is_map
            )
            for name in axes
        ]
        self.others = [name for name in probe.columns if name not in axes]
        # Classes often differ in every input, so there typical values would describe no row.
        self.as_usual = bool(self.others and (as_usual or self.target.classes))
        self.moving = {axis.name: axis.grid for axis in self.axes}
        if self.is_map:
            across, up = (index.ravel() for index in np.meshgrid(np.arange(size), np.arange(size)))
            self.moving = {
                a.name: a.grid.take(i) for a, i in zip(self.axes, (across, up), strict=True)
            }

    def matrix(self, design: Design) -> Floats:
        return self._matrix_at(design, self.moving)

    def _matrix_at(self, design: Design, spots: Mapping[str, Values]) -> Floats:
        return (self.probe.usual_matrix if self.as_usual else self.probe.matrix)(design, spots)

    def layers(self, outcome: Outcome, scores: Floats) -> Floats:
        """What is drawn for a fit's scores on the grid: (layers, grid points)."""
        return leads(scores) if self.is_map else outcome.to_units(scores).T

    def fit_traces(
        self, layers: Floats, name: str, colour: str, threshold: float, bold: bool
    ) -> list[Trace]:
        """A trace for each layer: the curves, or the borders between classes."""
        width, dash = (2.5, "solid") if bold else (2.0, "dash")
        if self.is_map:
            pen = {"color": colour, "width": width, "dash": dash}
            return borders(self.axes, layers, threshold, name, pen)
        across, styles = self.axes[0], [(name, colour)]
        if len(layers) > 1:
            styles = [("", class_colour(k)) for k in range(len(layers))]
        lines = [
            base.line(across.at, layer, *style, dash, width)
            for layer, style in zip(layers, styles, strict=True)
        ]
        if not isinstance(across.grid, Labels):
            return lines
        marker = {"symbol": "line-ew-open", "size": 22 if bold else 12, "line": {"width": 3}}
        return [
            line | {"mode": "markers", "marker": marker | {"color": line["line"]["color"]}}
            for line in lines
        ]

    def chart(
        self,
        run: Scored,
        name: str = "Exact fit",
        with_band: bool = True,
        like: Scored | None = None,
    ) -> Chart:
        """Fits that are compared are drawn `like` one of them, and so over the same points."""
        model, target, across = run.model, self.target, self.axes[0]
        X = self.matrix(model.design)
        scores = X @ model.theta
        layers = self.layers(model.outcome, scores)
        behind, shapes = shading(self.axes, layers, model.threshold) if self.is_map else [], []
        if self.is_map:
            dots, up = (
                self._class_points(lambda rows: self.axes[1].rows_at[rows]),
                self.axes[1].layout,
            )
        elif target.classes:
            dots, up = self._class_points(self._rug), self._chance_axis()
            shapes = [base.level(model.threshold, "Threshold")] * (len(target.classes) == 2)
        else:
            dots, up = self._number_points(like or run)
            if with_band and model.covariance and isinstance(across.grid, Numbers):
                half = model.covariance.band(X)[:, 0]
                low, high = (
                    self._near(model.outcome.to_units(scores[:, 0] + by), up)
                    for by in (-half, half)
                )
                behind = base.as_fit([base.band(across.at, low, high, "", FIT)])
                name += " (95% band)"
            layers = self._near(layers, up)
        fit = base.as_fit(self.fit_traces(layers, name, FIT, model.threshold, bold=True))
        layout = {"xaxis": across.layout, "yaxis": up, "shapes": shapes}
        fit += base.as_fit(self._called_otherwise(run))
        return Chart([*behind, *dots, *fit], layout, self._alt(run), caption=self.caption)

    def _called_otherwise(self, run: Scored) -> list[Trace]:
        """Rings the rows whose other inputs take them out of the region that they are drawn in."""
        model, rows = run.model, np.concatenate(self.sides)
        if not (self.is_map and self.others and isinstance(model.outcome, Classes)):
            return []
        spots = {axis.name: self.probe.columns[axis.name].take(rows) for axis in self.axes}
        drawn = self._matrix_at(model.design, spots) @ model.theta
        own = model.scores_on(self.probe.dataset.values, rows)
        calls = [model.outcome.decide(scores, model.threshold) for scores in (drawn, own)]
        x, y = (axis.rows_at[rows[calls[0] != calls[1]]] for axis in self.axes)
        ring = {"symbol": "circle-open", "size": 12, "color": base.MUTED, "line": {"width": 1}}
        return [base.points(x, y, "Called otherwise", ring) | {"hoverinfo": "skip"}]

    @staticmethod
    def _near(values: Floats, up: dict[str, Any]) -> Floats:
        """A wild curve leaves the axes, but not by so much that the browser cannot draw it."""
        low, high = up["range"]
        return values.clip(low - 100 * (high - low), high + 100 * (high - low))

    def _number_points(self, run: Scored) -> tuple[list[Trace], dict[str, Any]]:
        """With other inputs, a point is the curve at its place plus the row's own error."""
        dataset, model, across = self.probe.dataset, run.model, self.axes[0]
        traces, styles = [], (("Training", base.TRAIN_MARKER), ("Held out", base.UNSEEN_MARKER))
        for rows, (name, marker) in zip(self.sides, styles, strict=True):
            if not len(rows):
                continue
            y = dataset.y[rows]
            if self.others:
                here = {across.name: self.probe.columns[across.name].take(rows)}
                spot = self._matrix_at(model.design, here) @ model.theta
                own = model.scores_on(dataset.values, rows)
                y = y + (model.outcome.to_units(spot) - model.outcome.to_units(own))[:, 0]
            traces.append(
                base.points(across.rows_at[rows], y, name, marker, dataset.table.frame.index[rows])
            )
        span = base.padded(np.concatenate([trace["y"] for trace in traces]))
        # A wild fit throws its adjusted points as far as its curve: keep to the data's own span.
        actual = base.padded(dataset.y[np.concatenate(self.sides)], 0.3)
        span = [max(span[0], actual[0]), min(span[1], actual[1])]
        shown = span if span[0] < span[1] else actual
        return traces, base.value_axis(self.target.column, self.target.name, range=shown)

    def _rug(self, rows: Ints) -> Floats:
        y, classes = self.probe.dataset.y[rows], len(self.target.classes)
        height = y if classes == 2 else -0.08 - 0.25 * y / classes
        return np.asarray(height + jitter(len(rows), 0.025))

    def _chance_axis(self) -> dict[str, Any]:
        classes = self.target.classes
        title = f"Chance of {classes[1]}" if len(classes) == 2 else "Chance of each class"
        span = [-0.08 if len(classes) == 2 else -0.36, 1.08]
        return base.axis(title, range=span, tickvals=[0, 0.25, 0.5, 0.75, 1], tickformat=".0%")

    def _class_points(self, height: Callable[[Ints], Floats]) -> list[Trace]:
        """Colour and shape tell the class; a held-out row is an open diamond, as everywhere."""
        dataset, traces = self.probe.dataset, []
        held_out = base.UNSEEN_MARKER
        for side, rows in enumerate(self.sides):
            for k, name in enumerate(self.target.classes):
                own = rows[dataset.y[rows] == k]
                filled = base.TRAIN_MARKER | {"symbol": CLASS_SYMBOLS[k % len(CLASS_SYMBOLS)]}
                colour = class_colour(k) if side else base.tint(class_colour(k), 0.75)
                marker = (held_out if side else filled) | {"color": colour}
                label = "" if side or k >= len(SERIES) else literal(name, 20)
                numbers = dataset.table.frame.index[own]
                traces.append(
                    base.points(self.axes[0].rows_at[own], height(own), label, marker, numbers)
                )
        if len(dataset.holdout):
            traces.append(base.points([None], [None], "Held out", held_out | {"color": base.MUTED}))
        return traces

    @property
    def caption(self) -> str:
        others = ""
        if self.others:
            which = named(self.others, 3) if len(self.others) <= 2 else "The other inputs"
            held = "as usual at each spot" if self.as_usual else "held at typical values"
            others = (
                f"{which}: as usual at each spot."
                + " A ring marks a row whose own values give it another call." * self.is_map
                if self.target.classes
                else f"{which}: {held}, with the points adjusted to match."
            )
        return f"{others} {base.thinned_caption(sum(map(len, self.sides)), self.total)}".strip()

    def _alt(self, run: Scored) -> str:
        along = named(axis.name for axis in self.axes)
        at = (
            f", at a threshold of {percent(run.model.threshold)}"
            if len(self.target.classes) == 2
            else ""
        )
        return f"{quoted(self.target.name)} by {along}, with {model_name(run.model)}{at}."
