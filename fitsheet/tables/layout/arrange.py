"""From a Grid to a Table: the header, the rows that are data, and a note of all else."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from fitsheet.errors import UserError
from fitsheet.limits import limits
from fitsheet.notes import Note
from fitsheet.tables.columns.convert import typed_table
from fitsheet.tables.columns.dates import first_year
from fitsheet.tables.columns.raw_column import role_of
from fitsheet.tables.columns.surveys import as_survey
from fitsheet.tables.grid import Grid, check_columns, column_letters, rows_named
from fitsheet.tables.layout.filling import unmerged, with_group_labels
from fitsheet.tables.layout.header import Header, find_header
from fitsheet.tables.layout.names import header_names, unique_names
from fitsheet.tables.layout.non_data_rows import NonData, set_aside, short_rows
from fitsheet.tables.layout.periods import (
    PERIOD,
    of_one_frequency,
    periods_across,
    turn_question,
    turned,
)
from fitsheet.tables.layout.row_profile import RowProfile
from fitsheet.tables.layout.totals import by_formula, find_totals
from fitsheet.tables.options import Options
from fitsheet.tables.table import Table
from fitsheet.words import listed, named, quoted
from mlcore.types import Ints


def laid_out(grid: Grid, options: Options) -> Table:
    if all(cells.is_empty() for cells in grid.columns.values()):
        what = "file" if grid.reading.sheet is None else f"sheet {quoted(grid.reading.sheet)}"
        raise UserError(f"The {what} is empty. Choose one that holds a table.")
    profile = RowProfile(grid)
    header = _header(profile, options)
    body = profile.used[profile.used >= header.rows.stop]
    if not len(body):
        check_columns(len(grid.columns))
        raise UserError(
            "There are column names but no rows of data under them. Add the data, or check the "
            "header row and the separator."
        )
    first_row = header.rows.start + 1 if header.rows else 0
    reading = replace(grid.reading, header_row=first_row, header_rows=len(header.rows))
    periods = periods_across(profile, header.rows) if options.turn is not False else {}
    can_turn = len(body) < limits().columns
    if options.turn or (periods and can_turn and len(grid.columns) > limits().columns):
        return replace(
            _turned_table(profile, header, body, periods, options),
            reading=replace(reading, turned=True),
        )
    check_columns(len(grid.columns))
    table = _table(profile, header, body, options)
    asked = (turn_question(periods),) if periods and can_turn else ()
    return replace(table, notes=(*asked, *table.notes), reading=reading)


def _turned_table(
    profile: RowProfile, header: Header, body: Ints, periods: dict[int, str], options: Options
) -> Table:
    """Rows that were totals become columns and stay: a total is often the thing to predict."""
    body = set_aside(profile, header.rows, body)[0]
    check_columns(len(body) + 1)
    if len(profile.grid.columns) < 2:
        raise UserError("A sheet of one column cannot be turned.")
    new = RowProfile(turned(profile, header.rows, body, periods))
    labels = new.grid.columns[0].texts(range(1, len(new.filled)))
    if periods and all(role_of(label) == "text" and not first_year(label) for label in labels):
        options = replace(options, orders={PERIOD: labels, **(options.orders or {})})  # Jan, Feb
    return _table(new, Header(range(1), header.notes), np.arange(1, len(new.filled)), options)


def _table(profile: RowProfile, header: Header, body: Ints, options: Options) -> Table:
    grid = profile.grid
    notes = [*grid.notes, *header.notes, *_skipped_rows(profile, header.rows, body)]
    non_data: list[NonData] = []
    if not options.keep_rows:
        body, non_data = set_aside(profile, header.rows, body)
        body, frequency_notes = of_one_frequency(profile, body, options.frequency)
        notes += frequency_notes
    notes += short_rows(profile, header.rows, body)
    positions, naming_notes = _named_columns(profile, header.rows, body)
    options.check_names(positions)
    columns, merge_notes = unmerged(grid, positions, body)
    columns, group_notes = with_group_labels(columns, body, options.fill_down)
    shown = {name: grid.shown[at] for name, at in positions.items() if at in grid.shown}

    def typed(rows: Ints) -> Table:
        cells = {name: column.take(rows) for name, column in columns.items()}
        return typed_table(
            cells, pd.Index(rows + 1, copy=False), options, grid.reading.separator, shown
        )

    table = typed(body)
    if not options.keep_rows:
        totals = find_totals(table)
        sure = np.union1d(body[totals.sure], by_formula(grid, body))
        likely = np.setdiff1d(body[totals.likely], sure)
        found = [
            NonData(sure, "as a summary of other rows"),
            NonData(likely, "as a total, though the rows do not add up to it", is_sure=False),
        ]
        non_data += [rows for rows in found if len(rows.positions)]
        if len(sure) or len(likely):
            table = typed(np.setdiff1d(body, np.r_[sure, likely], assume_unique=True))
        notes += _kept_totals({int(body[at]): text for at, text in totals.kept.items()}, sure)
    notes += [rows.note(profile, options.keep_rows is None) for rows in non_data]
    places = {name: positions[column.tick_of or name] for name, column in table.columns.items()}
    notes += [*naming_notes, *merge_notes, *group_notes, *table.notes]
    return as_survey(replace(table, notes=tuple(notes), positions=places))


def _header(profile: RowProfile, options: Options) -> Header:
    if options.header_row is None and options.header_rows is None:
        return find_header(profile)
    if options.header_row == 0:
        guess = find_header(profile).rows
        return Header(range(guess.start, guess.start))
    first = options.header_row - 1 if options.header_row else find_header(profile).rows.start
    rows = range(first, first + (options.header_rows or 1))
    if rows.stop > profile.used[-1]:
        raise UserError(
            f"There is no data under row {rows.stop:,}: the table ends at row "
            f"{profile.used[-1] + 1:,}. Choose an earlier header row."
        )
    return Header(rows)


def _skipped_rows(profile: RowProfile, header: range, body: Ints) -> Iterator[Note]:
    if len(titles := profile.used[profile.used < header.start]):
        yield NonData(titles, "above the table").note(profile)
    if len(blank := body[0] + np.flatnonzero(profile.filled[body[0] : body[-1]] == 0)):
        yield Note(f"Left out empty {rows_named(blank)}.")


def _named_columns(
    profile: RowProfile, header: range, body: Ints
) -> tuple[dict[str, int], list[Note]]:
    """Each name with its column's position. A column with neither name nor data is no column."""
    columns = profile.grid.columns
    written = {
        position: name
        for position, name in zip(columns, header_names(profile, header), strict=True)
        if name or not columns[position].take(body).is_empty()
    }
    names = dict(zip(unique_names(list(written.values()), list(written)), written, strict=True))
    notes = []
    if gaps := [at for at in range(min(written), max(written)) if at not in written]:
        notes.append(Note(f"Left out empty columns: {listed(map(column_letters, gaps))}."))
    if header and (blank := [name for name, at in names.items() if not written[at]]):
        notes.append(Note(f"Columns without a name are called {named(blank)}."))
    if repeated := [name for name, at in names.items() if written[at] not in ("", name)]:
        notes.append(Note(f"Columns with a repeated name are called {named(repeated)}."))
    return names, notes


def _kept_totals(labels: Mapping[int, str], left_out: Ints) -> Iterator[Note]:
    if kept := [position for position in labels if position not in left_out]:
        yield Note(
            f"Kept {rows_named(kept)} as data: the numbers are not the totals of other rows, "
            f"despite the label {quoted(labels[kept[0]])}."
        )
