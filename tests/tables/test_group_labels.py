"""A group's label that is given once, as in a pivot table."""

import pytest
from sheet_writing import cells, chosen, questions, read

from fitsheet.tables import source_sheet

PIVOT = (
    "Region,Shop,Item,Sales / East,A,tea,11 / ,,jam,23 / ,B,tea,35 / ,,jam,47 / East Total,,,116 / "
    "West,A,tea,52 / ,,jam,64 / ,C,tea,76 / ,,jam,88 / West Total,,,280 / Grand Total,,,396"
)


def test_groups_within_groups_are_filled_and_their_totals_left_out():
    table = read(PIVOT)
    assert cells(table)["Region"] == ["East"] * 4 + ["West"] * 4
    assert cells(table)["Shop"] == [*"AABBAACC"]
    assert source_sheet(table).cells.loc[3].tolist() == ["", "", "jam", "23"]


def test_the_guess_is_asked_about_and_can_be_overruled():
    (question,) = questions(read(PIVOT))
    filled, left = (read(PIVOT, **chosen(answer)) for answer in question.answers)
    assert cells(filled) == cells(read(PIVOT))
    assert cells(left)["Region"][:3] == ["East", None, None]
    assert not questions(filled) + questions(left)


@pytest.mark.parametrize(
    ("first", "second", "filled"),
    [("2020", "2021", [2020, 2021]), ("2021-03-01", "2021-03-02", ["2021-03-01", "2021-03-02"])],
)
def test_years_and_dates_are_filled(first, second, filled):
    table = read(f"When,Part,Sales / {first},a,5 / ,b,7 / ,c,4 / {second},a,8 / ,b,6 / ,c,9")
    assert cells(table)["When"] == [when for when in filled for _ in range(3)]


@pytest.mark.parametrize(
    "first",
    ["a,,,b,,,a,", ",a,,b,,", "a,b,c,,e,", "1.5,,,2.5,,", "a,,,,,"],
    ids=["repeats", "starts blank", "few blanks", "amounts", "one label"],
)
def test_true_blanks_stay(first):
    rows = (f"{label},{at},{at * at % 7}" for at, label in enumerate(first.split(","), 1))
    table = read(" / ".join(["first,x,y", *rows]))
    assert table.frame["first"].isna().tolist() == [not label for label in first.split(",")]
