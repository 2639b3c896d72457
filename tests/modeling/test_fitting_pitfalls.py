"""Small inputs that regression tools are known to get wrong."""

import numpy as np
import pandas as pd
import pytest
from made_up_frames import csv, estimates, houses, said, xy

from fitsheet import Descent, Spec, compare, train
from fitsheet.advise.inputs import advise
from fitsheet.examples import load_example

LINE = [3, 5, 7, 9]


def test_descent_on_z_scores_reports_the_files_own_units():
    run = train(xy([1, 2, 3, 4], LINE), Spec("y", solver=Descent()), 0)
    assert run.status == "converged"
    assert estimates(run) == pytest.approx({"intercept": 1, "x": 2})


def test_unscaled_descent_diverges_early_and_says_why():
    spec = Spec("y", scaling="none", solver=Descent(0.01, 1_000))
    run = train(xy([1000, 2000, 3000, 4000], LINE), spec, 0)
    assert run.status == "diverged"
    assert 1 < len(run.history) < 10
    assert run.history["train_cost"].is_monotonic_increasing
    for words in ("α = 0.01", "too large for unscaled inputs", "automatic step size"):
        assert words in said(run, "warning")


def test_a_cubic_in_years_is_exact():
    years = np.arange(2015, 2025)
    run = train(xy(years, (years - 2020) ** 3), Spec("y", degree=3), 0)
    assert run.scores.loc["train", "rmse"] < 1e-10
    assert run.model.predict(xy([2022], [0]))["prediction"].item() == pytest.approx(8)


@pytest.mark.parametrize("solver", [None, Descent(epochs=500)])
def test_separated_classes_are_never_converged_and_still_predict(solver):
    frame = xy([1, 2, 3, 7, 8, 9], ["no"] * 3 + ["yes"] * 3)
    run = train(frame, Spec("y", solver=solver), 0)
    assert run.status == "separated"
    assert "Add a penalty" in said(run, "warning")
    assert run.model.predict(frame)["prediction"].tolist() == frame["y"].tolist()
    assert run.model.coefficients()["p_value"].isna().all()
    assert train(frame, Spec("y", lam=1), 0).status == "converged"


def test_a_redundant_pair_is_named_and_still_predicts():
    table = csv("day,night,y / 1,0,5 / 0,1,8 / 1,0,6 / 0,1,9")
    run = train(table, Spec("y", ("day", "night")), 0)
    assert "“day” and “night” are redundant" in said(run, "warning")
    assert run.model.predict(table)["prediction"].tolist() == pytest.approx([5.5, 8.5] * 2)


def test_identifiers_counters_and_constants_are_left_out_with_reasons():
    frame = houses(20_000)
    frame["customer"] = [f"name {n}" for n in range(20_000)]
    frame["orderID"] = np.random.default_rng(0).permutation(20_000) * 7
    run = train(frame.assign(line=frame.index + 1, country="UK"), Spec("y"))
    assert run.model.spec.inputs == ("size", "age", "town")
    assert [str(note) for note in run.notes] == [
        "“customer” is not used: it looks like an identifier or free text: most values differ.",
        "“orderID” is not used: it looks like an identifier.",
        "“line” is not used: it looks like a row counter.",
        "“country” is not used: it never varies.",
    ]


@pytest.mark.parametrize("classes", [0, 2])
def test_changing_only_held_out_rows_changes_nothing_learned(classes):
    frame, held = houses(150, classes, blanks=True).assign(flat=1.0), range(0, 150, 5)
    changed = frame.copy()
    changed.loc[held, ["size", "age", "flat"]] = np.random.default_rng(0).normal(0, 1e4, (30, 3))
    changed.loc[held, "town"] = [f"new {n}" for n in held]
    changed.loc[held, "y"] = "a" if classes else -1e6
    before, after = (compare(f, Spec("y"), [1, 2, 3], holdout=held) for f in (frame, changed))
    first, second = (
        [(e.reason, e.strength) for e in advise(s.dataset).values()] for s in (before, after)
    )
    assert first == second
    assert before.best == after.best
    pd.testing.assert_frame_equal(before.errors, after.errors, check_exact=True)
    models = before.run.model, after.run.model
    for learned in (
        lambda m: m.theta,
        lambda m: np.hstack([t.centre for t in m.design.terms]),
        lambda m: np.hstack([t.scale for t in m.design.terms]),
    ):
        np.testing.assert_array_equal(*map(learned, models))
    assert models[0].record.holdout_error != models[1].record.holdout_error


def test_a_row_without_a_target_is_left_out_and_reported():
    run = train(csv("x,y / 1,2 / 2,4 / 3,6 / 50,"), Spec("y"), 0)
    assert estimates(run)["x"] == pytest.approx(2)
    assert "1 row is left out because “y” is blank: row 5." in said(run)


def test_one_example_of_a_class_is_too_few():
    run = train(xy(np.sin(np.arange(20)), ["no"] * 19 + ["yes"]), Spec("y"))
    assert "one example to train on is too few" in said(run, "warning")
    assert "Always guessing “no” already scores 95%" in said(run, "warning")


def test_switching_the_positive_class_switches_chances_and_signs():
    frame = houses(classes=2).replace({"y": {"a": "fail", "b": "pass"}})
    passing, failing = (train(frame, Spec("y", positive=name)).model for name in (None, "fail"))
    assert (passing.positive, failing.positive) == ("pass", "fail")
    one, other = passing.predict(frame), failing.predict(frame)
    np.testing.assert_allclose(one["probability"] + other["probability"], 1)
    assert one["prediction"].equals(other["prediction"])
    np.testing.assert_allclose(passing.theta, -failing.theta)


def test_parts_of_a_total_give_the_answer_away():
    rng = np.random.default_rng(0)
    warmth = rng.uniform(0, 30, 200)
    casual, members = rng.poisson(20 * warmth), rng.poisson(2_000 + 90 * warmth)
    frame = pd.DataFrame({"warmth": warmth, "casual": casual, "members": members})
    frame["rides"] = casual + members
    suggested = train(frame, Spec("rides"))
    assert suggested.model.spec.inputs == ("warmth",)
    assert "are not used: that gives the answer away, as “rides” = “casual” + “members”" in said(
        suggested
    )
    insisted = train(frame, Spec("rides", ("warmth", "casual", "members")))
    assert "“casual” and “members” give the answer away" in said(insisted, "warning")


def test_a_calibration_keeps_its_dose_without_a_warning():
    dose = np.arange(1, 13)
    run = train(xy(dose, 2 * dose + np.random.default_rng(0).normal(0, 0.08, 12)), Spec("y"), 0)
    assert run.scores.loc["train", "r2"] == pytest.approx(0.9999, abs=1e-4)
    assert run.model.spec.inputs == ("x",)
    assert not run.notes


def test_breast_cancer_is_usable_on_the_suggestions():
    frame = load_example("cancer").frame.assign(id=lambda f: 842_302 + 17 * f.index, empty=np.nan)
    study = compare(frame, Spec("diagnosis"), degrees=[1])
    assert set(frame) - set(study.best.inputs) == {"diagnosis", "id", "empty"}
    assert study.best.lam > 0
    assert study.run.scores.loc["holdout", "log_loss"] < 0.15


def test_more_terms_than_rows_is_explained_and_a_penalty_mends_it():
    frame, inputs = houses(8), ("size", "age")
    warning = said(train(frame, Spec("y", inputs, degree=4), 0), "warning")
    assert "8 training rows are too few for 14 terms" in warning
    assert "Add a penalty" in warning
    assert not said(train(frame, Spec("y", inputs, degree=4, lam=1), 0), "warning")
