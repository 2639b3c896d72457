"""Asking a model "what if": one or two columns move while the others stay at typical values."""

from collections.abc import Mapping

import numpy as np
from scipy.special import softmax

from fitsheet.data.dataset import Dataset
from fitsheet.data.inputs import table_values
from fitsheet.data.split import thin
from fitsheet.data.values import Numbers, Values
from fitsheet.model.design import Design
from fitsheet.model.known_inputs import repeated, typical_row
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
        straight = self._straight(here)
        weights = np.sqrt(self._doubt(straight))[:, None] if self.dataset.target.classes else 1
        slopes = np.linalg.pinv(straight * weights) @ (rest * weights)
        return np.asarray(self.matrix(design, moving) + self._straight(moving) @ slopes)

    def _doubt(self, straight: Floats) -> Floats:
        """How mixed the classes are where each row lies, by linear discriminant analysis.

        Borders run through such rows, so that is where a map must be right.
        """
        X = straight[:, 1:] / (straight[:, 1:].std(axis=0) + 1e-300)
        y = np.unique(self.dataset.y[self.sample], return_inverse=True)[1]
        means = np.array([X[y == k].mean(axis=0) for k in range(y.max() + 1)])
        slopes = means @ np.linalg.pinv((X - means[y]).T @ (X - means[y]) / len(X))
        scores = X @ slopes.T - (slopes * means).sum(axis=1) / 2 + np.log(np.bincount(y))
        return np.asarray(1 - (softmax(scores, axis=1) ** 2).sum(axis=1) + 1e-3)

    def _straight(self, spots: Mapping[str, Values]) -> Floats:
        """Ones, and each number's distance from its typical value."""
        columns = [
            np.nan_to_num(found.array - float(self.typical[name]))
            if isinstance(found, Numbers)
            else np.zeros(len(found.codes))
            for name, found in spots.items()
        ]
        return np.column_stack([np.ones(len(columns[0])), *columns])
