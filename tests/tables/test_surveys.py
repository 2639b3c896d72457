"""Ordered answers, ticks, and the exports of survey tools."""

import random

import pandas as pd
import pytest
from sheet_writing import cells, chosen, column, csv_of, questions, read, values

from fitsheet.errors import UserError
from fitsheet.tables import as_table, lacking, read_like, read_table

AGREEMENT = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]


@pytest.mark.parametrize(
    "scale",
    [
        "|".join(AGREEMENT),
        "Disagree strongly|Disagree a little|Neither agree nor disagree|Agree a little|Agree strongly",
        "Very dissatisfied|Somewhat dissatisfied|Somewhat satisfied|Very satisfied",
        "Extremely unlikely|Unlikely|Neutral|Likely|Extremely likely",
        "Not at all useful|Not so useful|Somewhat useful|Very useful|Extremely useful",
        "Not at all|Slightly|Moderately|Very|Extremely",
        "Very difficult|Difficult|Neither easy nor difficult|Easy|Very easy",
        "Much worse|Somewhat worse|About the same|Somewhat better|Much better",
        "Never|Rarely|Sometimes|Often|Always",
        "Never|Less than once a month|Monthly|Once a week|2-3 times a week|Every day",
        "Poor|Fair|Good|Very good|Excellent",
        "1 - Very poor|2|3|4|5 - Excellent",
        "Very unhappy (1)|Unhappy (2)|Happy (3)|Very happy (4)",
        "<=1|2-5|8-12|45+",
        "Under 18|18-24|25 to 34|35–64|65 or older",
        "Less than 6 months|6 months - 1 year|1-2 years|3-5 years|More than 5 years",
        "Less than $25,000|$25,000 - $49,999|$50k-$100k|$100,000 or more",
        "< 1 year|1 year|2 years|9 years|10+ years",
        "None|1|2-3|4 or more",
        "250-500 g|501-999 g|1-2 kg|3-5 kg",
        "Under 500 m|500-999 m|1-2 km|3 or more km",
        "Under 1 year|1-2|3-5|6 or more years",
    ],
)
def test_scales_are_counted_from_one(scale):
    points = scale.split("|")
    answers = random.Random(0).sample(points * 2, 2 * len(points))
    table = column("|".join([*answers, "Don't know", "N/A", "Prefer not to say"]))
    assert table.columns["v"].scale == tuple(points)
    assert cells(table)["v"] == [points.index(answer) + 1 for answer in answers] + [None] * 3
    assert not table.unreadable


@pytest.mark.parametrize(
    "labels",
    [
        "1 - North|2 - South|3 - East",
        "Weekly|Monthly|Yearly",
        "Positive|Neutral|Negative",
        "not|notvery|somewhat|very",
        "<25|25+",
        "Very happy|Tired|Good",
        "Leeds, UK|York, UK|Lyon, France|Leeds, UK",
        "Yes, always|Yes|No, never|Yes, sometimes",
    ],
)
def test_other_labels_stay_a_category(labels):
    assert column("|".join([labels] * 4)).columns["v"].read_as == "category"


def test_an_end_that_nobody_chose_keeps_its_place():
    assert cells(column("Disagree|Neutral|Agree|Strongly agree"))["v"] == [2, 3, 4, 5]


def test_numbered_points_keep_their_own_numbers():
    assert cells(column("0 - Not likely|3|7|10 - Very likely"))["v"] == [0, 3, 7, 10]


def test_any_category_can_be_put_in_order_and_any_scale_taken_out_of_it():
    table = column("oft|nie|Selten|weiß nicht", orders={"v": ["nie", "selten", "oft"]})
    assert cells(table)["v"] == [3, 1, 2, None]
    assert cells(column("L|S|M", kinds={"v": "ordered"}))["v"] == [3, 1, 2]
    assert cells(column("|".join(AGREEMENT), kinds={"v": "category"}))["v"] == AGREEMENT
    for orders in ({"v": ["a", "a"]}, {"v": "ab"}, ["a", "b"], {"z": ["a", "b"]}):
        with pytest.raises(UserError):
            column("a|b", orders=orders)


def test_new_rows_are_placed_on_the_training_scale():
    like = column("|".join(AGREEMENT)).columns
    new = read_like(column("agree|Neither agree nor disagree|2|Maybe"), like)
    assert (cells(new)["v"], new.unreadable) == ([4, 3, 2, None], {"v": {5: "Maybe"}})
    assert cells(read_like(column("Agree|Neutral|Disagree"), like))["v"] == [4, 3, 2]
    bands = {"v": column("0-1|2-5|6-9").columns["v"]}
    assert cells(read_like(column("3"), bands))["v"] == [None]
    assert cells(read_like(as_table(pd.DataFrame({"v": [2.5]})), bands))["v"] == [2.5]


@pytest.mark.parametrize("separator", [";", ", ", ",", "|", "\n"])
def test_a_list_of_ticks_becomes_a_column_for_each_option(separator):
    rng, options = random.Random(1), ["Gym", "Books, maps and papers", "Lunch", "Lunch club"]
    ticks = [[option for option in options if rng.random() < 0.5] for _ in range(40)]
    ticks[3].append("my own idea")
    rows = [[separator.join(row), place] for place, row in enumerate(ticks)]
    table = read_table(csv_of([["uses", "y"], *rows]))
    expected = {f"uses [{o}]": ["yes" if o in row else "no" for row in ticks] for o in options}
    assert cells(table) == expected | {"y": list(range(40))}
    assert cells(as_table(pd.DataFrame(rows, columns=["uses", "y"]))) == cells(table)

    new = read("USES,y / gym,1 / ,2 / Lunch club;Gym,3")
    assert cells(read_like(new, table.columns))["uses [Gym]"] == ["yes", "no", "yes"]
    assert cells(read_like(as_table(table.frame), table.columns)) == cells(table)
    assert lacking(read("y / 1"), table.columns) == ["uses"]


def test_a_column_that_is_one_tick_or_blank():
    table = read("Email,flag,land,y / Email,1,UK,1 / ,,UK,2 / Email,,,3")
    assert cells(table)["Email"] == ["yes", "no", "yes"]
    assert cells(table)["flag"] == ["yes", "no", "no"]
    assert cells(table)["land"] == ["UK", "UK", None]
    new = read_like(read("Email,flag,land,y / ,0,UK,1 / ,1,UK,1"), table.columns)
    assert (cells(new)["Email"], cells(new)["flag"]) == (["no", "no"], ["no", "yes"])


def test_ticks_given_as_codes_are_no_decimals():
    rows = 'score,Q3 / 3.5,1 / 4.0,"1,3"'
    table = read(rows)
    assert cells(table) == {"score": [3.5, 4], "Q3 [1]": ["yes", "yes"], "Q3 [3]": ["no", "yes"]}
    assert cells(read(rows, **chosen(questions(table)[0].answers[1])))["Q3"] == [1, 1.3]
    assert cells(read("a;b / 1,3;2,5 / 2;1,4"))["a"] == [1.3, 2]


def housekeeping(table):
    return [name for name, written in table.columns.items() if written.housekeeping]


def test_google_forms():
    grid = "How much do you agree with these statements? [{}]".format
    rows = [[f"2026/11/0{day} 9:10:00 AM GMT+1", a, a] for day, a in enumerate(AGREEMENT, 1)]
    table = read_table(csv_of([["Timestamp", grid("I am paid fairly"), grid("I learn")], *rows]))
    assert housekeeping(table) == ["Timestamp"]
    assert [written.label for written in table.columns.values()] == [
        "",
        "I am paid fairly",
        "I learn",
    ]
    assert housekeeping(read("Timestamp,load / 2026-01-01 10:00,5 / 2026-01-01 11:00,6")) == []


def test_microsoft_forms():
    names = ["ID", "Start time", "Completion time", "Email", "Name", "Which do you use?"]
    lists = ["Chat;Post;", "Post;App;", "App;Chat;", "Chat;"] * 2
    rows = [[n, "1/13/26 9:00", "1/13/26 9:05", "anonymous", "", t] for n, t in enumerate(lists)]
    table = read_table(csv_of([names, *rows]))
    assert housekeeping(table) == names[:5]
    assert values(table.frame["Which do you use? [App]"])[:4] == ["no", "yes", "yes", "no"]


def test_surveymonkey():
    upper = [
        "Respondent ID",
        "Collector ID",
        "IP Address",
        "How was it?",
        "What did you buy there?",
        "",
    ]
    lower = ["", "", "", "Response", "Tea", "Cake"]
    answers = [("Good", "Tea", ""), ("Poor", "", "Cake"), ("Excellent", "Tea", "Cake")]
    table = read_table(csv_of([upper, lower, *([n, 7, "", *a] for n, a in enumerate(answers))]))
    assert housekeeping(table) == upper[:3]
    assert list(cells(table).items())[3:] == [
        ("How was it?", [2, 1, 3]),
        ("What did you buy there? [Tea]", ["yes", "no", "yes"]),
        ("What did you buy there? [Cake]", ["no", "yes", "yes"]),
    ]


@pytest.mark.parametrize("has_ids", [True, False])
def test_qualtrics(has_ids):
    codes = ["StartDate", "Duration (in seconds)", "ResponseId", "Q1", "Q2"]
    texts = ["Start Date", "Duration (in seconds)", "Response ID", "Age?", "Team - Selected Choice"]
    ids = [[f'{{"ImportId":"{code}","timeZone":"Z"}}' for code in codes]] * has_ids
    rows = [["2026-01-05 10:00:00", 60 + n, f"R_{n}", 30 + n, "IT"] for n in range(4)]
    table = read_table(csv_of([codes, texts, *ids, *rows]))
    assert list(table.columns) == [*texts[:4], "Team"]
    assert (housekeeping(table), cells(table)["Age?"]) == (texts[:3], [30, 31, 32, 33])


def test_an_item_of_two_questions_is_told_apart():
    stems = ["How important is each of these to you", "How satisfied is your team with these"]
    names = [f"{stem} [{item}]" for stem in stems for item in ("Price", "Speed")]
    labels = [c.label for c in as_table(pd.DataFrame(columns=names, dtype=float)).columns.values()]
    assert len(set(labels)) == 4
    assert labels[0].startswith("Price (important")


@pytest.mark.parametrize("labels", ["100-500 MB|1-2 GB|3-5 GB", "1-3 w|1-6 m|1-2 y"])
def test_bands_in_units_that_cannot_be_compared_get_no_order(labels):
    assert not column(f"{labels}|{labels}").columns["v"].scale
