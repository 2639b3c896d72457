"""The list of pages, and the frame that they share."""

from contextvars import ContextVar
from pathlib import Path

import numpy  # noqa: F401  (loads the library whose threads are limited below)
import streamlit as st
from streamlit import config
from threadpoolctl import threadpool_limits

from fitsheet.limits import limits
from fitsheet.ui.guard import hush_streamlit
from fitsheet.ui.turns import PAGE_RUNS

ANSWERING = {"data": "Data", "best": "Best fit", "predict": "Predict"}
TEACHING = {name: name.capitalize() for name in ("linear", "polynomial", "logistic", "overfitting")}
PAGES = ANSWERING | TEACHING  # style.css names the second group
_HERE = Path(__file__).parent
_STYLE = "".join(
    path.read_text("utf-8")
    for path in (_HERE / "style.css", _HERE.parent / "present/charts/draw.css")
)
_ICON = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32"><rect width="32" height="32" rx="7" '
    'fill="#0b7563"/><path d="M6 24C16 24 15 8 26 8" stroke="#fff" stroke-width="3.5" fill="none" '
    'stroke-linecap="round"/></svg>'
)
# Visitors already have a thread each. BLAS's own threads would spin against them on busy cores.
threadpool_limits(1, "blas")
hush_streamlit()
# The uploader's own limit is only a request to the browser. The server reads this for each upload.
config.set_option(
    "server.maxUploadSize", min(config.get_option("server.maxUploadSize"), limits().file_megabytes)
)
_navigating = ContextVar("navigating", default=False)


def script(page: str) -> str:
    return f"pages/{page}.py"


def navigate() -> None:
    # The pages have no icons: Streamlit would fetch them from Google, to use in the browser's tab.
    pages = [
        st.Page(script(name), title=title, default=name == "data") for name, title in PAGES.items()
    ]
    current = st.navigation(pages, position="top")
    st.set_page_config(f"{current.title} · Fitsheet", _ICON, layout="wide")
    st.html(f"<style>{_STYLE}</style>")
    token = _navigating.set(True)
    try:
        with PAGE_RUNS.turn():
            current.run()
    finally:
        _navigating.reset(token)


def ensure_shell() -> None:
    """A cold server's first deep link runs the page's script without app.py."""
    if not _navigating.get():
        navigate()
        st.stop()
