"""New rows that prediction tools are known to get wrong."""

import numpy as np
import pandas as pd
import pytest
from made_up_frames import INPUTS, csv, estimates, houses, xy

from fitsheet import Derived, Spec, UserError, train


def model_of(table, *inputs):
    return train(table, Spec("y", inputs or None), 0).model


def predictions(model, new):
    return model.predict(new)["prediction"].tolist()


def test_a_row_gets_the_same_answer_alone_and_in_a_file():
    model = model_of(xy([1, 2, 3, 4], [3, 5, 7, 9]))
    assert predictions(model, csv("x / 10")) == pytest.approx([21])
    assert predictions(model, csv("x / -5 / 10 / 900")) == pytest.approx([-9, 21, 1801])


def test_an_unseen_level_gets_the_average_level_and_a_flag():
    model = model_of(xy(["red", "red", "red", "blue", "blue"], [1, 2, 3, 6, 8]))
    found = model.predict(pd.DataFrame({"x": ["red", "green", " BLUE"]}))
    assert found["prediction"].tolist() == pytest.approx([2, 4, 7])
    assert found["note"].str.contains("“green”, not seen").tolist() == [False, True, False]


def test_a_file_with_one_level_gets_that_levels_answer():
    model = model_of(xy(list("AABBCC"), [1, 2, 5, 6, 9, 10]))
    assert predictions(model, pd.DataFrame({"x": ["B"]})) == pytest.approx([5.5])
    assert predictions(model, pd.DataFrame({"x": list("ABC")})) == pytest.approx([1.5, 5.5, 9.5])


def test_column_order_case_and_extras_change_nothing():
    frame = houses()
    model = model_of(frame, *INPUTS)
    other = frame[["town", "age", "size"]].rename(columns=str.upper).assign(extra="?")
    pd.testing.assert_frame_equal(model.predict(other), model.predict(frame))


def test_a_missing_column_is_named():
    with pytest.raises(UserError, match="needs “age”"):
        model_of(houses(), *INPUTS).predict(houses().drop(columns="age"))


def test_an_ambiguous_date_follows_the_training_file():
    model = model_of(csv("d,y / 01/04/2021,1 / 13/04/2021,13 / 20/04/2021,20 / 25/04/2021,25"))
    assert predictions(model, csv("d,other / 03/04/2021,1")) == pytest.approx([3])


def test_odd_rows_are_flagged_in_place():
    x = np.arange(1.0, 9)
    model = model_of(xy(x, 2 * np.log(x)), Derived("log", ("x",)))
    found = model.predict(pd.DataFrame({"x": [2, 1e6, 0, None, 4]}, index=[9, 3, 3, 7, 1]))
    assert found.index.tolist() == [9, 3, 3, 7, 1]
    average = np.log(x).mean()
    expected = 2 * np.array([np.log(2), np.log(1e6), average, average, np.log(4)])
    np.testing.assert_allclose(found["prediction"], expected)
    assert found["note"].tolist() == [
        "",
        "“log of x” is outside the training range, 0 to 2.079.",
        "“log of x” is undefined, so its average is used.",
        "“log of x” is blank, so its average is used.",
        "",
    ]


def test_text_among_numbers_is_flagged_on_its_own_row_even_if_labels_repeat():
    model = model_of(xy([1, 2, 3, 4], [3, 5, 7, 9]))
    notes = model.predict(pd.DataFrame({"x": ["2", "lots", "3"]}, index=[0, 0, 1]))["note"]
    assert notes.str.contains("not a number").tolist() == [False, True, False]


def test_markup_and_formulas_stay_literal():
    name = "**a** <b>x</b> ![i](u) %{x}"
    frame = pd.DataFrame({name: ["=1+1", "b", "=1+1", "b"], "y": [1, 5, 2, 6]})
    run = train(frame, Spec("y"), 0)
    assert estimates(run) == pytest.approx({"intercept": 1.5, f"{name}=b": 4})
    assert predictions(run.model, frame[:1]) == pytest.approx([1.5])


def test_the_threshold_moves_decisions_and_not_chances():
    frame = houses(classes=2)
    run = train(frame, Spec("y", INPUTS))
    usual, strict = run.model.predict(frame), run.with_threshold(0.8).model.predict(frame)
    assert strict["probability"].equals(usual["probability"])
    assert (strict["prediction"] == "b").equals(usual["probability"] >= 0.8)


def test_a_refit_uses_every_row_and_keeps_the_earlier_score():
    run = train(houses(), Spec("y", INPUTS))
    model = run.refit()
    np.testing.assert_array_equal(model.theta, model_of(houses(), *INPUTS).theta)
    assert (model.record.refitted, model.record.train_rows) == (True, 200)
    assert model.record.holdout_error == run.scores.loc["holdout", "rmse"]


def test_ones_and_zeros_stand_for_a_yes_or_no_input():
    model = model_of(xy(["Yes", "No"] * 3, [5, 1, 6, 2, 7, 3]))
    found = model.predict(csv("x / 1 / 0"))
    assert found["prediction"].tolist() == pytest.approx([6, 2])
    assert not found["note"].any()
