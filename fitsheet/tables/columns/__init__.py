"""Cells to values: numbers, dates and labels."""
