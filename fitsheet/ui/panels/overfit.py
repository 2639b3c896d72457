"""The first screen of Overfitting: the verdict, three fits side by side, and error by degree."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from fitsheet.analysis import Analysis, drawing, fits, flexibility, remembered
from fitsheet.analysis.flexibility import BEST, MULTIPLIERS, OWN_TERMS, Panel, Setting
from fitsheet.analysis.recommendation import recommendation, shape_obstacles
from fitsheet.evaluate.assessment import Scored
from fitsheet.present.charts.base import SERIES_NAMES, Chart
from fitsheet.present.charts.scenes import Scene
from fitsheet.present.charts.tuning import degree_chart
from fitsheet.present.sentences import verdicts
from fitsheet.present.sentences.answers import Figure, capital
from fitsheet.present.sentences.decisions import LOG_LOSS
from fitsheet.present.sentences.trendlines import a_shape
from fitsheet.ui import controls, text
from fitsheet.ui.chart import charts
from fitsheet.ui.panels.fit import PENALTY_HELP
from fitsheet.ui.session import session
from fitsheet.words import count, percent

FEWER_ROWS = 25


def headline(analysis: Analysis) -> None:
    best = recommendation(analysis)
    if best.beats_guessing:
        run = best.run
        name = capital(a_shape(run.choice.shape)) if shape_obstacles(analysis) else "The best fit"
        text.headline(*verdicts.about_right(name, run.model, fits.assessment(analysis, run)))
    else:
        text.headline(best.verdict.headline, best.verdict.detail)


def set_panel(place: int, degree: int, lam: float) -> None:
    others = (entry for entry in session().analysis.plan.panels if entry[0] != place)
    session().choose(panels=(*others, (place, degree, lam)))


def setting_name(setting: Setting) -> str:
    degree, lam = setting
    if degree != OWN_TERMS:
        return f"Degree {degree}" + f", λ {lam:g}" * bool(lam)
    return "Best fit" if setting == BEST else f"Penalty {verdicts.multiple(lam)}"


def penalty_slider(analysis: Analysis, place: int, setting: Setting, key: str, **more: Any) -> None:
    degree, lam = setting
    own, change = degree == OWN_TERMS, partial(set_panel, place, degree)
    controls.slide(
        "Penalty (λ), against the best fit's own" if own else "Penalty (λ)",
        key,
        MULTIPLIERS if own else fits.study(analysis).lambdas,
        lam,
        change,
        verdicts.multiple if own else "{:g}".format,
        help=PENALTY_HELP,
        **more,
    )


def _scene(analysis: Analysis) -> Scene:
    """The other inputs run along with the drawn one, so that a whole fit shows and not one part."""
    return drawing.scene(analysis, analysis.dataset, True)


@remembered()
def _shared_axes(analysis: Analysis) -> dict[str, Any]:
    return _scene(analysis).chart(recommendation(analysis).run).layout


def same_axes(analysis: Analysis, run: Scored) -> Chart:
    """A fit drawn on the axes and over the points of the recommended one."""
    scene, best = _scene(analysis), recommendation(analysis).run
    chart = scene.chart(run, "Fit", with_band=False, like=best)
    return replace(chart, layout=_shared_axes(analysis) | {"showlegend": False}, caption="")


def three_fits(analysis: Analysis) -> None:
    panels = [flexibility.panel(analysis, setting) for setting in flexibility.settings(analysis)]
    for place, (column, panel) in enumerate(zip(st.columns(3, border=True), panels, strict=True)):
        with column, st.container(gap="xsmall"):
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                st.subheader(panel.label, anchor=False)
                name, key = setting_name(panel.setting), f"panel-{place}"
                with (menu := st.popover(name, type="tertiary", key=key, on_change="rerun")):
                    if menu.open:
                        _panel_controls(analysis, place, panel.setting)
            charts(f"panel-{place}", same_axes, analysis, panel.run, height=180)
            text.figure_row(_two_errors(panel))
    text.note(_legend(analysis))


def _panel_controls(analysis: Analysis, place: int, setting: Setting) -> None:
    def bend(degree: int) -> None:
        lam = 1.0 if degree == OWN_TERMS else 0.0 if setting[0] == OWN_TERMS else setting[1]
        set_panel(place, degree, lam)

    controls.slide(
        "Bendiness (degree)",
        f"degree-{place}",
        (OWN_TERMS, *fits.study(analysis).degrees),
        setting[0],
        bend,
        lambda degree: "Best fit's" if degree == OWN_TERMS else str(degree),
    )
    penalty_slider(analysis, place, setting, f"lam-{place}")


def _two_errors(panel: Panel) -> list[Figure]:
    found, outcome = panel.found, panel.run.model.outcome
    labels = "● Training", "◇ Held-out" if found.source == "held-out" else "◇ Unseen"
    classes = outcome.target.classes
    return [
        Figure(
            f"{label} {'log loss' if classes else 'miss'}",
            outcome.error_text(error),
            f"{percent(scores['accuracy'])} right" if classes else "",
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
    return meaning + _scene(analysis).caption


def error_by_degree(analysis: Analysis) -> None:
    study = fits.study(analysis)
    if len(study.degrees) > 1:
        charts("degrees", degree_chart, study, height=200)
    text.note(" ".join(note.text for note in study.notes))
    rows, limit = len(analysis.dataset.train), analysis.plan.train_rows
    fewer = max(FEWER_ROWS, 3 * len(analysis.inputs), 8 * len(analysis.dataset.target.classes))
    flexible = flexibility.panel(analysis, flexibility.first_settings(analysis)[2])
    with controls.toolbar():
        if not limit and rows > 1.5 * fewer and "flexible" not in flexible.label:
            text.sentence(
                f"With {count(rows, 'training row')}, even the most flexible fit here does not overfit."
            )
            controls.choice_button(
                f"Train on only {fewer} rows", "fewer-rows", train_rows=fewer, panels=()
            )
