"""Random models over every kind of column, term and outcome, on cells as a spreadsheet stores them.

The rows go into a workbook. Fitsheet reads that file and predicts; LibreOffice recalculates the same
cells with the downloaded workbook and with the single formula.
"""

from datetime import datetime, timedelta
from functools import cache
from io import BytesIO
from unittest.mock import patch

import numpy as np
import openpyxl
import pytest
from calc import close, fill_down, recalculate, values
from openpyxl.utils.datetime import CALENDAR_MAC_1904

from fitsheet import Derived, Spec, best_fit, read_table, train
from fitsheet.export.formula import cell_formula
from fitsheet.export.predictions import headings
from fitsheet.export.reference_sheets import HEADING_ROW
from fitsheet.export.workbook import workbook

FIRST, ROWS, NEW_ROWS = HEADING_ROW + 2, 240, 8
START = datetime(2022, 1, 1)
# From a share between 0 and 1 to a cell's value, and the cell's format.
COLUMNS = {
    "plain": (lambda u: round(50 * u, 2), "General"),
    "money": (lambda u: round(9000 * u), '"$"#,##0'),
    "share": (lambda u: round(u, 3), "0.0%"),
    "arrival": (lambda u: (START + timedelta(minutes=round(1400 * u))).time(), "h:mm"),
    "duration": (lambda u: timedelta(seconds=round(150_000 * u)), "[h]:mm:ss"),
    "day": (lambda u: START + timedelta(round(700 * u)), "dd/mm/yyyy"),
    "date": (lambda u: int(f"{START + timedelta(round(700 * u)):%Y%m%d}"), "General"),
    "date sold": (lambda u: int(f"{START + timedelta(round(700 * u)):%m%d%y}"), "General"),
    "weight": (lambda u: f"{1 + 30 * u:.1f} kg", "General"),
    "views": (lambda u: f"{1 + 1900 * u:.0f}K" if u < 0.5 else f"{2 * u:.2f}M", "General"),
    "town": (lambda u: ["Leeds", "York", "Bath"][int(3 * u)], "General"),
    "zip": (lambda u: ["02134", "10001", "00501"][int(3 * u)], "@"),
    "member": (lambda u: bool(u > 0.5), "BOOLEAN"),
    "agree": (lambda u: ["Never", "Rarely", "Sometimes", "Often"][int(4 * u)], "General"),
}
TARGETS = {
    "number": lambda s, rng: s + rng.normal(0, 0.2, len(s)),
    "amount": lambda s, rng: np.exp(1.5 * s + rng.normal(0, 0.2, len(s))),
    "count": lambda s, rng: rng.poisson(np.exp(s)),
    "rate": lambda s, rng: 1 / (1 + np.exp(-3 * s - rng.normal(0, 0.4, len(s)))),
    "floored": lambda s, rng: np.maximum(s + rng.normal(0, 0.2, len(s)), 0),
    "yes": lambda s, rng: np.where(s + rng.normal(0, 0.5, len(s)) > 0, "yes", "no"),
    "grade": lambda s, rng: np.array([*"pqr"])[
        np.digitize(s + rng.normal(0, 0.5, len(s)), [-0.5, 0.5])
    ],
}
SEEDS = range(21)


def put(sheet, names, shares, top):
    for row, own in enumerate(shares.tolist(), top):
        for column, (name, share) in enumerate(zip(names, own, strict=True), 1):
            cell = sheet.cell(row, column, COLUMNS[name][0](share))
            cell.number_format = COLUMNS[name][1]


def table_of(names, shares, y=()):
    book = openpyxl.Workbook()
    book.active.append([*names, "y"] if len(y) else names)
    put(book.active, names, shares, 2)
    for row, value in enumerate(y, 2):
        book.active.cell(row, len(names) + 1, value)
    book.save(file := BytesIO())
    return read_table(file.getvalue())


@cache
def trial(seed):
    """The first seven are textbook models, and the others best fits with bends and pairs."""
    rng, target = np.random.default_rng(seed), list(TARGETS)[seed % len(TARGETS)]
    names = [list(COLUMNS)[(3 * seed + step) % len(COLUMNS)] for step in (0, 1, 2, 7)]
    u = rng.random((ROWS + NEW_ROWS, len(names)))
    bend = np.sin(6 * u[:, 0]) + 6 * (u[:, 1] - 0.5) * (u[:, 2] - 0.5) if seed < 14 else 0
    y = TARGETS[target](bend + u.sum(axis=1) - 2, rng)
    table = table_of(names, u[:ROWS], y[:ROWS].tolist())
    if seed < 7:
        parts = [Derived("weekday", (n,)) for n in names if table.columns[n].kind == "date"]
        spec = Spec("y", (*names, *parts), degree=2, log_target=target == "amount", lam=0.1)
        model = train(table, spec, 0).model
    else:
        model = best_fit(table, "y", names, holdout=0).model
    new = u[ROWS:, [names.index(name) for name in model.columns]]
    return model, new, model.predict(table_of(list(model.columns), new))


@pytest.fixture(scope="module")
@patch("fitsheet.export.workbook.MOST_READY_ROWS", NEW_ROWS)  # openpyxl is slow to load 200
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stored")
    for seed in SEEDS:
        model, new, _ = trial(seed)
        book, names = openpyxl.load_workbook(BytesIO(workbook(model))), list(model.columns)
        book.epoch = CALENDAR_MAC_1904 if seed % 2 else book.epoch
        book["Predict"].delete_rows(FIRST + NEW_ROWS, 500)
        put(book["Predict"], names, new, FIRST)
        put(sheet := book.create_sheet("Formula"), names, new, 2)
        if formula := cell_formula(model):
            sheet.cell(2, len(names) + 1, formula)
            for row in range(3, NEW_ROWS + 2):
                fill_down(sheet, 2, row, [len(names) + 1])
        book.save(folder / f"{seed}.xlsx")
    return recalculate(folder, folder.glob("*.xlsx"))


@pytest.mark.parametrize("seed", SEEDS)
def test_workbook_and_formula_equal_predict(folder, seed):
    model, _, expected = trial(seed)
    titles, *rows = values(folder / "out" / f"{seed}.xlsx", top=FIRST - 1)
    for figure, heading in headings(model).items():
        found = [row[titles.index(heading)] for row in rows]
        assert found == (list(expected.note) if figure == "note" else close(expected[figure], 1e-9))
    if cell_formula(model):
        found = [row[-1] for row in values(folder / "out" / f"{seed}.xlsx", "Formula", 2)]
        assert found == close(
            expected["probability" if model.target.classes else "prediction"], 1e-9
        )


def test_the_trials_cover_what_they_claim():
    models = [trial(seed)[0] for seed in SEEDS]
    assert {name for model in models for name in model.columns} == set(COLUMNS)
    assert len({model.outcome.kind for model in models}) >= 7
    assert {model.ranges.levered for model in models if model.ranges} == {True, False}
    assert sum(cell_formula(model) is not None for model in models) >= 12
