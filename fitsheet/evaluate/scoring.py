"""A model's scores on a set of rows, in the target's own units."""

import numpy as np

from fitsheet.data.target import Target
from mlcore import metrics
from mlcore.types import Floats, Targets

NUMBER_SCORES = ("rmse", "mae", "r2")
CLASS_SCORES = ("log_loss", "accuracy", "auc")


def headline_error(target: Target, scores: Floats, y: Targets) -> float:
    return float(target.error(target.losses(scores[:, None, :], y).sum() / len(y)))


def score_row(target: Target, scores: Floats, y: Targets, threshold: float) -> dict[str, float]:
    names = CLASS_SCORES if target.classes else NUMBER_SCORES
    if not len(y):
        return dict.fromkeys(names, np.nan)
    if target.classes:
        others = metrics.accuracy(y, target.decide(scores, threshold)), _auc(target, scores, y)
    else:
        predicted = target.to_units(scores[:, 0])
        others = metrics.mae(y, predicted), metrics.r2(y, predicted)
    return dict(zip(names, (headline_error(target, scores, y), *others), strict=True))


def _auc(target: Target, scores: Floats, y: Targets) -> float:
    """With three or more classes, the mean over classes of each against the rest."""
    if len(target.classes) == 2:
        return metrics.auc(y == 1, scores[:, 0])
    chances = target.probabilities(scores)
    return float(np.mean([metrics.auc(y == k, chances[:, k]) for k in np.unique(y)]))
