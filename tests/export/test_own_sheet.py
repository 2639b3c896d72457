"""The user's own sheet comes back cell for cell, with each prediction beside its own row."""

import csv
import io
import tracemalloc
from datetime import datetime, time

import numpy as np
import openpyxl
import pandas as pd
import pytest

from fitsheet import Spec, read_table, train
from fitsheet.analysis.new_files import read_for
from fitsheet.analysis.upload import Upload
from fitsheet.export.own_sheet import SET_ASIDE, own_sheet
from fitsheet.export.predictions import with_predictions

TEXTS = [
    *("09:30", "1.10", "+441234567890", "+44 (0)20 7946", "Acme", "ACME ", "$1,200", "526301100"),
    *("007", "1e5", "-", "n/a", 'say "hi"', "a,b;c", "two\nlines", "Ünï <&> _x0041_", "TRUE", ""),
]
STORED = [
    *((text, "General") for text in (*TEXTS[:-2], "=1+1")),
    *((1.1, "0.00"), (1200, '"$"#,##0'), (0.125, "0.0%"), (2134, "00000"), (True, "General")),
    *((datetime(2023, 4, 3), "dd/mm/yyyy"), (time(9, 30), "h:mm"), (None, "General")),
]


def line(target="y", slope=2.0):
    frame = pd.DataFrame({"x": np.arange(50.0), target: 1 + slope * np.arange(50.0)})
    return train(frame, Spec(target, ("x",)), holdout=0).model


def untidy(rng, pick, number):
    """Rows, and the value of x by the position of each row of data."""
    rows = [["Listings for May"], []][: rng.choice([0, 2])]
    rows, given = [*rows, ["code", "x", "remark", "more"]], {}
    for n in range(int(rng.integers(12, 30))):
        rows += [[]] * int(n > 2 and rng.random() < 0.15)
        given[len(rows)] = x = round(rng.uniform(1, 40), 2)
        rows.append([f"r{n}", number(x), pick(), pick()])
    return rows + [[], ["Source: our office"]] * int(rng.integers(2)), given


def parsed(content, separator=","):
    return list(
        csv.reader(io.StringIO(content.decode("utf-8-sig"), newline=""), delimiter=separator)
    )


def cells(content):
    sheet = openpyxl.load_workbook(io.BytesIO(content)).active
    return [[(cell.value, cell.number_format) for cell in row] for row in sheet.iter_rows()]


@pytest.mark.parametrize("seed", range(24))
def test_a_text_file_comes_back_cell_for_cell(seed):
    rng, (separator, decimal) = np.random.default_rng(seed), [",.", ";,", "\t.", ";."][seed % 4]
    rows, given = untidy(rng, lambda: rng.choice(TEXTS), lambda x: f"{x:.2f}".replace(".", decimal))
    csv.writer(file := io.StringIO(), delimiter=separator).writerows(rows)
    sheet = own_sheet(line(), read_table(file.getvalue().encode()))
    back = parsed(sheet.to_csv(), separator)
    assert [row[:4] for row in back] == [[*row, *[""] * (4 - len(row))] for row in rows]
    found = {at: row[4] for at, row in enumerate(back) if row[4] and row[4] != "predicted y"}
    assert all(decimal in text for text in found.values())
    found = {at: float(text.replace(",", ".")) for at, text in found.items()}
    assert found == pytest.approx({at: 1 + 2 * x for at, x in given.items()})
    in_excel = cells(sheet.to_xlsx())
    assert all(in_excel[at][1] == (x, "0.00") for at, x in given.items())
    texts = [(in_excel[at][2][0] or "").replace("_x005F", "") for at in given]
    assert texts == [rows[at][2] for at in given]


@pytest.mark.parametrize("seed", range(6))
def test_a_workbook_comes_back_with_its_values_and_formats(seed):
    rng, book = np.random.default_rng(seed), openpyxl.Workbook()
    stored = [cell for cell in STORED if "_x" not in str(cell[0])]  # openpyxl does not escape it
    rows, given = untidy(
        rng, lambda: stored[rng.integers(len(stored))], lambda x: (x, "0.0 \\k\\g")
    )
    for at, row in enumerate(rows, 1):
        for place, entry in enumerate(row, 1):
            cell = book.active.cell(at, place)
            cell.value, cell.number_format = (
                entry if isinstance(entry, tuple) else (entry, "General")
            )
            cell.data_type = "s" if isinstance(cell.value, str) else cell.data_type
    book.save(file := io.BytesIO())
    back = cells(own_sheet(line(), read_table(file.getvalue())).to_xlsx())
    assert [row[:4] for row in back] == cells(file.getvalue())
    found = {at: row[4][0] for at, row in enumerate(back) if isinstance(row[4][0], float | int)}
    assert found == pytest.approx({at: 1 + 2 * x for at, x in given.items()})


def test_a_workbook_as_csv_shows_dates_times_and_shares():
    book = openpyxl.Workbook()
    book.active.append(["x", "day", "at", "share", "ok", "remark"])
    for x in range(3):
        book.active.append([x + 0.5, datetime(2023, 4, 3), time(9, 30), 0.125, True, "-1+1"])
        book.active.cell(x + 2, 4).number_format = "0.0%"
    book.save(file := io.BytesIO())
    back = parsed(own_sheet(line(), read_table(file.getvalue())).to_csv(";,"), ";")
    assert back[1][:6] == ["0,5", "2023-04-03", "9:30:00", "12,5%", "TRUE", "'-1+1"]


def test_only_what_would_run_gets_an_apostrophe():
    texts = ["=1+1", "@SUM(A1)", "-2+cmd|' /c x'!A0", "a;=1", "+44 20 7946", "-$5", "@home"]
    content = pd.DataFrame({"x": range(7), "remark": texts}).to_csv(index=False).encode()
    back = [row[1] for row in parsed(own_sheet(line(), read_table(content)).to_csv())[1:]]
    assert back == [*(f"'{text}" for text in texts[:3]), "a;'=1", *texts[4:]]


def test_a_row_that_is_not_data_says_so_and_moves_no_other():
    lines = ["name,x,a,b,c", *(f"p{n},{n},1,{n},3" for n in range(1, 9)), "Total,36,8,36,24"]
    back = parsed(own_sheet(line(), read_table("\n".join(lines).encode())).to_csv())
    assert [float(row[5]) for row in back[1:-1]] == [1 + 2 * n for n in range(1, 9)]
    assert back[-1] == ["Total", "36", "8", "36", "24", "", "", "", SET_ASIDE]


@pytest.mark.parametrize(
    ("write", "text", "value", "code"),
    [
        (lambda x: f'"${1000 * x:,.0f}"', "$25", 25_000, "\\$#,##0"),
        (lambda x: f"{x:.2f}%", "25.0", 0.25, "%"),
        (lambda x: f"{round(x * 6) // 60}:{round(x * 6) % 60:02}", "2:30", 2.5 / 24, "[h]:mm"),
    ],
)
def test_predictions_are_in_the_targets_format(write, text, value, code):
    lines = (f"{x},{write(x + 0.4 * (-1) ** x * (x != 25) + 0.01)}" for x in range(10, 41))
    table = read_table("\n".join(["x,y", *lines]).encode())
    sheet = own_sheet(train(table, Spec("y", ("x",)), 0).model, read_table(b"x,z\n25,a\n26,b\n"))
    assert parsed(sheet.to_csv())[1][2].startswith(text)
    found, shown = cells(sheet.to_xlsx())[1][2]
    found = found.total_seconds() / 86_400 if hasattr(found, "total_seconds") else found
    assert (found, code in shown) == (pytest.approx(value, rel=0.01), True)


def test_a_rating_is_also_given_in_words():
    points = ["Never", "Rarely", "Sometimes", "Often"]
    table = read_table("\n".join(["x,y", *(f"{n},{points[n // 10]}" for n in range(40))]).encode())
    back = parsed(own_sheet(train(table, Spec("y", ("x",)), 0).model, table).to_csv())
    assert [back[row][3] for row in (0, 5, 15, 25, 35)] == ["predicted y, in words", *points]


def test_a_ranked_list_holds_the_headings_and_those_rows():
    sheet = own_sheet(line(), read_table(b"Calls\n\nname,x\na,1\nb,3\nc,2\n"))
    back = parsed(sheet.only(pd.Index([5, 6])).to_csv())
    assert [row[:2] for row in back] == [["name", "x"], ["b", "3"], ["c", "2"]]
    assert [row[2][0] for row in back] == ["p", "7", "5"]


def test_an_open_date_order_is_read_one_way_everywhere():
    days = pd.date_range("2023-01-01", periods=120)
    lines = (f"{day:%d/%m/%Y},{n}" for n, day in enumerate(days))
    table = read_table("\n".join(["day,y", *lines]).encode())
    model = train(table, Spec("y", ("day",)), 0).model
    upload = Upload("new.csv", b"day,n\n03/04/2023,1\n05/11/2023,2\n12/01/2023,3\n")
    frame = with_predictions(model, upload.read({}))
    assert (frame.day.iloc[0], frame["predicted y"].iloc[0]) == (days[92], pytest.approx(92))
    assert read_for(model, upload, {}).frame.day.iloc[0] == days[92]
    overruled = read_for(model, upload, {"date_order": {"day": "mdy"}})
    assert model.predict(overruled).prediction.iloc[0] == pytest.approx(62)


def test_notes_stay_short_and_small_when_everything_is_unusual():
    rng, names = np.random.default_rng(0), [f"{'a long heading ' * 8}{n}" for n in range(40)]
    known = pd.DataFrame(rng.normal(size=(200, 41)), columns=[*names, "y"])
    model = train(known, Spec("y", tuple(names))).model
    new = pd.DataFrame(rng.normal(100, 1, (24_000, 40)), columns=names)
    tracemalloc.start()
    notes = model.predict(new).note
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert notes.str.endswith("And 38 more.").all()
    assert notes.str.len().max() < 300
    assert peak < 60e6


def test_a_blank_that_training_rows_had_too_needs_no_note():
    known = pd.DataFrame({"alley": ["paved", None, "gravel"] * 10, "y": np.arange(30.0)})
    model = train(known, Spec("y", ("alley",), missing="fill")).model
    assert set(model.predict(known).note) == {""}
