from datetime import date
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from sheet_writing import cells, read, values

from fitsheet.errors import UserError
from fitsheet.tables import Column, as_table, as_written, conform


def test_numbers_are_not_copied_and_labels_of_rows_stay():
    frame = pd.DataFrame({"x": [1.0, np.inf], 7: [1, 2], "t": ["a", "A"]}, index=["r", "r"])
    table = as_table(frame)
    assert np.shares_memory(table.frame["x"].to_numpy(), frame["x"].to_numpy())
    assert cells(table) == {"x": [1, np.inf], "7": [1, 2], "t": ["a", "a"]}
    assert (list(table.frame.index), table.reading) == (["r", "r"], None)
    assert frame["t"].tolist() == ["a", "A"]
    assert as_table(table) is table


@pytest.mark.parametrize(
    ("column", "kind", "expected"),
    [
        (pd.array([1, None], "Int64"), "number", [1, None]),
        (pd.array([True, None], "boolean"), "category", ["True", None]),
        ([True, False], "category", ["True", "False"]),
        (pd.Categorical([2.0, None], [1.0, 2.0]), "category", ["2", None]),
        (pd.Categorical(["1", "2"]), "category", ["1", "2"]),
        (["$1,200.50", None], "number", [1200.5, None]),
        ([Decimal("1.125"), "2,5", None], "number", [1.125, 2.5, None]),
        ([date(2021, 4, 3), None], "date", ["2021-04-03", None]),
        (pd.to_datetime(["2021-04-03 10:00+02:00"]), "date", ["2021-04-03 10:00:00"]),
        (pd.to_timedelta(["90min"]), "number", [1.5]),
        ([[1], [2]], "category", ["[1]", "[2]"]),
        (pd.array([], "str"), "number", []),
    ],
)
def test_dtypes(column, kind, expected):
    table = as_table(pd.DataFrame({"v": column}))
    assert (table.columns["v"].kind, cells(table)["v"]) == (kind, expected)
    if kind == "category":
        assert set(table.frame["v"].cat.categories) == set(expected) - {None}
    else:
        assert isinstance(table.frame["v"].dtype, np.dtype)


@pytest.mark.parametrize("route", ["file", "frame"])
@pytest.mark.parametrize(
    ("training", "new", "expected"),
    [
        ("25/04/2021", "03/04/2021", "2021-04-03"),
        ("04/25/2021", "03/04/2021", "2021-03-04"),
        ("25/04/2021", "04/25/2021", "2021-04-25"),
        ("99/04/25", "21/04/25", "2021-04-25"),
        ("2021-04-25", "44289", "2021-04-03"),
        ("2,5", "1,750", 1.75),
        ("2,5", "1.750", 1750),
        ("2.5", "1,750", 1750),
        ("2,5", "1.5", 1.5),
        ("5 kg", "7", 7),
        ("12%", "0.5", 0.5),
        ("02134", "10001", "10001"),
        ("10001|02134", "02134", "02134"),
        ("02134", "2134", "02134"),
        ("1|A|B", "1.0", "1"),
        ("NA|EU", "NA", "NA"),
        ("male|female", "NA", None),
    ],
)
def test_a_lone_cell_is_read_as_in_training(route, training, new, expected):
    like = read("v;w / " + " / ".join(f"{text};1" for text in training.split("|"))).columns["v"]
    table = read(f"v;w / {new};1") if route == "file" else as_table(pd.DataFrame({"v": [new]}))
    column, unreadable = conform(table, "v", like)
    assert (values(column), unreadable) == ([expected], {})
    assert column.index.equals(table.frame.index)


def test_the_new_files_other_columns_outrank_training():
    column, _ = conform(read("v;w / 1,750;2,5"), "v", Column("number", "."))
    assert values(column) == [1.75]


def test_cells_that_do_not_fit_are_given_back():
    table = read("v,d / soon,2021-04-03 / 2,2021-04-04 / 5 cm,")
    column, unreadable = conform(table, "v", Column("number", unit="kg"))
    assert (values(column), unreadable) == ([None, 2, None], {2: "soon", 4: "5 cm"})
    assert conform(table, "d", Column("number"))[1] == {2: "2021-04-03", 3: "2021-04-04"}
    with pytest.raises(UserError, match="“z”"):
        conform(table, "z", Column("number"))


def test_a_download_loses_no_cell():
    table = read("v,g / 1,a / 12..5,N/A / -,b / 4, / 5,a")
    written = as_written(table)
    assert values(written["v"]) == [1, "12..5", "-", 4, 5]
    assert values(written["g"]) == ["a", "N/A", "b", None, "a"]
    assert table.frame["v"].dtype == np.float64
