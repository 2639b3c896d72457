"""What the pages draw and print, against statsmodels and scikit-learn on the same rows."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from sklearn import metrics
from visitor import Visitor, shop, trace

from fitsheet import Spec, train


def sides(frame, spec):
    """The training and held-out rows of the pages' default split."""
    dataset = train(frame, spec).dataset
    return frame.iloc[dataset.train], frame.iloc[dataset.holdout]


def test_the_curve_band_scores_and_coefficients_are_those_of_statsmodels():
    frame = shop()[["spend", "sales"]]
    training, held = sides(frame, Spec("sales"))
    referee = smf.ols("sales ~ spend + I(spend**2)", training).fit()
    visitor = Visitor().upload(frame).go("polynomial").open("polynomial-tabs", "Coefficients")
    chart = visitor.figures[0]["charts"][0]
    curve = trace(chart, "Exact fit")
    expected = referee.get_prediction(pd.DataFrame({"spend": curve["x"]})).summary_frame()
    np.testing.assert_allclose(curve["y"], expected["mean"])
    np.testing.assert_allclose(
        chart["data"][0]["y"], np.r_[expected["mean_ci_upper"], expected["mean_ci_lower"][::-1]]
    )
    miss = metrics.root_mean_squared_error(held["sales"], referee.predict(held))
    guess = np.sqrt(((held["sales"] - training["sales"].mean()) ** 2).mean())
    assert f"misses “sales” by {miss:.3g} " in visitor.text
    assert f"Guessing the average {guess:.3g} " in visitor.text
    table = visitor.app.dataframe[0].value.replace("−", "-", regex=True)
    np.testing.assert_allclose(table["Coefficient"].astype(float), referee.params, rtol=1e-4)
    np.testing.assert_allclose(table["Standard error"].astype(float), referee.bse, rtol=5e-3)


def test_points_are_adjusted_for_the_other_inputs_and_effects_are_in_own_units():
    frame = shop()[["spend", "staff", "sales"]]
    training, _ = sides(frame, Spec("sales"))
    referee = smf.ols("sales ~ spend + staff", training).fit()
    visitor = Visitor().upload(frame).go("linear")
    partial = training["sales"] - referee.params["staff"] * (
        training["staff"] - round(training["staff"].mean())  # a typical count is a whole one
    )
    np.testing.assert_allclose(trace(visitor.figures[0]["charts"][0], "Training")["y"], partial)
    assert f"staff +1 +{round(referee.params['staff'], 1):g} " in visitor.text
    pulling = visitor.open("linear-tabs", "Where it misses").app.dataframe[1].value
    cooks = referee.get_influence().cooks_distance[0]
    assert int(pulling["Row"][0]) == training.index[cooks.argmax()] + 2  # the heading is row 1
    assert float(pulling["Pull"][0]) == pytest.approx(cooks.max(), rel=1e-3)
    assert "The misses bend" in visitor.text


def test_the_film_holds_the_textbook_steps():
    frame = shop()[["spend", "sales"]]
    training, _ = sides(frame, Spec("sales"))
    visitor = Visitor().upload(frame).go("linear").set("alpha", "0.1").set("epochs", "10")
    figure = visitor.figures[0]
    film, grid = figure["film"], figure["film"]["traces"][0]["x"]
    frames = film["centre"] + film["unit"] * film["values"].reshape(11, -1)
    mean, sigma, y = training["spend"].mean(), training["spend"].std(ddof=0), training["sales"]
    x, w, b = (training["spend"] - mean) / sigma, 0.0, 0.0
    for step in range(11):
        errors = w * x + b - y
        assert trace(figure["charts"][1], "Training")["y"][step] == pytest.approx(
            (errors**2).mean() / 2
        )
        np.testing.assert_allclose(frames[step], w * (grid - mean) / sigma + b, atol=film["unit"])
        w, b = w - 0.1 * (errors * x).mean(), b - 0.1 * errors.mean()


def test_the_sigmoid_accuracy_and_odds_ratio_are_those_of_statsmodels():
    frame = shop(300)[["spend", "big"]]
    training, held = (
        side.assign(y=(side["big"] == "pass") * 1) for side in sides(frame, Spec("big"))
    )
    referee = smf.logit("y ~ spend", training).fit(disp=0)
    visitor = (
        Visitor()
        .upload(frame)
        .go("logistic")
        .set("threshold", 0.3)
        .open("logistic-tabs", "What matters")
    )
    curve = trace(visitor.figures[0]["charts"][0], "Exact fit")
    np.testing.assert_allclose(
        curve["y"], referee.predict(pd.DataFrame({"spend": curve["x"]})), atol=1e-7
    )
    right = metrics.accuracy_score(held["y"], referee.predict(held) >= 0.3)
    assert f"right {right:.0%} of the time" in visitor.text
    assert f"log loss {metrics.log_loss(held['y'], referee.predict(held)):.2f}" in visitor.text
    assert f"{np.expm1(referee.params['spend']):.0%} higher odds of “pass”" in visitor.text


def test_a_typed_prediction_and_its_range_are_those_of_statsmodels():
    rng = np.random.default_rng(2)
    frame = shop(60)[["spend", "region"]].assign(
        y=lambda f: 100 + 9 * f["spend"] + rng.normal(0, 5, 60)
    )
    visitor = Visitor().upload(frame).go("linear").press("Use this model").go("predict")
    next(box for box in visitor.app.number_input if box.label == "spend").set_value(7.0)
    next(box for box in visitor.app.selectbox if box.label == "region").set_value("west")
    expected = (
        smf.ols("y ~ spend + region", frame)
        .fit()
        .get_prediction(pd.DataFrame({"spend": [7], "region": ["west"]}))
    )
    low, high = expected.conf_int(obs=True)[0]
    assert (
        f"y: {expected.predicted_mean[0]:.0f} 95% of rows like this should fall between "
        f"{low:.0f} and {high:.0f}." in visitor.run().text
    )
