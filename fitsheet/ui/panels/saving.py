"""Saving an analysis, starting afresh, and asking for a sheet that decisions are waiting for."""

from pathlib import PurePath

import streamlit as st

from fitsheet.analysis import Analysis
from fitsheet.analysis.earlier import against_earlier
from fitsheet.analysis.saved import SUFFIX
from fitsheet.plan import Plan
from fitsheet.ui import controls, guard, text
from fitsheet.ui.panels.source import PRIVACY, uploader
from fitsheet.ui.session import Session, session, start_afresh
from fitsheet.ui.shell import script
from fitsheet.words import quoted


def save_menu(analysis: Analysis) -> None:
    name = PurePath(analysis.table.name).stem or "analysis"
    with st.popover("Save", icon=":material/save:", type="tertiary"):
        st.download_button(
            "Save with the rows",
            analysis.to_bytes,
            name + SUFFIX,
            on_click="ignore",
            type="primary",
        )
        text.note("Your whole file, decisions and model. Upload it on the Data page to carry on.")
        st.download_button(
            "Save without the rows",
            lambda: analysis.to_bytes(rows=False),
            f"{name} (no rows){SUFFIX}",
            on_click="ignore",
        )
        text.note("The decisions and the model, with column names, categories and averages.")


def afresh_menu() -> None:
    # A new table makes a new popover, which starts closed.
    with st.popover("Start afresh", type="tertiary", key=f"afresh-{session().tables}"):
        text.note("Removes your table and every decision, from this browser and from the server.")
        controls.button("Forget it all", start_afresh)


def ask_for_sheet(visitor: Session) -> None:
    st.title("Your data", anchor=False)
    if (own := visitor.parked) is None:
        text.headline("Upload a table to carry on.", visitor.asking or "")
    elif own.model:
        text.headline(
            f"The analysis of {quoted(own.work.name)} was saved without its rows.",
            "Upload that sheet, or a newer one with the same headings, to carry on with its decisions.",
        )
    else:
        text.headline(
            f"Upload {quoted(own.work.name)} again to carry on.",
            f"Your decisions are kept. {visitor.asking}",
        )
    uploader("Your spreadsheet, or a saved analysis", "upload", visitor.open_upload)
    text.note(PRIVACY)
    with controls.toolbar():
        if visitor.analysis.plan.model_file:
            st.page_link(
                script("predict"), label="Predict with its model", icon=":material/calculate:"
            )
        controls.button("Start afresh", start_afresh)


def carried_over(analysis: Analysis) -> None:
    """For a sheet that took over from one with the same headings."""
    visitor = session()
    if visitor.carried_from is None:
        return
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        with st.container(key="carried", gap=None):
            text.sentence(
                f"This has the headings of {quoted(visitor.carried_from)}, so your decisions stay, "
                "but for any rows that you left out."
            )
            with guard.section():
                text.sentence(against_earlier(analysis))
        controls.button("Drop those decisions", _drop_decisions, type="tertiary")


def _drop_decisions() -> None:
    visitor = session()
    visitor.follow(Plan())
    visitor.read_again({})
    visitor.carried_from = None
