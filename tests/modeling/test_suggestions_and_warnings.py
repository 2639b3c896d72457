import numpy as np
import pandas as pd
import pytest
from made_up_frames import INPUTS, houses, said, xy

from fitsheet import Spec, train
from fitsheet.advise.inputs import advise


def advice_on(frame, **columns):
    return advise(train(frame.assign(**columns), Spec("y")).dataset)


def wobble(frame, size):
    return np.random.default_rng(5).normal(0, size, len(frame))


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_an_ordinary_table_needs_no_note(classes):
    run = train(houses(classes=classes), Spec("y"))
    assert run.dataset.inputs == INPUTS
    assert not run.notes


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda f: np.nan, "it is empty"),
        (lambda f: pd.Series(wobble(f, 1)).where(f.index % 10 == 0), "mostly blank"),
        (lambda f: f["size"] + 2 * f["age"], "calculated from “size” and “age”"),
        (
            lambda f: f["town"].map({"east": "sea", "west": "sea", "north": "land"}),
            "“town” already",
        ),
        (lambda f: f["town"] + " side", "“town” already"),
        (lambda f: (f["y"] * 1_200).round(2), "gives the answer away"),
        (lambda f: np.random.default_rng(0).integers(1e8, 9e8, len(f)), "identifier"),
        (lambda f: f["age"] * 1e200, "too large or small"),
        (lambda f: f["age"] * 1e-200, "too large or small"),
    ],
)
def test_a_column_is_left_out_with_its_reason(make, reason):
    advice = advice_on(houses(), extra=make)
    assert [name for name, entry in advice.items() if entry.suggested] == list(INPUTS)
    assert reason in advice["extra"].reason


def test_the_class_under_other_names_gives_it_away():
    advice = advice_on(houses(classes=3), code=lambda f: "kind " + f["y"])
    assert "gives the answer away" in advice["code"].reason


def test_a_strong_honest_input_stays_and_prompts_a_question():
    run = train(houses().assign(estimate=lambda f: f["y"] + wobble(f, 0.05)), Spec("y"))
    assert "estimate" in run.dataset.inputs
    assert "“estimate” almost fixes “y”. Will you know it" in said(run, "warning")


def test_a_day_number_that_carries_the_trend_stays():
    frame = houses().assign(day=lambda f: f.index, y=lambda f: f["y"] + 0.1 * f.index)
    assert advice_on(frame)["day"].suggested


def test_strength_is_the_correlation_and_sees_a_bend():
    x = np.linspace(-1, 1, 300)
    line, bend = (xy(x, y + np.random.default_rng(0).normal(0, 0.1, 300)) for y in (x, x**2))
    found = [advise(train(f, Spec("y"), 0).dataset)["x"].strength for f in (line, bend)]
    expected = [line["y"].corr(line["x"]), bend["y"].corr(bend["x"] ** 2)]
    assert found == pytest.approx(expected, abs=1e-3)


def test_suggestions_keep_the_strongest_columns_within_the_limit(monkeypatch):
    monkeypatch.setenv("FITSHEET_LIMITS", "hosted")
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(120, 420))).add_prefix("x")
    inputs = train(
        frame.assign(y=frame["x419"] + wobble(frame, 1)), Spec("y", lam=1)
    ).dataset.inputs
    assert len(inputs) == 400
    assert "x419" in inputs


def test_copies_on_both_sides_are_reported_and_can_be_counted_once():
    frame = pd.concat([houses(100)] * 2, ignore_index=True).assign(id=range(200))
    assert "among the training rows" in said(train(frame, Spec("y")), "warning")
    run = train(frame, Spec("y"), drop_copies=True)
    assert len(run.dataset.train) == 80
    assert not said(run, "warning")


def test_rows_that_repeat_by_chance_are_no_copies():
    answers = pd.DataFrame(np.random.default_rng(0).integers(5, size=(500, 4)), columns=[*"abcy"])
    assert not said(train(answers, Spec("y")))


def test_levels_that_occur_together_ask_for_no_decision():
    rng = np.random.default_rng(0)
    frame = houses().assign(cellar=rng.choice([*"ab"], 200), floor=rng.choice([*"cd"], 200))
    frame.loc[:40, ["cellar", "floor"]] = None
    run = train(frame, Spec("y"))
    assert "Some levels of “cellar” and “floor” only ever occur together" in said(run, "info")
    assert not said(run, "warning")


@pytest.mark.parametrize(
    ("frame", "spec", "warning"),
    [
        (houses().assign(size=3), Spec("y", INPUTS), "“size” is redundant: it never varies"),
        (houses().eval("age = age // 20"), Spec("y", ("age",), 3), "cannot carry this degree"),
        (houses(20), Spec("y", ("age",), 8), "16 training rows are too few for 8 terms"),
        (xy(np.sin(range(40)), [*"ab" * 18, *"cccc"]), Spec("y"), "too few examples of “c”"),
    ],
)
def test_a_warning_names_its_columns(frame, spec, warning):
    assert warning in said(train(frame, spec), "warning")
