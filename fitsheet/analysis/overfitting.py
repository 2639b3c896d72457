"""Would more rows help, would fewer columns, and do the pinned models really differ?"""

from dataclasses import dataclass

from fitsheet.analysis import fits
from fitsheet.analysis.analysis import Analysis
from fitsheet.analysis.memory import remembered
from fitsheet.data.spec import Spec
from fitsheet.evaluate.cross_validation import Losses
from fitsheet.evaluate.learning_curve import LearningCurve, learning_curve
from fitsheet.evaluate.rivals import rival_losses
from fitsheet.evaluate.selection import Selection, forward_selection
from fitsheet.model.fit import textbook_learner
from fitsheet.teach.training import train_on


@remembered()
def learning(analysis: Analysis) -> LearningCurve:
    best = fits.study(analysis).best
    with analysis.working("Training on fewer rows") as progress:
        return learning_curve(analysis.dataset, textbook_learner(analysis.dataset, best), progress)


@remembered()
def selection(analysis: Analysis) -> Selection:
    best = fits.study(analysis).best
    with analysis.working("Trying fewer inputs") as progress:
        return forward_selection(analysis.dataset, best, progress)


@dataclass(frozen=True, eq=False)
class Rivals:
    specs: list[Spec]  # the recommended model, and then each pin
    losses: Losses
    holdout_errors: list[float | None]


@remembered()
def rivals(analysis: Analysis) -> Rivals:
    """Pins are scored on the present split, whichever they were pinned under."""
    specs = [
        fits.study(analysis).best,
        *(fits.spec_of(analysis, pin) for pin in analysis.plan.pins),
    ]
    with analysis.working("Comparing models") as progress:
        losses, datasets = rival_losses(analysis.rows, specs, progress)
    runs = map(train_on, datasets, specs)
    return Rivals(specs, losses, [run.model.record.holdout_error for run in runs])
