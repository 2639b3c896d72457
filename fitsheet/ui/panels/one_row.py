"""One prediction and its reasons: a form, the steps from the typical row, a curve and similar rows."""

import math
from collections.abc import Callable
from datetime import date, timedelta

import pandas as pd
import streamlit as st

from fitsheet.analysis import Analysis, one_row
from fitsheet.analysis.in_use import InUse
from fitsheet.analysis.one_row import Cell, OneRow
from fitsheet.data.values import BLANK
from fitsheet.errors import UserError
from fitsheet.model.model import Model
from fitsheet.model.terms.timeline import timeline_in
from fitsheet.present.charts.base import Chart
from fitsheet.present.charts.predictions import profile_chart, waterfall
from fitsheet.present.sentences import predictions as words
from fitsheet.tables import DAY_ZERO
from fitsheet.ui import controls, guard, text
from fitsheet.ui.chart import charts
from fitsheet.ui.session import session
from fitsheet.words import quoted, shortened

FIELDS_SHOWN, SIMILAR_COLUMNS = 5, 8
FIRST_DAY = DAY_ZERO.item().date()


def type_values(analysis: Analysis, use: InUse) -> None:
    row, names = one_row.current(analysis), one_row.leading_columns(analysis)
    shown = names if len(names) <= FIELDS_SHOWN + 1 else names[:FIELDS_SHOWN]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        for name in shown:
            with st.container(width=150 if len(shown) > 3 else 220):
                _field(row, name)
        if others := names[len(shown) :]:
            more = st.popover(f"{len(others):,} more", key="more-inputs", on_change="rerun")
            if more.open:
                with more, st.container(width=640), st.grid(min_column_width=190):
                    for name in others:
                        _field(row, name)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        with st.container(key="ready", gap=None):
            text.headline(
                *words.prediction_words(use.model, row.predicted, row.outside),
                large=not row.outside,
            )
            text.note(f"{row.predicted['note']} {_origin(analysis, row)}".strip())
        _starting_point(analysis, use, row)
    guard.show_trouble("picked_row")
    watched = analysis.plan.watched if analysis.plan.watched in names else names[0]
    why(analysis, use, row, watched, "typed")


def why(analysis: Analysis, use: InUse, row: OneRow, watched: str, key: str) -> None:
    charts(f"why-{key}", _reasons, analysis, row, watched, height=250)
    if use.run:
        similar, columns = one_row.similar_rows(analysis, row), analysis.table.columns
        cells = {
            name: [words.cell_text(cell, columns[name]) for cell in similar[name]]
            for name in similar.columns[:SIMILAR_COLUMNS]
        }
        labels = {name: columns[name].label for name in cells if columns[name].label}
        st.subheader("The most similar known rows", anchor=False)
        st.dataframe(
            pd.DataFrame(cells, similar.index).rename_axis("Row "),
            column_config=labels,
            alt="The known rows that are most like this one, with their real results",
        )


def _reasons(analysis: Analysis, row: OneRow, watched: str) -> list[Chart]:
    model, parts = row.model, row.parts()
    curve = profile_chart(model, row.along(watched), one_row.known_points(analysis))
    if len(model.columns) == 1 or not parts[1:].any():
        return [curve]
    title = "Why this prediction?"
    if model.target.classes:
        called = words.cell_text(row.predicted["prediction"], model.target.column)
        title = f"Why this chance of {quoted(model.positive or called)}?"
    steps = waterfall(
        words.step_names(model, row.cells), parts, *words.step_writers(model, parts), title
    )
    return [steps, curve]


def _origin(analysis: Analysis, row: OneRow) -> str:
    plan, name = analysis.plan, row.model.target.name
    if (position := one_row.picked_position(analysis)) is None:
        hint = "These are typical values. Change one, or start from a row, to see the reasons."
        return hint * (row.is_typical and len(row.cells) > 1)
    real = one_row.known_result(analysis, position)
    if real is None:
        return f"Row {plan.picked_row} has no {quoted(name)} yet."
    return (
        f"Row {plan.picked_row} really has {words.cell_text(real, analysis.table.columns[name])}."
    )


def _starting_point(analysis: Analysis, use: InUse, row: OneRow) -> None:
    index, picked = analysis.table.frame.index, analysis.plan.picked_row

    def pick(number: int | None) -> None:
        if number is not None and number not in index:
            raise UserError(
                f"The table has no row {number}. Type a row number from {index[0]} to {index[-1]}."
            )
        session().choose(picked_row=number, typed={})

    if use.run:
        tie = controls.bound("picked_row", picked, pick, "picked_row")
        hint = f"{index[0]} to {index[-1]}"
        st.number_input("Start from row", value=picked, step=1, placeholder=hint, width=150, **tie)
    if not row.is_typical:
        controls.choice_button("Back to typical", "typical", picked_row=None, typed={})


def _field(row: OneRow, name: str) -> None:
    column, cell, key = row.model.columns[name], row.cells[name], f"value {name}"

    def changed(value: Cell) -> None:
        session().choose(typed=session().analysis.plan.typed | {name: value}, watched=name)

    label = text.plain(shortened(column.label or name, 40))
    label += " (%)" if column.percent else " (hours)" * column.is_clock
    if choices := _choices(row.model, name):
        own = {cell: words.cell_text(cell, column)} if cell not in choices else {}
        controls.select(label, key, choices | own, cell, changed)
        return
    assert not isinstance(cell, str)
    if column.kind == "date":
        timeline = timeline_in(row.model.design.terms)
        draw = _moment_field if timeline and timeline.needs_time_of_day else _date_field
        draw(label, key, cell, changed)
        return
    factor = 100 if column.percent else 1
    value = None if cell is None else float(f"{cell * factor:.12g}")
    tie = controls.bound(
        key, value, lambda typed: changed(None if typed is None else typed / factor)
    )
    step = _step(row, name) * factor
    st.number_input(label, -1e100, 1e100, value, step, "%.10g", placeholder="blank", **tie)


def _choices(model: Model, name: str) -> dict[Cell, str]:
    column = model.columns[name]
    if column.scale:
        return {float(place): point for place, point in enumerate(column.scale, column.scale_start)}
    levels = next((each.levels for each in model.design.categories if each.source == name), ())
    return {None if level == BLANK else level: level for level in levels}


def _step(row: OneRow, name: str) -> float:
    """A round step that moves the answer visibly: a fiftieth to a fifth of the column's range."""
    low, high = row.along(name).explored_range
    step = 10.0 ** math.floor(math.log10((high - low) / 5 or 1))
    is_whole = all(float(end).is_integer() for end in (low, high, row.model.typical[name]))
    return max(step, 1.0) if is_whole else step


def _moment_field(
    label: str, key: str, days: float | None, changed: Callable[[Cell], None]
) -> None:
    zero, day = DAY_ZERO.item(), timedelta(1)
    moment = None if days is None else zero + timedelta(minutes=round(days * 24 * 60))
    tie = controls.bound(
        key, moment, lambda typed: changed((typed - zero) / day if typed else None)
    )
    st.datetime_input(label, moment, format="YYYY-MM-DD", **tie)


def _date_field(label: str, key: str, days: float | None, changed: Callable[[Cell], None]) -> None:
    day = None if days is None else FIRST_DAY + timedelta(math.floor(days))
    tie = controls.bound(key, day, lambda d: changed(float((d - FIRST_DAY).days) if d else None))
    ends = min(date(1700, 1, 1), day or date.max), max(date(2200, 1, 1), day or date.min)
    st.date_input(label, day, *ends, format="YYYY-MM-DD", **tie)
