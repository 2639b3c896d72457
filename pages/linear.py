"""Predict a number with a straight line, and watch descent find it."""

from fitsheet.analysis import fits
from fitsheet.ui.page import page
from fitsheet.ui.panels import training

with page("linear") as analysis:
    top = training.heading(analysis, "Linear regression")
    training.show(analysis, top, fits.page_run(analysis, 1, may_bend=False), bends=False)
