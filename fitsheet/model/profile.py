"""The model's answer along one column, while the others keep the values of one row."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from fitsheet.data.inputs import Derived, Input, sources
from fitsheet.data.values import Numbers, Values, column_values
from fitsheet.errors import UserError
from fitsheet.model.known_inputs import repeated
from fitsheet.model.predictor import Predictor
from fitsheet.tables import Column, as_table, conform
from fitsheet.words import named, quoted
from mlcore.types import Floats, Ints

# From a derived input's value back to its column's.
_UNDO = {"log": np.exp, "sqrt": np.square, "square": np.sqrt}


@dataclass(frozen=True, eq=False)
class Profile:
    model: Predictor
    row: Mapping[str, Values]  # one value of each of the model's columns
    name: str

    def _values(self, moving: Values) -> tuple[dict[Input, Values], Ints]:
        count = len(moving.array if isinstance(moving, Numbers) else moving.codes)
        still = {name: one.take(np.zeros(count, np.intp)) for name, one in self.row.items()}
        return self.model.design.values_from(still | {self.name: moving}), np.arange(count)

    def scores(self, moving: Values) -> Floats:
        return self.model.scores_on(*self._values(moving))

    def figures(self, moving: Values) -> Floats:
        """Rows for the predicted number or the positive class's chance, and for its 95% range.

        A chance's range is that of the curve itself. All are NaN where the model has no answer,
        as for the log of a negative number.
        """
        model, (values, rows) = self.model, self._values(moving)
        with np.errstate(all="ignore"):
            if model.target.classes:
                X = model.design.apply(values, rows)
                half = model.covariance.band(X) if model.covariance else np.nan
                found = model.outcome.to_units(X @ model.theta + half * np.array([0, -1, 1])).T
                found[0] = model.outcome.to_units(X @ model.theta)[:, 0]
            else:
                found = np.array(list(model.figures_on(values, len(rows)).values()))
        for item, each in values.items():
            if self.name in sources(item) and each.blank is not None and not each.blank.all():
                found[:, each.blank] = np.nan
        return found

    @property
    def known_range(self) -> tuple[float, float] | None:
        """The column's smallest and largest training value, if the model's inputs tell them."""
        spans = {span.source: span for span in self.model.design.spans}
        if own := spans.get(self.name):
            return own.low, own.high
        for operation, undo in _UNDO.items():
            if made := spans.get(Derived(operation, (self.name,))):
                return float(undo(made.low)), float(undo(made.high))
        return None

    @property
    def explored_range(self) -> tuple[float, float]:
        """The known range or, for a column known only through a product or a ratio, a guess."""
        own = self.row[self.name]
        assert isinstance(own, Numbers)
        middle = float(np.nan_to_num(own.array[0]))
        size = abs(middle) or 1
        return self.known_range or (middle - 0.9 * size, middle + 2 * size)


def typed_row(
    given: Mapping[str, object], columns: Mapping[str, Column], typical: Mapping[str, float | str]
) -> dict[str, Values]:
    """The given values, read as a file's would be, and typical ones for the other columns."""
    if strangers := [name for name in given if name not in columns]:
        raise UserError(f"The model does not use {named(strangers)}. It uses {named(columns, 12)}.")
    row = repeated(typical)
    for name, value in given.items():
        series, unreadable = conform(as_table(pd.DataFrame({name: [value]})), name, columns[name])
        if unreadable and series.isna().all():
            raise UserError(
                f"{quoted(name)} cannot be {quoted(value)}. Give a {columns[name].kind}."
            )
        row[name] = column_values(series, columns[name].kind)
    return row


def stops(low: float, high: float, count: int) -> Floats:
    """Evenly spaced values and, where they span decades as doses do, evenly growing ones too."""
    even = np.linspace(low, high, count)
    if low < 0 or high <= 20 * low:
        return np.unique(even)
    return np.unique([*even, *np.geomspace(low or high * 1e-6, high, count)])
