"""Turning named columns of cells into a typed Table."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from fitsheet.notes import Note
from fitsheet.tables.cells import Cells, Mask, each_column
from fitsheet.tables.columns import cell_notes
from fitsheet.tables.columns.conventions import date_orders, decimal_marks
from fitsheet.tables.columns.infer_kind import RawColumn, with_kind
from fitsheet.tables.columns.numerals import without_placeholders
from fitsheet.tables.options import CELL_SWITCHES, Options, for_column
from fitsheet.tables.table import Column, DateOrder, DecimalMark, Source, Table
from fitsheet.words import named


def typed_table(
    named_cells: Mapping[str, Cells],
    index: pd.Index,
    options: Options,
    separator: str | None = None,
    shown_as_percent: Collection[str] = (),
) -> Table:
    raws = each_column(
        lambda name: with_kind(name, named_cells[name], for_column(options.kinds, name)),
        named_cells,
        len(index),
    )
    decimals = decimal_marks(raws, options, separator)
    orders = date_orders(raws, options, "," in decimals.settled.values())
    notes = [*decimals.notes, *orders.notes]
    arrays, columns, unreadable, sources, doubted = {}, {}, {}, {}, []
    for raw in raws:
        name = raw.name
        like = _column(raw, decimals.of(name), orders.of(name), options)
        notes += raw.notes
        if like.kind == "category":
            levels = raw.labels.values(like)
            values: Any = levels.values
            marks, strays = levels.blanked, np.zeros(len(index), bool)
            notes += cell_notes.label_notes(raw, like, levels)
        else:
            values, strays = read_as(raw, like)
            marks = np.isnan(values) & raw.cells.filled() & ~strays
        if strays.any():
            unreadable[name] = texts_by_row(raw.cells, strays, index)
        if like.kind == "number":
            doubts = cell_notes.doubts_about(raw, like, values)
            doubted.append((raw, doubts))
            for cells in doubts.values():  # these get a note of their own
                marks, strays = marks & ~cells, strays & ~cells
            notes += cell_notes.number_notes(raw, like)
            like = replace(like, percent=like.percent or name in shown_as_percent)
        elif like.kind == "date":
            notes += cell_notes.date_notes(raw, values, index)
        notes += cell_notes.blank_notes(raw, marks, strays, index)
        if not _is_plain(raw, like) or like.placeholder_is_blank:
            sources[name] = Source(raw.cells, decimals.settled[name], orders.settled[name])
        arrays[name], columns[name] = values, like
    notes += cell_notes.switch_notes(doubted, options, index)
    if empty := [s.name for s in raws if not s.cells.filled().any()]:
        notes.append(Note(f"There is nothing under {named(empty)}."))
    frame = pd.DataFrame(arrays, index=index, copy=False)
    return Table(frame, columns, tuple(notes), unreadable=unreadable, sources=sources)


def read_as(raw: RawColumn, like: Column) -> tuple[Any, Mask]:
    """The column's values under the given conventions, and which cells could not be read."""
    none = np.zeros(len(raw.cells), bool)
    if like.kind == "category":
        return raw.labels.values(like).values, none
    if like.kind == "date":
        return raw.dates.values(like.date_order)
    if raw.plain and _is_plain(raw, like):
        return without_placeholders(raw.plain[0], like), none
    return raw.numerals.values(like)


def texts_by_row(cells: Cells, chosen: Mask, index: pd.Index) -> dict[Any, str]:
    positions = np.flatnonzero(chosen)
    return dict(zip(index[positions], cells.texts(positions), strict=True))


def _is_plain(raw: RawColumn, like: Column) -> bool:
    """Whether the cells are bare numbers, whose values say all that their text did."""
    if like.kind != "number" or not raw.plain:
        return False
    return raw.plain[1] is None or like.decimal != ","


def _column(
    raw: RawColumn, decimal: DecimalMark | None, order: DateOrder | None, options: Options
) -> Column:
    if raw.kind == "date":
        return Column("date", date_order=order)
    if raw.kind == "category":
        labels = raw.labels
        return Column(
            "category", na_is_label=labels.na_is_label(), code_digits=labels.code_digits()
        )
    switches = {s: given for s in CELL_SWITCHES if (given := getattr(options, s)) is not None}
    style = Column("number", decimal) if raw.plain else raw.numerals.style(decimal)
    return replace(style, **switches)
