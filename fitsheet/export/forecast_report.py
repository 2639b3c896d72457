"""What the report says about a forecast."""

from dataclasses import dataclass, field

import pandas as pd

from fitsheet.analysis import Analysis, forecasts
from fitsheet.forecast.forecast import Member
from fitsheet.present.charts import forecasts as drawn
from fitsheet.present.charts.base import Chart
from fitsheet.present.sentences import forecasts as words
from fitsheet.words import quoted

MOST_DRAWN = 12  # series, the largest first
MOST_ROWS = 62  # of a series' table


@dataclass(frozen=True, eq=False)
class Section:
    """Its parts are shown in this order."""

    title: str
    answer: str = ""
    sentences: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    charts: list[Chart] = field(default_factory=list)
    table: pd.DataFrame | None = None


def forecast_question(analysis: Analysis) -> str:
    source = forecasts.series(analysis)
    return (
        f"What will {quoted(source.target)} be {words.coming(source, forecasts.ahead(analysis))}?"
    )


def forecast_sections(analysis: Analysis) -> list[Section]:
    forecast, periods = forecasts.forecast(analysis), forecasts.ahead(analysis)
    source, members, notes = forecast.source, forecast.running, forecasts.notes(analysis)
    record, answer = forecasts.record(analysis), words.headline(forecast, members, periods)
    fared = [words.track_record(source, record)]
    warnings = [note.text for note in notes if note.level == "warning"]
    guessed = [note.text for note in (*notes, *analysis.table.notes) if note.level != "warning"]
    last = Section("What was guessed or set aside", sentences=guessed)
    if len(members) > 1:
        largest = sorted(members, key=lambda member: -abs(member.total(source.start, periods)[0]))
        if len(members) > MOST_DRAWN:
            fared.append(f"The {MOST_DRAWN} largest are drawn here. The workbook has them all.")
        table = words.series_rows(forecast, periods)
        each = [_one_of_several(analysis, member) for member in largest[:MOST_DRAWN]]
        return [Section("The answer", answer, fared, warnings, table=table), *each, last]
    member = members[0]
    chart, trials = drawn.forecast_chart(source, member, periods), record.trials
    return [
        Section("The answer", answer, fared, warnings, [chart]),
        Section(
            "Trend and season",
            sentences=words.in_parts(source, member),
            charts=drawn.part_charts(source, member, periods),
        ),
        Section(
            "Period by period", sentences=_total(analysis, member), table=_rows(analysis, member)
        ),
        Section(
            "Earlier forecasts",
            sentences=[words.earlier_forecasts(record)],
            charts=[drawn.trials_chart(source, member, trials)],
        ),
        last,
    ]


def _one_of_several(analysis: Analysis, member: Member) -> Section:
    forecast, periods = forecasts.forecast(analysis), forecasts.ahead(analysis)
    source = forecast.source
    fared = words.track_record(source, forecasts.record(analysis, member))
    return Section(
        member.series.name,
        sentences=[
            words.headline(forecast, [member], periods),
            *words.in_parts(source, member),
            fared,
        ],
        charts=[drawn.forecast_chart(source, member, periods)],
    )


def _total(analysis: Analysis, member: Member) -> list[str]:
    source, periods = forecasts.series(analysis), forecasts.ahead(analysis)
    label, figures = words.summed(source, member, periods)
    middle, ends = words.with_range(figures, source.column)
    cut = [f"The first {MOST_ROWS} are listed. The workbook has them all."] * (periods > MOST_ROWS)
    return [f"{label}: {middle}, with a 95% range of {ends}.", *cut]


def _rows(analysis: Analysis, member: Member) -> pd.DataFrame:
    periods = min(forecasts.ahead(analysis), MOST_ROWS)
    return words.forecast_rows(forecasts.series(analysis), member, periods)
