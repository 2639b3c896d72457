"""Dates written as digits alone, in an order that their shape does not tell."""

import pandas as pd
import pytest
from sheet_writing import cells, chosen, questions, read

from fitsheet.tables import as_table, read_like

DAYS = pd.date_range("2008-11-03", periods=60, freq="9D")


def sheet(texts, name="Date"):
    return " / ".join([f"{name},y", *(f"{text},{at % 7}" for at, text in enumerate(texts))])


@pytest.mark.parametrize("pattern", ["%y%m%d", "%d%m%y", "%m%d%y", "%d%m%Y", "%m%d%Y"])
@pytest.mark.parametrize("keeps_zeros", [True, False])
def test_each_order_is_read_with_or_without_its_zeros(pattern, keeps_zeros):
    texts = DAYS.strftime(pattern) if keeps_zeros else DAYS.strftime(pattern).astype(int)
    table = read(sheet(texts))
    assert table.frame["Date"].tolist() == DAYS.tolist()
    likes = {"Date": table.columns["Date"]}
    for new in (read(sheet(texts[:1])), as_table(pd.DataFrame({"Date": DAYS[:1]}))):
        assert cells(read_like(new, likes))["Date"] == ["2008-11-03"]


def test_a_run_of_days_is_taken_year_first_and_can_be_overruled():
    days = pd.date_range("2021-01-01", periods=90)
    table = read(rows := sheet(days.strftime("%y%m%d")))
    assert table.frame["Date"].tolist() == days.tolist()
    as_numbers = read(rows, **chosen(questions(table)[-1].answers[1]))
    assert cells(as_numbers)["Date"][0] == 210101


@pytest.mark.parametrize("pattern", ["%y%m%d", "%d%m%y", "%d%m%Y"])
def test_firsts_of_months_are_not_taken_for_other_dates(pattern):
    days = pd.date_range("2019-01-01", periods=36, freq="MS")
    assert read(sheet(days.strftime(pattern).astype(int))).frame["Date"].tolist() == days.tolist()


def test_other_numbers_are_not_taken_for_such_dates():
    assert cells(read(sheet([202101, 202102, 202103])))["Date"][1] == "2021-02-01"
    assert cells(read(sheet([40101, 40102, 40103])))["Date"][0] == "2009-10-15"  # Excel's days
    assert cells(read(sheet([123456, 654321, 987654])))["Date"][0] == 123456
    rows = sheet([210101, 210215, 210330], "Batch")
    assert cells(read(rows))["Batch"][0] == 210101
    assert cells(read(rows, kinds={"Batch": "date"}, date_order="ymd"))["Batch"][1] == "2021-02-15"
