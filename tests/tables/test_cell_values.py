import numpy as np
import pytest
from sheet_writing import cells, chosen, column, questions, read, told

from fitsheet.tables import Column, label_key


def test_a_clean_file_has_no_notes_and_keeps_its_row_numbers():
    table = read("x,day,shop / 4.655,2021-03-04,A / 1.250,2021-03-05,B / ,,")
    assert table.notes == ()
    assert list(table.frame.index) == [2, 3]
    assert list(map(str, table.frame.dtypes)) == ["float64", "datetime64[us]", "category"]
    assert cells(table)["x"] == [4.655, 1.25]


def test_one_decimal_comma_settles_its_column():
    assert cells(read("x;y / 0,125;1 / 2,5;2 / 1,750;3"))["x"] == [0.125, 2.5, 1.75]


def test_one_late_day_settles_its_column():
    assert cells(read("d,y / 25/04/21,1 / 03/04/21,2"))["d"] == ["2021-04-25", "2021-04-03"]


def test_na_is_a_region_among_regions():
    table = read("region,v / NA,1.5 / EU,? / NA,2")
    assert cells(table) == {"region": ["NA", "EU", "NA"], "v": [1.5, None, 2]}


def test_money_in_several_spellings():
    table = read('price / "$1,200.50" / (300) / −45 / 1 250')
    assert cells(table)["price"] == [1200.5, -300, -45, 1250]
    assert table.columns["price"].currency == "$"


def test_percentages_are_shares():
    table = read("rate / 12% / 7.5%")
    assert cells(table)["rate"] == [0.12, 0.075]
    assert table.columns["rate"].percent


def test_case_and_spacing_make_one_level():
    table = read('shop / Retail / retail / "Retail "')
    assert list(table.frame["shop"].cat.categories) == ["Retail"]
    assert "“shop”" in told(table)


def test_a_typo_is_named_with_its_row():
    table = read(" / ".join(["v", *map(str, range(100)), "12..5", *map(str, range(100))]))
    assert table.frame["v"].sum() == 9900
    assert table.unreadable == {"v": {102: "12..5"}}
    assert "“12..5” in row 102" in told(table)


def test_codes_keep_their_zeros():
    assert cells(read("zip / 02134 / 10001"))["zip"] == ["02134", "10001"]


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        ("1.234,5|-2,5 €|3", [1234.5, -2.5, 3]),
        ("1'234.5|CHF 12.-", [1234.5, 12]),
        ("1\u202f234,5|1\xa0000", [1234.5, 1000]),
        ("12,34,567|Rs.100", [1234567, 100]),
        ("300-|$(5.5)|-$2|+4", [-300, -5.5, -2, 4]),
        ("1,5E-3|2e2", [0.0015, 200]),
        ("(12%)|0.7 %", [-0.12, 0.007]),
        ("１２．５|3", [12.5, 3]),
        ("5 kg|7.5kg|3", [5, 7.5, 3]),
        ("5 kg|300 g|3 kg|2 g", [5, 0.3, 3, 0.002]),
        ("5 kg|300 cm|3 kg|2 cm", ["5 kg", "300 cm", "3 kg", "2 cm"]),
        ("10:30|9:15", [10.5, 9.25]),
        (" 1 |.5|760.", [1, 0.5, 760]),
        ("1|#DIV/0!|...|n/a|None|2", [1, None, None, None, None, 2]),
        ("1|2|inf", [1, 2, None]),
        ("1|2|1e999", [1, 2, None]),
        ("1.5|2,5|3.5", [1.5, None, 3.5]),
        ("1.5K|900|2M|3B", [1500, 900, 2e6, 3e9]),
        ("300 K|280 K|15", [300, 280, None]),
        ("1.500 €|12.000 €", [1500, 12000]),
        ("12%|15|7%|0", [0.12, None, 0.07, 0]),
        ("1234567890123456789|1234567890123456788", ["1234567890123456789", "1234567890123456788"]),
        ('=""007""|=""012""', ["007", "012"]),
        ("0|1|3+", [0, 1, 3]),
        ("1st|2nd|3rd", ["1st", "2nd", "3rd"]),
        ("None|Gas|N/A|-", ["None", "Gas", None, "-"]),
        ("male|NA|female", ["male", None, "female"]),
        ("yes|Y|TRUE|no|N|yes|no", ["yes", "yes", "yes", "no", "no", "yes", "no"]),
        ("Leeds|Leeds.|York|Leeds", ["Leeds", "Leeds", "York", "Leeds"]),
        ("a|#SPILL!|#CALC!|#ERROR!|b", ["a", None, None, None, "b"]),
        ("2020-W01|2020-W53|2021-W01-3", ["2019-12-30", "2020-12-28", "2021-01-06"]),
        ("2008/09|1999/2000", ["2008-01-01", "1999-01-01"]),
        ("N|S|No", ["N", "S", "No"]),
        ("Jan|Feb", ["Jan", "Feb"]),
        ("2009-10|2010-11", ["2009-01-01", "2010-01-01"]),
        ("4-Mar-21|March 5th, 2021|6. März 2021", ["2021-03-04", "2021-03-05", "2021-03-06"]),
        ("Jan 2020|2020-02|2020M03|2020 Q2", [f"2020-0{month}-01" for month in (1, 2, 3, 4)]),
        ("3/14/2021 2:05 PM|3/4/2021 12:00 AM", ["2021-03-14 14:05:00", "2021-03-04"]),
        ("2021-03-04T10:00:00+02:00|2021-03-05T00:00Z", ["2021-03-04 10:00:00", "2021-03-05"]),
        ("03.04.2021|04.05.2021", ["2021-04-03", "2021-05-04"]),
        ("21-04-25|21-04-26|21-04-27", ["2021-04-25", "2021-04-26", "2021-04-27"]),
        ("01/02/2020|01/03/2020|01/04/2020", ["2020-02-01", "2020-03-01", "2020-04-01"]),
        (
            "2020-02-29|2021-02-29|2021-04-03|44290",
            ["2020-02-29", None, "2021-04-03", "2021-04-04"],
        ),
    ],
)
def test_spellings(texts, expected):
    assert cells(column(texts))["v"] == expected


@pytest.mark.parametrize(
    ("rows", "taken", "other"),
    [
        ('v,w / "6,718","1,100" / 5,6', [6718, 5], [6.718, 5]),
        ("v;w / 976;1 / 1.026;2", [976, 1026], [976, 1.026]),
        ("v,w / 03/04/2021,05/06/2021", ["2021-03-04"], ["2021-04-03"]),
        ("v,w / 1,- / -,2 / 3,4", [1, None, 3], [1, 0, 3]),
        ("v,w / <1,1 / 5,2", [None, 5], [1, 5]),
        ("v,w / 78115 b,1 / 5,2 / 6,3", [78115, 5, 6], [None, 5, 6]),
        ("v,w / -999,1 / 5,2", [None, 5], [-999, 5]),
        ("date,w / 44289,1", ["2021-04-03"], [44289]),
        ("zip code,w / 10001,1 / 94110,2", ["10001", "94110"], [10001, 94110]),
        ("v,w / 1,1 / 2,2 / few,3 / lots,4", ["1", "2", "few", "lots"], [1, 2, None, None]),
        ("v;w / 2,5;1" + " / 1.250;1" * 20, [None] + [1.25] * 20, [2.5] + [1250] * 20),
        ("Country,2020 / A,1 / B,3", ["A", "B"], ["Country", "A", "B"]),
        ("t,m / s,kg / 1,2 / 3,4", [1, 3], [None, 1, 3]),
        ("Ann,3.5 / Bob,3 / Cy,2", ["Ann", "Bob", "Cy"], ["Bob", "Cy"]),
        ("a,b / 1,2 / 4,1,200 / 3,3 / 5,5", [1, 3, 5], [1, 4, 3, 5]),
    ],
)
def test_one_question_whose_answers_settle_it(rows, taken, other):
    table = read(rows)
    (question,) = questions(table)
    assert next(iter(cells(table).values())) == taken
    for answer, expected in zip(question.answers, (taken, other), strict=True):
        answered = read(rows, **chosen(answer))
        assert not questions(answered)
        assert next(iter(cells(answered).values())) == expected


def test_answers_show_the_users_own_value():
    (question,) = questions(read('v / "6,718"'))
    assert "“6,718”" in question.text
    assert [answer.label.split()[0] for answer in question.answers] == ["6718", "6.718"]


def test_a_tie_follows_the_other_columns():
    table = read("a;b;c;d / 1,750;2,5;03/04/2021;25/04/2021")
    assert cells(table) == {"a": [1.75], "b": [2.5], "c": ["2021-04-03"], "d": ["2021-04-25"]}
    assert not questions(table)


def test_conventions_can_be_given_by_column():
    assert cells(read("a;b / 1,750;1,750", decimal={"a": ",", "b": "."})) == {
        "a": [1.75],
        "b": [1750],
    }


def test_numeric_codes_become_levels_in_numeric_order():
    table = column("10|2.0|1|2", kinds={"v": "category"})
    assert list(table.frame["v"].cat.categories) == ["1", "2", "10"]
    assert table.columns["v"] == Column("category")


@pytest.mark.parametrize("number", ["44289", "20210403", "1617408000"])
def test_numbers_can_be_made_dates(number):
    assert column(number, kinds={"v": "date"}).frame["v"].iloc[0] == np.datetime64("2021-04-03")


@pytest.mark.parametrize(
    ("texts", "words"),
    [
        ("$5|€4", "mixes the currencies"),
        ("25/04/2021|04/26/2021|03/04/2021", "some with the month first"),
        ("25/04/2021|2021-01-04|2021-02-04|2021-03-04", "swapped"),
    ],
)
def test_mixtures_are_warned_of(texts, words):
    assert any(words in note.text for note in column(texts).notes if note.level == "warning")


def test_label_keys():
    for same in (["New  York ", "new york"], ["é", "e\u0301"], ["Y", "yes", "TRUE"], ["1.0", "1"]):
        assert len(set(map(label_key, same))) == 1
    different = ["F", "no", "0", "01", "1", "10", "100", "yes"]
    assert len(set(map(label_key, different))) == len(different)
