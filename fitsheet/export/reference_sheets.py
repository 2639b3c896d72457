"""The sheets that a workbook's formulas read: the coefficients, and the levels of categories."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from xlsxwriter.utility import xl_range_abs, xl_rowcol_to_cell

from fitsheet.data.inputs import Derived, Input
from fitsheet.export import notation, sheets
from fitsheet.export.sheets import Book, Sheet, Style, write_text
from fitsheet.model.model import Model
from fitsheet.tables import Column
from fitsheet.words import count, quoted
from mlcore.types import Floats

HEADING_ROW = 3
_TOP = HEADING_ROW + 1
_UNCERTAINTY = {
    "std_error": "standard error",
    "low": "95% low",
    "high": "95% high",
    "p_value": "p-value",
}


@dataclass(frozen=True)
class LevelRanges:
    choices: str
    loose: tuple[str, str]  # spellings that count in any case, and their levels' numbers
    exact: tuple[str, str]  # the same, followed by those that count only as written


@dataclass(frozen=True, eq=False)
class References:
    term_names: list[str]
    coefficients: Floats
    levels: dict[Input, LevelRanges]
    classes: str
    threshold: str

    def weights(self, column: int) -> tuple[str, str]:
        """The intercept's cell, and the range of the other coefficients."""
        others = _range("Coefficients", _TOP + 1, 1 + column, len(self.term_names) - 1)
        return _range("Coefficients", _TOP, 1 + column, 1), others


def _range(sheet: str, row: int, column: int, length: int) -> str:
    if length <= 1:
        return f"{sheet}!{xl_rowcol_to_cell(row, column, True, True)}"
    return f"{sheet}!{xl_range_abs(row, column, row + length - 1, column)}"


def class_values(model: Model) -> list[float | str]:
    """The classes as `predict` gives them: numbers where the file had numbers."""
    target = model.target
    numeric = target.column.kind == "number" and target.above is None
    return [float(name) if numeric else name for name in target.classes]


def add_reference_sheets(
    book: Book, model: Model, origin: Floats, coefficients: Floats
) -> References:
    sheet, names = (
        titled_sheet(book, "Coefficients", _how_to_read(model)),
        _term_names(model, origin),
    )
    classes = model.target.classes
    titles = [f"{name} against {classes[0]}" for name in classes[1:]] or ["coefficient"]
    table = dict(zip(titles, coefficients.T.tolist(), strict=True))
    # The standard errors are those of plain powers, so they say nothing about centred ones.
    if len(classes) <= 2 and model.std_errors is not None and not origin.any():
        found = model.coefficients()
        table |= {title: found[name].tolist() for name, title in _UNCERTAINTY.items()}
    _write_table(book, sheet, HEADING_ROW, 0, [("term", names), *table.items()])

    below = _TOP + len(names) + 2
    if classes:
        _write_table(book, sheet, below - 1, 0, [("class", class_values(model))])
    if len(classes) == 2:
        label = f"chance from which {quoted(classes[1])} is predicted"
        sheet.set_row(below + 3, 48)
        _write_table(book, sheet, below + 3, 0, [(label, [model.spec.threshold])])
    return References(
        names,
        coefficients,
        _add_levels(book, model) if model.design.categories else {},
        classes=_range("Coefficients", below, 0, len(classes)),
        threshold=_range("Coefficients", below + 4, 0, 1),
    )


def titled_sheet(book: Book, name: str, remark: str, title: str = "") -> Sheet:
    sheet = book.add_worksheet(name)
    sheet.hide_gridlines(2)
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)
    sheet.set_row(0, 30)
    sheet.set_row(1, 20)
    sheet.set_row(HEADING_ROW, 34)
    sheet.freeze_panes(_TOP, 0)
    write_text(sheet, 0, 0, title or name, book.add_format(sheets.TITLE))
    write_text(sheet, 1, 0, remark, book.add_format(sheets.REMARK))
    return sheet


def _how_to_read(model: Model) -> str:
    target = model.target
    if len(target.classes) > 2:
        total = "a score for each class (0 for the first); the highest wins"
    elif target.classes:
        total = f"a score; the chance of {quoted(model.positive)} is 1 / (1 + EXP(−score))"
    else:
        total = f"{'the logarithm (LN) of ' * target.log}{quoted(target.name)}"
    rows = count(model.record.train_rows, "row")
    return f"Each term times its coefficient, all added up, gives {total}. Fitted on {rows}."


def _term_names(model: Model, origin: Floats) -> list[str]:
    design = model.design
    bases = [
        f"({item})"
        if isinstance(item, Derived) and design.powers and not start
        else notation.shifted(str(item), start, " − ", " + ")
        for item, start in zip(design.numeric, origin, strict=True)
    ]
    indicators = [
        f"{category.source} is {level} (against {category.levels[0]})"
        for category in design.categories
        for level in category.levels[1:]
    ]
    powers = [notation.product(term, bases, " × ") for term in design.powers]
    return ["intercept", *bases, *indicators, *powers]


def _add_levels(book: Book, model: Model) -> dict[Input, LevelRanges]:
    remark = "What each category may hold. Spellings with the same number mean the same level."
    sheet, ranges = titled_sheet(book, "Levels", remark), {}
    for place, category in enumerate(model.design.categories):
        item, left = category.source, 3 * place
        column = model.columns[item] if isinstance(item, str) else Column("category")
        loose = notation.spellings(category, column)
        blanks = notation.blank_spellings(category, column)
        exact = loose | {text: slot for text, slot in blanks.items() if text}
        numbers = [slot + 1 for slot in exact.values()]
        _write_table(book, sheet, HEADING_ROW, left, [(str(item), [*exact]), ("number", numbers)])
        sheet.set_column(left + 2, left + 2, 3)
        pairs = (
            (_range("Levels", _TOP, left, len(texts)), _range("Levels", _TOP, left + 1, len(texts)))
            for texts in (loose, exact)
        )
        ranges[item] = LevelRanges(_range("Levels", _TOP, left, len(category.levels)), *pairs)
    return ranges


def _write_table(
    book: Book,
    sheet: Sheet,
    top: int,
    left: int,
    columns: Sequence[tuple[str, Sequence[float | str]]],
) -> None:
    """Labels in the first column and figures in the others. A sheet's first table sets its widths."""
    for place, (heading, cells) in enumerate(columns):
        align = {"align": "right" if place else "left"}
        write_text(sheet, top, left + place, heading, book.add_format(sheets.HEADING | align))
        styles: dict[str, Style] = {}
        for row, cell in enumerate(cells, top + 1):
            code = _five_digits(cell) if isinstance(cell, float) and place else "General"
            if code not in styles:
                styles[code] = book.add_format(sheets.RULED | align | {"num_format": code})
            style = styles[code]
            if isinstance(cell, str):
                write_text(sheet, row, left + place, cell, style)
            elif math.isfinite(cell):
                sheet.write_number(row, left + place, cell, style)
        if top == HEADING_ROW:
            texts = (cell for cell in cells if isinstance(cell, str))
            width = sheets.fitting_width(heading, *texts, least=14 if place else 24, most=60)
            sheet.set_column(left + place, left + place, width)


def _five_digits(value: float) -> str:
    """A number format. The cell keeps all its digits."""
    if not 1e-5 <= abs(value) < 1e11:
        return "0.0000E+00" if value else "0"
    return sheets.decimals_format(4 - math.floor(math.log10(abs(value))))
