"""Too simple, about right or too flexible, and what to do about it."""

from fitsheet.ui import controls, text
from fitsheet.ui.page import page
from fitsheet.ui.panels import fit, guidance, overfit, pins, remedies, results

with page("overfitting") as desk:
    top = controls.toolbar()
    top.title("Overfitting", anchor=False)
    study = desk.study()
    if study:
        best, verdict = overfit.recommended(desk, study), overfit.the_verdict(desk, study)
        with top:
            fit.axes_menu(desk)
            pins.pin_button(desk, best)
            overfit.use_button(desk, study)
        text.headline(verdict.headline, verdict.detail)
        guidance.warnings(desk, best, offer_penalty=False)
        overfit.three_fits(desk, study)
        overfit.error_by_degree(desk, study)
        controls.tabs(
            "overfitting-tabs",
            {
                "Add a penalty?": remedies.regularization,
                "More rows?": remedies.more_rows,
                "Fewer columns?": remedies.fewer_columns,
                "Pinned models": pins.comparison,
                "The maths": remedies.the_maths,
            },
            desk,
            study,
        )
        results.rows_used(desk, best)
