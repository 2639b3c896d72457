"""A table's series, ready to forecast, with what was decided on the way."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from fitsheet.data.values import BLANK
from fitsheet.errors import UserError
from fitsheet.forecast import gathering
from fitsheet.forecast.calendar import WHOLE_PERIODS, Calendar, Combine, Period
from fitsheet.forecast.clock import Clock
from fitsheet.forecast.drivers import Driver, driver_columns, find_drivers
from fitsheet.forecast.engine import History
from fitsheet.forecast.gathering import Gathered
from fitsheet.forecast.layout import (
    FEWEST_PERIODS,
    MOST_SERIES,
    Layout,
    dated_rows,
    series_codes,
)
from fitsheet.forecast.likelihood import is_amount, is_measure
from fitsheet.forecast.penalties import pace_of
from fitsheet.forecast.unfinished import ends_early, last_period
from fitsheet.limits import limits
from fitsheet.tables import Column, Moments, Table
from fitsheet.words import count, named, quoted
from mlcore.types import Floats, Ints

STEADY = 0.01
CELLS_A_PERIOD = 150  # about the columns of an hourly series


@dataclass(frozen=True)
class Choices:
    """What the user has settled. None is automatic."""

    by: tuple[str, ...] | None = None
    combine: Combine | None = None
    period: Period | None = None
    keep_last: bool | None = None
    inputs: tuple[str, ...] | None = None  # the columns that may be used
    without: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Series:
    key: tuple[str | float, ...]  # its value in each of the `by` columns
    history: History
    usual: Floats  # of each input column; the history's inputs are measured from these
    planned: Floats  # [period, input column] from the end of its history, measured likewise

    @property
    def name(self) -> str:
        return ", ".join(part if isinstance(part, str) else f"{part:.15g}" for part in self.key)

    @property
    def end(self) -> int:
        """The first period after its history."""
        return self.history.first + len(self.history.values)


@dataclass(frozen=True, eq=False)
class SeriesSet:
    target: str
    column: Column
    clock: Clock
    calendar: Calendar
    by: tuple[str, ...]
    members: tuple[Series, ...]
    start: int  # the first period to forecast
    drivers: tuple[Driver, ...]
    planned: int  # periods from `start` for which the sheet has a row
    rows: int
    combine: Combine | None  # None where each row is a period already
    unfinished: tuple[int, ...]  # periods left out, as the rows only partly cover them
    doubtful: int | None  # the last period, if its figure or its date looks unfinished
    too_short: tuple[str, ...]  # series that are left out
    undated: int  # rows
    strays: tuple[Hashable, ...]  # rows whose date is far from all the others
    adds_up: bool | None  # whether a total over periods means anything; None if that is not known
    repeated: int  # rows that share a period with another, and were averaged
    asked: Period | None  # to gather by, whether or not the rows allow it


def build_series(table: Table, target: str, layout: Layout, choices: Choices) -> SeriesSet:
    frame, source = table.frame, layout.calendar
    moments, valued, past, strays = dated_rows(layout.clock, frame, target)
    values = frame[target].to_numpy()
    by = layout.by if choices.by is None else choices.by
    if choices.by is None and series_codes(frame, by).max() >= MOST_SERIES:
        by = ()
    for name in by:
        if table.columns[name].kind == "number":  # only a label can be "(blank)"
            past = past & frame[name].notna().to_numpy()
    codes = series_codes(frame, by)
    periods = gathering.periods_for(moments[past], source)
    period = choices.period if choices.period in periods else None
    combine = choices.combine or ("average" if is_measure(table, target) else "add")
    as_they_are = source is not None and period is None and {*by} == {*layout.by}
    if source is None or not {*by} <= {*layout.by}:
        period = period or gathering.usual_period(moments[past])
        _require_room(by, codes, moments[past], WHOLE_PERIODS[period])
        found = gathering.gather_records(period, moments[past], codes[past], values[past], combine)
    else:
        _require_room(by, codes, moments[past], source)
        own = codes if as_they_are else series_codes(frame, layout.by)
        found = gathering.spread_out(
            source, source.positions(moments[past]), own[past], values[past]
        )
        if not as_they_are:
            regrouped = codes[np.unique(own, return_index=True)[1]]
            found = gathering.regather(found, period, regrouped, combine)
    repeated = int(past.sum() - np.count_nonzero(~np.isnan(found.values))) if as_they_are else 0

    last = found.first + found.values.shape[1] - 1
    early = as_they_are and combine == "add" and ends_early(found, moments[past].max())
    doubtful = leave_out = False
    if last not in found.unfinished and combine == "add":
        doubtful, leave_out = last_period(found, early)
    if doubtful and (leave_out if choices.keep_last is None else not choices.keep_last):
        cut = np.pad(found.values[:, :-1], ((0, 0), (0, 1)), constant_values=np.nan)
        found = replace(found, values=cut, unfinished=(*found.unfinished, last))
    # A period that is known to be under way is forecast. One that only looks low is history.
    start = last + (last not in found.unfinished or (doubtful and not early))

    drivers: tuple[Driver, ...] = ()
    future = np.zeros(len(frame), bool)
    positions = found.calendar.positions(np.where(np.isnat(moments), moments[past][0], moments))
    if as_they_are:
        future = (
            ~valued & (positions >= start) & (positions < start + pace_of(found.calendar).reach)
        )
        taken = (target, *layout.clock.columns, *by, *choices.without)
        allowed = table.columns if choices.inputs is None else choices.inputs
        drivers = find_drivers(table, [n for n in allowed if n not in taken], moments, past, future)
    inputs, dated = driver_columns(drivers, frame), past | future
    keys = frame[list(by)].iloc[np.unique(codes, return_index=True)[1]].astype(object).fillna(BLANK)
    members, too_short = [], []
    for code, key in enumerate(keys.to_numpy().tolist()[: len(found.values)]):
        rows = dated & (codes == code)
        known = np.count_nonzero(~np.isnan(found.values[code]))
        if known >= FEWEST_PERIODS:
            members.append(_series(tuple(key), found, code, positions[rows], inputs[rows]))
        elif known:
            too_short.append(", ".join(map(str, key)))
    if not members:
        raise _too_short(target, found)
    return SeriesSet(
        target,
        table.columns[target],
        layout.clock,
        found.calendar,
        by,
        tuple(members),
        start,
        drivers,
        planned=int(positions[future].max(initial=start - 1)) - start + 1,
        rows=int(past.sum()),
        combine=None if as_they_are else combine,
        unfinished=found.unfinished,
        doubtful=last if doubtful else None,
        too_short=tuple(too_short),
        undated=int(valued.sum() - past.sum() - strays.sum()),
        strays=tuple(frame.index[strays]),
        adds_up=combine == "add"
        and (not as_they_are or is_amount(table, target) or _may_add(found)),
        repeated=repeated,
        asked=choices.period,
    )


def _may_add(found: Gathered) -> bool | None:
    """Not where it barely moves from one period to the next, as a population or an index does."""
    steps = np.abs(np.diff(found.values))
    return False if np.nansum(steps) < STEADY * np.nansum(np.abs(found.values)) else None


def _too_short(target: str, found: Gathered) -> UserError:
    most = int((~np.isnan(found.values)).sum(axis=1).max())
    return UserError(
        f"The history of {quoted(target)} is too short to forecast: it has "
        f"{count(most, 'whole ' + found.calendar.noun)}, and a forecast needs at least "
        f"{FEWEST_PERIODS}. Add earlier rows."
    )


def _require_room(by: Sequence[str], codes: Ints, moments: Moments, calendar: Calendar) -> None:
    series, periods = int(codes.max()) + 1, int(np.ptp(calendar.positions(moments))) + 1
    if series > MOST_SERIES:
        raise UserError(
            f"{named(by)} would make {series:,} forecasts, and the most is {MOST_SERIES}. "
            "Forecast the total, or choose a column with fewer values."
        )
    most = min(gathering.MOST_PERIODS, limits().matrix_cells // CELLS_A_PERIOD)
    if periods > most or series * periods > limits().cells:
        raise UserError(
            f"The dates run over {calendar.span(periods)}, too many to forecast. Correct any "
            "mistyped date, or forecast by a longer period."
        )


def _series(
    key: tuple[str | float, ...], found: Gathered, code: int, positions: Ints, inputs: Floats
) -> Series:
    known = np.flatnonzero(~np.isnan(found.values[code]))
    values, first = found.values[code, known[0] : known[-1] + 1], found.first + int(known[0])
    usual, table = np.zeros(0), np.zeros((len(values), 0))
    if inputs.shape[1]:
        by_period = pd.DataFrame(inputs).groupby(positions - first).mean()
        filled = by_period.reindex(range(max(len(values), by_period.index.max() + 1)))
        # The usual value is a recent one, since last year's price is no longer on offer.
        latest = filled.iloc[: len(values)].ffill().iloc[-pace_of(found.calendar).usual :]
        usual = latest.quantile(0.5, interpolation="lower").fillna(0).to_numpy()
        filled.iloc[: len(values)] = filled.iloc[: len(values)].interpolate(limit_direction="both")
        table = np.nan_to_num(filled.to_numpy() - usual)
    history = History(found.calendar, first, values, table[: len(values)])
    return Series(key, history, usual, table[len(values) :])
