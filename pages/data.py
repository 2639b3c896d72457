"""Get a table in, see how it was read, and choose what to predict from what."""

import streamlit as st

from fitsheet.ui import controls
from fitsheet.ui.page import page
from fitsheet.ui.panels import features, guidance, receipt, source, table_views

with page("data") as desk:
    st.title("Your data", anchor=False)
    source.choose_table(desk)
    with st.container():
        receipt.summary(desk)
        guidance.next_step(desk)
    controls.tabs(
        "data-tabs",
        {
            "Rows": table_views.preview,
            "Columns": table_views.columns,
            "New columns": features.new_columns,
            "Scaling": features.scaling,
            "How it was read": receipt.receipt,
        },
        desk,
    )
