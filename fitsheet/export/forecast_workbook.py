"""A forecast as a workbook: the periods ahead beside a chart that Excel owns, and the history."""

import math
import re
from collections.abc import Sequence
from io import BytesIO

import numpy as np
from xlsxwriter.utility import xl_range

from fitsheet.analysis import Analysis, forecasts
from fitsheet.data.values import to_days
from fitsheet.export import sheets
from fitsheet.export.sheets import Book, Sheet, write_text
from fitsheet.export.target_format import Style, in_hours
from fitsheet.forecast.calendar import DAY
from fitsheet.forecast.forecast import Forecast, Member
from fitsheet.present.charts.base import FIT, TRAIN
from fitsheet.present.charts.forecasts import shown_history
from fitsheet.present.sentences import forecast_parts
from fitsheet.present.sentences import forecasts as words
from fitsheet.tables import FIRST_SAFE_DAY
from mlcore.types import Floats

HEADINGS, TOP = 2, 3  # rows
FIGURES = ("Forecast", "95% low", "95% high")
CHART_COLUMN, CHART_ROWS, TEXT_COLUMNS = 5, 19, 11
DATA = "History"


def forecast_workbook(analysis: Analysis) -> bytes:
    forecast, periods, file = forecasts.forecast(analysis), forecasts.ahead(analysis), BytesIO()
    source, members = forecast.source, forecast.running
    remarks = [note.text for note in forecasts.notes(analysis)]
    with sheets.new_book(file) as book:
        writer, names = _Writer(book, forecast, periods), ["Forecast"]
        if len(members) > 1:
            names = _sheet_names(members)
            writer.summary(names)
        own = [writer.ahead(name, member) for name, member in zip(names, members, strict=True)]
        data = writer.sheet(DATA, "The history and the forecast, as the charts draw them")
        writer.dates(data, writer.first)
        data.freeze_panes(TOP, 1)
        for place, (sheet, member) in enumerate(zip(own, members, strict=True)):
            writer.history(data, 1 + 4 * place, member)
            writer.chart(sheet, 1 + 4 * place, member)
            fared = words.track_record(source, forecasts.record(analysis, member))
            writer.sentences(sheet, [*forecast_parts.in_parts(source, member), fared, *remarks])
    return file.getvalue()


def _sheet_names(members: Sequence[Member]) -> list[str]:
    """Excel takes 31 characters, bars some, and ignores case. The number keeps them apart."""
    plain = (re.sub(r"[^\w ,.()&-]", "_", member.series.name) for member in members)
    return [f"{place} {name}"[:25].strip() for place, name in enumerate(plain, 1)]


class _Writer:
    def __init__(self, book: Book, forecast: Forecast, periods: int) -> None:
        self.book, self.forecast, self.periods = book, forecast, periods
        self.source, self.members = forecast.source, forecast.running
        self.first = min(member.series.history.first for member in self.members)
        calendar, column = self.source.calendar, self.source.column
        dates = sheets.DATE_FORMAT if calendar.step % DAY == 0 else "yyyy-mm-dd hh:mm"
        if calendar.by_month:
            dates = "mmm yyyy" if calendar.step % 12 else "0"
        upcoming = (member.figures(self.source.start, 1) for member in self.members)
        places = max(words.decimal_places(figures, column) for figures in upcoming)
        figure = {"num_format": Style(in_hours(column), places).code}
        self.title = book.add_format(sheets.TITLE | {"font_size": 13})
        self.heading = book.add_format(sheets.HEADING | {"align": "right"})
        self.date = book.add_format(sheets.RULED | {"num_format": dates, "align": "right"})
        self.figure = book.add_format(sheets.RULED | figure)
        self.total = book.add_format(figure | {"bold": True, "top": 1, "align": "right"})
        self.sentence = book.add_format(sheets.REMARK | {"text_wrap": True, "valign": "top"})

    def sheet(self, name: str, title: str) -> Sheet:
        sheet = sheets.new_sheet(self.book, name, title, self.title)
        sheet.set_column(0, 0, 18)
        sheet.set_column(1, 3, 14)
        return sheet

    def dates(self, sheet: Sheet, first: int) -> None:
        """From this period to the last that is forecast."""
        calendar = self.source.calendar
        write_text(sheet, HEADINGS, 0, calendar.noun.capitalize(), self.heading)
        moments = calendar.moments(np.arange(first, self.source.start + self.periods))
        numbers = to_days(moments)
        if calendar.by_month and not calendar.step % 12:
            numbers = moments.astype("M8[Y]").astype(float) + 1970
        for row, number in enumerate(numbers.tolist()):
            if number < FIRST_SAFE_DAY:
                write_text(sheet, TOP + row, 0, calendar.label(first + row), self.date)
            else:
                sheet.write_number(TOP + row, 0, number, self.date)

    def _columns(
        self, sheet: Sheet, top: int, left: int, headings: Sequence[str], columns: Floats
    ) -> None:
        for column, (heading, values) in enumerate(zip(headings, columns, strict=True), left):
            write_text(sheet, HEADINGS, column, heading, self.heading)
            for row, value in enumerate(values.tolist(), top):
                if math.isfinite(value):
                    sheet.write_number(row, column, value, self.figure)

    def summary(self, names: Sequence[str]) -> None:
        sheet = self.sheet("Forecast", words.headline(self.forecast, self.members, self.periods))
        sums = [words.summed(self.source, member, self.periods) for member in self.members]
        write_text(sheet, HEADINGS, 0, ", ".join(self.source.by), self.heading)
        for row, (member, name) in enumerate(zip(self.members, names, strict=True), TOP):
            write_text(sheet, row, 0, member.series.name, self.date)
            sheet.write_url(row, 4, f"internal:'{name}'!A1", string="Chart")
        labels, figures = zip(*sums, strict=True)
        self._columns(sheet, TOP, 1, (labels[0], *FIGURES[1:]), np.transpose(figures))

    def ahead(self, name: str, member: Member) -> Sheet:
        source, periods = self.source, self.periods
        sheet = self.sheet(name, words.headline(self.forecast, [member], periods))
        self.dates(sheet, source.start)
        self._columns(sheet, TOP, 1, FIGURES, member.figures(source.start, periods))
        label, figures = words.summed(source, member, periods)
        row, function = TOP + periods, "SUM" if label == "Total" else "AVERAGE"
        write_text(sheet, row, 0, label, self.total)
        formula = f"={function}({xl_range(TOP, 1, row - 1, 1)})"
        sheet.write_formula(row, 1, formula, self.total, figures[0])
        sheet.write_row(row, 2, figures[1:].tolist(), self.total)
        return sheet

    def history(self, sheet: Sheet, left: int, member: Member) -> None:
        source, history = self.source, member.series.history
        name = member.series.name if source.by else source.target
        self._columns(sheet, TOP + history.first - self.first, left, [name], history.values[None])
        figures = member.figures(source.start, self.periods)
        self._columns(sheet, TOP + source.start - self.first, left + 1, FIGURES, figures)
        sheet.set_column(left, left + 3, 14)

    def chart(self, sheet: Sheet, left: int, member: Member) -> None:
        """Of the four columns from `left` on the history's sheet."""
        shown = member.series.history.first + shown_history(member, self.periods).start
        top, bottom = (
            TOP + at - self.first for at in (shown, self.source.start + self.periods - 1)
        )
        chart = self.book.add_chart({"type": "line"})
        ranged = {"color": FIT, "width": 1, "dash_type": "dash"}
        lines = ({"color": TRAIN, "width": 1.75}, {"color": FIT, "width": 2.25}, ranged, ranged)
        dot = {"type": "circle", "size": 5, "fill": {"color": FIT}, "border": {"none": True}}
        for column, line in enumerate(lines, left):
            chart.add_series(
                {
                    "name": [DATA, HEADINGS, column],
                    "categories": [DATA, top, 0, bottom, 0],
                    "values": [DATA, top, column, bottom, column],
                    "line": line,
                    "marker": dot if self.periods == 1 and column > left else {"type": "none"},
                }
            )
        every = max((bottom - top) // 8, 1)
        spacing = {"interval_unit": every, "interval_tick": every, "label_position": "low"}
        chart.set_x_axis({"text_axis": True, "num_format": self.date.num_format} | spacing)
        grid = {"major_gridlines": {"visible": True, "line": {"color": "#E3E7EC"}}}
        chart.set_y_axis({"num_format": self.figure.num_format, "line": {"none": True}} | grid)
        chart.set_legend({"position": "top"})
        chart.set_title({"none": True})
        chart.set_size({"width": 64 * (TEXT_COLUMNS + 1), "height": 20 * (CHART_ROWS - 1)})
        sheet.insert_chart(HEADINGS, CHART_COLUMN, chart, {"description": "History and forecast"})

    def sentences(self, sheet: Sheet, sentences: Sequence[str]) -> None:
        """Under the chart, in cells merged to their length, so that the rows keep their height."""
        row, right = HEADINGS + CHART_ROWS, CHART_COLUMN + TEXT_COLUMNS
        for sentence in sentences:
            lines = 1 + len(sentence) // 115
            sheet.merge_range(row, CHART_COLUMN, row + lines - 1, right, "", self.sentence)
            write_text(sheet, row, CHART_COLUMN, sentence, self.sentence)
            row += lines
