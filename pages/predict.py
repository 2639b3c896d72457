"""Use the model: on typed values, on a file, or away from Fitsheet."""

import streamlit as st

from fitsheet.ui import controls
from fitsheet.ui.page import page
from fitsheet.ui.panels import downloads, guidance, predicting

with page("predict") as analysis:
    with controls.toolbar():
        st.title("Predict", anchor=False)
        predicting.load_saved()
    use = predicting.model_in_use(analysis)
    if use.run:
        guidance.warnings(analysis, use.run, offer_penalty=False)
    controls.tabs(
        "predict-tabs",
        {
            "Type values": predicting.type_values,
            "Predict a file": predicting.predict_file,
            "Take it to Excel, or share it": downloads.downloads,
        },
        analysis,
        use,
    )
