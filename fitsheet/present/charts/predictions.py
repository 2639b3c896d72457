"""One prediction: the steps that lead to it, and its curve along one column."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from fitsheet.data.values import BLANK, Labels, Numbers, to_dates
from fitsheet.model.known_inputs import OTHER
from fitsheet.model.model import Model
from fitsheet.model.profile import Profile, stops
from fitsheet.model.terms.timeline import timeline_in
from fitsheet.present.charts import base
from fitsheet.present.charts.base import Chart, Trace
from fitsheet.tables import Column
from fitsheet.words import count, listed, quoted
from mlcore.types import Floats

MOST_STEPS, MOST_LEVELS, MOST_CLASSES = 7, 14, 5
DOWN = base.SERIES[3]
MARK = {"symbol": "star", "size": 15, "color": base.DESCENT}


def waterfall(
    names: Sequence[str],
    parts: Floats,
    figure_text: Callable[[float], str],
    step_text: Callable[[float], str],
    title: str,
) -> Chart:
    """`parts` holds the typical figure, then a step for each name. The small steps go together."""
    sizes = np.abs(parts[1:])
    order = [at for at in np.argsort(-sizes, kind="stable") if sizes[at] > 1e-9 * sizes.max()]
    shown = order if len(order) <= MOST_STEPS else order[: MOST_STEPS - 1]
    labels, steps = [names[at] for at in shown], [parts[1 + at] for at in shown]
    if rest := order[len(shown) :]:
        labels.append(count(len(rest), "other input"))
        steps.append(parts[1:][rest].sum())
    way = np.cumsum([parts[0], *steps])
    texts = [figure_text(way[0]), *map(step_text, steps), figure_text(parts.sum())]
    labels = ["A typical row", *labels, "This row"]
    lines = np.arange(len(labels))
    bars = {
        "type": "bar",
        "orientation": "h",
        "base": way[:-1].tolist(),
        "x": np.diff(way),
        "y": lines[1:-1].tolist(),
        "width": 0.6,
        "marker": {"color": [base.FIT if step >= 0 else DOWN for step in steps]},
    }
    joins = np.column_stack([lines[:-1], lines[1:], way * np.nan]).ravel()
    rights = np.r_[way[0], np.maximum(way[:-1], way[1:]), way[-1]]
    figures = base.points(rights, lines.tolist(), "", {}) | {
        "mode": "text",
        "text": [f"\u2003{base.literal(text)}" for text in texts],
        "textposition": "middle right",
        "cliponaxis": False,
    }
    traces = [
        base.line(way.repeat(3), joins, "", base.MUTED, "dot", 1),
        bars,
        base.points(way[:1], [0], "", {"color": base.MUTED, "size": 10}),
        base.points(way[-1:], [len(labels) - 1], "", MARK),
        figures,
    ]
    low, high = base.padded(way)
    layout = {
        "xaxis": {"visible": False, "range": [low, high + 0.3 * (high - low)]},
        "yaxis": base.named_ticks(labels, 32)
        | {"range": [max(len(labels), 5) - 0.5, -0.5], "showgrid": False},
        "showlegend": False,
        "hovermode": False,
    }
    told = listed((f"{label}: {text}" for label, text in zip(labels, texts, strict=True)), 20)
    return Chart(traces, layout, f"{title}. {told}.", title)


def profile_chart(
    model: Model,
    profile: Profile,
    known: tuple[Floats, Floats] | None = None,
    goals: tuple[Floats, Floats] | None = None,
) -> Chart:
    """The curve through the row's own point or, given `goals`, through those points instead."""
    target, own = model.target, profile.row[profile.name]
    name = model.columns[profile.name].label or profile.name
    draw = _along_labels if isinstance(own, Labels) else _along_numbers
    moving, place, across = draw(model, profile, goals[0] if goals else None)
    x, traces = place(moving), list[Trace]()
    if target.outputs > 1:
        chances, here = (model.outcome.to_units(profile.scores(at)) for at in (moving, own))
        for rank, k in enumerate(np.sort(np.argsort(-chances.max(axis=0))[:MOST_CLASSES])):
            look = base.SERIES[rank], base.DASHES[rank]
            traces.append(base.line(x, chances[:, k], base.literal(target.classes[k], 18), *look))
        height = here.max(axis=1)
    else:
        (middle, low, high), height = profile.figures(moving), profile.figures(own)[0]
        if not np.isnan(low).all() and isinstance(own, Numbers):
            traces.append(base.band(x, low, high, "95% range", base.FIT))
        traces.append(base.line(x, middle, "", base.FIT))
    if isinstance(own, Labels):
        traces = [
            trace | {"mode": "markers", "marker": {"color": trace["line"]["color"], "size": 9}}
            for trace in traces
        ]
    if known:
        traces.append(
            base.points(place(Numbers(known[0])), known[1], "Your rows", base.TRAIN_MARKER)
        )
    if goals is None:
        traces.append(base.points(place(own), height, "This row", MARK))
    elif np.isfinite(goals[0]).any():
        traces.append(base.points(place(Numbers(goals[0])), goals[1], "Answer", MARK))
    what = f"Chance of {target.positive or target.name}" if target.classes else target.name
    upward = base.value_axis(
        Column("number", percent=True) if target.classes else target.column, what
    )
    layout = {
        "xaxis": across,
        "yaxis": upward | ({"rangemode": "tozero"} if target.classes else {}),
    }
    if goals and len(goals[1]) and np.ptp(goals[1]) == 0:
        layout["shapes"] = [base.level(float(goals[1][0]), "", base.DESCENT)]  # type: ignore[assignment]
    title = f"If only {quoted(name)} changes" if len(model.columns) > 1 else f"Along {quoted(name)}"
    return Chart(traces, layout, f"{what} at each value of {quoted(name)}.", title)


Along = tuple[Any, Callable[[Any], Any], dict[str, Any]]  # values, their places, and the axis


def _along_numbers(model: Model, profile: Profile, marked: Floats | None) -> Along:
    own, column = profile.row[profile.name], model.columns[profile.name]
    assert isinstance(own, Numbers)
    ends = np.r_[profile.explored_range, own.array if marked is None else marked]
    low, high = float(np.nanmin(ends)), float(np.nanmax(ends))
    across = base.value_axis(column, column.label or profile.name)
    moving = Numbers(stops(low, high, 80))
    if column.kind == "date":
        if (timeline := timeline_in(model.design.terms)) and marked is None:
            moving = Numbers(timeline.days_around(float(own.array[0])))
        return (
            moving,
            lambda at: [str(day) for day in to_dates(at.array)],
            across,
        )
    across |= {"type": "log", "dtick": 1} if 0 < 500 * low < high else {}
    return moving, lambda at: at.array, across


def _along_labels(model: Model, profile: Profile, marked: Floats | None) -> Along:
    """The commonest values and the row's own, from the lowest answer to the highest."""
    own = profile.row[profile.name]
    assert isinstance(own, Labels)
    category = next(each for each in model.design.categories if each.source == profile.name)
    common = [category.levels[at] for at in np.argsort(category.shares)[::-1]]
    label = (*own.names, BLANK)[own.codes[0]]
    names = tuple(dict.fromkeys([label, *(name for name in common if name != OTHER)]))[:MOST_LEVELS]
    heights = profile.scores(Labels(np.arange(len(names)), names))[:, 0]
    names = tuple(names[at] for at in np.argsort(heights, kind="stable"))
    across = base.axis(
        model.columns[profile.name].label or profile.name, **base.named_ticks(names, 14)
    )

    def place(at: Labels) -> list[int]:
        return [names.index((*at.names, BLANK)[code]) for code in at.codes]

    return Labels(np.arange(len(names)), names), place, across
