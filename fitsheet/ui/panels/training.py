"""What Linear, Polynomial and Logistic share: one fit, its controls, its film and its tabs."""

from collections.abc import Callable, Mapping

from streamlit.delta_generator import DeltaGenerator

from fitsheet.analysis import Analysis, fits
from fitsheet.teach.training import Run
from fitsheet.ui import controls
from fitsheet.ui.panels import best, fit, guidance, learning, matters, notices, pins, results
from fitsheet.ui.session import session

Tabs = Mapping[str, Callable[[Analysis, Run], object]]
NUMBER_TABS: Tabs = {
    "What matters": matters.what_matters,
    "Where it misses": results.misses,
    "Coefficients": results.coefficients,
    "How training works": learning.how_it_trains,
    "The maths": learning.the_maths,
}
CLASS_TABS: Tabs = {
    "Right and wrong": results.decisions,
    "What matters": matters.what_matters,
    "Coefficients": results.coefficients,
    "How training works": learning.how_it_trains,
    "Why log loss": learning.why_log_loss,
    "The maths": learning.the_maths,
}


def heading(analysis: Analysis, title: str) -> DeltaGenerator:
    """Ends the page there, if its target is of the other kind."""
    top = controls.toolbar()
    top.title(title, anchor=False)
    guidance.require_target(analysis, session().page)
    return top


def show(
    analysis: Analysis, top: DeltaGenerator, run: Run, bends: bool, straight: Run | None = None
) -> None:
    fit.headline(analysis, run, straight)
    notices.warnings(analysis, run)
    with controls.toolbar():
        fit.threshold_slider(analysis)
        if bends:
            fit.degree_slider(analysis, run)
        fit.penalty_slider(run)
        fit.axes_menu(analysis)
        fit.descent_menu(analysis)
        pins.pin_button(analysis, run)
    with top:
        pins.use_button(fits.setup_of(run))
    fit.watch(analysis, run, straight)
    fit.scores(analysis, run)
    best.line_on_best_fit(analysis, run)
    tabs = CLASS_TABS if run.model.target.classes else NUMBER_TABS
    controls.tabs(f"{session().page}-tabs", tabs, analysis, run)
    results.rows_used(run)
