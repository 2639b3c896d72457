"""Making new columns without a formula."""

import streamlit as st

from fitsheet.analysis import Analysis, remembered
from fitsheet.data.inputs import (
    OPERATIONS,
    Derived,
    input_values,
    table_values,
    undefined_rows,
)
from fitsheet.errors import UserError
from fitsheet.ui import controls, text
from fitsheet.ui.session import session
from fitsheet.words import quoted


def new_columns(analysis: Analysis) -> None:
    table, plan, inputs = analysis.table, analysis.plan, analysis.inputs
    by_kind = {
        kind: [
            name
            for name, column in table.columns.items()
            if column.kind == kind and name != analysis.target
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
            session().choose(made=(*session().analysis.decided.made, new))
            session().choose_inputs((*session().analysis.inputs, new))

        controls.button(
            "Add as an input", add, type="primary", disabled=new in (*plan.made, *inputs)
        )
    for position, item in enumerate(plan.made):
        with controls.toolbar():
            text.sentence(str(item) + _undefined(analysis, item))
            controls.button("Remove", _remove, item, key=f"remove-{position}")
    text.note("New columns are worked out again for any new rows that you predict.")


def _remove(item: Derived) -> None:
    visitor = session()
    visitor.choose_inputs([i for i in visitor.analysis.inputs if i != item])
    visitor.choose(made=tuple(i for i in visitor.analysis.decided.made if i != item))


@remembered(50)
def _undefined(analysis: Analysis, item: Derived) -> str:
    columns = table_values(analysis.table, item)
    rows = undefined_rows(item, input_values(item, columns), columns)
    return "" if rows is None else f" (undefined in {analysis.rows.row_numbers(rows)})"
