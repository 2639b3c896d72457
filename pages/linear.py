"""Predict a number with a straight line, and watch descent find it."""

import streamlit as st

from fitsheet.ui import controls
from fitsheet.ui.page import page
from fitsheet.ui.panels import fit, guidance, learning, pins, results

with page("linear") as desk:
    st.title("Linear regression", anchor=False)
    guidance.require_target(desk, "linear")
    run = desk.run("linear")
    fit.headline(desk, run)
    guidance.warnings(desk, run)
    with controls.toolbar():
        fit.penalty_slider(run)
        fit.axes_menu(desk)
        fit.descent_menu(desk)
        pins.pin_button(desk, run)
    fit.watch(desk, run)
    fit.scores(desk, run)
    controls.tabs(
        "linear-tabs",
        {
            "What matters": results.what_matters,
            "Where it misses": results.misses,
            "Coefficients": results.coefficients,
            "How training works": learning.how_it_trains,
            "The maths": learning.the_maths,
        },
        desk,
        run,
    )
    results.rows_used(desk, run)
