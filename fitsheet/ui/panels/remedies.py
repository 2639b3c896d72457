"""The three remedies for overfitting, each measured on this data, and the maths behind them."""

from dataclasses import replace

from fitsheet.analysis import Analysis, fits, overfitting
from fitsheet.present.charts import tuning
from fitsheet.present.charts.base import Chart
from fitsheet.present.sentences import verdicts
from fitsheet.present.sentences.maths import validation_maths
from fitsheet.teach.comparing import Study, weight_path
from fitsheet.ui import controls, text
from fitsheet.ui.chart import charts
from fitsheet.ui.panels.fit import PENALTY_HELP
from fitsheet.ui.panels.learning import formulas
from fitsheet.ui.panels.overfit import panel_settings, same_axes, set_panel
from fitsheet.ui.session import session
from fitsheet.words import count


def regularization(analysis: Analysis, study: Study) -> None:
    """Works on the third panel's fit, so that it relaxes up there too."""
    degree, lam = panel_settings(analysis, study)[2]
    text.sentence(verdicts.penalty_sentence(study, degree))
    controls.slide(
        "Penalty (λ)",
        "relax",
        study.lambdas,
        lam,
        lambda lam: set_panel(2, degree, lam),
        help=PENALTY_HELP,
        width=480,
    )
    charts("penalty", _penalty_charts, analysis, study, degree, lam, height=260)


def _penalty_charts(analysis: Analysis, study: Study, degree: int, lam: float) -> list[Chart]:
    fit = same_axes(analysis, fits.exact(analysis, degree, lam))
    return [
        replace(fit, title=f"Degree {degree} with λ = {lam:g}"),
        tuning.penalty_chart(study, degree, lam),
        tuning.weights_chart(study, *analysis.recall(weight_path, study, degree)),
    ]


def more_rows(analysis: Analysis, study: Study) -> None:
    outcome, curve = study.outcome, overfitting.learning(analysis)
    text.sentence(verdicts.more_rows_sentence(outcome, curve))
    charts("learning", tuning.learning_chart, outcome, curve)


def fewer_columns(analysis: Analysis, study: Study) -> None:
    dataset = analysis.dataset
    if len(dataset.inputs) == 1:
        text.sentence(
            "There is only one input, so there is none to drop. Add others under “From” in the sidebar."
        )
    else:
        found = overfitting.selection(analysis)
        with controls.toolbar():
            text.sentence(verdicts.fewer_columns_sentence(study.outcome, found))
            if len(found.chosen) < len(dataset.inputs):
                controls.button(
                    f"Use {count(len(found.chosen), 'input')}",
                    session().choose_inputs,
                    found.chosen,
                )
        charts("selection", tuning.selection_chart, study.outcome, found)
        order = ", ".join(map(str, found.order[: max(found.sizes[:-1])]))
        text.note(
            f"In order of use: {order}. Each fold picks its own inputs, "
            "so the picking does not flatter the error."
        )


def the_maths(analysis: Analysis, study: Study) -> None:
    losses, target = study.losses, analysis.dataset.target
    error = float(
        study.outcome.error(losses.means[study.position(study.best.degree, study.best.lam)])
    )
    formulas(
        validation_maths(target, len(set(losses.fold.tolist())), int(losses.sizes.sum()), error)
    )
