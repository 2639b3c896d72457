"""Predictions for many rows, handed back in the user's own sheet."""

from collections.abc import Callable
from pathlib import PurePath
from typing import Any

import pandas as pd
import streamlit as st

from fitsheet.analysis import Analysis, new_files, one_row
from fitsheet.analysis.in_use import InUse
from fitsheet.analysis.upload import Upload
from fitsheet.export.own_sheet import OwnSheet, own_sheet
from fitsheet.export.predictions import score_new_rows
from fitsheet.model.model import Model
from fitsheet.present.sentences import predictions as words
from fitsheet.tables import Table, lacking
from fitsheet.ui import controls, guard, text
from fitsheet.ui.download import download
from fitsheet.ui.panels.downloads import marks_choice
from fitsheet.ui.panels.one_row import why
from fitsheet.ui.panels.receipt import questions
from fitsheet.ui.panels.source import uploader
from fitsheet.ui.session import session
from fitsheet.words import count, named, quoted
from mlcore.types import Ints

PREVIEW_CELLS, PREVIEW_ROWS = 20_000, 1_000
UPLOAD = "Upload new rows, with the same column names"


def new_file(model: Model, label: str = UPLOAD) -> None:
    uploader(label, "new-rows", lambda upload: _take(model, upload, {}), beside="new-rows")
    guard.show_trouble("new-rows")


def _take(model: Model, upload: Upload, options: dict[str, Any]) -> None:
    session().new_rows = new_files.read_for(model, upload, options), upload, options


def _remove() -> None:
    session().new_rows = None


def awaiting(analysis: Analysis, use: InUse) -> Table | None:
    """The new file, or else the table itself if it has blank rows. None until there are rows that
    the model can predict; what stands in the way is shown."""
    if (taken := session().new_rows) is None:
        return analysis.table if len(new_files.blank_targets(analysis)) else None
    table, upload, options = taken
    if absent := lacking(table, use.model.columns):
        _offer_fallback(analysis, use.model, table, absent)
        return None
    questions(table, options, lambda again: _take(use.model, upload, again), "new-answer")
    return table


def _offer_fallback(analysis: Analysis, model: Model, table: Table, absent: list[str]) -> None:
    offer, them = new_files.fallback(analysis, table), "them" if absent[1:] else "it"
    detail = words.cost_of_lacking(model, offer.now, offer.then) if offer else ""
    text.headline(
        f"{table.name} lacks {named(absent, 6)}, which the model uses.",
        f"Add or rename {them}, and upload the file again. {detail}",
    )
    with controls.toolbar():
        if offer:
            controls.choice_button(f"Use a model without {them}", "fallback", True, **offer.changes)
        controls.button("Remove this file", _remove, type="tertiary")


def sheet_of(analysis: Analysis, model: Model, table: Table) -> tuple[OwnSheet, pd.DataFrame]:
    with analysis.working("Predicting") as progress:
        predicted = new_files.predictions(analysis, table)
        progress(0.3)
        return analysis.recall(own_sheet, model, table, predicted), predicted


def predict_many(analysis: Analysis, use: InUse) -> None:
    model, table = use.model, awaiting(analysis, use)
    if table is None:
        new_file(model)
        text.note("You get the same sheet back, with the predictions beside your own cells.")
        return
    sheet, predicted = sheet_of(analysis, model, table)
    rows, is_own = count(len(predicted), "row"), table is analysis.table
    scored = None if is_own else analysis.recall(score_new_rows, model, table)
    text.headline(
        f"Predicted the {rows} where {quoted(model.target.name)} is blank."
        if is_own
        else f"Predicted {rows} of {table.name}.",
        f"{words.noted(predicted['note'])} {words.new_rows_score(model, *scored) if scored else ''}",
    )
    with controls.toolbar():
        sheet_downloads(analysis, table, lambda: sheet, "with predictions")
        with st.popover("Another file", icon=":material/upload:", key=f"another-{id(table)}"):
            new_file(model)
        if not is_own:
            controls.button("Remove this file", _remove, type="tertiary")
    show_rows(analysis, use, sheet, table.frame.index.get_indexer(predicted.index), "many")


def sheet_downloads(
    analysis: Analysis, table: Table, sheet: Callable[[], OwnSheet], what: str
) -> None:
    """The same kind of file as came in leads."""
    stem, marks = f"{PurePath(table.name).stem or 'Table'} {what}", analysis.plan.list_marks
    if table.reading and table.reading.separator:
        download("Download as CSV", f"{stem}.csv", lambda: sheet().to_csv(marks), type="primary")
        download("Download for Excel", f"{stem}.xlsx", lambda: sheet().to_xlsx())
    else:
        download("Download for Excel", f"{stem}.xlsx", lambda: sheet().to_xlsx(), type="primary")
        download("Download as CSV", f"{stem}.csv", lambda: sheet().to_csv(marks))
    with st.popover("CSV opens as one column?", type="tertiary"):
        marks_choice(analysis, table)


def show_rows(
    analysis: Analysis,
    use: InUse,
    sheet: OwnSheet,
    positions: Ints,
    key: str,
    with_reasons: bool = True,
) -> None:
    """The first of these rows of the sheet's table. Ticking one shows the reasons for it."""
    first = positions[: max(min(PREVIEW_CELLS // sheet.sheet.cells.shape[1], PREVIEW_ROWS), 10)]
    shown, note = (
        sheet.preview(sheet.sheet.rows[first]).rename_axis("Row "),
        sheet.added.columns[-1],
    )
    width = st.column_config.TextColumn(width=220) if shown[note].any() else None
    grid: Any = st.dataframe(
        shown,
        height=290 if len(shown) > 8 else "auto",
        column_config={note: width},
        key=f"{key}-rows-{id(sheet.table)}",
        on_select="rerun" if with_reasons else "ignore",
        selection_mode="single-row",
        alt="The rows with their predictions",
    )
    ticked = grid["selection"]["rows"] if with_reasons else []
    if not ticked or ticked[0] >= len(first):
        part = f"The first {len(first):,} of {len(positions):,} rows. " * (
            len(first) < len(positions)
        )
        text.note(part + "Tick a row at its left edge to see why." * with_reasons)
        return
    row = analysis.recall(one_row.row_of, use.model, sheet.table, int(first[ticked[0]]))
    headline, detail = words.prediction_words(use.model, row.predicted, row.outside)
    text.headline(f"Row {shown.index[ticked[0]]}, {headline}", detail)
    why(analysis, use, row, one_row.leading_columns(analysis)[0], key)
