"""Widgets that show a value kept elsewhere and report changes, so that a value has one home."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from time import perf_counter
from typing import Any, TypeVar, TypeVarTuple

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from fitsheet.errors import UserError
from fitsheet.evaluate.cross_validation import Progress
from fitsheet.ui import text
from fitsheet.ui.session import session

Value = TypeVar("Value")
Given = TypeVarTuple("Given")
PATIENCE = 0.4  # seconds of work before a progress bar appears


def guarded(action: Callable[..., object], *arguments: Any, **keywords: Any) -> Callable[[], None]:
    """A callback whose UserError becomes a message on the page."""

    def callback() -> None:
        try:
            action(*arguments, **keywords)
        except UserError as dataset:
            session().trouble = str(dataset)

    return callback


def setter(field: str) -> Callable[[Any], None]:
    return lambda value: session().choose(**{field: value})


def bound(key: str, value: object, changed: Callable[[Any], object]) -> dict[str, Any]:
    """Keywords that tie a widget to `value`. Pass `value` as its default too, for when it is new."""
    if key in st.session_state and st.session_state[key] != value:
        st.session_state[key] = value
    return {"key": key, "on_change": guarded(lambda: changed(st.session_state[key]))}


def _by_label(options: Mapping[Value, str], value: Value) -> dict[str, Value]:
    """Labels are what the browser sends back, so they must differ, and the value must have one."""
    labelled: dict[str, Value] = {}
    for option, label in {**options, value: options.get(value, str(value))}.items():
        while label in labelled:
            label += " "
        labelled[label] = option
    return labelled


def select(
    label: str,
    key: str,
    options: Mapping[Value, str],
    value: Value,
    changed: Callable[[Value], object],
    **more: Any,
) -> None:
    labelled = _by_label(options, value)
    index = list(labelled.values()).index(value)
    tie = bound(key, list(labelled)[index], lambda shown: changed(labelled[shown]))
    st.selectbox(label, list(labelled), index, **tie, **more)


def slide(
    label: str,
    key: str,
    stops: Sequence[Any],
    value: Any,
    changed: Callable[[Any], object],
    shown: Callable[[Any], str] = "{:g}".format,
    **more: Any,
) -> None:
    if len(stops := sorted({*stops, value})) > 1:
        st.select_slider(label, stops, value, shown, **bound(key, value, changed), **more)


def switch(label: str, field: str, value: bool, **more: Any) -> None:
    st.toggle(label, value, **bound(field, value, setter(field)), **more)


def button(label: str, action: Callable[..., object], *arguments: Any, **more: Any) -> None:
    """`label` may hold the user's words."""
    st.button(text.plain(label), on_click=guarded(action, *arguments), **more)


def choice_button(label: str, key: str, primary: bool = False, **changes: Any) -> None:
    button(
        label,
        lambda: session().choose(**changes),
        key=key,
        type="primary" if primary else "secondary",
    )


def toolbar() -> DeltaGenerator:
    return st.container(horizontal=True, vertical_alignment="center")


def tabs(key: str, panels: Mapping[str, Callable[[*Given], object]], *given: *Given) -> None:
    """Only the open tab is worked out. Trouble in it leaves the rest of the page standing."""
    for tab, draw in zip(
        st.tabs(list(panels), key=key, on_change="rerun"), panels.values(), strict=True
    ):
        if tab.open:
            with tab:
                try:
                    draw(*given)
                except UserError as dataset:
                    text.error(dataset)


def job(
    kind: str, key: Hashable, doing: str, work: Callable[[Progress], Value], keep: int = 1
) -> Value | None:
    """Remembered work that shows its progress and can be stopped. None while it is stopped."""
    visitor, place, started = session(), st.empty(), perf_counter()
    if (kind, key) in visitor.stopped:
        with place.container(horizontal=True, vertical_alignment="center"):
            text.sentence(f"{doing} was stopped.")
            button("Start again", visitor.stopped.discard, (kind, key), key=f"again-{kind}")
        return None
    bars: list[Any] = []

    def progress(share: float) -> None:
        # Streamlit ends a run at its next drawing call once a click is waiting, which is what stops it.
        nonlocal started
        if perf_counter() - started < (PATIENCE / 4 if bars else PATIENCE):
            return
        if not bars:
            with place.container(horizontal=True, vertical_alignment="center"):
                bars.append(st.progress(0.0))
                button("Stop", visitor.stopped.add, (kind, key), key=f"stop-{kind}")
        bars[0].progress(min(share, 1.0), f"{doing}…")
        started = perf_counter()

    result = visitor.remember(kind, key, lambda: work(progress), keep)
    if bars:
        place.empty()
    return result
