"""Fitsheet. Start it with `streamlit run app.py`."""

from fitsheet.ui.shell import navigate

navigate()
