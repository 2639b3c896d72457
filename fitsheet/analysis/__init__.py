"""A table and a plan give every answer, each worked out once for what it depends on."""

from fitsheet.analysis.analysis import Analysis, best_fit
from fitsheet.analysis.memory import remembered
from fitsheet.analysis.opening import open_analysis

__all__ = ["Analysis", "best_fit", "open_analysis", "remembered"]
