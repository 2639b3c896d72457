"""Turning named columns of cells into a typed Table."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from fitsheet.notes import Note
from fitsheet.tables import remarks
from fitsheet.tables.cells import Cells, Mask, each_column
from fitsheet.tables.conventions import date_orders, decimal_marks
from fitsheet.tables.numerals import without_placeholders
from fitsheet.tables.options import CELL_SWITCHES, Options, for_column
from fitsheet.tables.survey import Survey, surveyed
from fitsheet.tables.table import Column, DateOrder, DecimalMark, Source, Table
from fitsheet.words import named


def typed_table(
    named_cells: Mapping[str, Cells],
    index: pd.Index,
    options: Options,
    separator: str | None = None,
    shown_as_percent: Collection[str] = (),
) -> Table:
    surveys = each_column(
        lambda name: surveyed(name, named_cells[name], for_column(options.kinds, name)),
        named_cells,
        len(index),
    )
    decimals = decimal_marks(surveys, options, separator)
    orders = date_orders(surveys, options, "," in decimals.settled.values())
    notes = [*decimals.notes, *orders.notes]
    arrays, columns, unreadable, sources, doubted = {}, {}, {}, {}, []
    for survey in surveys:
        name = survey.name
        like = _column(survey, decimals.of(name), orders.of(name), options)
        notes += survey.notes
        if like.kind == "category":
            levels = survey.labels.values(like)
            values: Any = levels.values
            marks, strays = levels.blanked, np.zeros(len(index), bool)
            notes += remarks.label_notes(survey, like, levels)
        else:
            values, strays = read_as(survey, like)
            marks = np.isnan(values) & survey.cells.filled() & ~strays
        if strays.any():
            unreadable[name] = texts_by_row(survey.cells, strays, index)
        if like.kind == "number":
            doubts = remarks.doubts_about(survey, like, values)
            doubted.append((survey, doubts))
            for cells in doubts.values():  # these get a note of their own
                marks, strays = marks & ~cells, strays & ~cells
            notes += remarks.number_notes(survey, like)
            like = replace(like, percent=like.percent or name in shown_as_percent)
        elif like.kind == "date":
            notes += remarks.date_notes(survey, values, index)
        notes += remarks.blank_notes(survey, marks, strays, index)
        if not _is_plain(survey, like) or like.placeholder_is_blank:
            sources[name] = Source(survey.cells, decimals.settled[name], orders.settled[name])
        arrays[name], columns[name] = values, like
    notes += remarks.switch_notes(doubted, options, index)
    if empty := [s.name for s in surveys if not s.cells.filled().any()]:
        notes.append(Note(f"There is nothing under {named(empty)}."))
    frame = pd.DataFrame(arrays, index=index, copy=False)
    return Table(frame, columns, tuple(notes), unreadable=unreadable, sources=sources)


def read_as(survey: Survey, like: Column) -> tuple[Any, Mask]:
    """The column's values under the given conventions, and which cells could not be read."""
    none = np.zeros(len(survey.cells), bool)
    if like.kind == "category":
        return survey.labels.values(like).values, none
    if like.kind == "date":
        return survey.dates.values(like.date_order)
    if survey.plain and _is_plain(survey, like):
        return without_placeholders(survey.plain[0], like), none
    return survey.numerals.values(like)


def texts_by_row(cells: Cells, chosen: Mask, index: pd.Index) -> dict[Any, str]:
    positions = np.flatnonzero(chosen)
    return dict(zip(index[positions], cells.texts(positions), strict=True))


def _is_plain(survey: Survey, like: Column) -> bool:
    """Whether the cells are bare numbers, whose values say all that their text did."""
    if like.kind != "number" or not survey.plain:
        return False
    return survey.plain[1] is None or like.decimal != ","


def _column(
    survey: Survey, decimal: DecimalMark | None, order: DateOrder | None, options: Options
) -> Column:
    if survey.kind == "date":
        return Column("date", date_order=order)
    if survey.kind == "category":
        labels = survey.labels
        return Column(
            "category", na_is_label=labels.na_is_label(), code_digits=labels.code_digits()
        )
    switches = {s: given for s in CELL_SWITCHES if (given := getattr(options, s)) is not None}
    style = Column("number", decimal) if survey.plain else survey.numerals.style(decimal)
    return replace(style, **switches)
