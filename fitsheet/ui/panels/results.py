"""What the model says: what matters, its coefficients, its misses and its decisions."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from fitsheet.advise.best_run import BestRun
from fitsheet.analysis import Analysis, fits
from fitsheet.data.dataset import Dataset
from fitsheet.data.values import BLANK
from fitsheet.evaluate.cross_validation import Unseen
from fitsheet.model.baselines import against
from fitsheet.model.known_inputs import OTHER
from fitsheet.model.model import Model
from fitsheet.model.outcomes import plain_outcome
from fitsheet.model.outcomes.classes import Classes
from fitsheet.present.charts.base import Chart
from fitsheet.present.charts.decisions import roc_chart
from fitsheet.present.charts.diagnostics import error_charts
from fitsheet.present.sentences.coefficients import (
    coefficient_figures,
    coefficient_key,
    figure_text,
)
from fitsheet.present.sentences.decisions import confusion_table, decision_sentences
from fitsheet.present.sentences.misses import notable_rows, residual_sentence
from fitsheet.teach.training import Run
from fitsheet.ui import controls, text
from fitsheet.ui.chart import charts
from fitsheet.ui.session import session
from fitsheet.words import count, number
from mlcore.metrics import auc


def small_table(frame: pd.DataFrame, alt: str, **more: Any) -> None:
    figures = {
        str(name): st.column_config.TextColumn(alignment="right") for name in list(frame)[1:]
    }
    st.dataframe(frame, hide_index=True, column_config=figures, placeholder="", alt=alt, **more)


def figure_table(frame: pd.DataFrame, alt: str, shown: Callable[[str, float], str]) -> None:
    """The cells after the first column stay numbers, so that a click on a heading sorts by size."""
    texts = {heading: partial(shown, str(heading)) for heading in list(frame)[1:]}
    st.dataframe(frame.style.format(texts), hide_index=True, placeholder="", alt=alt)  # type: ignore[arg-type]


def _rebased(model: Model, baselines: tuple[tuple[str, str], ...]) -> tuple[Model, pd.DataFrame]:
    return (model := against(model, dict(baselines))), coefficient_figures(model)


def coefficients(analysis: Analysis, run: Run) -> None:
    (model, table), visitor = (
        analysis.recall(_rebased, run.model, analysis.plan.baselines),
        session(),
    )
    figure_table(table, "The model's coefficients", figure_text)
    text.note(coefficient_key(model))
    if categories := {str(c.source): c for c in model.design.categories}:
        with st.container(horizontal=True):
            name = st.selectbox("Compare the levels of", list(categories), width=260)
            levels = categories[name].levels

            def rebase(level: str) -> None:
                visitor.choose(
                    baselines=tuple((dict(analysis.plan.baselines) | {name: level}).items())
                )

            options = {level: level for level in levels if level not in (BLANK, OTHER)}
            controls.select("Against", "baseline", options, levels[0], rebase, width=260)


def misses(analysis: Analysis, run: Run) -> None:
    missed, pulling = analysis.recall(notable_rows, run)
    text.sentence(analysis.recall(residual_sentence, run))
    charts("errors", error_charts, run)
    titles = "Rows missed most", "Rows that pull the fit most (Cook's distance)"
    for place, title, frame in zip(st.columns(2), titles, (missed, pulling), strict=True):
        with place:
            st.subheader(title, anchor=False)
            figure_table(frame, title, lambda _, value: number(value, 4))
    leave_out_picker(analysis, [*missed["Row"], *pulling["Row"]])


def leave_out_picker(analysis: Analysis, rows: Iterable[int]) -> None:
    left_out = analysis.plan.leave_out
    options: dict[int | None, str] = {
        None: "Choose a row",
        **{int(row): f"Row {row}" for row in rows},
    }
    with st.container(horizontal=True, vertical_alignment="bottom"):
        controls.select(
            "Mistyped? Leave it out",
            "mistyped",
            options,
            None,
            lambda row: None if row is None else session().choose(leave_out=(*left_out, row)),
            width=220,
        )
        if left_out:
            controls.choice_button(
                f"Put back {count(len(left_out), 'row')}", "put-back", leave_out=()
            )


def decisions(analysis: Analysis, run: Run) -> None:
    """On the very rows that the headline counts."""
    dataset, threshold = run.dataset, run.model.threshold
    target, unseen = dataset.target, fits.unseen(analysis, run)
    outcome = run.model.outcome
    assert isinstance(outcome, Classes)
    counts = outcome.counts(unseen.scores, dataset.y[unseen.rows], threshold)
    binary = len(target.classes) == 2
    left, right = st.columns(2) if binary else (st.container(), st.container())
    with left:
        small_table(confusion_table(counts, target.classes), "Counts of true and predicted classes")
        text.bullets(decision_sentences(counts, target.classes))
        text.note("Counted on rows that the fit has not seen.")
    if binary:
        with right:
            charts("roc", _roc, dataset, unseen, threshold)
            area = analysis.recall(_area, dataset, unseen)
            text.note(
                f"Area under the curve (AUC): {number(area, 2)}. Guessing scores 0.5, "
                "and a perfect ranking 1."
            )


def _roc(dataset: Dataset, unseen: Unseen, threshold: float) -> Chart:
    chances = plain_outcome(dataset.target).to_units(unseen.scores)[:, 0]
    return roc_chart(dataset.y[unseen.rows] == 1, chances, threshold, dataset.target.classes)


def _area(dataset: Dataset, unseen: Unseen) -> float:
    return auc(dataset.y[unseen.rows] == 1, unseen.scores[:, 0])


def rows_used(run: Run | BestRun) -> None:
    """Quiet facts about the rows and inputs, at the foot of the page."""
    text.note(
        " ".join(
            note.text
            for note in run.notes
            if note.level == "info" and not note.remedy and note.kind != "withheld"
        )
    )
