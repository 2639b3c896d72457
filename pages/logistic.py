"""Predict a class, and choose how sure the model must be before it says yes."""

import streamlit as st

from fitsheet.ui import controls
from fitsheet.ui.page import page
from fitsheet.ui.panels import fit, guidance, learning, pins, results

with page("logistic") as desk:
    st.title("Logistic regression", anchor=False)
    guidance.require_target(desk, "logistic")
    run = desk.run("logistic")
    fit.headline(desk, run)
    guidance.warnings(desk, run)
    with controls.toolbar():
        fit.threshold_slider(desk)
        fit.degree_slider(desk, run)
        fit.penalty_slider(run)
        fit.axes_menu(desk)
        fit.descent_menu(desk)
        pins.pin_button(desk, run)
    fit.watch(desk, run)
    fit.scores(desk, run)
    controls.tabs(
        "logistic-tabs",
        {
            "Right and wrong": results.decisions,
            "What matters": results.what_matters,
            "Coefficients": results.coefficients,
            "How training works": learning.how_it_trains,
            "Why log loss": learning.why_log_loss,
            "The maths": learning.the_maths,
        },
        desk,
        run,
    )
    results.rows_used(desk, run)
