"""New rows with their predictions beside them: as a table, as a file, and as scores."""

from dataclasses import replace

import numpy as np
import pandas as pd

from fitsheet.data.target import as_classes, class_codes
from fitsheet.data.values import Numbers, column_values
from fitsheet.export.table_files import to_csv, to_xlsx
from fitsheet.model.model import Model
from fitsheet.model.new_rows import read_new_rows
from fitsheet.model.terms.timeline import timeline_in
from fitsheet.tables import Table, as_written, conform, label_key, match_columns, read_like
from mlcore.types import Targets

__all__ = ["headings", "percent_columns", "score_new_rows", "to_csv", "to_xlsx", "with_predictions"]


def headings(model: Model) -> dict[str, str]:
    """The columns of `model.predict` that a download shows, each with its heading."""
    ranged = model.ranges or timeline_in(model.design.terms)
    details = model.outcome.headings if ranged or model.target.classes else {}
    return {"prediction": f"predicted {model.target.name}", **details, "note": "note"}


def free_headings(model: Model, table: Table) -> dict[str, str]:
    """The same, where a heading that the table already has gets a number."""
    taken, added = {label_key(name) for name in table.columns}, {}
    for figure, heading in headings(model).items():
        name, copy = heading, 1
        while label_key(name) in taken:
            copy += 1
            name = f"{heading} ({copy})"
        taken.add(label_key(name))
        added[figure] = name
    return added


def with_predictions(model: Model, table: Table) -> pd.DataFrame:
    """The table's values, with the model's numbers and dates as the model read them."""
    predicted, added = model.predict(table), free_headings(model, table)
    read, frame = read_like(table, model.columns), table.frame.copy(deep=False)
    for name, own in match_columns(table, model.columns).items():
        kind = model.columns[name].read_as
        if kind in ("number", "date") and own in frame and table.columns[own].read_as == kind:
            frame[own] = read.frame[name]
    own_cells = as_written(replace(table, frame=frame))
    return pd.concat([own_cells, predicted[list(added)].rename(columns=added)], axis=1)


def percent_columns(model: Model, table: Table, frame: pd.DataFrame) -> list[str]:
    """The columns of `with_predictions` that are shown as percentages."""
    target, figures = model.target, list(frame.columns[len(table.columns) : -1])
    added = figures[1:] if target.classes else figures * target.column.percent
    return [*(name for name, column in table.columns.items() if column.percent), *added]


def score_new_rows(model: Model, table: Table) -> tuple[dict[str, float], int] | None:
    """The scores and the number of rows behind them; None if no row has a usable target."""
    target = model.target
    name = match_columns(table, {target.name: target.column, **model.columns}).get(target.name)
    if name is None:
        return None
    truth = column_values(conform(table, name, target.column)[0], target.column.kind)
    y: Targets
    if target.classes:
        y = class_codes(as_classes(truth, target.above), target)
        rows = np.flatnonzero(y >= 0)
    else:
        assert isinstance(truth, Numbers)
        y = truth.array
        rows = np.flatnonzero(~np.isnan(y))
    if not len(rows):
        return None
    values, _ = read_new_rows(table, model.design, model.columns)
    return model.outcome.score(model.scores_on(values, rows), y[rows], model.threshold), len(rows)
