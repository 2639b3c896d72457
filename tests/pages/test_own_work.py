"""Decisions stay through re-reads and new sheets, and looking at a page changes nothing."""

import logging
from io import BytesIO

import pandas as pd
import pytest
from visitor import Visitor, csv, shop

from fitsheet import Spec, best_fit, train
from fitsheet.ui import guard
from fitsheet.ui.shell import PAGES


def sales(rows=120, seed=0):
    return shop(rows, seed).drop(columns="big")


def test_looking_at_pages_changes_neither_the_plan_nor_the_model_in_use():
    visitor = Visitor().upload(sales()).go("predict")
    plan, said = visitor.plan, visitor.text
    for page in PAGES:
        visitor.go(page)
    assert (visitor.plan, visitor.go("predict").text) == (plan, said)
    assert Visitor("overfitting").go("predict").text == Visitor("predict").text


def test_the_model_in_use_is_in_the_link_and_outlasts_later_settings():
    first = Visitor("polynomial").set("degree", 5).press("Use this model").go("predict")
    said = first.text
    assert (first.plan.in_use.degree, "that you chose" in said) == (5, True)
    assert Visitor("predict", **first.app.query_params).text == said
    assert first.go("polynomial").set("degree", 3).go("predict").text == said


def test_a_pin_on_an_example_comes_along_and_pins_are_told_apart_used_and_removed():
    visitor = Visitor("polynomial").set("inputs", ["horsepower", "weight (lb)"]).press("Pin")
    visitor.open("more", True).set("interactions", False).press("Pin")
    table = visitor.go("overfitting").open("overfitting-tabs", "Pinned models").app.dataframe[0]
    assert ["with products" in name for name in table.value["Model"][1:]] == [True, False]
    visitor.press("Remove").press("Use pin 1")
    assert visitor.plan.pins == (visitor.plan.in_use,)
    assert not visitor.plan.in_use.interactions


def test_an_opened_model_stays_in_use_with_no_settings_beside_it():
    model = train(sales(), Spec("sales", ("spend",))).model.to_json()
    visitor = Visitor("predict").upload(model.encode(), "model.json", which=0)
    assert "that you loaded" in visitor.go("overfitting").go("predict").text
    assert not visitor.app.sidebar.selectbox


def test_decisions_stay_through_a_reading_that_loses_every_heading():
    visitor = Visitor().upload(sales()).set("inputs", ["spend", "staff"]).set("leave_out", ["9"])
    visitor.session.read_again({"kinds": {"staff": "category"}})
    before = visitor.run().open("data-tabs", "How it was read").plan
    assert "set aside: predicting “sales”" in visitor.set("header_row", 0).text
    assert visitor.set("header_row", 1).plan.but(reading=before.reading) == before
    assert visitor.session.analysis.table.columns["staff"].kind == "category"


def test_another_sheet_is_as_if_uploaded_alone():
    with pd.ExcelWriter(book := BytesIO()) as writer:
        sales().to_excel(writer, sheet_name="long", index=False)
        sales(20).to_excel(writer, sheet_name="short", index=False)
    visitor = Visitor().upload(book.getvalue(), "two.xlsx").set("leave_out", ["17"])
    visitor.open("data-tabs", "How it was read").set("sheet", "short")
    assert len(visitor.session.analysis.dataset.train) == 20


def test_next_months_sheet_keeps_decisions_but_not_row_numbers():
    visitor = Visitor().upload(sales()).set("inputs", ["spend", "region"]).set("leave_out", ["9"])
    visitor.upload(sales(200, 1), "next.csv")
    analysis = visitor.session.analysis
    assert (analysis.inputs, analysis.plan.leave_out) == (("spend", "region"), ())
    assert "On the 200 new rows, the earlier model" in visitor.text
    assert "staff" in visitor.press("Drop those decisions").session.analysis.inputs


def test_an_example_does_not_cost_the_visitor_their_own_table():
    visitor = Visitor().upload(sales(), "mine.csv").set("inputs", ["spend"])
    visitor.set("example", visitor.widget("example").options[0])
    assert "“sales” from “spend”" in visitor.set("example", "Your own: mine.csv").text


def test_a_new_table_clears_the_file_that_was_predicted():
    visitor = Visitor().upload(sales()).go("predict").open("predict-tabs", "Predict a file")
    visitor.upload(sales(9)).go("data").upload(
        pd.DataFrame({"p": [1, 5, 3, 9], "q": [2, 9, 5, 20]})
    )
    assert not visitor.go("predict").errors


def test_an_analysis_saved_without_rows_predicts_and_asks_for_a_sheet():
    content = best_fit(sales(), "sales", ["spend"]).to_bytes(rows=False)
    visitor = Visitor().upload(content, "sales.fitsheet")
    assert "saved without its rows" in visitor.go("linear").text
    assert "model for “sales”" in visitor.go("predict").text
    assert "“sales” from “spend”" in visitor.go("data").upload(sales(seed=1)).text


def test_an_analysis_saved_without_rows_takes_the_sheet_that_is_already_open():
    content = best_fit(sales(), "sales", ["spend"]).to_bytes(rows=False)
    assert "“sales” from “spend”" in Visitor().upload(sales(seed=1)).upload(content, "a.zip").text


def test_a_hosts_folder_gives_addresses_and_nothing_outside_it(tmp_path, monkeypatch):
    content = best_fit(sales(), "sales", ["spend"]).to_bytes()
    (folder := tmp_path / "shared").mkdir()
    for path in (folder / "week 1.fitsheet", tmp_path / "private.fitsheet"):
        path.write_bytes(content)
    monkeypatch.setenv("FITSHEET_ANALYSES", str(folder))
    first = Visitor("polynomial", example="shared-week 1").set("degree", 6)
    assert (
        "degree 6 typically misses “sales”" in Visitor("polynomial", **first.app.query_params).text
    )
    assert (
        "degree 2 typically misses “sales”" in Visitor("polynomial", example="shared-week 1").text
    )
    assert "“sales”" in first.go("logistic").text
    assert "damaged" in Visitor(example="shared-../private").errors
    first.go("data").upload(csv(sales(seed=2)))
    assert [path.name for path in folder.iterdir()] == ["week 1.fitsheet"]


def test_a_shared_model_predicts_and_leaves_the_visitor_their_table(tmp_path, monkeypatch):
    content = best_fit(sales(), "sales", ["spend"]).to_bytes(rows=False)
    (tmp_path / "prices.fitsheet").write_bytes(content)
    monkeypatch.setenv("FITSHEET_ANALYSES", str(tmp_path))
    assert "model for “sales”" in Visitor("predict", example="shared-prices").text
    visitor = Visitor().upload(shop(), "mine.csv").set("example", "prices")
    assert visitor.session.analysis.table.name == "mine.csv"
    assert visitor.plan.model_file


def test_a_fault_in_a_callback_shows_no_traceback_and_logs_no_cell(monkeypatch, caplog):
    visitor = Visitor("linear")
    monkeypatch.setattr(visitor.session, "follow", lambda plan: {}["".join(["sec", "ret"])])
    with pytest.raises(AssertionError):  # the visitor's own check that no fault is shown
        visitor.set("scaling", "None")
    assert (visitor.errors, len(visitor.app.exception)) == (guard.FAULT, 0)
    record = logging.getLogger("streamlit.runtime").makeRecord(
        "streamlit.runtime",
        logging.ERROR,
        "",
        0,
        "%s",
        ("secret",),
        (KeyError, KeyError("secret"), None),
    )
    assert "KeyError" in caplog.text
    assert "secret" not in caplog.text + logging.Formatter().format(record)
    assert visitor.widget("scaling").value != "None"
