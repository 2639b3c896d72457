"""The answers for a table that is a series."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy.special import ndtr

from fitsheet.analysis.memory import remembered
from fitsheet.data.inputs import sources
from fitsheet.errors import UserError
from fitsheet.forecast.as_model import forecast_model
from fitsheet.forecast.backtest import Record, Trial, record_of, try_earlier
from fitsheet.forecast.calendar import Period
from fitsheet.forecast.forecast import Forecast, Member, forecast_series
from fitsheet.forecast.gathering import periods_for
from fitsheet.forecast.layout import FEWEST_PERIODS, Layout, dated_rows, find_layout
from fitsheet.forecast.parts import input_effects, take_apart
from fitsheet.forecast.series import Choices, SeriesSet, build_series
from fitsheet.model.model import Model
from fitsheet.notes import Note
from fitsheet.present.sentences import forecast_parts
from fitsheet.present.sentences import forecasts as words
from fitsheet.present.sentences.series_notes import offer_note, series_notes
from fitsheet.tables import Table
from fitsheet.words import quoted

if TYPE_CHECKING:
    from fitsheet.analysis.analysis import Analysis

# The fields of the plan that `best_fit` takes as keywords.
KEYWORDS = ("series", "series_by", "separate", "combine", "period", "keep_last_period", "ahead")


@remembered()
def _table(analysis: Analysis) -> Table:
    table, left_out = analysis.table, analysis.plan.leave_out
    return replace(table, frame=table.frame.drop(index=list(left_out))) if left_out else table


@remembered()
def layout(analysis: Analysis) -> Layout | None:
    if analysis.plan.above is not None or analysis.plan.task == "class":
        return None
    return find_layout(_table(analysis), analysis.target)


def is_series(analysis: Analysis) -> bool:
    """As decided, or else as likely. Asking for a split, or for inputs, asks for an ordinary fit."""
    plan = analysis.plan
    if plan.series is False or (found := layout(analysis)) is None:
        return False
    if plan.series:
        return True
    if not found.likely or plan.groups is not None or isinstance(plan.holdout, tuple):
        return False
    if plan.inputs is None:
        return True
    chosen = {*sources(*plan.inputs)}
    others = chosen - {*found.clock.columns, *found.by}
    return found.clock.columns[0] in chosen and (not others or found.has_future_rows)


@remembered()
def series(analysis: Analysis) -> SeriesSet:
    plan, found, target = analysis.plan, layout(analysis), analysis.target
    if found is None or not (is_series(analysis) or found.plausible or _is_short(analysis, found)):
        remedy = (
            f"It needs numbers beside a date or a year, for at least {FEWEST_PERIODS} periods."
            if found is None
            else "To gather its rows by period all the same, pass series=True."
        )
        raise UserError(f"{quoted(target)} is not a series, so it has no forecast. {remedy}")
    choices = Choices(
        () if plan.separate is False else plan.series_by,
        plan.combine,
        plan.period,
        plan.keep_last_period,
        None if plan.inputs is None else sources(*plan.inputs),
        tuple(map(str, plan.removed)),
    )
    return build_series(_table(analysis), target, found, choices)


def _is_short(analysis: Analysis, found: Layout) -> bool:
    return (
        found.calendar is not None
        and analysis.table.frame[analysis.target].count() < FEWEST_PERIODS
    )


@remembered()
def forecast(analysis: Analysis) -> Forecast:
    source = series(analysis)
    with analysis.working("Forecasting") as progress:
        return forecast_series(source, progress)


@remembered()
def periods(analysis: Analysis) -> list[Period]:
    """The longer periods that the rows could be gathered by."""
    found = layout(analysis)
    assert found
    moments, _, dated, _ = dated_rows(found.clock, _table(analysis).frame, analysis.target)
    return periods_for(moments[dated], found.calendar)


def ahead(analysis: Analysis) -> int:
    found = forecast(analysis)
    return min(analysis.plan.ahead or found.usual, found.reach)


def next_periods(analysis: Analysis, periods: int | None) -> pd.DataFrame:
    return forecast(analysis).table(ahead(analysis) if periods is None else periods)


@remembered(keep=4)
def trials(analysis: Analysis, periods: int) -> dict[Member, tuple[Trial, ...]]:
    found = forecast(analysis)
    with analysis.working("Trying it from earlier dates") as progress:
        return dict(zip(found.running, try_earlier(found, periods, progress), strict=True))


def record(analysis: Analysis, member: Member | None = None) -> Record:
    """Of one series, or of all."""
    tried = trials(analysis, ahead(analysis))
    return record_of(tried[member] if member else sum(tried.values(), ()))


def verdict(analysis: Analysis) -> str:
    found = forecast(analysis)
    members = found.running
    parts = forecast_parts.in_parts(found.source, members[0]) if len(members) == 1 else []
    fared = words.track_record(found.source, record(analysis))
    return " ".join([words.headline(found, members, ahead(analysis)), fared, *parts])


def effects(analysis: Analysis) -> pd.DataFrame:
    """Of the inputs that future rows give, on a normal period, in the target's units.

    Columns that the forecast cannot use have the effects of the ordinary fit.
    """
    found, rows = forecast(analysis), []
    for member in found.running:
        normal, multiplies = take_apart(member).growth.now, member.outlook.multiplies
        for each in input_effects(found.source, member):
            sizes = np.array([*(each.size + each.error * np.array([0, -1.96, 1.96])), each.sway])
            *figures, sway = normal * np.expm1(sizes) if multiplies else sizes
            change = forecast_parts.change_of(each) + f", for {quoted(member.series.name)}" * bool(
                found.source.by
            )
            chance = 2 * ndtr(-abs(each.size) / each.error)
            rows.append((each.driver.name, change, *figures, chance, sway))
    columns = ["input", "change", "effect", "low", "high", "p_value", "importance"]
    frame, source = pd.DataFrame(rows, columns=columns).set_index("input"), found.source
    used = {*source.clock.columns, *source.by, *frame.index}
    with suppress(UserError):
        if others := [i for i in analysis.inputs if used.isdisjoint(sources(i))]:
            ordinary = analysis.but(series=False).effects().loc[list(map(str, others))]
            return pd.concat([frame, ordinary]) if rows else ordinary
    return frame


@remembered()
def model(analysis: Analysis) -> Model:
    return forecast_model(forecast(analysis), analysis.table)


def notes(analysis: Analysis) -> list[Note]:
    """How the rows were taken as a series, or that they could be."""
    if (found := layout(analysis)) is None:
        return []
    if not is_series(analysis):
        return [offer_note(analysis.target, found)] if found.plausible or not found.calendar else []
    source = series(analysis)
    used = {source.target, *source.clock.columns, *source.by, *(d.name for d in source.drivers)}
    unused = [name for name in analysis.table.columns if name not in used]
    return series_notes(forecast(analysis), found, unused)
