"""Using a model: which one it is, a prediction for typed values, and predictions for a file."""

import math
from dataclasses import replace
from datetime import date
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from fitsheet.analysis import Analysis, drawing, fits, forecasts
from fitsheet.analysis.in_use import InUse, in_use
from fitsheet.analysis.recommendation import recommendation
from fitsheet.analysis.upload import Upload
from fitsheet.data.values import BLANK, to_dates
from fitsheet.export.predictions import (
    headings,
    percent_columns,
    score_new_rows,
    to_csv,
    to_xlsx,
    with_predictions,
)
from fitsheet.model.file.load import load_model
from fitsheet.model.model import Model
from fitsheet.model.new_rows import is_outside
from fitsheet.model.what_if import ranked_columns
from fitsheet.present.charts.base import Chart
from fitsheet.present.charts.diagnostics import prediction_chart, push_chart
from fitsheet.present.sentences.answers import answer, record_text
from fitsheet.present.sentences.forecasts import about_the_model, track_record
from fitsheet.present.sentences.predictions import new_rows_score
from fitsheet.tables import Table, as_table
from fitsheet.ui import controls, text
from fitsheet.ui.chart import charts
from fitsheet.ui.panels.fit import equation
from fitsheet.ui.panels.receipt import questions
from fitsheet.ui.panels.source import PRIVACY, uploader
from fitsheet.ui.panels.table_views import preview_frame, show_frame
from fitsheet.ui.session import session
from fitsheet.words import count, quoted

FIELDS_SHOWN = 6


def model_in_use(analysis: Analysis) -> InUse:
    """Says which model this is, with a way back to the best fit."""
    use, chosen, doubt = in_use(analysis), analysis.plan.in_use, ""
    model, run = use.model, use.run
    loaded = analysis.plan.model_file is not None
    if run is None and not loaded:
        source, record = forecasts.series(analysis), forecasts.record(analysis)
        said = f"{about_the_model(source)} {track_record(source, record)}"
    elif run is None:
        said = (
            f"Using the model for {quoted(model.target.name)} that you loaded. {record_text(model)}"
        )
    else:
        found = fits.assessment(analysis, run)
        accuracy = found.unseen.get("accuracy")
        guessing = answer(run.model, found)[1] * bool(len(run.dataset.holdout))
        whose = "the model that you chose" if chosen else "the best fit"
        said = f"Using {whose}. {record_text(model, accuracy)} {guessing}"
        if not chosen and not analysis.beats_guessing:
            doubt = recommendation(analysis).verdict.headline
    with controls.toolbar():
        with st.container(key="in-use"):
            text.sentence(said)
            if doubt:
                text.warning(f"{doubt} Do not rely on these predictions.")
        if loaded:
            controls.choice_button("Use my table's model", "unload", model_file=None)
        elif chosen:
            controls.choice_button("Use the best fit", "use-best", in_use=None)
    return use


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


def type_values(analysis: Analysis, use: InUse) -> None:
    model = use.model
    names = tuple(model.columns)
    if use.run:
        names = analysis.recall(
            ranked_columns, use.run.model, drawing.probe(analysis, use.run.dataset)
        )
    form, result = st.columns([2, 3], gap="large")
    row, identity = {}, hash((session().tables, analysis.plan.model_file))
    typical = {name: _typeable(model, name, value) for name, value in model.typical.items()}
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
        text.headline(
            *model.outcome.prediction_text(predicted, model.threshold, outside), large=True
        )
        text.note(predicted["note"])
        first, *others = row.values()
        if use.run and isinstance(first, float) and not (others or model.target.classes):
            charts("pushes", _curve, analysis, use, first, predicted)
        elif row == typical:
            text.note("These are typical values. Change one to see how it pushes the prediction.")
        else:
            height = 70 + 24 * min(max(len(names), 3), 10)
            charts("pushes", push_chart, model, frame, height=height)
    equation(analysis, model)


def _curve(analysis: Analysis, use: InUse, value: float, predicted: "pd.Series[Any]") -> Chart:
    assert use.run
    scene = drawing.scene(analysis, use.run.dataset)
    return prediction_chart(scene, replace(use.run, model=use.model), value, predicted)


def predict_file(analysis: Analysis, use: InUse) -> None:
    visitor, model = session(), use.model

    def take(upload: Upload, options: dict[str, Any] | None = None) -> None:
        visitor.new_rows = upload.read(options or {}), upload, options or {}

    uploader("Upload new rows, with the same column names", "new-rows", take)
    if visitor.new_rows is None:
        text.note(PRIVACY)
        return
    table, upload, options = visitor.new_rows
    questions(table, options, lambda options: take(upload, options), "new-answer")
    frame = analysis.recall(with_predictions, model, table)
    scored = analysis.recall(score_new_rows, model, table)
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


def load_saved() -> None:
    def take(upload: Upload) -> None:
        session().choose(model_file=load_model(upload.content).to_json())

    with st.popover("Open a saved model", icon=":material/folder_open:"):
        uploader("A model file saved from Fitsheet (.json)", "model", take)
