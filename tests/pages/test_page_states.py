"""Each page's states: opening, carrying choices, unsuitable targets, bad input and remedies."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from visitor import NASTY, Visitor, shop

from fitsheet.analysis import upload
from fitsheet.model import fit as fitting
from fitsheet.ui.shell import PAGES

OPENING_WORDS = {
    "data": "hands it back as an Excel workbook",
    "best": "“mpg”",
    "linear": "A straight line typically misses “mpg”",
    "polynomial": "A curve of degree 2 typically misses “mpg”",
    "logistic": "gets “diagnosis” right",
    "overfitting": "A quadratic curve is about right",
    "predict": "95% of rows like this",
}


@pytest.mark.parametrize("page", PAGES)
def test_a_page_opens_on_an_example_with_a_result(page):
    visitor = Visitor(page)
    assert OPENING_WORDS[page] in visitor.text
    assert not visitor.errors + visitor.warnings


def test_an_example_that_does_not_suit_a_page_gives_way_and_returns():
    visitor = Visitor("polynomial").set("degree", 4).go("logistic")
    assert "“diagnosis”" in visitor.text
    assert "degree 4" in visitor.go("polynomial").text


def test_an_upload_and_its_choices_carry_over_to_every_page():
    visitor = Visitor().upload(shop()).set("inputs", ["spend", "region"])
    visitor.go("linear").set("scaling", "Min–max")
    for page in ("linear", "best", "polynomial", "overfitting", "predict"):
        assert "sales" in visitor.go(page).text
        assert visitor.widget("inputs").value == ["spend", "region"]
        assert visitor.plan.scaling == "minmax"
        assert visitor.app.query_params == {"table": "own"}


@pytest.mark.parametrize(
    ("target", "page", "way_on", "result"),
    [
        ("sales", "logistic", "Predict whether it is above", "gets “sales” right"),
        ("sales", "logistic", "Predict “big” instead", "gets “big” right"),
        ("big", "linear", "Predict “sales” instead", "misses “sales”"),
        ("big", "polynomial", "on the Logistic page", "gets “big” right"),
    ],
)
def test_an_unsuitable_target_gets_an_explanation_and_a_way_on(target, page, way_on, result):
    visitor = Visitor().upload(shop()).set("target", target).go(page)
    assert "this page predicts" in visitor.text
    assert result in visitor.press(way_on).text


@pytest.mark.parametrize(("content", "cause"), [(b"%PDF-1.7 ...", "PDF"), (b"", "empty")])
def test_a_bad_file_names_its_cause_and_the_table_stays(content, cause):
    visitor = Visitor().upload(shop()).set("inputs", ["spend"]).upload(content, "report.csv")
    assert cause in visitor.errors
    assert "Ready to predict “sales” from “spend”" in visitor.text


def test_a_question_about_the_file_is_answered_with_one_click():
    rows = "".join(
        f"0{day}/0{month}/2021,{day * month}\n" for day in range(1, 5) for month in range(5, 8)
    )
    visitor = Visitor().upload(f"when,y\n{rows}".encode())
    first = visitor.session.analysis.table.frame["when"].iloc[0]
    visitor.widget("answer-0-1").click()
    second = visitor.run().session.analysis.table.frame["when"].iloc[0]
    assert (second.day, second.month) == (first.month, first.day)
    assert not [b for b in visitor.app.button if (b.key or "").startswith("answer-0")]
    assert visitor.press("Take back").session.analysis.table.frame["when"].iloc[0] == first


def test_pasted_german_cells_reach_an_equation():
    cells = "Dosis\tSignal\n" + "".join(
        f"{x}\t{0.5 + 0.25 * x + 0.001 * (-1) ** x:.3f}\n" for x in range(1, 13)
    )
    visitor = Visitor()
    visitor.app.text_area[0].set_value(cells.replace(".", ","))
    assert (
        "A straight line is about right" in visitor.press("Use these cells").go("overfitting").text
    )
    assert "Signal = 0.49" in visitor.go("linear").text


def test_a_row_is_left_out_and_put_back():
    frame = pd.DataFrame({"x": range(1, 13), "y": [2 * x + 1 for x in range(1, 13)]})
    frame.loc[4, "y"] = 20
    visitor = Visitor().upload(frame).go("linear").open("linear-tabs", "Where it misses")
    assert "y = 1 + 2 × x" in visitor.set("mistyped", "Row 6").text
    assert "y = 1 + 2 × x" not in visitor.press("Put back 1 row").text


def test_a_new_column_is_made_without_a_formula_and_lowers_the_error():
    visitor = Visitor().set("example", "What is this house worth?").open("data-tabs", "New columns")
    visitor.set("part-0-number", "frontage (ft)").set("part-1-number", "depth (ft)").press(
        "Add as an input"
    )
    assert "(frontage (ft) × depth (ft))" in visitor.go("linear").text


def test_a_diverged_run_names_the_cause_and_offers_a_remedy():
    visitor = Visitor("linear").set("scaling", "None").set("alpha", "0.01")
    assert "diverged" in visitor.figures[0]["outcome"]
    assert "unscaled" in visitor.figures[0]["outcome"]
    assert "misses “mpg” by 4.76" in visitor.text  # the answer is still the exact fit's
    visitor.press("Scale the inputs").set("keep_descent", True)
    assert "where descent ended" in visitor.text
    assert "converged" in visitor.figures[0]["outcome"]


def test_separated_classes_open_on_a_penalty_and_warn_without_one():
    frame = pd.DataFrame({"x": np.r_[1:21, 31:51] * 1.5, "y": ["no"] * 20 + ["yes"] * 20})
    visitor = Visitor().upload(frame).go("logistic")
    assert "chosen for you" in visitor.text
    assert "separated" in visitor.set("lam", 0.0).warnings
    assert "separated" not in visitor.press("Add a penalty").warnings


def test_switching_the_positive_class_changes_every_label():
    visitor = Visitor().upload(shop().drop(columns="sales")).go("logistic")
    assert "Chance of fail" in visitor.text
    visitor.set("positive", "pass")
    assert "Chance of pass" in visitor.text
    assert "really are “pass”" in visitor.text
    assert "Chance of fail" not in visitor.text + str(visitor.figures)
    assert "Chance of “pass”" in visitor.go("predict").text


def test_pins_are_scored_again_on_a_new_split():
    visitor = (
        Visitor().upload(shop().drop(columns="big")).go("linear").press("Pin").go("overfitting")
    )
    table = visitor.open("overfitting-tabs", "Pinned models").app.dataframe[0].value
    assert table["Difference"].tolist() == ["Lowest error", "Worse, beyond noise"]
    visitor.open("more", True).press("Reshuffle")
    again = visitor.app.dataframe[0].value
    assert again["Model"].tolist()[1] == table["Model"].tolist()[1]
    assert again["Unseen typical miss"][1] != table["Unseen typical miss"][1]


def test_where_nothing_overfits_the_page_offers_fewer_rows():
    x = np.random.default_rng(0).uniform(0, 1, 4_000)
    frame = pd.DataFrame({"x": x, "y": x + np.random.default_rng(1).normal(0, 0.3, len(x))})
    visitor = Visitor().upload(frame).go("overfitting")
    assert "A straight line is about right" in visitor.text
    assert visitor.app.subheader[2].value == "About as good"
    assert "oo flexible" in visitor.press("Train on only").app.subheader[2].value


def test_the_recommendation_becomes_the_current_model_and_predicts_a_file():
    visitor = Visitor().upload(shop().drop(columns="big")).go("best").press("Predict")
    assert "Using the best fit" in visitor.text
    visitor.go("predict").open("predict-tabs", "Predict a file").upload(shop(30, seed=5))
    assert "Predicted 30 rows" in visitor.text
    assert "where “sales” is known" in visitor.text
    assert "learned from all 120 rows" in visitor.text


def test_a_saved_model_is_opened_and_named_as_such():
    from fitsheet import Spec, train

    saved = train(shop(), Spec("sales", ("spend", "region"))).model.to_json()
    visitor = Visitor("predict").upload(saved.encode(), "model.json", which=0)
    assert "model for “sales” that you loaded" in visitor.text
    assert "not a Fitsheet model" in visitor.upload(b"{}", "other.json", which=0).errors
    assert "that you loaded" in visitor.text


def test_a_link_reopens_the_experiment():
    first = (
        Visitor("polynomial").set("degree", 7).set("lam", 0.3).open("more", True).press("Reshuffle")
    )
    first.set("inputs", ["weight (lb)", "origin"])
    second = Visitor("polynomial", **first.app.query_params)
    assert second.plan == first.plan
    assert second.text[:300] == first.text[:300]


@pytest.mark.parametrize(
    "link",
    [
        {"example": "nothing"},
        {"example": "cars", "degree": "99"},
        {"example": "cars", "degree": "2.5"},
        {"example": "cars", "lam": "NaN"},
        {"example": "cars", "inputs": '["horsepo'},
        {"example": "cars", "inputs": '["![i](u)"]'},
        {"example": "cars", "made": '[{"operation":"log","columns":["name"]}]'},
        {"example": "cars", "scaling": "sideways"},
        {"example": "cars", "holdout": '["call this number"]'},
        {"seed": "1"},
    ],
)
def test_a_mangled_link_falls_back_and_says_so(link):
    visitor = Visitor("polynomial", **link)
    assert "link is damaged" in visitor.errors
    assert OPENING_WORDS["polynomial"] in visitor.text


def test_a_link_to_a_target_that_cannot_be_predicted_opens_as_it_was_left():
    visitor = Visitor("polynomial", example="cars", target="name")
    assert visitor.plan.target == "name"
    assert "link is damaged" not in visitor.errors


@pytest.mark.parametrize("page", ["data", "polynomial", "overfitting", "predict"])
def test_a_rerun_that_changes_nothing_reads_and_fits_nothing(page, monkeypatch):
    visitor = Visitor().upload(shop()).go(page)
    before = visitor.text
    monkeypatch.setattr(fitting, "learn_design", None)
    monkeypatch.setattr(upload, "read_table", None)
    assert visitor.run().text == before


def test_a_threshold_moves_the_border_with_no_refit(monkeypatch):
    visitor = Visitor("logistic")
    monkeypatch.setattr(fitting, "learn_design", None)
    chart = visitor.set("threshold", 0.2).figures[0]["charts"][0]
    border = next(trace for trace in chart["data"] if trace["type"] == "contour")
    assert border["contours"]["start"] == pytest.approx(np.log(0.2 / 0.8))


@pytest.mark.parametrize(
    ("page", "target"),
    [
        ("polynomial", "sales"),
        ("logistic", "big"),
        ("logistic", "region"),
        ("overfitting", "sales"),
    ],
)
def test_every_tab_draws_valid_charts_with_alternatives_and_literal_names(page, target):
    frame = shop().rename(columns={"spend": NASTY})
    visitor = Visitor().upload(frame).set("target", target).go(page)
    charts = []
    for tab in [tab.label for tab in visitor.app.tabs]:
        visitor.open(f"{page}-tabs", tab)
        for view in visitor.widget("view").options if tab == "How training works" else [None]:
            shown = (visitor.set("view", view) if view else visitor).figures
            charts += [chart for figure in shown for chart in figure["charts"]]
        assert not visitor.errors
    for chart in {chart["alt"]: chart for chart in charts}.values():
        drawn = go.Figure(chart["data"], chart["layout"]).to_json(
            engine="json"
        )  # checks each property
        assert chart["alt"]
        assert "\\u003cb" not in drawn
        assert "%{x}" not in drawn
    assert any(NASTY in chart["alt"] for chart in charts)


def test_a_refused_row_number_stays_beside_its_message_and_then_goes():
    visitor = Visitor().upload(shop()).go("predict").set("picked_row", 999)
    assert "no row 999" in visitor.errors
    assert visitor.widget("picked_row").value == 999
    assert visitor.plan.picked_row is None
    assert not visitor.run().errors
    assert visitor.widget("picked_row").value is None
    assert visitor.set("picked_row", 999).set("picked_row", 9).plan.picked_row == 9
