import pytest
from sheet_writing import cells, read, told

from fitsheet.errors import UserError

SALES = [412, 388, 530, 275, 610, 455, 390, 505]
SHOPS = "shop,sales / " + " / ".join(f"S{n},{sales}" for n, sales in enumerate(SALES))
REPORT = "Sales 2024,, /  / shop,a,b / N,1,10 /  / S,2,20 / Total,3,30 /  / Source: our books,,"


def test_trailing_commas_are_no_columns():
    assert cells(read("x,y,, / 1,2,, / 3,4,,")) == {"x": [1, 3], "y": [2, 4]}


def test_a_report_gives_the_table_alone_and_names_the_rest():
    table = read(REPORT)
    assert cells(table) == {"shop": ["N", "S"], "a": [1, 2], "b": [10, 20]}
    assert list(table.frame.index) == [4, 6]
    assert table.reading.header_row == 3
    for rows in ("row 1", "rows 5 and 8", "row 7", "row 9"):
        assert rows in told(table)


def test_rows_set_aside_can_be_kept():
    assert list(read(REPORT, keep_rows=True).frame.index) == [4, 6, 7, 9]


def test_a_total_that_is_no_total_is_data():
    assert cells(read("firm,v / Shell,5 / BP,7 / Total,9"))["v"] == [5, 7, 9]


@pytest.mark.parametrize(
    ("rows", "kept"),
    [
        ("g,v / A,1 / A,2 / A Total,3 / B,5 / B,6 / B Total,11 / Grand Total,14", [2, 3, 5, 6]),
        ("g,v / Total,7 / A,1 / B,2 / C,4", [3, 4, 5]),
        ("g,v,w / A,1,5 / B,2,6 / C,6,7 / Sum,9,18 / Average,3,6", [2, 3, 4]),
        ("g,v,w / A,1,5 / B,2,6 / C,4,7 / ,7,18", [2, 3, 4]),
        ("year,v,rate / 2020,10,0.1 / 2021,30,0.5 / Total,40,0.4", [2, 3]),
        ("name,v / Ann,1 / Bob,2 / Cy,9 / Max,5", [2, 3, 4, 5]),
        ("x,y / 1,1 / 2,2 / 3,3", [2, 3, 4]),
        ("a,b,c,d,e,v / p,q,r,s,t,5 / p,q,r,s,u,7 / ,,,,Total,12", [2, 3]),
        (f"{SHOPS} / Whole chain,{sum(SALES)}", range(2, 10)),
        (f"{SHOPS} / Chain,{sum(SALES)} / Mean per shop,{sum(SALES) / 8}", range(2, 10)),
        (f"{SHOPS} / YTD,{sum(SALES[:-2])}", range(2, 10)),
        (f"{SHOPS} / Total,{sum(SALES[::2])}", range(2, 10)),
        (f"{SHOPS} / Total,{max(SALES) + 5}", range(2, 11)),
        (
            "g,v,w / a,1201,35.5 / b,3410,12.25 / East,4611,47.75 / c,15,1 / d,2215,7.5 / West,2230,8.5",
            [2, 3, 5, 6],
        ),
        ("n,v / 1,1 / 2,1 / 3,2 / 4,4 / 5,8 / 6,3", range(2, 8)),
        ("who,town,v / Ann,Rome,1 / Bob,Rome,2 / Di,Rome,4 /  / Cy,Rome,", [2, 3, 4, 6]),
        ("| a | b | / |:-|-:| / | 1 | 2 | / | 3 | 4 |", [3, 4]),
        ("a,b / 1,2 / a,b / 3,4", [2, 4]),
        ("a,b / 1,2 / # pump off / 3,4", [2, 4]),
        ("a,b / 1,2 / 3,4 /  / Costs / k,l / 10,20 / 30,40", [2, 3]),
        ("a,b / 1,2 / 3,4 /  / 5,6", [2, 3, 5]),
        ("a,b,c / 1,2,3 / 4,5,6 / Note: rounded, so, roughly", [2, 3]),
        ("land,v,w / Chad,1,2 / Peru,3,4 / Togo,,", [2, 3, 4]),
        ("| a | b | / |---|---| / | 1 | 2 | / | 3 | 4 |", [3, 4]),
        ("Report / Name,City / Ann,Rome / Bob,Oslo / Source: survey", [3, 4]),
    ],
)
def test_only_rows_of_data_are_kept_and_the_others_are_noted(rows, kept):
    table = read(rows)
    assert list(table.frame.index) == list(kept)
    assert ("Left out" in told(table)) == (len(kept) < rows.count(" / "))


@pytest.mark.parametrize(
    ("rows", "names", "first_row"),
    [
        ("1.5,2 / 3,4 / 5,6", ["Column A", "Column B"], 1),
        ("5.1,setosa / 4.9,setosa / 4.7,virginica", ["Column A", "Column B"], 1),
        ("land,2019,2020 / A,1,2 / B,3,4", ["land", "2019", "2020"], 2),
        ("land,Jan 2020,Feb 2020 / A,1,2 / B,3,4", ["land", "Jan 2020", "Feb 2020"], 2),
        ("0,1,2 / 1.5,2.5,9 / 2.5,1.5,3", ["0", "1", "2"], 2),
        (",a,a,a (2) / 0,1,2,3 / 1,3,4,5", ["Column A", "a", "a (3)", "a (2)"], 2),
        ("dry,,wet, / x,y,x,y / 1,2,3,4", ["dry x", "dry y", "wet x", "wet y"], 3),
        ("name,w,h / -,kg,cm / a,2,3 / b,3,4", ["name", "w kg", "h cm"], 3),
        ("name,v,w / a,late,late / b,1,2 / c,2,3", ["name", "v", "w"], 2),
        ("n,v / a,late / b,late / c,late / d,late" + " / e,1" * 20, ["n", "v"], 2),
        ("By,Bob / Points,3 /  / x,y / 1,2 / 3,4 / 5,6 / 7,8 / 9,1", ["x", "y"], 5),
        ("Made,Monday, 3 May / x,y / 1,2 / 3,4", ["x", "y"], 3),
        ("item,cost /  / rent,2000 / food,300 / bus,40", ["item", "cost"], 3),
        ("# x y / 1 2 / 3 4 / 5 6 / 7 8", ["x", "y"], 2),
        ("t (s) v (m/s) / 1 2 / 3 4 / 5 6 / 7 8", ["t (s)", "v (m/s)"], 2),
        ("x,y / ant,1,2 / bee,3,4", ["Column A", "x", "y"], 2),
        ('" unit\nprice ",b / 1,2', ["unit price", "b"], 2),
    ],
)
def test_headers(rows, names, first_row):
    frame = read(rows).frame
    assert (list(frame.columns), frame.index[0]) == (names, first_row)


def test_the_header_can_be_overruled():
    rows = "a,b / c,d / 1,2 / 3,4"
    assert list(read(rows, header_row=2).frame) == ["c", "d"]
    assert list(read(rows, header_row=1, header_rows=2).frame) == ["a c", "b d"]
    assert list(read(rows, header_row=0).frame.index) == [1, 2, 3, 4]


@pytest.mark.parametrize(
    "options",
    [
        {"header_row": -1},
        {"header_row": 3},
        {"header_row": "1"},
        {"header_rows": 0},
        {"sheet": "Data"},
        {"sheet": 1},
        {"separator": "ab"},
        {"encoding": "klingon"},
        {"encoding": "hex"},
        {"encoding": "utf-32"},
        {"decimal": ";"},
        {"decimal": {"z": ","}},
        {"date_order": ["dmy"]},
        {"kinds": "number"},
        {"kinds": {"x": "text"}},
        {"kinds": {"z": "number"}},
        {"keep_rows": "yes"},
    ],
)
def test_bad_options(options):
    with pytest.raises(UserError):
        read("x,y / 1,2 / 3,4", **options)
