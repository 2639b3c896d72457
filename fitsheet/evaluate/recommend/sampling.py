"""The rows that a model's form is learned on, and how much they can bear."""

import numpy as np

from fitsheet.data.dataset import Dataset
from fitsheet.data.split import thin
from fitsheet.data.values import Numbers
from fitsheet.evaluate.recommend.draft import Sample
from fitsheet.limits import limits
from fitsheet.model.known_inputs import Known, Rows, learn_category, learn_spans
from mlcore.clusters import Clusters
from mlcore.types import Ints

SAMPLE_ROWS = 12_000
SAMPLE_SCORES = 150_000  # rows × classes
COLUMNS_PER_ROW = 4
MOST_COLUMNS, LEAST_COLUMNS = 700, 80
MOST_WEIGHTS = 1_400  # columns × classes
SINGLE_PRECISION_FROM_ROWS = 300
MOST_STRETCHES, ROWS_PER_STRETCH = 40, 6  # of time, whose rows may err together
FIRST_CORRELATION = 0.7  # until errors have been seen


def learn_sample(dataset: Dataset, rows: Ints, known: tuple[Known, ...] | None = None) -> Sample:
    known = known or _learn_known(dataset, rows)
    outputs, most = dataset.target.outputs, limits()
    columns = min(MOST_COLUMNS, max(MOST_WEIGHTS // outputs, LEAST_COLUMNS))
    columns = min(columns, max(COLUMNS_PER_ROW * len(rows), 2 * LEAST_COLUMNS))
    columns = min(columns, most.terms, most.weights // outputs)
    drawn = min(SAMPLE_ROWS, SAMPLE_SCORES // outputs, most.matrix_cells // columns)
    rows, keys = clustered(dataset, _drawn(dataset, rows, drawn))
    single = len(rows) >= SINGLE_PRECISION_FROM_ROWS and len(known) > 1
    return Sample(
        known,
        Rows(dataset.values, rows),
        dataset.y[rows],
        None if keys is None else Clusters.of(keys, FIRST_CORRELATION),
        np.dtype(np.float32 if single else float),
        columns,
        dataset.split.latest,
    )


def _learn_known(dataset: Dataset, rows: Ints) -> tuple[Known, ...]:
    values = dataset.values
    numeric = [item for item, found in values.items() if isinstance(found, Numbers)]
    out = np.empty((len(rows), len(numeric)), order="F")
    spans = iter(learn_spans(numeric, Rows(values, rows), out)[0] if numeric else ())
    return tuple(
        next(spans) if isinstance(found, Numbers) else learn_category(item, found, rows, None)
        for item, found in values.items()
    )


def _drawn(dataset: Dataset, rows: Ints, most: int) -> Ints:
    """At random, but a class that the draw would all but miss is given some more rows."""
    drawn = thin(rows, most)
    if len(drawn) < len(rows) and (classes := len(dataset.target.classes)):
        for rare in np.flatnonzero(np.bincount(dataset.y[drawn], minlength=classes) < 3):
            drawn = np.union1d(drawn, thin(rows[dataset.y[rows] == rare], 3))
    return drawn


def clustered(dataset: Dataset, rows: Ints) -> tuple[Ints, Ints | None]:
    """The rows with those that may err together side by side, and which those are."""
    if dataset.groups is not None:
        rows = rows[np.argsort(dataset.groups[rows], kind="stable")]
        keys = dataset.groups[rows]
    elif dataset.times is not None:
        rows = rows[np.argsort(dataset.times[rows], kind="stable")]
        moments, stretches = dataset.times[rows], min(MOST_STRETCHES, len(rows) // ROWS_PER_STRETCH)
        keys = moments.searchsorted(moments) * stretches // len(rows)
    else:
        return rows, None
    return rows, keys if 4 <= np.count_nonzero(np.diff(keys)) < len(rows) - 1 else None
