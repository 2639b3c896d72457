"""Whatever the table or the settings: a finite result, or a UserError."""

from contextlib import suppress
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made_up_frames import INPUTS, estimates, houses, xy

from fitsheet import Derived, Descent, Spec, UserError, compare, train
from fitsheet.evaluate.learning_curve import learning_curve
from fitsheet.evaluate.selection import forward_selection
from fitsheet.model.fit import textbook_learner
from mlcore.scaling import SCALINGS

COLUMNS = {
    "plain": lambda z: z,
    "huge": lambda z: z * 1e99,
    "tiny": lambda z: z * 1e-90,
    "offset": lambda z: z + 1e15,
    "long-tailed": lambda z: np.exp(20 * z),
    "one outlier": lambda z: np.where(z == z.max(), 1e99, z),
    "infinite": lambda z: np.where(z > 1, np.inf, z).astype("float32"),
    "constant": lambda z: np.full(len(z), 0.1),
    "bool": lambda z: z > 0,
    "nullable": lambda z: pd.array(z.round().astype(int), "Int64"),
    "decimal": lambda z: [Decimal(f"{value:.2f}") for value in z],
    "text": lambda z: np.array([*"abc"])[np.digitize(z, [0, 1])],
    "one word": lambda z: ["same"] * len(z),
    "names": lambda z: [f"name {n}" for n in range(len(z))],
    "dates": lambda z: pd.Timestamp("2020-01-01") + pd.to_timedelta((99 * z).round(), "D"),
}


@st.composite
def tables(draw):
    rng = np.random.default_rng(draw(st.integers(0, 99)))
    m, columns = draw(st.sampled_from([30, 3, 5, 8])), {}
    for name in ["y", "a", "b"][: draw(st.integers(2, 3))]:
        column = pd.Series(COLUMNS[draw(st.sampled_from(list(COLUMNS)))](rng.normal(size=m)))
        columns[name] = column.mask(rng.random(m) < draw(st.sampled_from([0, 0, 0.3])))
    frame = pd.DataFrame(columns)
    return frame.set_axis([0] * m) if draw(st.booleans()) else frame


@settings(derandomize=True, database=None, deadline=None, max_examples=150)
@given(
    frame=tables(),
    suggested=st.booleans(),
    degree=st.sampled_from([1, 2, 20]),
    lam=st.sampled_from([0, 1e-12, 1, 1e15]),
    scaling=st.sampled_from(list(SCALINGS)),
    solver=st.sampled_from([None, None, Descent(epochs=9), Descent(1e3, 30), Descent(None, 3, 1)]),
    split=st.sampled_from([{}, {"holdout": 0}, {"latest": "a"}, {"groups": "a"}]),
)
def test_any_table_gives_finite_figures_or_a_user_error(
    frame, suggested, degree, lam, scaling, solver, split
):
    inputs = None if suggested else tuple(frame.columns[1:])
    spec = Spec("y", inputs, degree, lam, scaling, solver, interactions=False)
    with suppress(UserError):
        run = train(frame, spec, **split)
        assert all(str(note).endswith(".") for note in run.notes)
        assert np.isfinite([run.scores.iloc[0, 0], *run.history["train_cost"]]).all()
        found = run.model.predict(frame).drop(columns=["low", "high"], errors="ignore")
        assert found.index.equals(frame.index)
        assert found.notna().all(axis=None)
        assert np.isfinite(list(estimates(run).values())).all()
        study = compare(frame, spec, [1, 2], [0, 1], folds=2, **split)
        assert study.errors.notna().all(axis=None)
        assert study.beats_guessing in (True, False)
        if len(frame) <= 5:
            assert forward_selection(run.dataset, spec).chosen
            assert not np.isnan(
                learning_curve(run.dataset, textbook_learner(run.dataset, spec)).losses.means
            ).any()


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_an_empty_new_file_gets_no_rows(classes):
    frame = houses(classes=classes)
    model = train(frame, Spec("y", INPUTS)).model
    assert model.predict(frame[:0]).shape == (0, model.predict(frame).shape[1])


@pytest.mark.parametrize(
    "dtype", ["Int64", "Float32", "uint8", "int64[pyarrow]", object, str, Decimal]
)
def test_numbers_are_numbers_in_any_dtype(dtype):
    frame = xy([1, 2, 3, 200], [3, 5, 7, 255])
    typed = frame.map(Decimal) if dtype is Decimal else frame.astype(dtype)
    expected = np.polyfit(frame["x"], frame["y"], 1)[::-1]
    assert list(estimates(train(typed, Spec("y"), 0)).values()) == pytest.approx(expected)


@pytest.mark.parametrize("solver", [None, Descent(epochs=9)])
def test_a_held_out_miss_beyond_any_number_is_refused_by_its_row(solver):
    frame = xy([1, 2, 3, 1e99], [1e98, 3e98, 4e98, 1e98])
    with pytest.raises(UserError, match="row 3 is too large"):
        train(frame, Spec("y", ("x",), solver=solver), holdout=[3])


def test_coefficients_beyond_any_number_are_refused_while_predictions_hold():
    frame = houses().eval("age = age * 1e-40")
    run = train(frame, Spec("y", ("age",), 10))
    assert run.scores.to_numpy() == pytest.approx(train(houses(), run.model.spec).scores.to_numpy())
    with pytest.raises(UserError, match="too large or too small"):
        run.model.coefficients()


@pytest.mark.parametrize(
    ("frame", "cause"),
    [
        (pd.DataFrame({"y": [1, 2, 4]}), "no input"),
        (pd.DataFrame({"x": [1, 2, 4]}), "no column “y”"),
        (xy([], []), "no rows"),
        (xy([1], [1]), "only 1 row"),
        (xy([1, 2, 3], [5, 5, 5]), "nothing to predict"),
        (xy([1, 2, 3], [*"aaa"]), "nothing to tell apart"),
        (xy([1, 2, 3], pd.date_range("2020", periods=3)), "holds dates"),
        (xy([1, 2, 3], [1e200, 2, 3]), "too large"),
        (xy([1, 2, 3], [1e-200, 2e-200, 4e-200]), "too small"),
        ([[1, 2]], "DataFrame"),
    ],
)
def test_a_hopeless_table_is_refused_with_the_cause(frame, cause):
    with pytest.raises(UserError, match=cause):
        train(frame, Spec("y"), 0)


@pytest.mark.parametrize(
    "choices",
    [
        *({"target": bad} for bad in (None, 3, ["y"])),
        *({"inputs": bad} for bad in (5, (), ("y",), ("nowhere",), [["age"]], [None])),
        *({"degree": bad} for bad in (0, 21, 1.5, "2", True, None, 10**400)),
        *({"lam": bad} for bad in (-1, np.nan, np.inf, "1")),
        *(
            {"solver": bad}
            for bad in ("sgd", Descent(0), Descent(epochs=0), Descent(batch_size=1.5))
        ),
        *({"baselines": bad} for bad in (3, ("town", "west"))),
        {"inputs": (Derived("log", "town"),)},
        {"scaling": "robust"},
        {"scaling": ["max"]},
        {"missing": None},
        {"positive": ["a"]},
        {"log_target": "no"},
        {"threshold": 2},
        {"above": "9"},
    ],
    ids=lambda choices: str(choices)[:40],
)
def test_a_bad_choice_is_a_user_error(choices):
    with pytest.raises(UserError):
        train(houses(20), Spec(**{"target": "y", **choices}))


@pytest.mark.parametrize(
    "choices",
    [
        *({"holdout": bad} for bad in (1, -0.1, None, "all", [999], range(20), [True, False] * 10)),
        *({"degrees": bad} for bad in ([], [0], [1.5], "two")),
        *({"folds": bad} for bad in (1, 2.5)),
        *({"latest": bad} for bad in ("town", "nowhere", ["age"])),
        {"lambdas": [-1]},
        {"seed": -1},
        {"latest": "age", "groups": "town"},
    ],
    ids=str,
)
def test_a_bad_split_or_grid_is_a_user_error(choices):
    with pytest.raises(UserError):
        compare(houses(20), Spec("y"), **choices)
