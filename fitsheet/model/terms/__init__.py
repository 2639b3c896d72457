"""The kinds of term that a model file may hold."""

from fitsheet.model.terms import levels, logarithm, lookups, polynomial, s_curve, timeline
from fitsheet.model.terms.term import Term

TERMS: tuple[type[Term], ...] = (
    levels.Levels,
    polynomial.Polynomial,
    lookups.Lookups,
    logarithm.Logarithm,
    s_curve.SCurve,
    timeline.Timeline,
)
