"""The three remedies for overfitting, each measured on this data, and the maths behind them."""

from dataclasses import replace

import numpy as np

from fitsheet.analysis import Analysis, fits, flexibility, overfitting
from fitsheet.analysis.flexibility import MULTIPLIERS, OWN_TERMS, Setting
from fitsheet.analysis.recommendation import recommendation
from fitsheet.present.charts import tuning
from fitsheet.present.charts.base import Chart
from fitsheet.present.sentences import remedies as words
from fitsheet.present.sentences import verdicts
from fitsheet.present.sentences.maths import validation_maths
from fitsheet.teach.comparing import weight_path
from fitsheet.ui import controls, text
from fitsheet.ui.chart import charts
from fitsheet.ui.panels.overfit import penalty_slider, same_axes, setting_name
from fitsheet.ui.session import session
from fitsheet.words import count


def regularization(analysis: Analysis) -> None:
    """Works on the third panel's fit, so that it relaxes up there too."""
    setting, outcome = flexibility.settings(analysis)[2], recommendation(analysis).run.model.outcome
    if setting[0] == OWN_TERMS:
        losses = flexibility.by_penalty(analysis)[1]
        text.sentence(words.own_penalty_sentence(outcome, losses, MULTIPLIERS.index(1)))
    else:
        text.sentence(words.penalty_sentence(fits.study(analysis), setting[0]))
    penalty_slider(analysis, 2, setting, "relax", width=480)
    charts("penalty", _penalty_charts, analysis, setting, height=260)


def _penalty_charts(analysis: Analysis, setting: Setting) -> list[Chart]:
    run, (degree, lam) = flexibility.run_at(analysis, setting), setting
    fit = replace(same_axes(analysis, run), title=setting_name(setting))
    if degree == OWN_TERMS:
        trained, losses = flexibility.by_penalty(analysis)
        stops, marked = list(map(verdicts.multiple, MULTIPLIERS)), MULTIPLIERS.index(lam)
        outcome = run.model.outcome
        return [fit, tuning.own_penalty_chart(outcome, stops, np.array(trained), losses, marked)]
    study = fits.study(analysis)
    return [
        fit,
        tuning.penalty_chart(study, degree, lam),
        tuning.weights_chart(study, *analysis.recall(weight_path, study, degree)),
    ]


def more_rows(analysis: Analysis) -> None:
    outcome, curve = recommendation(analysis).run.model.outcome, overfitting.learning(analysis)
    text.sentence(words.more_rows_sentence(outcome, curve))
    charts("learning", tuning.learning_chart, outcome, curve)


def fewer_columns(analysis: Analysis) -> None:
    total = len(analysis.dataset.inputs)
    if total == 1:
        text.sentence(
            "There is only one input, so there is none to drop. Add others under “From” in the sidebar."
        )
        return
    found, best = overfitting.selection(analysis), recommendation(analysis)
    outcome = best.run.model.outcome
    with controls.toolbar():
        if len(found.chosen) == total:
            text.sentence(f"Keep all {total} inputs: no smaller set that was tried does as well.")
        else:
            errors = overfitting.error_from(analysis, tuple(found.chosen)), best.error
            text.sentence(words.fewer_columns_sentence(outcome, found.chosen, total, *errors))
            if errors[0] <= verdicts.NOTICEABLE * errors[1]:
                label = f"Use {count(len(found.chosen), 'input')}"
                controls.button(label, session().choose_inputs, found.chosen)
    charts("selection", tuning.selection_chart, fits.study(analysis).outcome, found)
    order = ", ".join(map(str, found.order[: max(found.sizes[:-1])]))
    text.note(
        f"The inputs are picked with a polynomial of degree {fits.study(analysis).best.degree}, in "
        f"this order: {order}. Each fold picks its own, so the picking does not flatter the error."
    )


def the_maths(analysis: Analysis) -> None:
    study = fits.study(analysis)
    losses, target = study.losses, analysis.dataset.target
    error = float(
        study.outcome.error(losses.means[study.position(study.best.degree, study.best.lam)])
    )
    text.formulas(
        validation_maths(target, len(set(losses.fold.tolist())), int(losses.sizes.sum()), error)
    )
