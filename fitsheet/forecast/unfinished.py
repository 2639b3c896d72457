"""Whether the last period of a series was still under way when the sheet was saved."""

import numpy as np

from fitsheet.forecast.calendar import MONTH_END
from fitsheet.forecast.engine import History, forecast_history
from fitsheet.forecast.gathering import Gathered
from fitsheet.forecast.layout import FEWEST_PERIODS

LOW = 0.75  # of the forecast for it
BELOW_RANGE = 1.3  # times as far below that forecast as its 95% range goes
DAYS_EARLY = 4  # the last working day of a month may be three before its end


def ends_early(found: Gathered, last: np.datetime64) -> bool:
    """Periods are dated by their last day, and the latest has an earlier one."""
    calendar = found.calendar
    due = calendar.moments(calendar.positions(np.array([last])))[0]
    return calendar.day == MONTH_END and bool(due - last >= np.timedelta64(DAYS_EARLY, "D"))


def ends_low(found: Gathered) -> bool:
    """The last period is far below what the others foretell, in a series that is never negative."""
    reported = found.values[~np.isnan(found.values[:, -1])]
    totals = reported[np.isnan(reported).mean(axis=1) <= np.isnan(reported).mean(axis=1).min()].sum(
        0
    )
    known = np.flatnonzero(~np.isnan(totals[:-1]))
    if len(known) < FEWEST_PERIODS or np.nanmin(totals) < 0:
        return False
    # A cheap look first: it must be well below the period before, or the one a cycle before.
    lags = [1, *(round(cycle.periods) for cycle in found.calendar.cycles)]
    if not any(totals[-1] < 0.85 * totals[-1 - lag] for lag in lags if lag < len(totals)):
        return False
    values = totals[known[0] : known[-1] + 1]
    history = History(
        found.calendar, found.first + int(known[0]), values, np.zeros((len(values), 0))
    )
    outlook = forecast_history(history, len(totals) - 1 - int(known[-1]))
    expected, low = outlook.expected[-1], outlook.low[-1]
    return bool(totals[-1] < min(LOW * expected, expected - BELOW_RANGE * (expected - low)))
