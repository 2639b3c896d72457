import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import preprocessing

from mlcore.polynomial import count_terms, expand, higher_terms, multiply_out
from mlcore.scaling import SCALINGS, learn_scaling, rescale, summarise, summarise_indicators

COLUMNS = np.random.default_rng(0).normal([5, -40, 0], [1, 20, 1e-3], (50, 3))
REFEREES = {
    "zscore": preprocessing.scale,
    "minmax": preprocessing.minmax_scale,
    "max": preprocessing.maxabs_scale,
    "mean": lambda x: (x - x.mean(axis=0)) / np.ptp(x, axis=0),
    "none": lambda x: x,
}


def scaled(columns, method):
    columns = columns.copy()
    rescale(columns, *learn_scaling(summarise(columns), method))
    return columns


@pytest.mark.parametrize("method", SCALINGS)
def test_each_scaling_follows_its_formula(method):
    assert scaled(COLUMNS, method) == pytest.approx(REFEREES[method](COLUMNS))


@pytest.mark.parametrize("method", ["zscore", "mean", "minmax"])
def test_a_constant_becomes_exactly_zero(method):
    assert not scaled(np.full((7, 1), 0.1), method).any()


def test_indicators_are_summarised_from_their_shares():
    ones = (np.array([[0, 1], [1, 1], [0, 0], [0, 1]])).astype(float)
    quick, full = summarise_indicators(ones.mean(axis=0)), summarise(ones)
    assert np.array(list(vars(quick).values())) == pytest.approx(
        np.array(list(vars(full).values()))
    )


def test_terms_are_scikit_learns_in_the_same_order():
    terms = higher_terms(3, 4, interactions=True)
    out = np.empty((50, len(terms)))
    multiply_out(COLUMNS, terms, out)
    expected = preprocessing.PolynomialFeatures((2, 4), include_bias=False).fit_transform(COLUMNS)
    np.testing.assert_allclose(out, expected, rtol=1e-12)


@settings(derandomize=True, database=None, deadline=None)
@given(st.integers(0, 5), st.integers(1, 6), st.booleans(), st.sets(st.integers(0, 4)))
def test_terms_are_counted_without_being_built(inputs, degree, interactions, two_valued):
    two_valued &= set(range(inputs))
    terms = higher_terms(inputs, degree, interactions, two_valued)
    assert len(set(terms)) == len(terms)
    assert count_terms(inputs, degree, interactions, len(two_valued)) == len(terms)
    assert all(term.count(index) <= 1 for term in terms for index in two_valued)
    assert higher_terms(inputs, degree + 1, interactions, two_valued)[: len(terms)] == terms


def test_expanded_terms_have_the_same_value():
    x, centre, scale = np.array([[3.0, -1], [1, 2], [2, 0.5]])
    terms = higher_terms(2, 4, interactions=True)
    for term, parts in zip(terms, expand(terms, centre, scale), strict=True):
        plain = sum(factor * math.prod(x[list(power)]) for power, factor in parts.items())
        assert plain == pytest.approx(math.prod(((x - centre) / scale)[list(term)]))
