"""Asking a model "what if": one or two columns move while the others stay at typical values."""

from collections.abc import Mapping, Sequence

import numpy as np

from fitsheet.advise.inputs import Advice
from fitsheet.data.dataset import Dataset
from fitsheet.data.inputs import (
    Input,
    Labels,
    Numbers,
    Values,
    input_values,
    numbers,
    sources,
    table_values,
)
from fitsheet.model.design import Design
from fitsheet.model.model import Model
from mlcore.types import Floats, Ints

SAMPLE_ROWS = 2_000


def thin(rows: Ints, most: int) -> Ints:
    """At most this many of the rows, the same ones every time."""
    if len(rows) <= most:
        return rows
    return np.sort(np.random.default_rng(0).choice(rows, most, replace=False))


class Probe:
    """Works on the table's own columns, so that derived inputs move with their sources."""

    def __init__(self, dataset: Dataset) -> None:
        self.dataset = dataset
        self.columns = table_values(dataset.table, *dataset.inputs)
        self.sample = thin(dataset.train, SAMPLE_ROWS)
        self.typical = {
            name: _typical(found, dataset.train) for name, found in self.columns.items()
        }

    @property
    def numeric(self) -> list[str]:
        return [name for name, found in self.columns.items() if isinstance(found, Numbers)]

    def matrix(
        self, design: Design, moving: Mapping[str, Values], along_trend: bool = False
    ) -> Floats:
        """With `along_trend`, other numbers take the values that usually go with the moving ones."""
        first = next(iter(moving.values()))
        rows = np.arange(len(first.array if isinstance(first, Numbers) else first.codes))
        columns = {name: found.take(rows * 0) for name, found in self.typical.items()}
        columns |= self._trend(moving) if along_trend else {}
        columns |= moving
        return design.apply({i: input_values(i, columns) for i in self.dataset.inputs}, rows)

    def _trend(self, moving: Mapping[str, Values]) -> dict[str, Values]:
        def centred(name: str, found: Values) -> Floats:
            typical = self.typical[name]
            assert isinstance(found, Numbers)
            assert isinstance(typical, Numbers)
            return np.nan_to_num(found.array - typical.array)

        known = {name: centred(name, self.columns[name].take(self.sample)) for name in self.numeric}
        axes = [name for name in moving if name in known]
        if not axes:
            return {}
        basis = np.column_stack([known[name] for name in axes])
        slopes = np.linalg.lstsq(basis, np.column_stack(list(known.values())))[0]
        shifts = np.column_stack([centred(name, moving[name]) for name in axes]) @ slopes
        return {
            name: numbers(typical.array + shift.clip(known[name].min(), known[name].max()), name)
            for name, shift in zip(known, shifts.T, strict=True)
            if isinstance(typical := self.typical[name], Numbers)
        }


def _typical(values: Values, rows: Ints) -> Values:
    """The average, or the commonest level."""
    if isinstance(values, Numbers):
        found = values.array[rows]
        return Numbers(np.array([np.nanmean(found) if not np.isnan(found).all() else 0.0]))
    commonest = np.bincount(values.codes[rows].astype(np.intp) + 1).argmax() - 1
    return Labels(np.array([commonest]), values.names, in_order=values.in_order)


def typical_row(design: Design) -> Floats:
    """The matrix row for each input at its average or commonest level."""
    values: dict[Input, Values] = {
        item: Numbers(design.summary.mean[[position]])
        for position, item in enumerate(design.numeric)
    }
    for category in design.categories:
        values[category.source] = Labels(np.array([np.argmax(category.shares)]), category.levels)
    return design.apply(values, np.zeros(1, dtype=np.intp))


def contributions(model: Model, X: Floats) -> dict[Input, Floats]:
    """How far each input moves each row's scores from the typical row's. They add up exactly.

    A product of two inputs is shared equally between them.
    """
    moved = X - typical_row(model.design)
    shares: dict[Input, dict[int, float]] = {}
    for column, behind in enumerate(model.design.term_inputs):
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


def drawable_columns(probe: Probe, advice: Mapping[str, Advice]) -> tuple[str, ...]:
    """Columns to draw along: numbers first, and the strongest first among those."""
    numeric = probe.numeric
    return tuple(
        sorted(probe.columns, key=lambda name: (name not in numeric, -advice[name].strength))
    )


def drawn_axes(probe: Probe, drawable: Sequence[str], wanted: Sequence[str]) -> tuple[str, ...]:
    """One column, or for classes two numeric ones: those wanted, as far as they can be drawn."""
    mappable = bool(probe.dataset.target.classes)
    chosen = tuple(dict.fromkeys(name for name in wanted if name in drawable))[:2]
    chosen = chosen or tuple(drawable[: 1 + mappable])
    return chosen if mappable and set(chosen) <= set(probe.numeric) else chosen[:1]
