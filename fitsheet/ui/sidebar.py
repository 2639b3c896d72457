"""The choices that every page shares: what to predict, from what, scaled and split how."""

from contextlib import suppress
from typing import Any

import streamlit as st

from fitsheet.advise.defaults import class_count, is_skewed
from fitsheet.data.dataset import Dataset
from fitsheet.data.inputs import Input, sources
from fitsheet.errors import UserError
from fitsheet.present.sentences.races import SCALING_NAMES, SCALING_USES
from fitsheet.ui import controls, text
from fitsheet.ui.controls import bound, select, setter
from fitsheet.ui.desk import Desk
from fitsheet.ui.shell import script
from fitsheet.words import count, percent

SHARES = (0, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5)
BLANK_RULES = {
    "auto": "Decide for me",
    "drop": "Leave those rows out",
    "fill": "Fill with the average",
}
MOST_CHIPS = 8


def sidebar(desk: Desk) -> None:
    visitor, choices, table = desk.visitor, desk.choices, desk.table
    with st.container(gap=None):
        text.headline("Fitsheet")
        text.note(f"{table.name} · {count(len(table.frame), 'row')}")
        if visitor.page != "data":
            label = "Use your own file" if visitor.example else "Change file"
            st.page_link(script("data"), label=label, icon=":material/upload_file:")
    target_picker(desk, "Predict", "target")
    rows = None
    with suppress(UserError):  # the page itself says what is wrong
        rows = desk.rows
    _inputs(desk, desk.inputs if rows else choices.inputs or ())
    if rows and rows.target.classes:
        _positive_class(rows)
    select(
        "Scaling",
        "scaling",
        SCALING_NAMES,
        choices.scaling,
        setter("scaling"),
        help="Puts the inputs on a like scale, so that training is quick and a penalty is fair. "
        + SCALING_USES[choices.scaling],
    )
    with (more := st.expander("More settings", key="more", on_change="rerun")):
        if more.open:
            _target_settings(desk)
            _split_settings(desk)
            _model_settings(desk, rows)


def target_picker(desk: Desk, label: str, key: str, **more: Any) -> None:
    def changed(name: str) -> None:
        desk.visitor.set_choices(desk.visitor.choices.predicting(name))

    names = {name: name for name in desk.table.columns}
    select(label, key, names, desk.choices.target, changed, **more)


def input_options(desk: Desk, inputs: tuple[Input, ...]) -> dict[str, Input]:
    every = (*desk.table.columns, *desk.choices.made, *inputs)
    return {str(item): item for item in every if desk.choices.target not in sources(item)}


def _inputs(desk: Desk, inputs: tuple[Input, ...]) -> None:
    options, chosen = input_options(desk, inputs), [str(item) for item in inputs]
    tie = bound(
        "inputs", chosen, lambda names: desk.visitor.choose(inputs=tuple(options[n] for n in names))
    )
    label = "From" if len(chosen) <= MOST_CHIPS else f"From ({len(chosen)} columns)"
    st.multiselect(label, list(options), chosen, placeholder="Choose columns", **tie)


def _positive_class(rows: Dataset) -> None:
    classes = rows.target.classes
    if len(classes) == 2:
        select(
            "Give the chance of",
            "positive",
            {name: name for name in sorted(classes)},
            classes[1],
            setter("positive"),
        )


def _target_settings(desk: Desk) -> None:
    choices, table, visitor = desk.choices, desk.table, desk.visitor
    if table.columns[choices.target].kind != "number":
        return
    column = table.frame[choices.target]
    natural, skewed, middle = visitor.remember(
        "target facts",
        choices.target,
        lambda: (
            class_count(table, choices.target),
            is_skewed(table, choices.target),
            float(column.median()),
        ),
    )
    forms: dict[str, dict[str, object]] = {
        "A number": {"task": "number" if natural else "auto"},
        "A number, on a log scale": {"task": "number" if natural else "auto", "log_target": True},
        "Above a value, or not": {"above": middle},
        "Classes": {"task": "auto" if natural else "class"},
    }
    as_classes = choices.task == "class" or (choices.task == "auto" and natural)
    form = list(forms)[
        2 if choices.above is not None else 3 if as_classes else int(choices.log_target)
    ]
    plain = {"task": "auto", "log_target": False, "above": None, "positive": None, "lam": None}
    select(
        "Predict it as",
        "form",
        {name: name for name in forms},
        form,
        lambda name: visitor.choose(**plain | forms[name]),
    )
    if choices.above is not None:
        tie = bound(
            "above", float(choices.above), lambda value: visitor.choose(above=value, positive=None)
        )
        st.number_input("Above", value=float(choices.above), format="%g", **tie)
    elif skewed and form == "A number":
        text.note("It has a few very large values, so a log scale may fit better.")


def _split_settings(desk: Desk) -> None:
    choices, visitor = desk.choices, desk.visitor
    controls.slide(
        "Share of rows held out",
        "holdout",
        SHARES,
        choices.holdout,
        setter("holdout"),
        percent,
        help="Held-out rows are kept from training, so that they give an honest test.",
    )
    kinds = {
        name: column.kind for name, column in desk.table.columns.items() if name != choices.target
    }
    options: dict[tuple[str | None, str | None], str] = {
        (None, None): "Rows at random",
        **{(name, None): f"The latest by {name}" for name, kind in kinds.items() if kind == "date"},
        **{
            (None, name): f"Whole groups of {name}"
            for name, kind in kinds.items()
            if kind == "category"
        },
        **{
            (name, None): f"The highest by {name}"
            for name, kind in kinds.items()
            if kind == "number"
        },
        **{
            (None, name): f"Whole groups of {name}"
            for name, kind in kinds.items()
            if kind == "number"
        },
    }
    way = choices.latest, choices.groups
    select(
        "Hold out", "way", options, way, lambda way: visitor.choose(latest=way[0], groups=way[1])
    )
    if choices.latest is None:
        controls.choice_button("Reshuffle", "reshuffle", seed=choices.seed + 1)
    controls.switch("Count repeated rows once", "drop_copies", choices.drop_copies)


def _model_settings(desk: Desk, rows: Dataset | None) -> None:
    select("Blank inputs", "missing", BLANK_RULES, desk.choices.missing, setter("missing"))
    if rows and len(desk.inputs) > 1:
        with suppress(UserError):
            controls.switch(
                "Curves combine inputs",
                "interactions",
                desk.spec.interactions,
                help="At degree 2 and up, also use products of different inputs (interactions).",
            )
