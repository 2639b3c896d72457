"""Predictions as a table and as files, their scores, and the workbook's fit to Excel."""

import re
from dataclasses import replace
from io import BytesIO
from itertools import accumulate

import numpy as np
import openpyxl
import pandas as pd
import pytest
from export_models import MARKUP, case, rows

from fitsheet import Derived, Spec, UserError, read_table, train
from fitsheet.export.formula import cell_formula
from fitsheet.export.predictions import score_new_rows, to_csv, to_xlsx, with_predictions
from fitsheet.export.workbook import workbook
from fitsheet.tables import as_table

SHARED_FUNCTIONS = {
    *("DATE", "MID", "RIGHT", "LEN", "FIND", "ROUND", "SIN", "ASIN", "MEDIAN"),
    *("AND", "CHAR", "CHOOSE", "COUNT", "COUNTA", "EXACT", "EXP", "IF", "IFERROR", "INDEX", "LEFT"),
    *("ISLOGICAL", "ISNUMBER", "ISTEXT", "LN", "LOWER", "MATCH", "MAX", "MIN", "MMULT", "MONTH"),
    *("NA", "OR", "SQRT", "SUBSTITUTE", "SUMPRODUCT", "TRIM", "VALUE", "WEEKDAY", "YEAR"),
}
STRING = re.compile(r'"(?:[^"]|"")*"')


def line():
    frame = pd.DataFrame({"x": [1, 2, 3, 4], "y": [3, 5, 7, 9]})
    return train(frame, Spec("y", ("x",)), holdout=0).model


@pytest.mark.parametrize(
    "kind", ["wide", "awkward levels", "many levels", "derived", "three classes"]
)
def test_formulas_keep_within_what_excel_accepts(kind):
    sheet = openpyxl.load_workbook(BytesIO(workbook(case(kind).model)), read_only=True)["Predict"]
    [row] = sheet.iter_rows(5, 5)
    formulas = [cell.value for cell in row if cell.data_type == "f"]
    for formula in filter(None, [*formulas, cell_formula(case(kind).model)]):
        code = STRING.sub("", formula)
        assert len(formula) <= 8_192
        assert all(len(text) <= 257 for text in STRING.findall(formula))
        assert max(accumulate((mark == "(") - (mark == ")") for mark in code)) <= 64
        assert set(re.findall(r"([A-Z.]+)\(", code)) <= SHARED_FUNCTIONS
    assert len(formulas) > len(case(kind).model.columns)


def test_workbook_has_drop_downs_and_the_apps_coefficients():
    model = case("categorical").model
    book = openpyxl.load_workbook(BytesIO(workbook(model)))
    lists = {str(v.sqref)[0]: v.formula1 for v in book["Predict"].data_validations.dataValidation}
    assert lists.keys() == {"A", "C", "D"}
    choices = book["Levels"][lists["A"].removeprefix("Levels!")]
    assert [cell.value for (cell,) in choices] == ["green", "dark blue", "Red"]
    table = {row[0]: row[1:] for row in book["Coefficients"].iter_rows(5, values_only=True)}
    assert table["colour=green"][0] == 0
    expected = model.coefficients()
    assert np.array([table[term] for term in expected.index]) == pytest.approx(expected.to_numpy())


def test_example_row_is_typical_where_only_derived_inputs_are_known():
    inputs = Derived("log", ("x",)), Derived("ratio", ("year", "z")), Derived("year", ("day",))
    model = train(rows(), Spec("y", (*inputs, "z", "flag"))).model
    example = dict(model.typical)
    assert example["x"] == pytest.approx(50, rel=0.05)
    assert example["flag"] in (0, 1)
    example["day"] = pd.Timestamp("1899-12-30") + pd.Timedelta(days=example["day"])
    assert model.predict(pd.DataFrame([example])).note.item() == ""


def test_formula_reads_as_the_equation():
    assert cell_formula(line()) == "=IF(COUNT(A2)<1,NA(),1+2*A2)"
    assert cell_formula(case("three classes").model) is None
    assert cell_formula(case("wide").model) is None


def test_powers_beyond_a_spreadsheets_range_are_refused():
    frame = rows().assign(x=rows().x * 1e60)
    model = train(frame, Spec("y", ("x",), degree=6)).model
    assert cell_formula(model) is None
    with pytest.raises(UserError, match="too large or too small"):
        workbook(model)


def test_control_characters_leave_the_files_readable():
    name = 'a\0\x01\n"b'
    frame = pd.DataFrame({name: [1, 2, 3, 4], "y": pd.Categorical(["\x02", "q", "q", "\x02"])})
    model = train(frame, Spec("y", (name,)), holdout=0).model
    for content in workbook(model), to_xlsx(with_predictions(model, as_table(frame))):
        assert openpyxl.load_workbook(BytesIO(content)).active.max_row >= 5


def test_rows_keep_their_place_cells_and_headings():
    content = b"X,Note,predicted y\n10,=1+1,a\n12..5,b,b\n,c,c\n" + b"2,d,d\n" * 60
    frame = with_predictions(line(), read_table(content))
    added = ["predicted y (2)", "95% low", "95% high", "note (2)"]
    assert list(frame) == ["X", "Note", "predicted y", *added]
    assert frame.X.tolist()[:2] == [10, "12..5"]
    assert frame.Note.tolist()[:3] == ["=1+1", "b", "c"]
    assert frame[added[0]].tolist() == pytest.approx([21, 6, 6, *[5] * 60])
    assert "blank" in frame[added[3]].iloc[2]


def test_chances_are_named_by_class():
    for kind, added in [
        ("logistic", ["predicted passed", "chance of fail", "note"]),
        (
            "three classes",
            ["predicted grade", *(f"chance of {c}" for c in ("=1+1", "b*", "c")), "note"],
        ),
    ]:
        assert list(with_predictions(case(kind).model, as_table(rows()))) == [*rows(), *added]


def test_csv_guards_text_and_leaves_numbers():
    frame = pd.DataFrame(
        {
            "=a": pd.Categorical(["=1+1", None, "é;=2"]),
            MARKUP: [-1.5, np.nan, 2],
            "mixed": [-3.0, " @b", "-4"],
            "day": pd.to_datetime(["2021-04-03", None, "2021-04-04"]),
        }
    )
    assert to_csv(frame).decode().split("\r\n") == [
        f"\ufeff'=a,{MARKUP},mixed,day",
        "'=1+1,-1.5,-3.0,2021-04-03",
        ",,' @b,",
        "é;'=2,2.0,-4,2021-04-04",
        "",
    ]
    assert frame.iloc[0, 0] == "=1+1"


def test_xlsx_keeps_each_cells_kind():
    day, old = pd.Timestamp("2021-04-03 10:30"), pd.Timestamp("1850-01-02")
    cells = ["=1+1", "02134", "http://a.example", -1.5, np.int64(3), 2**60, day, old, None, np.inf]
    sheet = openpyxl.load_workbook(BytesIO(to_xlsx(pd.DataFrame({"=a": cells})))).active
    expected = ["=a", *cells[:5], str(2**60), day, "1850-01-02", None, "inf"]
    assert [cell.value for cell in sheet["A"]] == expected
    assert not any(cell.data_type == "f" or cell.hyperlink for cell in sheet["A"])


@pytest.mark.parametrize("cells", [np.zeros(1_048_576), ["x" * 32_768]], ids=["rows", "text"])
def test_more_than_a_sheet_holds_is_refused(cells):
    with pytest.raises(UserError, match="CSV"):
        to_xlsx(pd.DataFrame({"a": cells}))


@pytest.mark.parametrize(
    "spec",
    [
        Spec("y", log_target=True),
        Spec("y", above=33, positive="33 or less"),
        Spec("passed", positive="fail", threshold=0.3),
        Spec("bought"),
        Spec("grade"),
    ],
)
def test_new_rows_score_as_held_out_rows_do(spec):
    run = train(rows(), replace(spec, inputs=("x", "colour")), holdout=range(100))
    new = rows().head(102).copy()
    new.loc[100:, spec.target] = np.nan
    if spec.target in ("passed", "grade"):
        new[spec.target] = new[spec.target].str.upper()
        new.loc[101, spec.target] = "unheard of"
    scores, scored = score_new_rows(run.model, as_table(new.rename(columns=str.upper)))
    assert scored == 100
    assert scores == pytest.approx(run.scores.loc["holdout"].to_dict())


def test_nothing_is_scored_without_a_target():
    assert score_new_rows(line(), read_table(b"x\n1\n2\n")) is None
    assert score_new_rows(line(), read_table(b"x,y\n1,\n2,\n")) is None
