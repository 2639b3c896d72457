"""Ways on: the next step from the data, a target that suits the page, and warnings with remedies."""

from typing import Literal

import streamlit as st

from fitsheet.advise.best_run import BestRun
from fitsheet.advise.inputs import Advice
from fitsheet.advise.preparing import held_back
from fitsheet.advise.targets import first_target
from fitsheet.analysis import Analysis
from fitsheet.data.dataset import Dataset
from fitsheet.data.inputs import sources
from fitsheet.errors import UserError
from fitsheet.notes import Note
from fitsheet.present.sentences.answers import split_text
from fitsheet.teach.starting_points import first_penalty
from fitsheet.teach.training import Run
from fitsheet.ui import controls, text
from fitsheet.ui.session import OPENINGS, session
from fitsheet.ui.shell import script
from fitsheet.ui.sidebar import target_picker
from fitsheet.words import count, listed, named, number, quoted

KEEPING: dict[str | None, str] = {
    "leave out columns": "Yes, I will",
    "use columns": "No",
    "put rows back": "Fine",
}
GUESSED = "That column is only a guess: choose another if it is not the one that you want."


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
    said = f" Left out for giving the answer away: {named(leaks, 3)}." if leaks else ""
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
        left_out += f" Not used, as blank or left out: {count(lost, 'row')}."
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


def _fewer_rows(analysis: Analysis) -> None:
    """The demonstration of overfitting changes every page's model, so every page says so."""
    if analysis.plan.train_rows:
        rows = count(len(analysis.dataset.train), "row")
        with controls.toolbar():
            text.sentence(f"Training on only {rows}, to make overfitting visible.")
            controls.choice_button("Use all the rows again", "all-rows", train_rows=None, panels=())


def warnings(analysis: Analysis, run: Run | BestRun, offer_penalty: bool = True) -> None:
    """What the user must decide, each with its remedy as a button where there is one."""
    advice = analysis.advice if analysis.plan.inputs is None else {}
    notes = (*run.notes, *held_back(advice, sources(*run.dataset.inputs)))
    found = {
        _identity(note): note
        for note in notes
        if (note.level != "info" or note.remedy) and _identity(note) not in analysis.plan.accepted
    }
    _fewer_rows(analysis)
    if not found:
        st.empty()  # holds the place, so that the charts below are not made anew when one appears
        return
    with st.container(gap="xsmall"):
        for place, (identity, note) in enumerate(found.items()):
            with st.container(horizontal=True, vertical_alignment="center", key=f"notice-{place}"):
                (text.warning if note.level == "warning" else text.sentence)(note.text)
                if note.remedy != "penalty":
                    _remedy(analysis, note, f"remedy-{place}")
                elif offer_penalty and isinstance(run, Run) and not run.spec.lam:
                    _penalty_button(run, f"remedy-{place}")
                controls.choice_button(
                    KEEPING.get(note.remedy, "Keep it as it is"),
                    f"keep-{place}",
                    accepted=(*analysis.plan.accepted, identity),
                )


def _identity(note: Note) -> str:
    """A question about a column is answered once, whichever model asks it."""
    return f"{note.remedy}: {', '.join(note.columns)}" if note.columns else note.text


def _penalty_button(run: Run, key: str) -> None:
    controls.button(
        "Add a penalty", lambda: session().choose(lam=first_penalty(run) or 1.0), key=key
    )


def _remedy(analysis: Analysis, note: Note, key: str) -> None:
    inputs, columns, choose_inputs = analysis.inputs, note.columns, session().choose_inputs
    if note.remedy == "leave out columns":
        if kept := [item for item in inputs if set(columns).isdisjoint(sources(item))]:
            label = f"No, leave {'it' if len(columns) == 1 else 'them'} out"
            controls.button(label, choose_inputs, kept, key=key)
    elif note.remedy == "use columns":
        label = f"Yes, use {'it' if len(columns) == 1 else 'them'}"
        controls.button(label, choose_inputs, [*inputs, *columns], key=key)
    elif note.remedy == "count copies once":
        controls.choice_button("Count repeated rows once", key, drop_copies=True)
    elif note.remedy == "put rows back":
        label = f"Put {'it' if len(note.rows) == 1 else 'them'} back"
        controls.choice_button(label, key, **{f"drop_{note.kind}": False})
    elif rows := note.rows:
        label = f"Leave out {'row' if len(rows) == 1 else 'rows'} {listed(rows)}"
        controls.choice_button(label, key, leave_out=(*analysis.plan.leave_out, *rows))
