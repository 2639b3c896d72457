"""No page opens on more than two errors, whatever the kind of table."""

import html
import re

import numpy as np
import pandas as pd
import pytest
from visitor import Visitor, shop

FIGURE = re.compile(r"\d[\d,.]*")
# Names, counts, dates and settings, and a miss that is given again as a percentage.
NOT_AN_ERROR = re.compile(
    r"“[^”]*”|[\d,]+ (training |earlier )?(rows?|of them|months|dates)|degree \d+|λ = [\d.e+-]+"
    r"|should .*? before|within [\d.]+%|\([\d.]+%\)|[\d.]+ times as well"
)


def tables():
    rng, frame, who = np.random.default_rng(2), shop(600), np.arange(600) // 10
    own, inputs = rng.normal(0, 8, 60)[who], frame[["spend", "staff"]]
    leaning = frame["sales"] + rng.normal(0, 8, 600)
    months = pd.date_range("2019-01-01", periods=60, freq="MS")
    return {
        "number": inputs.assign(y=frame["sales"]),
        "groups": inputs.assign(Customer=who + 1, y=frame["sales"] + own),
        "classes": inputs.assign(y=frame["big"]),
        "rare class": inputs.assign(y=np.where(leaning > 88, "yes", "no")),
        "rare class in groups": inputs.assign(
            Customer=who + 1, y=np.where(leaning + 2 * own > 95, "yes", "no")
        ),
        "series": pd.DataFrame({"month": months, "y": 100 + np.arange(60) + own[::10]}),
    }


def opening(visitor):
    bodies = (element.proto.body for element in visitor.app.main.get("html"))
    first = next(body for body in bodies if re.match('<p class="fs-(answer|text)', body))
    return html.unescape(re.sub("<[^>]+>", "", first))


@pytest.mark.parametrize("kind", tables())
def test_no_opening_quotes_more_than_two_errors(kind):
    visitor = Visitor().upload(tables()[kind])
    teaching = ["logistic"] if "class" in kind else ["linear", "polynomial"]
    for page in "best", "predict", "overfitting", *teaching:
        said = opening(visitor.go(page))
        assert len(FIGURE.findall(NOT_AN_ERROR.sub("", said))) <= 2, said
        if page in ("best", "predict"):
            assert FIGURE.search(said)
            assert kind != "groups" or "For a known “Customer”" in said
