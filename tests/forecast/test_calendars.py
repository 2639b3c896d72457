"""Each way of dating a series is recognised, and carried on as pandas would."""

import numpy as np
import pandas as pd
import pytest
from made_up_series import monthly

from fitsheet import UserError, best_fit


def dated(dates):
    wobble = np.random.default_rng(0).normal(0, 1, len(dates))
    return pd.DataFrame({"When": dates, "Sales": 100 + 0.1 * np.arange(len(dates)) + wobble})


@pytest.mark.parametrize(
    "frequency",
    [
        "h",
        "30min",
        "D",
        "B",
        "2D",
        "W-SUN",
        "W-WED",
        "2W",
        "4W",
        "MS",
        "ME",
        "QS",
        "QE",
        "YS",
        "YE",
    ],
)
def test_the_next_dates_follow_the_calendar(frequency):
    dates = pd.date_range("1990-01-01", periods=66, freq=frequency)
    with_gaps = dated(dates[:60]).drop([7, 20, 21])
    assert best_fit(with_gaps, "Sales").forecast(6)["When"].tolist() == dates[60:].tolist()


def test_closed_hours_and_days_stay_closed():
    hours = pd.date_range("2024-01-01", periods=24 * 28, freq="h")
    hours = hours[(hours.hour >= 9) & (hours.hour < 13) & (hours.day_of_week < 6)]
    assert best_fit(dated(hours[:-9]), "Sales").forecast(9)["When"].tolist() == hours[-9:].tolist()


def test_a_week_dated_a_day_early_is_still_its_week():
    fridays = pd.Series(pd.date_range("2023-01-06", periods=41, freq="7D"))
    dates = fridays[:40] - pd.to_timedelta(fridays.index[:40].isin([13, 30]) * 1, "D")
    assert best_fit(dated(dates), "Sales").forecast(1)["When"][0] == fridays[40]


@pytest.mark.parametrize(
    "month", [lambda d: d.month, lambda d: d.strftime("%b"), lambda d: d.month_name()]
)
def test_year_and_month_in_two_columns_forecast_as_a_date_does(month):
    rows = monthly()
    parts = pd.DataFrame({"Year": rows["Month"].dt.year, "Month": month(rows["Month"].dt)})
    found = best_fit(parts.assign(Sales=rows["Sales"])[::-1], "Sales").forecast(12)
    assert found["Year"].tolist() == [2024] * 12
    assert found["Month"].tolist() == parts["Month"][:12].tolist()
    assert np.allclose(found["prediction"], best_fit(rows, "Sales").forecast(12)["prediction"])


def test_a_financial_year_keeps_its_months_in_order():
    rows = monthly()[3:51]
    dates = rows["Month"].dt
    financial = pd.DataFrame({"FY": dates.year - (dates.month < 4), "Month": dates.month})
    found = best_fit(financial.assign(Sales=rows["Sales"]), "Sales").forecast(12)
    assert found["Month"].tolist() == [*range(4, 13), 1, 2, 3]
    assert found["FY"].tolist() == [2023] * 12
    assert np.allclose(found["prediction"], best_fit(rows, "Sales").forecast(12)["prediction"])


def test_a_straight_line_by_year_goes_straight_on():
    found = best_fit(
        pd.DataFrame({"Year": range(2010, 2020), "Staff": range(10, 110, 10)}), "Staff"
    )
    assert found.forecast(3)["Year"].tolist() == [2020, 2021, 2022]
    assert found.forecast(3)["prediction"].tolist() == pytest.approx([110, 120, 130], abs=0.01)


@pytest.mark.parametrize("months", [3, 5])
def test_too_short_a_history_gets_a_plain_message(months):
    with pytest.raises(UserError, match=f"too short to forecast: it has {months} whole months"):
        best_fit(monthly(months), "Sales").forecast(3)


@pytest.mark.parametrize("periods", [0, -1, 2.5, 121])
def test_a_distance_out_of_reach_is_refused(periods):
    with pytest.raises(UserError, match="from 1 to 120 months"):
        best_fit(monthly(), "Sales").forecast(periods)


def test_a_mistyped_year_does_not_derail_the_forecast():
    rows = monthly()
    rows.loc[20, "Month"] = pd.Timestamp("2202-09-01")
    analysis = best_fit(rows, "Sales")
    assert analysis.forecast(1)["Month"][0] == pd.Timestamp("2024-01-01")
    assert any("far from the others: row 20" in note.text for note in analysis.notes)


def test_too_many_periods_are_refused(monkeypatch):
    monkeypatch.setenv("FITSHEET_LIMITS", "hosted")
    with pytest.raises(UserError, match="40,000 hours, too many to forecast"):
        best_fit(dated(pd.date_range("2020-01-01", periods=40_000, freq="h")), "Sales")
