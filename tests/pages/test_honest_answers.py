"""What a page knows against a model, it says where the model is used."""

from io import BytesIO

import numpy as np
import openpyxl
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from visitor import Visitor

from fitsheet import Spec, best_fit, read_table, train
from fitsheet.analysis import fits
from fitsheet.analysis.descent_remedies import remedies
from fitsheet.export.predictions import percent_columns, to_xlsx, with_predictions


def line(rows=120):
    rng = np.random.default_rng(2)
    x, other = rng.uniform(0, 10, (2, rows)).round(2)
    return pd.DataFrame(
        {"x": x, "other": other, "y": (50 + 9 * x + rng.normal(0, 9, rows)).round(1)}
    )


def test_a_mistyped_row_is_left_out_and_one_click_puts_it_back():
    frame = line()
    frame.loc[17, "y"] *= 100
    visitor = Visitor().upload(frame).go("best")
    assert "“y” in row 19" in visitor.warnings
    assert "The best fit typically misses" in visitor.text
    visitor.press("Put it back")
    assert "no better than guessing" in visitor.text
    assert not visitor.press("Leave out row 19").warnings


def test_predict_repeats_a_bad_verdict():
    visitor = Visitor().upload(line().drop(columns="x")).go("predict")
    assert "Do not rely on these predictions" in visitor.warnings
    assert not Visitor().upload(line()).go("predict").warnings


def test_a_range_is_not_promised_outside_the_training_rows():
    visitor = Visitor().upload(line().drop(columns="other")).go("predict")
    assert "95% of rows like this" in visitor.text
    visitor.app.number_input[0].set_value(40)
    assert "if the pattern goes on" in visitor.run().text
    assert "95% of rows like this" not in visitor.text


def test_training_on_fewer_rows_is_said_and_undone_on_any_page():
    visitor = Visitor("predict", example="houses", train_rows="25")
    assert "Training on only 25 rows" in visitor.text
    assert "Training on only" not in visitor.press("Use all the rows again").text


def test_an_effect_could_be_luck_where_its_p_value_says_so():
    frame = line()
    referee = smf.ols("y ~ x + other", frame.iloc[train(frame, Spec("y")).dataset.train]).fit()
    assert referee.pvalues["x"] < 0.05 < referee.pvalues["other"]
    text = Visitor().upload(frame).go("linear").text
    assert text.count("could be luck") == 1
    assert text.index("other +1") < text.index("could be luck")


def test_percentages_differ_by_points_and_stay_percentages_in_excel():
    content = line().drop(columns="other").map("{}%".format).to_csv(index=False).encode()
    assert "“x” higher by 1 point goes with" in Visitor().upload(content).go("linear").text
    table = read_table(content)
    model = train(table, Spec("y")).model
    frame = with_predictions(model, table)
    book = openpyxl.load_workbook(BytesIO(to_xlsx(frame, percent_columns(model, table, frame))))
    assert [cell.number_format for cell in book.active[2][:5]] == ["0.00%"] * 5


def towns():
    frame = line(60).assign(town=np.resize([*"abcdef"], 60))
    return frame.assign(y=frame["y"] + 20 * (frame["town"] == "c"))[["x", "other", "town", "y"]]


def test_another_baseline_moves_no_score_and_coefficients_stay_numbers():
    visitor = Visitor().upload(towns()).go("linear").set("lam", 30.0)
    before = visitor.open("linear-tabs", "Coefficients").text
    assert visitor.set("baseline", "c").text == before
    table = visitor.app.dataframe[0].value
    assert "town=a" in set(table["Term"])
    assert table["Coefficient"].dtype == float


def test_the_straight_line_has_one_figure_on_both_pages():
    frame = line(40).assign(**{f"n{k}": np.random.default_rng(k).random(40) for k in range(4)})
    visitor = Visitor().upload(frame).go("linear")
    miss = visitor.text.split("typically misses “y” by ")[1].split()[0]
    assert f"A straight line misses by {miss}." in visitor.go("polynomial").text


@pytest.mark.parametrize(
    "settings",
    [
        {"scaling": "none", "alpha": 3.0},
        {"batch_size": 1, "alpha": 0.1, "epochs": 10},
        {"epochs": 10},
        {"degree": 8, "epochs": 20_000},
    ],
    ids=str,
)
def test_every_remedy_for_descent_gets_it_there(settings):
    frame = line().assign(x=lambda f: np.exp(f["x"] / 3))
    analysis = best_fit(frame, "y", ["x"]).but(**settings)

    def walked(analysis):
        spec = fits.page_run(analysis, 1).spec
        return spec, fits.recording(analysis, spec.degree, spec.lam).advance()

    spec, stalled = walked(analysis)
    assert stalled.status != "converged"
    offered = remedies(analysis, spec, stalled)
    assert {walked(analysis.but(**each.changes))[1].status for each in offered} == {"converged"}


def test_right_and_wrong_counts_the_headline_s_own_calls():
    visitor = (
        Visitor("logistic").set("epochs", "10").set("keep_descent", True).set("threshold", 0.3)
    )
    share = visitor.text.split("right ")[1].split()[0]
    assert f"{share} of 113 rows are right" in visitor.text


def test_a_penalised_film_does_not_call_its_curve_j():
    assert "Cost J" in str(Visitor("linear").figures[0])
    assert "Cost without the penalty" in str(Visitor("linear").set("lam", 10.0).figures[0])


def test_a_question_about_a_column_is_answered_with_one_click():
    frame = line().assign(y=lambda f: np.where(f["y"] > 100, "left", "stayed"))
    frame.insert(0, "reason", pd.Series(np.resize([*"abc"], 120)).where(frame["y"] == "left"))
    visitor = Visitor().upload(frame).go("best")
    assert "“reason” is not used" in visitor.text
    assert "“reason” may give the answer away" in visitor.press("Yes, use it").warnings
    assert "Will you know" not in visitor.press("Yes, I will").text + visitor.warnings


def test_a_known_person_can_be_predicted_on_every_page():
    who = np.arange(120) // 6
    frame = line().assign(Student=who + 1, y=lambda f: f["y"] + 90 * np.sin(who**2))
    visitor = Visitor().upload(frame)
    for page in ("linear", "polynomial", "best"):
        assert "for a new “Student”" in visitor.go(page).text
    visitor.go("overfitting")
    assert "For a known “Student”" in visitor.go("predict").text
    assert not visitor.errors
