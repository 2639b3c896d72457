"""Predict's steps: reasons, goal seek, a list to act on, and the rows that await a prediction."""

import logging
import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from visitor import Visitor, shop, trace

from fitsheet import UserError
from fitsheet.evaluate.gains import Gains
from fitsheet.ui.download import Handover

COURSE_WORDS = r"λ|z-score|descent|log loss|\bfolds?\b|\blevels?\b|\bterms?\b"


def sales():
    return shop().drop(columns="big")


def calls(rows=900):
    rng = np.random.default_rng(0)
    age, kind = rng.uniform(20, 80, rows).round(), rng.choice(["new", "old"], rows)
    chance = 1 / (1 + np.exp(2.6 - (age - 50) / 15 - (kind == "old")))
    return pd.DataFrame(
        {"age": age, "kind": kind, "bought": np.where(rng.random(rows) < chance, "yes", "no")}
    )


def predicting(frame, tab=None):
    visitor = Visitor().upload(frame).go("predict")
    return visitor.open("predict-tabs", tab) if tab else visitor


def tabs(visitor):
    return [tab.label for tab in visitor.app.tabs]


def test_each_step_is_offered_only_where_it_applies():
    assert tabs(predicting(sales())) == [
        "Type values",
        "Predict a file",
        "Goal seek",
        "Take it to Excel",
    ]
    assert tabs(predicting(calls().drop(columns="age")))[2:] == [
        "Whom to act on",
        "Take it to Excel",
    ]
    assert tabs(Visitor("predict", example="penguins")) == [
        "Type values",
        "Predict a file",
        "Take it to Excel",
    ]


@pytest.mark.parametrize("frame", [sales(), calls()], ids=["number", "yes or no"])
def test_no_step_uses_a_word_from_the_course(frame):
    visitor = predicting(frame)
    for tab in tabs(visitor):
        assert not re.search(COURSE_WORDS, visitor.open("predict-tabs", tab).text), tab


def test_a_picked_row_shows_its_steps_its_curve_and_its_neighbours():
    frame, visitor = sales(), predicting(sales()).set("picked_row", 12)
    row, model = frame.iloc[[10]], visitor.session.analysis.model
    predicted = model.predict(row).prediction.item()
    assert f"Row 12 really has {row.sales.item():g}." in visitor.text
    steps, curve = visitor.figures[0]["charts"]
    bars = steps["data"][1]
    assert bars["base"][0] + bars["x"].sum() == pytest.approx(predicted)
    assert trace(curve, "This row")["y"] == pytest.approx([predicted])
    near = frame.iloc[visitor.app.dataframe[0].value.index - 2]
    assert 10 not in near.index
    assert (near.spend - row.spend.item()).abs().max() < 2

    curve = visitor.set("value staff", 7.0).figures[0]["charts"][1]
    assert curve["title"] == "If only “staff” changes"
    changed = model.predict(row.assign(staff=7)).prediction.item()
    assert trace(curve, "This row")["y"] == pytest.approx([changed])
    assert "no row 500" in visitor.set("picked_row", 500).errors
    assert visitor.press("Back to typical").plan.typed == {}


def test_a_value_beyond_the_rows_puts_a_caution_in_the_headline():
    visitor = Visitor("predict", example="penguins").set("value bill length (mm)", 400.0)
    assert re.search(r"species: \w+, but only a guess: no known row has such", visitor.text)


def test_goal_seek_reads_one_result_or_a_pasted_list():
    x = np.arange(12.0)
    frame = pd.DataFrame({"dose": x, "signal": 1 + 2 * x + 0.05 * (-1) ** x})
    visitor = predicting(frame, "Goal seek").set("wanted", "12")
    assert re.search(r"dose: 5.5 It is between 5.4\d* and 5.5\d*, with 95%", visitor.text)
    table = visitor.set("wanted", "signal\n3\n\n500").app.dataframe[0].value
    assert [text and round(float(text)) for text in table.b][:3] == ["", 1, ""]
    assert "Outside the known values" in table.e[3]
    assert "is not a number" in visitor.set("wanted", "lots").errors


def test_cost_and_gain_set_the_threshold_and_the_list():
    visitor = predicting(calls(), "Whom to act on").set("action_cost", 5.0).set("hit_gain", 80.0)
    assert visitor.plan.threshold == visitor.session.analysis.model.threshold == 5 / 80
    acted, found, profit = (
        int(text.replace(",", ""))
        for text in re.search(
            r"acting on (\S+) finds (\S+) of .*? earns ([\d,]+)\.", visitor.text
        ).groups()
    )
    listed = visitor.app.dataframe[0].value
    assert (len(listed), (listed.bought == "yes").sum()) == (acted, found)
    assert profit == 80 * found - 5 * acted
    assert listed["chance of yes"].str.rstrip("%").astype(float).is_monotonic_decreasing

    new = calls(200).drop(columns="bought")
    chances = visitor.session.analysis.model.predict(new).probability
    expected = chances.nlargest(50).sum()
    assert (
        f"Expect about {expected:.0f} “yes” among the top 50"
        in visitor.upload(new).set("top", 50).text
    )
    assert visitor.press("Clear").plan.threshold == 0.5


def test_rows_of_equal_chance_share_their_hits():
    gains = Gains.of(np.array([0.2, 0.9, 0.2, 0.2, 0.2]), np.array([1, 1, 1, 0, 0], bool))
    assert list(gains.hits) == [0, 1, 1.5, 2, 2.5, 3]
    assert list(gains.profits(1, 4)) == [0, 3, 4, 5, 6, 7]


def test_rows_with_a_blank_target_are_predicted_without_a_second_upload():
    frame = sales()
    frame.loc[[3, 50], "sales"] = np.nan
    visitor = predicting(frame, "Predict the blank rows")
    shown, model = visitor.app.dataframe[0].value, visitor.session.analysis.model
    assert list(shown.index) == [5, 52]
    expected = model.predict(frame.loc[[3, 50]]).prediction
    assert list(shown["predicted sales"].astype(float)) == pytest.approx(list(expected), abs=0.06)


def test_a_file_that_lacks_an_input_is_offered_a_model_without_it():
    visitor = predicting(sales(), "Predict a file").upload(
        shop(9, 1)[["spend", "region"]], "new.csv"
    )
    said = re.search(
        r"lacks “staff”.* misses “sales” by ([\d.]+), against ([\d.]+) now", visitor.text
    )
    assert float(said[2]) == pytest.approx(visitor.session.analysis.error, abs=0.01)
    assert "Predicted 9 rows of new.csv" in visitor.press("Use a model without it").text
    assert float(said[1]) == pytest.approx(visitor.session.analysis.error, abs=0.01)
    assert float(said[1]) > float(said[2])


def test_the_formula_starts_from_the_files_own_marks_and_says_what_it_gives():
    content = calls().assign(age=lambda f: f.age + 0.5).to_csv(index=False, sep=";", decimal=",")
    visitor = predicting(content.encode(), "Take it to Excel")
    assert "one formula for the chance of “yes”" in visitor.text
    european = visitor.app.code[0].value
    english = visitor.set("list_marks", "=ROUND(1.5, 0)").app.code[0].value
    assert european == english.replace(",", ";").replace(".", ",") != english
    three = Visitor("predict", example="penguins").open("predict-tabs", "Take it to Excel")
    assert "each of the 3 classes has a chance of its own" in three.text


@pytest.mark.parametrize("trouble", [UserError("“secret” is too long."), KeyError("secret")])
def test_a_failed_download_is_raised_on_the_page_and_logs_nothing_of_the_users(trouble, caplog):
    def make():
        raise trouble

    handover = Handover()
    with pytest.raises(type(trouble)):
        handover.give(make)
    with pytest.raises(RuntimeError) as logged:
        handover.take(make)
    logging.getLogger("test").error("as Streamlit does", exc_info=logged.value)
    assert "secret" not in caplog.text


def test_a_download_is_the_pages_latest_file_whichever_side_asks_first():
    handover = Handover()
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(handover.take, lambda: "stale")
        handover.give(lambda: "first")
        assert waiting.result() == "first"
    handover.give(lambda: "second")
    assert handover.take(lambda: "stale") == "second"
