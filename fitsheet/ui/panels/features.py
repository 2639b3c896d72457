"""Making new columns without a formula, and seeing what scaling does to the inputs."""

from functools import partial

import streamlit as st

from fitsheet.data.inputs import (
    OPERATIONS,
    Derived,
    input_values,
    table_values,
    undefined_rows,
)
from fitsheet.errors import UserError
from fitsheet.present.charts.columns import scaling_charts
from fitsheet.present.sentences.races import SCALING_NAMES, SCALING_USES
from fitsheet.ui import controls, text
from fitsheet.ui.chart import charts
from fitsheet.ui.desk import Desk
from fitsheet.words import quoted


def new_columns(desk: Desk) -> None:
    table, choices, inputs = desk.table, desk.choices, desk.inputs
    by_kind = {
        kind: [
            name
            for name, column in table.columns.items()
            if column.kind == kind and name != choices.target
        ]
        for kind in ("number", "date")
    }
    possible = {
        op.title: key for key, op in OPERATIONS.items() if all(by_kind[kind] for kind in op.takes)
    }
    if not possible:
        text.sentence(
            "New columns are made from numbers or dates, and the other columns hold neither."
        )
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        operation = possible[st.selectbox("Make a new column", list(possible))]
        picked = tuple(
            st.selectbox(
                label, by_kind[kind], min(place, len(by_kind[kind]) - 1), key=f"part-{place}-{kind}"
            )
            for place, (label, kind) in enumerate(
                zip(("From", "And"), OPERATIONS[operation].takes, strict=False)
            )
        )
        new = Derived(operation, picked)

        def add() -> None:
            if str(new) in table.columns:
                raise UserError(
                    f"The table already has a column named {quoted(new)}. Use that one."
                )
            desk.visitor.choose(made=(*choices.made, new), inputs=(*inputs, new))

        controls.button(
            "Add as an input", add, type="primary", disabled=new in (*choices.made, *inputs)
        )
    for position, item in enumerate(choices.made):
        with controls.toolbar():
            text.sentence(
                str(item)
                + desk.visitor.remember("undefined", item, partial(_undefined, desk, item), 50)
            )
            made, kept = (tuple(i for i in items if i != item) for items in (choices.made, inputs))
            controls.choice_button("Remove", f"remove-{position}", made=made, inputs=kept)
    text.note("New columns are worked out again for any new rows that you predict.")


def _undefined(desk: Desk, item: Derived) -> str:
    columns = table_values(desk.table, item)
    rows = undefined_rows(item, input_values(item, columns), columns)
    return "" if rows is None else f" (undefined in {desk.rows.row_numbers(rows)})"


def scaling(desk: Desk) -> None:
    chosen = desk.choices.scaling
    text.sentence(f"{SCALING_NAMES[chosen]}: {SCALING_USES[chosen]}")
    if desk.probe.numeric:
        charts("scaling", desk.key(), lambda: scaling_charts(desk.dataset, desk.spec), 240)
    text.note("Scaling is learned from the training rows only. The other methods in the sidebar:")
    text.bullets(
        f"{name}: {SCALING_USES[key]}" for key, name in SCALING_NAMES.items() if key != chosen
    )
