"""Which rows train, and how columns become inputs and a target."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from made_up_frames import INPUTS, estimates, houses, said, xy

from fitsheet import Derived, Spec, UserError, train
from fitsheet.evaluate.folds import make_folds

SPEC = Spec("y", INPUTS)


def dated(m=200):
    days = np.random.default_rng(0).integers(0, 900, m)
    return houses(m).assign(sold=pd.Timestamp("2020-01-01") + pd.to_timedelta(days, "D"))


def test_the_split_follows_the_seed_and_not_the_inputs():
    first, narrower, other = (
        train(houses(), spec, seed=seed).dataset.holdout.tolist()
        for spec, seed in ((SPEC, 1), (Spec("y", ("age",)), 1), (SPEC, 2))
    )
    assert len(first) == 40
    assert first == narrower != other


def test_dated_rows_are_held_out_and_validated_forward():
    frame = dated()
    dataset, sold = train(frame, SPEC, latest="sold").dataset, frame["sold"]
    folds = make_folds(dataset)
    assert len(folds) == 5
    assert len(dataset.holdout) == pytest.approx(40, abs=1)
    for earlier, later in ((dataset.train, dataset.holdout), *((f.train, f.test) for f in folds)):
        assert sold[earlier].max() < sold[later].min()


def test_groups_stay_whole_and_their_column_is_not_suggested():
    frame = houses().assign(street=lambda f: [f"street {n % 20}" for n in f.index])
    run = train(frame, Spec("y"), groups="street")
    dataset, street = run.dataset, frame["street"]
    sides = (dataset.train, dataset.holdout), *((f.train, f.test) for f in make_folds(dataset))
    assert all(not set(street[one]) & set(street[other]) for one, other in sides)
    assert dataset.inputs == INPUTS
    assert "it says whose row it is" in said(run)


def test_a_row_left_out_is_as_good_as_deleted():
    run = train(houses(), SPEC, 0, leave_out=[7])
    assert estimates(run) == estimates(train(houses().drop(7), SPEC, 0))
    assert "1 row is left out at your request: row 7." in said(run)


def test_fewer_training_rows_keep_the_same_held_out_rows():
    full, few = (train(houses(), SPEC, train_rows=n).dataset for n in (None, 25))
    assert len(few.train) == 25
    assert set(few.train) < set(full.train)
    assert few.holdout.tolist() == full.holdout.tolist()


@pytest.mark.parametrize(
    ("blanks", "missing", "dropped"),
    [(10, "auto", True), (11, "auto", False), (1, "fill", False), (50, "drop", True)],
)
def test_blanks_are_dropped_up_to_five_percent_and_else_filled(blanks, missing, dropped):
    frame = houses()
    frame.loc[: blanks - 1, "size"] = np.nan
    run = train(frame, Spec("y", INPUTS, missing=missing), 0)
    estimated = smf.ols("size ~ age + town", frame).fit().predict(frame)
    mended = frame.dropna() if dropped else frame.fillna({"size": estimated})
    assert estimates(run) == pytest.approx(estimates(train(mended, SPEC, 0)))
    assert (f"{blanks} rows are left out" if dropped else "are filled") in said(run)


@pytest.mark.parametrize("y", [["a"] * 58 + ["b"] * 2, [1] * 58 + [2, 3]])
def test_dropping_blanks_never_loses_what_there_is_to_predict(y):
    frame = xy([*np.sin(range(58)), None, None], y)
    assert len(train(frame, Spec("y", ("x",)), 0).dataset.train) == 60
    with pytest.raises(UserError, match="Fill the blanks"):
        train(frame, Spec("y", ("x",), missing="drop"), 0)


def test_rare_levels_are_pooled_and_new_ones_join_them():
    frame = houses()
    frame.loc[:3, "town"] = ["isle", "isle", "moor", "dale"]
    run = train(frame, Spec("y", ("town",)), 0)
    assert list(estimates(run))[1:] == ["town=north", "town=west", "town=(other)"]
    found = run.model.predict(pd.DataFrame({"town": ["moor", "glen"]}))
    assert found["prediction"].tolist() == pytest.approx([frame["y"][:4].mean()] * 2)


def test_a_level_is_not_rare_where_every_level_is_small():
    frame = houses().assign(town=lambda f: [f"town {n % 50}" for n in f.index])
    assert len(estimates(train(frame, Spec("y", ("town",)), 0))) == 50


@pytest.mark.parametrize(
    ("operation", "columns", "by_hand"),
    [
        ("product", ("size", "age"), lambda f: f["size"] * f["age"]),
        ("ratio", ("size", "age"), lambda f: f["size"] / f["age"]),
        ("difference", ("size", "age"), lambda f: f["size"] - f["age"]),
        ("square", ("age",), lambda f: f["age"] ** 2),
        ("sqrt", ("age",), lambda f: f["age"] ** 0.5),
        ("log", ("age",), lambda f: np.log(f["age"])),
        ("year", ("sold",), lambda f: f["sold"].dt.year),
        ("month", ("sold",), lambda f: f["sold"].dt.month_name().str[:3].astype("category")),
        ("weekday", ("sold",), lambda f: f["sold"].dt.day_name().str[:3].astype("category")),
    ],
)
def test_a_derived_input_is_the_column_made_by_hand(operation, columns, by_hand):
    frame = dated()
    derived = train(frame, Spec("y", (Derived(operation, columns),))).model
    made = frame.assign(made=by_hand)
    expected = train(made, Spec("y", ("made",))).model.predict(made)["prediction"]
    np.testing.assert_allclose(derived.predict(frame[list(columns)])["prediction"], expected)


def test_weekdays_carry_their_own_names():
    frame = dated().assign(y=lambda f: f["y"] / 1e6 + (f["sold"].dt.day_name() == "Saturday"))
    found = estimates(train(frame, Spec("y", (Derived("weekday", "sold"),))))
    assert found["weekday of sold=Sat"] == pytest.approx(1, abs=1e-4)


def test_rows_where_a_derived_input_is_undefined_are_reported():
    frame = houses()
    frame.loc[[4, 9], "age"] = 0
    run = train(frame, Spec("y", (Derived("ratio", ("size", "age")),)))
    assert "“size ÷ age” is undefined in rows 4 and 9" in said(run)


def test_a_log_target_is_fitted_in_logs_and_reported_in_its_own_units():
    frame = houses().assign(y=lambda f: np.exp(f["y"]))
    run = train(frame, Spec("y", INPUTS, log_target=True), 0)
    logs = smf.ols("np.log(y) ~ size + age + town", frame).fit().get_prediction().summary_frame()
    expected = np.exp(logs[["mean", "obs_ci_lower", "obs_ci_upper"]])
    np.testing.assert_allclose(run.model.predict(frame).iloc[:, :3], expected)
    misses = frame["y"] - expected["mean"]
    assert run.scores.loc["train", "rmse"] == pytest.approx(np.sqrt((misses**2).mean()))
    with pytest.raises(UserError, match="zero or negative in 1 row"):
        train(xy([1, 2, 3], [0, 1, 5]), Spec("y", log_target=True), 0)


def test_a_number_becomes_above_a_value_or_not():
    frame = houses()
    run = train(frame, Spec("y", INPUTS, above=9))
    assert run.model.target.classes == ("9 or less", "above 9")
    assert estimates(run) == pytest.approx(estimates(train(frame.eval("y = y > 9"), SPEC)))


@pytest.mark.parametrize(
    ("values", "choices", "classes"),
    [
        ([0, 1], {}, ("0", "1")),
        ([0, 1], {"positive": 0.0}, ("1", "0")),
        ([0, 1], {"task": "number"}, ()),
        ([2, 10, 3], {}, ()),
        ([2, 10, 3], {"task": "class"}, ("2", "3", "10")),
        ([True, False], {}, ("False", "True")),
    ],
)
def test_the_kind_of_target_is_read_from_its_values_unless_told(values, choices, classes):
    frame = xy(np.sin(range(30)), np.resize(values, 30))
    assert train(frame, Spec("y", **choices)).model.target.classes == classes
