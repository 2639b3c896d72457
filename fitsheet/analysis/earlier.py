"""How the model for last month's sheet does on this month's rows, beside the refitted one."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from fitsheet.analysis.in_use import in_use
from fitsheet.analysis.memory import remembered
from fitsheet.data.dataset import Dataset
from fitsheet.model.model import Model
from fitsheet.tables import Table
from fitsheet.words import count, percent
from mlcore.types import Ints

if TYPE_CHECKING:
    from fitsheet.analysis.analysis import Analysis

FEWEST_ROWS = 10  # to compare two models on


@dataclass(frozen=True, eq=False)
class Earlier:
    model: Model
    seen: Ints | None = None  # a mark for each row that it was fitted on; None if it came without

    @classmethod
    def of(cls, analysis: Analysis) -> Earlier:
        use = in_use(analysis)
        return cls(use.model, _marks(analysis.table, use.model) if use.run else None)


def _marks(table: Table, model: Model) -> Ints:
    frame = table.frame[[model.target.name, *model.columns]]
    marks: Ints = pd.util.hash_pandas_object(frame, index=False).to_numpy()
    return marks


@remembered()
def against_earlier(analysis: Analysis) -> str:
    """A sheet often grows from month to month, so rows that the earlier model knew do not count."""
    if (earlier := analysis.earlier) is None or (run := in_use(analysis).run) is None:
        return ""
    old, dataset = earlier.model, run.dataset
    targets = {(t.name, frozenset(t.classes)) for t in (old.target, dataset.target)}
    if len(targets) > 1 or not set(old.columns) <= set(dataset.table.columns):
        return ""
    rows = np.union1d(dataset.train, dataset.holdout)
    if earlier.seen is not None:
        rows = rows[~np.isin(_marks(dataset.table, old)[rows], earlier.seen)]
    if not len(rows):
        return "The earlier model was fitted on all of these rows, so none is a new test of it."
    which = count(len(rows), "row" if earlier.seen is None else "new row")
    said = f"On the {which}, the earlier model {_record(old, dataset, rows)}."
    if len(held := np.intersect1d(rows, dataset.holdout)) < FEWEST_ROWS:
        return f"{said} They are too few to tell whether the refitted model does better."
    return (
        f"{said} On the {len(held):,} of them that were held out, it {_record(old, dataset, held)}, "
        f"and the refitted model {_record(run.model, dataset, held)}."
    )


def _record(model: Model, dataset: Dataset, rows: Ints) -> str:
    predicted, truth = model.predict(dataset.table.frame.iloc[rows])["prediction"], dataset.y[rows]
    if classes := dataset.target.classes:
        names = np.array(classes, dtype=object).astype(
            float if predicted.dtype.kind == "f" else object
        )
        return f"gets {percent(float(np.mean(predicted.to_numpy() == names[truth])))} right"
    miss = np.sqrt(np.mean((predicted.to_numpy() - truth) ** 2))
    return f"typically misses by {model.outcome.error_text(float(miss))}"
