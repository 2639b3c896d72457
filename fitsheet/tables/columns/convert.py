"""Turning named columns of cells into a typed Table."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from fitsheet.notes import Note
from fitsheet.tables.cells import Cells, each_column
from fitsheet.tables.columns import cell_notes
from fitsheet.tables.columns.blank_codes import blank_codes
from fitsheet.tables.columns.conventions import date_orders, decimal_marks
from fitsheet.tables.columns.infer_kind import with_kind
from fitsheet.tables.columns.numerals import without_codes
from fitsheet.tables.columns.raw_column import RawColumn
from fitsheet.tables.columns.scales import places_on
from fitsheet.tables.columns.surveys import find_ticks
from fitsheet.tables.columns.ticks import ticked
from fitsheet.tables.grid import Shown
from fitsheet.tables.options import CELL_SWITCHES, Options, for_column
from fitsheet.tables.table import Column, DateOrder, DecimalMark, Source, Table
from fitsheet.words import named
from mlcore.types import Mask


@dataclass
class _Converted:
    values: Any
    column: Column
    strays: Mask  # the cells that could not be read
    notes: list[Note] = field(default_factory=list)
    doubts: cell_notes.Doubts = field(default_factory=dict)


def typed_table(
    named_cells: Mapping[str, Cells],
    index: pd.Index,
    options: Options,
    separator: str | None = None,
    shown: Mapping[str, Shown] | None = None,
) -> Table:
    def examined(name: str) -> RawColumn:
        order = (options.orders or {}).get(name)
        return with_kind(name, named_cells[name], for_column(options.kinds, name), order)

    raws = each_column(examined, named_cells, len(index))
    find_ticks(raws, options.kinds or {}, separator == ",")
    decimals = decimal_marks(raws, options, separator)
    orders = date_orders(raws, options, "," in decimals.settled.values())

    def converted(raw: RawColumn) -> dict[str, _Converted]:
        if raw.kind == "ticks":
            return dict(_options(raw, named_cells))
        like = _column(raw, decimals.of(raw.name), orders.of(raw.name), options)
        return {
            raw.name: _converted(raw, like, index, options, (shown or {}).get(raw.name, Shown()))
        }

    notes = [*decimals.notes, *orders.notes]
    arrays, columns, unreadable, sources, doubted = {}, {}, {}, {}, []
    for raw, results in zip(raws, each_column(converted, raws, len(index)), strict=True):
        notes += raw.notes
        for name, result in results.items():
            arrays[name], columns[name] = result.values, result.column
            notes += result.notes
            doubted.append((raw, result.doubts))
            if result.strays.any():
                unreadable[name] = texts_by_row(raw.cells, result.strays, index)
            if not _is_plain(raw, result.column) or result.column.blank_numbers:
                settled = decimals.settled[raw.name], orders.settled[raw.name]
                sources[raw.name] = Source(raw.cells, *settled)
    notes += [*cell_notes.scale_notes(columns), *cell_notes.tick_notes(raws)]
    notes += cell_notes.switch_notes(doubted, options, index)
    if empty := [raw.name for raw in raws if raw.cells.is_empty()]:
        notes.append(Note(f"There is nothing under {named(empty)}."))
    frame = pd.DataFrame(arrays, index=index, copy=False)
    return Table(frame, columns, tuple(notes), unreadable=unreadable, sources=sources)


def _options(raw: RawColumn, taken: Mapping[str, Cells]) -> Iterator[tuple[str, _Converted]]:
    likes = {f"{raw.name} [{o}]": Column("category", tick=o, tick_of=raw.name) for o in raw.options}
    own = Column("category", tick=next(iter(raw.text_counts()), "x").strip())
    for name, like in (likes or {raw.name: own}).items():
        values, strays = ticked(raw.labels, like)
        yield f"{name} (2)" if likes and name in taken else name, _Converted(values, like, strays)


def _converted(
    raw: RawColumn, like: Column, index: pd.Index, options: Options, shown: Shown
) -> _Converted:
    if like.kind == "category":
        levels = raw.labels.values(like)
        none = np.zeros(len(index), bool)
        notes = [*cell_notes.label_notes(raw, like, levels)]
        notes += cell_notes.blank_notes(raw, levels.blanked, none, index)
        return _Converted(levels.values, like, none, notes)
    values, strays = read_as(raw, like)
    result = _Converted(values, like, strays)
    marks = (
        np.zeros(len(index), bool)
        if _is_plain(raw, like)
        else np.isnan(values) & raw.cells.filled() & ~strays
    )
    if raw.kind == "number":
        result.notes += cell_notes.number_notes(raw, like)
        found = replace(like, blank_codes=blank_codes(values))
        found = replace(found, placeholder_is_blank=bool(options.placeholder_is_blank))
        coded = np.isin(values, found.blank_numbers) if found.blank_numbers else None
        result.doubts = cell_notes.doubts_about(raw, like, coded)
        for cells in result.doubts.values():  # these get a note of their own
            marks, strays = marks & ~cells, strays & ~cells
        if options.placeholder_is_blank is not False:
            like, result.values = found, without_codes(values, found)
        percent, currency = like.percent or shown.percent, like.currency or shown.currency
        result.column = replace(like, percent=percent, currency=currency)
    elif raw.kind == "date":
        result.notes += cell_notes.date_notes(raw, values, index)
    result.notes += cell_notes.blank_notes(raw, marks, strays, index)
    return result


def read_as(raw: RawColumn, like: Column) -> tuple[Any, Mask]:
    """The column's values under the given conventions, and which cells could not be read."""
    none = np.zeros(len(raw.cells), bool)
    if like.scale:
        return places_on(raw.labels, like)
    if like.tick:
        return ticked(raw.labels, like)
    if like.kind == "category":
        return raw.labels.values(like).values, none
    if like.kind == "date":
        return raw.dates.values(like.date_order, like.spans_years)
    if raw.plain and _is_plain(raw, like):
        return without_codes(raw.plain[0], like), none
    return raw.numerals.values(like)


def texts_by_row(cells: Cells, chosen: Mask, index: pd.Index) -> dict[Any, str]:
    positions = np.flatnonzero(chosen)
    return dict(zip(index[positions], cells.texts(positions), strict=True))


def _is_plain(raw: RawColumn, like: Column) -> bool:
    """Whether the cells are bare numbers, whose values say all that their text did."""
    if like.read_as != "number" or like.minutes_first or not raw.plain:
        return False
    return raw.plain[1] is None or like.decimal != ","


def _column(
    raw: RawColumn, decimal: DecimalMark | None, order: DateOrder | None, options: Options
) -> Column:
    if raw.kind == "date":
        return Column(
            "date", date_order=order, spans_years=raw.spans_years, code_digits=raw.packed_digits
        )
    if raw.scale:
        return raw.scale
    if raw.kind == "category":
        labels = raw.labels
        return Column(
            "category", na_is_label=labels.na_is_label(), code_digits=labels.code_digits()
        )
    switches = {s: given for s in CELL_SWITCHES if (given := getattr(options, s)) is not None}
    style = Column("number", decimal) if raw.plain else raw.numerals.style(decimal)
    return replace(style, **switches)
