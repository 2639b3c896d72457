"""What the model says: what matters, its coefficients, its misses and its decisions."""

import pandas as pd
import streamlit as st

from fitsheet.data.inputs import BLANK
from fitsheet.evaluate.assessment import out_of_fold
from fitsheet.model.design import OTHER
from fitsheet.present.charts.decisions import roc_chart
from fitsheet.present.charts.diagnostics import error_charts, importance_chart
from fitsheet.present.sentences.coefficients import coefficient_key, coefficient_table
from fitsheet.present.sentences.decisions import confusion_table, decision_sentences
from fitsheet.present.sentences.effects import ASSOCIATION, effect_sentences
from fitsheet.present.sentences.misses import notable_rows, residual_sentence
from fitsheet.teach.training import Run
from fitsheet.ui import controls, text
from fitsheet.ui.chart import charts
from fitsheet.ui.desk import Desk
from fitsheet.ui.panels.fit import walked_spec
from fitsheet.words import count, number
from mlcore.metrics import auc, confusion


def small_table(frame: pd.DataFrame, alt: str) -> None:
    figures = {
        str(name): st.column_config.TextColumn(alignment="right") for name in list(frame)[1:]
    }
    st.dataframe(
        frame,
        hide_index=True,
        column_config=figures,
        placeholder="",
        alt=alt,
    )


def what_matters(desk: Desk, run: Run) -> None:
    model, fit = run.model, run.model.spec
    sentences = desk.remember("effects", fit, lambda: effect_sentences(model, desk.probe))
    if len(desk.inputs) > 1:
        left, right = st.columns(2)
        with left:
            height = 70 + 24 * min(max(len(desk.inputs), 3), 10)
            charts(
                "importance", desk.key(fit), lambda: [importance_chart(model, desk.probe)], height
            )
    with right if len(desk.inputs) > 1 else st.container():
        text.bullets(sentences)
        text.note(ASSOCIATION)


def coefficients(desk: Desk, run: Run) -> None:
    model, visitor = run.model, desk.visitor
    table = desk.remember("coefficients", model.spec, lambda: coefficient_table(model))
    small_table(table, "The model's coefficients")
    text.note(coefficient_key(model))
    if categories := {str(c.source): c for c in model.design.categories}:
        with st.container(horizontal=True):
            name = st.selectbox("Compare the levels of", list(categories), width=260)
            levels = categories[name].levels

            def rebase(level: str) -> None:
                visitor.choose(
                    baselines=tuple((dict(desk.choices.baselines) | {name: level}).items())
                )

            options = {level: level for level in levels if level not in (BLANK, OTHER)}
            controls.select("Against", "baseline", options, levels[0], rebase, width=260)


def misses(desk: Desk, run: Run) -> None:
    sentence, (missed, pulling) = desk.remember(
        "misses", run.model.spec, lambda: (residual_sentence(run), notable_rows(run))
    )
    text.sentence(sentence)
    charts("errors", desk.key(run.model.spec), lambda: error_charts(run))
    titles = "Rows missed most", "Rows that pull the fit most (Cook's distance)"
    for place, title, frame in zip(st.columns(2), titles, (missed, pulling), strict=True):
        with place:
            st.subheader(title, anchor=False)
            shown = frame.map(lambda value: number(value, 4)).assign(Row=frame["Row"].astype(str))
            small_table(shown, title)
    rows, left_out = dict.fromkeys([*missed["Row"], *pulling["Row"]]), desk.choices.leave_out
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
            lambda row: desk.visitor.choose(leave_out=(*left_out, row)),
            width=220,
        )
        if left_out:
            controls.choice_button(
                f"Put back {count(len(left_out), 'row')}", "put-back", leave_out=()
            )


def decisions(desk: Desk, run: Run) -> None:
    """On cross-validated chances: a threshold tuned on the held-out rows would flatter their score."""
    dataset, spec, threshold = desk.dataset, walked_spec(run), run.model.spec.threshold
    target = dataset.target
    unseen = desk.job(
        "out of fold",
        spec,
        "Testing on unseen rows",
        lambda progress: out_of_fold(dataset, spec, progress),
    )
    if unseen is None:
        return
    truth = dataset.y[unseen.rows]
    counts = desk.remember(
        "confusion",
        (spec, threshold),
        lambda: confusion(truth, target.decide(unseen.scores, threshold), len(target.classes)),
    )
    binary = len(target.classes) == 2
    left, right = st.columns(2) if binary else (st.container(), st.container())
    with left:
        small_table(confusion_table(counts, target.classes), "Counts of true and predicted classes")
        text.bullets(decision_sentences(counts, target.classes))
        text.note(
            "Counted on training rows, each predicted by a fit that did not see it. "
            "The held-out rows stay a fair test."
        )
    if binary:
        with right:
            charts(
                "roc",
                desk.key(spec, threshold),
                lambda: [
                    roc_chart(
                        truth == 1,
                        target.probabilities(unseen.scores)[:, 1],
                        threshold,
                        target.classes,
                    )
                ],
            )
            area = desk.remember("auc", spec, lambda: auc(truth == 1, unseen.scores[:, 0]))
            text.note(
                f"Area under the curve (AUC): {number(area, 2)}. Guessing scores 0.5, "
                "and a perfect ranking 1."
            )


def rows_used(desk: Desk, run: Run) -> None:
    """Quiet facts about the rows and inputs, at the foot of the page."""
    notes = desk.exact(run.model.spec.degree, run.model.spec.lam).notes
    text.note(
        " ".join(
            note.text for note in notes if note.level == "info" and "p-values" not in note.text
        )
    )
