from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from hypothesis import given, settings
from hypothesis import strategies as st
from made_up_frames import INPUTS, estimates, houses, said, xy
from sklearn import metrics, preprocessing
from sklearn.linear_model import LogisticRegression, Ridge

from fitsheet import Descent, Spec, UserError, train

SCALERS = {
    "zscore": preprocessing.scale,
    "minmax": preprocessing.minmax_scale,
    "max": preprocessing.maxabs_scale,
    "mean": lambda x: (x - x.mean(axis=0)) / np.ptp(x, axis=0),
    "none": lambda x: x,
}


def matrix(frame):
    return pd.get_dummies(frame[list(INPUTS)], drop_first=True).astype(float)


def summary(fit):
    return np.column_stack([fit.params, fit.bse, fit.conf_int(), fit.pvalues])


@pytest.mark.parametrize("scaling", SCALERS)
def test_linear_table_matches_statsmodels_under_every_scaling(scaling):
    frame = houses()
    found = train(frame, Spec("y", INPUTS, scaling=scaling), 0).model.coefficients()
    assert found.index.tolist() == ["intercept", "size", "age", "town=north", "town=west"]
    expected = summary(sm.OLS(frame["y"], sm.add_constant(matrix(frame))).fit())
    np.testing.assert_allclose(found, expected, rtol=1e-8)


def test_polynomial_table_is_on_plain_powers():
    frame = houses()
    found = train(frame, Spec("y", ("size", "age"), degree=2), 0).model.coefficients()
    assert found.index[3:].tolist() == ["size^2", "size*age", "age^2"]
    fit = smf.ols("y ~ size + age + I(size**2) + I(size*age) + I(age**2)", frame).fit()
    np.testing.assert_allclose(found, summary(fit), rtol=1e-7)


@pytest.mark.parametrize("m", [200, 30_000])
def test_logistic_table_matches_statsmodels(m):
    frame = houses(m, classes=2)
    fit = sm.Logit(frame["y"] == "b", sm.add_constant(matrix(frame))).fit(disp=0)
    found = train(frame, Spec("y", INPUTS), 0).model.coefficients()
    np.testing.assert_allclose(found.iloc[:, :4], summary(fit)[:, :4], rtol=1e-6)
    np.testing.assert_allclose(found["p_value"], fit.pvalues, atol=1e-6)


def test_softmax_table_and_chances_match_mnlogit():
    frame = houses(300, classes=3)
    fit = sm.MNLogit(frame["y"], sm.add_constant(matrix(frame))).fit(disp=0)
    model = train(frame, Spec("y", INPUTS), 0).model
    for column, expected in (("estimate", fit.params), ("std_error", fit.bse)):
        np.testing.assert_allclose(model.coefficients()[column], np.ravel(expected.T), rtol=1e-5)
    assert model.coefficients().index[0] == ("b", "intercept")
    chances = model.predict(frame).filter(like="probability of")
    np.testing.assert_allclose(chances, fit.predict(), atol=1e-6)


@pytest.mark.parametrize("scaling", SCALERS)
@pytest.mark.parametrize("classes", [0, 2, 3])
def test_a_penalty_is_scikit_learns_on_the_scaled_terms(classes, scaling):
    frame = houses(classes=classes)
    model = train(frame, Spec("y", INPUTS, lam=8, scaling=scaling), 0).model
    X, found = SCALERS[scaling](matrix(frame).to_numpy()), model.predict(frame)
    if classes:
        fit = LogisticRegression(C=1 / 8, solver="newton-cholesky", tol=1e-12).fit(X, frame["y"])
        np.testing.assert_allclose(found.iloc[:, -2], fit.predict_proba(X)[:, -1], atol=1e-6)
    else:
        np.testing.assert_allclose(found["prediction"], Ridge(8).fit(X, frame["y"]).predict(X))
    assert model.coefficients().drop(columns="estimate").isna().all(axis=None)
    assert "penalty" in model.withheld


def test_unscaled_powers_are_the_textbooks():
    frame = houses()
    run = train(frame, Spec("y", ("age",), degree=3, lam=50, scaling="none"), 0)
    ridge = Ridge(50, solver="svd").fit(np.vander(frame["age"], 4, True)[:, 1:], frame["y"])
    assert list(estimates(run).values()) == pytest.approx([ridge.intercept_, *ridge.coef_])


def rational_fit(x, y, degree):
    """The normal equations, solved with no rounding at all."""
    powers = np.array([[Fraction(value) ** p for p in range(degree + 1)] for value in x])
    system = powers.T @ np.column_stack([powers, [Fraction(value) for value in y]])
    for pivot in range(degree + 1):
        row = system[pivot] / system[pivot, pivot]
        system -= np.outer(system[:, pivot], row)
        system[pivot] = row
    return system[:, -1].astype(float), (powers @ system[:, -1]).astype(float)


@pytest.mark.parametrize(
    ("x", "degree"),
    [
        (np.linspace(-9, -3, 49), 10),
        (np.arange(1980.0, 2025), 10),
        (1.7e9 + 3_600 * np.arange(40.0), 6),
        (np.geomspace(1, 1_000, 40).round(2), 8),
    ],
    ids=["off centre", "years", "timestamps", "skewed"],
)
def test_ill_conditioned_polynomials_match_exact_arithmetic(x, degree):
    y = np.sin(np.arange(len(x)) / 7) + np.random.default_rng(0).normal(0, 0.1, len(x))
    coefficients, fitted = rational_fit(x, y, degree)
    run = train(xy(x, y), Spec("y", ("x",), degree), 0)
    np.testing.assert_allclose(list(estimates(run).values()), coefficients, rtol=1e-7)
    np.testing.assert_allclose(run.model.predict(xy(x, y))["prediction"], fitted, atol=1e-8)


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_scores_match_scikit_learn_on_both_sides(classes):
    frame = houses(classes=classes)
    run = train(frame, Spec("y", INPUTS))
    for side, rows in (("train", run.dataset.train), ("holdout", run.dataset.holdout)):
        y, found = frame["y"].iloc[rows], run.model.predict(frame.iloc[rows])
        if classes:
            p = found["probability"] if classes == 2 else found.filter(like="probability of")
            expected = {
                "log_loss": metrics.log_loss(y, p),
                "accuracy": metrics.accuracy_score(y, found["prediction"]),
                "auc": metrics.roc_auc_score(y, p, multi_class="ovr"),
            }
        else:
            expected = {
                "rmse": metrics.root_mean_squared_error(y, found["prediction"]),
                "mae": metrics.mean_absolute_error(y, found["prediction"]),
                "r2": metrics.r2_score(y, found["prediction"]),
            }
        assert run.scores.loc[side].to_dict() == pytest.approx(expected)


def test_a_chosen_baseline_is_compared_against():
    usual = estimates(train(houses(), Spec("y", INPUTS), 0))
    chosen = estimates(train(houses(), Spec("y", INPUTS, baselines=(("town", "West"),)), 0))
    assert chosen["town=east"] == pytest.approx(-usual["town=west"])
    with pytest.raises(UserError, match="no level “south”"):
        train(houses(), Spec("y", INPUTS, baselines=(("town", "south"),)))


def test_only_redundant_terms_lose_their_standard_errors():
    frame = houses().assign(months=lambda f: 12 * f["age"])
    found = train(frame, Spec("y", ("size", "age", "months")), 0).model.coefficients()
    assert found.loc[["age", "months"], "std_error"].isna().all()
    expected = smf.ols("y ~ size + age", frame).fit().bse["size"]
    assert found.loc["size", "std_error"] == pytest.approx(expected)


@pytest.mark.parametrize("classes", [0, 2])
def test_converged_descent_gives_the_exact_table(classes):
    exact, walked = (
        train(houses(classes=classes), Spec("y", INPUTS, scaling="mean", solver=solver))
        for solver in (None, Descent())
    )
    assert walked.status == "converged"
    np.testing.assert_allclose(walked.model.coefficients(), exact.model.coefficients(), atol=1e-3)


@pytest.mark.parametrize("classes", [0, 2])
def test_history_is_the_textbook_loop_without_its_penalty(classes):
    frame = houses(classes=classes)
    run = train(frame, Spec("y", INPUTS, lam=20, solver=Descent(0.3, 25)))
    rows, X = run.dataset.train, matrix(frame).to_numpy()
    X = (X - X[rows].mean(axis=0)) / X[rows].std(axis=0)
    y, w, b = (frame["y"] == "b" if classes else frame["y"]).to_numpy(float), np.zeros(4), 0.0
    for epoch in range(26):
        f = 1 / (1 + np.exp(-(X @ w + b))) if classes else X @ w + b
        loss = -np.log(np.where(y, f, 1 - f)) if classes else (f - y) ** 2 / 2
        expected = [epoch, loss[rows].mean(), loss[run.dataset.holdout].mean()]
        assert run.history.iloc[epoch].tolist() == pytest.approx(expected, rel=1e-10)
        error = (f - y)[rows]
        w, b = w - 0.3 * (error @ X[rows] + 20 * w) / len(rows), b - 0.3 * error.mean()


def test_unfinished_descent_says_so_and_withholds_p_values():
    run = train(houses(), Spec("y", INPUTS, solver=Descent(0.01, 5)))
    assert run.status == "unfinished"
    assert "needs more steps" in said(run, "warning")
    assert run.model.coefficients()["p_value"].isna().all()


@settings(derandomize=True, database=None, deadline=None, max_examples=25)
@given(st.integers(-30, 30), st.integers(-30, 30), st.integers(1, 3), st.sampled_from([0, 3]))
def test_units_and_row_order_change_no_prediction(x_power, y_power, degree, lam):
    frame, spec = houses(60), Spec("y", INPUTS, degree, lam)
    other = frame.assign(age=(frame["age"] + 1e4) * 10.0**x_power, y=frame["y"] * 10.0**y_power)
    expected = train(frame, spec, 0).model.predict(frame).drop(columns="note")
    found = train(other[::-1], spec, 0).model.predict(other).drop(columns="note")
    np.testing.assert_allclose(found / 10.0**y_power, expected, rtol=1e-8)
