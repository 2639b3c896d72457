"""What every page starts with: the shell, the address, the sidebar, and a guard around the rest."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from fitsheet.analysis import Analysis
from fitsheet.ui import controls, guard, text
from fitsheet.ui.departures import drop_old_callbacks
from fitsheet.ui.keeper import keep
from fitsheet.ui.panels import saving
from fitsheet.ui.session import begin, session
from fitsheet.ui.shell import ensure_shell
from fitsheet.ui.sidebar import sidebar
from fitsheet.words import listed

# What is loaded by now stays for good. Without this, each full collection would walk through it.
gc.freeze()


@contextmanager
def page(name: str) -> Iterator[Analysis]:
    ensure_shell()
    visitor = begin(name)
    if (link := visitor.address()) != st.query_params.to_dict():
        st.query_params.from_dict(link)
    analysis = visitor.analysis
    analysis.working = guard.working
    keep()
    guard.show_trouble()
    if visitor.waiting:
        text.sentence("Reopening your table…")
        st.stop()
    if visitor.asking is not None and not (name == "predict" and analysis.plan.model_file):
        with guard.section():
            saving.ask_for_sheet(visitor)
        st.stop()
    place = st.empty()
    if analysis.lapsed:
        with place.container(horizontal=True, vertical_alignment="center"):
            text.sentence(f"With the table as it is now, set aside: {listed(analysis.lapsed)}.")
            controls.button("Forget that", visitor.follow, analysis.plan)
    if visitor.asking is None and not visitor.is_newcomer:
        with st.sidebar, guard.section():
            sidebar(analysis)
    with guard.section():
        yield analysis
    session()  # ends a run that a newer one has overtaken, whose widgets must stay
    drop_old_callbacks()
