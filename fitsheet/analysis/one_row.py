"""The row that Predict looks at: typical, picked or typed, with its reasons and its neighbours."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from fitsheet.analysis.analysis import Analysis
from fitsheet.analysis.in_use import in_use
from fitsheet.analysis.memory import remembered
from fitsheet.analysis.preparation import labelled_table
from fitsheet.data.dataset import Dataset
from fitsheet.data.inputs import Input, sources, table_values
from fitsheet.data.split import thin
from fitsheet.data.values import BLANK, Labels, Numbers, Values, labels, numbers
from fitsheet.model.explain import explained
from fitsheet.model.known_inputs import Rows, Span, sample_rows
from fitsheet.model.model import Model
from fitsheet.model.new_rows import beyond, read_columns, remarks, row_notes, used_inputs
from fitsheet.model.profile import Profile
from fitsheet.tables import Table
from mlcore.types import Floats, Ints

RANKING_ROWS, NEIGHBOURS = 200, 5
Cell = float | str | None  # a date is its count of days, and None is a blank


@dataclass(frozen=True)
class OneRow:
    model: Model
    cells: Mapping[str, Cell]

    @cached_property
    def columns(self) -> dict[str, Values]:
        return {
            name: labels(np.array([-(cell is None)]), (str(cell),))
            if self.model.columns[name].kind == "category"
            else numbers(np.array([cell], float), name)
            for name, cell in self.cells.items()
        }

    @cached_property
    def values(self) -> dict[Input, Values]:
        return self.model.design.values_from(self.columns)

    @cached_property
    def predicted(self) -> dict[str, Any]:
        """As a row of `Model.predict`."""
        model = self.model
        found = remarks(model.design, model.columns, self.columns, self.values, {})
        figures = model.figures_on(self.values, 1, model.threshold) | {"note": row_notes(found, 1)}
        return {name: column[0] for name, column in figures.items()}

    @property
    def outside(self) -> list[Input]:
        used = used_inputs(self.model.design)
        spans = (span for span in self.model.design.spans if span.source in used)
        return [span.source for span in spans if beyond(span, self.values[span.source])[0]]

    @property
    def is_typical(self) -> bool:
        return self.cells == typical_cells(self.model)

    def parts(self) -> Floats:
        return explained(self.model, self.values, self.model.typical, 1)[0]  # type: ignore[no-any-return]

    def along(self, name: str) -> Profile:
        return Profile(self.model, self.columns, name)


def typical_cells(model: Model) -> dict[str, Cell]:
    return {name: None if cell == BLANK else cell for name, cell in model.typical.items()}


def _cells_at(columns: Mapping[str, Values], position: int) -> dict[str, Cell]:
    def cell(found: Values) -> Cell:
        if isinstance(found, Labels):
            label = (*found.names, BLANK)[found.codes[position]]
            return None if label == BLANK else label
        return None if np.isnan(value := float(found.array[position])) else value

    return {name: cell(found) for name, found in columns.items()}


def row_of(model: Model, table: Table, position: int) -> OneRow:
    """A row of a new file."""
    return OneRow(model, _cells_at(read_columns(table, model.columns)[0], position))


def picked_position(analysis: Analysis) -> int | None:
    row, index = analysis.plan.picked_row, analysis.table.frame.index
    return (
        int(index.get_indexer(pd.Index([row]))[0])
        if in_use(analysis).run and row in index
        else None
    )


@remembered()
def starting_cells(analysis: Analysis) -> dict[str, Cell]:
    model = in_use(analysis).model
    if (position := picked_position(analysis)) is None:
        return typical_cells(model)
    return _cells_at(table_values(labelled_table(analysis), *model.columns), position)


@remembered()
def current(analysis: Analysis) -> OneRow:
    """What was typed for a column that the model lacks, or has as another kind, is passed over."""
    model = in_use(analysis).model
    typed = {
        name: cell
        for name, cell in analysis.plan.typed.items()
        if name in model.columns
        and (cell is None or isinstance(cell, str) == (model.columns[name].kind == "category"))
    }
    return OneRow(model, starting_cells(analysis) | typed)


@remembered()
def swings(analysis: Analysis) -> dict[Input, float]:
    """How far each input moves the answer among known rows, the furthest first."""
    use = in_use(analysis)
    model, rows = use.model, sample_rows(use.model.design.known)
    if use.run:
        columns, used = table_values(labelled_table(analysis), *model.columns), use.run.dataset.used
        some = thin(used, RANKING_ROWS)
        taken = {name: found.take(some) for name, found in columns.items()}
        rows = Rows(model.design.values_from(taken), np.arange(len(some)))
    sizes = explained(model, rows.values, model.typical, len(rows.positions))[:, 1:].std(axis=0)
    return dict(sorted(zip(model.design.inputs, sizes.tolist(), strict=True), key=lambda s: -s[1]))


def leading_columns(analysis: Analysis) -> tuple[str, ...]:
    return sources(*swings(analysis), *in_use(analysis).model.columns)


def neighbours(analysis: Analysis, row: OneRow, dataset: Dataset) -> Ints:
    """The known rows most like this one, where an input counts as much as it moves the answer.

    Another label is as far off as two standard deviations of a number.
    """
    design, weights, used = row.model.design, swings(analysis), dataset.used
    used = used[used != picked_position(analysis)]
    known = Rows(
        design.values_from(table_values(labelled_table(analysis), *row.model.columns)), used
    )
    own, distance = Rows(row.values, np.zeros(1, np.intp)), np.zeros(len(used))
    for each in design.known:
        if isinstance(each, Span):
            gap = np.abs(known.number(each) - own.number(each)) / (each.sigma or 1)
        else:
            gap = 2.0 * (known.slots(each) != own.slots(each))
        distance += weights[each.source] * gap
    nearest: Ints = used[np.argsort(distance, kind="stable")[:NEIGHBOURS]]
    return nearest


@remembered()
def similar_rows(analysis: Analysis, row: OneRow) -> pd.DataFrame:
    """Each with its known answer, then the model's columns from the leading one on."""
    run = in_use(analysis).run
    assert run
    columns = table_values(
        labelled_table(analysis), run.dataset.target.name, *leading_columns(analysis)
    )
    rows = neighbours(analysis, row, run.dataset)
    cells = [_cells_at(columns, position) for position in rows.tolist()]
    return pd.DataFrame(cells, analysis.table.frame.index[rows], dtype=object)


def known_points(analysis: Analysis) -> tuple[Floats, Floats] | None:
    """The rows to draw under the curve of a model that predicts a number from one number."""
    use = in_use(analysis)
    if use.run is None or len(use.model.columns) > 1 or use.model.target.classes:
        return None
    [found], dataset = (
        table_values(labelled_table(analysis), *use.model.columns).values(),
        use.run.dataset,
    )
    rows = thin(dataset.used, 1_000)
    return (
        (found.array[rows], dataset.y[rows].astype(float)) if isinstance(found, Numbers) else None
    )


def known_result(analysis: Analysis, position: int) -> Cell:
    return _cells_at(table_values(labelled_table(analysis), analysis.target), position)[
        analysis.target
    ]
