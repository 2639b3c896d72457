"""Goal seek: which value of one input gives a wanted result, for one reading or a pasted list."""

import numpy as np
import pandas as pd
import streamlit as st

from fitsheet.analysis import Analysis, one_row
from fitsheet.analysis import goal_seek as seeking
from fitsheet.analysis.in_use import InUse
from fitsheet.errors import UserError
from fitsheet.export.table_files import to_xlsx
from fitsheet.model.solve import as_frame
from fitsheet.present.charts.base import Chart
from fitsheet.present.charts.predictions import profile_chart
from fitsheet.present.sentences import predictions as words
from fitsheet.ui import controls, text
from fitsheet.ui.chart import charts
from fitsheet.ui.download import download
from fitsheet.words import count, quoted, shortened

HEADINGS = ("95% low", "95% high", "note")


def goal_seek(analysis: Analysis, use: InUse) -> None:
    model, plan, name = use.model, analysis.plan, seeking.sought_column(analysis)
    form, result = st.columns([1, 3], gap="medium")
    with form:
        if len(names := seeking.solvable(analysis)) > 1:
            labels = {each: model.columns[each].label or each for each in names}
            controls.select("Find the value of", "sought", labels, name, controls.setter("sought"))
        lead = "That" if names[1:] else f"Find the {shortened(name, 40)} that"
        st.text_area(
            text.plain(f"{lead} gives this {shortened(_goal(use), 40)}"),
            plan.wanted,
            height=120,
            placeholder="Type a number, or paste a column of them",
            **controls.bound("wanted", plan.wanted, controls.setter("wanted")),
        )
        st.button("Find it", type="primary")  # leaving the box is what sends it
        if len(model.columns) > 1:
            row = one_row.current(analysis)
            text.note(
                "The other inputs are "
                + ("typical. Change them" if row.is_typical else "as")
                + " under “Type values”."
            )
    with result:
        try:
            count_of_answers = _answers(analysis, use, name) if plan.wanted.strip() else 0
        except UserError as trouble:
            text.error(trouble)
            count_of_answers = 0
        charts("goal", _curve, analysis, bool(count_of_answers), height=300)


def _goal(use: InUse) -> str:
    target = use.model.target
    return f"chance of {target.positive}" if target.classes else target.name


def _answers(analysis: Analysis, use: InUse, name: str) -> int:
    entries, wanted, found, notes = seeking.sought(analysis)
    column = use.model.columns[name]
    if len(entries) == 1:
        answers = [float(found.values[0]), *found.others[0]]
        outside = not found.is_known[0] and not np.isnan(answers[0])
        said = words.sought_words(
            column.label or name, column, answers, found.low[0], found.high[0], outside
        )
        text.headline(*said, large=not outside and not np.isnan(answers[0]))
        text.note(notes[0].removeprefix("No value gives this. "))
        return 1
    with controls.toolbar():
        with st.container(key="ready"):
            answered = np.isfinite(found.values).sum()
            text.headline(
                f"Found {quoted(name)} for {answered:,} of {count(len(entries), 'result')}.",
                words.noted(notes),
            )
        headings = [_goal(use), name, *HEADINGS]
        figures = as_frame(found, column, notes)
        figures.insert(
            0,
            "wanted",
            [e if np.isnan(w) else w for e, w in zip(entries, wanted.tolist(), strict=True)],
        )
        shares = [_goal(use)] * (bool(use.model.target.classes) or use.model.target.column.percent)
        shares += headings[1:4] * column.percent
        download(
            "Download for Excel",
            "Goal seek.xlsx",
            lambda: to_xlsx(figures.set_axis(headings, axis=1), shares),
        )
    rows = zip(entries, found.values, found.low, found.high, notes, strict=True)
    cells = [
        [entry, *words.sought_texts(x, low, high, column), note]
        for entry, x, low, high, note in rows
    ]
    st.dataframe(
        pd.DataFrame(cells, columns=list("abcde")),
        hide_index=True,
        height=215 if len(cells) > 5 else "auto",
        column_config=dict(zip("abcde", headings, strict=True)),
        alt="The value that gives each result",
    )
    return len(entries)


def _curve(analysis: Analysis, with_answers: bool) -> Chart:
    row, goals = one_row.current(analysis), (np.zeros(0), np.zeros(0))
    if with_answers:
        _, wanted, found, _ = seeking.sought(analysis)
        pairs = [
            (x, y)
            for first, more, y in zip(found.values, found.others, wanted, strict=True)
            for x in (first, *more)
        ]
        goals = tuple(np.array(pairs).T)
    profile = row.along(seeking.sought_column(analysis))
    return profile_chart(row.model, profile, one_row.known_points(analysis), goals)
