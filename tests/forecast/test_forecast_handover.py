"""The model, its file, the workbook and the report all give the forecast's own figures."""

import json
from io import BytesIO

import numpy as np
import openpyxl
import pandas as pd
import pytest
from made_up_series import monthly, promotions, shops, transactions

from fitsheet import UserError, best_fit, load_model
from fitsheet.export.forecast_workbook import forecast_workbook
from fitsheet.export.report import report

FIGURES = ["prediction", "low", "high"]


def in_parts(month):
    dates = monthly()[3:]["Month"].dt
    return pd.DataFrame(
        {
            "FY": dates.year - (dates.month < 4),
            "Month": month(dates),
            "Sales": monthly()["Sales"][3:],
        }
    )


def by_hour():
    hours = pd.date_range("2024-01-01", periods=120, freq="h")
    calls = np.random.default_rng(0).poisson(50 + 2 * hours.hour)
    return pd.DataFrame({"Date": hours.normalize(), "Hour": hours.hour, "Calls": calls})


TABLES = {
    "dates": monthly,
    "years": lambda: monthly(15).assign(Month=range(2001, 2016)).rename(columns={"Month": "Year"}),
    "month numbers": lambda: in_parts(lambda dates: dates.month),
    "month names": lambda: in_parts(lambda dates: dates.month_name()),
    "hours": by_hour,
    "shops": lambda: shops()[["Month", "Shop", "Sales"]],
    "numbered shops": lambda: shops().assign(Shop=np.repeat([7, 2, 31], 60))[
        ["Month", "Shop", "Sales"]
    ],
    "transactions": transactions,
}


@pytest.mark.parametrize("name", TABLES)
def test_predict_gives_the_forecast_and_so_does_the_saved_model(name):
    rows = TABLES[name]()
    analysis = best_fit(rows, rows.columns[-1])
    expected = analysis.forecast(30)
    for model in (analysis.model, load_model(analysis.model.to_json())):
        found = model.predict(expected.drop(columns=FIGURES))
        assert np.allclose(found[FIGURES], expected[FIGURES], rtol=1e-10)
        assert (found["note"] == "").all()


def test_predict_takes_the_inputs_of_future_rows():
    rows = promotions()[0]
    analysis = best_fit(rows, "Units")
    found = load_model(analysis.model.to_json()).predict(rows[-10:].drop(columns="Units"))
    assert np.allclose(found[FIGURES], analysis.forecast(10)[FIGURES], rtol=1e-10)


def test_any_day_of_a_month_gets_that_month_and_one_out_of_reach_a_note():
    analysis = best_fit(monthly(), "Sales")
    days = pd.to_datetime(["2024-12-01", "2024-12-31", "2090-01-01"])
    found = analysis.model.predict(pd.DataFrame({"Month": days}))
    assert found["prediction"][:2].tolist() == [analysis.forecast(12)["prediction"][11]] * 2
    assert "outside" in found["note"][2]


@pytest.mark.parametrize(
    "damage", [{"starts": [2, 1]}, {"figures": [[[1]]]}, {"codes": [0]}, {"time": []}]
)
def test_a_damaged_forecast_model_is_refused(damage):
    document = json.loads(best_fit(monthly(), "Sales").model.to_json())
    document["terms"][0]["rule"] |= damage
    with pytest.raises(UserError, match="damaged"):
        load_model(json.dumps(document))


def test_the_workbook_holds_the_forecast_its_total_and_a_native_chart():
    analysis = best_fit(monthly(), "Sales")
    book, expected = (
        openpyxl.load_workbook(BytesIO(forecast_workbook(analysis))),
        analysis.forecast(12),
    )
    sheet = book["Forecast"]
    rows = pd.DataFrame(sheet.iter_rows(4, 15, 1, 4, values_only=True), columns=expected.columns)
    pd.testing.assert_frame_equal(rows, expected, check_dtype=False)
    assert sheet["B16"].value == "=SUM(B4:B15)"
    drawn = [series.val.numRef.f for series in sheet._charts[0].series]
    assert drawn == [f"History!${column}$4:${column}$75" for column in "BCDE"]
    assert [cell.value for cell in book["History"]["B"][3:63]] == monthly()["Sales"].tolist()


def test_names_of_series_stay_text_in_the_workbook_and_the_report():
    names = {"East": "=1+1", "North": "<b>a/b's</b>" + "x" * 40, "South": "History"}
    analysis = best_fit(shops().replace({"Shop": names}), "Sales")
    book = openpyxl.load_workbook(BytesIO(forecast_workbook(analysis)))
    cells = book["Forecast"]["A"][3:6]
    assert {cell.value for cell in cells} == set(names.values())
    assert {cell.data_type for cell in cells} == {"s"}
    assert sum(len(sheet._charts) for sheet in book) == 3
    assert "<b>a/b" not in report(analysis)


def test_the_report_holds_the_forecast():
    analysis = best_fit(monthly(), "Sales")
    page = report(analysis)
    assert "December 2024" in page
    assert "growing about 4% a year" in page
