"""The first screen, Best fit, and the pictures that must agree with a fit's calls and figures."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit
from visitor import NASTY, Visitor, literal, shop, trace

from fitsheet import best_fit
from fitsheet.examples import EXAMPLES

COURSE_WORDS = re.compile(
    r"λ|z-score|descent|log loss|\bfolds?\b|\blevels?\b(?! off| beyond)|\bterms?\b|penalty|degree"
    r"|residual|scaling|rmse|log-odds|cross-valid|\brecall\b|\bprecision\b",
    re.IGNORECASE,
)
QUESTIONS = [key for key, example in EXAMPLES.items() if example.teaser]


@pytest.mark.parametrize("key", QUESTIONS)
def test_a_question_leads_to_its_answer_and_no_page_on_the_way_needs_a_course(key):
    visitor = Visitor().press(EXAMPLES[key].title).open("more", True)
    assert visitor.session.page == "best"
    assert f"“{EXAMPLES[key].target}”" in visitor.text or "“left”" in visitor.text
    assert not visitor.errors + visitor.warnings
    for page in "best", "data", "predict":
        for tab in [tab.label for tab in visitor.go(page).app.tabs]:
            app = visitor.open(f"{page}-tabs", tab).app
            labels = (literal(w.label) for w in (*app.selectbox, *app.select_slider, *app.toggle))
            assert not COURSE_WORDS.findall(" ".join([visitor.text, *labels])), (page, tab)


def test_the_page_shows_what_best_fit_gives_and_answers_for_any_change():
    frame = shop(300).drop(columns="big").rename(columns={"staff": NASTY})
    analysis, visitor = best_fit(frame, "sales"), Visitor().upload(frame).go("best")
    assert analysis.verdict in visitor.text
    effect = analysis.effects()["effect"][NASTY]
    assert effect == pytest.approx(2, abs=0.3)
    visitor.set("worth-of", NASTY).set("worth-end", 3.0)
    shown = float(re.search(r"higher by 3 goes with \+([\d.]+)", visitor.text)[1])
    assert shown == pytest.approx(3 * effect, rel=0.1)
    visitor.set("worth-of", "region").set("worth-start", "north").set("worth-end", "south")
    assert "“south” rather than “north”" in visitor.text


def test_a_shape_can_be_picked_and_then_predicts():
    visitor = Visitor("best", example="assay")
    assert "half-way" in visitor.text
    assert '"type": "log"' in json.dumps(visitor.figures[0], default=str)
    assert "A straight line" in visitor.set("shape", "Straight line").text
    assert len(visitor.session.analysis.model.theta) == 2


def test_a_teaching_page_says_when_the_best_fit_does_clearly_better():
    visitor = Visitor().upload(shop(400)[["spend", "sales"]])
    assert "The best fit does clearly better" in visitor.go("linear").text
    assert "The best fit does clearly better" not in visitor.go("polynomial").text


def test_the_three_panels_show_the_same_points_around_their_own_curves():
    panels = [each["charts"][0] for each in Visitor("overfitting", example="fuel").figures[:3]]
    points = [trace(panel, "Training")["y"] for panel in panels]
    np.testing.assert_array_equal(points[0], points[1])
    np.testing.assert_array_equal(points[2], points[1])
    low, high = panels[1]["layout"]["yaxis"]["range"]
    assert 0 < low < points[1].min() < points[1].max() < high < 60


def test_shading_turns_at_the_threshold():
    chart = Visitor("logistic").set("threshold", 0.85).figures[0]["charts"][0]
    shading = next(each for each in chart["data"] if each["type"] == "heatmap")
    assert (shading["zmin"] + shading["zmax"]) / 2 == pytest.approx(logit(0.85))


def test_nearly_every_penguin_lies_in_its_own_region_when_all_columns_are_used():
    chart = Visitor("logistic", example="penguins", inputs="null").figures[0]["charts"][0]
    regions = [each for each in chart["data"] if "fillcolor" in each]
    strays = 0
    for k, name in enumerate(("Adelie", "Chinstrap", "Gentoo")):
        dots = trace(chart, name)
        across, up = (np.abs(dots[a][:, None] - regions[k][a]).argmin(axis=1) for a in "xy")
        strays += (regions[k]["z"][up, across] < 0).sum()
    assert strays <= len(trace(chart, "Called otherwise")["x"]) + 3 < 25


def test_far_more_columns_than_rows_get_one_piece_of_advice():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(60, 200))).add_prefix("x")
    visitor = Visitor().upload(frame.assign(sales=3 * frame["x0"] + rng.normal(size=60)))
    for page in "best", "overfitting":
        assert "penalty" not in visitor.go(page).warnings
        assert "Add a penalty" not in [button.label for button in visitor.app.button]


def test_long_names_that_start_alike_can_be_told_apart_in_a_picker():
    names = {
        "spend": "Money that the shop spent on adverts",
        "staff": "Money that the shop spent on wages",
    }
    visitor = Visitor().upload(shop().rename(columns=names))
    assert visitor.widget("target").options[:2] == ["Money th… adverts", "Money th… wages"]
    assert visitor.set("target", "Money th… wages").plan.target == names["staff"]
