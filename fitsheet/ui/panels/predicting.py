"""Using a model: which one it is, a prediction for typed values, and predictions for a file."""

import math
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from fitsheet.data.inputs import BLANK, sources, to_dates
from fitsheet.export.example_row import example_row
from fitsheet.export.predictions import (
    headings,
    percent_columns,
    score_new_rows,
    to_csv,
    to_xlsx,
    with_predictions,
)
from fitsheet.model.file import load_model
from fitsheet.model.model import Model
from fitsheet.model.new_rows import is_outside
from fitsheet.present.charts.diagnostics import prediction_chart, push_chart
from fitsheet.present.sentences.answers import answer, record_text
from fitsheet.present.sentences.predictions import new_rows_score, prediction_text
from fitsheet.tables import Table, as_table, read_table
from fitsheet.teach.training import Run
from fitsheet.ui import controls, text
from fitsheet.ui.chart import charts
from fitsheet.ui.desk import Desk
from fitsheet.ui.panels.fit import equation
from fitsheet.ui.panels.overfit import recommended, the_verdict
from fitsheet.ui.panels.receipt import questions
from fitsheet.ui.panels.source import PRIVACY, uploader
from fitsheet.ui.panels.table_views import preview_frame, show_frame
from fitsheet.ui.session import OPENINGS
from fitsheet.words import count, quoted

FIELDS_SHOWN = 6


@dataclass(frozen=True)
class InUse:
    model: Model
    run: Run | None  # None for a model that was loaded from a file


def model_in_use(desk: Desk) -> InUse | None:
    """Says which model this is. None while the comparison that would recommend one is stopped."""
    visitor = desk.visitor
    if visitor.loaded:
        with controls.toolbar():
            target = quoted(visitor.loaded.target.name)
            text.sentence(
                f"Using the model for {target} that you loaded. {record_text(visitor.loaded)}"
            )
            controls.button("Use my table's model", setattr, visitor, "loaded", None)
        return InUse(visitor.loaded, None)
    origin, doubt = visitor.origin, ""
    if OPENINGS[origin][1] == bool(desk.dataset.target.classes):
        run, source = desk.run(origin), f"from the {origin.capitalize()} page"
    elif study := desk.study():
        run, source = desk.deciding(recommended(desk, study)), "recommended on the Overfitting page"
        doubt = "" if study.beats_guessing else the_verdict(desk, study).headline
    else:
        return None
    accuracy = run.scores["accuracy"]["holdout"] if run.model.target.classes else None
    with controls.toolbar():
        sentence, model = st.container(key="in-use"), run.model
        if len(desk.dataset.holdout) and st.toggle(
            "Refit on all rows",
            key="refit",
            persist_state="session",
            help="Once you trust the choices, let the held-out rows train too.",
        ):
            model = desk.remember("refit", run.model.spec, run.refit)
        with sentence:
            guessing = answer(run.model, desk.assessment(run))[1] * bool(len(desk.dataset.holdout))
            text.sentence(f"Using the model {source}. {record_text(model, accuracy)} {guessing}")
            if doubt:
                text.warning(f"{doubt} Do not rely on these predictions.")
    return InUse(model, run)


def _typeable(model: Model, name: str, typical: Any) -> Any:
    """A typical value as its field gives it back."""
    kind = model.columns[name].kind
    if kind == "date":
        return to_dates(np.array([typical]))[0].normalize()
    return float(typical) if kind == "number" else None if typical == BLANK else typical


def _field(model: Model, name: str, typical: Any, key: str) -> Any:
    column, label = model.columns[name], text.plain(name)
    keep: dict[str, Any] = {"key": key, "persist_state": "session"}
    if column.kind == "category":
        levels = next(c.levels for c in model.design.categories if c.source == name)
        level = st.selectbox(
            label, levels, levels.index(BLANK if typical is None else typical), **keep
        )
        return None if level == BLANK else level
    if column.kind == "date":
        day = st.date_input(
            label,
            typical.date(),
            date(1700, 1, 1),
            date(2200, 1, 1),
            format="YYYY-MM-DD",
            **keep,
        )
        return pd.Timestamp(day)
    factor = 100 if column.percent else 1
    step = (
        1.0
        if float(typical * factor).is_integer()
        else float(10 ** np.floor(np.log10(abs(typical * factor)) - 1))
    )
    value = st.number_input(
        label + " (%)" * column.percent,
        value=float(f"{typical * factor:.12g}"),
        step=step,
        format="%.10g",
        **keep,
    )
    return typical if math.isclose(value / factor, typical, rel_tol=1e-11) else value / factor


def type_values(desk: Desk, use: InUse) -> None:
    model = use.model
    names = list(desk.ranked(use.run) if use.run else sources(*model.spec.inputs or ()))
    typical = desk.visitor.remember("typical", model, lambda: example_row(model))
    form, result = st.columns([2, 3], gap="large")
    row, identity = {}, hash((desk.visitor.version, desk.visitor.loaded))
    typical = {name: _typeable(model, name, value) for name, value in typical.items()}
    with form:
        places = [st.grid(min_column_width=150)] * FIELDS_SHOWN
        if len(names) > FIELDS_SHOWN:
            rest = st.expander(
                f"{count(len(names) - FIELDS_SHOWN, 'other input')}, at typical values"
            )
            places += [rest.grid(min_column_width=150)] * len(names)
        for name, place in zip(names, places, strict=False):
            with place:
                row[name] = _field(model, name, typical[name], f"value-{identity}-{hash(name)}")
    kinds = {name: "category" for name in names if model.columns[name].kind == "category"}
    frame = pd.DataFrame([row, typical]).astype(kinds)
    predicted = model.predict(frame).iloc[0]
    with result:
        outside = is_outside(as_table(frame[:1]), model.design, model.columns)
        text.headline(*prediction_text(model, predicted, outside), large=True)
        text.note(predicted["note"])
        settings, (first, *others) = (model, tuple(row.values())), row.values()
        if use.run and isinstance(first, float) and not (others or model.target.classes):
            run = replace(use.run, model=model)
            charts(
                "pushes", settings, lambda: [prediction_chart(desk.scene, run, first, predicted)]
            )
        elif row == typical:
            text.note("These are typical values. Change one to see how it pushes the prediction.")
        else:
            height = 70 + 24 * min(max(len(names), 3), 10)
            charts("pushes", settings, lambda: [push_chart(model, frame)], height)
    equation(desk, model)


def predict_file(desk: Desk, use: InUse) -> None:
    visitor, model = desk.visitor, use.model

    def take(content: bytes, name: str, options: dict[str, Any] | None = None) -> None:
        visitor.new_rows = read_table(content, name=name, **options or {}), content, options or {}

    uploader("Upload new rows, with the same column names", "new-rows", take)
    if visitor.new_rows is None:
        text.note(PRIVACY)
        return
    table, content, options = visitor.new_rows
    questions(table, options, lambda options: take(content, table.name, options), "new-answer")
    frame, scored = visitor.remember(
        "predictions",
        (model, table),
        lambda: (with_predictions(model, table), score_new_rows(model, table)),
    )
    flagged = int((frame.iloc[:, -1] != "").sum())
    text.headline(
        f"Predicted {count(len(frame), 'row')} of {table.name}.",
        (f"{count(flagged, 'row')} with a note to read. " if flagged else "")
        + (new_rows_score(model, *scored) if scored else ""),
    )
    with st.container(horizontal=True):
        st.download_button(
            "Download for Excel",
            lambda: to_xlsx(frame, percent_columns(model, table, frame)),
            "predictions.xlsx",
            type="primary",
            on_click="ignore",
        )
        st.download_button(
            "Download as CSV",
            lambda: to_csv(frame),
            "predictions.csv",
            "text/csv",
            on_click="ignore",
        )
    _preview(model, table, frame)
    text.bullets(note for note in table.notes if note.level == "info")


def _preview(model: Model, table: Table, frame: pd.DataFrame) -> None:
    """The new columns come first here, where they can be seen without scrolling."""
    shown, added = preview_frame(frame), len(headings(model))
    if model.ranges:  # the prediction and its range, to three digits of the range's width
        figures = shown.columns[-added:-1]
        width = np.clip(np.nan_to_num((shown[figures[2]] - shown[figures[1]]).min()), 1e-12, 1e12)
        shown[figures] = shown[figures].round(max(2 - math.floor(math.log10(width)), 0))
    show_frame(
        shown[[*shown.columns[-added:], *shown.columns[:-added]]],
        percent_columns(model, table, frame),
        "The new rows with their predictions",
        wide=shown.columns[-1] if shown.iloc[:, -1].any() else None,
    )


def load_saved(desk: Desk) -> None:
    def take(content: bytes, _: str) -> None:
        desk.visitor.loaded = load_model(content)

    with st.popover("Open a saved model", icon=":material/folder_open:"):
        uploader("A model file saved from Fitsheet (.json)", "model", take)
