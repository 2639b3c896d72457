"""Recognise a series in a table, and forecast its next periods."""
