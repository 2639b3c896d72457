"""From a Grid to a Table: the header, the rows that are data, and a note of all else."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from fitsheet.errors import UserError
from fitsheet.notes import Note
from fitsheet.tables.cells import Cells, Positions
from fitsheet.tables.columns.convert import typed_table
from fitsheet.tables.grid import Grid, column_letters, rows_named
from fitsheet.tables.layout import totals
from fitsheet.tables.layout.header import Header, find_header
from fitsheet.tables.layout.names import header_names, unique_names
from fitsheet.tables.layout.non_data_rows import NonData, set_aside, short_rows
from fitsheet.tables.layout.row_profile import RowProfile
from fitsheet.tables.options import Options
from fitsheet.tables.table import Table
from fitsheet.words import listed, named, quoted


def laid_out(grid: Grid, options: Options) -> Table:
    if not any(cells.filled().any() for cells in grid.columns.values()):
        what = "file" if grid.reading.sheet is None else f"sheet {quoted(grid.reading.sheet)}"
        raise UserError(f"The {what} is empty. Choose one that holds a table.")
    profile = RowProfile(grid)
    header = _header(profile, options)
    body = profile.used[profile.used >= header.rows.stop]
    if not len(body):
        raise UserError(
            "There are column names but no rows of data under them. Add the data, or check the "
            "header row and the separator."
        )
    notes = [*grid.notes, *header.notes, *_skipped_rows(profile, header.rows, body)]
    non_data: list[NonData] = []
    if not options.keep_rows:
        body, non_data = set_aside(profile, header.rows, body)
    notes += short_rows(profile, header.rows, body)
    positions, naming_notes = _named_columns(profile, header.rows, body)
    options.check_names(positions)
    columns, merge_notes = _unmerged(grid, positions, body)
    percents = [name for name, at in positions.items() if at in grid.percent_columns]

    def typed(rows: Positions) -> Table:
        cells = {name: column.take(rows) for name, column in columns.items()}
        return typed_table(cells, pd.Index(rows + 1), options, grid.reading.separator, percents)

    in_body = {name: cells.take(body) for name, cells in columns.items()}
    suspects = {} if options.keep_rows else totals.suspects(in_body)
    table = typed(np.delete(body, list(suspects)) if suspects else body)
    if suspects:
        found = totals.confirmed(table, in_body, suspects)
        if len(found):
            non_data.append(NonData(body[found], "as a summary of other rows"))
        if len(found) < len(suspects):
            table = typed(np.delete(body, found))
            notes += _kept_totals(suspects, found, body)
    elif not options.keep_rows and totals.ends_in_bare_total(table):
        non_data.append(NonData(body[-1:], "whose numbers are the columns' totals"))
        table = typed(body[:-1])
    notes += [rows.note(profile, options.keep_rows is None) for rows in non_data]
    first_row = header.rows.start + 1 if header.rows else 0
    reading = replace(grid.reading, header_row=first_row, header_rows=len(header.rows))
    return replace(
        table, notes=(*notes, *naming_notes, *merge_notes, *table.notes), reading=reading
    )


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


def _skipped_rows(profile: RowProfile, header: range, body: Positions) -> Iterator[Note]:
    if len(titles := profile.used[profile.used < header.start]):
        yield NonData(titles, "above the table").note(profile, may_ask=False)
    if len(blank := body[0] + np.flatnonzero(profile.filled[body[0] : body[-1]] == 0)):
        yield Note(f"Left out empty {rows_named(blank)}.")


def _named_columns(
    profile: RowProfile, header: range, body: Positions
) -> tuple[dict[str, int], list[Note]]:
    """Each name with its column's position. A column with neither name nor data is no column."""
    columns = profile.grid.columns
    written = {
        position: name
        for position, name in zip(columns, header_names(profile, header), strict=True)
        if name or columns[position].take(body).filled().any()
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


def _unmerged(
    grid: Grid, positions: Mapping[str, int], body: Positions
) -> tuple[dict[str, Cells], list[Note]]:
    """A cell merged down over several rows belongs to each of them."""
    columns = {name: grid.columns[position] for name, position in positions.items()}
    names = {position: name for name, position in positions.items()}
    origins: dict[str, Positions] = {}
    for (top, left), (bottom, _) in grid.merges:
        if body[0] <= top < min(bottom, body[-1]) and left in names:
            name = names[left]
            if name not in origins:
                origins[name] = np.arange(len(columns[name]))
            origins[name][top : bottom + 1] = top
    notes = []
    for name, origin in origins.items():
        columns[name] = columns[name].rearranged(origin)
        filled = rows_named(np.flatnonzero(origin != np.arange(len(origin))))
        notes.append(Note(f"In {quoted(name)}, merged cells were filled down into {filled}."))
    return columns, notes


def _kept_totals(suspects: Mapping[int, str], found: Positions, body: Positions) -> Iterator[Note]:
    convicted = set(found.tolist())
    kept = [
        at for at, label in suspects.items() if at not in convicted and totals.IS_SUM.search(label)
    ]
    if kept:
        yield Note(
            f"Kept {rows_named(body[kept])} as data: the numbers are not the totals of other "
            f"rows, despite the label {quoted(suspects[kept[0]])}."
        )
