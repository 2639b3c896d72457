"""Best fit and Predict, for a series."""

from datetime import datetime

import numpy as np
import pandas as pd
import pytest
from made_up_series import monthly, promotions, shops, transactions
from visitor import NASTY, Visitor, trace

from fitsheet import best_fit


def opened(rows):
    return Visitor().upload(rows).go("best")


def test_best_fit_opens_on_the_forecast_and_the_slider_moves_it():
    visitor = opened(monthly())
    assert "over the 12 months to December 2024" in visitor.text
    visitor.set("ahead", 24)
    drawn = trace(visitor.figures[0]["charts"][0], "Forecast")["y"]
    assert drawn == pytest.approx(
        best_fit(monthly(), "Sales").forecast(24)["prediction"].to_numpy()
    )
    assert len(visitor.app.dataframe[0].value) == 24
    assert "Using the forecast" in visitor.go("predict").text


def test_transactions_can_be_taken_as_an_ordinary_table_and_back():
    visitor = opened(transactions()[::10])
    assert "added up by month" in visitor.text
    assert "should total" not in visitor.press("Predict each row").text
    assert "should total" in visitor.press("Forecast it instead").text


def test_each_series_and_each_tab_can_be_shown():
    visitor = opened(shops().replace({"North": NASTY})[["Month", "Shop", "Sales"]])
    assert "for “East”" in visitor.set("shown_series", "East").text
    for tab in ("Trend and season", "Earlier forecasts", "How the rows were read"):
        assert not visitor.open("forecast-tabs", tab).errors
    assert "They are added up" in visitor.press("Forecast the total").text


def test_an_input_can_be_dropped():
    visitor = opened(promotions()[0]).open("forecast-tabs", "How the rows were read")
    assert "“Price” higher" in visitor.text
    assert "“Price” higher" not in visitor.set("drivers", ["Promotion"]).text


def test_predict_takes_a_time_of_day_for_an_hourly_series():
    hours = pd.date_range("2024-01-01", periods=120, freq="h")
    rows = pd.DataFrame({"When": hours, "Calls": 500 + 10 * hours.hour})
    visitor = opened(rows).go("predict").set("value When", datetime(2024, 1, 6, 15))
    assert "Calls: 650" in visitor.text
    curve = visitor.figures[-1]["charts"][-1]["data"][1]["y"]
    assert np.allclose(curve, 500 + 10 * (np.arange(15 - 36, 15 + 37) % 24), atol=0.1)


def test_too_short_a_history_leaves_a_way_on():
    visitor = opened(monthly(5))
    assert "too short to forecast" in visitor.errors
    assert not visitor.press("Predict each row").errors
