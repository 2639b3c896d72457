from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made_up_arrays import exact, objective
from scipy.optimize import linprog
from sklearn.linear_model import LogisticRegression, Ridge

from mlcore.inference import spare_rows, variance_factors
from mlcore.least_squares import narrow, reduce, ridge_path, solve
from mlcore.newton import newton_path

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=60)


def scikit_classifier(cost, lam):
    strength = 1 / lam if lam else np.inf
    model = LogisticRegression(C=strength, solver="newton-cholesky", tol=1e-12)
    return model.fit(cost.X[:, 1:], cost.y).predict_proba(cost.X[:, 1:])


@seeded
@given(m=st.integers(2, 40), n=st.integers(1, 12), lam=st.sampled_from([0, 1e-3, 1, 1e4]))
def test_least_squares_fits_as_scikit_learn_does_at_any_shape(m, n, lam):
    cost = objective(0, m, n, lam, seed=m * n)
    expected = Ridge(lam, solver="svd").fit(cost.X[:, 1:], cost.y).predict(cost.X[:, 1:])
    assert (cost.X @ exact(cost).theta)[:, 0] == pytest.approx(expected, abs=1e-7)


@pytest.mark.parametrize("closeness", [1, 1e-7])
def test_the_small_factor_keeps_every_squared_error(closeness, monkeypatch):
    monkeypatch.setattr("mlcore.objective.BLOCK_CELLS", 100)
    cost = objective(0)
    cost.X[:, 2] = cost.X[:, 1] + closeness * cost.X[:, 2]
    both, factor = np.column_stack([cost.X, cost.y]), reduce(cost.X, cost.y)
    assert factor.T @ factor == pytest.approx(both.T @ both)
    some = solve(narrow(factor, np.array([0, 3])), 0).theta[:, 0]
    assert some == pytest.approx(np.linalg.lstsq(cost.X[:, [0, 3]], cost.y)[0])


@pytest.mark.parametrize("condition", [1e7, 1], ids=["eigenvectors", "svd"])
def test_one_decomposition_gives_every_penalty_for_leading_columns(condition):
    cost, lambdas = objective(0, n=5), np.array([0, 0.5, 200])
    thetas = ridge_path(reduce(cost.X, cost.y), 4, lambdas, condition)
    for theta, lam in zip(thetas.T, lambdas, strict=True):
        ridge = Ridge(lam).fit(cost.X[:, 1:4], cost.y)
        assert theta == pytest.approx([ridge.intercept_, *ridge.coef_])


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_redundant_terms_are_marked_and_change_no_prediction(classes):
    cost = objective(classes)
    wider = replace(cost, X=np.column_stack([cost.X, cost.X[:, 1] - 2 * cost.X[:, 3]]))
    found = exact(wider)
    assert found.redundant.tolist() == [False, True, False, True, True]
    expected = cost.family.predict(cost.X @ exact(cost).theta)
    assert cost.family.predict(wider.X @ found.theta) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("m", [300, 20_000])  # the larger starts from a sample
@pytest.mark.parametrize("classes", [2, 3])
def test_newton_path_matches_scikit_learn_at_each_penalty(classes, m):
    cost, lambdas = objective(classes, m), [1e12, 100, 10, 1, 0]
    path = newton_path(cost.family, cost.X, cost.y, lambdas)
    for lam, found in zip(lambdas, path, strict=True):
        chances = cost.family.predict(cost.X @ found.theta)
        assert found.status == "converged"
        assert np.abs(chances - scikit_classifier(cost, lam)[:, -chances.shape[1] :]).max() < 1e-6


@pytest.mark.parametrize("agreeing", [False, True])
def test_a_rare_level_that_the_sample_misses_is_still_judged(agreeing):
    cost = objective(2, 30_000)
    cost.X[:, 3] = np.isin(np.arange(cost.m), [1, 2, 3])
    cost.y[1:4] = [1, 1, agreeing]
    found = exact(cost)
    assert found.status == ("separated" if agreeing else "converged")
    assert np.abs(cost.gradient(found.theta, cost.X @ found.theta)).max() < 1e-8


@pytest.mark.parametrize("classes", [2, 3])
def test_a_level_that_always_has_a_rare_class_is_separated(classes):
    cost, rows = objective(classes, 3_000), np.arange(3_000)
    cost.X[:, 3], cost.y[:] = rows < 3, np.where(rows < 9, classes - 1, rows % (classes - 1))
    assert exact(cost).status == "separated"


@settings(seeded, max_examples=150)
@given(m=st.integers(8, 60), n=st.integers(1, 8), rare=st.booleans(), seed=st.integers(0, 999))
def test_separation_is_reported_exactly_where_a_linear_program_finds_it(m, n, rare, seed):
    cost = objective(2, m, n, seed=seed)
    if rare:
        cost.X[:, 1] = np.arange(m) < 3
    signed = cost.X * (2 * cost.y[:, None] - 1)
    # Is there a direction that moves no row towards the wrong side, and some to the right one?
    best = linprog(-signed.sum(axis=0), A_ub=-signed, b_ub=np.zeros(m), bounds=(-1, 1))
    found = exact(cost)
    if -best.fun > 1e-7:
        assert found.status == "separated"
    elif found.status != "converged":  # a finite answer that rests on chances like 1e-11 is as bad
        assert found.status == "separated"
        assert np.linalg.cond(cost.hessian(cost.X @ found.theta)) > 1e10


@pytest.mark.parametrize(("m", "lam"), [(30, 0), (30, 4), (6, 4)])
def test_leverage_and_freedom_follow_the_hat_matrix(m, lam):
    cost = objective(0, m, 8, lam)
    hat = cost.X @ np.linalg.solve(cost.X.T @ cost.X + lam * np.diag([0] + [1] * 8), cost.X.T)
    root, rest = exact(cost).root, np.eye(m) - hat
    assert variance_factors(cost.X, root) == pytest.approx(hat.diagonal())
    assert spare_rows(root, lam, m) == pytest.approx((rest.trace(), (rest @ rest).trace()))
