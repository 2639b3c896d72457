"""The textbook's fits: exact, by descent, and compared across degrees and penalties."""

from __future__ import annotations

from dataclasses import asdict, replace
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from fitsheet.advise.preparing import prepare
from fitsheet.analysis.memory import remembered
from fitsheet.analysis.preparation import target_spec
from fitsheet.data.dataset import Dataset
from fitsheet.data.spec import Spec
from fitsheet.evaluate.assessment import Assessment, Scored, assess, unseen_rows
from fitsheet.evaluate.cross_validation import Unseen, predict_unseen
from fitsheet.evaluate.folds import FEW_ROWS, make_folds
from fitsheet.model.outcomes.outcome import Outcome
from fitsheet.model.predictor import Learner
from fitsheet.plan import MOST_DEGREE, Setup, Walk
from fitsheet.teach import starting_points
from fitsheet.teach.comparing import Study, compare_on
from fitsheet.teach.descent import Recording, descent_fit
from fitsheet.teach.training import Run, learner, run_from_recording, train_on
from mlcore.descent import Descent

if TYPE_CHECKING:
    from fitsheet.analysis.analysis import Analysis

FIRST_STEPS = 0.03  # seconds of descent before the first drawing; the rest follows while it plays
RUNS_KEPT = 5
RECIPES_KEPT = 12

AnyRun = TypeVar("AnyRun", bound=Scored)


@remembered()
def top_degree(analysis: Analysis) -> int:
    return starting_points.highest_degree(analysis.dataset, analysis.spec, MOST_DEGREE)


@remembered(RUNS_KEPT)
def exact(analysis: Analysis, degree: int, lam: float) -> Run:
    return train_on(analysis.dataset, replace(analysis.spec, degree=degree, lam=lam))


@remembered(2)
def first_penalty(analysis: Analysis, degree: int) -> float:
    with analysis.working("Fitting") as progress:
        plain = exact(analysis, degree, 0)
        progress(0)
        return starting_points.first_penalty(plain, progress)


@remembered(2)
def recording(
    analysis: Analysis, degree: int, lam: float, start: tuple[tuple[float, ...], ...] | None = None
) -> Recording:
    """Descent's first steps, from the weights `start` if given."""
    plan, spec = analysis.plan, replace(analysis.spec, degree=degree, lam=lam)
    walked = replace(
        spec, solver=Descent(**{name: getattr(plan, name) for name in Walk.model_fields})
    )
    fit = descent_fit(analysis.dataset, spec)
    theta = None if start is None else np.array(start)
    return Recording(analysis.dataset, walked, fit, theta).advance(FIRST_STEPS)


def finished(analysis: Analysis, steps: Recording) -> Recording:
    if not steps.finished:
        with analysis.working("Descending") as progress:
            while not steps.advance(0.1).finished:
                progress(steps.last.epoch / (steps.last.epoch + 200))
    return steps


@remembered()
def descended(analysis: Analysis, degree: int, lam: float) -> Run:
    steps = finished(analysis, recording(analysis, degree, lam))
    return run_from_recording(
        analysis.dataset, replace(analysis.spec, degree=degree, lam=lam), steps
    )


def page_run(analysis: Analysis, first_degree: int, may_bend: bool = True) -> Run:
    """A training page's answer. λ is found for its first degree, so a slider never moves it.

    But a straight fit is the same on every page.
    """
    plan, top = analysis.plan, top_degree(analysis)
    first = min(first_degree, top)
    degree = min(plan.degree or first, top) if may_bend else first
    lam = first_penalty(analysis, min(first, degree)) if plan.lam is None else plan.lam
    return deciding(analysis, (descended if plan.keep_descent else exact)(analysis, degree, lam))


def straight_run(analysis: Analysis) -> Run:
    """The Linear page's exact fit."""
    lam = analysis.plan.lam
    return exact(analysis, 1, first_penalty(analysis, 1) if lam is None else lam)


def deciding(analysis: Analysis, run: AnyRun) -> AnyRun:
    """The same fit at the plan's threshold."""
    threshold = analysis.plan.threshold
    if threshold == run.model.threshold:
        return run
    return analysis.recall(type(run).with_threshold, run, threshold, keep=2)


@remembered(RUNS_KEPT)
def assessment(analysis: Analysis, run: Scored) -> Assessment:
    return assess(run, unseen(analysis, run))


def unseen(analysis: Analysis, run: Scored) -> Unseen:
    if len(run.dataset.holdout):
        return unseen_rows(run)
    if isinstance(run, Run):
        return cross_validated(analysis, run.dataset, run.spec)
    return _cross_validated_recipe(analysis, run.dataset, run.learn, run.model.outcome)


@remembered(RECIPES_KEPT)
def _cross_validated_recipe(
    analysis: Analysis, dataset: Dataset, learn: Learner, outcome: Outcome
) -> Unseen:
    """Each fold repeats a whole search, so even a small table gets only a few."""
    folds = make_folds(dataset, 10 if len(dataset.train) < FEW_ROWS else 5)
    with analysis.working("Testing on unseen rows") as progress:
        return predict_unseen(dataset, learn, folds, progress, outcome=outcome)


@remembered(RUNS_KEPT)
def cross_validated(analysis: Analysis, dataset: Dataset, spec: Spec) -> Unseen:
    with analysis.working("Testing on unseen rows") as progress:
        return predict_unseen(dataset, learner(dataset, spec), make_folds(dataset), progress)


@remembered()
def study(analysis: Analysis) -> Study:
    with analysis.working("Comparing fits") as progress:
        return compare_on(analysis.dataset, analysis.spec, progress=progress)


def setup_of(run: Run) -> Setup:
    spec = run.spec
    values = {name: getattr(spec, name) for name in Setup.model_fields if name != "descent"}
    return Setup.of(values | {"descent": spec.solver and asdict(spec.solver)})


def spec_of(analysis: Analysis, setup: Setup) -> Spec:
    settings = {name: value for name, value in setup if name != "descent"}
    settings["log_target"] = setup.log_target and not analysis.rows.target.classes
    solver = Descent(**vars(setup.descent)) if setup.descent else None
    return replace(target_spec(analysis), **settings, solver=solver)


def setup_run(analysis: Analysis, setup: Setup) -> Run:
    """Prepared on the side, since its inputs may not be the plan's."""
    spec = spec_of(analysis, setup)
    dataset = prepare(analysis.rows.table, spec, analysis.split)
    if spec.solver is None:
        return train_on(dataset, spec)
    steps = Recording(dataset, spec, descent_fit(dataset, replace(spec, solver=None)))
    return run_from_recording(dataset, spec, finished(analysis, steps))
