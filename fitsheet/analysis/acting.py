"""Whom to act on, for a yes or a no: every known row's chance from a fit that did not see it."""

from typing import Any

import numpy as np
import pandas as pd

from fitsheet.analysis.analysis import Analysis
from fitsheet.analysis.in_use import in_use
from fitsheet.analysis.memory import remembered
from fitsheet.data.dataset import Dataset
from fitsheet.evaluate.cross_validation import Unseen, predict_unseen
from fitsheet.evaluate.folds import make_folds
from fitsheet.evaluate.gains import Gains, break_even
from fitsheet.model.predictor import Learner
from fitsheet.plan import Plan

ENOUGH_HELD_OUT = 5_000  # so many held-out rows need no further fits


@remembered()
def unseen_predictions(analysis: Analysis) -> pd.DataFrame:
    """As rows of `Model.predict`, in the table's order."""
    run = in_use(analysis).run
    assert run
    rows, scores = run.dataset.holdout, run.holdout_scores
    if len(rows) < ENOUGH_HELD_OUT:
        folded = _out_of_fold(analysis, run.dataset, run.learn)
        rows, scores = np.r_[folded.rows, rows], np.vstack([folded.scores, scores])
    order = np.argsort(rows)
    figures = run.model.outcome.predictions(scores[order], np.zeros(0), run.model.threshold)
    more = {"note": "", "hit": run.dataset.y[rows[order]] == 1}
    return pd.DataFrame(figures | more, analysis.table.frame.index[rows[order]])


@remembered()
def _out_of_fold(analysis: Analysis, dataset: Dataset, learn: Learner) -> Unseen:
    with analysis.working("Testing on unseen rows") as progress:
        return predict_unseen(dataset, learn, make_folds(dataset), progress)


@remembered()
def gains(analysis: Analysis) -> Gains:
    known = unseen_predictions(analysis)
    return Gains.of(known["probability"].to_numpy(), known["hit"].to_numpy())


def stakes(plan: Plan) -> tuple[float, float] | None:
    """The cost of acting and the gain from a hit, once both are given."""
    cost, gain = plan.action_cost, plan.hit_gain
    return None if cost is None or gain is None else (cost, gain)


def staking(plan: Plan, **changes: float | None) -> dict[str, Any]:
    """A new cost or gain, with the threshold that follows from it."""
    if both := stakes(plan.but(**changes)):
        return {**changes, "threshold": break_even(*both), "top": None}
    return {**changes, "threshold": 0.5} if stakes(plan) else changes
