"""Long work and trouble: a progress bar with Stop, and plain words instead of a traceback."""

import logging
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from time import perf_counter
from typing import Any
from uuid import uuid4

import streamlit as st
from streamlit import config
from streamlit.delta_generator import DeltaGenerator

from fitsheet.errors import UserError
from fitsheet.progress import Progress, no_progress
from fitsheet.ui import text
from fitsheet.ui.session import session
from fitsheet.ui.turns import room_to_work

PATIENCE = 0.4  # seconds of work before a progress bar appears
FAULT = (
    "Fitsheet ran into a fault of its own. Your table and choices are kept: try another setting."
)
_place: ContextVar[DeltaGenerator | None] = ContextVar("place", default=None)


class StoppedError(Exception):
    """The visitor stopped the work that the message names."""


def in_words(trouble: Exception) -> str:
    """A fault's message may quote the user's data, so the log gets only its kind and place."""
    if isinstance(trouble, UserError):
        return str(trouble)
    logging.getLogger("fitsheet").error("%s", _kind_and_place(trouble))
    return FAULT


def _kind_and_place(fault: BaseException) -> str:
    return f"{type(fault).__name__}\n{''.join(traceback.format_tb(fault.__traceback__))}"


def hush_streamlit() -> None:
    """The same for a fault that Streamlit catches itself, as in a download or a widget's value."""
    config.set_option("client.showErrorDetails", "none")
    config.set_option("logger.enableRich", False)
    make = logging.getLogRecordFactory()

    def hushed(*arguments: Any, **keywords: Any) -> logging.LogRecord:
        record = make(*arguments, **keywords)
        fault = record.exc_info[1] if record.exc_info else None
        if fault and (record.name or "").startswith("streamlit"):
            record.msg, record.args, record.exc_info = _kind_and_place(fault), None, None
        return record

    logging.setLogRecordFactory(hushed)


def guarded(action: Callable[..., object], *arguments: Any, beside: str = "") -> Callable[[], None]:
    """A callback whose trouble is shown where `show_trouble(beside)` stands, or else at the top."""

    def callback() -> None:
        try:
            action(*arguments)
        except Exception as trouble:
            session().trouble[beside] = in_words(trouble)

    return callback


def show_trouble(name: str = "") -> None:
    place = st.empty()  # held either way, so that what follows is not made anew
    if message := session().trouble.pop(name, ""):
        with place:
            text.error(message)


@contextmanager
def section() -> Iterator[None]:
    """A part of the page that shows its own progress, and whose trouble leaves the rest standing."""
    token = _place.set(st.empty())
    try:
        yield
    except StoppedError as stopped:
        with st.container(horizontal=True, vertical_alignment="center"):
            text.sentence(f"{stopped} was stopped.")
            if st.button("Start again", key=f"again-{_place.get()._get_delta_path_str()}"):  # type: ignore[union-attr]
                session().stopped.clear()
                st.rerun()
    except Exception as trouble:
        text.error(in_words(trouble))
    finally:
        _place.reset(token)


@contextmanager
def working(doing: str) -> Iterator[Progress]:
    """The pages' watcher of an analysis. A callback or a download has no place for a bar."""
    if (place := _place.get()) is None:
        yield no_progress
        return
    if doing in (stopped := session().stopped):
        raise StoppedError(doing)
    bar, shown = None, perf_counter()

    def progress(share: float) -> None:
        # Streamlit ends a run at its next drawing call once a click is waiting, which is what stops it.
        nonlocal bar, shown
        if perf_counter() - shown < (PATIENCE / 4 if bar else PATIENCE):
            return
        if bar is None:
            with place.container(horizontal=True, vertical_alignment="center"):
                bar = st.progress(0.0)
                st.button("Stop", f"stop-{uuid4()}", on_click=stopped.add, args=(doing,))
        bar.progress(min(share, 1.0), f"{doing}…")
        shown = perf_counter()

    with room_to_work(lambda: progress(0)):
        yield progress
    if bar:
        place.empty()
