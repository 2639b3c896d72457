"""The choices that every page shares: what to predict, from what, scaled and split how."""

from contextlib import suppress
from typing import Any

import streamlit as st

from fitsheet.advise.defaults import is_skewed
from fitsheet.advise.targets import class_count
from fitsheet.analysis import Analysis, remembered
from fitsheet.data.dataset import Dataset
from fitsheet.data.inputs import Input, sources
from fitsheet.errors import UserError
from fitsheet.present.sentences.races import SCALING_NAMES, SCALING_USES
from fitsheet.ui import controls, text
from fitsheet.ui.controls import bound, select, setter
from fitsheet.ui.panels import saving
from fitsheet.ui.session import session
from fitsheet.ui.shell import TEACHING, script
from fitsheet.words import count, percent

SHARES = (0, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5)
BLANK_RULES = {
    "auto": "Decide for me",
    "drop": "Leave those rows out",
    "fill": "Estimate from the other inputs",
}
MOST_CHIPS = 4  # more may scroll out of sight, so they are counted


def sidebar(analysis: Analysis) -> None:
    visitor, plan, table = session(), analysis.plan, analysis.table
    with st.container(gap=None):
        text.headline("Fitsheet")
        text.note(f"{table.name} · {count(len(table.frame), 'row')}")
        if visitor.page != "data":
            label = "Use your own file" if visitor.example else "Change file"
            st.page_link(script("data"), label=label, icon=":material/upload_file:")
        with st.container(horizontal=True):
            saving.save_menu(analysis)
            if visitor.own_work() or visitor.touched:
                saving.afresh_menu()
    teaching = visitor.page in TEACHING
    if visitor.page == "predict" and plan.model_file is not None:
        return  # a model file has no use for the table's settings
    if visitor.page != "data":  # which asks for it beside its main button
        target_picker(analysis, "Predict")
    rows, is_series = None, False
    with suppress(UserError):  # the page itself says what is wrong
        is_series = not teaching and analysis.is_series
        rows = analysis.rows
    if is_series:
        return  # a forecast has no inputs, and tests itself on its own past
    if (rows or plan.inputs is not None) and not (visitor.page == "predict" and plan.in_use):
        _inputs(analysis, analysis.inputs)
    if rows and rows.target.classes:
        _positive_class(rows)
    if teaching:
        select(
            "Scaling",
            "scaling",
            SCALING_NAMES,
            plan.scaling,
            setter("scaling"),
            help="Puts the inputs on a like scale, so that training is quick and a penalty is fair. "
            + SCALING_USES[plan.scaling],
        )
    with (more := st.expander("More settings", key="more", on_change="rerun")):
        if more.open:
            _target_settings(analysis, teaching)
            _split_settings(analysis)
            _model_settings(analysis, rows if teaching else None)


def _shown(analysis: Analysis, item: Input) -> str:
    """The part of a long name that tells it from the others."""
    return (isinstance(item, str) and analysis.table.columns[item].label) or str(item)


def target_picker(analysis: Analysis, label: str, **more: Any) -> None:
    names = {name: _shown(analysis, name) for name in analysis.table.columns}
    select(label, "target", names, analysis.target, session().choose_target, **more)


def _inputs(analysis: Analysis, inputs: tuple[Input, ...]) -> None:
    every = dict.fromkeys((*analysis.table.columns, *analysis.plan.made, *inputs))
    usable = [item for item in every if analysis.target not in sources(item)]
    options = controls.by_label({item: _shown(analysis, item) for item in usable})
    names = {item: name for name, item in options.items()}
    chosen = [names[item] for item in inputs]
    tie = bound(
        "inputs", chosen, lambda picked: session().choose_inputs([options[n] for n in picked])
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


@remembered()
def _target_facts(analysis: Analysis) -> tuple[int | None, bool, float]:
    table, name = analysis.table, analysis.target
    return class_count(table, name), is_skewed(table, name), float(table.frame[name].median())


def _target_settings(analysis: Analysis, teaching: bool) -> None:
    plan, table, visitor = analysis.plan, analysis.table, session()
    if table.columns[analysis.target].kind != "number":
        return
    natural, skewed, middle = _target_facts(analysis)
    forms: dict[str, dict[str, object]] = {
        "A number": {"task": "number" if natural else "auto"},
        "A number, on a log scale": {"task": "number" if natural else "auto", "log_target": True},
        "Above a value, or not": {"above": middle},
        "Separate categories": {"task": "auto" if natural else "class"},
    }
    as_classes = plan.task == "class" or (plan.task == "auto" and natural)
    form = list(forms)[2 if plan.above is not None else 3 if as_classes else int(plan.log_target)]
    if not teaching:  # the best fit chooses its own scale
        del forms["A number, on a log scale"]
        form = form if form in forms else "A number"
    plain = {"task": "auto", "log_target": False, "above": None, "positive": None, "lam": None}
    select(
        "Predict it as",
        "form",
        {name: name for name in forms},
        form,
        lambda name: visitor.choose(**plain | forms[name]),
    )
    if plan.above is not None:
        tie = bound(
            "above", float(plan.above), lambda value: visitor.choose(above=value, positive=None)
        )
        st.number_input("Above", value=float(plan.above), format="%g", **tie)
    elif teaching and skewed and form == "A number":
        text.note("It has a few very large values, so a log scale may fit better.")


def _split_settings(analysis: Analysis) -> None:
    split, visitor = analysis.split, session()
    controls.slide(
        "Rows held out to test it",
        "holdout",
        SHARES,
        split.holdout,
        setter("holdout"),
        percent,
        help="The model does not learn from these rows, so they give an honest test.",
    )
    kinds = {
        name: column.kind
        for name, column in analysis.table.columns.items()
        if name != analysis.target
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
    way = split.latest, split.groups
    select(
        "Hold out",
        "way",
        options,
        way,
        lambda way: visitor.choose(latest=way[0], groups=way[1], at_random=way == (None, None)),
    )
    if split.latest is None:
        controls.choice_button("Reshuffle", "reshuffle", seed=split.seed + 1)
    controls.switch("Count repeated rows once", "drop_copies", split.drop_copies)
    controls.switch("Leave out rows that look mistyped", "drop_slips", split.drop_slips)


def _model_settings(analysis: Analysis, rows: Dataset | None) -> None:
    select("Blank inputs", "missing", BLANK_RULES, analysis.plan.missing, setter("missing"))
    if rows and len(analysis.inputs) > 1:
        with suppress(UserError):
            controls.switch(
                "Curves combine inputs",
                "interactions",
                analysis.spec.interactions,
                help="At degree 2 and up, also use products of different inputs (interactions).",
            )
