"""The answer: how well the target can be predicted, and what matters."""

import streamlit as st

from fitsheet.ui import controls
from fitsheet.ui.page import page
from fitsheet.ui.panels import best, downloads, forecast, pins

with page("best") as analysis:
    recommended = analysis.but(in_use=None, model_file=None)
    with controls.toolbar():
        st.title("Best fit", anchor=False)
        if not recommended.is_series:
            forecast.offer(recommended)
        pins.use_button(None, "Predict")
        downloads.report_button(recommended)
    if recommended.is_series:
        forecast.forecast_view(recommended)
    else:
        best.answer(recommended)
