"""Putting a column's answers in order by hand."""

import streamlit as st

from fitsheet.analysis import Analysis
from fitsheet.errors import UserError
from fitsheet.tables import MOST_ORDERED, Column, Table, conform, label_key
from fitsheet.ui import guard, text
from fitsheet.ui.panels.receipt import taken_back, with_option
from fitsheet.ui.session import session
from fitsheet.words import shortened


def _answers(table: Table) -> dict[str, list[str]]:
    """The labels of each column that has, or could have, an order; those on its scale first."""
    found = {}
    for name, column in table.columns.items():
        if column.read_as in ("category", "ordered"):
            labels = conform(table, name, Column("category"))[0].cat.categories
            if 2 <= len(labels) <= MOST_ORDERED:
                on_scale = set(map(label_key, column.scale))
                found[name] = [*column.scale, *(t for t in labels if label_key(t) not in on_scale)]
    return found


def order_menu(analysis: Analysis) -> None:
    table, visitor = analysis.table, session()
    if not (answers := analysis.recall(_answers, table)):
        return
    with st.popover("Put answers in order", icon=":material/sort:"):
        titles = {name: shortened(table.columns[name].label or name, 70) for name in answers}
        # The button stands above the list of answers, whose menu would cover it.
        top = st.container(horizontal=True, vertical_alignment="bottom")
        name = top.selectbox("Column", list(answers), format_func=titles.__getitem__, width=420)
        scale = list(table.columns[name].scale)
        key = f"order-{list(answers).index(name)}-{hash((*answers[name], *scale))}"
        own = set(map(label_key, answers[name]))
        alike = [other for other in answers if set(map(label_key, answers[other])) <= own]
        others = f" So will {len(alike) - 1} more with the same answers." if alike[1:] else ""
        text.note(f"The column will be counted from 1, with answers left out as blanks.{others}")

        def put_in_order() -> None:
            if len(order := st.session_state[key]) < 2:
                raise UserError("Pick at least two answers, the lowest first.")
            options = visitor.analysis.plan.reading
            for column in alike:
                options = taken_back(options, "kinds", column)
                options = with_option(options, "orders", column, order)
            visitor.read_again(options)

        st.multiselect(
            "Pick its answers from lowest to highest", answers[name], scale, key=key, width=420
        )
        top.button(
            "Use this order", on_click=guard.guarded(put_in_order, beside="order"), type="primary"
        )
        guard.show_trouble("order")
