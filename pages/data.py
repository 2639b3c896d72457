"""Get a table in, see how it was read, and choose what to predict from what."""

import streamlit as st

from fitsheet.ui import controls
from fitsheet.ui.page import page
from fitsheet.ui.panels import columns, features, guidance, receipt, rows, saving, source
from fitsheet.ui.session import session

with page("data") as analysis:
    if session().is_newcomer:
        source.welcome()
        st.stop()
    st.title("Your data", anchor=False)
    source.change_table()
    with st.container():
        receipt.summary(analysis)
        guidance.next_step(analysis)
        saving.carried_over(analysis)
    controls.tabs(
        "data-tabs",
        {
            "Rows": rows.preview,
            "Columns": columns.overview,
            "New columns": features.new_columns,
            "How it was read": receipt.receipt,
        },
        analysis,
    )
