"""Charts on the page. `st.plotly_chart` remounts on each change, which blanks a moving curve."""

from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVarTuple

import plotly
import streamlit as st
from streamlit.components.v1 import declare_component

from fitsheet.present.charts.base import Chart, to_json
from fitsheet.present.charts.plotly_script import flat_plotly
from fitsheet.ui.session import session

Given = TypeVarTuple("Given")
_HERE = Path(__file__).parent
_SCRIPT = "".join(
    (_HERE / name).read_text("utf-8")
    for name in ("../present/charts/draw.js", "plotly.js", "layers.js", "component.js")
)


@st.cache_resource(
    show_spinner=False, validate=lambda folder: Path(folder.name, "flat.js").exists()
)
def _plotly_folder() -> TemporaryDirectory[str]:
    """It lasts as long as the server, and is made again if the system clears it away."""
    folder = TemporaryDirectory(prefix="fitsheet-")
    Path(folder.name, "flat.js").write_text(flat_plotly(), "utf-8")
    # Declaring a folder has Streamlit serve its files from this host.
    declare_component("flat", path=folder.name)
    declare_component("whole", path=Path(plotly.__file__).parent / "package_data")
    return folder


def plotly_addresses() -> dict[str, str]:
    _plotly_folder()
    files = {"flat": "flat.js", "whole": "plotly.min.js"}
    return {name: f"component/{__name__}.{name}/{file}" for name, file in files.items()}


def mount(name: str, figure: str, height: int, run: str = "") -> None:
    """A film starts again whenever `run` changes."""
    draw = st.components.v2.component("fitsheet_charts", js=_SCRIPT, isolate_styles=False)
    draw(
        key=f"chart-{name}",
        data={"figure": figure, "height": height, "plotly": plotly_addresses(), "run": run},
    )


def charts(
    name: str, draw: Callable[[*Given], Chart | Sequence[Chart]], *given: *Given, height: int = 280
) -> None:
    """The row of charts that `draw(*given)` makes, remembered as an answer is."""
    figure = session().analysis.recall(_figure, draw, *given, shelf=f"chart {name}")
    mount(name, figure, height)


def _figure(draw: Callable[[*Given], Chart | Sequence[Chart]], *given: *Given) -> str:
    drawn = draw(*given)
    return to_json({"charts": [drawn] if isinstance(drawn, Chart) else drawn})
