"""Forecasts against the truth that made the rows."""

import re

import numpy as np
import pandas as pd
import pytest
from made_up_series import monthly, promotions

from fitsheet import best_fit
from fitsheet.analysis import forecasts


def said(analysis):
    return " ".join(map(str, analysis.notes))


def test_growth_and_season_are_found_and_said():
    analysis, truth = best_fit(monthly(), "Sales"), monthly(72, noise=0)["Sales"][60:].to_numpy()
    found = analysis.forecast(12)
    assert list(found) == ["Month", "prediction", "low", "high"]
    assert np.allclose(found["prediction"], truth, rtol=0.04)
    assert "growing about 4% a year" in analysis.verdict
    assert (
        27 <= int(re.search(r"December is (\d+)% above a normal month", analysis.verdict)[1]) <= 33
    )
    assert analysis.beats_guessing
    assert 0.015 * 1200 < analysis.error < 0.04 * 1200


def test_a_random_walks_range_widens_as_the_square_root():
    steps = np.random.default_rng(1).normal(0, 1, 400)
    rows = pd.DataFrame({"Day": pd.date_range("2020-01-01", periods=400), "Gap": steps.cumsum()})
    analysis = best_fit(rows, "Gap")
    width = analysis.forecast(25).eval("high - low")
    assert width.is_monotonic_increasing
    assert width[[0, 24]].tolist() == pytest.approx([3.92, 3.92 * 5], rel=0.25)
    assert not analysis.beats_guessing
    assert "better than repeating the last value" in analysis.verdict


def test_noise_is_no_better_than_the_average():
    analysis = best_fit(monthly().assign(Sales=np.random.default_rng(0).normal(99, 9, 60)), "Sales")
    assert not analysis.beats_guessing
    assert "no clear trend. It has no clear season." in analysis.verdict


def test_ranges_hold_most_of_what_follows():
    held = []
    for seed in range(12):
        rows = monthly(48, noise=0.06, seed=seed)
        found = best_fit(rows[:36], "Sales").forecast(12)
        held.append(rows["Sales"][36:].reset_index(drop=True).between(found["low"], found["high"]))
    assert 0.9 <= np.mean(held) < 1


def test_the_record_uses_only_the_rows_before_each_date():
    rows = monthly()
    trial = forecasts.record(best_fit(rows, "Sales")).trials[0]
    assert trial.actual.tolist() == rows["Sales"][48:].tolist()
    assert np.allclose(trial.figures[0], best_fit(rows[:48], "Sales").forecast(12)["prediction"])
    assert trial.guesses["year"].tolist() == rows["Sales"][36:48].tolist()


def test_a_long_historys_record_knows_nothing_of_later_rows():
    noise = np.random.default_rng(0).normal(0, 1, 1500)
    calm = pd.DataFrame({"Day": pd.date_range("2020-01-01", periods=1500), "Gap": noise})
    drifting = calm.assign(Gap=np.r_[noise[:-20], 9 * noise[-20:].cumsum()])
    one, other = (forecasts.record(best_fit(rows, "Gap")).trials[-1] for rows in (calm, drifting))
    assert np.allclose(one.figures, other.figures)


def test_the_latest_level_counts_most():
    rows = monthly(growth=0)
    rows.loc[50:, "Sales"] *= 1.5
    assert best_fit(rows, "Sales").forecast(1)["prediction"][0] == pytest.approx(1460, rel=0.05)


def test_days_have_a_weekly_and_a_yearly_pattern_a_holiday_and_closed_sundays():
    days = pd.date_range("2020-01-01", "2024-12-31")
    truth = 400 * (1 + 0.3 * np.sin(2 * np.pi * days.day_of_year.to_numpy() / 365.25))
    truth *= np.array([1, 1, 1, 1, 1.2, 1.5, 0])[days.day_of_week]
    truth[(days.month == 7) & (days.day == 4)] *= 0.3
    rows = pd.DataFrame({"Date": days, "Sales": np.random.default_rng(0).poisson(truth)})
    analysis = best_fit(rows[:-366], "Sales")
    assert np.allclose(analysis.forecast(366)["prediction"], truth[-366:], rtol=0.12)
    assert analysis.forecast(366).eval("high - low").max() < 0.3 * truth.max()
    for words in ("Saturday is", "Sunday is always zero", "above a normal month", "4 July"):
        assert words in analysis.verdict


def test_rare_demand_keeps_its_average_and_is_never_negative():
    counts = np.random.default_rng(0).poisson(0.7, (8, 60))
    found = pd.concat(best_fit(monthly().assign(Sales=own), "Sales").forecast(12) for own in counts)
    assert found["prediction"].mean() == pytest.approx(0.7, abs=0.12)
    assert (found["low"] == 0).all()


def test_one_wild_month_does_not_move_the_forecast():
    rows, clean = monthly(), best_fit(monthly(), "Sales").forecast(12)
    rows.loc[52, "Sales"] *= 10
    analysis = best_fit(rows, "Sales")
    assert np.allclose(analysis.forecast(12)["prediction"], clean["prediction"], rtol=0.02)
    assert "do not move the forecast: May 2023" in said(analysis)


def test_a_part_finished_month_is_left_out_unless_the_user_says_otherwise():
    rows = monthly(56)
    whole = best_fit(rows, "Sales").forecast(6)["prediction"]
    rows.loc[55, "Sales"] *= 0.4
    analysis = best_fit(rows, "Sales")
    assert np.allclose(analysis.forecast(6)["prediction"], whole, rtol=0.02)
    assert "August 2023 looks part-finished, so it is left out" in said(analysis)
    assert "used as it stands" in said(best_fit(rows, "Sales", keep_last_period=True))


def test_a_last_row_dated_before_its_months_end_is_forecast_again():
    rows = monthly(56).assign(Month=lambda rows: rows["Month"] + pd.offsets.MonthEnd())
    rows.loc[55] = pd.Timestamp("2023-08-26"), rows["Sales"][55] * 26 / 31
    assert best_fit(rows, "Sales").forecast(1)["Month"][0] == pd.Timestamp("2023-08-31")


def test_future_rows_bring_in_price_and_promotion():
    rows, truth = promotions()
    analysis = best_fit(rows, "Units")
    assert np.allclose(analysis.forecast(10)["prediction"], truth, rtol=0.04)
    assert re.search("“Price” higher by 1 goes with 2[5-7]% less", analysis.verdict)
    assert len(analysis.forecast()) == 10
    normal = 500 * np.exp(0.002 * 119)
    assert analysis.effects()["effect"]["Promotion"] == pytest.approx(
        normal * np.expm1(0.25), rel=0.1
    )


@pytest.mark.parametrize("size", [1e-9, 1e12])
def test_the_unit_does_not_matter(size):
    plain = best_fit(monthly(), "Sales").forecast(12)["prediction"]
    scaled = best_fit(monthly().eval(f"Sales = Sales * {size}"), "Sales").forecast(12)["prediction"]
    assert np.allclose(scaled / size, plain)
