"""Ranges for later dates and for new groups, which err more than the training rows let on."""

from dataclasses import replace

import numpy as np

from fitsheet.data.dataset import Dataset
from fitsheet.errors import UserError
from fitsheet.evaluate.cross_validation import predict_unseen
from fitsheet.evaluate.folds import make_folds
from fitsheet.model.predictor import Learner, Predictor
from fitsheet.model.ranges import holding


def widened(dataset: Dataset, fitted: Predictor, learn: Learner) -> Predictor:
    """Until the ranges hold 95% of the folds' rows, if they clearly held fewer. `learn` gives ranges."""
    if (ranges := fitted.ranges) is None or (dataset.times is None and dataset.groups is None):
        return fitted
    try:
        unseen = predict_unseen(dataset, learn, make_folds(dataset, 5), with_ranges=True)
    except UserError:  # too few rows, dates or groups for folds
        return fitted
    errors = fitted.outcome.to_scale(dataset.y[unseen.rows]) - unseen.scores[:, 0]
    wider = ranges.multiplier * holding(np.abs(errors), unseen.half_widths)
    return replace(fitted, ranges=replace(ranges, multiplier=wider))
