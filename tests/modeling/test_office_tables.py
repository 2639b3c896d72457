"""Tables as offices keep them: a slip of the hand, seasons, repeated customers, columns of ticks."""

import numpy as np
import pandas as pd
import pytest
from made_up_frames import INPUTS, houses

from fitsheet import Derived, Spec, compare, load_model, train
from fitsheet.advise.defaults import first_split
from fitsheet.advise.targets import first_target
from fitsheet.export.predictions import score_new_rows
from fitsheet.tables import as_table


def flagged(run):
    return [row for note in run.notes for row in note.rows]


@pytest.mark.parametrize("row", [3, 40], ids=["held out", "training"])
@pytest.mark.parametrize("column", ["y", "size"])
def test_a_value_a_hundred_times_too_large_is_named_by_its_row(column, row):
    frame = houses()
    frame.loc[row, column] *= 100
    spec, held = Spec("y", INPUTS), range(20)
    run = train(frame, spec, held)
    assert flagged(run) == [row]
    assert f"“{column}” in row {row} is far out of line" in " ".join(map(str, run.notes))
    assert not flagged(train(frame, spec, held, leave_out=[row]))


def test_skewed_tables_and_wild_curves_seldom_have_a_row_called_mistyped():
    calls = 0
    for seed in range(200):
        rng = np.random.default_rng(seed)
        x = rng.lognormal(0, 0.7, 60)
        frame = pd.DataFrame({"x": x, "y": x + rng.standard_t(5, 60)})
        calls += bool(flagged(train(frame, Spec("y", ("x",), degree=1 + seed % 2 * 7))))
    assert calls <= 20


def dated(days, wave):
    day = pd.date_range("2020-01-01", periods=days)
    noise = np.random.default_rng(days).normal(size=days)
    return pd.DataFrame({"day": day, "y": np.arange(days) / 100 + np.asarray(wave(day)) + noise})


@pytest.mark.parametrize(
    ("days", "wave", "seasons"),
    [
        (900, lambda day: 3 * (day.month == 12), ["month"]),
        (200, lambda day: 3 * (day.day_of_week > 4), ["weekday"]),
        (900, lambda day: 0, []),
        (300, lambda day: 3 * (day.month == 6), []),  # it happened once, which makes no season
    ],
)
def test_a_season_is_suggested_where_the_target_repeats_with_it(days, wave, seasons):
    inputs = train(dated(days, wave), Spec("y")).dataset.inputs
    assert inputs == ("day", *(Derived(season, ("day",)) for season in seasons))


def test_a_season_is_not_added_beside_a_column_that_it_would_repeat():
    frame = dated(900, lambda day: 3 * (day.month == 12))
    frame["quarter"] = "Q" + frame["day"].dt.quarter.astype(str)
    assert train(frame, Spec("y")).dataset.inputs == ("day", "quarter")


def test_repeated_customers_are_held_out_whole_and_their_codes_are_no_inputs():
    frame = houses()
    customer = np.arange(len(frame)) % 25
    frame = frame.assign(CustomerID=1_000 + 7 * customer, postcode=[f"P{c}" for c in customer])
    assert first_split(as_table(frame), "y").groups == "CustomerID"
    assert train(frame, Spec("y"), groups="CustomerID").dataset.inputs == INPUTS
    assert "CustomerID" not in train(frame, Spec("y")).dataset.inputs
    assert (
        first_split(as_table(frame.rename(columns={"CustomerID": "floor number"})), "y").groups
        is None
    )


@pytest.mark.parametrize("name", ["Household", "Account"])
def test_a_name_that_may_mean_an_amount_is_not_taken_for_a_code(name):
    frame = houses()
    frame[name] = 1 + np.arange(len(frame)) % 20
    assert name in train(frame, Spec("y")).dataset.inputs
    assert first_split(as_table(frame), "y").groups is None


@pytest.mark.parametrize(("first", "used"), [(5_001, False), (1_850, True)])
def test_a_counter_may_start_anywhere_but_at_a_year(first, used):
    frame = houses()
    frame["count"] = first + np.arange(len(frame))
    assert ("count" in train(frame, Spec("y")).dataset.inputs) == used


def test_a_blank_beside_ticks_is_the_other_answer():
    coded = houses(classes=2)
    coded["y"] = (coded["y"] == coded["y"].iloc[0]).astype(int)
    coded["garden"] = (np.arange(len(coded)) % 30 == 0).astype(int)
    ticked = coded.assign(**{name: coded[name].map({1: "x"}) for name in ("garden", "y")})
    assert first_target(as_table(ticked.drop(columns="garden"))) == "y"
    spec = Spec("y", (*INPUTS, "garden"), lam=1)
    expected, model = train(coded, spec, 0), load_model(train(ticked, spec, 0).model.to_json())
    chances = expected.model.predict(coded)["probability"].to_numpy()
    assert model.positive == "yes"
    assert model.predict(ticked)["probability"].to_numpy() == pytest.approx(chances, abs=1e-6)
    assert model.predict(ticked[1:5])["probability"].to_numpy() == pytest.approx(
        chances[1:5], abs=1e-6
    )
    scores, rows = score_new_rows(model, as_table(ticked))
    assert (scores["accuracy"], rows) == (expected.scores["accuracy"]["train"], len(coded))


def test_a_curve_through_a_few_customers_quirks_is_seldom_recommended():
    degrees = []
    for seed in range(40):
        rng = np.random.default_rng(seed)
        customer, items = rng.integers(40, size=400), rng.uniform(1, 20, 400)
        staff, quirk = rng.uniform(0, 500, 40), rng.normal(0, 250, 40)
        y = 30 * items + quirk[customer] + rng.normal(0, 45, 400)
        frame = pd.DataFrame({"id": customer, "staff": staff[customer], "items": items, "y": y})
        degrees.append(compare(frame, Spec("y", ("staff", "items")), groups="id").best.degree)
    assert degrees.count(1) >= 36
