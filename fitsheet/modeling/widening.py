"""Ranges for later dates and for new groups, which err more than the training rows let on."""

import math
from dataclasses import replace

import numpy as np

from fitsheet.errors import UserError
from fitsheet.modeling.fitting import Fit, fit_exact
from fitsheet.modeling.problem import Problem
from fitsheet.modeling.ranges import Ranges, learn_ranges
from fitsheet.modeling.spec import Spec
from fitsheet.modeling.validation import make_folds
from mlcore.types import Floats


def ranges_for(problem: Problem, spec: Spec, fit: Fit, scores: Floats) -> Ranges | None:
    """Widened until they hold 95% of the folds' rows, if they clearly held fewer."""
    ranges = _own_ranges(spec, fit, scores)
    if ranges is None or (problem.times is None and problem.groups is None):
        return ranges
    try:
        misses = _misses_in_half_widths(problem, spec)
    except UserError:  # too few rows, dates or groups for folds
        return ranges
    if not len(misses) or np.mean(misses > 1) < 0.05 + 2 * math.sqrt(0.95 * 0.05 / len(misses)):
        return ranges
    return replace(ranges, multiplier=ranges.multiplier * float(np.quantile(misses, 0.95)))


def _own_ranges(spec: Spec, fit: Fit, scores: Floats) -> Ranges | None:
    root = fit.solution.root
    return None if root is None else learn_ranges(fit.X, fit.y, scores[:, 0], root, spec.lam)


def _misses_in_half_widths(problem: Problem, spec: Spec) -> Floats:
    misses = [np.zeros(0)]
    for fold in make_folds(problem, 5):
        fit = fit_exact(problem, spec, fold.train)
        if (ranges := _own_ranges(spec, fit, fit.X @ fit.solution.theta)) and ranges.noise:
            X = fit.design.apply(problem.values, fold.test)
            scores = (X @ fit.solution.theta)[:, 0]
            errors = problem.target.to_scale(problem.y[fold.test]) - scores
            misses.append(np.abs(errors) / ranges.half_width(X, scores))
    return np.concatenate(misses)
