"""Scores for predictions. Log loss is the mean of a family's own loss, so it lives there."""

import math

import numpy as np

from mlcore.types import Floats, Ints, Mask


def rmse(truth: Floats, predicted: Floats) -> float:
    errors = truth - predicted
    return math.sqrt(errors @ errors / len(errors))


def mae(truth: Floats, predicted: Floats) -> float:
    return float(np.abs(truth - predicted).sum()) / len(truth)


def r2(truth: Floats, predicted: Floats) -> float:
    """1 − (squared error) / (squared spread). It has no value where the truth never varies."""
    spread = truth - truth.sum() / len(truth)
    variance = float(spread @ spread) / len(truth)
    varies = variance > 0 and (truth != truth[0]).any()
    return 1 - rmse(truth, predicted) ** 2 / variance if varies else math.nan


def accuracy(truth: Ints, predicted: Ints) -> float:
    return np.count_nonzero(truth == predicted) / len(truth)


def confusion(truth: Ints, predicted: Ints, classes: int) -> Ints:
    """Counts, with a row for each true class and a column for each predicted one."""
    pairs = truth.astype(np.intp) * classes + predicted
    return np.bincount(pairs, minlength=classes**2).reshape(classes, classes)


def auc(positive: Mask, scores: Floats) -> float:
    """The chance that a positive row outranks a negative one; a tie counts half."""
    yes, no = np.sort(scores.compress(positive)), np.sort(scores.compress(~positive))
    if not (len(yes) and len(no)):
        return math.nan
    wins = np.searchsorted(no, yes, "left").sum() + np.searchsorted(no, yes, "right").sum()
    return float(wins) / (2 * len(yes) * len(no))


def rates_above(positive: Mask, scores: Floats, thresholds: Floats) -> tuple[Floats, Floats]:
    """The shares of negative and of positive rows at or above each threshold: the ROC curve."""
    no, yes = (
        1 - np.searchsorted(np.sort(side), thresholds) / max(len(side), 1)
        for side in (scores[~positive], scores[positive])
    )
    return no, yes
