"""The recommended model between a stiffer and a more flexible one, all on the same unseen rows."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fitsheet.analysis import fits
from fitsheet.analysis.analysis import Analysis
from fitsheet.analysis.memory import remembered
from fitsheet.analysis.recommendation import flexed, recommendation
from fitsheet.evaluate.assessment import Assessment, Scored
from fitsheet.evaluate.cross_validation import Losses, side_by_side
from fitsheet.evaluate.really_better import difference
from fitsheet.present.sentences import verdicts

OWN_TERMS = 0  # in place of a degree: the best fit's terms, with λ multiplying its penalty
MULTIPLIERS = (1e-4, 1e-3, 0.01, 0.1, 1.0, 10.0, 100.0, 1e3, 1e4, 1e5)
POLYNOMIALS = {"straight": 1, "quadratic": 2, "cubic": 3}
VISIBLY_STIFF = 0.25  # of the way from the best fit's training error to that of guessing

Setting = tuple[int, float]  # degree, λ
BEST: Setting = OWN_TERMS, 1.0


@dataclass(frozen=True, eq=False)
class Panel:
    setting: Setting
    run: Scored
    found: Assessment
    label: str


def run_at(analysis: Analysis, setting: Setting) -> Scored:
    degree, lam = setting
    return flexed(analysis, lam) if degree == OWN_TERMS else fits.exact(analysis, degree, lam)


@remembered()
def first_settings(analysis: Analysis) -> list[Setting]:
    """A polynomial stands between other degrees, and any other fit between other penalties."""
    run = recommendation(analysis).run
    degree = POLYNOMIALS.get(run.choice.shape) if len(run.dataset.inputs) == 1 else None
    top = fits.study(analysis).degrees[-1] if degree else 0
    return [
        (1, 0.0) if degree and degree > 1 else (OWN_TERMS, _stiff(analysis)),
        BEST,
        (top, 0.0) if degree and top > degree else (OWN_TERMS, MULTIPLIERS[0]),
    ]


def _stiff(analysis: Analysis) -> float:
    """The least penalty that plainly holds the fit back."""

    def error(multiplier: float) -> float:
        run = flexed(analysis, multiplier)
        return run.model.outcome.headline_error(run.train_scores, y)

    run = recommendation(analysis).run
    y, outcome = run.dataset.y[run.dataset.train], run.model.outcome
    guessing = outcome.headline_error(np.tile(outcome.guess(y), (len(y), 1)), y)
    enough = error(1.0) + VISIBLY_STIFF * (guessing - error(1.0))
    stiffer = [multiplier for multiplier in MULTIPLIERS if multiplier > 1]
    return stiffer[bisect_left(stiffer, enough, hi=len(stiffer) - 1, key=error)]


def settings(analysis: Analysis) -> list[Setting]:
    """With the user's changes, as far as they can be fitted."""
    chosen = list(first_settings(analysis))
    for place, degree, lam in analysis.plan.panels:
        if place in range(3) and (
            lam in MULTIPLIERS
            if degree == OWN_TERMS
            else degree in (study := fits.study(analysis)).degrees and lam in study.lambdas
        ):
            chosen[place] = degree, lam
    return chosen


def unseen_losses(analysis: Analysis, runs: Sequence[Scored]) -> Losses:
    tested = [(run.model.outcome, fits.unseen(analysis, run)) for run in runs]
    return side_by_side(runs[0].dataset, tested)


@remembered(6)
def panel(analysis: Analysis, setting: Setting) -> Panel:
    best, run = recommendation(analysis), run_at(analysis, setting)
    found = fits.assessment(analysis, run)
    if setting == BEST:
        label = "About right" if best.beats_guessing else "Best of a weak field"
    else:
        sure = difference(unseen_losses(analysis, [run, best.run]), 0, 1) != 0
        label = verdicts.rival_label(found, fits.assessment(analysis, best.run), sure)
    return Panel(setting, run, found, label)


@remembered()
def by_penalty(analysis: Analysis) -> tuple[list[float], Losses]:
    """The best fit's training and unseen losses at each multiple of its penalty."""
    runs = [flexed(analysis, multiplier) for multiplier in MULTIPLIERS]
    y = runs[0].dataset.y[runs[0].dataset.train]
    trained = [run.model.outcome.mean_loss(run.train_scores, y) for run in runs]
    return trained, unseen_losses(analysis, runs)


@remembered(2)
def behind_best_fit(analysis: Analysis, run: Scored) -> bool:
    """Whether the best fit does clearly better than this one."""
    best = recommendation(analysis).run
    own, theirs = (fits.assessment(analysis, each).errors[1] for each in (run, best))
    return (
        own > verdicts.NOTICEABLE * theirs
        and analysis.beats_guessing
        and difference(unseen_losses(analysis, [run, best]), 0, 1) > 0
    )
