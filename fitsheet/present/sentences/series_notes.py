"""How a table was taken as a series: each guess, with the answers that overrule it.

An answer's option is a field of the plan.
"""

from collections.abc import Iterator

import numpy as np

from fitsheet.forecast.forecast import Forecast
from fitsheet.forecast.layout import Layout
from fitsheet.forecast.series import SeriesSet
from fitsheet.notes import Answer, Note
from fitsheet.words import count, listed, named, quoted

KIND = "series"
ORDINARY = Answer("Predict each row from the other columns", "series", False)


def offer_note(target: str, layout: Layout) -> Note:
    """For a table that is taken as an ordinary one, but could be forecast."""
    dated = named(layout.clock.columns)
    how = "by period" if layout.calendar is None else f"by {layout.calendar.noun}"
    answers = (Answer("Keep it so", "series", False), Answer("Forecast it instead", "series", True))
    text = (
        f"Each row is predicted from its other columns. {quoted(target)} could also be forecast "
        f"{how}, from {dated}."
    )
    return Note(text, "question", answers, kind=KIND)


def series_notes(forecast: Forecast, layout: Layout, unused: list[str]) -> list[Note]:
    source = forecast.source
    questions = (_rows_question(source, layout), _last_period_question(source))
    return [
        *filter(None, questions),
        *(Note(text, "warning", kind=KIND) for text in _warnings(forecast)),
        *(Note(text, kind=KIND) for text in _remarks(forecast, unused)),
    ]


def _rows_question(source: SeriesSet, layout: Layout) -> Note | None:
    noun, target = source.calendar.noun, quoted(source.target)
    if layout.calendar is None:
        add, average = (
            Answer("Add them up", "combine", "add"),
            Answer("Average them", "combine", "average"),
        )
        if source.combine == "add":
            text = f"The rows are taken as transactions, and {target} is added up by {noun}."
            return Note(text, "question", (add, average, ORDINARY), kind=KIND)
        text = f"The rows are taken as readings, and {target} is averaged by {noun}."
        return Note(text, "question", (average, add, ORDINARY), kind=KIND)
    if not layout.by:
        return None
    apart = Answer("Forecast each", "separate", True)
    joined = "added up" if source.adds_up is not False else "averaged"
    together = Answer(
        "Forecast the total" if joined == "added up" else "Forecast the average", "separate", False
    )
    if source.by:
        text = f"Several rows share a date, so each {named(source.by)} has its own forecast."
        return Note(text, "question", (apart, together, ORDINARY), kind=KIND)
    text = f"Several rows share a date, one for each {named(layout.by)}. They are {joined}."
    return Note(text, "question", (together, apart, ORDINARY), kind=KIND)


def _last_period_question(source: SeriesSet) -> Note | None:
    if source.doubtful is None:
        return None
    answers = (
        Answer("Leave it out", "keep_last_period", False),
        Answer("It is complete: use it", "keep_last_period", True),
    )
    said = f"{source.calendar.label(source.doubtful)} looks part-finished"
    if source.doubtful in source.unfinished:
        return Note(f"{said}, so it is left out.", "question", answers, kind=KIND)
    return Note(f"{said}, but is used as it stands.", "question", answers[::-1], kind=KIND)


def _warnings(forecast: Forecast) -> Iterator[str]:
    source, running = forecast.source, forecast.running
    if source.asked not in (None, noun := source.calendar.noun):
        yield f"The rows cannot be gathered by {source.asked}, so the forecast is by {noun}."
    if source.too_short:
        yield f"Too short to forecast: {named(source.too_short)}."
    if stopped := [each.series.name for each in forecast.members if each not in running]:
        yield f"No forecast is given where the rows stopped some time ago: {named(stopped)}."
    if source.undated:
        yield f"Left out, for want of a date or a series: {count(source.undated, 'row')}."
    if source.strays:
        rows = listed(f"row {label}" for label in source.strays)
        yield f"Left out, as the date is far from the others: {rows}. Check it for a mistyped year."
    if source.repeated:
        yield (
            f"{count(source.repeated, 'row')} fell in the same {noun} as another, "
            "and the two were averaged."
        )


def _remarks(forecast: Forecast, unused: list[str]) -> Iterator[str]:
    source, calendar = forecast.source, forecast.source.calendar
    first, end = min(s.history.first for s in source.members), max(s.end for s in source.members)
    yield (
        f"The history is {calendar.span(end - first)}, from {calendar.label(first)} to "
        f"{calendar.label(end - 1)}, dated by {named(source.clock.columns)}. The latest count most."
    )
    if source.clock.first_month > 1:
        yield "Each numbered year is taken to start partway through that year, as a financial year does."
    if partial := [calendar.label(at) for at in source.unfinished if at != source.doubtful]:
        yield f"The rows cover only part of {listed(partial)}, which is left out of the history."
    if gaps := sum(int(np.isnan(series.history.values).sum()) for series in source.members):
        yield f"With no figure, and taken as unknown and not as zero: {calendar.span(gaps)}."
    odd = {int(m.series.history.first + at) for m in forecast.members for at in m.outlook.one_offs}
    if odd:
        labels = listed(map(calendar.label, sorted(odd, reverse=True)))
        yield f"Taken as one-offs, which do not move the forecast: {labels}."
    if source.drivers:
        yield (
            f"The future rows give {named(each.name for each in source.drivers)} for "
            f"{calendar.span(source.planned)}. After that, each is held at a usual recent value."
        )
    if unused and source.combine is None:
        yield (
            f"Not used: {named(unused)}. To forecast with a column, add rows for future dates with "
            f"it filled in and {quoted(source.target)} blank."
        )
