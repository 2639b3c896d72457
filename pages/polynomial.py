"""Predict a number with a curve, beside the straight line that it must beat."""

from fitsheet.analysis import fits
from fitsheet.ui import controls
from fitsheet.ui.page import page
from fitsheet.ui.panels import best, fit, guidance, learning, matters, pins, results

with page("polynomial") as analysis:
    top = controls.toolbar()
    top.title("Polynomial regression", anchor=False)
    guidance.require_target(analysis, "polynomial")
    run = fits.page_run(analysis, 2)
    straight = fits.straight_run(analysis) if run.spec.degree > 1 else None
    fit.headline(analysis, run, straight)
    guidance.warnings(analysis, run)
    with controls.toolbar():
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
    controls.tabs(
        "polynomial-tabs",
        {
            "What matters": matters.what_matters,
            "Where it misses": results.misses,
            "Coefficients": results.coefficients,
            "How training works": learning.how_it_trains,
            "The maths": learning.the_maths,
        },
        analysis,
        run,
    )
    results.rows_used(run)
