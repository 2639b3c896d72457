"""Asking a model "what if": one or two columns move while the others stay at typical values."""

from collections.abc import Mapping

import numpy as np

from fitsheet.data.dataset import Dataset
from fitsheet.data.inputs import Input, sources, table_values
from fitsheet.data.split import thin
from fitsheet.data.values import Numbers, Values
from fitsheet.model.design import Design
from fitsheet.model.known_inputs import repeated, typical_row
from fitsheet.model.model import Model
from mlcore.types import Floats

SAMPLE_ROWS = 2_000


class Probe:
    """Works on the table's own columns, so that derived inputs move with their sources."""

    def __init__(self, dataset: Dataset) -> None:
        self.dataset = dataset
        self.columns = table_values(dataset.table, *dataset.inputs)
        self.sample = thin(dataset.train, SAMPLE_ROWS)
        self.typical = typical_row(dataset)

    @property
    def numeric(self) -> list[str]:
        return [name for name, found in self.columns.items() if isinstance(found, Numbers)]

    def matrix(self, design: Design, moving: Mapping[str, Values]) -> Floats:
        first = next(iter(moving.values()))
        count = len(first.array if isinstance(first, Numbers) else first.codes)
        return design.apply_to_columns({**repeated(self.typical, count), **moving}, count)

    def usual_matrix(self, design: Design, moving: Mapping[str, Values]) -> Floats:
        """With the other inputs' columns as they run, in a straight line, with the moving numbers."""
        here = {name: self.columns[name].take(self.sample) for name in moving}
        rest = design.apply(self.dataset.values, self.sample) - self.matrix(design, here)
        slopes = np.linalg.lstsq(self._straight(here), rest)[0]
        return self.matrix(design, moving) + self._straight(moving) @ slopes

    def _straight(self, spots: Mapping[str, Values]) -> Floats:
        """Ones, and each number's distance from its typical value."""
        columns = [
            np.nan_to_num(found.array - float(self.typical[name]))
            if isinstance(found, Numbers)
            else np.zeros(len(found.codes))
            for name, found in spots.items()
        ]
        return np.column_stack([np.ones(len(columns[0])), *columns])


def contributions(model: Model, X: Floats) -> dict[Input, Floats]:
    """How far each input moves each row's scores from the typical row's. They add up exactly.

    A product of two inputs is shared equally between them.
    """
    moved = X - model.design.apply_to_columns(repeated(model.typical), 1)
    shares: dict[Input, dict[int, float]] = {}
    for column, behind in enumerate(model.design.behind):
        for item in behind:
            shares.setdefault(item, {})[column] = 1 / len(behind)
    return {
        item: (moved[:, list(own)] * list(own.values())) @ model.theta[list(own)]
        for item, own in shares.items()
    }


def importance(model: Model, probe: Probe) -> dict[Input, float]:
    """The standard deviation of each input's contribution on training rows, largest first."""
    X = model.design.apply(probe.dataset.values, probe.sample)
    sizes = {
        i: float(np.sqrt(part.var(axis=0).mean())) for i, part in contributions(model, X).items()
    }
    return dict(sorted(sizes.items(), key=lambda entry: -entry[1]))


def ranked_columns(model: Model, probe: Probe) -> tuple[str, ...]:
    """The table's columns that the model uses, those that matter most first."""
    return sources(*importance(model, probe), *probe.dataset.inputs)
