"""What the report says about a forecast."""

from dataclasses import replace
from functools import partial

import pandas as pd

from fitsheet.analysis import Analysis, forecasts
from fitsheet.export.report_parts import Report, Section, first_few
from fitsheet.forecast.forecast import Member
from fitsheet.present.charts import forecasts as drawn
from fitsheet.present.sentences import forecast_parts
from fitsheet.present.sentences import forecasts as words
from fitsheet.words import quoted

MOST_DRAWN = 12  # series, the largest first
MOST_ROWS = 62  # of a series' table
ROWS_ON_A_PAGE, MOST_REMARKS = 12, 3
CARRIES_ON = (
    "A forecast carries the past forward. It knows nothing of plans or events that break with it."
)


def forecast_report(analysis: Analysis) -> Report:
    forecast, periods = forecasts.forecast(analysis), forecasts.ahead(analysis)
    source, members, notes = forecast.source, forecast.running, forecasts.notes(analysis)
    question = f"What will {quoted(source.target)} be {words.coming(source, periods)}?"
    record, answer = forecasts.record(analysis), words.headline(forecast, members, periods)
    fared = [words.track_record(source, record)]
    warnings = first_few((note for note in notes if note.level == "warning"), MOST_REMARKS)
    guessed = [note.text for note in (*notes, *analysis.table.notes) if note.level != "warning"]
    limits = Section("The limits", bullets=[CARRIES_ON, *first_few(guessed, MOST_REMARKS)])
    remarks = Section(
        "What was guessed or set aside",
        bullets=[*map(str, (*notes, *analysis.table.notes))] or ["Nothing."],
    )
    if len(members) > 1:
        largest = sorted(members, key=lambda member: -abs(member.total(source.start, periods)[0]))
        table = words.series_rows(forecast, periods)
        cut = f"The appendix and the workbook list all {len(table)}." * (
            len(table) > ROWS_ON_A_PAGE
        )
        first = Section(
            "The answer", answer, fared, warnings, table=table[:ROWS_ON_A_PAGE], note=cut
        )
        each = partial(_one_of_several, analysis)
        return Report(
            question,
            ([first, each(largest[0])], [each(largest[1]), limits]),
            lambda: [
                Section("Every series", table=table),
                *map(each, largest[2:MOST_DRAWN]),
                remarks,
            ],
        )
    member = members[0]
    chart, rows = drawn.forecast_chart(source, member, periods), _rows(analysis, member)
    by_period = Section("Period by period", sentences=_total(analysis, member), table=rows)
    cut = "The appendix and the workbook list more." * (len(rows) > ROWS_ON_A_PAGE)
    pages = (
        [
            Section("The answer", answer, fared, warnings, [chart]),
            replace(by_period, table=rows[:ROWS_ON_A_PAGE], note=cut),
        ],
        [
            Section(
                "Trend and season",
                sentences=forecast_parts.in_parts(source, member),
                charts=drawn.part_charts(source, member, periods),
            ),
            Section(
                "Earlier forecasts",
                sentences=[words.earlier_forecasts(record)],
                charts=[drawn.trials_chart(source, member, record.trials)],
            ),
            limits,
        ],
    )
    return Report(question, pages, lambda: [by_period, remarks])


def _one_of_several(analysis: Analysis, member: Member) -> Section:
    forecast, periods = forecasts.forecast(analysis), forecasts.ahead(analysis)
    source = forecast.source
    fared = words.track_record(source, forecasts.record(analysis, member))
    return Section(
        member.series.name,
        sentences=[
            words.headline(forecast, [member], periods),
            *forecast_parts.in_parts(source, member),
            fared,
        ],
        charts=[drawn.forecast_chart(source, member, periods)],
    )


def _total(analysis: Analysis, member: Member) -> list[str]:
    source, periods = forecasts.series(analysis), forecasts.ahead(analysis)
    label, figures = words.summed(source, member, periods)
    middle, ends = words.with_range(figures, source.column)
    return [f"{label}: {middle}, with a 95% range of {ends}."]


def _rows(analysis: Analysis, member: Member) -> pd.DataFrame:
    periods = min(forecasts.ahead(analysis), MOST_ROWS)
    return words.forecast_rows(forecasts.series(analysis), member, periods)
