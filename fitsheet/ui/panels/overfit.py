"""The first screen of Overfitting: the verdict, three fits side by side, and error by degree."""

from dataclasses import replace
from functools import partial

import streamlit as st

from fitsheet.present.charts.base import SERIES_NAMES, Chart
from fitsheet.present.charts.tuning import degree_chart
from fitsheet.present.sentences import verdicts
from fitsheet.present.sentences.answers import Figure
from fitsheet.present.sentences.units import LOG_LOSS, error_text
from fitsheet.present.sentences.verdicts import Setting, Verdict
from fitsheet.teach.comparing import Study
from fitsheet.teach.training import Run
from fitsheet.ui import controls, text
from fitsheet.ui.chart import charts
from fitsheet.ui.desk import Desk
from fitsheet.ui.panels.fit import PENALTY_HELP
from fitsheet.ui.shell import script
from fitsheet.words import count, percent

FEWER_ROWS = 25


def recommended(desk: Desk, study: Study) -> Run:
    return desk.exact(study.best.degree, study.best.lam)


def the_verdict(desk: Desk, study: Study) -> Verdict:
    runs = recommended(desk, study), desk.exact(*verdicts.simplest(study))
    return verdicts.verdict(study, runs[0].model, *map(desk.assessment, runs))


def use_button(desk: Desk, study: Study) -> None:
    if st.button("Use this model", type="primary"):
        desk.visitor.choose(degree=study.best.degree, lam=study.best.lam, keep_descent=False)
        st.switch_page(script("predict"))


def panel_settings(desk: Desk, study: Study) -> list[Setting]:
    settings = verdicts.first_panels(study)
    for panel, degree, lam in desk.choices.panels:
        if panel in range(3) and degree in study.degrees and lam in study.lambdas:
            settings[int(panel)] = int(degree), lam
    return settings


def set_panel(desk: Desk, panel: int, degree: int, lam: float) -> None:
    others = (entry for entry in desk.choices.panels if entry[0] != panel)
    desk.visitor.choose(panels=(*others, (panel, degree, lam)))


def same_axes(desk: Desk, study: Study, run: Run, legend: bool = False) -> Chart:
    """A fit drawn on the axes of the recommended one."""
    shared = desk.remember(
        "shared axes", desk.axes, lambda: desk.scene.chart(recommended(desk, study)).layout
    )
    chart = desk.scene.chart(run, "Fit", with_band=False)
    return replace(chart, layout=shared | {"showlegend": legend}, caption="")


def three_fits(desk: Desk, study: Study) -> None:
    for panel, (place, (degree, lam)) in enumerate(
        zip(st.columns(3, border=True), panel_settings(desk, study), strict=True)
    ):
        run = desk.exact(degree, lam)
        with place, st.container(gap="xsmall"):
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                st.subheader(verdicts.panel_label(study, (degree, lam)), anchor=False)
                with st.popover(
                    f"Degree {degree}" + f", λ {lam:g}" * bool(lam),
                    type="tertiary",
                    key=f"panel-{panel}",
                ):
                    change = partial(set_panel, desk, panel)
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
            settings = desk.key(degree, lam, desk.axes)
            charts(f"panel-{panel}", settings, lambda: [same_axes(desk, study, run)], 180)  # noqa: B023
            text.figure_row(_two_errors(desk, run))
    text.note(_legend(desk))


def _two_errors(desk: Desk, run: Run) -> list[Figure]:
    found, target = desk.assessment(run), desk.dataset.target
    labels = "● Training", "◇ Held-out" if found.source == "held-out" else "◇ Unseen"
    return [
        Figure(
            f"{label} {'log loss' if target.classes else 'miss'}",
            error_text(error, target),
            f"{percent(scores['accuracy'])} right" if target.classes else "",
        )
        for label, error, scores in zip(
            labels, found.errors, (found.train, found.unseen), strict=False
        )
    ]


def _legend(desk: Desk) -> str:
    classes = desk.dataset.target.classes
    colours = ", ".join(
        f"{colour} is {name}" for colour, name in zip(SERIES_NAMES, classes, strict=False)
    )
    meaning = f"{colours}. {LOG_LOSS} " if classes else ""
    return meaning + desk.scene.caption


def error_by_degree(desk: Desk, study: Study) -> None:
    if len(study.degrees) > 1:
        charts("degrees", desk.key(), lambda: [degree_chart(study)], 200)
    text.note(" ".join(note.text for note in study.notes))
    rows, limit = len(desk.dataset.train), desk.choices.train_rows
    fewer = max(FEWER_ROWS, 3 * len(desk.inputs), 8 * len(desk.dataset.target.classes))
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
