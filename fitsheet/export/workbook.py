"""A workbook whose live formulas reproduce a model: type the inputs, read the prediction."""

import math
from io import BytesIO

import numpy as np
from xlsxwriter.utility import xl_col_to_name

from fitsheet.export import sheets
from fitsheet.export.cell_text import printable
from fitsheet.export.input_cells import ROW, CellValue, WorkingColumn
from fitsheet.export.reference_sheets import HEADING_ROW, References, titled_sheet
from fitsheet.export.sheets import Book, Sheet, write_text
from fitsheet.export.stored_cells import as_stored
from fitsheet.export.survey_cells import typed_columns, typed_example
from fitsheet.export.target_format import Style, in_hours
from fitsheet.export.working import Working
from fitsheet.model.model import Model
from fitsheet.words import quoted

INSTRUCTION = "Type or paste your values in the yellow cells. For more rows, fill a whole row down."
IN_VIEW = 6  # columns of inputs that leave the answer on a small screen
MOST_READY_ROWS, FEWEST_READY_ROWS = 200, 5
READY_CHARACTERS = 1_000_000  # wide models get fewer ready rows, so that the file opens quickly

_FIRST_ROW = HEADING_ROW + 1
_TYPED = {**sheets.RULED, "bg_color": "#FFF9E0"}
_ANSWER = {**sheets.RULED, "bg_color": "#E8F1FB", "align": "right"}
_WORKING = {"font_color": "#6B7480", "font_size": 9}
_STYLES = {
    "prediction": {**_ANSWER, "bold": True},
    "range": _ANSWER,
    "chance": {**_ANSWER, "num_format": "0.0%"},
    "note": {**sheets.RULED, "font_color": "#9A4B00", "indent": 1, "text_wrap": True},
    "working": _WORKING,
}


def workbook(model: Model) -> bytes:
    example, file = typed_example(model.columns, model.typical), BytesIO()
    with sheets.new_book(file) as book:
        far = f" The answer is in column {xl_col_to_name(len(example))}." * (len(example) > IN_VIEW)
        sheet = titled_sheet(
            book, "Predict", INSTRUCTION + far, f"Predict {quoted(model.target.name)}"
        )
        references = References(book, model)
        working = Working(model, references)
        references.write()
        if working.leverage:
            working.leverage.write_sheet(book)
        steps = [*working.answers, *working.row.steps]
        ready = min(
            max(READY_CHARACTERS // sum(len(step.formula) for step in steps), FEWEST_READY_ROWS),
            MOST_READY_ROWS,
        )
        rows = range(_FIRST_ROW, _FIRST_ROW + ready)
        for column, (name, value) in enumerate(example.items()):
            _write_input(book, sheet, rows, column, model, name, value, references)
        code = _number_format(model, working.answers)
        for column, step in enumerate(steps, len(example)):
            _write_step(book, sheet, rows, column, code, step)
        remark = "Working: the steps from the inputs to the answer"
        write_text(sheet, HEADING_ROW - 1, working.row.first, remark, book.add_format(_WORKING))
        sheet.print_area(0, 0, rows[-1], working.row.first - 1)
        sheet.repeat_rows(HEADING_ROW)
        sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
        sheet.set_selection(_FIRST_ROW, 0, _FIRST_ROW, 0)
    return file.getvalue()


def _write_input(
    book: Book,
    sheet: Sheet,
    rows: range,
    column: int,
    model: Model,
    name: str,
    example: CellValue,
    references: References,
) -> None:
    written = typed_columns(model.columns)[name]
    whole_column = rows[0], column, sheets.MOST_ROWS - 1, column
    if written.kind == "category" or written.scale:
        # As text, 02134 keeps its zero and 1-2 does not become a date.
        look = {"num_format": "@", "align": "left", "indent": 1}
        if name in references.choices:
            choices = {"validate": "list", "source": f"={references.choices[name]}"}
            warning = "This value is not in the list. The note on its row says how it is treated."
            sheet.data_validation(
                *whole_column, choices | {"error_type": "information", "error_message": warning}
            )
    else:
        example, code = as_stored(float(example), written)
        look = {"num_format": code, "align": "right"}
    heading = book.add_format(sheets.HEADING | look | {"num_format": "General"})
    write_text(sheet, HEADING_ROW, column, name, heading)
    width = sheets.fitting_width(name, example if isinstance(example, str) else "", most=24)
    sheet.set_column(column, column, width, book.add_format(look))
    style = book.add_format(_TYPED | look)
    if isinstance(example, str):
        write_text(sheet, rows[0], column, example, style)
    else:
        sheet.write_number(rows[0], column, example, style)
    for row in rows[1:]:
        sheet.write_blank(row, column, None, style)


def _write_step(
    book: Book, sheet: Sheet, rows: range, column: int, code: str, step: WorkingColumn
) -> None:
    look = dict(_STYLES[step.role])
    if step.role in ("prediction", "range"):
        look["num_format"] = code
    heading = sheets.HEADING | {key: look[key] for key in ("align", "indent") if key in look}
    if step.role == "working":
        heading |= _WORKING | {"bg_color": "#EEF0F3", "bold": False}
    write_text(sheet, HEADING_ROW, column, step.heading, book.add_format(heading))
    widths = {"note": 60, "working": 14}
    width = widths.get(step.role) or sheets.fitting_width(step.heading, least=16, most=28)
    sheet.set_column(column, column, width)
    style, example = book.add_format(look), step.example
    if isinstance(example, str):
        example = printable(example)
    else:
        example = float(example) if math.isfinite(example) else "#NUM!"
    for row in rows:
        formula = "=" + step.formula.replace(ROW, str(row + 1))
        sheet.write_formula(row, column, formula, style, example if row == rows[0] else "")


def _number_format(model: Model, answers: list[WorkingColumn]) -> str:
    """The target's own."""
    if model.target.classes:
        return "General"
    ends = [float(step.example) for step in answers if step.role == "range"]
    column = in_hours(model.target.column)
    return Style.of(column, np.array([float(answers[0].example)]), np.diff(ends)).code
