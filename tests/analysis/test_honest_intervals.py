"""Intervals allow for what the rows show, and are the classical ones otherwise."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from benchmarks import honesty
from fitsheet import Spec, UserError, best_fit, load_model, train
from fitsheet.model.baselines import against


def made(make, seed=0, effect=0):
    return make(np.random.default_rng(seed), effect)


def robust(frame, **choices):
    return train(frame, Spec("y", errors="robust", **choices), holdout=0).model


@pytest.mark.parametrize("case", honesty.CASES, ids=lambda case: case.make.__name__)
def test_an_unrelated_input_is_seldom_significant(case):
    models = (robust(made(case.make, seed)) for seed in range(1_000, 1_060))
    p = np.array([model.coefficients()["p_value"].filter(regex="^x").iloc[0] for model in models])
    assert np.mean(p < 0.05) <= 0.12


def test_filling_leaves_the_slopes_unbiased_by_default():
    runs = (train(made(honesty.blanks, seed), Spec("y"), 0) for seed in range(40))
    slopes = pd.DataFrame([run.model.coefficients()["estimate"] for run in runs]).mean()
    assert slopes["income"] == pytest.approx(3, abs=0.06)
    assert slopes["x"] == pytest.approx(0, abs=0.7)  # the mean would give about 12


def test_two_blanks_in_one_row_invent_no_effect():
    rng = np.random.default_rng(0)
    x, *own = rng.normal(size=(4, 20_000))
    a, b = x + own[0], x + own[0] + own[1]
    frame = pd.DataFrame({"a": a, "b": b, "x": x, "y": 2 * a + b + own[2]})
    frame[["a", "b"]] = frame[["a", "b"]].mask(rng.random((len(x), 2)) < 0.4)
    found = train(frame, Spec("y"), 0).model.coefficients()["estimate"]
    assert found[["a", "b", "x"]].tolist() == pytest.approx([2, 1, 0], abs=0.06)


def test_a_blank_counts_where_it_tells_something():
    frame = made(honesty.blanks)
    assert "income is blank" not in best_fit(frame, "y").effects().index
    frame["y"] += 40 * frame["income"].isna()
    found = train(frame, Spec("y"), 0).model.coefficients().loc["income is blank"]
    assert found["estimate"] == pytest.approx(40, abs=3 * found["std_error"])


def test_even_independent_errors_keep_the_classical_figures():
    frames = [made(honesty.plain, seed, 1) for seed in range(60)]
    kept = [frame for frame in frames if not robust(frame).covariance.remark]
    assert len(kept) >= 55
    expected = smf.ols("y ~ x + other", kept[0]).fit()
    assert robust(kept[0]).coefficients()["p_value"].tolist() == pytest.approx(
        expected.pvalues.tolist()
    )


def test_uneven_noise_gets_the_errors_of_hc2_and_train_only_on_request():
    frame = made(honesty.growing_noise)
    referee, model = smf.ols("y ~ x + other", frame), robust(frame)
    assert model.covariance.remark.endswith("allow for uneven noise.")
    assert model.coefficients()["std_error"].tolist() == pytest.approx(
        referee.fit(cov_type="HC2").bse.tolist()
    )
    classical = train(frame, Spec("y"), 0).model.coefficients()["std_error"]
    assert classical.tolist() == pytest.approx(referee.fit().bse.tolist())
    with pytest.raises(UserError, match="standard errors"):
        Spec("y", errors="HC3")


@pytest.mark.parametrize("classes", [False, True])
def test_groups_get_about_the_clustered_errors(classes):
    frame = made(honesty.repeated_customers)
    frame["y"] = (frame["y"] > 0).astype(int) if classes else frame["y"]
    referee = (smf.logit if classes else smf.ols)("y ~ x + items", frame)
    expected = referee.fit(cov_type="cluster", cov_kwds={"groups": frame["who"]}).bse
    model = robust(frame)
    assert "repeated rows for each “who”" in model.covariance.remark
    assert model.coefficients()["std_error"].tolist() == pytest.approx(expected.tolist(), rel=0.12)


def test_three_classes_allow_for_groups_too():
    frame = made(honesty.repeated_customers).assign(y=lambda f: pd.qcut(f["y"], 3, [*"abc"]))
    classical = train(frame, Spec("y"), 0).model.coefficients()["std_error"]
    assert (robust(frame).coefficients()["std_error"] / classical)["c", "x"] > 1.5


def test_two_series_that_only_share_a_trend_are_not_related():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(np.arange(120)[:, None] / 20 + rng.normal(size=(120, 2)), columns=[*"xy"])
    assert smf.ols("y ~ x", frame).fit().pvalues["x"] < 1e-9
    assert robust(frame).coefficients()["p_value"]["x"] > 0.05


def test_a_sheet_sorted_by_its_target_is_not_in_time_order():
    assert not robust(
        made(honesty.plain, effect=1).sort_values("y", ignore_index=True)
    ).covariance.remark


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (honesty.unequal_groups, "uneven noise"),
        (honesty.repeated_customers, "repeated rows for each “who”"),
        (honesty.random_walks, "time order"),
        (honesty.blanks, "filled blanks"),
    ],
)
def test_the_best_fit_says_what_it_allows_for_and_a_file_keeps_it(make, reason):
    frame = made(make, seed=1, effect=3)
    assert reason in " ".join(map(str, best_fit(frame, "y", series=False).notes))
    model = robust(frame)
    pd.testing.assert_frame_equal(load_model(model.to_json()).coefficients(), model.coefficients())


def test_a_series_still_tells_whether_another_column_matters():
    found = best_fit(made(honesty.trending_series, effect=0.6), "y").effects()
    assert found.loc["x", "p_value"] < 0.05


def test_another_baseline_changes_the_table_and_not_the_model():
    frame = made(honesty.plain, effect=1).assign(town=lambda f: pd.qcut(f["other"], 3, [*"abc"]))
    expected = train(frame, Spec("y", baselines=(("town", "c"),))).model.coefficients()
    found = against(train(frame, Spec("y")).model, {"town": "c"}).coefficients()
    pd.testing.assert_frame_equal(found, expected)
    penalised = train(frame, Spec("y", lam=30)).model
    moved = against(penalised, {"town": "c"}).predict(frame)
    pd.testing.assert_frame_equal(moved, penalised.predict(frame))
