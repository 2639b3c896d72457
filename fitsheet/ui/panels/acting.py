"""Whom to act on: what the likeliest rows hold, what acting earns, and the list itself."""

import numpy as np
import pandas as pd
import streamlit as st

from fitsheet.analysis import Analysis, acting
from fitsheet.analysis.in_use import InUse
from fitsheet.export.own_sheet import OwnSheet, own_sheet
from fitsheet.model.model import Model
from fitsheet.present.charts.gains import gains_charts
from fitsheet.present.sentences import predictions as words
from fitsheet.tables import Table
from fitsheet.ui import controls, text
from fitsheet.ui.chart import charts
from fitsheet.ui.panels import many_rows
from fitsheet.ui.session import session
from fitsheet.words import quoted


def whom_to_act_on(analysis: Analysis, use: InUse) -> None:
    model, stakes = use.model, acting.stakes(analysis.plan)
    positive = model.target.classes[1]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        said = st.container(key="ready")
        _stake("Cost of acting on a row", "action_cost", analysis.plan.action_cost)
        _stake(f"Gain from a {quoted(positive)}", "hit_gain", analysis.plan.hit_gain)
        if stakes:
            cleared = acting.staking(analysis.plan, action_cost=None, hit_gain=None)
            controls.button("Clear", lambda: session().choose(**cleared), type="tertiary")
    if use.run:
        gains = acting.gains(analysis)
        with said:
            text.headline(*words.acting_words(gains, positive, model.threshold, stakes))
        charts("gains", gains_charts, gains, positive, model.threshold, stakes, height=230)
    st.subheader("The list, likeliest first", anchor=False)
    if (table := many_rows.awaiting(analysis, use)) is not None:
        _ranked(analysis, use, table, *many_rows.sheet_of(analysis, model, table))
    elif use.run and session().new_rows is None:
        text.note(
            "Until you upload the rows to act on, these are your known rows, each with its chance "
            "from a model that had not seen it."
        )
        _ranked(analysis, use, analysis.table, *analysis.recall(_known_rows, analysis, model))
    many_rows.new_file(model, "Upload the rows to act on, with the same column names")


def _stake(label: str, field: str, value: float | None) -> None:
    def changed(typed: float | None) -> None:
        session().choose(**acting.staking(session().analysis.plan, **{field: typed}))

    tie = controls.bound(field, value, changed)
    st.number_input(text.plain(label), 0.0, 1e12, value, 1.0, "%.10g", width=165, **tie)


def _known_rows(analysis: Analysis, model: Model) -> tuple[OwnSheet, pd.DataFrame]:
    predicted = acting.unseen_predictions(analysis)
    return own_sheet(model, analysis.table, predicted), predicted


def _ranked(
    analysis: Analysis, use: InUse, table: Table, sheet: OwnSheet, predicted: pd.DataFrame
) -> None:
    chances = predicted["probability"].to_numpy()
    order = np.argsort(-chances, kind="stable")
    worth_it = int(np.count_nonzero(chances >= use.model.threshold))
    usual = worth_it if acting.stakes(analysis.plan) else len(order) // 5
    top = min(analysis.plan.top or max(usual, 1), len(order))
    positions = table.frame.index.get_indexer(predicted.index)[order[:top]]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        tie = controls.bound("top", top, controls.setter("top"))
        st.number_input("How many?", 1, len(order), top, width=140, **tie)
        many_rows.sheet_downloads(
            analysis, table, lambda: sheet.only(sheet.sheet.rows[positions]), "ranked"
        )
    text.sentence(words.top_words(chances[order], top, use.model.target.classes[1]))
    many_rows.show_rows(analysis, use, sheet, positions, "ranked", "hit" not in predicted)
