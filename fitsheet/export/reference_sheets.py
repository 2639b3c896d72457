"""The sheets that a workbook's formulas read: the coefficients, and the levels of categories."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from xlsxwriter.utility import xl_range_abs, xl_rowcol_to_cell

from fitsheet.data.inputs import Input
from fitsheet.export import cell_text, sheets
from fitsheet.export.sheets import Book, Sheet, Style, write_text
from fitsheet.model.expression import BrokenLine, ByLevel, Weight
from fitsheet.model.model import Model
from fitsheet.tables import Column
from fitsheet.words import count, quoted
from mlcore.types import Floats

HEADING_ROW = 3
_TOP = HEADING_ROW + 1
_UNSEEN = "any other value"
_UNCERTAINTY = {
    "std_error": "standard error",
    "low": "95% low",
    "high": "95% high",
    "p_value": "p-value",
}


@dataclass(frozen=True)
class LevelRanges:
    loose: tuple[str, str]  # spellings that count in any case, and their levels' numbers
    exact: tuple[str, str]  # the same, followed by those that count only as written


class References:
    """Gives each of a model's figures its cell as formulas ask for it. `write` then fills the sheets."""

    def __init__(self, book: Book, model: Model) -> None:
        self.book, self.model = book, model
        self.sheet = titled_sheet(book, "Coefficients", _how_to_read(model))
        self.levels, self.choices = _add_levels(book, model)
        self.scores = max(model.target.outputs - 1, 1)
        self.rows: list[tuple[str, Floats]] = []
        self.starts: dict[object, int] = {}
        # The classes and the threshold stand to the right of the coefficients and their errors.
        self.side = self.scores + len(_UNCERTAINTY) + 2
        self.classes = _range("Coefficients", _TOP, self.side, len(model.target.classes))
        self.threshold = _range("Coefficients", _TOP, self.side + 2, 1)

    def _cells(self, key: object, names: Sequence[str], table: Floats, score: int) -> str:
        if key not in self.starts:
            self.starts[key] = _TOP + len(self.rows)
            self.rows += zip(names, np.broadcast_to(table, (len(names), self.scores)), strict=True)
        return _range("Coefficients", self.starts[key], 1 + score, len(names))

    def weight(self, node: Weight, score: int) -> str:
        return self._cells(node, [node.name], node.values, score)

    def by_level(self, node: ByLevel, score: int) -> str:
        of, source = f"{node.name}, " * bool(node.name), node.category.source
        names = [f"{of}{source}={level}" for level in node.category.levels]
        return self._cells(node, [*names, f"{of}{source}: {_UNSEEN}"], node.table, score)

    def heights(self, node: BrokenLine, score: int) -> str:
        names = [f"{node.name} at {knot:.6g}" for knot in node.knots]
        return self._cells(node, names, node.heights, score)

    def knots(self, node: BrokenLine) -> str:
        names = [f"{node.name}: place of point {n + 1}" for n in range(len(node.knots))]
        return self._cells(node.knots.tobytes(), names, node.knots[:, None], 0)

    def write(self) -> None:
        model, classes = self.model, self.model.target.classes
        names, figures = zip(*self.rows, strict=True)
        titles = [f"{name} against {classes[0]}" for name in classes[1:]] or ["coefficient"]
        table = dict(zip(titles, np.transpose(figures).tolist(), strict=True))
        # The standard errors are those of plain powers, so they say nothing about centred ones.
        if (
            self.scores == 1
            and model.std_errors is not None
            and set(names) >= set(model.design.names)
        ):
            found = model.coefficients()
            found = found[~found.index.duplicated()].reindex(names)
            table |= {title: found[name].tolist() for name, title in _UNCERTAINTY.items()}
        _write_table(self.book, self.sheet, 0, [("term", names), *table.items()])
        if classes:
            _write_table(self.book, self.sheet, self.side, [("class", model.target.class_values)])
        if len(classes) == 2:
            label = f"chance from which {quoted(classes[1])} is predicted"
            _write_table(self.book, self.sheet, self.side + 2, [(label, [model.threshold])])


def _range(sheet: str, row: int, column: int, length: int) -> str:
    if length <= 1:
        return f"{sheet}!{xl_rowcol_to_cell(row, column, True, True)}"
    return f"{sheet}!{xl_range_abs(row, column, row + length - 1, column)}"


def titled_sheet(book: Book, name: str, remark: str, title: str = "") -> Sheet:
    sheet = sheets.new_sheet(book, name, title or name, book.add_format(sheets.TITLE))
    sheet.set_row(1, 20)
    sheet.set_row(HEADING_ROW, 34)
    sheet.freeze_panes(_TOP, 0)
    write_text(sheet, 1, 0, remark, book.add_format(sheets.REMARK))
    return sheet


def _how_to_read(model: Model) -> str:
    rows = count(model.record.train_rows, "row")
    return (
        f"The parts that these figures give add up to {model.outcome.scale_name}. Fitted on {rows}."
    )


def _add_levels(book: Book, model: Model) -> tuple[dict[Input, LevelRanges], dict[str, str]]:
    """Also gives the range that each input's drop-down list shows."""
    scales = {name: column for name, column in model.columns.items() if column.scale}
    if not model.design.categories and not scales:
        return {}, {}
    remark = "What each category may hold. Spellings with the same number mean the same level."
    sheet, ranges, choices = titled_sheet(book, "Levels", remark), {}, {}
    for place, category in enumerate(model.design.categories):
        item, left = category.source, 3 * place
        column = model.columns[item] if isinstance(item, str) else Column("category")
        loose = cell_text.spellings(category, column)
        blanks = cell_text.blank_spellings(category, column)
        exact = loose | {text: slot for text, slot in blanks.items() if text}
        numbers = [slot + 1 for slot in exact.values()]
        _write_table(book, sheet, left, [(str(item), [*exact]), ("number", numbers)])
        sheet.set_column(left + 2, left + 2, 3)
        pairs = (
            (_range("Levels", _TOP, left, len(texts)), _range("Levels", _TOP, left + 1, len(texts)))
            for texts in (loose, exact)
        )
        ranges[item] = LevelRanges(*pairs)
        if isinstance(item, str) and not column.tick_of:
            choices[item] = _range("Levels", _TOP, left, len(category.levels))
    for place, (name, column) in enumerate(scales.items(), len(ranges)):
        points = list(range(column.scale_start, column.scale_start + len(column.scale)))
        _write_table(book, sheet, 3 * place, [(name, [*column.scale]), ("number", points)])
        choices[name] = _range("Levels", _TOP, 3 * place, len(points))
    return ranges, choices


def _write_table(
    book: Book, sheet: Sheet, left: int, columns: Sequence[tuple[str, Sequence[float | str]]]
) -> None:
    """Labels in the first column and figures in the others."""
    for place, (heading, cells) in enumerate(columns):
        align = {"align": "right" if place else "left"}
        write_text(
            sheet, HEADING_ROW, left + place, heading, book.add_format(sheets.HEADING | align)
        )
        styles: dict[str, Style] = {}
        for row, cell in enumerate(cells, _TOP):
            code = _five_digits(cell) if isinstance(cell, float) and place else "General"
            if code not in styles:
                styles[code] = book.add_format(sheets.RULED | align | {"num_format": code})
            style = styles[code]
            if isinstance(cell, str):
                write_text(sheet, row, left + place, cell, style)
            elif math.isfinite(cell):
                sheet.write_number(row, left + place, cell, style)
        texts = (cell for cell in cells if isinstance(cell, str))
        width = sheets.fitting_width(heading, *texts, least=14 if place else 24, most=60)
        sheet.set_column(left + place, left + place, width)


def _five_digits(value: float) -> str:
    """A number format. The cell keeps all its digits."""
    if not 1e-5 <= abs(value) < 1e11:
        return "0.0000E+00" if value else "0"
    return sheets.decimals_format(4 - math.floor(math.log10(abs(value))))
