"""The first screen of a training page: the answer, its controls, descent on film, and the scores."""

from dataclasses import replace

import streamlit as st

from fitsheet.advise.warnings import descent_outcome
from fitsheet.model.model import Model
from fitsheet.model.spec import Spec
from fitsheet.present.charts.base import to_json
from fitsheet.present.charts.live import film
from fitsheet.present.sentences.answers import answer, figures
from fitsheet.present.sentences.equations import equation_key, equation_lines
from fitsheet.present.sentences.units import LOG_LOSS, error_text
from fitsheet.teach.comparing import LAMBDAS
from fitsheet.teach.cost_surface import RATES
from fitsheet.teach.descent import Recording
from fitsheet.teach.training import Run
from fitsheet.ui import controls, text
from fitsheet.ui.chart import mount
from fitsheet.ui.controls import select, setter, slide
from fitsheet.ui.desk import Desk
from fitsheet.ui.links import MOST_STEPS
from fitsheet.words import count

FILM_HEIGHT = 290
MOST_TERMS_IN_VIEW = 10
TICK, WORK_PER_TICK = 0.6, 0.3  # seconds: how a long descent is fed to the player
ALPHAS = (1e-9, 1e-7, 1e-5, 1e-4, *RATES, 3.0)
STEP_COUNTS = (10, 100, 1_000, 1_500, 5_000, MOST_STEPS)
BATCHES = {None: "Batch: all rows", 32: "Mini-batch: 32 rows", 1: "Stochastic: one row"}
THRESHOLDS = tuple(step / 100 for step in range(1, 100))
PENALTY_HELP = "Charges the fit for large weights, which calms a wiggly curve (regularization)."


def walked_spec(run: Run) -> Spec:
    return replace(run.model.spec, solver=None, threshold=0.5)


def headline(desk: Desk, run: Run, straight: Run | None = None) -> None:
    first, second = answer(run.model, desk.assessment(run))
    if straight:
        miss = error_text(desk.assessment(straight).errors[1], desk.dataset.target)
        second = f"A straight line misses by {miss}. {second}"
    if run.recording:
        second += " This is where descent ended, not the exact fit."
    elif desk.choices.lam is None and run.model.spec.lam:
        second += " The penalty was chosen for you by testing on unseen rows."
    text.headline(first, second)


def degree_slider(desk: Desk, run: Run) -> None:
    degrees = range(1, desk.top_degree + 1)
    help_text = "1 is straight, 2 can bend once, 3 twice, and so on."
    slide(
        "Bendiness (degree)",
        "degree",
        degrees,
        run.model.spec.degree,
        setter("degree"),
        help=help_text,
    )


def penalty_slider(run: Run) -> None:
    slide("Penalty (λ)", "lam", LAMBDAS, run.model.spec.lam, setter("lam"), help=PENALTY_HELP)


def threshold_slider(desk: Desk) -> None:
    if len(classes := desk.dataset.target.classes) == 2:
        help_text = text.plain(f"A row is called “{classes[1]}” when its chance is at least this.")
        slide(
            "Threshold",
            "threshold",
            THRESHOLDS,
            desk.choices.threshold,
            setter("threshold"),
            "{:.0%}".format,
            help=help_text,
        )


def axis_pickers(desk: Desk) -> None:
    axes, visitor = desk.axes, desk.visitor
    select(
        "Draw along",
        "across",
        {n: n for n in desk.drawable},
        axes[0],
        lambda name: visitor.choose(axes=(name, *axes[1:])),
    )
    if desk.dataset.target.classes and axes[0] in desk.probe.numeric:
        others: dict[str | None, str] = {None: "Nothing: show the chance"}
        others |= {
            name: name for name in desk.drawable if name in desk.probe.numeric and name != axes[0]
        }
        up = axes[1] if len(axes) > 1 else None
        select(
            "And",
            "up",
            others,
            up,
            lambda name: visitor.choose(axes=(axes[0], name) if name else axes[:1]),
        )


def axes_menu(desk: Desk) -> None:
    if len(desk.drawable) > 1:
        with st.popover("Axes", icon=":material/line_axis:"):
            axis_pickers(desk)


def descent_menu(desk: Desk) -> None:
    choices = desk.choices
    with st.popover("Descent", icon=":material/tune:"):
        automatic: dict[float | None, str] = {None: "Automatic"}
        select(
            "Step size (learning rate α)",
            "alpha",
            automatic | {a: f"{a:g}" for a in ALPHAS},
            choices.alpha,
            setter("alpha"),
        )
        select(
            "Passes over the rows (epochs)",
            "epochs",
            automatic | {n: f"{n:,}" for n in STEP_COUNTS},
            choices.epochs,
            setter("epochs"),
        )
        select("Rows in each step", "batch_size", BATCHES, choices.batch_size, setter("batch_size"))
        controls.switch("Start from random weights", "random_start", choices.random_start)
        controls.switch("Keep descent's result as the model", "keep_descent", choices.keep_descent)


def watch(desk: Desk, run: Run, straight: Run | None = None) -> None:
    """The browser plays the real steps. While more are to come, a fragment keeps sending them."""
    spec = walked_spec(run)
    recording = desk.recording(spec)
    unfinished, identity = not recording.finished, str(hash(desk.key(spec, desk.choices.descent)))
    first_drawing = True

    def build() -> str:
        outcome = descent_outcome(recording, spec.scaling == "none") if recording.finished else ""
        return to_json(film(desk.scene, run, recording, straight) | {"outcome": outcome})

    @st.fragment(run_every=TICK if unfinished else None)
    def player() -> None:
        nonlocal first_drawing
        if unfinished and not first_drawing and recording.advance(WORK_PER_TICK).finished:
            st.rerun()  # stops the timer, and lets the page offer a remedy
        first_drawing = False
        settings = (
            identity,
            run.model.spec,
            desk.axes,
            len(recording.costs),
            recording.finished,
            bool(straight),
        )
        mount("film", desk.remember("film", settings, build), FILM_HEIGHT, identity)

    player()
    _remedy(desk, recording)


def _remedy(desk: Desk, recording: Recording) -> None:
    choices, place = desk.choices, st.empty()
    if not recording.finished or recording.status not in ("diverged", "unfinished"):
        return
    with place.container(horizontal=True, vertical_alignment="center"):
        if choices.scaling == "none":
            controls.choice_button("Scale the inputs", "scale", scaling="zscore")
        if choices.alpha is not None:
            controls.choice_button(
                "Use the automatic step size", "automatic", alpha=None, epochs=None
            )
        if recording.status == "unfinished" and recording.last.epoch < MOST_STEPS:
            more = min(max(4 * int(recording.last.epoch), 100), MOST_STEPS)
            controls.choice_button("Allow more steps", "more-steps", epochs=more)
        if not choices.keep_descent:
            text.note("Descent has not arrived, but the figures on this page are the exact fit's.")


def scores(desk: Desk, run: Run) -> None:
    text.figure_row(figures(run.model, desk.assessment(run)))
    text.note(LOG_LOSS * bool(run.model.target.classes))
    equation(desk, run.model)


def equation(desk: Desk, model: Model) -> None:
    label = f"The equation ({count(model.theta.size, 'term')})"
    long = model.theta.size > MOST_TERMS_IN_VIEW
    with st.expander(label, type="compact") if long else st.container():
        text.equation(desk.visitor.remember("equation", model, lambda: equation_lines(model)))
        text.note(equation_key(model))
