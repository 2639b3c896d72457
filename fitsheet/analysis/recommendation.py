"""The model that Fitsheet recommends, with its verdict."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from fitsheet.analysis import fits
from fitsheet.analysis.memory import remembered
from fitsheet.present.sentences import verdicts
from fitsheet.teach.training import Run

if TYPE_CHECKING:
    from fitsheet.analysis.analysis import Analysis


@dataclass(frozen=True, eq=False)
class Recommendation:
    run: Run  # fitted on the training rows, and scored on the held-out ones
    verdict: verdicts.Verdict
    error: float  # on unseen rows: RMSE, or log loss
    beats_guessing: bool


@remembered()
def recommendation(analysis: Analysis) -> Recommendation:
    study = fits.study(analysis)
    best = fits.exact(analysis, study.best.degree, study.best.lam)
    found = fits.assessment(analysis, best)
    straight = fits.assessment(analysis, fits.exact(analysis, *verdicts.simplest(study)))
    verdict = verdicts.verdict(study, best.model, found, straight)
    return Recommendation(best, verdict, found.errors[1], study.beats_guessing)
