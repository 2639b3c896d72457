"""The first screen of Overfitting: the verdict, three fits side by side, and error by degree."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from fitsheet.analysis import Analysis, drawing, fits, remembered
from fitsheet.present.charts.base import SERIES_NAMES, Chart
from fitsheet.present.charts.tuning import degree_chart
from fitsheet.present.sentences import verdicts
from fitsheet.present.sentences.answers import Figure
from fitsheet.present.sentences.decisions import LOG_LOSS
from fitsheet.present.sentences.verdicts import Setting
from fitsheet.teach.comparing import Study
from fitsheet.teach.training import Run
from fitsheet.ui import controls, text
from fitsheet.ui.chart import charts
from fitsheet.ui.panels.fit import PENALTY_HELP
from fitsheet.ui.session import session
from fitsheet.words import count, percent

FEWER_ROWS = 25


def panel_settings(analysis: Analysis, study: Study) -> list[Setting]:
    settings = verdicts.first_panels(study)
    for panel, degree, lam in analysis.plan.panels:
        if panel in range(3) and degree in study.degrees and lam in study.lambdas:
            settings[int(panel)] = int(degree), lam
    return settings


def set_panel(panel: int, degree: int, lam: float) -> None:
    others = (entry for entry in session().analysis.plan.panels if entry[0] != panel)
    session().choose(panels=(*others, (panel, degree, lam)))


@remembered()
def _shared_axes(analysis: Analysis) -> dict[str, Any]:
    best = fits.study(analysis).best
    run = fits.exact(analysis, best.degree, best.lam)
    return drawing.scene(analysis, analysis.dataset).chart(run).layout


def same_axes(analysis: Analysis, run: Run) -> Chart:
    """A fit drawn on the axes of the recommended one."""
    chart = drawing.scene(analysis, run.dataset).chart(run, "Fit", with_band=False)
    return replace(chart, layout=_shared_axes(analysis) | {"showlegend": False}, caption="")


def three_fits(analysis: Analysis, study: Study) -> None:
    for panel, (place, (degree, lam)) in enumerate(
        zip(st.columns(3, border=True), panel_settings(analysis, study), strict=True)
    ):
        run = fits.exact(analysis, degree, lam)
        with place, st.container(gap="xsmall"):
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                st.subheader(verdicts.panel_label(study, (degree, lam)), anchor=False)
                with st.popover(
                    f"Degree {degree}" + f", λ {lam:g}" * bool(lam),
                    type="tertiary",
                    key=f"panel-{panel}",
                ):
                    change = partial(set_panel, panel)
                    controls.slide(
                        "Bendiness (degree)",
                        f"degree-{panel}",
                        study.degrees,
                        degree,
                        partial(change, lam=lam),
                    )
                    controls.slide(
                        "Penalty (λ)",
                        f"lam-{panel}",
                        study.lambdas,
                        lam,
                        partial(change, degree),
                        help=PENALTY_HELP,
                    )
            charts(f"panel-{panel}", same_axes, analysis, run, height=180)
            text.figure_row(_two_errors(analysis, run))
    text.note(_legend(analysis))


def _two_errors(analysis: Analysis, run: Run) -> list[Figure]:
    found, target = fits.assessment(analysis, run), analysis.dataset.target
    labels = "● Training", "◇ Held-out" if found.source == "held-out" else "◇ Unseen"
    return [
        Figure(
            f"{label} {'log loss' if target.classes else 'miss'}",
            run.model.outcome.error_text(error),
            f"{percent(scores['accuracy'])} right" if target.classes else "",
        )
        for label, error, scores in zip(
            labels, found.errors, (found.train, found.unseen), strict=False
        )
    ]


def _legend(analysis: Analysis) -> str:
    classes = analysis.dataset.target.classes
    colours = ", ".join(
        f"{colour} is {name}" for colour, name in zip(SERIES_NAMES, classes, strict=False)
    )
    meaning = f"{colours}. {LOG_LOSS} " if classes else ""
    return meaning + drawing.scene(analysis, analysis.dataset).caption


def error_by_degree(analysis: Analysis, study: Study) -> None:
    if len(study.degrees) > 1:
        charts("degrees", degree_chart, study, height=200)
    text.note(" ".join(note.text for note in study.notes))
    rows, limit = len(analysis.dataset.train), analysis.plan.train_rows
    fewer = max(FEWER_ROWS, 3 * len(analysis.inputs), 8 * len(analysis.dataset.target.classes))
    with controls.toolbar():
        if (
            not limit
            and rows > 1.5 * fewer
            and verdicts.panel_label(study, verdicts.first_panels(study)[2]) != "Too flexible"
        ):
            text.sentence(
                f"With {count(rows, 'training row')}, even the most flexible fit here does not overfit."
            )
            controls.choice_button(
                f"See it overfit on {fewer} rows", "fewer-rows", train_rows=fewer, panels=()
            )
