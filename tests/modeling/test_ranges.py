import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from made_up_frames import INPUTS, houses, xy

from benchmarks.coverage import Case, coverage
from fitsheet import Spec, train


@pytest.mark.parametrize("m", [15, 200, 6_000])
def test_even_errors_get_the_classical_interval_and_band(m):
    frame, new = houses(m), houses(20, seed=1)
    run = train(frame, Spec("y", INPUTS), 0)
    expected = smf.ols("y ~ size + age + town", frame).fit().get_prediction(new).summary_frame()
    found = run.model.predict(new)[["prediction", "low", "high"]]
    np.testing.assert_allclose(found, expected[["mean", "obs_ci_lower", "obs_ci_upper"]])
    X = run.model.design.apply(train(new, Spec("y", INPUTS), 0).dataset.values, np.arange(20))
    np.testing.assert_allclose(
        run.model.covariance.band(X)[:, 0], expected.eval("mean_ci_upper - mean")
    )


def test_even_errors_are_seldom_taken_for_uneven():
    models = [model for model, _ in Case("even", 100).fits(150, seed=0)]
    assert np.mean([len(model.ranges.knots) > 1 for model in models]) < 0.05


@pytest.mark.parametrize(
    "case",
    [
        Case("even", 60, degree=5, lam=1),
        Case("even", 60, inputs=20, lam=30),
        Case("heavy-tailed", 1_000),
        Case("log-normal", 100),
        Case("growing", 200),
        Case("fast-growing", 300),
        Case("shrinking", 200),
    ],
    ids=str,
)
def test_ranges_cover_new_rows_in_all_and_in_every_fifth(case):
    covered, fifths = coverage(case.fits(40, seed=0))
    assert 0.93 <= covered <= 0.97
    assert fifths.min() >= 0.9


def test_a_penalty_with_more_terms_than_rows_gives_ranges_that_are_not_too_wide():
    assert 0.9 < coverage(Case("even", 30, inputs=40, lam=1).fits(60, seed=0))[0] < 0.975


def test_a_line_through_two_rows_has_no_range():
    frame = xy([1, 2, 4], [1.0, 3, 4])
    found = train(frame, Spec("y", ("x",)), [2]).model.predict(frame)
    assert found["prediction"].tolist() == pytest.approx([1, 3, 7])
    assert found[["low", "high"]].isna().all(axis=None)


@pytest.mark.parametrize("split", [{"latest": "day"}, {"groups": "shop"}])
def test_ranges_widen_for_later_dates_and_new_groups(split):
    """Each shop trades for ten days and has a level of its own, which is no help for the next."""
    inside = []
    for seed in range(30):
        rng = np.random.default_rng(seed)
        day, x = np.arange(400), rng.normal(size=400)
        y = x + rng.normal(0, 2, 40)[day // 10] + rng.normal(size=400)
        frame = pd.DataFrame({"day": day, "x": x, "shop": pd.Categorical(day // 10), "y": y})
        run = train(frame, Spec("y", ("x", "shop")), seed=seed, **split)
        held = frame.iloc[run.dataset.holdout]
        found = run.model.predict(held)
        inside.append(held["y"].between(found["low"], found["high"]).mean())
    assert 0.92 < np.mean(inside) < 0.97  # ranges from the training errors alone hold under 60%
