"""The forecasts of a table's series, as far ahead as they reach."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from fitsheet.errors import UserError
from fitsheet.forecast.engine import Outlook, forecast_history
from fitsheet.forecast.penalties import pace_of
from fitsheet.forecast.series import Series, SeriesSet
from fitsheet.progress import Progress
from mlcore.types import Floats

FIGURES = ("prediction", "low", "high")


@dataclass(frozen=True, eq=False)
class Member:
    """One series with its outlook."""

    series: Series
    outlook: Outlook
    floor: float  # the least and the most that it can be
    ceiling: float

    def figures(self, start: int, periods: int) -> Floats:
        """Rows: prediction, low and high, for so many periods from `start`."""
        series, outlook = self.series, self.outlook
        skipped = start - series.end
        planned = series.planned[skipped : skipped + periods]
        inputs = np.pad(planned, ((0, periods - len(planned)), (0, 0)))
        paths = np.array([outlook.expected, outlook.low, outlook.high])
        paths = paths[:, start - series.history.first :][:, :periods]
        return np.clip(outlook.moved(paths, inputs), self.floor, self.ceiling)

    def total(self, start: int, periods: int) -> Floats:
        """The sum of the predictions, and its range. Misses partly cancel, so that is narrower."""
        sums = self.figures(start, periods).sum(axis=1)
        together = self.outlook.together[start - self.series.end + periods - 1]
        total: Floats = sums[0] + together * (sums - sums[0])
        return total


@dataclass(frozen=True, eq=False)
class Forecast:
    source: SeriesSet
    members: tuple[Member, ...]

    @property
    def reach(self) -> int:
        return pace_of(self.source.calendar).reach

    @property
    def usual(self) -> int:
        """Periods ahead: as many as the sheet has future rows for, or else the calendar's usual."""
        longest = max(len(member.series.history.values) for member in self.members)
        return self.source.planned or min(pace_of(self.source.calendar).usual, longest)

    @property
    def running(self) -> tuple[Member, ...]:
        """Those that did not stop some time ago."""
        return tuple(member for member in self.members if is_running(member.series, self.source))

    def table(self, periods: int) -> pd.DataFrame:
        """The date's columns, any that name the series, then prediction, low and high."""
        source = self.source
        if not isinstance(periods, int | np.integer) or not 1 <= periods <= self.reach:
            raise UserError(
                f"A forecast goes from 1 to {source.calendar.span(self.reach)} ahead. "
                "Ask for a whole number of them."
            )
        dates = source.clock.frame(source.calendar.moments(source.start + np.arange(periods)))
        # A column of the user's that is called "low" keeps its values under another name.
        renamed = {name: f"{name} (yours)" for name in FIGURES}
        frames = [
            dates.assign(**dict(zip(source.by, member.series.key, strict=True)))
            .rename(columns=renamed)
            .assign(**dict(zip(FIGURES, member.figures(source.start, periods), strict=True)))
            for member in self.running
        ]
        return pd.concat(frames, ignore_index=True)


def is_running(series: Series, source: SeriesSet) -> bool:
    latest = max(member.end for member in source.members)
    return latest - series.end <= pace_of(source.calendar).grace


def forecast_series(source: SeriesSet, progress: Progress) -> Forecast:
    members, reach = [], pace_of(source.calendar).reach
    values = np.concatenate([series.history.values for series in source.members])
    floor = 0 if np.nanmin(values) >= 0 else -np.inf
    ceiling = 1 if source.column.percent and floor == 0 and np.nanmax(values) <= 1 else np.inf
    for done, series in enumerate(source.members):
        progress(done / len(source.members))
        late = source.start - series.end if is_running(series, source) else 0
        outlook = forecast_history(series.history, late + reach)
        members.append(Member(series, outlook, floor, ceiling))
    return Forecast(source, tuple(members))
