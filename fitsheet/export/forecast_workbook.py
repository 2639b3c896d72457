"""A forecast as a workbook: the periods ahead beside a chart that Excel owns, and the history."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from io import BytesIO

import numpy as np
from xlsxwriter.utility import xl_range

from fitsheet.analysis import Analysis, forecasts
from fitsheet.data.values import DAY_ZERO
from fitsheet.export import sheets
from fitsheet.export.sheets import Book, Sheet, Style, write_text
from fitsheet.forecast.calendar import DAY
from fitsheet.forecast.forecast import Member
from fitsheet.forecast.series import SeriesSet
from fitsheet.present.charts.base import FIT, TRAIN
from fitsheet.present.charts.forecasts import shown_history
from fitsheet.present.sentences import forecast_parts
from fitsheet.present.sentences import forecasts as words
from mlcore.types import Floats

HEADINGS, TOP = 2, 3  # rows
FIGURES = ("Forecast", "95% low", "95% high")
FIRST_DATE = 61  # 1 March 1900: Excel counts the days before it wrongly, or not at all
CHART_COLUMN, CHART_ROWS, TEXT_COLUMNS = 5, 19, 11
DATA = "History"


@dataclass(frozen=True)
class _Styles:
    title: Style
    heading: Style
    date: Style
    figure: Style
    total: Style
    sentence: Style


def forecast_workbook(analysis: Analysis) -> bytes:
    forecast, periods, file = forecasts.forecast(analysis), forecasts.ahead(analysis), BytesIO()
    source, members = forecast.source, forecast.running
    remarks = [note.text for note in forecasts.notes(analysis)]
    with sheets.new_book(file) as book:
        styles, names = _styles(book, source, members), ["Forecast"]
        if len(members) > 1:
            names = _sheet_names(members)
            summary = _sheet(book, "Forecast", words.headline(forecast, members, periods), styles)
            _write_summary(summary, source, members, names, periods, styles)
        own = [
            _sheet(book, name, words.headline(forecast, [member], periods), styles)
            for name, member in zip(names, members, strict=True)
        ]
        first = min(member.series.history.first for member in members)
        data = _sheet(book, DATA, "The history and the forecast, as the charts draw them", styles)
        _write_dates(data, source, first, source.start + periods - first, styles)
        for place, (sheet, member) in enumerate(zip(own, members, strict=True)):
            _write_ahead(sheet, source, member, periods, styles)
            _write_history(data, 1 + 4 * place, first, source, member, periods, styles)
            chart = _chart(book, 1 + 4 * place, first, source, member, periods, styles)
            sheet.insert_chart(
                HEADINGS, CHART_COLUMN, chart, {"description": "History and forecast"}
            )
            fared = words.track_record(source, forecasts.record(analysis, member))
            said = [*forecast_parts.in_parts(source, member), fared, *remarks]
            _write_sentences(sheet, said, styles)
    return file.getvalue()


def _styles(book: Book, source: SeriesSet, members: Sequence[Member]) -> _Styles:
    calendar, column = source.calendar, source.column
    dates = sheets.DATE_FORMAT if calendar.step % DAY == 0 else "yyyy-mm-dd hh:mm"
    if calendar.by_month:
        dates = "mmm yyyy" if calendar.step % 12 else "0"
    places = max(
        words.decimal_places(member.figures(source.start, 1), column) for member in members
    )
    sign = re.sub(r"(.)", r"\\\1", column.currency)
    figure = {"num_format": sign + sheets.decimals_format(places) + "%" * column.percent}
    looks = (
        sheets.TITLE | {"font_size": 13},
        sheets.HEADING | {"align": "right"},
        sheets.RULED | {"num_format": dates, "align": "right"},
        sheets.RULED | figure,
        figure | {"bold": True, "top": 1, "align": "right"},
        sheets.REMARK | {"text_wrap": True, "valign": "top"},
    )
    return _Styles(*map(book.add_format, looks))


def _sheet(book: Book, name: str, title: str, styles: _Styles) -> Sheet:
    sheet = book.add_worksheet(name)
    sheet.hide_gridlines(2)
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)
    sheet.set_row(0, 30)
    sheet.set_column(0, 0, 18)
    sheet.set_column(1, 3, 14)
    write_text(sheet, 0, 0, title, styles.title)
    return sheet


def _sheet_names(members: Sequence[Member]) -> list[str]:
    """Excel takes 31 characters, bars some, and ignores case. The number keeps them apart."""
    plain = (re.sub(r"[^\w ,.()&-]", "_", member.series.name) for member in members)
    return [f"{place} {name}"[:25].strip() for place, name in enumerate(plain, 1)]


def _write_dates(
    sheet: Sheet, source: SeriesSet, first: int, periods: int, styles: _Styles
) -> None:
    calendar = source.calendar
    write_text(sheet, HEADINGS, 0, calendar.noun.capitalize(), styles.heading)
    moments = calendar.moments(first + np.arange(periods))
    numbers = (moments - DAY_ZERO) / np.timedelta64(1, "D")
    if calendar.by_month and not calendar.step % 12:
        numbers = moments.astype("M8[Y]").astype(float) + 1970
    for row, number in enumerate(numbers.tolist()):
        if number < FIRST_DATE:
            write_text(sheet, TOP + row, 0, calendar.label(first + row), styles.date)
        else:
            sheet.write_number(TOP + row, 0, number, styles.date)


def _write_column(
    sheet: Sheet, row: int, column: int, heading: str, values: Floats, styles: _Styles
) -> None:
    write_text(sheet, HEADINGS, column, heading, styles.heading)
    for place, value in enumerate(values.tolist(), row):
        if math.isfinite(value):
            sheet.write_number(place, column, value, styles.figure)


def _write_ahead(
    sheet: Sheet, source: SeriesSet, member: Member, periods: int, styles: _Styles
) -> None:
    _write_dates(sheet, source, source.start, periods, styles)
    for column, values in enumerate(member.figures(source.start, periods), 1):
        _write_column(sheet, TOP, column, FIGURES[column - 1], values, styles)
    label, figures = words.summed(source, member, periods)
    row, function = TOP + periods, "SUM" if label == "Total" else "AVERAGE"
    write_text(sheet, row, 0, label, styles.total)
    sheet.write_formula(
        row, 1, f"={function}({xl_range(TOP, 1, row - 1, 1)})", styles.total, figures[0]
    )
    sheet.write_row(row, 2, figures[1:].tolist(), styles.total)


def _write_summary(
    sheet: Sheet,
    source: SeriesSet,
    members: Sequence[Member],
    names: list[str],
    periods: int,
    styles: _Styles,
) -> None:
    sums = [words.summed(source, member, periods) for member in members]
    write_text(sheet, HEADINGS, 0, ", ".join(source.by), styles.heading)
    for row, (member, name) in enumerate(zip(members, names, strict=True), TOP):
        write_text(sheet, row, 0, member.series.name, styles.date)
        sheet.write_url(row, 4, f"internal:'{name}'!A1", string="Chart")
    for column, heading in enumerate((sums[0][0], *FIGURES[1:]), 1):
        values = np.array([figures[column - 1] for _, figures in sums])
        _write_column(sheet, TOP, column, heading, values, styles)


def _write_history(
    sheet: Sheet,
    left: int,
    first: int,
    source: SeriesSet,
    member: Member,
    periods: int,
    styles: _Styles,
) -> None:
    history = member.series.history
    name = member.series.name if source.by else source.target
    _write_column(sheet, TOP + history.first - first, left, name, history.values, styles)
    for column, values in enumerate(member.figures(source.start, periods)):
        _write_column(
            sheet, TOP + source.start - first, left + 1 + column, FIGURES[column], values, styles
        )
    sheet.set_column(left, left + 3, 14)
    sheet.freeze_panes(TOP, 1)


def _chart(
    book: Book,
    left: int,
    first: int,
    source: SeriesSet,
    member: Member,
    periods: int,
    styles: _Styles,
) -> object:
    top = TOP + member.series.history.first - first + shown_history(member, periods).start
    bottom = TOP + source.start - first + periods - 1
    chart, ranged = (
        book.add_chart({"type": "line"}),
        {"color": FIT, "width": 1, "dash_type": "dash"},
    )
    lines = ({"color": TRAIN, "width": 1.75}, {"color": FIT, "width": 2.25}, ranged, ranged)
    for column, line in enumerate(lines, left):
        dot = {"type": "circle", "size": 5, "fill": {"color": FIT}, "border": {"none": True}}
        chart.add_series(
            {
                "name": [DATA, HEADINGS, column],
                "categories": [DATA, top, 0, bottom, 0],
                "values": [DATA, top, column, bottom, column],
                "line": line,
                "marker": dot if periods == 1 and column > left else {"type": "none"},
            }
        )
    every = max((bottom - top) // 8, 1)
    spacing = {"interval_unit": every, "interval_tick": every, "label_position": "low"}
    chart.set_x_axis({"text_axis": True, "num_format": styles.date.num_format} | spacing)
    grid = {"major_gridlines": {"visible": True, "line": {"color": "#E3E7EC"}}}
    chart.set_y_axis({"num_format": styles.figure.num_format, "line": {"none": True}} | grid)
    chart.set_legend({"position": "top"})
    chart.set_title({"none": True})
    chart.set_size({"width": 64 * (TEXT_COLUMNS + 1), "height": 20 * (CHART_ROWS - 1)})
    return chart


def _write_sentences(sheet: Sheet, sentences: Sequence[str], styles: _Styles) -> None:
    """Under the chart, each in cells merged to its length, so that the table's rows keep their height."""
    row = HEADINGS + CHART_ROWS
    for sentence in sentences:
        lines = 1 + len(sentence) // 115
        sheet.merge_range(
            row, CHART_COLUMN, row + lines - 1, CHART_COLUMN + TEXT_COLUMNS, "", styles.sentence
        )
        write_text(sheet, row, CHART_COLUMN, sentence, styles.sentence)
        row += lines
