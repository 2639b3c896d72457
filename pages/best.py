"""The answer: how well the target can be predicted, and what matters."""

import streamlit as st

from fitsheet.ui import controls
from fitsheet.ui.page import page
from fitsheet.ui.panels import best, pins

with page("best") as analysis:
    with controls.toolbar():
        st.title("Best fit", anchor=False)
        pins.use_button(None, "Predict")
    best.answer(analysis.but(in_use=None, model_file=None))
