"""The first screen of a training page: the answer, its controls, descent on film, and the scores."""

from dataclasses import replace
from uuid import uuid4

import streamlit as st

from fitsheet.analysis import Analysis, drawing, fits, remembered
from fitsheet.analysis.descent_remedies import remedies
from fitsheet.data.spec import Spec
from fitsheet.model.model import Model
from fitsheet.plan import MOST_STEPS
from fitsheet.present.charts.base import to_json
from fitsheet.present.charts.live import film
from fitsheet.present.sentences.answers import answer, capital, figures
from fitsheet.present.sentences.decisions import LOG_LOSS
from fitsheet.present.sentences.equations import equation_key, equation_lines
from fitsheet.teach.comparing import LAMBDAS
from fitsheet.teach.descent import Recording
from fitsheet.teach.fit_notes import descent_outcome
from fitsheet.teach.races import RATES
from fitsheet.teach.training import Run
from fitsheet.ui import controls, guard, text
from fitsheet.ui.chart import mount
from fitsheet.ui.controls import select, setter, slide
from fitsheet.ui.session import session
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
    return replace(run.spec, solver=None)


def steps_of(analysis: Analysis, run: Run) -> Recording:
    return fits.recording(analysis, run.spec.degree, run.spec.lam)


def headline(analysis: Analysis, run: Run, straight: Run | None = None) -> None:
    first, second = answer(run.model, fits.assessment(analysis, run))
    if straight:
        miss = straight.model.outcome.error_text(fits.assessment(analysis, straight).errors[1])
        _, unseen, guess = fits.assessment(analysis, run).errors
        second = f"A straight line misses by {miss}." if unseen < guess else second
    if run.recording:
        second += " This is where descent ended, not the exact fit."
    elif analysis.plan.lam is None and run.spec.lam:
        second += " The penalty was chosen for you by testing on unseen rows."
    text.headline(first, second)


def degree_slider(analysis: Analysis, run: Run) -> None:
    degrees = range(1, fits.top_degree(analysis) + 1)
    help_text = "1 is straight, 2 can bend once, 3 twice, and so on."
    slide(
        "Bendiness (degree)",
        "degree",
        degrees,
        run.spec.degree,
        setter("degree"),
        help=help_text,
    )


def penalty_slider(run: Run) -> None:
    slide("Penalty (λ)", "lam", LAMBDAS, run.spec.lam, setter("lam"), help=PENALTY_HELP)


def threshold_slider(analysis: Analysis, label: str = "Threshold") -> None:
    if len(classes := analysis.dataset.target.classes) == 2:
        help_text = text.plain(f"A row is called “{classes[1]}” when its chance is at least this.")
        slide(
            text.plain(label),
            "threshold",
            THRESHOLDS,
            analysis.plan.threshold,
            setter("threshold"),
            "{:.0%}".format,
            help=help_text,
        )


def axis_pickers(analysis: Analysis) -> None:
    numeric = drawing.probe(analysis, analysis.dataset).numeric
    drawable = drawing.drawable(analysis, analysis.dataset)
    axes, visitor = drawing.axes(analysis, analysis.dataset), session()
    select(
        "Draw along",
        "across",
        {n: n for n in drawable},
        axes[0],
        lambda name: visitor.choose(axes=(name, *axes[1:])),
    )
    if analysis.dataset.target.classes and axes[0] in numeric:
        others: dict[str | None, str] = {None: "Nothing: show the chance"}
        others |= {name: name for name in drawable if name in numeric and name != axes[0]}
        up = axes[1] if len(axes) > 1 else None
        select(
            "And",
            "up",
            others,
            up,
            lambda name: visitor.choose(axes=(axes[0], name) if name else axes[:1]),
        )


def axes_menu(analysis: Analysis) -> None:
    if len(drawing.drawable(analysis, analysis.dataset)) > 1:
        with st.popover("Axes", icon=":material/line_axis:"):
            axis_pickers(analysis)


def descent_menu(analysis: Analysis) -> None:
    plan = analysis.plan
    with st.popover("Descent", icon=":material/tune:"):
        automatic: dict[float | None, str] = {None: "Automatic"}
        select(
            "Step size (learning rate α)",
            "alpha",
            automatic | {a: f"{a:g}" for a in ALPHAS},
            plan.alpha,
            setter("alpha"),
        )
        select(
            "Passes over the rows (epochs)",
            "epochs",
            automatic | {n: f"{n:,}" for n in STEP_COUNTS},
            plan.epochs,
            setter("epochs"),
        )
        select("Rows in each step", "batch_size", BATCHES, plan.batch_size, setter("batch_size"))
        controls.switch("Start from random weights", "random_start", plan.random_start)
        controls.switch("Keep descent's result as the model", "keep_descent", plan.keep_descent)


def watch(analysis: Analysis, run: Run, straight: Run | None = None) -> None:
    """The browser plays the real steps. While more are to come, a fragment keeps sending them."""
    recording = steps_of(analysis, run)
    unfinished, first_drawing = not recording.finished, True
    identity = analysis.recall(_new_identity, recording)

    @st.fragment(run_every=TICK if unfinished else None)
    def player() -> None:
        nonlocal first_drawing
        with guard.section():
            if unfinished and not first_drawing and recording.advance(WORK_PER_TICK).finished:
                st.rerun()  # stops the timer, and lets the page offer a remedy
            first_drawing = False
            reached = len(recording.costs), recording.finished
            mount("film", _film(analysis, run, recording, straight, reached), FILM_HEIGHT, identity)

    player()
    _remedy(analysis, run, recording)


def _new_identity(recording: Recording) -> str:
    return uuid4().hex


@remembered()
def _film(
    analysis: Analysis, run: Run, recording: Recording, straight: Run | None, reached: object
) -> str:
    """`reached` tells one moment of a growing recording from the next."""
    unscaled = run.spec.scaling == "none"
    outcome = descent_outcome(recording, unscaled) if recording.finished else ""
    scene = drawing.scene(analysis, run.dataset)
    return to_json(film(scene, run, recording, straight) | {"outcome": outcome})


def _remedy(analysis: Analysis, run: Run, recording: Recording) -> None:
    place = st.empty()
    if not recording.finished or recording.status not in ("diverged", "unfinished"):
        return
    with place.container(horizontal=True, vertical_alignment="center"), guard.section():
        for at, remedy in enumerate(found := remedies(analysis, walked_spec(run), recording)):
            controls.choice_button(capital(remedy.label), f"descent-remedy-{at}", **remedy.changes)
        if not found:
            text.note("No other setting that was tried gets descent there soon.")
        if not analysis.plan.keep_descent:
            text.note("Descent has not arrived, but the figures on this page are the exact fit's.")
        elif not found:
            controls.choice_button("Use the exact fit", "use-exact", keep_descent=False)


def scores(analysis: Analysis, run: Run) -> None:
    text.figure_row(figures(run.model, fits.assessment(analysis, run)))
    text.note(LOG_LOSS * bool(run.model.target.classes))
    equation(analysis, run.model)


def equation(analysis: Analysis, model: Model) -> None:
    label = f"The equation ({count(model.theta.size, 'term')})"
    long = model.theta.size > MOST_TERMS_IN_VIEW
    with st.expander(label, type="compact") if long else st.container():
        text.equation(analysis.recall(equation_lines, model))
        text.note(equation_key(model))
