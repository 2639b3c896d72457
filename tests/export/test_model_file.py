"""The model file: it round-trips, holds no rows, and survives whatever is done to it."""

import json
import random
import time
import tracemalloc
from dataclasses import fields
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from export_models import KINDS, case, rows

from fitsheet import Descent, Spec, UserError, load_model, read_table, train
from fitsheet.export import workbook as workbook_module
from fitsheet.export.formula import cell_formula
from fitsheet.model.file import schema
from fitsheet.tables import Column

FIXTURES = Path(__file__).with_name("fixtures")
ODD_VALUES = [
    *(None, True, 0, 1, -1, 2, 5.0, 0.5, 10**9, 10**400, 1e-300, 1e-150, 1e150, -1e199, 1e308),
    *(float("nan"), float("inf"), "", "x", "1", "(other)", "date", "number", "category", "log"),
    *("\ud800", "\0", "x" * 40_000, [], {}, [[]], [0], [[1.0]], ["x", "x"], {"x": 1}),
]


def assert_same(loaded, model, new):
    pd.testing.assert_frame_equal(loaded.predict(new), model.predict(new), check_exact=True)
    pd.testing.assert_frame_equal(loaded.coefficients(), model.coefficients(), check_exact=True)
    assert (loaded.columns, loaded.target) == (model.columns, model.target)
    assert (loaded.record, loaded.withheld) == (model.record, model.withheld)
    assert loaded.to_json() == model.to_json()


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_model_round_trips(kind):
    model = case(kind).model
    assert_same(load_model(model.to_json().encode()), model, case(kind).new)


@pytest.mark.parametrize(
    ("data", "choices"),
    [
        ({"x": [1000, 2000, 3000, 4000]}, {"solver": Descent(alpha=1e6), "scaling": "none"}),
        ({"x": [1, 2, 8, 9], "y": ["no", "no", "yes", "yes"]}, {}),
        ({"x": [1, 0, 1, 0], "z": [0, 1, 0, 1]}, {}),
        ({"x": [1, 2, 4, 8]}, {"degree": 5}),
        ({"x": [1, 2, 4, 8], "z": [0.1] * 4}, {"degree": 2}),
        ({"x": [1e-90, 2e-90, 4e-90, 9e-90], "z": [1e90, 5e90, 2e90, 3e90]}, {}),
        ({"x": ["1", "b", "1", "b"], "y": [0, 1, 1, 0]}, {"baselines": (("x", 1),), "positive": 0}),
    ],
    ids=["diverged", "separated", "redundant", "saturated", "constant", "extreme", "numbers"],
)
def test_troubled_fits_round_trip(data, choices):
    frame = pd.DataFrame({"y": [3, 5, 7, 10]} | data)
    model = train(frame, Spec("y", tuple(frame.columns[1:]), **choices), holdout=0).model
    assert_same(load_model(model.to_json()), model, frame)


def test_all_that_is_known_about_a_column_is_stored():
    assert set(schema.Written.model_fields) >= {field.name for field in fields(Column)}


@pytest.mark.parametrize("target", ["y", "passed", "grade"])
def test_no_rows_are_stored(target):
    text = train(rows(), Spec(target, ("x", "z", "colour")), holdout=0).model.to_json()
    for name in ("x", "z", "y"):
        stored = {value for value in rows()[name].tolist() if repr(value) in text}
        assert stored == (set() if name == "y" else {rows()[name].min(), rows()[name].max()})
    assert text.count(",") < len(rows())


@pytest.mark.parametrize("name", ["number", "two-classes", "three-classes"])
def test_version_1_still_opens(name):
    model = load_model((FIXTURES / f"v1-{name}.json").read_bytes())
    found = model.predict(read_table(FIXTURES / "v1-new-rows.csv")).drop(columns="note")
    expected = pd.read_csv(FIXTURES / f"v1-{name}-expected.csv")
    pd.testing.assert_frame_equal(
        found[expected.columns].reset_index(drop=True), expected, check_dtype=False, rtol=1e-10
    )


def changed(**parts):
    return json.dumps(json.loads(case("categorical").model.to_json()) | parts)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda: b"", "not a Fitsheet model"),
        (lambda: b"\x89PNG\xff", "not a Fitsheet model"),
        (lambda: "[" * 50_000, "not a Fitsheet model"),
        (lambda: changed()[:-9], "not a Fitsheet model"),
        (lambda: changed(version=3), "newer Fitsheet"),
        (lambda: changed(intercept=[1.0, 2.0]), "damaged"),
        (lambda: changed(outcome={"written": {}, "classes": ["a"] * 200_000}), "damaged"),
        (lambda: "[" + "[]," * 2_000_000 + "0]", "too large"),
    ],
)
def test_refusals_name_the_cause_and_cost_little(content, cause):
    text, start = content(), time.process_time()
    tracemalloc.start()
    with pytest.raises(UserError, match=cause):
        load_model(text)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20_000_000
    assert time.process_time() - start < 2


def damaged(text, rng):
    """One change at a random place: a value replaced, removed, repeated or moved, or a text renamed."""
    parent = document = json.loads(text)
    while True:
        key = rng.choice(list(parent) if isinstance(parent, dict) else range(len(parent)))
        if not isinstance(parent[key], dict | list) or not parent[key] or rng.random() < 0.1:
            break
        parent = parent[key]
    old, change = parent[key], rng.random()
    if change < 0.08:
        del parent[key]
    elif change < 0.16 and isinstance(parent, list):
        parent.insert(0, parent.pop(key) if rng.random() < 0.5 else old)
    elif change < 0.6 and isinstance(old, str):
        new = rng.choice([value for value in ODD_VALUES if isinstance(value, str)])
        return text.replace(json.dumps(old), json.dumps(new))
    elif change < 0.6 and isinstance(old, float):
        parent[key] = rng.choice([value for value in ODD_VALUES if isinstance(value, float)])
    else:
        parent[key] = rng.choice(ODD_VALUES)
    return json.dumps(document)


def use(model):
    """A renamed column, or a model beyond a spreadsheet's range, is a UserError."""
    cells = {"number": [1.0, 60.0, None], "category": ["Red", "?", None]}
    cells["date"] = pd.to_datetime(["2020-01-01", "2021-06-01", None])
    new = pd.DataFrame({name: cells[column.kind] for name, column in model.columns.items()})
    assert model.predict(new).prediction.notna().all()
    assert np.isfinite(model.coefficients().estimate).all()
    assert load_model(model.to_json()).to_json() == model.to_json()
    assert (cell_formula(model) or "=").startswith("=")
    assert workbook_module.workbook(model).startswith(b"PK")


def fuzz(kind, seeds):
    text, opened = case(kind).model.to_json(), 0
    for seed in seeds:
        try:
            use(load_model(damaged(text, random.Random(f"{kind} {seed}"))))
            opened += 1
        except UserError as error:
            if len(str(error)) > 500:
                pytest.fail(f"Seed {seed} gives a message of {len(str(error))} characters.")
    return opened


@pytest.mark.parametrize(
    "kind", ["categorical", "derived", "dates", "numbered classes", "three classes"]
)
def test_a_damaged_file_is_refused_or_works(kind, monkeypatch):
    monkeypatch.setattr(workbook_module, "MOST_READY_ROWS", 1)
    assert 0 < fuzz(kind, range(60)) < 60
