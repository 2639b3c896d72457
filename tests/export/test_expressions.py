"""A term's formula gives what its columns give, and is written with the brackets that it needs."""

import numpy as np
import pytest
from export_models import KINDS, case

from fitsheet.export.formula import _OneCell
from fitsheet.model.covariance import against_first_class
from fitsheet.model.expression import Exp, Power, Product, Quotient, Sum, Symbol, evaluate, minus
from fitsheet.model.known_inputs import sample_rows

A, B = Symbol("A2"), Symbol("B2")


@pytest.mark.parametrize("kind", KINDS)
def test_the_formula_is_the_columns_times_the_weights(kind):
    model = case(kind).model
    rows, (intercept, terms) = sample_rows(model.design.known), model.formulas()
    expected = against_first_class(model.scores_on(rows.values, rows.positions))
    for score, figures in enumerate(expected.T):
        found = evaluate(Sum((intercept, *terms)), rows, score)
        np.testing.assert_allclose(found, figures, rtol=1e-9, atol=1e-9 * np.abs(figures).max())


@pytest.mark.parametrize(
    ("expression", "text"),
    [
        (Sum((1.0, Product((-2.0, A)))), "1-2*A2"),
        (minus(A, Sum((B, 1.0))), "A2-(B2+1)"),
        (Product((-1, Power(A, 2))), "-(A2^2)"),
        (Product((A, -3.0)), "A2*(-3)"),
        (Quotient(A, Product((B, B))), "A2/(B2*B2)"),
        (Power(Power(A, 2), -0.5), "(A2^2)^(-0.5)"),
        (Exp(A, 9), "EXP(MIN(9,A2))"),
    ],
)
def test_brackets_follow_a_spreadsheets_order_of_operations(expression, text):
    assert _OneCell(case("linear").model).write(expression) == text
