"""The three remedies for overfitting, each measured on this data, and the maths behind them."""

from dataclasses import replace

from fitsheet.evaluate.remedies import forward_selection, learning_curve
from fitsheet.present.charts import tuning
from fitsheet.present.sentences import verdicts
from fitsheet.present.sentences.maths import validation_maths
from fitsheet.teach.comparing import Study
from fitsheet.teach.shrinkage import weight_path
from fitsheet.ui import controls, text
from fitsheet.ui.chart import charts
from fitsheet.ui.desk import Desk
from fitsheet.ui.panels.fit import PENALTY_HELP
from fitsheet.ui.panels.learning import formulas
from fitsheet.ui.panels.overfit import panel_settings, same_axes, set_panel
from fitsheet.words import count


def regularization(desk: Desk, study: Study) -> None:
    """Works on the third panel's fit, so that it relaxes up there too."""
    degree, lam = panel_settings(desk, study)[2]
    text.sentence(verdicts.penalty_sentence(study, degree))
    controls.slide(
        "Penalty (λ)",
        "relax",
        study.lambdas,
        lam,
        lambda lam: set_panel(desk, 2, degree, lam),
        help=PENALTY_HELP,
        width=480,
    )
    path = desk.remember("weights", degree, lambda: weight_path(study, degree))
    charts(
        "penalty",
        desk.key(degree, lam, desk.axes),
        lambda: [
            replace(
                same_axes(desk, study, desk.exact(degree, lam)),
                title=f"Degree {degree} with λ = {lam:g}",
            ),
            tuning.penalty_chart(study, degree, lam),
            tuning.weights_chart(study, *path),
        ],
        260,
    )


def more_rows(desk: Desk, study: Study) -> None:
    dataset = desk.dataset
    if curve := desk.job(
        "learning curve",
        (),
        "Training on fewer rows",
        lambda progress: learning_curve(dataset, study.best, progress),
    ):
        text.sentence(verdicts.more_rows_sentence(dataset.target, curve))
        charts("learning", desk.key(), lambda: [tuning.learning_chart(dataset.target, curve)])


def fewer_columns(desk: Desk, study: Study) -> None:
    dataset = desk.dataset
    if len(dataset.inputs) == 1:
        text.sentence(
            "There is only one input, so there is none to drop. Add others under “From” in the sidebar."
        )
    elif found := desk.job(
        "selection",
        (),
        "Trying fewer inputs",
        lambda progress: forward_selection(dataset, study.best, progress),
    ):
        with controls.toolbar():
            text.sentence(verdicts.fewer_columns_sentence(dataset.target, found))
            if len(found.chosen) < len(dataset.inputs):
                controls.choice_button(
                    f"Use {count(len(found.chosen), 'input')}", "select", inputs=found.chosen
                )
        charts("selection", desk.key(), lambda: [tuning.selection_chart(dataset.target, found)])
        order = ", ".join(map(str, found.order[: max(found.sizes[:-1])]))
        text.note(
            f"In order of use: {order}. Each fold picks its own inputs, "
            "so the picking does not flatter the error."
        )


def the_maths(desk: Desk, study: Study) -> None:
    losses, target = study.losses, desk.dataset.target
    error = float(target.error(losses.means[study.position(study.best.degree, study.best.lam)]))
    formulas(
        validation_maths(target, len(set(losses.fold.tolist())), int(losses.sizes.sum()), error)
    )
