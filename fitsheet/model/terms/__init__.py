"""The kinds of term that a model file may hold."""

from fitsheet.model.terms import levels, polynomial
from fitsheet.model.terms.term import Term

TERMS: tuple[type[Term], ...] = (
    levels.Levels,
    polynomial.Polynomial,
)
