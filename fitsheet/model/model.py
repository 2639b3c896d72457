"""A fitted model: enough to predict, explain and export. It holds no rows."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from fitsheet.data.target import Target, find_class
from fitsheet.model.coefficients import against_first_class, to_plain
from fitsheet.model.design import Design
from fitsheet.model.new_rows import read_new_rows
from fitsheet.model.ranges import Ranges
from fitsheet.model.spec import Spec
from fitsheet.tables import Column, Table, as_table
from mlcore.objective import blocks
from mlcore.types import Floats, Status

_COEFFICIENT_COLUMNS = pd.Index(["estimate", "std_error", "low", "high", "p_value"])


@dataclass(frozen=True)
class Record:
    """How the model fared when it was made."""

    status: Status
    train_rows: int
    holdout_rows: int = 0
    holdout_error: float | None = None  # RMSE, or log loss
    refitted: bool = False  # since trained on all rows; the held-out figures are from before


@dataclass(frozen=True, eq=False)
class Model:
    spec: Spec
    target: Target
    columns: Mapping[str, Column]  # how each source column was written
    design: Design
    theta: Floats
    record: Record
    std_errors: Floats | None  # of the coefficients; None or NaN where withheld
    withheld: str  # why, if any are
    ranges: Ranges | None

    def coefficients(self) -> pd.DataFrame:
        """In the file's own units. With three or more classes: by class, against the first."""
        estimate = against_first_class(to_plain(self.design) @ self.theta).T.ravel()
        error = estimate * np.nan if self.std_errors is None else self.std_errors.T.ravel()
        freedom = self.ranges.freedom if self.ranges else np.inf
        margin = stdtrit(freedom, 0.975) * error
        with np.errstate(all="ignore"):
            p_value = 2 * stdtr(freedom, -np.abs(estimate / error))
        names, classes = self.design.term_names, self.target.classes
        index = pd.Index(names, dtype=object, name="term")
        if len(classes) > 2:
            index = pd.MultiIndex.from_product([classes[1:], names], names=["class", "term"])
        figures = np.column_stack([estimate, error, estimate - margin, estimate + margin, p_value])
        return pd.DataFrame(figures, index, _COEFFICIENT_COLUMNS.view(), copy=False)

    def predict(self, new: Table | pd.DataFrame) -> pd.DataFrame:
        """A row for each row of `new`, in order, with a note on any that needs one."""
        table = as_table(new)
        values, notes = read_new_rows(table, self.design, self.columns)
        rows = np.arange(len(table.frame))
        scores, half = np.empty((len(rows), self.theta.shape[1])), np.full(len(rows), np.nan)
        for part in blocks(len(rows), len(self.theta)):
            X = self.design.apply(values, rows[part])
            scores[part] = X @ self.theta
            if self.ranges:
                half[part] = self.ranges.half_width(X, scores[part, 0])
        figures = self._classes(scores) if self.target.classes else self._numbers(scores, half)
        return pd.DataFrame({**figures, "note": notes}, index=table.frame.index)

    def _numbers(self, scores: Floats, half: Floats) -> dict[str, object]:
        offsets = {"prediction": np.zeros_like(half), "low": -half, "high": half}
        return {name: self.target.to_units(scores[:, 0] + by) for name, by in offsets.items()}

    def _classes(self, scores: Floats) -> dict[str, object]:
        target, classes = self.target, self.target.classes
        chances, chosen = target.probabilities(scores), target.decide(scores, self.spec.threshold)
        as_in_file = float if target.column.kind == "number" and target.above is None else object
        reported = chosen if self.positive is None else classes.index(self.positive)
        figures: dict[str, object] = {
            "prediction": np.array(classes, dtype=object).astype(as_in_file)[chosen],
            "probability": chances[np.arange(len(chosen)), reported],
        }
        if len(classes) > 2:
            figures |= {f"probability of {name}": chances[:, i] for i, name in enumerate(classes)}
        return figures

    @property
    def positive(self) -> str | None:
        """The class that `probability` refers to; None where it is the predicted one."""
        classes = self.target.classes
        if len(classes) == 2:
            return classes[1]
        found = None if self.spec.positive is None else find_class(classes, self.spec.positive)
        return None if found is None else classes[found]

    def to_json(self) -> str:
        from fitsheet.model.file import dump_model  # that module builds Models

        return dump_model(self)
