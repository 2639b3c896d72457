"""The printed equation gives the model's own predictions, and verdicts follow the evidence."""

import re

import numpy as np
import pandas as pd
import pytest

from fitsheet import Derived, Descent, Spec, best_fit, train
from fitsheet.advise.defaults import first_split
from fitsheet.advise.targets import first_target
from fitsheet.analysis import flexibility
from fitsheet.data.amounts import amount
from fitsheet.evaluate.assessment import assess
from fitsheet.present.sentences.equations import equation_lines
from fitsheet.present.sentences.misses import residual_sentence
from fitsheet.tables import Column, as_table
from fitsheet.words import number, percent


def evaluate(line, **values):
    """Works out a printed equation as a reader with a calculator would."""
    text = line.split(" = ")[1].replace("−", "-").replace("×", "*").replace("÷", "/")
    text = re.sub(
        r"[⁰¹²³⁴⁵⁶⁷⁸⁹]+",
        lambda m: "**" + m[0].translate(str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789")),
        text,
    )
    return eval(re.sub(r"\[(\w+) is (\w+)\]", r"(\1 == '\2')", text), {"exp": np.exp}, values)


def test_a_cubic_in_years_prints_an_equation_that_gives_8_at_2022():
    years = np.arange(2015, 2025)
    frame = pd.DataFrame({"x": years, "y": (years - 2020) ** 3})
    (line,) = equation_lines(train(frame, Spec("y", ("x",), degree=3), holdout=0).model)
    assert evaluate(line, x=2022) == pytest.approx(8, abs=1e-9)


@pytest.mark.parametrize(
    "settings",
    [
        {"inputs": ("year",), "degree": 10},
        {"inputs": ("year", "a", "kind"), "degree": 3, "lam": 1.0},
        {"inputs": ("a", "kind", Derived("ratio", ("year", "a"))), "log_target": True},
    ],
)
def test_the_printed_equation_reproduces_the_curve(settings):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"year": rng.uniform(1990, 2024, 200), "a": rng.uniform(1, 3, 200)})
    frame["kind"] = rng.choice(["p", "q"], 200)
    frame["y"] = 50 + 9 * np.sin(frame["year"] / 4) + 3 * frame["a"] + rng.normal(0, 1, 200)
    model = train(frame, Spec("y", **settings), holdout=0).model
    printed = evaluate(equation_lines(model)[0], **frame.to_dict("series"))
    np.testing.assert_allclose(
        printed, model.predict(frame)["prediction"], atol=2e-3 * frame["y"].std()
    )


def finding(x, y):
    analysis = best_fit(pd.DataFrame({"x": x, "y": y}), "y")
    panels = [flexibility.panel(analysis, each) for each in flexibility.first_settings(analysis)]
    return analysis.verdict, panels


def test_verdicts_and_labels_follow_the_evidence():
    rng = np.random.default_rng(1)
    x, noise = rng.uniform(-1, 1, 45), rng.normal(0, 0.15, 45)
    found, panels = finding(x, 2 * x**2 + noise)
    assert found.startswith("A quadratic curve")
    assert (panels[0].label, panels[1].label) == ("Too simple", "About right")
    assert finding(x, 2 * x + noise)[0].startswith("A straight line")
    assert "no better than guessing" in finding(x, noise)[0]
    assert "too few rows to tell" in finding(x[:4], x[:4] + noise[:4])[0]


@pytest.mark.parametrize("seed", range(12))
def test_a_panels_label_agrees_with_the_figures_beside_it(seed):
    rng = np.random.default_rng(seed)
    x = rng.uniform(0, 3, rows := 20 + 5 * seed)
    simple, best, flexible = finding(x, np.sin(2 * x) + rng.normal(0, 0.3, rows))[1]
    for panel in simple, flexible:
        ratio = panel.found.errors[1] / best.found.errors[1]
        assert ("too " in panel.label.lower()) == (ratio > 1.05)
        assert (panel.label == "About as good") == (1 / 1.05 <= ratio <= 1.05)


def test_kept_descent_is_judged_as_it_stopped_when_nothing_is_held_out():
    frame = pd.DataFrame({"x": np.arange(10.0), "y": 100 + np.arange(10.0)})
    run = train(frame, Spec("y", ("x",), solver=Descent(alpha=0.01, epochs=1)), holdout=0)
    assert assess(run).unseen["rmse"] == pytest.approx(0.99 * 104.5, rel=0.01)  # b has moved 1%


@pytest.mark.parametrize(
    ("shape", "words"), [("plain", "no clear bend"), ("bent", "bend:"), ("fan", "fan out")]
)
def test_the_residual_sentence_names_the_pattern(shape, words):
    rng = np.random.default_rng(0)
    x, noise = rng.uniform(1, 10, 500), rng.normal(size=500)
    y = {"plain": 3 * x + noise, "bent": x**2 + noise, "fan": 5 * x + x * noise}[shape]
    assert words in residual_sentence(train(pd.DataFrame({"x": x, "y": y}), Spec("y", ("x",))))


def test_pages_open_on_the_last_possible_target_and_a_split_that_suits():
    days = pd.date_range("2024-01-01", periods=40)
    frame = pd.DataFrame(
        {"day": days, "sold": np.arange(40) % 7, "note": [f"n{i}" for i in range(40)], "k": 1}
    )
    assert first_target(as_table(frame)) == "sold"
    assert (
        first_split(as_table(frame), "sold").latest,
        first_split(as_table(frame), "sold").holdout,
    ) == (
        "day",
        0.2,
    )
    assert first_split(as_table(frame.head(20)), "sold").holdout == 0


def test_numbers_read_as_people_write_them():
    assert [number(v) for v in (1234567.8, -0.0123456, 4.4, 0)] == [
        "1,234,568",
        "−0.0123",
        "4.4",
        "0",
    ]
    assert [percent(v) for v in (0.5, 0.9962, 0.99999, 1)] == ["50%", "99.6%", "over 99.9%", "100%"]
    assert amount(11_169.4, Column("number", currency="$")) == "$11,200"
    assert amount(0.075, Column("number", percent=True)) == "7.5%"


@pytest.mark.parametrize(("rows", "said"), [(40, "on just 8 rows it"), (200, "on rows it has")])
def test_a_score_from_few_rows_says_how_few(rows, said):
    x = np.linspace(0, 1, rows)
    frame = pd.DataFrame({"x": x, "y": x + np.random.default_rng(0).normal(0, 0.1, rows)})
    assert said in best_fit(frame, "y").verdict
