"""Would more rows help, would fewer columns, and do the pinned models really differ?"""

from dataclasses import dataclass, replace

from fitsheet.advise.best_run import best_run
from fitsheet.analysis import fits
from fitsheet.analysis.analysis import Analysis
from fitsheet.analysis.flexibility import unseen_losses
from fitsheet.analysis.memory import remembered
from fitsheet.analysis.recommendation import recommendation
from fitsheet.data.inputs import Input
from fitsheet.evaluate.assessment import Scored
from fitsheet.evaluate.cross_validation import Losses
from fitsheet.evaluate.learning_curve import LearningCurve, learning_curve
from fitsheet.evaluate.selection import Selection, forward_selection


@remembered()
def learning(analysis: Analysis) -> LearningCurve:
    learn = recommendation(analysis).run.flexed(1).learn
    with analysis.working("Training on fewer rows") as progress:
        return learning_curve(analysis.dataset, learn, progress)


@remembered()
def selection(analysis: Analysis) -> Selection:
    best = fits.study(analysis).best
    with analysis.working("Trying fewer inputs") as progress:
        return forward_selection(analysis.dataset, best, progress)


@remembered()
def error_from(analysis: Analysis, inputs: tuple[Input, ...]) -> float:
    """The best fit's error, had it only these inputs."""
    dataset = analysis.dataset
    fewer = replace(dataset, values={item: dataset.values[item] for item in inputs})
    with analysis.working("Trying fewer inputs") as progress:
        run = best_run(fewer, None, progress)
    return fits.assessment(analysis, run).errors[1]


@dataclass(frozen=True, eq=False)
class Rivals:
    """The best fit, and then each pin."""

    errors: list[float]  # on unseen rows, as each one's own page gives it
    losses: Losses


@remembered()
def rivals(analysis: Analysis) -> Rivals:
    """Pins are scored on the present split, whichever they were pinned under."""
    pinned = (fits.setup_run(analysis, pin) for pin in analysis.plan.pins)
    runs: list[Scored] = [recommendation(analysis).run, *pinned]
    errors = [fits.assessment(analysis, run).errors[1] for run in runs]
    return Rivals(errors, unseen_losses(analysis, runs))
