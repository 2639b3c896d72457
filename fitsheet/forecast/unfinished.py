"""Whether the last period of a series was still under way when the sheet was saved."""

import numpy as np

from fitsheet.forecast.calendar import MONTH_END
from fitsheet.forecast.engine import History, forecast_history
from fitsheet.forecast.gathering import Gathered
from fitsheet.forecast.layout import FEWEST_PERIODS

LOW = 0.75  # of the forecast for it
LOW_FOR_A_YEAR = 0.5  # a year that is only somewhat low has more often really fallen
BELOW_RANGE = 1.3  # times as far below that forecast as its 95% range goes
DAYS_EARLY = 4  # the last working day of a month may be three before its end


def ends_early(found: Gathered, last: np.datetime64) -> bool:
    """Periods are dated by their last day, and the latest has an earlier one."""
    calendar = found.calendar
    due = calendar.moments(calendar.positions(np.array([last])))[0]
    return calendar.day == MONTH_END and bool(due - last >= np.timedelta64(DAYS_EARLY, "D"))


def _low_ending(found: Gathered) -> float | None:
    """The last period as a share of what the others foretell, if it is suspiciously low."""
    reported = found.values[~np.isnan(found.values[:, -1])]
    gaps = np.isnan(reported).sum(axis=1)
    totals = reported[gaps == gaps.min()].sum(axis=0)
    known = np.flatnonzero(~np.isnan(totals[:-1]))
    if len(known) < FEWEST_PERIODS or np.nanmin(totals) < 0:
        return None
    # A cheap look first: it must be well below the period before, or the one a cycle before.
    lags = [1, *(round(cycle.periods) for cycle in found.calendar.cycles)]
    if not any(totals[-1] < 0.85 * totals[-1 - lag] for lag in lags if lag < len(totals)):
        return None
    values = totals[known[0] : known[-1] + 1]
    history = History(
        found.calendar, found.first + int(known[0]), values, np.zeros((len(values), 0))
    )
    outlook = forecast_history(history, len(totals) - 1 - int(known[-1]))
    expected, low = outlook.expected[-1], outlook.low[-1]
    if totals[-1] < min(LOW * expected, expected - BELOW_RANGE * (expected - low)):
        return float(totals[-1] / expected)
    return None


def last_period(found: Gathered, early: bool) -> tuple[bool, bool]:
    """Whether the last period may be unfinished, and whether that is the likelier."""
    if early or (share := _low_ending(found)) is None:
        return early, early
    return True, found.calendar.per_year > 1 or share < LOW_FOR_A_YEAR
