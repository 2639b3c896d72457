"""Predictions as the target is written: with its sign, unit or clock, to digits that mean something."""

import math
import re
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from fitsheet.data.amounts import amount
from fitsheet.export import sheets
from fitsheet.tables import Column
from mlcore.types import Floats


def in_hours(column: Column) -> Column:
    """For cells that give a time in hours, as `predict` does."""
    return replace(column, unit="hours") if column.is_clock else column


@dataclass(frozen=True)
class Style:
    column: Column
    places: int  # of the number as it is shown, so 1 for 12.5%

    @classmethod
    def of(cls, column: Column, predictions: Floats, widths: Floats) -> Self:
        """Three digits of a narrow range, or six of the prediction where there is no range."""
        size = float(np.median(np.abs(predictions))) if len(predictions) else 0
        widths = widths[widths > size * 1e-9]
        unit = float(np.quantile(widths, 0.1)) if len(widths) else size / 1_000 or 1
        places = max(2 - math.floor(math.log10(unit)) - 2 * column.percent, 0)
        return cls(column, 2 if column.currency and places == 1 else min(places, 30))

    @property
    def code(self) -> str:
        """The number format."""
        column, digits = self.column, sheets.decimals_format(self.places)
        if column.is_clock:
            return column.unit.replace("h", "[h]")
        if column.percent:
            return digits + "%"
        before, after = (re.sub(r"(.)", r"\\\1", sign) for sign in self._signs)
        return before + digits + after

    @property
    def _signs(self) -> tuple[str, str]:
        currency, unit = self.column.currency, "" if self.column.is_marks else self.column.unit
        return currency + " " * currency[-1:].isalpha(), unit and f" {unit}"

    def stored(self, values: Floats) -> Floats:
        return values / 24 if self.column.is_clock else values

    def texts(self, values: Floats, decimal: str = ".") -> list[str]:
        if self.column.is_clock:
            clocks = (amount(v, self.column) if math.isfinite(v) else "" for v in values.tolist())
            return [clock.replace("−", "-").replace(".", decimal) for clock in clocks]
        before, after = ("", "%") if self.column.percent else self._signs
        shown = (values * (100 if self.column.percent else 1)).round(self.places).tolist()
        grouped = "," * bool(self.column.currency and decimal == ".")
        return [
            f"{'-' * (v < 0)}{before}{f'{abs(v):{grouped}.{self.places}f}'.replace('.', decimal)}{after}"
            if math.isfinite(v)
            else ""
            for v in shown
        ]


CHANCE = Style(Column("number", percent=True), 2)
