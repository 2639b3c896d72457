"""LibreOffice Calc recalculates the downloads, and its values must be those of `predict`."""

import shutil
from io import BytesIO
from unittest.mock import patch

import numpy as np
import openpyxl
import pandas as pd
import pytest
import xlsxwriter
from calc import close, fill_down, recalculate, values
from export_models import KINDS, MARKUP, case

from fitsheet.export.formula import cell_formula
from fitsheet.export.predictions import headings, to_csv, to_xlsx
from fitsheet.export.reference_sheets import HEADING_ROW
from fitsheet.export.workbook import workbook
from fitsheet.export.working import UNFILLED

FIRST = HEADING_ROW + 2  # counted from 1
WITH_FORMULA = [
    kind
    for kind in KINDS
    if kind not in ("three classes", "wide", "best", "best of classes", "forecast")
]
TEXTS = ["=1+1", "+1+1", "-1+1", "@SUM(1)", MARKUP, "<r>x</r>", "{=1+1}", "http://a.example"]
TEXT_TABLE = pd.DataFrame({"=1+1": TEXTS, MARKUP: -1.5})


def type_rows(sheet, new, top):
    for row, typed in enumerate(new.itertuples(index=False), top):
        for column, value in enumerate(typed, 1):
            cell = sheet.cell(row, column)
            cell.value = None if pd.isna(value) else value
            if isinstance(value, str):
                cell.data_type = "s"
            elif isinstance(value, bool):
                cell.number_format = "BOOLEAN"  # to Calc, only the format tells TRUE from 1


def filled_workbook(kind, content):
    """The example row, the new rows, an empty row, and a row with only its answer filled down."""
    book, new = openpyxl.load_workbook(BytesIO(content)), case(kind).new
    sheet, inputs = book["Predict"], new.shape[1]
    sheet.delete_rows(FIRST + 3, sheet.max_row)
    last = FIRST + len(new) + 2
    for row in range(FIRST + 3, last):
        fill_down(sheet, FIRST, row, range(inputs + 1, sheet.max_column + 1))
    fill_down(sheet, FIRST, last, [inputs + 1])
    type_rows(sheet, new, FIRST + 1)
    type_rows(sheet, new.head(1), last)
    return book


def formula_book():
    book = openpyxl.Workbook()
    for kind in WITH_FORMULA:
        sheet, new = book.create_sheet(kind), case(kind).new
        type_rows(sheet, new, 2)
        sheet.cell(2, new.shape[1] + 1, cell_formula(case(kind).model))
        for row in range(3, len(new) + 2):
            fill_down(sheet, 2, row, [new.shape[1] + 1])
    return book


@pytest.fixture(scope="module")
@patch("fitsheet.export.workbook.MOST_READY_ROWS", 5)  # openpyxl is slow to load 200
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recalculation")
    for kind in KINDS:
        content = workbook(case(kind).model)
        (folder / f"{kind}.original").write_bytes(content)
        filled_workbook(kind, content).save(folder / f"{kind}.xlsx")
    shutil.copy(folder / "awkward levels.original", folder / "untouched.xlsx")
    formula_book().save(folder / "formulas.xlsx")
    (folder / "table.xlsx").write_bytes(to_xlsx(TEXT_TABLE))
    (folder / "text.csv").write_bytes(to_csv(TEXT_TABLE))
    with xlsxwriter.Workbook(folder / "stale.xlsx") as book:
        book.add_worksheet().write_formula("A1", "=1+1", None, 99)
    return recalculate(folder, [*folder.glob("*.xlsx"), folder / "text.csv"])


def predictions(kind):
    """Row by row, as a spreadsheet reads them."""
    model, new = case(kind).model, case(kind).new
    return pd.concat(model.predict(new.iloc[[row]]) for row in range(len(new)))


def test_stored_values_are_not_trusted(folder):
    assert values(folder / "out" / "stale.xlsx") == [[2]]


@pytest.mark.parametrize("kind", KINDS)
def test_workbook_gives_the_predictions(folder, kind):
    titles, _, *rows, empty, unfilled = values(folder / "out" / f"{kind}.xlsx", top=FIRST - 1)
    expected, typed = predictions(kind), case(kind).new.to_numpy()
    for figure, heading in headings(case(kind).model).items():
        if figure != "note" and (kind not in ("wide", "forecast") or figure == "prediction"):
            assert [row[titles.index(heading)] for row in rows] == close(expected[figure])
    notes = [row[titles.index("note")] for row in rows]
    number_as_text = ((typed == "42") | (typed == "-")).any(axis=1)
    assert list(map(bool, notes)) == ((expected.note != "") | number_as_text).tolist()
    for flag in (
        "outside the training range",
        "its average is used",
        "rare or unseen",
        "an average one",
    ):
        pairs = zip(notes, expected.note, strict=True)
        assert all((flag in own) == (flag in note) for own, note in pairs if " more." not in note)
    assert set(empty) == {""}
    assert unfilled[typed.shape[1]] == UNFILLED


@pytest.mark.parametrize("kind", KINDS)
def test_stored_example_is_what_the_formulas_give(folder, kind):
    stored, waiting = values(folder / f"{kind}.original", top=FIRST, bottom=FIRST + 1)
    [recalculated] = values(folder / "out" / f"{kind}.xlsx", top=FIRST, bottom=FIRST)
    assert recalculated == close(stored, least=1e-13)
    assert set(waiting) == {""}


def test_workbook_opens_as_written(folder):
    before = values(folder / "untouched.xlsx", top=FIRST - 1, bottom=FIRST + 1)
    after = values(folder / "out" / "untouched.xlsx", top=FIRST - 1, bottom=FIRST + 1)
    assert after == [close(row) for row in before]
    assert MARKUP in after[0]
    assert {"=1+1", "<r>x</r>"} < {
        row[0] for row in values(folder / "out/untouched.xlsx", "Levels")
    }


@pytest.mark.parametrize("kind", WITH_FORMULA)
def test_formula_gives_the_prediction_or_an_error(folder, kind):
    model, new = case(kind).model, case(kind).new
    found = np.array([row[-1] for row in values(folder / "out/formulas.xlsx", kind, 2)], object)
    expected = predictions(kind)
    refused = np.array([str(value).startswith("#") for value in found])
    figure = "probability" if model.target.classes else "prediction"
    assert list(found[~refused]) == close(expected[figure][~refused])
    averaged = expected.note.str.contains("average|estimated").to_numpy()
    reworded = new.map(
        lambda cell: cell in ("42", "-", "Y", "dark\xa0blue") or isinstance(cell, bool)
    )
    assert refused[averaged].all()
    is_cut = expected.note.str.endswith(" more.").to_numpy()
    assert not refused[~averaged & ~is_cut & ~reworded.any(axis=1)].any()


def test_text_stays_text_in_the_predictions(folder):
    assert values(folder / "out" / "table.xlsx") == [["=1+1", MARKUP], *([t, -1.5] for t in TEXTS)]
    opened = values(folder / "out" / "text.xlsx")
    assert [row[0].lstrip("\ufeffï»¿'") for row in opened] == ["=1+1", *TEXTS]
    assert [row[1] for row in opened] == [MARKUP, *[-1.5] * len(TEXTS)]
