"""What matters to a model, and what a change in any one input is worth."""

from dataclasses import replace
from typing import Any, cast

import numpy as np
import streamlit as st

from fitsheet.analysis import Analysis, remembered
from fitsheet.analysis.effects import Effects, effects
from fitsheet.data.values import Labels, places
from fitsheet.evaluate.assessment import Scored
from fitsheet.model.moves import Change
from fitsheet.model.telling_changes import round_step
from fitsheet.model.worth import Worth
from fitsheet.present.charts.worth import worth_chart
from fitsheet.present.matters import matters_key, matters_table
from fitsheet.present.sentences import effects as words
from fitsheet.ui import controls, text
from fitsheet.ui.chart import charts
from fitsheet.ui.session import session

MOST_ROWS = 7


@remembered()
def _table_html(analysis: Analysis, found: Effects) -> str:
    with analysis.working("Finding what matters") as progress:
        return matters_table(found.worth, found.leading(MOST_ROWS, progress))


def table(analysis: Analysis, found: Effects) -> None:
    st.html(_table_html(analysis, found))


def what_matters(analysis: Analysis, run: Scored) -> None:
    """A teaching page's tab, on the very fit that the page shows."""
    found = effects(analysis, run, run.model)
    if len(found.inputs) > 1:
        table(analysis, found)
    what_is_it_worth(analysis, found)


def what_is_it_worth(analysis: Analysis, found: Effects, with_chart: bool = True) -> None:
    worth, change = found.worth, _asked(found)
    left, right = st.columns([2, 3] if with_chart else [3, 1], gap="medium")
    with left:
        names = {item: words.input_name(worth, item) for item in found.inputs}
        if len(names) > 1:
            controls.select(
                "Input", "worth-of", names, change.input, lambda item: _ask(found.of(item).change)
            )
        with st.container(horizontal=True):
            _change_pickers(worth, change)
        text.headline(*words.effect_sentence(worth, analysis.recall(Worth.of, worth, change)))
    if with_chart:
        with right:
            charts("worth", worth_chart, worth, change.input, change, height=260)
    text.note(f"{matters_key(worth, found.leading(MOST_ROWS))} {words.ASSOCIATION}")


def _asked(found: Effects) -> Change:
    """Looking is no decision, so it is not in the plan."""
    tables, change = st.session_state.get("worth", (None, None))
    if tables == session().tables and change.input in found.inputs:
        return cast("Change", change)
    return found.of(found.inputs[0]).change


def _ask(change: Change) -> None:
    st.session_state["worth"] = session().tables, change


def _change_pickers(worth: Worth, change: Change) -> None:
    fields = {"end": "Change it by"} if change.start is None else {"start": "From", "end": "To"}
    for field, label in fields.items():
        _picker(worth, change, field, label)


def _picker(worth: Worth, change: Change, field: str, label: str) -> None:
    values, column = worth.sampled[change.input], words.column_of(worth, change.input)
    value, key = getattr(change, field), f"worth-{field}"

    def changed(new: Any) -> None:
        _ask(replace(change, **{field: new}))

    in_words = column and change.start is not None and (column.kind == "date" or column.scale)
    if isinstance(values, Labels) or in_words:
        stops = np.unique(places(values))
        if not isinstance(values, Labels):
            stops = np.unique(np.nanquantile(stops, np.linspace(0, 1, 101), method="nearest"))
        options = {stop: words.value_text(worth, change.input, stop) for stop in stops.tolist()}
        options[value] = words.value_text(worth, change.input, value)
        controls.select(label, key, options, value, changed)
        return
    unit = 100 if column and column.percent else 1
    label += " (%)" if unit > 1 else " (days)" if column and column.kind == "date" else ""
    shown, step = float(f"{value * unit:.12g}"), round_step(worth, change.input) * unit
    tie = controls.bound(key, shown, lambda typed: changed(typed / unit))
    st.number_input(label, value=shown, format="%g", step=float(step), **tie)
