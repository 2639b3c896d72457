"""Too simple, about right or too flexible, and what to do about it."""

from fitsheet.analysis.recommendation import recommendation
from fitsheet.ui import controls, guard
from fitsheet.ui.page import page
from fitsheet.ui.panels import fit, notices, overfit, pins, remedies, results

with page("overfitting") as analysis:
    top = controls.toolbar()
    top.title("Overfitting", anchor=False)
    run = recommendation(analysis).run
    with top:
        fit.axes_menu(analysis)
        pins.use_button(None, "Use the best fit")
    overfit.headline(analysis)
    notices.warnings(analysis, run, offer_penalty=False)
    overfit.three_fits(analysis)
    with guard.section():
        overfit.error_by_degree(analysis)
    controls.tabs(
        "overfitting-tabs",
        {
            "Add a penalty?": remedies.regularization,
            "More rows?": remedies.more_rows,
            "Fewer columns?": remedies.fewer_columns,
            "Pinned models": pins.comparison,
            "The maths": remedies.the_maths,
        },
        analysis,
    )
    results.rows_used(run)
