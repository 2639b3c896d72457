"""Widgets that show a value kept elsewhere and report changes, so that a value has one home."""

from collections.abc import Callable, Mapping, Sequence
from itertools import count
from typing import Any, TypeVar, TypeVarTuple

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from fitsheet.ui import text
from fitsheet.ui.guard import guarded, section
from fitsheet.ui.session import session

Value = TypeVar("Value")
Given = TypeVarTuple("Given")
_serial = count()


def setter(field: str) -> Callable[[Any], None]:
    return lambda value: session().choose(**{field: value})


def bound(
    name: str, value: object, changed: Callable[[Any], object], beside: str = ""
) -> dict[str, Any]:
    """Keywords that tie a widget to `value`, which must be its default too.

    A browser sends every widget's last value with each click, even from a closed menu that never
    heard of a new one. So a widget is never told a value: it is replaced, and its successor alone
    is listened to.
    """
    widgets = session().widgets
    if name not in widgets or widgets[name][1] != value:
        widgets[name] = f"{name}--{next(_serial)}", value
    key = widgets[name][0]

    def is_news() -> bool:
        current, known = widgets.get(name, ("", None))
        return current == key and st.session_state.get(key, known) != known

    def report() -> None:
        if is_news():
            sent = st.session_state[key]
            try:
                changed(sent)
            except Exception:
                del widgets[name]  # refused, so its successor shows the value that holds
                raise
            widgets[name] = key, sent

    callback = guarded(report, beside=beside)
    if is_news():  # a quick second click ended the run before this callback had its turn
        callback()
        st.rerun()
    return {"key": key, "on_change": callback}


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
            with tab, section():
                draw(*given)
