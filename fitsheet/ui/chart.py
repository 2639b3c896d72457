"""Charts on the page. `st.plotly_chart` remounts on each change, which blanks a moving curve."""

from collections.abc import Callable, Hashable, Sequence
from pathlib import Path

import plotly
import streamlit as st
from streamlit.components.v1 import declare_component

from fitsheet.present.charts.base import Chart, to_json
from fitsheet.ui.session import session

_HERE = Path(__file__).parent
_SCRIPT = "".join(
    (_HERE / name).read_text("utf-8")
    for name in ("../present/charts/draw.js", "layers.js", "component.js")
)


@st.cache_resource(show_spinner=False)
def _plotly_address() -> str:
    # Declaring plotly's own folder has Streamlit serve the installed plotly.min.js from this host.
    files = declare_component("plotly", path=Path(plotly.__file__).parent / "package_data")
    return f"component/{files.name}/plotly.min.js"


def mount(name: str, figure: str, height: int, run: str = "") -> None:
    """A film starts again whenever `run` changes."""
    draw = st.components.v2.component("fitsheet_charts", js=_SCRIPT, isolate_styles=False)
    draw(
        key=f"chart-{name}",
        data={"figure": figure, "height": height, "plotly": _plotly_address(), "run": run},
    )


def charts(
    name: str, settings: Hashable, build: Callable[[], Sequence[Chart]], height: int = 280
) -> None:
    """A row of charts, built again only when `settings` change."""
    mount(
        name,
        session().remember(f"chart {name}", settings, lambda: to_json({"charts": build()})),
        height,
    )
