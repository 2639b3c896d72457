"""Fit a regression to a spreadsheet, and see whether it underfits or overfits."""

from fitsheet.errors import UserError
from fitsheet.modeling.comparing import Study, compare
from fitsheet.modeling.features import Derived
from fitsheet.modeling.model import Model
from fitsheet.modeling.model_file import load_model
from fitsheet.modeling.spec import Spec
from fitsheet.modeling.training import Run, train
from fitsheet.tables import read_table
from fitsheet.tables.table import Table
from mlcore.descent import Descent

__all__ = [
    "Derived",
    "Descent",
    "Model",
    "Run",
    "Spec",
    "Study",
    "Table",
    "UserError",
    "compare",
    "load_model",
    "read_table",
    "train",
]
