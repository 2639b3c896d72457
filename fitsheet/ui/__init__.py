"""The only part of Fitsheet that imports streamlit."""
