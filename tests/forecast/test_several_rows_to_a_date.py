"""Transactions, several series, and ordinary tables that merely have a date."""

import numpy as np
import pandas as pd
import pytest
from made_up_series import monthly, shops, transactions

from fitsheet import UserError, best_fit


def answered(analysis, label):
    asked = (answer for note in analysis.notes for answer in note.answers)
    answer = next(answer for answer in asked if answer.label == label)
    return analysis.but(**{answer.option: answer.value})


def test_transactions_are_added_up_by_whole_months():
    rows = transactions()
    analysis = best_fit(rows, "Amount")
    totals = rows.resample("MS", on="Date")["Amount"].sum()[1:-1].reset_index()
    pd.testing.assert_frame_equal(analysis.forecast(6), best_fit(totals, "Amount").forecast(6))
    assert analysis.forecast(1)["Date"][0] == pd.Timestamp("2023-10-01")
    assert answered(analysis, "Average them").forecast(1)["prediction"][0] == pytest.approx(
        60, abs=3
    )
    assert not answered(analysis, "Predict each row from the other columns").is_series


def test_transactions_by_week_and_product():
    found = best_fit(transactions(), "Amount", period="week", series_by=["Product"]).forecast(4)
    assert found["Product"].tolist() == ["cake"] * 4 + ["tea"] * 4
    assert np.allclose(found["prediction"], 7 * 5 * 60, rtol=0.08)


def test_each_shop_gets_the_forecast_that_it_would_alone():
    rows = shops()
    analysis = best_fit(rows.sample(frac=1, random_state=0), "Sales")
    found = analysis.forecast(6)
    for name, own in rows.groupby("Shop"):
        alone = best_fit(own.drop(columns="Shop"), "Sales").forecast(6)
        assert np.allclose(found.loc[found["Shop"] == name, "prediction"], alone["prediction"])
    total = best_fit(rows.groupby("Month", as_index=False)["Sales"].sum(), "Sales").forecast(6)
    pd.testing.assert_frame_equal(answered(analysis, "Forecast the total").forecast(6), total)


def test_a_shop_that_is_a_month_late_does_not_lower_the_total():
    rows = shops()
    late = rows.drop(rows.index[rows["Shop"] == "North"][-1])
    whole, found = (best_fit(each, "Sales", separate=False).forecast(12) for each in (rows, late))
    assert found["Month"].equals(whole["Month"])
    assert found["prediction"].sum() == pytest.approx(whole["prediction"].sum(), rel=0.01)


def test_closed_and_new_shops_are_named_and_not_forecast():
    more = [monthly()[:30].assign(Shop="Closed"), monthly()[-3:].assign(Shop="New")]
    analysis = best_fit(pd.concat([shops(), *more], ignore_index=True), "Sales")
    assert set(analysis.forecast(1)["Shop"]) == {"East", "North", "South"}
    warnings = " ".join(note.text for note in analysis.notes if note.level == "warning")
    assert "“New”" in warnings
    assert "“Closed”" in warnings


def test_days_gathered_into_months_leave_out_the_unfinished_one():
    days = pd.date_range("2021-01-01", "2023-06-10")
    rows = pd.DataFrame({"Date": days, "Sales": np.random.default_rng(0).normal(100, 1, len(days))})
    found = best_fit(rows.drop(range(400, 410)), "Sales", period="month").forecast(2)
    assert found["Date"][0] == pd.Timestamp("2023-06-01")
    assert found["prediction"].tolist() == pytest.approx([3000, 3100], rel=0.02)


@pytest.mark.parametrize("period", ["hour", "day", "week", "month", "quarter", "year"])
def test_a_period_that_the_rows_cannot_be_gathered_by_is_said(period):
    weeks = pd.date_range("2015-01-05", periods=400, freq="7D")
    rows = pd.DataFrame({"Week": weeks, "Sales": np.random.default_rng(0).poisson(99, 400)})
    said = f"The rows cannot be gathered by {period}, so the forecast is by week."
    warnings = [
        n.text for n in best_fit(rows, "Sales", period=period).notes if n.level == "warning"
    ]
    assert warnings == [said] * (period in ("hour", "day", "month"))


def ordinary_tables():
    rng, rows = np.random.default_rng(0), 300
    size, noise = rng.normal(100, 20, rows), rng.normal(0, 5, rows)
    scattered = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 400, rows), "D")
    daily = pd.date_range("2020-01-01", periods=rows)
    weather = dict(zip(["warmth", "wind", "rain"], rng.normal(size=(3, rows)), strict=True))
    rentals = 99 + np.arange(rows) / 9 + 9 * weather["warmth"] - 6 * weather["rain"] + noise
    return {
        "house sales": {"sold": scattered, "size": size, "price": 2 * size + noise},
        "one sale a day": {"sold": daily, "size": size, "price": 2 * size + noise},
        "claims": {"made": scattered, "age": size, "amount": size + 4 * noise},
        "survey": {"Timestamp": scattered, "hours": size, "happy": rng.integers(1, 6, rows)},
        "cars": {"year": rng.integers(1990, 2020, rows), "weight": size, "mpg": noise - size},
        "rentals": {"day": daily, **weather, "rentals": rentals},
    }


@pytest.mark.parametrize("name", ordinary_tables())
def test_a_table_that_merely_has_a_date_stays_ordinary(name):
    frame = pd.DataFrame(ordinary_tables()[name])
    assert not best_fit(frame, frame.columns[-1]).is_series


def test_an_ordinary_table_is_forecast_only_when_asked():
    analysis = best_fit(pd.DataFrame(ordinary_tables()["house sales"]), "price")
    with pytest.raises(UserError, match="not a series"):
        analysis.forecast(3)
    found = answered(analysis, "Forecast it instead").forecast(1)
    assert found["prediction"][0] == pytest.approx(200, rel=0.1)  # prices are averaged, not added


def test_other_measures_beside_the_target_leave_it_a_series():
    rows, rng = monthly(), np.random.default_rng(0)
    rows = rows.assign(
        Cost=rows["Sales"] * rng.normal(0.6, 0.005, 60),
        Units=(rows["Sales"] / 7).round(),
        Profit=lambda rows: rows["Sales"] - rows["Cost"],
        Name=rows["Month"].dt.month_name(),
    )
    assert best_fit(rows, "Sales").is_series
