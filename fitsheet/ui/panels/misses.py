"""Where the best fit goes wrong, in everyday words."""

from dataclasses import replace

import streamlit as st

from fitsheet.analysis import Analysis, fits
from fitsheet.data.amounts import amount, gap
from fitsheet.evaluate.assessment import Scored
from fitsheet.model.outcomes.classes import Classes
from fitsheet.present.charts.base import Chart
from fitsheet.present.charts.diagnostics import error_charts
from fitsheet.present.sentences.decisions import confusion_table, decision_sentences
from fitsheet.present.sentences.misses import notable_rows
from fitsheet.ui import text
from fitsheet.ui.chart import charts
from fitsheet.ui.panels import fit, results


def worst_rows(analysis: Analysis, run: Scored) -> None:
    missed, column = analysis.recall(notable_rows, run)[0], run.model.target.column
    left, right = st.columns(2, gap="medium")
    with left:
        charts("misses", _misses_chart, run)
    with right:
        shown = missed.assign(
            Row=missed["Row"].astype(str),
            Actual=[amount(value, column, 6) for value in missed["Actual"]],
            Predicted=[amount(value, column) for value in missed["Predicted"]],
            Miss=[gap(value, column) for value in missed["Miss"]],
        )
        results.small_table(shown, "The rows missed most")
        results.leave_out_picker(analysis, missed["Row"])


def _misses_chart(run: Scored) -> Chart:
    return replace(error_charts(run)[1], title="Each row's miss")


def wrong_calls(analysis: Analysis, run: Scored) -> None:
    outcome, unseen = run.model.outcome, fits.unseen(analysis, run)
    assert isinstance(outcome, Classes)
    counts = outcome.counts(unseen.scores, run.dataset.y[unseen.rows], analysis.plan.threshold)
    classes = outcome.target.classes
    left, right = st.columns(2, gap="medium")
    with left:
        fit.threshold_slider(analysis, f"Call a row “{classes[1]}” from a chance of")
        text.bullets(decision_sentences(counts, classes, with_terms=False))
    with right:
        results.small_table(confusion_table(counts, classes), "Counts of right and wrong calls")
