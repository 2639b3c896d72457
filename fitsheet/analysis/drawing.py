"""Which columns a fit is drawn along, and the points that it is drawn over."""

from __future__ import annotations

from typing import TYPE_CHECKING

from fitsheet.analysis.memory import remembered
from fitsheet.data.dataset import Dataset
from fitsheet.model.what_if import Probe
from fitsheet.present.charts.axes import drawable_columns, drawn_axes
from fitsheet.present.charts.scenes import Scene

if TYPE_CHECKING:
    from fitsheet.analysis.analysis import Analysis

# `dataset` is that of the fit to be drawn: a model in use may have inputs of its own.


@remembered(2)
def probe(analysis: Analysis, dataset: Dataset) -> Probe:
    return Probe(dataset)


@remembered(2)
def drawable(analysis: Analysis, dataset: Dataset) -> tuple[str, ...]:
    return drawable_columns(probe(analysis, dataset), analysis.advice)


def axes(analysis: Analysis, dataset: Dataset) -> tuple[str, ...]:
    return drawn_axes(probe(analysis, dataset), drawable(analysis, dataset), analysis.plan.axes)


@remembered(2)
def scene(analysis: Analysis, dataset: Dataset, as_usual: bool = False) -> Scene:
    return Scene(probe(analysis, dataset), axes(analysis, dataset), as_usual)
