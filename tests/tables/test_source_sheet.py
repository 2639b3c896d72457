"""A table leads back to every row and cell of its sheet."""

from datetime import date, time

import pandas as pd
from sheet_writing import csv_of, xlsx

from fitsheet.tables import as_table, read_table, source_sheet


def test_a_text_file_comes_back_as_written():
    rows = [
        ["Prices", "", "", ""],
        ["", "", "", ""],
        ["who", "", "at", "cost"],
        ["Acme", "", "09:30", "1,10"],
        ["", "", "", ""],
        ["ACME ", " ", "10:00", "€1.200,50"],
        ["Total", "", "", "1.201,60"],
    ]
    sheet = source_sheet(read_table(csv_of(rows, ";")))
    assert sheet.cells.to_numpy().tolist() == rows
    assert (sheet.header, list(sheet.rows)) == (range(3, 4), [4, 6])
    assert (sheet.positions, sheet.separator, sheet.decimal) == (
        {"who": 0, "at": 2, "cost": 3},
        ";",
        ",",
    )


def test_a_workbook_comes_back_with_its_values_and_formats():
    def touch(book):
        sheet = book.worksheets()[0]
        sheet.write("C3", 1200, book.add_format({"num_format": '"$"#,##0'}))
        sheet.write("D3", time(6), book.add_format({"num_format": "h:mm"}))

    rows = [[], [None, "day", "cost", "at", "ok"], [None, date(2021, 4, 3), 0, 0, True]]
    table = read_table(xlsx(rows, touch=touch))
    sheet = source_sheet(table)
    assert sheet.cells.loc[3].tolist() == ["", 44289, 1200, 0.25, True]
    assert sheet.formats.loc[3].tolist() == ["", "yyyy-mm-dd", '"$"#,##0', "h:mm", ""]
    assert (sheet.positions["cost"], table.columns["cost"].currency) == (2, "$")


def test_a_frame_is_its_own_sheet():
    sheet = source_sheet(as_table(pd.DataFrame({"x": [1.5, None], "g": ["a", "b"]})))
    assert sheet.cells.to_numpy().tolist() == [["x", "g"], [1.5, "a"], ["", "b"]]
    assert list(sheet.rows) == [2, 3]
