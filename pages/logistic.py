"""Predict a class, and choose how sure the model must be before it says yes."""

from fitsheet.analysis import fits
from fitsheet.ui.page import page
from fitsheet.ui.panels import training

with page("logistic") as analysis:
    top = training.heading(analysis, "Logistic regression")
    training.show(analysis, top, fits.page_run(analysis, 1), bends=True)
