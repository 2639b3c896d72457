import numpy as np
import pandas as pd
import pytest
from made_up_frames import INPUTS, houses, said, xy
from sklearn.compose import make_column_transformer
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.metrics import log_loss, root_mean_squared_error
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, PolynomialFeatures, StandardScaler
from statsmodels.api import OLS

from benchmarks import degrees
from fitsheet import Spec, compare, train
from fitsheet.evaluate.folds import make_folds


def pipeline(degree, lam, classes, scaler):
    powers = PolynomialFeatures(degree, include_bias=False)
    levels = OneHotEncoder(drop="first", sparse_output=False)
    columns = make_column_transformer(("passthrough", ["size", "age"]), (levels, ["town"]))
    bent = make_pipeline(StandardScaler(), powers)
    terms = make_column_transformer((bent, [0, 1]), remainder="passthrough")
    fill = IterativeImputer(LinearRegression())
    logistic = LogisticRegression(C=1 / lam if lam else np.inf, solver="newton-cholesky", tol=1e-10)
    return make_pipeline(columns, fill, terms, scaler(), logistic if classes else Ridge(lam))


@pytest.mark.parametrize(
    ("classes", "scaling", "scaler"),
    [
        (0, "zscore", StandardScaler),
        (0, "minmax", MinMaxScaler),
        (2, "zscore", StandardScaler),
        (3, "zscore", StandardScaler),
    ],
)
def test_errors_equal_a_pipeline_refitted_in_each_fold(classes, scaling, scaler):
    frame = houses(300, classes, blanks=True)
    study = compare(frame, Spec("y", INPUTS, scaling=scaling), [1, 3], [0, 5], folds=3)
    X, y, rows = frame.fillna({"town": "~"}), frame["y"].to_numpy(), study.dataset.train
    error = log_loss if classes else root_mean_squared_error
    folds = make_folds(study.dataset, 3)
    tested = np.concatenate([fold.test for fold in folds])
    assert sorted(tested) == list(rows)
    for found in study.errors.itertuples():

        def predict(train_rows, test_rows, at=found):
            fit = pipeline(at.degree, at.lam, classes, scaler).fit(
                X.iloc[train_rows], y[train_rows]
            )
            return (fit.predict_proba if classes else fit.predict)(X.iloc[test_rows])

        parts = [predict(fold.train, fold.test) for fold in folds]
        each = [error(y[fold.test], part) for fold, part in zip(folds, parts, strict=True)]
        expected = error(y[tested], np.concatenate(parts)), min(each), max(each)
        assert (found.cv_error, found.cv_low, found.cv_high) == pytest.approx(expected, rel=1e-5)
        assert found.train_error == pytest.approx(error(y[rows], predict(rows, rows)), rel=1e-5)


@pytest.mark.parametrize("scaling", ["zscore", "none"])
def test_few_rows_are_left_out_one_at_a_time(scaling):
    frame = houses(25)
    study = compare(frame, Spec("y", ("age",), scaling=scaling), [1, 2, 3], [0], holdout=0)
    for found in study.errors.itertuples():
        fit = OLS(frame["y"], np.vander(frame["age"], found.degree + 1)).fit()
        assert found.cv_error == pytest.approx(np.sqrt(fit.get_influence().ess_press / 25))
    assert study.guess_error == pytest.approx(frame["y"].std(ddof=0) * 25 / 24)


@pytest.mark.parametrize("log_target", [False, True])
def test_the_grid_agrees_with_single_fits_up_to_high_degrees(log_target):
    frame, spec = houses(), Spec("y", ("size",), log_target=log_target)
    study = compare(frame, spec, [2, 9, 12, 16], [0, 0.01], folds=2)
    for found in study.errors.itertuples():
        single = Spec("y", ("size",), found.degree, found.lam, log_target=log_target)
        squares = []
        for fold in make_folds(study.dataset, 2):
            run = train(frame, single, fold.test, leave_out=study.dataset.holdout)
            squares.append(run.scores.loc["holdout", "rmse"] ** 2)
        assert found.cv_error == pytest.approx(np.sqrt(np.mean(squares)), rel=1e-4)
        assert found.train_error == pytest.approx(train(frame, single).scores.iloc[0, 0])


@pytest.mark.parametrize("degree", [1, 2, 3])
@pytest.mark.parametrize("noise", [0, 0.1])
def test_the_true_degree_is_recommended(degree, noise):
    x = np.linspace(-2, 2, 200)
    y = x**degree + x + np.random.default_rng(0).normal(0, noise, 200)
    study = compare(xy(x, y), Spec("y", ("x",)))
    assert (study.best.degree, study.best.lam, study.beats_guessing) == (degree, 0, True)


def test_recommendations_are_near_the_best_degree_in_simulation():
    regrets = np.array([degrees.regrets(t, False)[0] for t in degrees.trials(60, False, 3)])
    assert np.mean(regrets <= 1.1) >= 0.9
    assert np.median(regrets) < 1.01


def test_noise_seldom_beats_guessing():
    assert degrees.false_claims(60, classes=False, seed=3) <= 0.05


@pytest.mark.parametrize("dose", [np.arange(6), np.arange(12), 2.0 ** np.arange(6)])
def test_a_small_clean_calibration_beats_guessing(dose):
    y = 3 * dose + np.random.default_rng(0).normal(0, 0.2, len(dose))
    assert compare(xy(dose, y), Spec("y"), holdout=0).beats_guessing


def test_a_separated_fit_is_never_recommended():
    study = compare(xy(np.arange(40.0), np.arange(40) > 19), Spec("y", ("x",)), [1, 2])
    assert study.best.lam > 0
    assert study.run.status == "converged"


@pytest.mark.parametrize(
    ("frame", "spec", "reason"),
    [
        (houses(), Spec("y", ("town",)), "would add nothing"),
        (houses(40), Spec("y", ("size", "age")), "a fold has only"),
        (houses(60).eval("age = age + 1970"), Spec("y", ("age",), scaling="none"), "without scal"),
    ],
)
def test_a_default_grid_is_trimmed_with_the_reason(frame, spec, reason):
    study = compare(frame, spec)
    assert f"Degrees stop at {study.degrees[-1]}" in said(study)
    assert reason in said(study)
    assert pd.notna(study.errors).all(axis=None)


def test_a_forecast_takes_a_curve_only_on_clear_evidence():
    def degree(seed, bend):
        rng = np.random.default_rng(seed)
        day, heat = np.arange(300), rng.uniform(-1, 1, 300)
        drift = np.cumsum(rng.normal(0, 0.25, 300))  # wanders, so that curves in time fit by luck
        y = 0.02 * day + 2 * heat + bend * heat**2 + drift + rng.normal(size=300)
        frame = pd.DataFrame({"day": day, "heat": heat, "y": y})
        return compare(frame, Spec("y", ("day", "heat")), latest="day").best.degree

    assert sum(degree(seed, bend=0) == 1 for seed in range(20)) >= 16
    assert sum(degree(seed, bend=12) > 1 for seed in range(20)) >= 16


def test_default_degrees_stop_where_terms_outnumber_a_rare_class():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(1_000, 4))).add_prefix("x")
    study = compare(frame.assign(y=np.arange(1_000) < 40), Spec("y", tuple(frame)), holdout=0)
    assert study.degrees == (1, 2, 3)  # degree 4 of 4 inputs has C(8, 4) − 1 = 69 terms
    assert "only 40 rows" in str(study.notes[0])
