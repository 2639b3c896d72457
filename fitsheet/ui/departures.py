"""Frees a visitor's table once they have gone.

Streamlit keeps a closed tab's session for a while, in case the connection only dropped. After that
it lets go only when someone else leaves too, and then only at a full garbage collection.
"""

import gc
import threading
import time

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

SWEEPS_PER_GRACE = 12  # the grace is server.disconnectedSessionTTL: two minutes unless changed


def watch_for_departure() -> None:
    if (context := get_script_run_ctx()) and runtime.exists():
        _sweeps_missed()[context.session_id] = 0


@st.cache_resource(show_spinner=False)
def _sweeps_missed() -> dict[str, int]:
    missed: dict[str, int] = {}
    pause = max(st.get_option("server.disconnectedSessionTTL"), 1) / SWEEPS_PER_GRACE
    given = runtime.get_instance(), missed, pause
    threading.Thread(target=_sweep, args=given, name="departures", daemon=True).start()
    return missed


def _sweep(server: runtime.Runtime, missed: dict[str, int], pause: float) -> None:
    while True:
        for visitor in list(missed):
            missed[visitor] = 0 if server.is_active_session(visitor) else missed[visitor] + 1
        # Closed a little early, while Streamlit can still find the session to close it.
        gone = [visitor for visitor in list(missed) if missed[visitor] >= SWEEPS_PER_GRACE - 2]
        for visitor in gone:
            server.clear_user_info_for_session(visitor)  # the one way to close it from a thread
            del missed[visitor]
        time.sleep(pause)
        if gone:
            gc.collect()
