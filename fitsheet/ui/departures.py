"""Frees a visitor's table once they have gone, or have put it away.

Streamlit keeps a closed tab's session for a while, in case the connection only dropped. After that
it lets go only when someone else leaves too, and then only at a full garbage collection.
"""

import gc
import threading
import time
from dataclasses import dataclass

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import ScriptRunContext, get_script_run_ctx

SWEEPS_PER_GRACE = 12  # the grace is server.disconnectedSessionTTL: two minutes unless changed


@dataclass
class _Visit:
    context: ScriptRunContext
    sweeps_missed: int = 0


def drop_old_callbacks() -> None:
    """Streamlit keeps the callback of every widget that it ever drew, and so a replaced table."""
    if context := get_script_run_ctx():
        drawn = context.shared.widget_ids_this_run.snapshot()
        known = context.session_state._state._new_widget_state.widget_metadata
        for widget in known.keys() - drawn:
            known.pop(widget, None)


def watch_for_departure() -> None:
    if (context := get_script_run_ctx()) and runtime.exists():
        _visits()[context.session_id] = _Visit(context)


@st.cache_resource(show_spinner=False)
def _visits() -> dict[str, _Visit]:
    visits: dict[str, _Visit] = {}
    pause = max(st.get_option("server.disconnectedSessionTTL"), 1) / SWEEPS_PER_GRACE
    given = runtime.get_instance(), visits, pause
    threading.Thread(target=_sweep, args=given, name="departures", daemon=True).start()
    return visits


def _sweep(server: runtime.Runtime, visits: dict[str, _Visit], pause: float) -> None:
    while True:
        gone = [key for key, visit in list(visits.items()) if _has_left(server, visit)]
        for key in gone:
            server.clear_user_info_for_session(key)  # the one way to close it from a thread
            _empty(visits.pop(key).context)
        time.sleep(pause)
        if gone:
            gc.collect()


def _has_left(server: runtime.Runtime, visit: _Visit) -> bool:
    """True a little early, while Streamlit can still find the session to close it."""
    present = server.is_active_session(visit.context.session_id)
    visit.sweeps_missed = 0 if present else visit.sweeps_missed + 1
    return visit.sweeps_missed >= SWEEPS_PER_GRACE - 2


def _empty(context: ScriptRunContext) -> None:
    """A closed session can outlive its visitor: Streamlit's main loop holds the last one it served."""
    state = context.session_state._state
    state.clear()
    state._new_widget_state.widget_metadata.clear()  # callbacks, which hold the table
    context.fragment_storage.clear()
