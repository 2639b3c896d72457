"""A forecast as an ordinary model, which predicts, is saved and is exported as any other."""

from collections.abc import Sequence

import numpy as np

from fitsheet.data.target import Target
from fitsheet.data.values import to_days
from fitsheet.forecast.clock import RANGES, Clock, Part, Role
from fitsheet.forecast.drivers import Driver
from fitsheet.forecast.forecast import Forecast
from fitsheet.model.design import Design
from fitsheet.model.known_inputs import Category, Span
from fitsheet.model.model import Model, Record
from fitsheet.model.outcomes.number import Number
from fitsheet.model.terms.timeline import Lookup, Timeline, exactly
from fitsheet.tables import Moments, Table
from mlcore.types import Floats, Ints

MOST_FIGURES = 400_000  # periods × series that a model file holds; the oldest periods make way
# What one of each part counts for, in a number that rises with time. A month has room for 31 days.
DAYS: dict[Role, float] = {"year": 372, "quarter": 93, "month": 31, "day": 1, "hour": 1 / 24}
ROUNDING = 1e-6  # days
_NONE = np.zeros(0)


def forecast_model(forecast: Forecast, table: Table) -> Model:
    source, members = forecast.source, forecast.members
    calendar, clock, end = source.calendar, source.clock, source.start + forecast.reach
    first = min(member.series.history.first for member in members)
    positions = np.arange(max(first, end - MOST_FIGURES // (len(members) + 1)), end)
    moments, upcoming = calendar.moments(positions), calendar.moments(np.array([source.start]))
    time = tuple(_time_lookup(clock, part, moments, upcoming) for part in clock.parts)
    named = calendar.starts(positions) if clock.roles == ("date",) else moments
    starts = sum(_days(clock, part, named) for part in clock.parts) - np.float64(ROUNDING)

    by, codes = _series_lookups(source.by, [member.series.key for member in members])
    order = np.argsort(codes)
    figures = np.array([_figures(forecast, index, positions) for index in order])
    effects = np.zeros((2, len(members) + bool(by), len(members[0].series.usual) + 1))
    for row, index in enumerate(order):
        outlook, usual = members[index].outlook, members[index].series.usual
        effects[int(outlook.multiplies), row] = [-usual @ outlook.effects, *outlook.effects]
    if by:
        other = [figures[:, 0].mean(axis=0), figures[:, 1].min(axis=0), figures[:, 2].max(axis=0)]
        figures = np.concatenate([figures, [other]])
    inputs = _input_lookups(source.drivers, table, members[0].series.usual)
    limits = (
        limit if np.isfinite(limit) else None for limit in (members[0].floor, members[0].ceiling)
    )
    term = Timeline(
        time,
        np.asarray(starts),
        by,
        codes[order] if by else _NONE,
        figures.swapaxes(0, 1),
        inputs,
        effects,
        *limits,
    )

    known = tuple(dict.fromkeys(lookup.known for lookup in (*time, *by, *inputs)))
    typical = {
        str(each.source): each.mean if isinstance(each, Span) else each.typical for each in known
    }
    for part in clock.parts:
        if part.labels:
            typical[part.column] = clock.frame(upcoming)[part.column][0]
    return Model(
        Number(Target(source.target, source.column)),
        Design(known, (term,)),
        np.array([[0.0], [1.0]]),
        columns={name: table.columns[name] for name in typical},
        typical=typical,
        record=Record("converged", source.rows),
        withheld="A forecast is an average of many fits, so it has no table of coefficients.",
    )


def _figures(forecast: Forecast, index: int, positions: Ints) -> Floats:
    member = forecast.members[index]
    paths = np.array([member.outlook.expected, member.outlook.low, member.outlook.high])
    return paths.take(positions - member.series.history.first, axis=1, mode="clip")


def _values(clock: Clock, part: Part, moments: Moments) -> Floats:
    """The part's own cells for these moments, as numbers."""
    if part.role != "date":
        return clock.numbers(moments)[part.role]
    days = to_days(moments)
    return np.floor(days) if "hour" in clock.roles else days


def _worth(clock: Clock, role: Role, values: Floats) -> Floats:
    if role == "month":
        values = (values - clock.first_month) % 12
    return values * DAYS.get(role, 1)


def _days(clock: Clock, part: Part, moments: Moments) -> Floats:
    return _worth(clock, part.role, _values(clock, part, moments))


def _time_lookup(clock: Clock, part: Part, moments: Moments, upcoming: Moments) -> Lookup:
    values, following = _values(clock, part, moments), _values(clock, part, upcoming)
    if part.labels:
        numbers = np.array([*(number for _, number in part.labels), *following])
        category = _category(part.column, [label for label, _ in part.labels])
        return Lookup(category, _NONE, _worth(clock, part.role, numbers))
    span = _span(part.column, values, following[0])
    if part.role == "date":
        return Lookup(span, _NONE, _NONE)
    low, high = (span.low, span.high) if part.role == "year" else RANGES[part.role]
    wholes = np.arange(low, high + 1.0)
    knots = (wholes[:, None] + [0, 1 - ROUNDING]).ravel()  # 2024.5 is still in 2024
    return Lookup(span, knots, _worth(clock, part.role, wholes).repeat(2))


def _series_lookups(
    by: Sequence[str], keys: Sequence[tuple[str | float, ...]]
) -> tuple[tuple[Lookup, ...], Floats]:
    """Each column gives one digit of a series' code. The highest digit is for any other value."""
    lookups, codes, unit = [], np.zeros(len(keys)), 1.0
    for place, name in enumerate(by):
        values, digits = np.unique([key[place] for key in keys], return_inverse=True)
        heights = unit * np.arange(len(values) + 1)
        if values.dtype.kind == "U":
            lookups.append(Lookup(_category(name, values.tolist()), _NONE, heights))
        else:
            span = _span(name, values, values[0])
            lookups.append(Lookup(span, *exactly(values, heights[:-1], heights[-1])))
        codes += unit * digits
        unit *= len(values) + 1
    return tuple(lookups), codes


def _input_lookups(drivers: Sequence[Driver], table: Table, usual: Floats) -> tuple[Lookup, ...]:
    lookups: list[Lookup] = []
    for driver in drivers:
        own = usual[len(lookups) :][: driver.width]
        if driver.levels:
            indicators = np.vstack([np.eye(len(driver.levels))[:, 1:], own])
            category = _category(driver.name, driver.levels)
            lookups += [Lookup(category, _NONE, column) for column in indicators.T]
        else:
            values = table.frame[driver.name].dropna().to_numpy()
            lookups.append(Lookup(_span(driver.name, values, own[0]), _NONE, _NONE))
    return tuple(lookups)


def _span(name: str, values: Floats, usual: float) -> Span:
    low, high = float(min(values.min(), usual)), float(max(values.max(), usual))
    return Span(name, low, high, float(usual), float(values.std()))


def _category(name: str, levels: Sequence[str]) -> Category:
    return Category(name, tuple(levels), (1 / len(levels),) * len(levels))
