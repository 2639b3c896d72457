"""The model as an equation in the file's own units, in a form that keeps its digits."""

import math
from dataclasses import dataclass

import numpy as np

from fitsheet.model.coefficients import against_first_class, to_plain
from fitsheet.model.model import Model
from mlcore.types import Floats

FAITHFUL = 2e-4  # rounding may move the curve by this share of its own rise and fall
MOST_PLAIN_DIGITS = 7  # plain powers that need more are given in the centred form


@dataclass(frozen=True, eq=False)
class Equation:
    origin: Floats  # terms are plain powers of (input − origin)
    coefficients: Floats  # a row for each term; a column for each class after the first
    digits: int  # significant digits that reproduce the curve
    negligible: Floats  # for each term, the coefficient below which it is rounding noise


def round_origin(model: Model) -> Floats:
    """For each numeric input, a round number near its mean."""
    summary = model.design.summary
    places = [-math.floor(math.log10(sigma)) if sigma else 0 for sigma in summary.sigma]
    return np.array([round(float(m), p) for m, p in zip(summary.mean, places, strict=True)])


def equation(model: Model) -> Equation:
    centred = _about(model, round_origin(model))
    plain = _about(model, 0 * centred.origin)
    return plain if plain.digits <= max(MOST_PLAIN_DIGITS, centred.digits) else centred


def _about(model: Model, origin: Floats) -> Equation:
    design, summary = model.design, model.design.summary
    coefficients = against_first_class(to_plain(design, origin) @ model.theta)
    near = against_first_class(to_plain(design, summary.mean) @ model.theta)

    def term_sizes(reach: Floats) -> Floats:
        indicators = np.ones(design.first_power - 1 - len(reach))
        powers = [math.prod(reach[list(term)]) for term in design.powers]
        return np.concatenate([[1], reach, indicators, powers])[:, None]

    # Rounding each coefficient to d digits moves the sum by at most 5·10^−d of the terms' sizes.
    largest = term_sizes(np.maximum(summary.high - origin, origin - summary.low))
    rise = np.abs(near * term_sizes(summary.sigma))[1:].max(initial=0) or 1.0
    total = max(float((np.abs(coefficients) * largest).sum(axis=0).max()), rise)
    digits = min(max(math.ceil(math.log10(total / rise / FAITHFUL)), 4), 15)
    with np.errstate(divide="ignore"):
        return Equation(origin, coefficients, digits, 1e-10 * rise / largest)
