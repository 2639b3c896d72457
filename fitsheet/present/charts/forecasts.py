"""Charts of a forecast: what is coming, its trend and seasons, and how earlier ones fared."""

from typing import Any

import numpy as np
import pandas as pd

from fitsheet.forecast.backtest import Trial
from fitsheet.forecast.forecast import Member
from fitsheet.forecast.parts import Pattern, take_apart
from fitsheet.forecast.series import SeriesSet
from fitsheet.present.charts import base
from fitsheet.present.charts.base import Chart, Trace
from fitsheet.present.sentences import forecast_parts
from fitsheet.present.sentences import forecasts as words
from mlcore.types import Floats, Ints

MOST_POINTS, MARKED_POINTS = 2_000, 40
HISTORY_SHOWN = 8  # times as long as the forecast, so that the forecast can be seen
LEAST_SHOWN = 60


def shown_history(member: Member, periods: int) -> slice:
    """The latest periods, which a chart of the forecast shows."""
    shown = min(max(HISTORY_SHOWN * periods, LEAST_SHOWN), MOST_POINTS)
    return slice(max(len(member.series.history.values) - shown, 0), None)


def forecast_chart(source: SeriesSet, member: Member, periods: int) -> Chart:
    history, shown = member.series.history, shown_history(member, periods)
    ahead = _dates(source, source.start + np.arange(periods))
    expected, low, high = member.figures(source.start, periods)
    # The lines start from the last known value, so that the range is seen to open from it.
    joined = np.concatenate([_dates(source, history.positions()[-1:]), ahead])
    last = history.values[-1:]
    size = ".3~%" if source.column.percent else ",.5~r"
    ends_shown = f"%{{customdata[0]:{size}}} to %{{customdata[1]:{size}}}"
    forecast = _line(ahead, expected, "Forecast", base.FIT) | {
        "customdata": np.column_stack([low, high]),
        "hovertemplate": f"%{{x}}: %{{y}} ({ends_shown})<extra></extra>",
    }
    data = [
        _line(
            _dates(source, history.positions()[shown]), history.values[shown], "History", base.TRAIN
        ),
        base.band(joined, np.r_[last, low], np.r_[last, high], "95% range", base.FIT),
        base.line(joined[:2], np.r_[last, expected[0]], "", base.FIT, "dot", 1.5)
        | {"hoverinfo": "skip"},
        forecast,
    ]
    middle, ends = words.with_range(np.array([expected[-1], low[-1], high[-1]]), source.column)
    final = source.calendar.label(source.start + periods - 1)
    alt = f"The history of {words.subject(source, member)} and its forecast: {middle} for {final}, or {ends}."
    caption = ""
    if shown.start:
        latest = source.calendar.span(len(history.values) - shown.start)
        caption = (
            f"The latest {latest} of {len(history.values):,} are drawn; the forecast uses them all."
        )
    return Chart(data, _layout(source), alt, caption=caption)


def part_charts(source: SeriesSet, member: Member, periods: int) -> list[Chart]:
    history, parts = member.series.history, take_apart(member)
    past, end = len(history.values), source.start + periods - history.first
    step = -(-end // MOST_POINTS)
    dates, trend = _dates(source, history.first + np.arange(0, end, step)), parts.trend[:end:step]
    actual = history.values[::step]
    data = [
        base.line(dates[: len(actual)], actual, "History", base.tint(base.TRAIN, 0.5), width=1),
        base.line(
            dates, np.clip(trend, member.floor, member.ceiling), "Without the season", base.FIT
        ),
    ]
    alt = forecast_parts.in_parts(source, member)[0]
    caption = base.thinned_caption(len(actual), past)
    charts = [Chart(data, _layout(source), alt, "Trend", caption)]
    return charts + [_pattern_chart(source, pattern) for pattern in parts.patterns]


def _pattern_chart(source: SeriesSet, pattern: Pattern) -> Chart:
    sizes, relative, noun = forecast_parts.season_sizes(source, pattern)
    names = [name[:3] if name.isalpha() else name for name in sizes.index]
    bars = {"type": "bar", "x": names, "y": sizes.to_numpy(), "marker": {"color": base.FIT}}
    shares = (
        {"tickformat": "+.3~%", "hoverformat": "+.1%"} if relative or source.column.percent else {}
    )
    layout = {
        "xaxis": {"type": "category"},
        "yaxis": base.axis(f"Against a normal {noun}", zeroline=True) | shares,
        "showlegend": False,
    }
    return Chart(
        [bars], layout, forecast_parts.season(source, pattern), f"Through the {pattern.cycle.name}"
    )


def trials_chart(source: SeriesSet, member: Member, trials: tuple[Trial, ...]) -> Chart:
    history = member.series.history
    since = max(trials[-1].start - history.first - 2 * len(trials[-1].actual), 0)
    dates = _dates(source, history.positions()[since:])
    data = [_line(dates, history.values[since:], "What happened", base.TRAIN)]
    for place, trial in enumerate(trials):
        dates = _dates(source, trial.start + np.arange(len(trial.actual)))
        name = "" if place else "Forecast from the rows before it"
        begins = {
            "mode": "lines+markers",
            "marker": base.UNSEEN_MARKER | {"opacity": [1] + [0] * (len(dates) - 1)},
        }
        data.append(base.line(dates, trial.figures[0], name, base.UNSEEN, "dash", 1.5) | begins)
    alt = f"{len(trials)} earlier forecasts of {words.subject(source, member)}, over what happened."
    return Chart(data, _layout(source), alt)


def _dates(source: SeriesSet, positions: Ints) -> Any:
    """As text, since Plotly reads a number as a time in the browser's own zone."""
    moments = pd.DatetimeIndex(source.calendar.moments(positions))
    return np.datetime_as_string(moments.to_numpy(), "D" if moments.is_normalized else "s")


def _line(dates: Any, values: Floats, name: str, colour: str) -> Trace:
    trace = base.line(dates, values, name, colour, width=2 if len(values) < 400 else 1)
    if len(values) <= MARKED_POINTS or np.isnan(values).any():  # a value between gaps has no line
        return trace | {"mode": "lines+markers", "marker": {"size": 5 if len(values) < 200 else 2}}
    return trace


def _layout(source: SeriesSet) -> dict[str, Any]:
    calendar, column = source.calendar, source.column
    named = {"hoverformat": "%Y" if calendar.step >= 12 else "%b %Y"} if calendar.by_month else {}
    return {
        "xaxis": {"type": "date"} | named,
        "yaxis": base.value_axis(column, source.target),
    }
