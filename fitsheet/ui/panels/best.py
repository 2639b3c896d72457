"""The Best fit page: the answer, how good it is, what matters, and how it was reached."""

import pandas as pd
import streamlit as st

from fitsheet.analysis import Analysis, fits, flexibility
from fitsheet.analysis import recommendation as recommended
from fitsheet.analysis.effects import effects_in_use
from fitsheet.data.shapes import Shape
from fitsheet.evaluate.assessment import Scored
from fitsheet.present.charts.accuracy import accuracy_chart
from fitsheet.present.charts.worth import worth_chart
from fitsheet.present.sentences.answers import plain_error, split_text
from fitsheet.present.sentences.effects import could_be_luck, input_name
from fitsheet.present.sentences.equations import equation_lines
from fitsheet.present.sentences.trendlines import NAMES
from fitsheet.present.sentences.verdicts import BETTER_HERE
from fitsheet.ui import controls, guard, text
from fitsheet.ui.chart import charts
from fitsheet.ui.panels import guidance, matters, misses, notices, results
from fitsheet.ui.session import session
from fitsheet.words import quoted

HEIGHT = 300


def answer(analysis: Analysis) -> None:
    best, verdict = recommended.recommendation(analysis), recommended.current_verdict(analysis)
    text.headline(verdict.headline, verdict.detail)
    notices.warnings(analysis, best.run, offer_penalty=False)
    if recommended.shape_obstacles(analysis):
        _trendline(analysis)
    else:
        left, right = st.columns([2, 3], gap="medium")
        with left:
            _accuracy(analysis)
        with right, guard.section():
            _what_matters(analysis)
    with guard.section():
        if best.beats_guessing:
            _strip(analysis)
    controls.tabs(
        "best-tabs",
        {"What is it worth?": _worth, "Where it misses": _misses, "How it was chosen": _chosen},
        analysis,
    )


def _accuracy(analysis: Analysis) -> None:
    run = recommended.recommendation(analysis).run
    charts("accuracy", accuracy_chart, run, fits.unseen(analysis, run), height=HEIGHT)


def _what_matters(analysis: Analysis) -> None:
    found = effects_in_use(analysis)
    matters.table(analysis, found)
    if not analysis.beats_guessing:
        if not all(could_be_luck(matter.effect) for matter in found.leading(matters.MOST_ROWS)):
            text.note("An effect can be real on average, and yet too weak to predict one row from.")
    elif item := found.all_but_alone:
        name = quoted(input_name(found.worth, item))
        controls.button(f"Fit a named curve to {name} alone", session().choose_inputs, [item])


def _trendline(analysis: Analysis) -> None:
    """One number predicts another: the curve, a choice of shapes, and what its figures mean."""
    left, right = st.columns([3, 2], gap="medium")
    with left:
        found = effects_in_use(analysis)
        charts("trendline", worth_chart, found.worth, found.inputs[0], height=HEIGHT + 20)
    with right:
        automatic = recommended.shaped_run(analysis, None).choice.shape
        obstacles = recommended.shape_obstacles(analysis)
        shapes: dict[Shape | None, str] = {None: f"{NAMES[automatic]} (recommended)"}
        shapes |= {s: NAMES[s] for s, why in obstacles.items() if not why and s != automatic}
        shape = analysis.plan.shape if analysis.plan.shape in shapes else None
        controls.select("Shape", "shape", shapes, shape, controls.setter("shape"))
        text.bullets(parameter.sentence for parameter in recommended.parameters(analysis))
        if (shape or automatic) != "flexible":
            text.equation(analysis.recall(equation_lines, found.worth.model))


def _rival(panel: flexibility.Panel, name: str, fault: str) -> str:
    if panel.label == BETTER_HERE:
        return f"{name} (ahead on these {panel.found.rows:,} rows)"
    return panel.label if fault in panel.label else name


def _strip(analysis: Analysis) -> None:
    panels = [flexibility.panel(analysis, each) for each in flexibility.first_settings(analysis)]
    outcome = panels[1].run.model.outcome
    names = [
        _rival(panels[0], "Simpler", "simple"),
        "This model",
        _rival(panels[2], "More flexible", "flexible"),
    ]
    errors = [plain_error(outcome, panel.found.errors[1]) for panel in panels]
    measure = "Confidence in the true answer" if outcome.target.classes else "Typical miss"
    with st.container(horizontal=True, vertical_alignment="center", key="strip"):
        text.strip(measure, list(zip(names, errors, strict=True)), marked=1)
        guidance.go_button("See why", "overfitting", "tertiary")


def _worth(analysis: Analysis) -> None:
    drawn_above = bool(recommended.shape_obstacles(analysis))
    matters.what_is_it_worth(analysis, effects_in_use(analysis), with_chart=not drawn_above)


def _misses(analysis: Analysis) -> None:
    run = recommended.recommendation(analysis).run
    if run.model.target.classes:
        misses.wrong_calls(analysis, run)
    else:
        misses.worst_rows(analysis, run)


def _chosen(analysis: Analysis) -> None:
    run = recommended.recommendation(analysis).run
    refit = " The model that predicts is then fitted on every row." * bool(len(run.dataset.holdout))
    text.bullets([*recommended.how_chosen(analysis), split_text(run.dataset) + refit])
    lines = analysis.recall(equation_lines, recommended.recommended_model(analysis))
    if lines and not recommended.shape_obstacles(analysis):  # a trendline's is beside its chart
        text.equation(lines)
    if trials := [trial for trial in recommended.shape_trials(analysis) if trial.error is not None]:
        misses = [run.model.outcome.error_text(trial.error or 0) for trial in trials]
        shapes = {"Shape": [trial.name for trial in trials], "Typical miss on unseen rows": misses}
        with st.container(width=480):
            results.small_table(pd.DataFrame(shapes), "Each shape's typical miss")
    text.note(" ".join(note.text for note in analysis.notes if note.level == "info"))


def line_on_best_fit(analysis: Analysis, run: Scored) -> None:
    """For a teaching page, whose fit stays the textbook's."""
    with guard.section():
        if flexibility.behind_best_fit(analysis, run):
            best = recommended.recommendation(analysis)
            outcome = best.run.model.outcome
            with controls.toolbar():
                text.sentence(
                    f"The best fit does clearly better: its {outcome.error_name} on the same rows "
                    f"is {outcome.error_text(best.error)}."
                )
                guidance.go_button("See the best fit", "best", "tertiary")
