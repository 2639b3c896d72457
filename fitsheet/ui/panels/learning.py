"""How training works: the cost's bowl, weights set by hand, races, and the maths."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from fitsheet.analysis import Analysis, drawing, fits, remembered
from fitsheet.data.spec import Spec
from fitsheet.present.charts.base import Chart
from fitsheet.present.charts.bowls import bowl_chart, contour_chart, loss_curves, loss_slices
from fitsheet.present.charts.columns import scaling_charts
from fitsheet.present.charts.diagnostics import hand_chart
from fitsheet.present.charts.live import race_chart
from fitsheet.present.sentences.coefficients import coefficient_figures
from fitsheet.present.sentences.maths import maths
from fitsheet.present.sentences.races import SCALING_NAMES, SCALING_USES, race_sentence
from fitsheet.teach import cost_surface as lands
from fitsheet.teach import races
from fitsheet.teach.cost_surface import CostSurface, Pair
from fitsheet.teach.descent import Recording
from fitsheet.teach.training import Run
from fitsheet.ui import text
from fitsheet.ui.chart import charts
from fitsheet.ui.panels.fit import steps_of, walked_spec
from fitsheet.ui.panels.results import small_table
from fitsheet.words import number

HAND_STOPS = 100


def how_it_trains(analysis: Analysis, run: Run) -> None:
    views = {
        "The cost bowl": _bowl,
        "Try it by hand": _by_hand,
        "Step size race": _rate_race,
        "What scaling does": _scaling,
        "Scaling race": _scaling_race,
        "Batch race": _batch_race,
        "Descent or exact": _side_by_side,
    }
    view = st.segmented_control(
        "Show",
        list(views),
        default="The cost bowl",
        required=True,
        label_visibility="collapsed",
        key="view",
    )
    views[view](analysis, run)


@remembered(3)
def _landscape(analysis: Analysis, spec: Spec) -> CostSurface:
    return lands.cost_surface(analysis.dataset, spec)


def _pair(land: CostSurface) -> Pair | None:
    """The two parameters to look along: w and b, or any two where there are more."""
    k, positions = land.minimum.shape[1], range(len(land.names))
    if len(land.minimum) < 2:
        text.sentence("No input varies, so there is no weight to look along.")
        return None
    if len(land.names) == 2:
        return 1, 0
    with st.container(horizontal=True):
        first = st.selectbox("Across", positions, k, format_func=lambda at: land.names[at])
        others = [at for at in positions if at != first]
        return first, st.selectbox("Up", others, format_func=lambda at: land.names[at])


@remembered(3)
def _surface(analysis: Analysis, spec: Spec, pair: Pair) -> lands.Surface:
    return _landscape(analysis, spec).surface(pair)


def _bowl(analysis: Analysis, run: Run) -> None:
    spec = walked_spec(run)
    land, recording = _landscape(analysis, spec), steps_of(analysis, run)
    text.sentence(
        "Every choice of a weight w and the starting level b has a cost J. Together they form a bowl, "
        "and descent walks downhill to its lowest point."
    )
    if pair := _pair(land):
        surface = _surface(analysis, spec, pair)
        charts("bowl", _bowls, land, pair, surface, recording, len(recording.kept), height=340)


def _bowls(
    land: CostSurface, pair: Pair, surface: lands.Surface, recording: Recording, reached: int
) -> list[Chart]:
    return [draw(land, pair, surface, recording) for draw in (contour_chart, bowl_chart)]


def _by_hand(analysis: Analysis, run: Run) -> None:
    spec = walked_spec(run)
    land = _landscape(analysis, spec)
    if not (pair := _pair(land)):
        return
    values = []
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        for parameter in pair:
            low, high = land.span(parameter)
            stops = [low + (high - low) * step / HAND_STOPS for step in range(HAND_STOPS + 1)]
            start = st.select_slider(
                text.plain(land.names[parameter]),
                stops,
                stops[HAND_STOPS * 2 // 5],
                lambda value: number(value, 5),
            )
            values.append(start)
        descend = st.toggle("Descend from here", key="descend-here")
    picked = values[0], values[1]
    theta = land.theta_at(pair, picked)
    recording = None
    if descend:
        weights = tuple(map(tuple, theta.tolist()))
        recording = fits.finished(
            analysis, fits.recording(analysis, spec.degree, spec.lam, weights)
        )
    cost, lowest = land.objective.cost(theta), land.objective.cost(land.minimum)
    text.sentence(
        f"Your cost J is {number(cost, 4)}. The lowest possible is {number(lowest, 4)}: "
        "how close can you get?"
    )
    charts("hand", _hand_charts, analysis, run, pair, picked, recording, height=320)


def _hand_charts(
    analysis: Analysis, run: Run, pair: Pair, picked: tuple[float, float], path: Recording | None
) -> list[Chart]:
    spec, scene = walked_spec(run), drawing.scene(analysis, run.dataset)
    land, surface = _landscape(analysis, spec), _surface(analysis, spec, pair)
    return [
        hand_chart(scene, run, steps_of(analysis, run).design, land.theta_at(pair, picked)),
        contour_chart(land, pair, surface, path, "Where that is in the bowl", picked),
    ]


@remembered()
def _runners(analysis: Analysis, entries: dict[str, Spec]) -> dict[str, Recording]:
    with analysis.working("Racing") as progress:
        return races.race(analysis.dataset, entries, progress)


def _race(analysis: Analysis, entries: dict[str, Spec], word: str, title: str) -> None:
    runners = _runners(analysis, entries)
    text.sentence(race_sentence(runners, word.lower()))
    charts("race", race_chart, runners, word, title, height=320)


def _rate_race(analysis: Analysis, run: Run) -> None:
    _race(
        analysis,
        races.rate_entries(walked_spec(run)),
        "Step",
        "The same descent with seven step sizes (α)",
    )


def _batch_race(analysis: Analysis, run: Run) -> None:
    entries = races.batch_entries(walked_spec(run), len(analysis.dataset.train))
    _race(analysis, entries, "Epoch", "All rows, a few rows or one row in each step")
    text.note(
        "An epoch is one pass over the rows. Smaller batches take more steps in each, but noisier ones."
    )


def _scaling_race(analysis: Analysis, run: Run) -> None:
    entries = races.scaling_entries(walked_spec(run))
    named = {
        SCALING_NAMES[key] if key != "none" else "No scaling": spec for key, spec in entries.items()
    }
    _race(analysis, named, "Step", "Each scaling, with the largest step size that is safe for it")
    if len(run.model.theta) > 1:
        charts("valleys", _valleys, analysis, named, (run.model.theta.shape[1], 0), height=300)


def _valleys(analysis: Analysis, entries: dict[str, Spec], pair: Pair) -> list[Chart]:
    drawn = []
    for name in ("No scaling", SCALING_NAMES["zscore"]):
        spec, path = replace(entries[name], solver=None), _runners(analysis, entries)[name]
        land = _landscape(analysis, spec)
        stretch = land.roundness(pair)
        shape = (
            "a round bowl"
            if stretch < 2
            else f"a valley {number(stretch, 2)} times as long as it is wide"
        )
        surface = _surface(analysis, spec, pair)
        drawn.append(contour_chart(land, pair, surface, path, f"{name}: {shape}"))
    return drawn


def _side_by_side(analysis: Analysis, run: Run) -> None:
    spec = walked_spec(run)
    recording = fits.finished(analysis, steps_of(analysis, run))
    exact = coefficient_figures(fits.exact(analysis, spec.degree, spec.lam).model)
    reached = recording.design.coefficients(recording.last.theta)
    frame = pd.DataFrame(
        {
            "": ["Cost J" + ", with the penalty" * bool(spec.lam), *exact["Term"]],
            "Descent": [number(value, 6) for value in (recording.last.cost, *reached)],
            "Exact": [number(value, 6) for value in (recording.lowest, *exact["Coefficient"])],
        }
    )
    method = (
        "Newton's method"
        if analysis.dataset.target.classes
        else "least squares (the normal equation)"
    )
    text.sentence(
        f"Descent walks towards the answer that {method} calculates directly. Both are in your file's units."
    )
    small_table(frame, "Descent's coefficients beside the exact ones")


def _scaling(analysis: Analysis, run: Run) -> None:
    chosen = analysis.plan.scaling
    text.sentence(f"{SCALING_NAMES[chosen]}: {SCALING_USES[chosen]}")
    if drawing.probe(analysis, analysis.dataset).numeric:
        charts("scaling", scaling_charts, analysis.dataset, analysis.spec, height=240)
    text.note("Scaling is learned from the training rows only. The other methods in the sidebar:")
    text.bullets(
        f"{name}: {SCALING_USES[key]}" for key, name in SCALING_NAMES.items() if key != chosen
    )


def the_maths(analysis: Analysis, run: Run) -> None:
    spec = walked_spec(run)
    text.formulas(maths(spec, steps_of(analysis, run), len(analysis.dataset.train)))


def why_log_loss(analysis: Analysis, run: Run) -> None:
    spec, classes = walked_spec(run), analysis.dataset.target.classes
    text.sentence(
        "Log loss charges little for a confident right answer and a great deal for a confident wrong "
        "one. Its cost is a single bowl, so descent always has a slope to follow; squared error would "
        "leave plateaus where descent stalls."
    )
    land = _landscape(analysis, spec)
    parameter = min(land.minimum.shape[1], land.minimum.size - 1)
    names = (classes[1], classes[0]) if len(classes) == 2 else (classes[0], "another class")
    charts("losses", _loss_charts, names, land, parameter)


def _loss_charts(names: tuple[str, str], land: CostSurface, parameter: int) -> list[Chart]:
    return [loss_curves(*names), loss_slices(land, parameter)]
