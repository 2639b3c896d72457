"""What the user must know or decide about a model, each with its remedy."""

import streamlit as st

from fitsheet.advise.best_run import BestRun
from fitsheet.advise.preparing import held_back
from fitsheet.analysis import Analysis
from fitsheet.data.inputs import sources
from fitsheet.notes import Note
from fitsheet.teach.starting_points import first_penalty
from fitsheet.teach.training import Run
from fitsheet.ui import controls, text
from fitsheet.ui.session import session
from fitsheet.words import count, rows_listed

KEEPING: dict[str | None, str] = {
    "leave out columns": "Yes, I will",
    "use columns": "No",
    "put rows back": "Fine",
}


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
        label = f"Leave out {rows_listed(rows, len(rows))}"
        controls.choice_button(label, key, leave_out=(*analysis.plan.leave_out, *rows))
