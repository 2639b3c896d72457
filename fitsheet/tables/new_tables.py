"""Reading a new table as the one that a model was trained on was read."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from fitsheet.errors import UserError
from fitsheet.tables.columns.convert import read_as, texts_by_row
from fitsheet.tables.columns.labels import label_key
from fitsheet.tables.columns.not_amounts import packed_digits
from fitsheet.tables.columns.raw_column import RawColumn
from fitsheet.tables.frames import cells_of
from fitsheet.tables.table import Column, Source, Table
from fitsheet.words import named, quoted


def read_like(table: Table, columns: Mapping[str, Column]) -> Table:
    """Just those columns, under those names, each read as the given one was."""
    matches = match_columns(table, columns)
    if absent := lacking(table, columns):
        raise UserError(
            f"The model needs {named(absent, 12)}, which the new rows lack. Add or rename "
            f"{'that column' if len(absent) == 1 else 'those columns'}."
        )
    read = {name: conform(table, matches[name], like) for name, like in columns.items()}
    arrays = {name: series.array for name, (series, _) in read.items()}
    frame = pd.DataFrame(arrays, index=table.frame.index, copy=False)
    unreadable = {name: texts for name, (_, texts) in read.items() if texts}
    return Table(frame, dict(columns), name=table.name, unreadable=unreadable)


def lacking(table: Table, columns: Mapping[str, Column]) -> list[str]:
    """The headings that the table would need, and does not have."""
    matches = match_columns(table, columns)
    absent = (like.tick_of or name for name, like in columns.items() if name not in matches)
    return list(dict.fromkeys(absent))


def match_columns(table: Table, columns: Mapping[str, Column]) -> dict[str, str]:
    """For each column that the table has, its own heading, whatever the case and spacing."""
    lists = _matches(table, {like.tick_of for like in columns.values() if like.tick_of})
    own = _matches(table, columns)
    found = {name: lists.get(like.tick_of) or own.get(name) for name, like in columns.items()}
    return {name: heading for name, heading in found.items() if heading}


def _matches(table: Table, wanted: Iterable[str]) -> dict[str, str]:
    headings, wanted = dict.fromkeys([*table.columns, *table.sources]), list(wanted)
    matches = {name: name for name in wanted if name in headings}
    by_key: dict[str, list[str]] = {}
    for heading in headings if len(matches) < len(wanted) else ():
        by_key.setdefault(label_key(heading), []).append(heading)
    for name in (name for name in wanted if name not in headings):
        alike = [own for own in by_key.get(label_key(name), []) if own not in wanted]
        if len(alike) > 1:
            raise UserError(f"{named(alike)} could each be {quoted(name)}. Rename or remove one.")
        if alike:
            matches[name] = alike[0]
    return matches


def conform(table: Table, name: str, like: Column) -> tuple[pd.Series, Mapping[Any, str]]:
    """A column of a new table, read as the training column was, and its unreadable cells."""
    source, own = table.sources.get(name), table.columns.get(name)
    if source is None:
        if own is None:
            raise UserError(f"The table has no column named {quoted(name)}.")
        if _is_ready(table, name, like):
            return table.frame[name], {}
        source = Source(cells_of(table.frame[name]))
    if like.tick_of and label_key(name) != label_key(like.tick_of):  # the option's own column
        like = replace(like, tick_of="")
    raw = RawColumn(name, source.cells, like.read_as)
    if like.kind == "date":
        raw.packed_digits = like.code_digits or packed_digits(raw, True)
    if like.read_as in ("number", "date"):
        like = _with_own_conventions(like, own or Column("category"), source, raw)
    values, strays = read_as(raw, like)
    index = table.frame.index
    return pd.Series(values, index=index, name=name), texts_by_row(source.cells, strays, index)


def _is_ready(table: Table, name: str, like: Column) -> bool:
    """Whether the values were never text, to be read one way or another."""
    own = table.columns[name]
    if like.scale:  # a program's floats are places on the scale, and a file's numbers are labels
        is_given = table.reading is None and table.frame[name].dtype == np.float64
        return own.scale == like.scale or is_given
    is_same_tick = not like.tick or own.tick == like.tick
    is_codes = like.kind == "category" and like.code_digits
    return own.kind == like.kind != "number" and not is_codes and is_same_tick


def _with_own_conventions(like: Column, own: Column, source: Source, raw: RawColumn) -> Column:
    """What the new file settles for itself outranks the training file's ways."""
    chosen: dict[str, Any] = {
        s: True for s in ("dash_is_zero", "keep_bounds", "abbreviated") if getattr(own, s)
    }
    order = source.date_order or raw.settled_order() or like.date_order or own.date_order
    is_kept = like.date_order == "ymd" or like.code_digits
    if is_kept and like.date_order in raw.dates.fitting_orders():
        order = like.date_order  # 21/04/25 rules out month first, but not year first
    decimal = source.decimal or raw.settled_decimal() or like.decimal or own.decimal
    return replace(like, decimal=decimal, date_order=order, **chosen)
