"""Best fit for a series: the forecast, its parts, its record, and how the rows were taken."""

import pandas as pd
import streamlit as st

from fitsheet.analysis import Analysis, forecasts
from fitsheet.export.forecast_workbook import forecast_workbook
from fitsheet.forecast.forecast import Forecast, Member
from fitsheet.forecast.layout import possible_keys
from fitsheet.notes import Note
from fitsheet.present.charts import forecasts as drawn
from fitsheet.present.sentences import forecast_parts
from fitsheet.present.sentences import forecasts as words
from fitsheet.present.sentences.series_notes import ORDINARY
from fitsheet.ui import controls, guard, text
from fitsheet.ui.chart import charts
from fitsheet.ui.download import download
from fitsheet.ui.panels.results import small_table
from fitsheet.ui.session import session

STOPS = (
    *range(1, 15), 16, 18, 20, 21, 24, 26, 28, 30, 36, 48, 52, 60, 72, 90, 104, 120, 168, 180, 260,
    336, 365, 730,
)  # fmt: skip
HEIGHT = 290


def offer(analysis: Analysis) -> None:
    """For an ordinary table that could be forecast."""
    for note in forecasts.notes(analysis):
        label, key = note.answers[1].label, "forecast-instead"
        controls.button(
            label, lambda: session().choose(series=True), key=key, help=text.plain(note)
        )


def forecast_view(analysis: Analysis) -> None:
    shown = False
    with guard.section():
        forecasts.forecast(analysis)
        shown = True
    if not shown:
        _reading(analysis)
        return
    forecast, periods = forecasts.forecast(analysis), forecasts.ahead(analysis)
    source, member = forecast.source, _chosen(analysis, forecast)
    top = st.container()
    for note in forecasts.notes(analysis):
        if note.level == "question":
            _question(note)
    _toolbar(analysis, forecast, member, periods)
    chart, table = st.columns([5, 3])
    with chart:
        charts("forecast", drawn.forecast_chart, source, member, periods, height=HEIGHT)
    with table:
        _table(words.forecast_rows(source, member, periods), HEIGHT - 30)
        label, figures = words.summed(source, member, periods)
        middle, ends = words.with_range(figures, source.column)
        text.headline(f"{label} {middle}", f"95% range {ends}")
    text.bullets(forecast_parts.in_parts(source, member))
    for note in forecasts.notes(analysis):
        if note.level == "warning":
            text.warning(note)
    # The record takes several more fits, so the rest is on the page before it is worked out.
    with top, guard.section():
        place, said = st.empty(), words.headline(forecast, [member], periods)
        with place:
            text.headline(said, "Trying it from earlier dates…")
        fared = words.track_record(source, forecasts.record(analysis, member))
        with place:
            text.headline(said, fared)
    panels = {
        "Trend and season": _parts,
        "Earlier forecasts": _earlier,
        "How the rows were read": _read,
    }
    if len(forecast.running) > 1:
        panels = {"All series": _all_series} | panels
    controls.tabs("forecast-tabs", panels, analysis, member)


def _chosen(analysis: Analysis, forecast: Forecast) -> Member:
    by_name = {member.series.name: member for member in forecast.running}
    return by_name.get(analysis.plan.shown_series or "", forecast.running[0])


def _question(note: Note) -> None:
    with controls.toolbar():
        text.note(note.text)
        for answer in note.answers[1:]:
            key, change = f"series-{answer.option}-{answer.value}", {answer.option: answer.value}
            controls.button(answer.label, lambda c=change: session().choose(**c), key=key)


def _toolbar(analysis: Analysis, forecast: Forecast, member: Member, periods: int) -> None:
    source = forecast.source
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        if len(forecast.running) > 1:
            names = {each.series.name: each.series.name for each in forecast.running}
            label, show = text.plain(", ".join(source.by)), controls.setter("shown_series")
            controls.select(label, "shown_series", names, member.series.name, show, width=200)
        stops = [*(stop for stop in STOPS if stop <= forecast.reach), forecast.usual]
        controls.slide(
            "How far ahead", "ahead", stops, periods, controls.setter("ahead"), source.calendar.span
        )
        download(
            "Excel workbook",
            "fitsheet-forecast.xlsx",
            lambda: forecast_workbook(analysis),
            type="primary",
        )


def _table(rows: pd.DataFrame, height: int) -> None:
    small_table(rows, "The forecast", height=min(height, 30 * (len(rows) + 1) + 8), row_height=30)


def _all_series(analysis: Analysis, _: Member) -> None:
    forecast, periods = forecasts.forecast(analysis), forecasts.ahead(analysis)
    text.sentence(words.headline(forecast, forecast.running, periods))
    _table(words.series_rows(forecast, periods), 400)


def _parts(analysis: Analysis, member: Member) -> None:
    source, periods = forecasts.series(analysis), forecasts.ahead(analysis)
    charts("forecast-parts", drawn.part_charts, source, member, periods, height=240)


def _earlier(analysis: Analysis, member: Member) -> None:
    record = forecasts.record(analysis, member)
    text.sentence(words.earlier_forecasts(record))
    charts("forecast-trials", drawn.trials_chart, forecasts.series(analysis), member, record.trials)


def _read(analysis: Analysis, _: Member) -> None:
    text.bullets(note for note in forecasts.notes(analysis) if note.level == "info")
    used, removed = (
        [each.name for each in forecasts.series(analysis).drivers],
        analysis.plan.removed,
    )
    if options := [*used, *(name for name in removed if isinstance(name, str))]:

        def keep(names: list[str]) -> None:
            others = (item for item in removed if item not in options)
            session().choose(removed=(*others, *(name for name in options if name not in names)))

        st.multiselect("Other inputs", options, used, **controls.bound("drivers", used, keep))
    _reading(analysis)


def _reading(analysis: Analysis) -> None:
    """The choices that decide what the series is. They stand even where no forecast can be made."""
    layout, plan, table = forecasts.layout(analysis), analysis.plan, analysis.table
    assert layout
    with st.container(horizontal=True, vertical_alignment="bottom"):
        own = layout.calendar.noun.capitalize() if layout.calendar else "Automatic"
        periods = {None: own} | {name: name.capitalize() for name in forecasts.periods(analysis)}
        controls.select(
            "Forecast by", "period", periods, plan.period, controls.setter("period"), width=180
        )
        if layout.by or layout.calendar is None:
            taken = (analysis.target, *layout.clock.columns)
            keys = layout.by or possible_keys(
                table, [name for name in table.columns if name not in taken]
            )
            splits = {(): "One for all rows", layout.by: ", ".join(layout.by) or "One for all rows"}
            splits |= {(name,): name for name in keys}
            by = (
                ()
                if plan.separate is False
                else layout.by
                if plan.series_by is None
                else plan.series_by
            )
            controls.select(
                "A forecast for each",
                "series_by",
                splits,
                by,
                lambda chosen: session().choose(series_by=chosen or None, separate=bool(chosen)),
                width=220,
            )
        if layout.calendar is None or plan.period or plan.separate is False:
            ways = {None: "Automatic", "add": "Added up", "average": "Averaged"}
            controls.select(
                "Rows are", "combine", ways, plan.combine, controls.setter("combine"), width=180
            )
        controls.choice_button(ORDINARY.label, "not-a-series", series=False)
