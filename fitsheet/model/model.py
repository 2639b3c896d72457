"""A fitted model: enough to predict, explain and export. It holds no rows."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import stdtr, stdtrit

from fitsheet.data.dataset import Dataset
from fitsheet.data.spec import Spec
from fitsheet.model.covariance import against_first_class
from fitsheet.model.explain import explained
from fitsheet.model.expression import Sum, Weight
from fitsheet.model.file import schema
from fitsheet.model.known_inputs import typical_row
from fitsheet.model.new_rows import read_columns, read_new_rows
from fitsheet.model.predictor import Predictor
from fitsheet.model.profile import Profile, typed_row
from fitsheet.model.solve import solved
from fitsheet.tables import Column, Table, as_table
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


@dataclass(frozen=True, eq=False, kw_only=True)
class Model(Predictor):
    columns: Mapping[str, Column]  # how each source column was written...
    typical: Mapping[str, float | str]  # ...and its value in the typical row
    record: Record
    spec: Spec | None = None  # of a textbook model
    std_errors: Floats | None = None  # of the coefficients; None or NaN where withheld
    withheld: str = ""  # why, if any are
    threshold: float = 0.5  # no part of the fit

    @property
    def positive(self) -> str | None:
        """The class that `probability` refers to; None where it is the predicted one."""
        return self.target.positive

    def deciding_at(self, threshold: float) -> Self:
        return replace(self, threshold=threshold)

    def coefficients(self) -> pd.DataFrame:
        """In the file's own units. With three or more classes: by class, against the first."""
        design, order, classes = self.design, self.design.by_degree, self.target.classes
        estimate = design.coefficients(self.theta)
        error = estimate * np.nan if self.std_errors is None else self.std_errors[order].T.ravel()
        freedom: Floats | float = self.covariance.freedom if self.covariance else np.inf
        if self.covariance and self.covariance.allowance:
            freedom = np.resize(self.covariance.freedoms(design.plain())[order], len(estimate))
        margin = stdtrit(freedom, 0.975) * error
        with np.errstate(all="ignore"):
            p_value = 2 * stdtr(freedom, -np.abs(estimate / error))
        names = [design.names[place] for place in order.tolist()]
        index = pd.Index(names, dtype=object, name="term")
        if len(classes) > 2:
            index = pd.MultiIndex.from_product([classes[1:], names], names=["class", "term"])
        figures = np.array([estimate, error, estimate - margin, estimate + margin, p_value]).T
        return pd.DataFrame(figures, index, _COEFFICIENT_COLUMNS.view(), copy=False)

    def formulas(self) -> tuple[Weight, list[Sum]]:
        """The intercept and each term's part of a score. Classes are set against the first."""
        return self.design.formulas(against_first_class(self.theta))

    def predict(self, new: Table | pd.DataFrame) -> pd.DataFrame:
        """A row for each row of `new`, in order, with a note on any that needs one."""
        table = as_table(new)
        values, notes = read_new_rows(table, self.design, self.columns)
        figures = self.figures_on(values, len(table.frame), self.threshold)
        return pd.DataFrame({**figures, "note": notes}, index=table.frame.index)

    def explain(self, new: Table | pd.DataFrame) -> pd.DataFrame:
        """The typical row's prediction or chance, and what each input adds to it for each row."""
        table = as_table(new)
        values = self.design.values_from(read_columns(table, self.columns)[0])
        parts = explained(self, values, self.typical, len(table.frame))
        return pd.DataFrame(parts, table.frame.index, ["typical", *map(str, self.design.inputs)])

    def solve(
        self, column: str, results: ArrayLike, others: Mapping[str, object] | None = None
    ) -> pd.DataFrame:
        """The value of `column` that gives each result. Columns not in `others` are typical."""
        row = typed_row(others or {}, self.columns, self.typical)
        return solved(Profile(self, row, column), self.columns, results)

    def to_json(self) -> str:
        known = self.design.known
        return schema.ModelFile(
            outcome=schema.OutcomeRecord.of(self.outcome, self.threshold),
            columns=[
                schema.SourceRecord(
                    name=name, written=schema.Written.of(column), typical=self.typical[name]
                )
                for name, column in self.columns.items()
            ],
            inputs=[schema.input_record(each) for each in known],
            intercept=self.theta[0].tolist(),
            terms=[
                schema.TermRecord(
                    kind=term.kind,
                    rule=term.record(known).model_dump(),
                    weights=self.theta[block].tolist(),
                )
                for term, block in self.design.blocks
            ],
            uncertainty=schema.Uncertainty.of(self, self.std_errors, self.withheld),
            training=schema.Training(**asdict(self.record)),
            settings=schema.Settings.of(self.spec, self.design.inputs) if self.spec else None,
        ).model_dump_json()


def make_model(dataset: Dataset, fitted: Predictor, record: Record, **more: Any) -> Model:
    """What was fitted on a dataset, with all that it takes to read new rows. `more`: other fields."""
    typical = typical_row(dataset, fitted.design.known)
    columns = {name: dataset.table.columns[name] for name in typical}
    return Model(**vars(fitted), columns=columns, typical=typical, record=record, **more)
