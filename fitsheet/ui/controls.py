"""Widgets that show a value kept elsewhere and report changes, so that a value has one home."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from os.path import commonprefix
from typing import Any, TypeVar, TypeVarTuple
from uuid import uuid4

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from fitsheet.ui import text
from fitsheet.ui.guard import guarded, section
from fitsheet.ui.session import session

SEEN_IN_A_PICKER = 26  # characters, in the sidebar
Value = TypeVar("Value")
Given = TypeVarTuple("Given")


def setter(field: str) -> Callable[[Any], None]:
    return lambda value: session().choose(**{field: value})


def _new_key(name: str) -> str:
    """Unlike any of an earlier session's, whose values a reconnected browser still sends."""
    return f"{name}--{uuid4().hex[:8]}"


def bound(
    name: str, value: object, changed: Callable[[Any], object], beside: str = ""
) -> dict[str, Any]:
    """Keywords that tie a widget to `value`, which must be its default too.

    A browser sends every widget's last value with each click, even from a closed menu that never
    heard of a new one. So a widget is never told a value: it is replaced, and its successor alone
    is listened to. A refused entry stays for as long as its message stands `beside` it.
    """
    widgets, refused = session().widgets, bool(beside) and beside in session().trouble
    if name not in widgets or (widgets[name][1] != value and not refused):
        widgets[name] = _new_key(name), value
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
                widgets[name] = key, sent  # refused: its successor will show the value that holds
                raise
            widgets[name] = key, sent

    callback = guarded(report, beside=beside)
    if is_news():  # a quick second click ended the run before this callback had its turn
        callback()
        st.rerun()
    return {"key": key, "on_change": callback}


def grid(
    name: str,
    frame: pd.DataFrame,
    editable: Sequence[str],
    edited: Callable[[int, str, Any], object],
    **more: Any,
) -> None:
    """An editor reports all its edits each time, against the cells that it began with. It keeps
    those cells, and so its place and any quick clicks, for as long as its edits give `frame`."""
    widgets = session().widgets
    cells = {(row, column): cell for column in editable for row, cell in enumerate(frame[column])}
    key, (first, known) = widgets.get(name, (name, (cells, cells)))
    if key not in st.session_state or known != cells:
        key, first, known = _new_key(name), cells, dict(cells)
        widgets[name] = key, (first, known)

    def news() -> dict[tuple[int, str], Any]:
        if widgets[name][0] != key or key not in st.session_state:
            return {}
        edits = st.session_state[key]["edited_rows"]
        now = first | {(int(r), c): cell for r, row in edits.items() for c, cell in row.items()}
        return {place: now[place] for place in known if now[place] != known[place]}

    def report() -> None:
        for place, cell in news().items():
            known[place] = cell
            edited(*place, cell)

    if news():  # as in `bound`
        guarded(report)()
        st.rerun()
    begun = frame.assign(**{c: [first[row, c] for row in range(len(frame))] for c in editable})
    locked = [str(column) for column in frame if column not in editable]
    st.data_editor(begun, key=key, on_change=guarded(report), disabled=locked, **more)


def told_apart(labels: list[str]) -> list[str]:
    """A picker cuts a long label at its end. So those that start alike lose their shared words."""
    alike = defaultdict(list)
    for label in labels:
        alike[label[:SEEN_IN_A_PICKER]].append(label)
    starts = {key: commonprefix(same) for key, same in alike.items() if len(set(same)) > 1}  # noqa: RUF071
    shared = {key: len(start.rpartition(" ")[0]) or len(start) - 4 for key, start in starts.items()}
    return [
        f"{label[:8]}…{label[cut:]}"
        if (cut := shared.get(label[:SEEN_IN_A_PICKER], 0)) > 12
        else label
        for label in labels
    ]


def by_label(options: Mapping[Value, str]) -> dict[str, Value]:
    """Labels are what the browser sends back, so they must differ."""
    labelled: dict[str, Value] = {}
    for option, label in zip(options, told_apart(list(options.values())), strict=True):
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
    labelled = by_label({**options, value: options.get(value, str(value))})
    index = list(labelled.values()).index(value)

    def picked(shown: str) -> None:
        if shown in labelled:  # a quick click may name an option that has since gone
            changed(labelled[shown])

    tie = bound(key, list(labelled)[index], picked)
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
