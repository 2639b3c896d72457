"""Training and cross-validated error against degree, penalty, rows and inputs."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from fitsheet.evaluate.cross_validation import Losses
from fitsheet.evaluate.learning_curve import LearningCurve
from fitsheet.evaluate.selection import Selection
from fitsheet.model.outcomes.outcome import Outcome
from fitsheet.present.charts import base
from fitsheet.present.charts.base import Chart
from fitsheet.teach.comparing import Study
from fitsheet.words import number
from mlcore.types import Floats

MOST_WEIGHT_LINES = 8
ON_FOLDS = "Tested within the training rows: compare the degrees with one another, not with held-out figures."


def _error_chart(
    outcome: Outcome,
    x: Floats,
    across: dict[str, Any],
    train_losses: Floats | None,
    losses: Losses,
    models: Sequence[int],
    marked: tuple[int, str] | None,
    title: str,
    guess: float | None = None,
) -> Chart:
    unseen, by_fold = (
        outcome.error(losses.means[list(models)]),
        outcome.error(losses.fold_means[:, list(models)]),
    )
    low, high = np.quantile(by_fold, [0, 1] if len(by_fold) <= 10 else [0.25, 0.75], axis=0)
    # The axis stays where the choice is made, and a wild error leaves it at the top.
    top = float(min(max(high.max(), unseen.max()), max(2.2 * unseen.min(), 1.1 * (guess or 0))))
    bottom = float(low.min())
    data = [
        base.band(
            x, low.clip(max=50 * top), high.clip(max=50 * top), "Spread of folds", base.UNSEEN
        )
    ]
    if train_losses is not None:
        data.append(base.training_line(x, train := outcome.error(train_losses)))
        bottom = min(bottom, float(train.min()))
    data.append(base.unseen_line(x, unseen.clip(max=50 * top), "Unseen (cross-validated)"))
    if marked:
        at, star = (
            slice(marked[0], marked[0] + 1),
            {"symbol": "star", "size": 15, "color": base.FIT},
        )
        data.append(base.points(x[at], unseen[at], marked[1], star))
    target = outcome.target
    name = outcome.error_name.capitalize() + f" in {target.name}" * (not target.classes)
    shapes = [base.level(guess, "Guessing")] if guess is not None and guess <= top else []
    layout = {
        "xaxis": across,
        "yaxis": base.axis(
            name,
            range=base.padded([bottom, top]),
            **base.units(target.column.percent and not target.classes),
        ),
        "shapes": shapes,
    }
    alt = f"{title}. Cross-validated error, from left to right: {', '.join(map(number, unseen))}."
    return Chart(data, layout, alt, title)


def degree_chart(study: Study) -> Chart:
    """At the best λ, so that the marked model lies on the curve."""
    best = study.best
    models = [study.position(degree, best.lam) for degree in study.degrees]
    marked = study.degrees.index(best.degree), "Best degree"
    title = "Polynomials: error against degree" + (
        f", with penalty λ = {best.lam:g}" if best.lam else ""
    )
    across = base.axis("Degree (how bendy the fit may be)", tickvals=list(study.degrees))
    x, outcome = np.array(study.degrees, dtype=float), study.outcome
    chart = _error_chart(
        outcome,
        x,
        across,
        study.train_losses[models],
        study.losses,
        models,
        marked,
        title,
        study.guess_error,
    )
    if best.lam and not study.lambdas[0]:
        plain = outcome.error(study.losses.means[[study.position(d, 0) for d in study.degrees]])
        ceiling = 50 * chart.layout["yaxis"]["range"][1]
        chart.data.insert(
            1,
            base.line(
                x, plain.clip(max=ceiling), "Unseen, with no penalty", base.UNSEEN, "dot", 1.5
            ),
        )
    return replace(chart, caption=ON_FOLDS * bool(len(study.dataset.holdout)))


def _penalty_axis(study: Study) -> tuple[Floats, dict[str, Any]]:
    ticks = base.named_ticks([f"{lam:g}" for lam in study.lambdas], room=5)
    return np.arange(len(study.lambdas), dtype=float), base.axis("Penalty λ", **ticks)


def penalty_chart(study: Study, degree: int, lam: float) -> Chart:
    models = [study.position(degree, each) for each in study.lambdas]
    marked = study.lambdas.index(lam), "Chosen"
    train, title = study.train_losses[models], f"Error at degree {degree}"
    chart = _error_chart(
        study.outcome, *_penalty_axis(study), train, study.losses, models, marked, title
    )
    return _keyed_beneath(chart)


def own_penalty_chart(
    outcome: Outcome, stops: list[str], train_losses: Floats, losses: Losses, marked: int
) -> Chart:
    x, title = np.arange(len(stops), dtype=float), "Error against penalty"
    across = base.axis("Penalty, against the best fit's own", **base.named_ticks(stops, room=5))
    models = range(len(stops))
    chart = _error_chart(
        outcome, x, across, train_losses, losses, models, (marked, "Chosen"), title
    )
    return _keyed_beneath(chart)


def _keyed_beneath(chart: Chart) -> Chart:
    return replace(
        chart, layout=chart.layout | {"showlegend": False}, caption="● training, ◇ unseen, ★ your λ"
    )


def weights_chart(study: Study, weights: Floats, names: list[str]) -> Chart:
    """`weights` has a row for each term and a column for each λ."""
    x, across = _penalty_axis(study)
    sizes = np.maximum(np.abs(weights), np.abs(weights).max(initial=0) * 1e-7 + 1e-300)
    shown = np.argsort(-sizes[:, len(x) // 2])[:MOST_WEIGHT_LINES]
    data = [
        base.line(
            x, sizes[term], base.literal(names[term], 30), base.SERIES[k], base.DASHES[k % 5], 1.8
        )
        for k, term in enumerate(shown)
    ]
    layout = {
        "xaxis": across,
        "yaxis": base.axis("Size of weight", type="log", dtick=1),
        "showlegend": False,
    }
    caption = (
        f"The {len(shown)} largest of {len(names)}. " * (len(shown) < len(names))
        + "Point at a line for its term."
    )
    return Chart(
        data, layout, "The size of each weight as the penalty grows.", "The weights shrink", caption
    )


def learning_chart(outcome: Outcome, curve: LearningCurve) -> Chart:
    x, models = curve.rows.astype(float), range(len(curve.rows))
    title = "Error as rows are added (learning curve)"
    return _error_chart(
        outcome,
        x,
        base.axis("Training rows"),
        curve.train_losses,
        curve.losses,
        models,
        None,
        title,
    )


def selection_chart(outcome: Outcome, selection: Selection) -> Chart:
    x, models = np.arange(len(selection.sizes), dtype=float), range(len(selection.sizes))
    ticks = base.named_ticks([*map(str, selection.sizes[:-1]), f"all {selection.sizes[-1]}"])
    across, marked = base.axis("Number of inputs", **ticks), (selection.choice, "Enough")
    title = "Error as inputs are added, most useful first"
    return _error_chart(outcome, x, across, None, selection.losses, models, marked, title)
