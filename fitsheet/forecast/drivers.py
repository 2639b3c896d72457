"""Other inputs of a series, such as price or a promotion, which future rows of the sheet give."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fitsheet.data.values import BLANK, LARGEST_NUMBER
from fitsheet.forecast.likelihood import tells_the_time
from fitsheet.tables import Column, Moments, Table
from mlcore.types import Floats, Mask

MOST_LEVELS, MOST_COLUMNS = 12, 40
LEAST_FILLED = 0.5


@dataclass(frozen=True)
class Driver:
    """A number, or a category with an indicator for each level but its first and commonest."""

    name: str
    column: Column
    levels: tuple[str, ...] = ()

    @property
    def width(self) -> int:
        return len(self.levels) - 1 if self.levels else 1

    def columns(self, frame: pd.DataFrame) -> Floats:
        """NaN where a number is blank."""
        if not self.levels:
            return frame[[self.name]].to_numpy(float)
        return np.asarray(_labels(frame[self.name])[:, None] == np.array(self.levels[1:]), float)


def driver_columns(drivers: Sequence[Driver], frame: pd.DataFrame) -> Floats:
    return np.hstack([np.zeros((len(frame), 0)), *(each.columns(frame) for each in drivers)])


def find_drivers(
    table: Table, names: Sequence[str], moments: Moments, past: Mask, future: Mask
) -> tuple[Driver, ...]:
    """The columns that vary in the history and are filled in for the future."""
    found: list[Driver] = []
    for name in names if future.any() else ():
        cells, kind = table.frame[name], table.columns[name].kind
        driver = Driver(name, table.columns[name])
        if kind == "category":
            driver = replace(
                driver, levels=tuple(pd.Series(_labels(cells[past])).value_counts().index)
            )
            usable = 2 <= len(driver.levels) <= MOST_LEVELS and cells[future].count() > 0
        else:
            usable = bool(
                kind == "number"
                and cells[future].notna().any()
                and cells[past].nunique() > 1
                and cells[past].notna().mean() >= LEAST_FILLED
                and cells.abs().max() < LARGEST_NUMBER
            )
        room = MOST_COLUMNS - sum(each.width for each in found)
        if usable and driver.width <= room and not tells_the_time(cells[past], moments[past]):
            found.append(driver)
    return tuple(found)


def _labels(cells: "pd.Series[str]") -> NDArray[np.str_]:
    return cells.astype(object).fillna(BLANK).to_numpy(str)
