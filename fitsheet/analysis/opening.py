"""Picking work up again: a saved analysis, the same sheet once more, or next month's."""

from contextlib import suppress

import pandas as pd

from fitsheet.analysis.analysis import Analysis
from fitsheet.analysis.earlier import Earlier
from fitsheet.analysis.saved import Saved, Work, read_saved
from fitsheet.analysis.upload import Upload
from fitsheet.errors import UserError
from fitsheet.model.file.load import load_model
from fitsheet.model.model import Model
from fitsheet.plan import Plan
from fitsheet.tables import Table, as_table

SAME_HEADINGS = 0.8  # the share of them that next month's sheet has in common with this month's
LAYOUT = ("sheet", "header_row", "header_rows", "separator", "encoding")  # belongs to one file
ROWS_COMPARED = 200


def open_analysis(content: bytes, table: Table | pd.DataFrame | None = None) -> Analysis:
    """What `to_bytes` saved. With `table`, its decisions on those rows instead, as `rerun` gives."""
    saved = read_saved(content)
    if table is not None:
        earlier = Earlier(load_model(saved.model)) if saved.model else None
        return Analysis(as_table(table), saved.work.plan.for_new_rows(), earlier=earlier)
    if saved.upload is None:
        raise UserError("This analysis was saved without its rows. Give a table to open it on.")
    return reopened(saved)


def reopened(saved: Saved) -> Analysis:
    """Should this release fit another model than the one that was saved, the saved one predicts."""
    assert saved.upload
    plan = saved.work.plan
    analysis = Analysis(saved.upload.read(plan.reading), plan, saved.upload)
    if saved.model is None or _predicts_alike(analysis, load_model(saved.model)):
        return analysis
    return analysis.but(model_file=saved.model)


def _predicts_alike(analysis: Analysis, model: Model) -> bool:
    rows = analysis.table.frame.head(ROWS_COMPARED)
    try:
        now, then = (each.predict(rows).drop(columns="note") for each in (analysis.model, model))
        pd.testing.assert_frame_equal(now, then, rtol=1e-6, atol=0)
    except (AssertionError, UserError):
        return False
    return True


def opened(upload: Upload, work: Work | None = None) -> tuple[Analysis, bool]:
    """And whether `work`'s decisions carried over, as they do to a sheet with the same headings."""
    if work and upload.digest == work.digest:
        return Analysis(upload.read(work.plan.reading), work.plan, upload), True
    unaided = None
    if work:
        reading = work.plan.reading
        of_cells = {key: value for key, value in reading.items() if key not in LAYOUT}
        for options in (of_cells, reading)[: 1 + (of_cells != reading)]:
            with suppress(UserError):
                table = upload.read(options)
                if _same_headings(work, table):
                    plan = work.plan.for_new_rows().but(reading=options)
                    return Analysis(table, plan, upload), True
                unaided = unaided if options else table
    return Analysis(unaided or upload.read({}), Plan(), upload), False


def _same_headings(work: Work, table: Table) -> bool:
    old, new = set(work.headings), set(table.columns)
    has_target = work.plan.target is None or work.plan.target in new
    return has_target and len(old & new) >= SAME_HEADINGS * max(len(old), len(new)) - 0.5
