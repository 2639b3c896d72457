"""Predict a number with a curve, beside the straight line that it must beat."""

from fitsheet.analysis import fits
from fitsheet.ui.page import page
from fitsheet.ui.panels import training

with page("polynomial") as analysis:
    top = training.heading(analysis, "Polynomial regression")
    run = fits.page_run(analysis, 2)
    straight = fits.straight_run(analysis) if run.spec.degree > 1 else None
    training.show(analysis, top, run, bends=True, straight=straight)
