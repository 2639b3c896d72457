import io
from datetime import date, datetime

import pytest
import xlsxwriter
from sheet_writing import cells, chosen, ods, questions, told, xlsx, zipped

from fitsheet.errors import UserError
from fitsheet.tables import read_table

DATA = [["x", "y"], [1, 2], [3, 4]]


def test_cells_keep_their_types():
    rows = [
        ["x", "when", "ok", "mixed"],
        [1.75, date(2021, 4, 3), True, 1.125],
        [0.1 + 0.2, datetime(2021, 4, 4, 9, 30), False, "2,5"],
    ]
    table = read_table(xlsx(rows))
    assert cells(table) == {
        "x": [1.75, pytest.approx(0.3)],
        "when": ["2021-04-03", "2021-04-04 09:30:00"],
        "ok": ["True", "False"],
        "mixed": [1.125, 2.5],
    }
    assert (table.reading.sheets, table.reading.encoding) == (("Sheet1",), None)


def test_a_table_away_from_the_corner_keeps_its_row_numbers():
    table = read_table(xlsx([[], [], *([None, *row] for row in DATA)]))
    assert (list(table.frame.index), table.reading.header_row, table.notes) == ([4, 5], 3, ())


def test_percent_formats_and_error_cells():
    def touch(book):
        sheet = book.worksheets()[0]
        sheet.write_column(1, 0, [0.12, 0.075], book.add_format({"num_format": "0.0%"}))
        sheet.write_formula(2, 1, "=1/0", None, "#DIV/0!")

    table = read_table(xlsx(DATA, touch=touch))
    assert cells(table) == {"x": [0.12, 0.075], "y": [2, None]}
    assert [column.percent for column in table.columns.values()] == [True, False]
    assert "“#DIV/0!” in row 3" in told(table)


def test_formulas_that_were_never_worked_out_are_warned_of():
    assert "formulas" in told(read_table(xlsx([["x", "y"], [1, "=A2*2"], [3, "=A3*2"]])))


def test_a_row_whose_formula_sums_up_others_is_no_data():
    rows = [
        ["shop", "v", "running"],
        *([f"S{n}", 10 + n] for n in range(6)),
        ["Shown", 0],
        ["S9", 5],
    ]

    def touch(book):
        sheet = book.worksheets()[0]
        sheet.write_formula("B8", "=SUBTOTAL(109,B2:B7)", None, 23)
        for row in range(3, 8):
            sheet.write_formula(f"C{row}", f"=SUM(C$2:C{row - 1})", None, row)

    assert cells(read_table(xlsx(rows, touch=touch)))["v"] == [10, 11, 12, 13, 14, 15, 5]


@pytest.mark.parametrize("from_1904", [False, True])
def test_times_keep_their_fractions_and_their_days(from_1904):
    days, buffer = [58.21 / 86_400, 0.3125, 1, 2.25], io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"date_1904": from_1904}) as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["t", *days], book.add_format({"num_format": "h:mm:ss"}))
    assert cells(read_table(buffer))["t"] == pytest.approx([24 * day for day in days])


def test_merged_cells():
    def touch(book):
        sheet = book.worksheets()[0]
        sheet.merge_range("A1:A2", "group")
        sheet.merge_range("B1:C1", "size")
        sheet.merge_range("A3:A4", "A")

    rows = [[], [None, "w", "h"], [None, 1, 2], [None, 3, 4], ["B", 5, 6]]
    assert cells(read_table(xlsx(rows, touch=touch))) == {
        "group": ["A", "A", "B"],
        "size w": [1, 3, 5],
        "size h": [2, 4, 6],
    }


def test_the_first_visible_sheet_of_data_is_read_and_the_others_offered():
    cover = [["About this survey"], ["All figures are provisional."]]
    sheets = (cover, [["secret"], [1], [2]], [], DATA, [["z"], [9]])
    content = xlsx(*sheets, touch=lambda book: book.worksheets()[1].hide())
    table = read_table(content)
    (question,) = questions(table)
    assert [answer.value for answer in question.answers] == ["Sheet4", "Sheet1", "Sheet5"]
    assert "Hidden sheets were not read: “Sheet2”" in told(table)
    answered = read_table(content, **chosen(question.answers[2]))
    assert (cells(answered), answered.notes) == ({"z": [9]}, ())
    with pytest.raises(UserError, match="no sheet “Costs”"):
        read_table(content, sheet="Costs")


def test_ods_with_repeated_cells():
    content = ods([(1, [(1, "x"), (1, "y")]), (2, [(2, 1.5)])])
    assert cells(read_table(content)) == {"x": [1.5, 1.5], "y": [1.5, 1.5]}


LOCKED = "<manifest:file-entry><manifest:encryption-data/></manifest:file-entry>"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"\xd0\xcf\x11\xe0" + bytes(508) + "EncryptedPackage".encode("utf-16-le"), "password"),
        (ods([(1, [(1, "x")])], LOCKED), "password"),
        (b"\xd0\xcf\x11\xe0" + bytes(2000), "damaged"),
        (xlsx(DATA)[:-200], "damaged"),
        (zipped({"word/document.xml": "<document/>"}), "another kind of document"),
        (xlsx([]), "empty"),
    ],
    ids=["locked xlsx", "locked ods", "broken xls", "cut short", "a letter", "no cells"],
)
def test_refusals_name_the_cause(content, cause):
    with pytest.raises(UserError, match=cause):
        read_table(content)
