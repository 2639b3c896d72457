"""Cells that stand for the rows below them too: merged ones, and a group's label given once."""

from collections.abc import Iterator, Mapping

import numpy as np

from fitsheet.notes import Answer, Note, guess
from fitsheet.tables.cells import Cells
from fitsheet.tables.columns.raw_column import role_of
from fitsheet.tables.grid import Grid, rows_named
from fitsheet.tables.layout.header import YEAR
from fitsheet.tables.layout.totals import IS_SUM
from fitsheet.words import named, quoted
from mlcore.types import Ints

MOST_LEVELS = 3  # of groups within groups
FEWEST_BLANKS, LEAST_BLANK = 4, 0.3  # rows, and their share
FULL = 0.9  # the share of those rows that the column after the groups must fill


def unmerged(
    grid: Grid, positions: Mapping[str, int], body: Ints
) -> tuple[dict[str, Cells], list[Note]]:
    """A cell merged down over several rows belongs to each of them."""
    columns = {name: grid.columns[position] for name, position in positions.items()}
    names = {position: name for name, position in positions.items()}
    origins: dict[str, Ints] = {}
    for (top, left), (bottom, _) in grid.merges:
        if body[0] <= top < min(bottom, body[-1]) and left in names:
            name = names[left]
            if name not in origins:
                origins[name] = np.arange(len(columns[name]))
            origins[name][top : bottom + 1] = top
    notes = []
    for name, origin in origins.items():
        columns[name] = columns[name].rearranged(origin)
        filled = rows_named(_filled_rows(origin))
        notes.append(Note(f"In {quoted(name)}, merged cells were filled down into {filled}."))
    return columns, notes


def with_group_labels(
    columns: dict[str, Cells], body: Ints, given: bool | None
) -> tuple[dict[str, Cells], list[Note]]:
    """As in a pivot table, whose first columns name each group only in its first row."""
    origins = {} if given is False else dict(_group_origins(columns, body))
    following = list(columns.values())[len(origins) :]
    if not origins or not following:
        return columns, []
    if following[0].take(_filled_rows([*origins.values()][-1])).filled().mean() < FULL:
        return columns, []
    text = (
        f"In {named(origins)}, a label is given once for each group of rows. It was filled down "
        f"into {rows_named(_filled_rows(next(iter(origins.values()))))}."
    )
    answers = (Answer("Fill down", "fill_down", True), Answer("Leave blank", "fill_down", False))
    filled = {name: columns[name].rearranged(origin) for name, origin in origins.items()}
    return columns | filled, [guess(text, answers, bool(given))]


def _filled_rows(origin: Ints) -> Ints:
    return np.flatnonzero(origin != np.arange(len(origin)))


def _group_origins(columns: Mapping[str, Cells], body: Ints) -> Iterator[tuple[str, Ints]]:
    """For each leading column of group labels, the row that each row's label stands in."""
    starts = np.arange(len(body)) == 0  # of the groups so far
    for name, whole in list(columns.items())[:MOST_LEVELS]:
        filled = (cells := whole.take(body)).filled()
        if np.count_nonzero(~filled & ~starts) < max(FEWEST_BLANKS, LEAST_BLANK * len(body)):
            return
        if not filled[0] or not (filled & ~starts).any():
            return
        labels = cells.texts(places := np.flatnonzero(filled))
        # A label that comes again within its group is a value, and the blanks are true ones.
        keys = [
            (group, label)
            for group, label in zip(np.cumsum(starts)[places].tolist(), labels, strict=True)
            if not IS_SUM.fullmatch(label)
        ]
        if len(set(keys)) < len(keys) or not all(map(_may_name_a_group, labels[:50])):
            return
        if (starts[:-1] & ~filled[:-1] & ~starts[1:]).any():  # only a total's one row may lack it
            return
        starts = starts | filled
        origin = np.arange(len(whole))
        origin[body] = body[starts][np.cumsum(starts) - 1]
        yield name, origin


def _may_name_a_group(label: str) -> bool:
    return role_of(label) in ("text", "date") or bool(YEAR.fullmatch(label.strip()))
