"""Ways on: the next step from the data, and a target that suits the page."""

from typing import Literal

import streamlit as st

from fitsheet.advise.inputs import Advice
from fitsheet.advise.targets import first_target
from fitsheet.analysis import Analysis
from fitsheet.data.dataset import Dataset
from fitsheet.errors import UserError
from fitsheet.present.sentences.answers import split_text
from fitsheet.ui import controls, text
from fitsheet.ui.session import OPENINGS, session
from fitsheet.ui.shell import script
from fitsheet.ui.sidebar import target_picker
from fitsheet.words import count, named, number, quoted

GUESSED = "That is a guess: choose the column that you want."


def go_button(
    label: str, page: str, look: Literal["primary", "secondary", "tertiary"] = "primary"
) -> None:
    icon = ":material/chevron_right:" if look == "tertiary" else None
    if st.button(text.plain(label), type=look, icon=icon, icon_position="right", key=f"go-{page}"):
        session().choose()  # an example comes along, as an upload would
        st.switch_page(script(page))


def _left_out(unused: dict[str, Advice]) -> str:
    leaks = [name for name, advice in unused.items() if advice.leaks]
    others = [name for name, advice in unused.items() if advice.reason and name not in leaks]
    said = f" Left out, as perhaps not known in time: {named(leaks, 3)}." if leaks else ""
    if others:
        said += f" {'Also left' if leaks else 'Left'} out: {named(others, 3)} (“Columns” says why)."
    return said


def next_step(analysis: Analysis) -> None:
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        target_picker(analysis, "Column to predict", width=230)
        try:
            if analysis.is_series:
                _ready_to_forecast(analysis)
            else:
                _ready(analysis, analysis.dataset)
        except UserError as trouble:
            text.error(trouble)


def _ready_to_forecast(analysis: Analysis) -> None:
    with st.container(key="ready"):
        text.headline(
            f"Ready to forecast {quoted(analysis.target)}.",
            "The rows run through time, so it is tested by forecasting its own past.",
        )
    go_button("Find the best fit", "best")


def _is_guessed(analysis: Analysis) -> bool:
    return analysis.plan.target is None and not session().example


def _ready(analysis: Analysis, dataset: Dataset) -> None:
    inputs, advice = dataset.inputs, analysis.advice
    source = named(inputs) if len(inputs) <= 2 else count(len(inputs), "column")
    left_out = (
        "" if session().example else _left_out({n: a for n, a in advice.items() if n not in inputs})
    )
    if not analysis.plan.train_rows and (
        lost := len(analysis.table.frame) - len(dataset.train) - len(dataset.holdout)
    ):
        left_out += f" Blank or set aside: {count(lost, 'row')}."
    with st.container(key="ready"):
        text.headline(
            f"Ready to predict {quoted(dataset.target.name)} from {source}.",
            (GUESSED if _is_guessed(analysis) else split_text(dataset)) + left_out,
        )
    with st.container(horizontal=True, width="content"):
        training = "logistic" if dataset.target.classes else "linear"
        go_button("Watch it train", training, "secondary")
        go_button("Find the best fit", "best")


def require_target(analysis: Analysis, page: str) -> None:
    """Ends the page with an explanation and a way on, if its target is of the other kind."""
    wants_classes, target = OPENINGS[page][1], analysis.rows.target
    if wants_classes == bool(target.classes):
        return
    name, visitor = quoted(target.name), session()
    if wants_classes:
        text.headline(f"{name} is a number, and this page predicts classes, such as yes or no.")
    else:
        text.headline(
            f"{name} is one of {count(len(target.classes), 'class', 'classes')}, "
            "and this page predicts numbers."
        )
    with st.container(horizontal=True):
        go_button(
            f"Predict it on the {'Linear' if wants_classes else 'Logistic'} page",
            "linear" if wants_classes else "logistic",
        )
        if wants_classes:
            middle = float(f"{analysis.table.frame[target.name].median():.3g}")
            controls.choice_button(
                f"Predict whether it is above {number(middle)}",
                "to-above",
                above=middle,
                log_target=False,
                lam=None,
            )
        elif target.column.kind == "number":
            controls.choice_button(
                "Treat it as a number",
                "to-number",
                above=None,
                task="number",
                positive=None,
                lam=None,
            )
        other = analysis.recall(first_target, analysis.table, wants_classes, shelf="other target")
        if other and other != target.name:
            controls.button(
                f"Predict {quoted(other)} instead",
                visitor.choose_target,
                other,
            )
    st.stop()
