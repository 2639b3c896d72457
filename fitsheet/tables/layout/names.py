"""Column names: as the header writes them, and then made unique."""

from collections.abc import Sequence

from fitsheet.tables.columns.labels import tidy
from fitsheet.tables.columns.spellings import DASHES
from fitsheet.tables.grid import column_letters
from fitsheet.tables.layout.row_profile import RowProfile


def header_names(profile: RowProfile, rows: range) -> list[str]:
    """Each column's name as written. A group's name is carried over the blanks to its right."""
    parts: list[list[str]] = [[] for _ in profile.grid.columns]
    for position in rows:
        carried = ""
        for place, cell in enumerate(profile.row(position)):
            has_lower = position != rows[-1] and profile.row(rows[-1])[place]
            carried = tidy(cell) or (carried if has_lower else "")
            is_filler = parts[place] and carried in DASHES  # in a row of units
            if carried and carried not in parts[place] and not is_filler:
                parts[place].append(carried)
    return [" ".join(words) for words in parts]


def unique_names(names: Sequence[str], positions: Sequence[int] = ()) -> list[str]:
    """Blank names become "Column C", and repeated ones "price (2)"."""
    taken = set(names)
    if len(taken) == len(names) and "" not in taken:
        return list(names)
    unique: dict[str, None] = {}
    for name, position in zip(names, positions or range(len(names)), strict=True):
        stem = candidate = name or f"Column {column_letters(position)}"
        copy = 1
        while candidate in unique or (candidate != name and candidate in taken):
            copy += 1
            candidate = f"{stem} ({copy})"
        unique[candidate] = None
    return list(unique)
