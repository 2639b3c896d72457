"""Use the model: on one row, on a file, backwards, or away from Fitsheet."""

import streamlit as st

from fitsheet.ui import controls
from fitsheet.ui.page import page
from fitsheet.ui.panels import downloads, notices, predicting

with page("predict") as analysis:
    with controls.toolbar():
        st.title("Predict", anchor=False)
        if analysis.plan.model_file is None:
            downloads.report_button(analysis)
        predicting.load_saved()
    use = predicting.model_in_use(analysis)
    if use.run:
        notices.warnings(analysis, use.run, offer_penalty=False)
    predicting.uses(analysis, use)
