"""Ranges for later dates and for new groups, which err more than the training rows let on."""

import math
from dataclasses import replace

import numpy as np

from fitsheet.data.dataset import Dataset
from fitsheet.errors import UserError
from fitsheet.evaluate.cross_validation import make_folds
from fitsheet.model.fit import Fit, fit_exact
from fitsheet.model.ranges import Ranges, learn_ranges
from fitsheet.model.spec import Spec
from mlcore.types import Floats


def ranges_for(dataset: Dataset, spec: Spec, fit: Fit, scores: Floats) -> Ranges | None:
    """Widened until they hold 95% of the folds' rows, if they clearly held fewer."""
    ranges = _own_ranges(spec, fit, scores)
    if ranges is None or (dataset.times is None and dataset.groups is None):
        return ranges
    try:
        misses = _misses_in_half_widths(dataset, spec)
    except UserError:  # too few rows, dates or groups for folds
        return ranges
    if not len(misses) or np.mean(misses > 1) < 0.05 + 2 * math.sqrt(0.95 * 0.05 / len(misses)):
        return ranges
    return replace(ranges, multiplier=ranges.multiplier * float(np.quantile(misses, 0.95)))


def _own_ranges(spec: Spec, fit: Fit, scores: Floats) -> Ranges | None:
    root = fit.solution.root
    return None if root is None else learn_ranges(fit.X, fit.y, scores[:, 0], root, spec.lam)


def _misses_in_half_widths(dataset: Dataset, spec: Spec) -> Floats:
    misses = [np.zeros(0)]
    for fold in make_folds(dataset, 5):
        fit = fit_exact(dataset, spec, fold.train)
        if (ranges := _own_ranges(spec, fit, fit.X @ fit.solution.theta)) and ranges.noise:
            X = fit.design.apply(dataset.values, fold.test)
            scores = (X @ fit.solution.theta)[:, 0]
            errors = dataset.target.to_scale(dataset.y[fold.test]) - scores
            misses.append(np.abs(errors) / ranges.half_width(X, scores))
    return np.concatenate(misses)
