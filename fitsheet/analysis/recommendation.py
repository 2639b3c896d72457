"""The model that Fitsheet recommends, with its verdict."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from fitsheet.advise.allowance import allowing_for_the_rows, find_needs
from fitsheet.advise.best_run import BestRun, best_run
from fitsheet.advise.defaults import time_column
from fitsheet.advise.leaks import exact_rule
from fitsheet.advise.preparing import held_back, prepare
from fitsheet.analysis import fits
from fitsheet.analysis.memory import remembered
from fitsheet.data.dataset import Dataset
from fitsheet.data.inputs import sources
from fitsheet.data.shapes import SHAPES, Shape
from fitsheet.data.split import split_times, thin
from fitsheet.evaluate.cross_validation import Unseen, predict_unseen
from fitsheet.evaluate.folds import make_folds
from fitsheet.evaluate.known_groups import Offsets
from fitsheet.evaluate.really_better import difference
from fitsheet.evaluate.recommend.choice import Choice, choose, obstacles
from fitsheet.model.covariance import allowance_remark
from fitsheet.model.model import Model, make_model
from fitsheet.model.outcomes.number import Number
from fitsheet.model.ranges import SAMPLE_ROWS, holding
from fitsheet.notes import Note
from fitsheet.present.sentences import best_fit, trendlines
from fitsheet.present.sentences.answers import answer
from fitsheet.present.sentences.verdicts import Verdict

if TYPE_CHECKING:
    from fitsheet.analysis.analysis import Analysis

# Fewer held-out rows, or fewer outside the commonest class, may miss a weak pattern, which
# cross-validation then looks for.
SURE_HOLDOUT_ROWS, SURE_RARE_ROWS = 2_000, 700
MUCH_BETTER, ALL_BUT_EXACT = 0.9, 0.5  # of the error for a new group, and of guessing's


@dataclass(frozen=True, eq=False)
class Recommendation:
    run: BestRun  # fitted on the training rows, and scored on the held-out ones
    verdict: Verdict
    error: float  # on unseen rows: RMSE, or log loss
    beats_guessing: bool
    known: str = ""  # how it does for a group that it has seen, where that is much better


@remembered()
def recommendation(analysis: Analysis) -> Recommendation:
    run = shaped_run(analysis, _insisted(analysis))
    found, unseen = fits.assessment(analysis, run), fits.unseen(analysis, run)
    dataset, losses = run.dataset, unseen.losses
    unsure = difference(losses, 0, 1) >= 0 and bool(run.model.design.terms)
    if unsure and _is_holdout_slight(dataset) and len(dataset.train) > 2:
        with analysis.working("Testing on unseen rows") as progress:
            folds = make_folds(dataset, 5)
            losses = predict_unseen(dataset, run.learn, folds, progress).losses
    beats = difference(losses, 0, 1) < 0
    error, known = _known_error(run, unseen), ""
    if error is not None and error <= MUCH_BETTER * found.errors[1]:
        known = best_fit.for_known_groups(run, found, error)
    verdict = best_fit.verdict(run, found, unseen, losses, bool(_insisted(analysis)), known)
    close = found.errors[0] < ALL_BUT_EXACT * found.errors[2]
    if close and len(dataset.inputs) > 1 and (rule := exact_rule(dataset)):  # one has its trendline
        verdict, beats = best_fit.rule_verdict(run, found, rule), True
    return Recommendation(run, verdict, found.errors[1], beats, known)


def _is_holdout_slight(dataset: Dataset) -> bool:
    held = dataset.y[dataset.holdout]
    if dataset.target.classes and len(held):
        return bool(len(held) - np.bincount(held).max() < SURE_RARE_ROWS)
    return 0 < len(held) < SURE_HOLDOUT_ROWS


def current_verdict(analysis: Analysis) -> Verdict:
    """Counting right and wrong calls at the plan's threshold, which is no part of the fit."""
    best = recommendation(analysis)
    if (run := fits.deciding(analysis, best.run)) is best.run:
        return best.verdict
    if not (best.beats_guessing and run.model.target.classes):
        return best.verdict
    headline, detail = answer(run.model, fits.assessment(analysis, run), best.known)
    return replace(best.verdict, headline=headline, detail=detail)


def _known_error(run: BestRun, unseen: Unseen) -> float | None:
    if not (offsets := Offsets.of(run.dataset, run.choice.scale)):
        return None
    name = time_column(table := run.dataset.table)
    return offsets.error(unseen, None if name is None else split_times(table, name).array)


@remembered(len(SHAPES) + 1)
def shaped_run(analysis: Analysis, shape: Shape | None) -> BestRun:
    with analysis.working("Finding the best fit") as progress:
        return best_run(analysis.dataset, shape, progress)


@remembered()
def shape_obstacles(analysis: Analysis) -> dict[Shape, str]:
    """Why each shape cannot be had, or "". Empty unless one number predicts another."""
    return obstacles(analysis.dataset)


def _insisted(analysis: Analysis) -> Shape | None:
    shape = analysis.plan.shape
    return shape if shape and shape_obstacles(analysis).get(shape) == "" else None


@remembered()
def recommendation_notes(analysis: Analysis) -> tuple[Note, ...]:
    run, shape, lapsed = recommendation(analysis).run, analysis.plan.shape, []
    if shape and not _insisted(analysis):
        reason = shape_obstacles(analysis).get(shape, "needs one number to predict another from")
        lapsed = [Note(trendlines.unavailable(shape, reason), "warning")]
    asked = (
        held_back(analysis.advice, sources(*analysis.inputs))
        if analysis.plan.inputs is None
        else ()
    )
    return (*lapsed, *run.notes, *asked, *_allowances(run))


def _allowances(run: BestRun) -> list[Note]:
    """What the intervals allow for, as the training rows show it: that needs no further fit."""
    needs = find_needs(run.dataset, run.model, run.choice.scale, run.choice.correlation)
    return [Note(allowance_remark(needs.reasons), kind="allowance")] if needs else []


@remembered()
def recommended_model(analysis: Analysis) -> Model:
    """Fitted on every row, with a figure for each known group where those are told much better."""
    refit = on_every_row(analysis)
    offsets = Offsets.of(refit.dataset, refit.choice.scale)
    known = offsets and recommendation(analysis).known
    return offsets.added_to(refit.model) if offsets and known else refit.model


@dataclass(frozen=True, eq=False)
class Refit:
    model: Model
    dataset: Dataset
    choice: Choice


@remembered()
def on_every_row(analysis: Analysis) -> Refit:
    """The same recipe on every row. A trendline keeps the shape that the verdict names."""
    run = recommendation(analysis).run
    if not len(run.dataset.holdout):
        return Refit(run.model, run.dataset, run.choice)
    dataset = prepare(
        run.dataset.table, analysis.spec, replace(analysis.split, holdout=0, train_rows=None)
    )
    shape = run.choice.shape if obstacles(dataset).get(run.choice.shape) == "" else None
    with analysis.working("Fitting every row") as progress:
        choice = choose(dataset, dataset.train, shape, progress, True, run.choice.kept)
    fitted = allowing_for_the_rows(dataset, choice.predictor, choice.scale, choice.correlation)
    if fitted.ranges and (factor := _shortfall(run)) > 1:
        wider = replace(fitted.ranges, multiplier=factor * fitted.ranges.multiplier)
        fitted = replace(fitted, ranges=wider)
    record = replace(run.model.record, train_rows=len(dataset.train), refitted=True)
    return Refit(make_model(dataset, fitted, record), dataset, choice)


def _shortfall(run: BestRun) -> float:
    """Later dates and new groups may err more than the training rows let on."""
    rows = thin(run.dataset.holdout, SAMPLE_ROWS)
    scores, half = run.model.ranges_on(run.dataset.values, rows)
    assert isinstance(run.model.outcome, Number)
    return holding(np.abs(run.model.outcome.misses(scores[:, 0], run.dataset.y[rows])), half)


@remembered(12)
def flexed(analysis: Analysis, multiplier: float) -> BestRun:
    """The recommended terms, with every penalty multiplied by this."""
    run = recommendation(analysis).run
    return run if multiplier == 1 else run.flexed(1 / multiplier)


@dataclass(frozen=True)
class ShapeTrial:
    shape: Shape
    name: str
    obstacle: str  # why it cannot be had; it then has no error
    error: float | None
    recommended: bool


@remembered()
def shape_trials(analysis: Analysis) -> list[ShapeTrial]:
    """Each shape's error on the rows that the verdict quotes. Empty with more than one input."""
    trials = []
    for shape, reason in shape_obstacles(analysis).items():
        automatic = shaped_run(analysis, None)
        best = shape == automatic.choice.shape
        run = None if reason else automatic if best else shaped_run(analysis, shape)
        error = None if run is None else fits.assessment(analysis, run).errors[1]
        trials.append(ShapeTrial(shape, trendlines.NAMES[shape], reason, error, best))
    return trials


def parameters(analysis: Analysis) -> list[trendlines.Parameter]:
    """Of the trendline in use, fitted on every row."""
    if not shape_obstacles(analysis):
        return []
    return trendlines.parameters(on_every_row(analysis).model)


def how_chosen(analysis: Analysis) -> list[str]:
    """Of the model that predicts, which is fitted on every row."""
    choice = on_every_row(analysis).choice
    return best_fit.how_chosen(choice, shape_obstacles(analysis), bool(_insisted(analysis)))
