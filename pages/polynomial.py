"""Predict a number with a curve, beside the straight line that it must beat."""

import streamlit as st

from fitsheet.ui import controls
from fitsheet.ui.page import page
from fitsheet.ui.panels import fit, guidance, learning, pins, results

with page("polynomial") as desk:
    st.title("Polynomial regression", anchor=False)
    guidance.require_target(desk, "polynomial")
    run = desk.run("polynomial")
    straight = desk.exact(1, run.model.spec.lam) if run.model.spec.degree > 1 else None
    fit.headline(desk, run, straight)
    guidance.warnings(desk, run)
    with controls.toolbar():
        fit.degree_slider(desk, run)
        fit.penalty_slider(run)
        fit.axes_menu(desk)
        fit.descent_menu(desk)
        pins.pin_button(desk, run)
    fit.watch(desk, run, straight)
    fit.scores(desk, run)
    controls.tabs(
        "polynomial-tabs",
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
