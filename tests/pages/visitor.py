"""The app under AppTest, used as a visitor would use it."""

import html
import json
import re
from base64 import b64decode
from pathlib import Path

import numpy as np
import pandas as pd
from streamlit.testing.v1 import AppTest

from fitsheet.ui.guard import FAULT

ROOT = Path(__file__).parents[2]
NASTY = "**a** <b>x</b> ![i](u) %{x}"


def shop(rows=120, seed=0):
    """Sales bend with the advertising spend, and a sale is big when they pass 60."""
    rng = np.random.default_rng(seed)
    spend, staff = rng.uniform(0, 10, rows).round(2), rng.integers(1, 9, rows)
    region = rng.choice(["north", "south", "west"], rows)
    sales = 20 + 14 * spend - spend**2 + 2 * staff + 6 * (region == "west") + rng.normal(0, 3, rows)
    big = np.where(sales + rng.normal(0, 8, rows) > 66, "pass", "fail")
    columns = {
        "spend": spend,
        "staff": staff,
        "region": region,
        "big": big,
        "sales": sales.round(1),
    }
    return pd.DataFrame(columns)


def csv(frame):
    return frame.to_csv(index=False).encode()


class Visitor:
    def __init__(self, page="data", **link):
        self.app = AppTest.from_file(str(ROOT / "app.py"), default_timeout=120)
        self.app.query_params.update(link)
        self.tabs = {}
        if page != "data":
            self.app.switch_page(f"pages/{page}.py")
        self.run()

    def run(self):
        for key, value in self.tabs.items():
            self.app.session_state[key] = value
        self.app.run()
        assert not self.app.exception, self.app.exception[0].stack_trace
        assert FAULT not in self.errors
        return self

    def go(self, page):
        self.app.switch_page(f"pages/{page}.py")
        return self.run()

    def open(self, key, value):
        """Open a tab or an expander, and keep it open."""
        self.tabs[key] = value
        return self.run()

    def upload(self, content, name="table.csv", which=-1):
        content = csv(content) if isinstance(content, pd.DataFrame) else content
        self.app.file_uploader[which].set_value((name, content, "application/octet-stream"))
        return self.run()

    def widget(self, name):
        return self.app.get_by_key(self.session.widgets.get(name, [name])[0])

    def set(self, name, value):
        self.widget(name).set_value(value)
        return self.run()

    def press(self, label):
        next(b for b in self.app.button if label in literal(b.label)).click()
        return self.run()

    @property
    def session(self):
        return self.app.session_state["fitsheet"]

    @property
    def plan(self):
        return self.session.analysis.plan

    @property
    def text(self):
        bodies = (e.proto.body for e in self.app.main.get("html") if "<style>" not in e.proto.body)
        return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", " ".join(bodies))).split())

    @property
    def errors(self):
        return " ".join(literal(e.value) for e in self.app.error)

    @property
    def warnings(self):
        return " ".join(literal(e.value) for e in self.app.warning)

    @property
    def figures(self):
        """What each chart component was sent, with its arrays unpacked."""

        def unpack(item):
            if "bdata" not in item:
                return item
            array = np.frombuffer(b64decode(item["bdata"]), item["dtype"])
            return (
                array.reshape([int(n) for n in item["shape"].split(",")])
                if "shape" in item
                else array
            )

        charts = (e.proto for e in self.app.get("bidi_component"))
        sent = (
            json.loads(c.json)["figure"] for c in charts if c.component_name == "fitsheet_charts"
        )
        return [json.loads(figure, object_hook=unpack) for figure in sent]


def literal(markdown):
    return re.sub(r"\\(.)", r"\1", markdown).replace("\u2060", "")


def trace(chart, name):
    return next(t for t in chart["data"] if t.get("name", "").startswith(name))
