"""Periods that say nothing about the others: always closed, or one of a kind."""

import numpy as np

from fitsheet.forecast.calendar import Calendar
from mlcore.types import Floats, Mask

ONE_OFF = 4.5  # robust standard deviations
FEWEST_OPEN = 4  # periods, for there to be anything to fit
RECURRING = 2.5
MOST_ONE_OFFS = 0.04  # of the periods; more than that are the series' nature


def closed_slots(values: Floats, cycle: int) -> Mask:
    """For each place in the cycle, whether it is always zero, more often than chance would make it."""
    turns = np.pad(values, (0, -len(values) % cycle), constant_values=np.nan).reshape(-1, cycle)
    seen, zeros = (~np.isnan(turns)).sum(axis=0), (turns == 0).sum(axis=0)
    closed = (seen >= 2) & (zeros == seen)
    if seen[~closed].sum() < FEWEST_OPEN:
        return np.zeros(cycle, bool)
    chance = zeros[~closed].sum() / seen[~closed].sum()
    found: Mask = closed & (chance**seen * cycle < 0.01)
    return found


def standardised(oddness: Floats, known: Mask) -> Floats:
    typical = np.quantile(np.abs(oddness[known]), 0.8) / 1.2816  # the normal's 80% point
    return np.where(known, oddness, 0) / max(float(typical), 1e-7)


def one_offs(scores: Floats, calendar: Calendar) -> Mask:
    """Single periods far from their neighbours. The last is never one: it may be a new level."""
    sizes = np.abs(scores)
    odd = sizes > ONE_OFF
    lengths = [round(cycle.periods) for cycle in calendar.cycles]
    for lag in {1, *lengths}:
        for other in (_shifted(scores, lag), _shifted(scores, -lag)):
            # A spike makes its neighbours look odd the other way, and a step does so equally.
            odd &= (other * scores > 0) | (np.abs(other) < 0.8 * sizes)
    for lag in lengths[-1:]:
        for other in (_shifted(scores, lag), _shifted(scores, -lag)):
            odd &= other * np.sign(scores) < RECURRING
    odd[-1] = False
    return odd if odd.sum() <= max(2, MOST_ONE_OFFS * len(odd)) else np.zeros_like(odd)


def _shifted(scores: Floats, lag: int) -> Floats:
    zeros = np.zeros(abs(lag))
    return np.concatenate([zeros, scores, zeros])[abs(lag) - lag :][: len(scores)]
