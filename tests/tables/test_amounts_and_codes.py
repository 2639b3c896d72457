"""Cells with several numbers or a unit, codes for a blank, and dates written as numbers."""

import numpy as np
import pytest
from sheet_writing import cells, chosen, column, questions, read, told, values

from fitsheet.tables import conform


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        ("2 hr 22 min|1 hr 5 min|45 min|3 hrs", [2 + 22 / 60, 1 + 5 / 60, 0.75, 3]),
        ("2h 22m|1h|50m|2h30", [2 + 22 / 60, 1, 50 / 60, 2.5]),
        ("1m 20s|45s|2m", [4 / 3, 0.75, 2]),
        ("5 ft 4 in|6 ft|5 feet 11 inches", [5 + 4 / 12, 6, 5 + 11 / 12]),
        ("5'4\"\"|6'|5' 11''|5'6", [5 + 4 / 12, 6, 5 + 11 / 12, 5.5]),
        ("7 lb 8 oz|6 lbs", [7.5, 6]),
        ("1 yr|4 yrs|2 yrs|6 months", [1, 4, 2, 0.5]),
        ("1 story|2 stories|3 stories", [1, 2, 3]),
        ("1 Jahr|2 Jahre|3 Jahre", [1, 2, 3]),
        ("1 person|2 people|5 people", [1, 2, 5]),
        ("45:00|1:01:30|54:00", [0.75, 1.025, 0.9]),
        ("9:30|10:15:00|11:00", [9.5, 10.25, 11]),
        ("1:01.2|58.5|1:12.0", [61.2 / 3600, 58.5 / 3600, 72 / 3600]),
        ("8:30 PM|12:15 am|12:00 PM|9 AM", [20.5, 0.25, 12, 9]),
        ("7 / 10|10 / 10|6.5/10|3 out of 10", [7, 10, 6.5, 3]),
        ("1056|2100 - 2850|1200|900", [1056, 2475, 1200, 900]),
        ("$50k-70k|$60K - $90K|$55k-$65k", [60_000, 75_000, 60_000]),
        ("143.9#|150.1|12", [143.9, 150.1, 12]),
        ("₹45 Lac|₹1.2 Cr|₹80 Lakh", [4_500_000, 12_000_000, 8_000_000]),
        ("1,200 sq ft|950 sqft|1100 sq. ft.", [1200, 950, 1100]),
        ("$12/hr|$15/hr", [12, 15]),
        ("4.5 out of 5 stars|3 out of 5 stars", [4.5, 3]),
        ("1 day, 2:30:00|0:30:00|2 days 00:00:00", [26.5, 0.5, 48]),
        ("5 million|2.5 million", [5e6, 2.5e6]),
        ("0|1|2|3+", [0, 1, 2, 3]),
    ],
)
def test_amounts_are_read_whole_and_noted(texts, expected):
    table = column(texts)
    assert cells(table)["v"] == pytest.approx(expected)
    assert "“v”" in told(table)


@pytest.mark.parametrize(
    "texts",
    [
        "120/80|135/85|110/70|128/80",
        "555-1234|555-9876|312-4000",
        "2-1|0-0|1-3|4-2",
        "3 bed 2 bath|2 bed 1 bath|4 bed 2 bath",
        "12 High St|7 Mill Lane|12 Park Road",
        "|".join([f"{2000 + n} Toyota" for n in range(16)] + ["2001 Ford", "2003 Ford"]),
    ],
)
def test_no_number_is_read_by_dropping_another_part(texts):
    assert cells(column(texts))["v"] == texts.split("|")


def test_a_new_file_keeps_the_meaning_of_short_times():
    race, shift = (column(t).columns["v"] for t in ("45:00|1:01:30|54:00", "8:00:00|9:15:00"))
    assert values(conform(column("30:00"), "v", race)[0]) == [0.5]
    assert values(conform(column("8:30"), "v", shift)[0]) == [8.5]


RATINGS, AGES = [1, 2, 3, 4, 5] * 8, list(range(18, 71))


@pytest.mark.parametrize(
    ("real", "codes"),
    [
        (RATINGS, [99, 99]),
        (RATINGS, [-99, -99, -99]),
        (RATINGS, [98, 99, 99, -9, -9]),
        (AGES, [9999, 9999]),
        (AGES, [99] * 6),
        ([0, 12_000, 55_000, 140_000], [-99, -99]),
        ([-12.5, 3.1, 20.4], [999.9, 999.9]),
    ],
)
def test_a_far_repeated_code_is_blank_until_the_user_says_otherwise(real, codes):
    texts = "|".join(map(str, real + codes))
    table = column(texts)
    assert cells(table)["v"] == real + [None] * len(codes)
    (question,) = questions(table)
    assert cells(column(texts, **chosen(question.answers[1])))["v"] == real + codes
    assert values(conform(column(str(codes[0])), "v", table.columns["v"])[0]) == [None]


@pytest.mark.parametrize(
    "numbers",
    [
        [*range(35, 93, 3), 99, 99],
        [*range(80, 100), 99],
        [9, 19, 29, 99] * 5,
        [*RATINGS, 99],
        [*range(-120, 50, 7), -99, -99],
        [*range(-8, 9), -9, -9],
    ],
)
def test_a_number_that_belongs_stays(numbers):
    table = column("|".join(map(str, numbers)))
    assert (cells(table)["v"], table.notes) == (numbers, ())


@pytest.mark.parametrize(
    ("name", "numbers", "first"),
    [
        ("date", [2024041623, 2024041700], "2024-04-16T23"),
        ("stamp", range(2024041610, 2024041620), "2024-04-16T10"),
        ("timestamp", [1617408000, 1617494400], "2021-04-03"),
        ("joined", [44269, 44301], "2021-03-14"),
        ("month", [202301, 202302], "2023-01-01"),
    ],
)
def test_numbers_that_are_dates(name, numbers, first):
    table = read(f"{name},y / " + " / ".join(f"{number},1" for number in numbers))
    assert table.frame[name].iloc[0] == np.datetime64(first)
    assert [answer.value for answer in questions(table)[0].answers] == ["date", "number"]


def test_an_amount_is_no_date_for_a_word_in_its_name():
    assert read("start salary,y / 44269,1 / 41000,2").columns["start salary"].kind == "number"


def test_year_first_is_not_claimed_for_dates_that_end_in_their_year():
    table = read("d,y / 08/09/2023,1 / 25/09/2023,2", date_order="ymd")
    assert cells(table)["d"] == ["2023-09-08", "2023-09-25"]
    assert "cannot be read year first" in told(table)
    assert "read with the day first" in told(table)
    assert cells(read("d,y / 08/09/23,1", date_order="ymd"))["d"] == ["2008-09-23"]
