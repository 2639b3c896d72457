"""The `streamlit` command, with Fitsheet's figures sent through `st.plotly_chart` instead."""

import json

import streamlit as st
from streamlit.web import cli

from fitsheet.ui import chart


def mount(name: str, figure: str, height: int, run: str = "") -> None:
    charts = json.loads(figure)["charts"]
    for position, (place, each) in enumerate(zip(st.columns(len(charts)), charts, strict=True)):
        layout = each["layout"] | {"margin": dict.fromkeys("lrtb", 8)}
        place.plotly_chart(
            {"data": each["data"], "layout": layout}, height=height, key=f"{name}-{position}"
        )


if __name__ == "__main__":
    chart.mount = mount
    cli.main(prog_name="streamlit")
