"""Asking a model "what if": one or two columns move while the others stay at typical values."""

from collections.abc import Mapping

import numpy as np

from fitsheet.data.dataset import Dataset
from fitsheet.data.inputs import Input, sources, table_values
from fitsheet.data.split import thin
from fitsheet.data.values import Numbers, Values, numbers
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

    def matrix(
        self, design: Design, moving: Mapping[str, Values], along_trend: bool = False
    ) -> Floats:
        """With `along_trend`, other numbers take the values that usually go with the moving ones."""
        first = next(iter(moving.values()))
        count = len(first.array if isinstance(first, Numbers) else first.codes)
        trend = self._trend(moving) if along_trend else {}
        return design.apply_to_columns({**repeated(self.typical, count), **trend, **moving}, count)

    def _trend(self, moving: Mapping[str, Values]) -> dict[str, Values]:
        def centred(name: str, found: Values) -> Floats:
            assert isinstance(found, Numbers)
            return np.nan_to_num(found.array - float(self.typical[name]))

        known = {name: centred(name, self.columns[name].take(self.sample)) for name in self.numeric}
        axes = [name for name in moving if name in known]
        if not axes:
            return {}
        basis = np.column_stack([known[name] for name in axes])
        slopes = np.linalg.lstsq(basis, np.column_stack(list(known.values())))[0]
        shifts = np.column_stack([centred(name, moving[name]) for name in axes]) @ slopes
        return {
            name: numbers(
                float(self.typical[name]) + shift.clip(known[name].min(), known[name].max()), name
            )
            for name, shift in zip(known, shifts.T, strict=True)
        }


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
