"""`explain`: each input's part, from the typical row's figure to a row's own."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from export_models import KINDS, case, rows

from fitsheet import Spec, load_model, train


@pytest.mark.parametrize("kind", KINDS)
def test_parts_add_up_to_the_prediction(kind):
    model, new = case(kind).model, case(kind).new
    parts = model.explain(new)
    figure = model.predict(new)["probability" if model.target.classes else "prediction"]
    assert list(parts) == ["typical", *map(str, model.design.inputs)]
    largest = parts.abs().max(axis=1)
    assert ((parts.sum(axis=1) - figure).abs() <= 1e-9 * largest + 1e-12).all()
    assert load_model(model.to_json()).explain(new).equals(parts)


def test_a_straight_lines_part_is_its_slope_times_the_step():
    model = train(rows(), Spec("y", ("x", "z", "colour"))).model
    new, slopes = rows().head(20), model.coefficients().estimate
    parts = model.explain(new)
    for name in "xz":
        assert list(parts[name]) == pytest.approx(slopes[name] * (new[name] - model.typical[name]))
    typical = model.predict(pd.DataFrame([model.typical])).prediction.item()
    assert list(parts.typical) == pytest.approx([typical] * 20)


def test_parts_of_pairs_are_shapley_values():
    names = ("x", "z", "year")
    model = train(rows(), Spec("y", names, degree=2)).model
    row, expected = rows().iloc[7], dict.fromkeys(names, 0.0)
    for order in permutations(names):
        way = [dict(model.typical) | {n: row[n] for n in order[:step]} for step in range(4)]
        for name, move in zip(
            order, np.diff(model.predict(pd.DataFrame(way)).prediction), strict=True
        ):
            expected[name] += move / 6
    assert model.explain(rows().iloc[[7]]).iloc[0, 1:].to_dict() == pytest.approx(expected)


@pytest.mark.parametrize("kind", ["interactions", "log target", "logistic", "three classes"])
def test_an_input_at_its_typical_value_has_no_part(kind):
    model = case(kind).model
    parts = model.explain(pd.DataFrame([dict(model.typical) | {"x": 70}, model.typical]))
    assert abs(parts.x[0]) > 0.01
    assert np.abs(parts.drop(columns=["typical", "x"]).to_numpy()).max() < 1e-9
    assert abs(parts.x[1]) < 1e-9


def test_parts_that_cancel_are_still_shown():
    frame = pd.DataFrame({"a": [1, 2, 3, 1, 2, 3.0], "b": [1, 1, 1, 3, 3, 3.0]})
    frame["y"] = np.exp(0.1 * (frame.a - frame.b))
    model = train(frame, Spec("y", ("a", "b"), log_target=True), holdout=0).model
    parts = model.explain(pd.DataFrame([{name: v + 1 for name, v in model.typical.items()}]))
    assert [parts.a[0], parts.b[0]] == pytest.approx(parts.typical[0] * np.array([0.1, -0.1]), 1e-4)
