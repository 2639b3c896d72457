"""A column as a chart's axis: where its rows stand, and the grid that a fit is drawn on."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from fitsheet.data.values import Labels, Numbers, Values, to_dates
from fitsheet.present.charts import base
from fitsheet.tables import Column
from fitsheet.words import shortened
from mlcore.types import Floats, Ints

MOST_TICKS = 25
CROWDED = 0.07  # of an axis: with two rows in five inside it, an even scale would hide them


@dataclass(frozen=True, eq=False)
class Axis:
    name: str
    grid: Values
    at: Floats  # where the grid's values stand
    rows_at: Floats  # where every row of the table stands
    layout: dict[str, Any]


def make_axis(
    values: Values, column: Column | None, name: str, rows: Ints, size: int, is_map: bool = False
) -> Axis:
    """A map's grid is even and fills the chart. A curve's ends with the rows."""
    title = (column and column.label) or name
    if isinstance(values, Labels):
        sizes = np.bincount(values.codes[rows].astype(np.intp) + 1)[1:]
        codes = np.sort(np.argsort(-sizes, kind="stable")[: min(MOST_TICKS, (sizes > 0).sum())])
        place = np.full(len(values.names) + 1, np.nan)
        place[codes] = at = np.arange(len(codes), dtype=float)
        rows_at = np.full(len(values.codes), np.nan)
        rows_at[rows] = place[values.codes[rows]] + jitter(len(rows), 0.25)
        ticks = base.named_ticks([values.names[code] for code in codes])
        layout = base.axis(title, range=[-0.6, len(codes) - 0.4], **ticks)
        return Axis(name, Labels(codes, values.names), at, rows_at, layout)
    drawn = values.array[rows]
    drawn = drawn if not np.isnan(drawn).all() else values.array
    span = base.padded(drawn, 0.03)
    low, high = span if is_map else (float(np.nanmin(drawn)), float(np.nanmax(drawn)))
    grid = np.linspace(low, high, size)
    if not column or column.kind != "date":
        rows_at = values.array
        if not is_map and np.nanquantile(drawn, 0.4) - low < CROWDED * (high - low):
            if low > 0 and high > 50 * low:  # as doses are
                grid, span = np.geomspace(low, high, size), base.padded(np.log10([low, high]), 0.03)
                ticks = {"type": "log", "range": span, "dtick": 1, "tickformat": ",~g"}
                layout = base.value_axis(column, f"{shortened(title, 26)} (log scale)", **ticks)
                return Axis(name, Numbers(grid), grid, rows_at, layout)
            grid = low + (high - low) * np.linspace(0, 1, size) ** 3
        if column and column.scale:  # answers would hide one another
            span, rows_at = [low - 0.4, high + 0.4], rows_at + jitter(len(rows_at), 0.2)
        layout = base.value_axis(column, title, range=span)
        return Axis(name, Numbers(grid), grid, rows_at, layout)
    start = to_dates(np.zeros(1))[0].timestamp() * 1000  # a date axis counts milliseconds from 1970
    at, rows_at, ends = (
        start + np.asarray(days) * 86_400_000 for days in (grid, values.array, span)
    )
    return Axis(name, Numbers(grid), at, rows_at, base.axis(name, type="date", range=ends.tolist()))


def jitter(count: int, reach: float) -> Floats:
    return np.random.default_rng(0).uniform(-reach, reach, count)
