"""All that is learned from training rows, and the only way from rows to a model's numbers."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise

import numpy as np

from fitsheet.data.inputs import Input, input_values
from fitsheet.data.values import Values
from fitsheet.model.covariance import against_first_class
from fitsheet.model.expression import Sum, Weight
from fitsheet.model.known_inputs import Category, Known, Rows, Span
from fitsheet.model.terms.term import Term
from mlcore.types import Floats, Ints

INTERCEPT = "intercept"


@dataclass(frozen=True, eq=False)
class Design:
    """The matrix's columns are the ones, then each term's."""

    known: tuple[Known, ...] = ()
    terms: tuple[Term, ...] = ()

    @property
    def inputs(self) -> tuple[Input, ...]:
        return tuple(known.source for known in self.known)

    @property
    def spans(self) -> list[Span]:
        return [known for known in self.known if isinstance(known, Span)]

    @property
    def categories(self) -> list[Category]:
        return [known for known in self.known if isinstance(known, Category)]

    @cached_property
    def blocks(self) -> list[tuple[Term, slice]]:
        """Each term with its columns."""
        ends = accumulate((term.width for term in self.terms), initial=1)
        return [(term, slice(*at)) for term, at in zip(self.terms, pairwise(ends), strict=True)]

    @property
    def width(self) -> int:
        return self.blocks[-1][1].stop if self.terms else 1

    @cached_property
    def names(self) -> list[str]:
        return [INTERCEPT, *(name for term in self.terms for name in term.names)]

    @cached_property
    def behind(self) -> list[tuple[Input, ...]]:
        """For each column, the inputs that it is made from."""
        return [(), *(inputs for term in self.terms for inputs in term.behind)]

    @cached_property
    def degrees(self) -> Ints:
        return np.array([0, *(degree for term in self.terms for degree in term.degrees)])

    @cached_property
    def by_degree(self) -> Ints:
        """The columns, lowest degree first."""
        return np.argsort(self.degrees, kind="stable")

    def apply(self, values: Mapping[Input, Values], rows: Ints) -> Floats:
        X, seen = np.empty((len(rows), self.width), order="F"), Rows(values, rows)
        X[:, 0] = 1
        for term, block in self.blocks:
            term.write(seen, X[:, block])
        return X

    def values_from(self, columns: Mapping[str, Values]) -> dict[Input, Values]:
        """From a table's own columns, so that derived inputs move with their sources."""
        return {item: input_values(item, columns) for item in self.inputs}

    def scores(self, values: Mapping[Input, Values], rows: Ints, theta: Floats) -> Floats:
        """`apply(…) @ theta`, term by term."""
        seen, scores = Rows(values, rows), theta[:1].repeat(len(rows), axis=0)
        for term, block in self.blocks:
            scores += term.scores(seen, theta[block])
        return scores

    def apply_to_columns(self, columns: Mapping[str, Values], count: int) -> Floats:
        return self.apply(self.values_from(columns), np.arange(count))

    def plain(self) -> Floats:
        """M such that M @ theta are the coefficients in the file's own units."""
        plain = np.zeros((self.width, self.width))
        plain[0, 0] = 1
        for term, block in self.blocks:
            plain[0, block], plain[block, block] = term.plain()
        return plain

    def coefficients(self, theta: Floats) -> Floats:
        """In the file's own units, lowest degree first, for one class after another."""
        return against_first_class(self.plain() @ theta)[self.by_degree].T.ravel()

    def formulas(self, theta: Floats) -> tuple[Weight, list[Sum]]:
        """The intercept, and what each term adds to it. Together they give `apply(…) @ theta`."""
        parts = [term.formula(theta[block]) for term, block in self.blocks]
        intercept = theta[0] + sum(constant for constant, _ in parts)
        return Weight(INTERCEPT, intercept), [formula for _, formula in parts]
