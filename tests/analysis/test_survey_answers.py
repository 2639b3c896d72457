"""A survey goes from its export to its drivers, and on to new respondents, with no recoding."""

import numpy as np
import pandas as pd
import pytest

from fitsheet import best_fit, load_model, read_table
from fitsheet.data.amounts import amount, gap
from fitsheet.tables import Column

AGREEMENT = np.array(["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"])
RATINGS = np.array(["Very poor", "Poor", "Fair", "Good", "Excellent"])
ASKED = "How much do you agree with the following statements? [{}]".format
TARGET, PERKS = "How was your stay?", "Which of these did you use?"


@pytest.fixture(scope="module")
def analysis():
    rng, m = np.random.default_rng(0), 300
    clean, quiet, view = rng.integers(0, 5, (3, m))
    ticks = rng.random((m, 3)) < 0.5
    score = 0.5 * clean + 0.3 * quiet + 0.8 * ticks[:, 0] + rng.normal(0, 0.5, m)
    frame = pd.DataFrame(
        {
            "Timestamp": pd.date_range("2026-01-05", periods=m, freq="h"),
            ASKED("The room was clean"): AGREEMENT[clean],
            ASKED("The room was quiet"): AGREEMENT[quiet],
            ASKED("The view was fine"): AGREEMENT[view],
            PERKS: [";".join(np.array(["Pool", "Gym", "Bar"])[row]) for row in ticks],
            TARGET: RATINGS[score.round().clip(0, 4).astype(int)],
        }
    )
    return best_fit(read_table(frame.to_csv(index=False).encode()), TARGET)


def test_the_drivers_are_found_and_the_timestamp_is_no_input(analysis):
    effects = analysis.effects()
    drivers = {ASKED("The room was clean"), ASKED("The room was quiet"), f"{PERKS} [Pool]"}
    assert set(effects.index[effects["p_value"] < 0.01]) == drivers
    assert "Timestamp" not in analysis.model.columns
    assert analysis.split.latest is None


def test_a_saved_model_takes_words_and_lists_and_stays_on_the_scale(analysis):
    model = load_model(analysis.model.to_json())
    answers = {
        name: ["Strongly agree", "Strongly disagree"] for name in model.columns if "agree" in name
    }
    best, worst = model.predict(pd.DataFrame(answers | {PERKS: ["Bar, Pool", None]}))["prediction"]
    assert 4.6 < best <= 5
    assert 1 <= worst < 1.4


def test_amounts_are_said_in_the_column_s_own_way():
    rating, race = Column("number", scale=tuple(RATINGS)), Column("number", unit="h:mm:ss")
    assert (amount(4, rating), amount(3.8, rating)) == ("“Good”", "3.8 (near “Good”)")
    assert (amount(1.025, race), amount(61.32 / 3600, race)) == ("1:01:30", "1:01.32")
    assert (gap(1, rating), gap(0.05, race)) == ("1 step", "3 min")
