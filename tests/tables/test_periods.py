"""Sheets with periods across the top, and series of several frequencies."""

from datetime import date

import pytest
from sheet_writing import cells, chosen, csv_of, questions, read, xlsx

from fitsheet.tables import read_table


@pytest.mark.parametrize(
    ("periods", "name", "expected"),
    [
        ([date(2024, m, 1) for m in range(1, 5)], "Period", [f"2024-0{m}-01" for m in range(1, 5)]),
        (
            ["Jan-24", "Feb-24", "Mar-24", "Apr-24"],
            "Period",
            [f"2024-0{m}-01" for m in range(1, 5)],
        ),
        (["FY2021", "FY2022", "FY2023", "FY2024"], "Year", [2021, 2022, 2023, 2024]),
        ([2021, 2022, 2023, 2024], "Year", [2021, 2022, 2023, 2024]),
        (["Nov", "Dec", "Jan", "Feb"], "Period", [1, 2, 3, 4]),
    ],
)
def test_one_answer_turns_a_profit_and_loss_statement(periods, name, expected):
    content = xlsx(
        [
            ["Profit and loss"],
            ["", *periods, "Total"],
            ["Income"],
            ["Sales", 100, 120, 90, 150, 460],
            ["Fees", 11, 13, 12, 17, 53],
            ["Total income", 111, 133, 102, 167, 513],
            ["Rent", 30, 30, 31, 31, 122],
        ]
    )
    (question,) = [note for note in questions(read_table(content)) if note.kind == "turn"]
    assert cells(read_table(content, **chosen(question.answers[1]))) == {
        name: expected,
        "Sales": [100, 120, 90, 150],
        "Fees": [11, 13, 12, 17],
        "Total income": [111, 133, 102, 167],
        "Rent": [30, 30, 31, 31],
    }


def test_periods_are_turned_before_the_limit_on_columns(monkeypatch):
    monkeypatch.setenv("FITSHEET_LIMITS", "hosted")
    days = [str(date.fromordinal(738_000 + day)) for day in range(600)]
    table = read_table(csv_of([["shop", *days], ["A", *range(600)], ["B", *range(5, 605)]]))
    assert cells(table) == {"Period": days, "A": list(range(600)), "B": list(range(5, 605))}


def test_any_sheet_can_be_turned():
    assert cells(read("who,Ann,Bob / age,31,45 / pay,5,7", turn=True)) == {
        "who": ["Ann", "Bob"],
        "age": [31, 45],
        "pay": [5, 7],
    }


def test_stacked_frequencies_under_a_list_of_settings():
    settings = (
        "Title,Prices / Code,L5 / Unit,Index / Released,15-02-2023 / Next,22 March 2023 / Notes,"
    )
    quarters = [f"2020 Q{n},{10 + n}" for n in range(1, 5)]
    months = [f"2020 {month},{20 + n}" for n, month in enumerate(["JAN", "FEB", "MAR"])]
    rows = " / ".join([settings, "2020,1", "2021,2", *quarters, *months])
    table = read(rows)
    assert cells(table) == {
        "Column A": [f"2020-0{m}-01" for m in (1, 2, 3)],
        "Column B": [20, 21, 22],
    }
    assert len(questions(table)) == 2
    assert cells(read(rows, frequency="quarter"))["Column B"] == [11, 12, 13, 14]
