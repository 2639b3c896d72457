"""The model that predicts and is exported: an opened file, one that was chosen, or the best fit."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from fitsheet.advise.best_run import BestRun
from fitsheet.analysis import fits, forecasts
from fitsheet.analysis.memory import remembered
from fitsheet.analysis.recommendation import recommendation, recommended_model
from fitsheet.model.file.load import load_model
from fitsheet.model.model import Model
from fitsheet.teach.training import Run

if TYPE_CHECKING:
    from fitsheet.analysis.analysis import Analysis


@dataclass(frozen=True, eq=False)
class InUse:
    model: Model  # fitted on every row, but a kept descent as it stands
    run: Run | BestRun | None  # scored on held-out rows; None for a model file or a forecast


@remembered()
def in_use(analysis: Analysis) -> InUse:
    if (text := analysis.plan.model_file) is not None:
        return InUse(load_model(text), None)
    if analysis.plan.in_use is None and analysis.is_series:
        return InUse(forecasts.model(analysis), None)
    run, model = _fitted(analysis)
    return InUse(model.deciding_at(analysis.plan.threshold), fits.deciding(analysis, run))


@remembered()
def _fitted(analysis: Analysis) -> tuple[Run | BestRun, Model]:
    if not (setup := analysis.plan.in_use):
        return recommendation(analysis).run, recommended_model(analysis)
    run = fits.setup_run(analysis, setup)
    return run, run.model if run.recording or not len(run.dataset.holdout) else run.refit()
