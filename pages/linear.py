"""Predict a number with a straight line, and watch descent find it."""

from fitsheet.analysis import fits
from fitsheet.ui import controls
from fitsheet.ui.page import page
from fitsheet.ui.panels import best, fit, guidance, learning, matters, pins, results

with page("linear") as analysis:
    top = controls.toolbar()
    top.title("Linear regression", anchor=False)
    guidance.require_target(analysis, "linear")
    run = fits.page_run(analysis, 1, may_bend=False)
    fit.headline(analysis, run)
    guidance.warnings(analysis, run)
    with controls.toolbar():
        fit.penalty_slider(run)
        fit.axes_menu(analysis)
        fit.descent_menu(analysis)
        pins.pin_button(analysis, run)
    with top:
        pins.use_button(fits.setup_of(run))
    fit.watch(analysis, run)
    fit.scores(analysis, run)
    best.line_on_best_fit(analysis, run)
    controls.tabs(
        "linear-tabs",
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
