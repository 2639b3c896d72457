"""The table's rows as they were read, with a way to leave one out."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from fitsheet.analysis import Analysis
from fitsheet.data.inputs import Input, input_values, table_values
from fitsheet.data.values import Labels
from fitsheet.errors import UserError
from fitsheet.tables import Column, Table
from fitsheet.ui import controls, guard, text
from fitsheet.ui.session import session
from fitsheet.words import count, quoted

PREVIEW_CELLS = 20_000


def _first_rows(frame: pd.DataFrame) -> pd.DataFrame:
    """The first rows. A category would carry all its levels to the browser, so it goes as text."""
    head = frame.head(max(min(PREVIEW_CELLS // frame.shape[1], 1_000), 10))
    loose = [name for name, dtype in head.dtypes.items() if dtype in ("category", object)]
    return head.astype(dict.fromkeys(loose, "string")).rename_axis("Row ")


def _as_read(table: Table, made: tuple[Input, ...]) -> pd.DataFrame:
    """Ordered answers show their place and their words, and new columns follow the file's."""
    frame = _first_rows(table.frame)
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


def _show(frame: pd.DataFrame, columns: Mapping[str, Column]) -> None:
    formats: dict[str, Any] = {}
    for name in frame.columns:
        column = columns.get(name, Column("number"))
        heading: dict[str, Any] = (
            {"label": column.label, "help": text.plain(name)} if column.label else {}
        )
        if frame[name].dtype.kind == "f":
            style = "percent" if column.percent else _number_style(frame[name], column)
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
        alt="The table's first rows",
    )


def preview(analysis: Analysis) -> None:
    table, visitor = analysis.table, session()
    frame = analysis.recall(_as_read, table, analysis.plan.made)
    _show(frame, table.columns)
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
    with st.container(horizontal=True, vertical_alignment="bottom"):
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
