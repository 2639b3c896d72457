"""A model's formula as a tree, from which the equation and the spreadsheets are written.

A table of figures has a column for each of the model's scores, or one column that serves them all.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from fitsheet.model.known_inputs import Category, Rows, Span
from mlcore.types import Floats

FUNCTIONS: dict[str, Callable[..., Any]] = {
    "LN": np.log,
    "MIN": np.minimum,
    "MAX": np.maximum,
    "INT": np.floor,
    "SIN": np.sin,
    "ASIN": np.arcsin,
}


@dataclass(frozen=True, eq=False)
class Weight:
    name: str
    values: Floats  # one for each score


@dataclass(frozen=True, eq=False)
class ByLevel:
    """A figure for each of a category's levels, and a last one for a value that has no level."""

    category: Category
    table: Floats
    name: str = ""  # of the figures, where they are not simply the levels' effects


@dataclass(frozen=True, eq=False)
class BrokenLine:
    """Straight lines between two or more rising knots, and flat beyond the outer ones."""

    name: str
    x: "Expression"
    knots: Floats
    heights: Floats


@dataclass(frozen=True)
class Symbol:
    """Something worked out elsewhere, such as a score in its own cell."""

    name: str
    value: float = 0.0


@dataclass(frozen=True)
class Sum:
    parts: tuple["Expression", ...]


@dataclass(frozen=True)
class Product:
    factors: tuple["Expression", ...]


@dataclass(frozen=True)
class Quotient:
    above: "Expression"
    below: "Expression"


@dataclass(frozen=True)
class Power:
    base: "Expression"
    exponent: "Expression"


@dataclass(frozen=True)
class Exp:
    exponent: "Expression"
    most: float = 700  # the exponent is cut here, so that the result stays a number


@dataclass(frozen=True)
class Call:
    function: str  # in FUNCTIONS, by its name in a spreadsheet
    arguments: tuple["Expression", ...]


Leaf = float | Span | Weight | ByLevel | Symbol
Expression = Leaf | BrokenLine | Sum | Product | Quotient | Power | Exp | Call


def minus(left: Expression, right: Expression) -> Sum:
    return Sum((left, Product((-1.0, right))))


def column(table: Floats, score: int) -> Any:
    return table[..., min(score, table.shape[-1] - 1)]


def evaluate(expression: Expression, rows: Rows, score: int = 0) -> Any:
    """A number for each row, or one for all of them."""

    def of(part: Expression) -> Any:
        return evaluate(part, rows, score)

    match expression:
        case Span():
            return rows.number(expression)
        case Weight(_, values):
            return column(values, score)
        case ByLevel(category, table):
            return column(table, score)[rows.slots(category)]
        case Symbol(_, value):
            return value
        case BrokenLine(_, x, knots, heights):
            return np.interp(of(x), knots, column(heights, score))
        case Sum(parts):
            return sum(map(of, parts))
        case Product(factors):
            return math.prod(map(of, factors))
        case Quotient(above, below):
            return np.divide(of(above), of(below))
        case Power(base, exponent):
            return np.float_power(of(base), of(exponent))
        case Exp(exponent, most):
            return np.exp(np.minimum(of(exponent), most))
        case Call(function, arguments):
            return FUNCTIONS[function](*map(of, arguments))
    return expression
