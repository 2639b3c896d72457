"""Taking the model away: a workbook, one formula, a model file, or a report."""

from typing import Any

import streamlit as st
from xlsxwriter.utility import xl_col_to_name

from fitsheet.analysis import Analysis
from fitsheet.analysis.in_use import InUse
from fitsheet.export.formula import cell_formula, why_no_formula
from fitsheet.export.own_sheet import own_marks
from fitsheet.export.report import report
from fitsheet.export.survey_cells import typed_columns
from fitsheet.export.workbook import workbook
from fitsheet.model.terms.timeline import timeline_in
from fitsheet.plan import LONGEST_REMARK, LONGEST_TITLE, ListMarks
from fitsheet.tables import Table
from fitsheet.ui import controls, text
from fitsheet.ui.download import download
from fitsheet.ui.panels.fit import equation
from fitsheet.words import listed, quoted

MARKS: dict[ListMarks, str] = {
    ",.": "=ROUND(1.5, 0)",
    ";,": "=ROUND(1,5; 0)",
    ";.": "=ROUND(1.5; 0)",
}


def marks_choice(analysis: Analysis, table: Table) -> ListMarks:
    marks = analysis.plan.list_marks or own_marks(table)
    label = "How does your Excel write numbers and lists?"
    controls.select(label, "list_marks", MARKS, marks, controls.setter("list_marks"), width=320)
    return marks


def downloads(analysis: Analysis, use: InUse) -> None:
    model = use.model
    excel, file = st.columns(2, border=True)
    with excel:
        download("Excel workbook", "fitsheet-model.xlsx", lambda: workbook(model), type="primary")
        text.note("Type inputs and get predictions in Excel, by live formulas with no macros.")
    with file:
        download("Model file", "fitsheet-model.json", model.to_json)
        holds = "column names, labels and averages, but no rows"
        if timeline_in(model.design.terms):
            holds = "a figure for every period, and the past ones may be close to your own"
        text.note(f"To open here another day. It holds {holds}.")
    marks = analysis.plan.list_marks or own_marks(analysis.table)
    if (formula := analysis.recall(cell_formula, model, marks)) is None:
        text.note(why_no_formula(model))
        return
    typed = typed_columns(model.columns)
    cells = listed(
        (f"{name} in {xl_col_to_name(at)}2" for at, name in enumerate(typed)), len(typed)
    )
    gives = (
        f"the chance of {quoted(model.positive)}, from 0 to 1"
        if model.target.classes
        else quoted(model.target.name)
    )
    text.sentence(f"Or copy one formula for {gives}, and put {cells}:")
    st.code(
        formula, language=None, wrap_lines=True, height=150 if len(formula) > 500 else "content"
    )
    marks_choice(analysis, analysis.table)
    text.note(
        "The formula shows #N/A for a blank or unknown input, and its functions have their English "
        "names. The workbook opens in any language."
    )
    equation(analysis, model)


def report_button(analysis: Analysis) -> None:
    plan = analysis.plan

    def tie(field: str) -> dict[str, Any]:
        return controls.bound(field, getattr(plan, field), controls.setter(field))

    with st.popover("Report", icon=":material/description:"), st.container(width=380):
        hint = "The question, unless you give one"
        st.text_input(
            "Title", plan.report_title, LONGEST_TITLE, placeholder=hint, **tie("report_title")
        )
        st.text_input("Your name", plan.report_author, LONGEST_TITLE, **tie("report_author"))
        st.text_area("A remark", plan.report_remark, 90, LONGEST_REMARK, **tie("report_remark"))
        controls.switch("Add an appendix with the details", "report_appendix", plan.report_appendix)
        download(
            "Download the report", "fitsheet-report.html", lambda: report(analysis), type="primary"
        )
        text.note(
            "Two pages that open offline and print well. Its charts hold points from your table."
        )
