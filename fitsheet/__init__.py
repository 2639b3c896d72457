"""Fit a regression to a spreadsheet, and see whether it underfits or overfits."""

from fitsheet.analysis import Analysis, best_fit, open_analysis
from fitsheet.data.inputs import Derived
from fitsheet.data.spec import Spec
from fitsheet.errors import UserError
from fitsheet.model.file.load import load_model
from fitsheet.model.model import Model
from fitsheet.tables import Table, read_table
from fitsheet.teach.comparing import Study, compare
from fitsheet.teach.training import Run, train
from mlcore.descent import Descent

__all__ = [
    "Analysis",
    "Derived",
    "Descent",
    "Model",
    "Run",
    "Spec",
    "Study",
    "Table",
    "UserError",
    "best_fit",
    "compare",
    "load_model",
    "open_analysis",
    "read_table",
    "train",
]
