"""The textbook's fit on a set of rows: one degree for all numbers, and one penalty."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fitsheet.data.dataset import Dataset
from fitsheet.data.inputs import Input
from fitsheet.data.spec import Spec
from fitsheet.data.values import Labels, Numbers, Values, distinct
from fitsheet.errors import UserError
from fitsheet.model.covariance import Covariance
from fitsheet.model.design import Design
from fitsheet.model.known_inputs import Category, Rows, learn_category
from fitsheet.model.outcomes import plain_outcome
from fitsheet.model.outcomes.log_number import LogNumber
from fitsheet.model.outcomes.outcome import Outcome
from fitsheet.model.predictor import Learner, Predictor
from fitsheet.model.ranges import learn_ranges
from fitsheet.model.size import limit_passed
from fitsheet.model.solver import Solver
from fitsheet.model.terms.levels import Levels
from fitsheet.model.terms.polynomial import Polynomial, unscaled_powers_error
from fitsheet.words import count, quoted
from mlcore.least_squares import Solution
from mlcore.objective import Objective
from mlcore.polynomial import count_terms, higher_terms
from mlcore.scaling import Scaling
from mlcore.types import Floats, Ints


@dataclass(frozen=True)
class Layout:
    """Enough of a design to count its columns, before any memory is spent on them."""

    numeric: tuple[Input, ...]
    categories: tuple[Category, ...]
    two_valued: frozenset[int]

    def terms(self, degree: int, interactions: bool) -> int:
        first = len(self.numeric) + sum(len(c.levels) - 1 for c in self.categories)
        if degree == 1:
            return first
        return first + count_terms(len(self.numeric), degree, interactions, len(self.two_valued))


def lay_out(values: Mapping[Input, Values], rows: Ints, spec: Spec, powers: bool = True) -> Layout:
    baselines = dict(spec.baselines)
    numeric = {item: found for item, found in values.items() if isinstance(found, Numbers)}
    categories = tuple(
        learn_category(item, found, rows, baselines.get(str(item)))
        for item, found in values.items()
        if isinstance(found, Labels)
    )
    two_valued = (
        position
        for position, found in enumerate(numeric.values())
        if powers
        and not _has_three_values(found.array[rows[:30]])
        and distinct(found.take(rows)) <= 2
    )
    return Layout(tuple(numeric), categories, frozenset(two_valued))


def _has_three_values(few: Floats) -> bool:
    return len({value for value in few.tolist() if not math.isnan(value)}) > 2


def learn_design(
    values: Mapping[Input, Values], rows: Ints, spec: Spec, scaling: Scaling, outputs: int = 1
) -> tuple[Design, Floats]:
    """The design learned from these rows, and their matrix."""
    layout, seen = lay_out(values, rows, spec, powers=spec.degree > 1), Rows(values, rows)
    width, n = layout.terms(spec.degree, spec.interactions), len(layout.numeric)
    if passed := limit_passed(width, len(rows), outputs):
        remedy = "Lower the degree or choose" if spec.degree > 1 else "Choose"
        raise UserError(f"This model would have {passed}. {remedy} fewer inputs.")
    X = np.empty((len(rows), 1 + width), order="F")
    X[:, 0] = 1
    products = higher_terms(n, spec.degree, spec.interactions, layout.two_valued)
    levels = tuple(Levels.learn(category, scaling) for category in layout.categories)
    design = Design(layout.categories, levels)
    if n:
        numbers = Polynomial.learn(
            layout.numeric, products, scaling, seen, X[:, 1 : 1 + n + len(products)]
        )
        design = Design((*numbers.spans, *layout.categories), (numbers, *levels))
    for term, block in design.blocks[bool(n) :]:
        term.write(seen, X[:, block])
    return design, X


def textbook_outcome(dataset: Dataset, spec: Spec) -> Outcome:
    if dataset.target.classes or not spec.log_target:
        return plain_outcome(dataset.target)
    if unfit := int((dataset.y[dataset.used] <= 0).sum()):
        raise UserError(
            f"{quoted(spec.target)} is zero or negative in {count(unfit, 'row')}, where a logarithm "
            "has no value. Switch the log scale off, or leave those rows out."
        )
    return LogNumber(dataset.target)


def textbook_solver(
    dataset: Dataset, spec: Spec, rows: Ints, scaling: Scaling, only_to_score: bool = False
) -> tuple[Outcome, Design, Solver]:
    outcome = textbook_outcome(dataset, spec)
    design, X = learn_design(dataset.values, rows, spec, scaling, dataset.target.outputs)
    return (
        outcome,
        design,
        Solver(outcome.family, X, outcome.to_scale(dataset.y[rows]), only_to_score),
    )


@dataclass(frozen=True, eq=False)
class Fit:
    outcome: Outcome
    design: Design
    solver: Solver
    lam: float
    solution: Solution

    @cached_property
    def objective(self) -> Objective:
        return self.solver.objective(self.lam)

    @cached_property
    def scores(self) -> Floats:
        return self.solver.X @ self.solution.theta

    def predictor(self, with_ranges: bool = False) -> Predictor:
        found, root = Predictor(self.outcome, self.design, self.solution.theta), self.solution.root
        if root is None or not with_ranges:
            return found
        if self.outcome.target.classes:
            return replace(found, covariance=Covariance(root))
        X, y = self.solver.X, self.solver.y
        covariance, ranges = learn_ranges(X, y, self.scores[:, 0], root, self.lam)
        return replace(found, covariance=covariance, ranges=ranges)


def fit_exact(
    dataset: Dataset,
    spec: Spec,
    rows: Ints,
    scaling: Scaling | None = None,
    with_root: bool = False,
) -> Fit:
    """`scaling` insists on the terms that descent walks on, in place of the most accurate ones."""
    # With no penalty every scaling gives the same curve, and z-scores give it most accurately.
    used = scaling or (spec.scaling if spec.lam else "zscore")
    outcome, design, solver = textbook_solver(dataset, spec, rows, used)
    solution = solver.solve(spec.lam, with_root)
    if scaling is None and used == "none" and design.degrees.max() > 1 and solution.redundant.any():
        raise unscaled_powers_error(spec.degree)
    return Fit(outcome, design, solver, spec.lam, solution)


def textbook_learner(dataset: Dataset, spec: Spec, with_ranges: bool = False) -> Learner:
    return lambda rows: fit_exact(dataset, spec, rows).predictor(with_ranges)
