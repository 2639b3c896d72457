"""The data as a backdrop on which any fit can be drawn: a curve, chances, or class regions."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import logit

from fitsheet.data.split import thin
from fitsheet.data.values import Labels, Numbers, Values, to_dates
from fitsheet.evaluate.assessment import Scored
from fitsheet.model.design import Design
from fitsheet.model.outcomes.classes import Classes
from fitsheet.model.outcomes.outcome import Outcome
from fitsheet.model.what_if import Probe
from fitsheet.present.charts import base
from fitsheet.present.charts.base import FIT, SERIES, Chart, Trace, literal
from fitsheet.present.sentences.answers import model_name
from fitsheet.tables import Column
from fitsheet.words import named, percent, quoted, shortened
from mlcore.families import sigmoid
from mlcore.types import Floats, Ints

MOST_POINTS = 800  # SVG slows past about a thousand
CURVE_POINTS, MAP_POINTS, MOST_TICKS = 160, 44, 25
CROWDED = 0.07  # of an axis: with two rows in five inside it, an even scale would hide them
SHADED_SCORES = 5  # the shading is full at ±5, a chance of over 99%
CLASS_SYMBOLS = ("circle", "square", "triangle-up", "triangle-down", "pentagon", "hexagon", "star")


@dataclass(frozen=True, eq=False)
class Axis:
    name: str
    grid: Values
    at: Floats  # where the grid's values stand
    rows_at: Floats  # where every row of the table stands
    layout: dict[str, Any]


def make_axis(values: Values, column: Column | None, name: str, rows: Ints, size: int) -> Axis:
    title = (column and column.label) or name
    if isinstance(values, Labels):
        sizes = np.bincount(values.codes[rows].astype(np.intp) + 1)[1:]
        codes = np.sort(np.argsort(-sizes, kind="stable")[: min(MOST_TICKS, (sizes > 0).sum())])
        place = np.full(len(values.names) + 1, np.nan)
        place[codes] = at = np.arange(len(codes), dtype=float)
        rows_at = np.full(len(values.codes), np.nan)
        rows_at[rows] = place[values.codes[rows]] + _jitter(len(rows), 0.25)
        ticks = base.named_ticks([values.names[code] for code in codes])
        layout = base.axis(title, range=[-0.6, len(codes) - 0.4], **ticks)
        return Axis(name, Labels(codes, values.names), at, rows_at, layout)
    drawn = values.array[rows]
    drawn = drawn if not np.isnan(drawn).all() else values.array
    span = base.padded(drawn, 0.03)
    low, high = span if size <= MAP_POINTS else (float(np.nanmin(drawn)), float(np.nanmax(drawn)))
    grid = np.linspace(low, high, size)
    if not column or column.kind != "date":
        rows_at = values.array
        if size > MAP_POINTS and np.nanquantile(drawn, 0.4) - low < CROWDED * (high - low):
            if low > 0 and high > 50 * low:  # as doses are
                grid, span = np.geomspace(low, high, size), base.padded(np.log10([low, high]), 0.03)
                ticks = {"type": "log", "range": span, "dtick": 1, "tickformat": ",~g"}
                layout = base.value_axis(column, f"{shortened(title, 26)} (log scale)", **ticks)
                return Axis(name, Numbers(grid), grid, rows_at, layout)
            grid = low + (high - low) * np.linspace(0, 1, size) ** 3
        if column and column.scale:  # answers would hide one another
            span, rows_at = [low - 0.4, high + 0.4], rows_at + _jitter(len(rows_at), 0.2)
        layout = base.value_axis(column, title, range=span)
        return Axis(name, Numbers(grid), grid, rows_at, layout)
    start = to_dates(np.zeros(1))[0].timestamp() * 1000  # a date axis counts milliseconds from 1970
    at, rows_at, ends = (
        start + np.asarray(days) * 86_400_000 for days in (grid, values.array, span)
    )
    return Axis(name, Numbers(grid), at, rows_at, base.axis(name, type="date", range=ends.tolist()))


def _jitter(count: int, reach: float) -> Floats:
    return np.random.default_rng(0).uniform(-reach, reach, count)


def _log_odds(chance: float) -> float:
    return float(logit(np.clip(chance, 1e-6, 1 - 1e-6)))


def class_colour(position: int) -> str:
    return SERIES[position % len(SERIES)]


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
            make_axis(probe.columns[name], dataset.table.columns[name], name, rows, size)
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
        classes = len(self.target.classes)
        if not self.is_map:
            return outcome.to_units(scores).T
        if classes == 2:
            return scores.T
        second, first = np.sort(scores, axis=1)[:, -2:].T  # each class's lead over its best rival
        return np.asarray(np.where(first == scores.T, first - second, scores.T - first))

    def fit_traces(
        self, layers: Floats, name: str, colour: str, threshold: float, bold: bool
    ) -> list[Trace]:
        """A trace for each layer: the curves, or the borders between classes."""
        classes, width = self.target.classes, 2.5 if bold else 2.0
        dash, several = "solid" if bold else "dash", len(layers) > 1
        if not self.is_map:
            lines = [
                base.line(
                    self.axes[0].at,
                    layer,
                    "" if several else name,
                    class_colour(k) if several else colour,
                    dash,
                    width,
                )
                for k, layer in enumerate(layers)
            ]
            if isinstance(self.axes[0].grid, Labels):
                marker = {
                    "symbol": "line-ew-open",
                    "size": 22 if bold else 12,
                    "line": {"width": 3},
                }
                return [
                    t | {"mode": "markers", "marker": marker | {"color": t["line"]["color"]}}
                    for t in lines
                ]
            return lines
        edge = _log_odds(threshold) if len(classes) == 2 else 0
        return [
            self._surface(layer, "contour")
            | {
                "contours": {"coloring": "none", "start": edge, "end": edge, "size": 1},
                "line": {"color": colour, "width": width, "dash": dash},
                "name": name,
                "showlegend": k == 0,
            }
            for k, layer in enumerate(layers)
        ]

    def _surface(self, layer: Floats, kind: str) -> Trace:
        across, up = (axis.at for axis in self.axes)
        z = layer.reshape(len(up), len(across))
        return {"type": kind, "x": across, "y": up, "z": z, "showscale": False, "hoverinfo": "skip"}

    def _shading(self, layers: Floats, threshold: float) -> list[Trace]:
        if len(layers) > 1:
            return [
                self._surface(layer, "contour")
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
        return [self._surface(layers[0], "heatmap") | limits | {"colorscale": scale}]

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
        behind, shapes = self._shading(layers, model.threshold) if self.is_map else [], []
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
        return np.asarray(height + _jitter(len(rows), 0.025))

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
