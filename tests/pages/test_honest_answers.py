"""What a page knows against a model, it says where the model is used."""

from io import BytesIO

import numpy as np
import openpyxl
import pandas as pd
import statsmodels.formula.api as smf
from visitor import Visitor

from fitsheet import Spec, read_table, train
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
    assert "“x” +1 point goes with" in Visitor().upload(content).go("linear").text
    table = read_table(content)
    model = train(table, Spec("y")).model
    frame = with_predictions(model, table)
    book = openpyxl.load_workbook(BytesIO(to_xlsx(frame, percent_columns(model, table, frame))))
    assert [cell.number_format for cell in book.active[2][:5]] == ["0.00%"] * 5
