"""Predict a class, and choose how sure the model must be before it says yes."""

from fitsheet.analysis import fits
from fitsheet.ui import controls
from fitsheet.ui.page import page
from fitsheet.ui.panels import best, fit, guidance, learning, matters, pins, results

with page("logistic") as analysis:
    top = controls.toolbar()
    top.title("Logistic regression", anchor=False)
    guidance.require_target(analysis, "logistic")
    run = fits.page_run(analysis, 1)
    fit.headline(analysis, run)
    guidance.warnings(analysis, run)
    with controls.toolbar():
        fit.threshold_slider(analysis)
        fit.degree_slider(analysis, run)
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
        "logistic-tabs",
        {
            "Right and wrong": results.decisions,
            "What matters": matters.what_matters,
            "Coefficients": results.coefficients,
            "How training works": learning.how_it_trains,
            "Why log loss": learning.why_log_loss,
            "The maths": learning.the_maths,
        },
        analysis,
        run,
    )
    results.rows_used(run)
