"""`solve`: the value that gives a result, and its interval."""

import numpy as np
import pandas as pd
import pytest
from export_models import case, rows
from scipy import stats

from fitsheet import Derived, Spec, UserError, train


def fitted(x, y, **choices):
    return train(pd.DataFrame({"x": x, "y": y}), Spec("y", **choices), holdout=0).model


@pytest.mark.parametrize(
    "kind", ["linear", "categorical", "log target", "interactions", "logistic", "numbered classes"]
)
def test_solve_inverts_predict(kind):
    model = case(kind).model
    figure = "probability" if model.target.classes else "prediction"
    for row in rows()[list(model.columns)].dropna().head(5).to_dict("records"):
        wanted = model.predict(pd.DataFrame([row]))[figure].item()
        others = {name: value for name, value in row.items() if name != "x"}
        found = model.solve("x", wanted, others)
        assert list(found) == ["x", "low", "high", "note"]
        again = model.predict(pd.DataFrame([others | {"x": found.x.item()}]))[figure].item()
        assert again == pytest.approx(wanted, rel=1e-9)
        assert "answers" in found.note.item() or found.x.item() == pytest.approx(row["x"])


def test_a_lines_interval_is_fiellers():
    x = np.array([0, 1, 2, 5, 10, 20, 40.0])
    y = 0.01 + 0.02 * x + np.random.default_rng(0).normal(0, 0.02, 7)
    slope, intercept = np.polyfit(x, y, 1)
    bound = stats.t.ppf(0.975, 5) ** 2 * ((y - intercept - slope * x) ** 2).sum() / 5
    gap, spread = 0.5 - y.mean(), ((x - x.mean()) ** 2).sum()
    ends = x.mean() + np.roots(
        [slope**2 - bound / spread, -2 * slope * gap, gap**2 - bound * 8 / 7]
    )
    [found] = fitted(x, y).solve("x", [0.5]).itertuples(index=False)
    assert found[:3] == pytest.approx([(0.5 - intercept) / slope, *sorted(ends)], rel=1e-9)
    assert found.note == ""


@pytest.mark.parametrize(
    ("curve", "choices"),
    [(lambda x: 2 + 3 * x, {}), (lambda x: 2 + 4 * x - 0.1 * x * x, {"degree": 2})],
    ids=["line", "bend"],
)
def test_intervals_cover_in_a_simulated_calibration(curve, choices):
    rng, x, covered = np.random.default_rng(3), np.linspace(0, 10, 8).repeat(2), []
    for _ in range(150):
        model, truth = (
            fitted(x, curve(x) + rng.normal(0, 0.5, 16), **choices),
            rng.uniform(1, 9, 20),
        )
        found = model.solve("x", curve(truth) + rng.normal(0, 0.5, 20))
        covered += [*((found.low <= truth) & (truth <= found.high))]
    assert 0.93 <= np.mean(covered) <= 0.97


def test_two_answers_none_and_one_beyond_the_rows_are_told():
    x = np.arange(11.0)
    found = fitted(x, 25 - (x - 5) ** 2, degree=2).solve("x", [16, 30, -11, np.nan, 24.99999])
    assert found.x[0] == pytest.approx(2)
    assert found.note[0] == "Two answers: 2 and 8."
    assert found.iloc[1, :3].isna().all()
    assert found.note[1] == "No value gives this. From 0 to 10, the result stays between 0 and 25."
    assert abs(found.x[2] - 5) == pytest.approx(6)
    assert "Outside the known values, 0 to 10." in found.note[2]
    assert np.isnan(found.x[3])
    assert "Two answers" in found.note[4]


def test_a_flat_curve_leaves_the_interval_open():
    y = np.random.default_rng(0).normal(size=20)
    found = fitted(np.arange(20.0), y).solve("x", y.mean())
    assert (found.low.item(), found.high.item()) == (-np.inf, np.inf)
    assert "too flat" in found.note.item()


def test_a_column_is_solved_through_what_is_derived_from_it():
    x = np.geomspace(0.001, 100, 30)
    model = fitted(x, 3 + 2 * np.log(x), inputs=(Derived("log", ("x",)),))
    wanted = np.array([1e-5, 0.002, 1, 100])
    assert list(model.solve("x", 3 + 2 * np.log(wanted)).x) == pytest.approx(wanted)


def test_a_date_is_solved_as_a_date():
    days = pd.date_range("2024-01-01", periods=50)
    model = fitted(days, np.arange(50.0) * 2, inputs=("x",))
    assert model.solve("x", 120).x.item() == pd.Timestamp("2024-03-01")


@pytest.mark.parametrize(
    ("kind", "call", "cause"),
    [
        ("categorical", ("colour", 30), "not a number that the model uses"),
        ("categorical", ("x", "many"), "as numbers"),
        ("categorical", ("x", 30, {"size": 1}), "does not use “size”"),
        ("linear", ("x", 30, {"z": "abc"}), "cannot be “abc”"),
        ("logistic", ("x", 50), "between 0 and 1"),
        ("three classes", ("x", 0.5), "3 classes"),
    ],
)
def test_what_cannot_be_solved_is_refused(kind, call, cause):
    with pytest.raises(UserError, match=cause):
        case(kind).model.solve(*call)
