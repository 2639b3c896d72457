"""The table's columns, with a way to choose them and to change their kinds."""

from typing import Any, get_args

import numpy as np
import pandas as pd
import streamlit as st

from fitsheet.advise.inputs import Advice
from fitsheet.analysis import Analysis
from fitsheet.data.amounts import show_value
from fitsheet.data.inputs import table_values
from fitsheet.data.values import Labels
from fitsheet.errors import UserError
from fitsheet.tables import ReadAs, Table
from fitsheet.ui import controls, text
from fitsheet.ui.panels.ordering import order_menu
from fitsheet.ui.panels.receipt import taken_back, with_option
from fitsheet.ui.session import session
from fitsheet.words import count, quoted

BINS = 12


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


def overview(analysis: Analysis) -> None:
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
