"""What the rows of a sheet are like, judged on a sample of them."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from fitsheet.tables.columns.raw_column import role_of
from fitsheet.tables.grid import Grid
from fitsheet.words import named
from mlcore.types import Ints

SEARCHED_ROWS = 400
VALUES = ("number", "date")
Row = Sequence[str]


class RowProfile:
    def __init__(self, grid: Grid) -> None:
        self.grid = grid
        self.filled = np.zeros(max(map(len, grid.columns.values())), np.int32)  # cells in each row
        for cells in grid.columns.values():
            self.filled += cells.filled()
        self.used: Ints = np.flatnonzero(self.filled)
        self._rows: dict[int, Row] = {}
        near = self.used[: 2 * SEARCHED_ROWS]
        self.width = int(np.sort(self.filled[near])[len(near) * 3 // 4])
        wide = near[self.filled[near] > self.width / 2]
        later = wide[max(1, len(wide) // 4) :] if len(wide) > 1 else near[1:]
        self.sampled = later[:: max(1, len(later) // 12)].tolist()
        self.load([*near[:6].tolist(), *self.sampled, *self.used[-3:].tolist()])

    def load(self, positions: Sequence[int]) -> None:
        if wanted := [at for at in positions if at not in self._rows]:
            self._rows |= zip(wanted, self.grid.rows(wanted), strict=True)

    def row(self, position: int) -> Row:
        if position not in self._rows:
            self.load(range(position, min(position + 8, len(self.filled))))
        return self._rows[position]

    def shown(self, position: int, most: int = 4) -> str:
        return named(filter(None, self.row(position)), most)

    @cached_property
    def valued(self) -> dict[int, str]:
        """For each column of numbers or dates, by its place in a row, which of the two it holds."""
        found = {}
        for place, cells in enumerate(zip(*map(self.row, self.sampled), strict=True)):
            roles = Counter(map(role_of, cells))
            if roles["number"] + roles["date"] >= max(1, roles["text"]):
                found[place] = max(VALUES, key=roles.__getitem__)
        return found

    def count_values(self, position: int) -> tuple[int, int]:
        """How many of a row's cells in the valued columns fit there, and how many are words."""
        row = self.row(position)
        fitting = words = 0
        for place, kind in self.valued.items():
            role = "text" if row[place] in ("x", "X") else role_of(row[place])
            if role == kind or (role == "number" and kind == "date"):
                fitting += 1
            elif role in ("text", "date"):
                words += 1
        return fitting, words

    def is_wide(self, position: int) -> bool:
        return bool(self.filled[position] > self.width / 2)

    def is_heading(self, position: int) -> bool:
        fitting, words = self.count_values(position)
        enough = self.filled[position] >= min(2, self.width) or not self.row(position)[0]
        return bool(enough) and words >= max(1, len(self.valued) / 2) and words > fitting

    def recurs(self, position: int) -> list[bool]:
        """For each word in a row, whether another row has it in the same column."""
        row = self.row(position)
        others = [other for other in map(self.row, self.sampled) if other != row]
        return [
            any(other[place] == cell for other in others)
            for place, cell in enumerate(row)
            if role_of(cell) == "text"
        ]
