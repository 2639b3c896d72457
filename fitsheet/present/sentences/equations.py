"""The equation as a line of text that reproduces the drawn curve."""

import math

import numpy as np

from fitsheet.data.inputs import Derived
from fitsheet.model.expression import (
    BrokenLine,
    ByLevel,
    Call,
    Exp,
    Expression,
    Power,
    Sum,
    Weight,
    column,
    evaluate,
)
from fitsheet.model.known_inputs import Span, sample_rows
from fitsheet.model.model import Model
from fitsheet.model.notation import ATOM, SUM, Notation
from fitsheet.model.terms.s_curve import LEAST_DOSE
from fitsheet.words import number

FAITHFUL = 2e-4  # rounding may move the curve by this share of its own rise and fall
NEGLIGIBLE = 1e-10  # a part that is this share of it is rounding noise
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


class _NoEquationError(Exception):
    """The model holds a table, which a line of text cannot show."""


class _Text(Notation):
    plus, minus, times, over = " + ", " − ", " × ", " / "

    def __init__(self, score: int, digits: int) -> None:
        super().__init__(score)
        self.digits = digits

    def number(self, value: float, digits: int = 15) -> str:
        """No thousands marks, so that it can be typed into a calculator anywhere."""
        return number(value, digits).replace(",", "")

    def _rounded(self, value: float) -> str:
        return "−" * bool(value < 0) + self.number(abs(value), self.digits)

    def weight(self, node: Weight) -> str:
        return self._rounded(float(column(node.values, self.score)))

    def input(self, span: Span) -> str:
        return f"({span.source})" if isinstance(span.source, Derived) else span.source

    def by_level(self, node: ByLevel) -> str:
        effects = zip(node.category.levels, column(node.table, self.score), strict=False)
        return self.added(
            [
                f"{self._rounded(e)} × [{node.category.source} is {level}]"
                for level, e in effects
                if e
            ]
        )

    def broken_line(self, node: BrokenLine) -> str:
        raise _NoEquationError

    def write(self, expression: Expression, inside: int = SUM) -> str:
        text = super().write(expression, inside)
        return f"({text})" if isinstance(expression, ByLevel) and inside > SUM else text

    def power(self, node: Power) -> str:
        if isinstance(node.exponent, int):
            return self.write(node.base, ATOM) + str(node.exponent).translate(_RAISED)
        return super().power(node)

    def exp(self, node: Exp) -> str:
        return f"exp({self.write(node.exponent)})"

    def call(self, node: Call) -> str:
        if node.function == "MAX" and node.arguments[-1] is LEAST_DOSE:  # only keeps ln(0) away
            return self.write(node.arguments[0])
        return f"{node.function.lower()}({', '.join(map(self.write, node.arguments))})"


def equation_lines(model: Model) -> list[str]:
    """No lines for a model with a bend or a pair that only a table can give."""
    intercept, terms = model.formulas()
    parts = [intercept, *(part for term in terms for part in term.parts)]
    rows, sums = sample_rows(model.design.known), []
    for score in range(len(intercept.values)):
        figures = np.array([evaluate(part, rows, score) + 0 * rows.positions for part in parts])
        sizes, rise = np.abs(figures).max(axis=1), np.ptp(figures.sum(axis=0)) / 4 or 1.0
        # Rounding each figure to d digits moves the sum by at most 5·10^−d of the parts' sizes.
        digits = min(math.ceil(math.log10(max(sizes.sum() / rise, 1) / FAITHFUL)), 15)
        kept = tuple(
            part for part, size in zip(parts, sizes, strict=True) if size > NEGLIGIBLE * rise
        )
        try:
            sums.append(_Text(score, digits).write(Sum(kept)))
        except _NoEquationError:
            return []
    return model.outcome.equation_lines(sums, _Text(0, 15))


def equation_key(model: Model) -> str:
    """What the equation's marks mean, where it has any."""
    written = (model.columns.get(str(span.source)) for span in model.design.spans)
    dates = any(each and each.kind == "date" for each in written)
    return (
        "A statement in [brackets] counts as 1 when true and 0 when not. "
        * bool(model.design.categories)
        + "A date counts as its day number, as in Excel." * dates
    ).strip()
