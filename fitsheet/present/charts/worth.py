"""One input's curve over the rows, with the other inputs allowed for."""

from dataclasses import replace

import numpy as np

from fitsheet.data.inputs import Input
from fitsheet.data.split import thin
from fitsheet.data.values import Labels, Values, numbers, places
from fitsheet.model.moves import Change
from fitsheet.model.worth import Worth
from fitsheet.present.charts import base
from fitsheet.present.charts.base import FIT, MOST_POINTS, Chart, Trace, class_colour
from fitsheet.present.charts.grids import Axis, make_axis
from fitsheet.present.sentences.effects import chance_name, column_of, input_name, value_text
from fitsheet.words import named, quoted, shortened
from mlcore.types import Floats, Ints

STOPS, MOST_BINS, ROWS_PER_BIN, MOST_CURVES = 40, 12, 15, 10


def worth_chart(worth: Worth, lever: Input, marked: Change | None = None) -> Chart:
    target, rows = worth.model.target, thin(worth.dataset.used, MOST_POINTS)
    name, values, column = input_name(worth, lever), worth.values[lever], column_of(worth, lever)
    together = bool(marked and marked.together)
    caption = "The other inputs are allowed for."
    start: Floats | float = 0.0
    if not together and (usual := worth.usual(lever)) is not None:
        # With its partners held still, only its distance from what is usual for them can change.
        values, start = numbers(places(values) - usual, name), usual[worth.rows]
        partners = named((input_name(worth, item) for item in worth.overlap.partners(lever)), 3)
        caption = f"0 is what is usual for a row's {partners}. {caption}"
        name, column, marked = f"{shortened(name, 22)}, against usual", None, None
    across = make_axis(values, column, name, rows, STOPS)
    rows, stops = rows[~np.isnan(across.rows_at[rows])], places(across.grid)
    levels, alone = isinstance(values, Labels), len(worth.levers) == 1
    if target.outputs > 1:
        curves = np.array([worth.average(lever, start + stop, together) for stop in stops]).T
        data = [
            _curve(across, curve, base.literal(title, 20), class_colour(k), levels)
            for k, (title, curve) in enumerate(zip(target.classes, curves, strict=True))
        ][:MOST_CURVES]
    else:
        if levels and not alone and marked and marked.start is not None:
            # Against one level, so that each whisker is the test of that pair.
            pairs = [worth.of(replace(marked, end=stop)) for stop in stops]
            curves = worth.average(lever, marked.start) + np.array([[pair.size for pair in pairs]])
            half = np.array([(pair.high - pair.low) / 2 for pair in pairs])
            half[stops == marked.start] = 0
            caption += f" Whiskers are against {quoted(value_text(worth, lever, marked.start))}."
        else:
            means, half = np.array([worth.band(lever, start + stop, together) for stop in stops]).T
            curves = means[None]
        curve = _curve(across, curves[0], "The fit, and how sure it is (95%)", FIT, levels)
        data = [_rows(worth, values, across, curves[0], rows), curve]
        if np.isnan(half).any():
            curve["name"] = "The fit"
        elif levels:
            curve["error_y"] = {"array": half, "color": FIT, "thickness": 2, "width": 5}
        else:
            floor = (
                0 if target.classes or worth.dataset.y[rows].min() >= 0 <= curves.min() else None
            )
            ends = np.clip(
                [curves[0] - half, curves[0] + half], floor, 1 if target.classes else None
            )
            data.insert(0, base.band(across.at, ends[0], ends[1], "", FIT))
    if target.classes:
        title = f"Chance of {chance_name(target)}" if len(curves) == 1 else "Chance of each"
        up = base.axis(title, tickformat=".0%", rangemode="tozero")
    else:
        span = base.padded([*data[-2]["y"], *curves[0]])
        up = base.value_axis(target.column, target.name, range=span)
    shapes = []
    if marked and marked.start is not None and not levels:
        ends = np.interp([marked.start, marked.end], stops, across.at)
        shapes = [base.upright(float(end)) for end in ends]
    return Chart(
        data,
        {"xaxis": across.layout, "yaxis": up, "shapes": shapes},
        f"How {quoted(target.name)} goes with {quoted(name)}.",
        caption="" if alone else caption,
    )


def _curve(across: Axis, heights: Floats, name: str, colour: str, levels: bool) -> Trace:
    if levels:
        return base.points(
            across.at,
            heights,
            name,
            {"color": colour, "size": 26, "symbol": "line-ew-open", "line": {"width": 3}},
        )
    return base.line(across.at, heights, name, colour)


def _rows(worth: Worth, values: Values, across: Axis, curve: Floats, rows: Ints) -> Trace:
    """Each row stands as far from the curve as it does from its own prediction."""
    dataset, model = worth.dataset, worth.model
    if model.target.classes:
        rows = thin(dataset.used, 20 * MOST_POINTS)
    own, stops = places(values)[rows], places(across.grid)
    drawn = np.isin(own, stops) if isinstance(across.grid, Labels) else ~np.isnan(own)
    rows, own = rows[drawn], own[drawn]
    y, on_curve = dataset.y[rows], np.interp(own, stops, curve)
    predicted = model.outcome.to_units(model.scores_on(dataset.values, rows))[:, 0]
    heights = y if len(worth.levers) == 1 else on_curve + y - predicted
    if model.target.classes:  # a single yes or no shows little, so rows are pooled
        cuts = np.linspace(0, 1, min(max(len(rows) // ROWS_PER_BIN, 2), MOST_BINS) + 1)[1:-1]
        few = len(np.unique(own)) <= 2 * MOST_BINS or isinstance(across.grid, Labels)
        pool = np.unique(
            own if few else np.quantile(own, cuts).searchsorted(own), return_inverse=True
        )[1]
        x, share = (np.bincount(pool, each) / np.bincount(pool) for each in (own, heights))
        marker = base.TRAIN_MARKER | {"size": 8}
        return base.points(
            np.interp(x, stops, across.at), share.clip(0, 1), "Groups of rows", marker
        )
    if heights.min() < 0 <= y.min() and predicted.min() > 0:
        heights = on_curve * y / predicted  # no row is drawn at a value that none can have
    labels = dataset.table.frame.index[rows]
    return base.points(across.rows_at[rows], heights, "Rows", base.TRAIN_MARKER, labels)
