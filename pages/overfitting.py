"""Too simple, about right or too flexible, and what to do about it."""

from fitsheet.analysis import fits
from fitsheet.present.sentences import verdicts
from fitsheet.ui import controls, text
from fitsheet.ui.page import page
from fitsheet.ui.panels import fit, guidance, overfit, pins, remedies, results

with page("overfitting") as analysis:
    top = controls.toolbar()
    top.title("Overfitting", anchor=False)
    study = fits.study(analysis)
    run = fits.exact(analysis, study.best.degree, study.best.lam)
    straight = fits.exact(analysis, *verdicts.simplest(study))
    found = (fits.assessment(analysis, each) for each in (run, straight))
    verdict = verdicts.verdict(study, run.model, *found)
    with top:
        fit.axes_menu(analysis)
        pins.pin_button(analysis, run)
        pins.use_button(None)
    text.headline(verdict.headline, verdict.detail)
    guidance.warnings(analysis, run, offer_penalty=False)
    overfit.three_fits(analysis, study)
    overfit.error_by_degree(analysis, study)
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
        study,
    )
    results.rows_used(run)
