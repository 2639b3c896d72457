"""Taking the model away: a workbook, one formula, a report, or a model file."""

import streamlit as st

from fitsheet.analysis import Analysis
from fitsheet.analysis.in_use import InUse
from fitsheet.export.formula import cell_formula
from fitsheet.export.report import report
from fitsheet.export.survey_cells import typed_columns
from fitsheet.export.workbook import workbook
from fitsheet.ui import text
from fitsheet.words import listed

CELL_COLUMNS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"


def downloads(analysis: Analysis, use: InUse) -> None:
    model, run = use.model, use.run
    excel, page, file = st.columns(3, border=True)
    with excel:
        st.download_button(
            "Excel workbook",
            lambda: workbook(model),
            "fitsheet-model.xlsx",
            type="primary",
            on_click="ignore",
        )
        text.note("Type inputs and get predictions in Excel, by live formulas with no macros.")
    with page:
        st.download_button(
            "Report",
            lambda: report(analysis),
            "fitsheet-report.html",
            "text/html",
            on_click="ignore",
            disabled=run is None,
        )
        text.note(
            "One file that opens offline and prints well. Its charts contain data points from your table."
            if run
            else "A report needs the table, which a model file does not hold."
        )
    with file:
        st.download_button(
            "Model file",
            model.to_json,
            "fitsheet-model.json",
            "application/json",
            on_click="ignore",
        )
        text.note(
            "To open here another day. It holds column names, levels and averages, but no rows."
        )
    formula = analysis.recall(cell_formula, model)
    typed = typed_columns(model.columns)
    if formula is None or len(typed) > len(CELL_COLUMNS):
        text.note(
            "This model is too long to copy as one formula, so the workbook holds it in steps. "
            "“Fewer columns?” on the Overfitting page finds a shorter one."
        )
        return
    cells = listed(
        (f"{name} in {letter}2" for name, letter in zip(typed, CELL_COLUMNS, strict=False)),
        len(CELL_COLUMNS),
    )
    text.sentence(f"Or copy one formula, and put {cells}:")
    st.code(
        formula, language=None, wrap_lines=True, height=150 if len(formula) > 500 else "content"
    )
    text.note(
        "It shows #N/A for a blank or unknown input. "
        "It is written for an English-language Excel. In other languages, use the workbook, "
        "which translates itself."
    )
