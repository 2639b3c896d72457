"""The table itself: its rows, with a way to leave one out, and its columns, with a way to choose."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, get_args

import numpy as np
import pandas as pd
import streamlit as st

from fitsheet.advise.inputs import Advice
from fitsheet.analysis import Analysis
from fitsheet.data.amounts import show_value
from fitsheet.data.inputs import Input, input_values, table_values
from fitsheet.data.values import Labels
from fitsheet.errors import UserError
from fitsheet.tables import Column, ReadAs, Table
from fitsheet.ui import controls, guard, text
from fitsheet.ui.panels.ordering import order_menu
from fitsheet.ui.panels.receipt import taken_back, with_option
from fitsheet.ui.session import session
from fitsheet.words import count, quoted

PREVIEW_CELLS, BINS = 20_000, 12


def preview_frame(frame: pd.DataFrame) -> pd.DataFrame:
    """The first rows. A category would carry all its levels to the browser, so it goes as text."""
    head = frame.head(max(min(PREVIEW_CELLS // frame.shape[1], 1_000), 10))
    loose = [name for name, dtype in head.dtypes.items() if dtype in ("category", object)]
    return head.astype(dict.fromkeys(loose, "string")).rename_axis("Row ")


def _as_read(table: Table, made: tuple[Input, ...]) -> pd.DataFrame:
    """Ordered answers show their place and their words, and new columns follow the file's."""
    frame = preview_frame(table.frame)
    head = replace(table, frame=table.frame.head(len(frame)))
    for name, column in table.columns.items():
        if column.scale:
            words = {
                at: point if str(at) in point.split() and column.takes_places else f"{at} · {point}"
                for at, point in enumerate(column.scale, column.scale_start)
            }
            frame[name] = frame[name].map(words).astype("string")
    for item in made:
        with suppress(UserError):  # the New columns tab says why
            values = input_values(item, table_values(head, item))
            frame[str(item)] = (
                np.array([*values.names, None])[values.codes]
                if isinstance(values, Labels)
                else values.array
            )
    return frame


def _number_style(values: "pd.Series[float]", column: Column) -> str | None:
    """The grid's own style stops at four or five decimals, and knows no currency."""
    sizes = values.abs()
    if ((sizes > 0) & (sizes < 0.1) & (sizes.round(4) != sizes)).any():
        return f"{column.currency}%.6g"
    if not column.currency:
        return None
    decimals = next(
        (places for places in (0, 2) if (sizes.round(places) == sizes)[sizes.notna()].all()), 4
    )
    return f"{column.currency}{' ' * column.currency[-1].isalpha()}%,.{decimals}f"


def show_frame(
    frame: pd.DataFrame,
    percents: Collection[str],
    alt: str,
    wide: str | None = None,
    columns: Mapping[str, Column] | None = None,
) -> None:
    formats: dict[str, Any] = {wide: st.column_config.TextColumn(width=480)} if wide else {}
    for name in frame.columns:
        column = (columns or {}).get(name, Column("number"))
        heading: dict[str, Any] = (
            {"label": column.label, "help": text.plain(name)} if column.label else {}
        )
        if frame[name].dtype.kind == "f":
            style = "percent" if name in percents else _number_style(frame[name], column)
            formats[name] = st.column_config.NumberColumn(format=style, **heading)
        elif frame[name].dtype.kind == "M":
            is_days = (frame[name].dt.normalize() == frame[name])[frame[name].notna()].all()
            kind = st.column_config.DateColumn if is_days else st.column_config.DatetimeColumn
            formats[name] = kind(**heading)
        elif heading:
            formats[name] = st.column_config.TextColumn(**heading)
    st.dataframe(
        frame,
        height=290 if len(frame) > 8 else "auto",
        column_config=formats,
        placeholder="",
        alt=alt,
    )


def preview(analysis: Analysis) -> None:
    table, visitor = analysis.table, session()
    frame = analysis.recall(_as_read, table, analysis.plan.made)
    percents = [name for name, column in table.columns.items() if column.percent]
    show_frame(frame, percents, "The table's first rows", columns=table.columns)
    if len(frame) < len(table.frame):
        text.note(f"The first {len(frame):,} of {count(len(table.frame), 'row')}.")

    def leave_out(typed: list[str]) -> None:
        for row in typed:
            if not (row.strip().isdecimal() and int(row) in table.frame.index):
                first, last = table.frame.index[[0, -1]]
                raise UserError(
                    f"The table has no row {quoted(row)}. Type a row number from {first} to {last}."
                )
        visitor.choose(leave_out=tuple(dict.fromkeys(map(int, typed))))

    rows = [str(row) for row in analysis.plan.leave_out]
    st.multiselect(
        "Leave out mistyped rows",
        rows,
        rows,
        accept_new_options=True,
        placeholder="Type a row number and press Enter",
        width=420,
        **controls.bound("leave_out", rows, leave_out, "leave_out"),
    )
    guard.show_trouble("leave_out")


def _profile(table: Table, name: str) -> dict[str, object]:
    column, blanks = table.columns[name], int(table.frame[name].isna().sum())
    span, shape = "", np.zeros(0, dtype=int)
    try:
        values = table_values(table, name)[name]
    except UserError:
        return {"Kind": column.read_as, "Blanks": blanks, "Range": "too large", "Shape": []}
    if isinstance(values, Labels):
        span = count(len(values.names), "value")
        shape = np.sort(np.bincount(values.codes[values.codes >= 0]))[::-1][:BINS]
    elif len(present := values.array[~np.isnan(values.array)]):
        low, high = present.min(), present.max()
        span = f"{show_value(low, column)} to {show_value(high, column)}"
        shape = np.histogram((present - low) / (high - low or 1), BINS, (0, 1))[0]
    return {"Kind": column.read_as, "Blanks": blanks, "Range": span, "Shape": shape.tolist()}


def _profiles(table: Table) -> list[dict[str, object]]:
    return [_profile(table, name) for name in table.columns]


def _link(advice: Advice | None) -> float | None:
    """A figure for names or free text would only mislead."""
    return advice.strength if advice and (advice.suggested or advice.last_resort) else None


def _remark(name: str, advice: Advice) -> str:
    if advice.too_good:
        return f"{quoted(name)} looks almost too good. Will you know this before you need the prediction?"
    return f"{quoted(name)} is not suggested: {advice.reason}." if advice.reason else ""


def columns(analysis: Analysis) -> None:
    table, visitor, names = analysis.table, session(), list(analysis.table.columns)
    try:
        advice, inputs = analysis.advice, analysis.inputs
    except UserError:  # said above; a column's kind may be the very thing to change
        advice, inputs = {n: Advice(False) for n in names if n != analysis.target}, ()
    frame = pd.DataFrame(analysis.recall(_profiles, table))
    frame.insert(0, "Column", [table.columns[name].label or name for name in names])
    frame.insert(0, "Use", [name in inputs for name in names])
    frame["Link"] = [_link(advice.get(name)) for name in names]

    def edited(row: int, column: str, value: Any) -> None:
        name, now = names[row], visitor.analysis
        if column == "Use" and name != now.target:
            visitor.choose_inputs((*(i for i in now.inputs if i != name), *[name] * value))
        elif column == "Kind" and value:
            heading = table.columns[name].tick_of or name
            options = taken_back(now.plan.reading, "orders", heading)
            visitor.read_again(with_option(options, "kinds", heading, value))

    editable = ["Use"] if visitor.example or table.reading is None else ["Use", "Kind"]
    config = st.column_config
    controls.grid(
        "columns",
        frame,
        editable,
        edited,
        hide_index=True,
        placeholder="",
        column_config={
            "Kind": config.SelectboxColumn(options=get_args(ReadAs), required=True),
            "Shape": config.BarChartColumn(y_min=0, width=130),
            "Link": config.ProgressColumn(
                "Goes with target", format="%.2f", min_value=0, max_value=1, width=130
            ),
        },
        alt="Each column's kind, blanks, range, shape and link to the target",
    )
    text.bullets(_remark(name, entry) for name, entry in advice.items())
    with controls.toolbar():
        text.note("“Goes with target” runs from 0, no link, to 1, the column alone fixes it.")
        if "Kind" in editable:
            order_menu(analysis)
        if analysis.plan.inputs is not None or analysis.plan.added or analysis.plan.removed:
            controls.choice_button(
                "Use the suggested columns", "suggested", inputs=None, added=(), removed=()
            )
