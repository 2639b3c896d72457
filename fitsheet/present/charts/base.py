"""The one visual language: a chart's record, its colours and markers, and literal text."""

import html
import json
from base64 import b64encode
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fitsheet.tables import Column
from fitsheet.words import shortened

Trace = dict[str, Any]

# Mid-tones, each with at least 3:1 contrast on both the light and the dark page.
TRAIN, UNSEEN, FIT, DESCENT, MUTED = "#3b82d6", "#d9730d", "#12967f", "#c4429e", "#858b96"
SERIES = (
    "#7a66e0", "#a98600", "#2b93b8", "#d4524e", "#6d9a1f",
    "#c4429e", "#12967f", "#a36a44", "#858b96", "#5876a8",
)  # fmt: skip
SERIES_NAMES = ("Violet", "gold", "blue", "red", "green")
DASHES = ("solid", "dash", "dot", "dashdot", "longdash")
UNSEEN_MARKER = {"color": UNSEEN, "symbol": "diamond-open", "size": 7, "line": {"width": 1.6}}
LONGEST_LABEL = 38
MOST_POINTS = 800  # SVG slows past about a thousand


@dataclass(frozen=True, eq=False)
class Chart:
    data: list[Trace]
    layout: dict[str, Any]
    alt: str  # what the chart shows, for someone who cannot see it
    title: str = ""
    caption: str = ""


def literal(text: object, most: int = LONGEST_LABEL) -> str:
    """Plotly reads HTML in labels and %{…} in templates; entities show as the plain characters."""
    whole = shortened(" ".join(str(text).split()), most)
    return html.escape(whole, quote=False).replace("%{", "&#37;{")


def class_colour(position: int) -> str:
    return SERIES[position % len(SERIES)]


def tint(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity:.3g})"


# A see-through colour, since `opacity` has the browser blend each point on a layer of its own.
TRAIN_MARKER = {"color": tint(TRAIN, 0.65), "symbol": "circle", "size": 6}


def axis(title: object, **settings: Any) -> dict[str, Any]:
    return {"title": {"text": literal(title)}, **settings}


def units(percent: bool) -> dict[str, Any]:
    return {"tickformat": ".4~%", "hoverformat": ".4~%"} if percent else {}


def value_axis(column: Column | None, title: object, **settings: Any) -> dict[str, Any]:
    """In the column's own format."""
    if column and column.scale:
        ticks = named_ticks(column.scale, 22)
        settings |= ticks | {"tickvals": [at + column.scale_start for at in ticks["tickvals"]]}
    elif column and column.percent:
        settings |= units(percent=True)
    elif column and column.currency:
        settings |= {"tickprefix": literal(column.currency)}
    return axis(title, **settings)


def named_ticks(
    names: list[str] | tuple[str, ...], most: int = 18, room: int = 25
) -> dict[str, Any]:
    """Categories at 0, 1, 2…, so that names which look like numbers, or alike, stay apart."""
    shown = range(0, len(names), (len(names) - 1) // room + 1 or 1)
    return {"tickvals": list(shown), "ticktext": [literal(names[i], most) for i in shown]}


def padded(values: ArrayLike, share: float = 0.06) -> list[float]:
    low, high = float(np.nanmin(values)), float(np.nanmax(values))
    margin = share * (high - low) or max(abs(low) * 0.1, 0.5)
    return [low - margin, high + margin]


def line(x: Any, y: Any, name: str, colour: str, dash: str = "solid", width: float = 2.5) -> Trace:
    style = {"color": colour, "dash": dash, "width": width}
    return {
        "type": "scatter",
        "mode": "lines",
        "x": x,
        "y": y,
        "name": name,
        "line": style,
        "showlegend": bool(name),
    }


def points(x: Any, y: Any, name: str, marker: dict[str, Any], rows: Any = None) -> Trace:
    trace = {"type": "scatter", "mode": "markers", "x": x, "y": y, "name": name, "marker": marker}
    if rows is not None:
        trace |= {"hovertext": [f"row {literal(row)}" for row in rows], "hoverinfo": "x+y+text"}
    return trace | {"showlegend": bool(name)}


def training_line(x: Any, y: Any, markers: bool = True) -> Trace:
    style = {"mode": "lines+markers", "marker": TRAIN_MARKER | {"color": TRAIN}} if markers else {}
    return line(x, y, "Training", TRAIN) | style


def unseen_line(x: Any, y: Any, name: str, markers: bool = True) -> Trace:
    style = {"mode": "lines+markers", "marker": UNSEEN_MARKER} if markers else {}
    return line(x, y, name, UNSEEN, "dash") | style


def band(x: Any, low: Any, high: Any, name: str, colour: str) -> Trace:
    outline = line(
        np.concatenate([x, x[::-1]]), np.concatenate([high, low[::-1]]), name, colour, width=0
    )
    return outline | {"fill": "toself", "fillcolor": tint(colour, 0.18), "hoverinfo": "skip"}


def as_fit(traces: list[Trace]) -> list[Trace]:
    """Marks what moves with a fit, so that the page can redraw it and leave the points alone."""
    return [trace | {"meta": "fit"} for trace in traces]


def level(y: float, name: str, colour: str = MUTED, dash: str = "dot") -> dict[str, Any]:
    """A horizontal line across the chart, as a layout shape."""
    place = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": y, "y1": y}
    style = {"color": colour, "dash": dash, "width": 1.5}
    return place | {"line": style, "name": name, "showlegend": bool(name)}


def upright(x: float) -> dict[str, Any]:
    """A vertical line across the chart, as a layout shape."""
    place = {"type": "line", "yref": "paper", "y0": 0, "y1": 1, "x0": x, "x1": x}
    return place | {"line": {"color": MUTED, "dash": "dot", "width": 1.5}}


def thinned_caption(shown: int, total: int) -> str:
    return f"{shown:,} of {total:,} rows are drawn; the fit uses them all." if shown < total else ""


def to_json(value: object) -> str:
    """Arrays travel in plotly.js's own binary form, which also carries NaN."""

    def encode(item: Any) -> Any:
        if isinstance(item, Chart):
            return vars(item)
        if not isinstance(item, np.ndarray) or item.dtype.kind not in "fi":
            return item.tolist()
        dtype = "i2" if item.dtype == np.int16 else "f8"
        packed = {"dtype": dtype, "bdata": b64encode(item.astype("<" + dtype).tobytes()).decode()}
        return packed | ({"shape": ",".join(map(str, item.shape))} if item.ndim > 1 else {})

    return json.dumps(value, default=encode, separators=(",", ":"), allow_nan=False)
