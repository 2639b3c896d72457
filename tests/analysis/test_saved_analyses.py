"""A saved analysis comes back whole, and any other bytes are refused in words."""

import json
import random
from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pandas as pd
import pytest

from fitsheet import Analysis, Derived, UserError, best_fit, open_analysis
from fitsheet.analysis.upload import Upload
from fitsheet.plan import Plan, Setup

FIXTURES = Path(__file__).with_name("fixtures")


def orders(rows=80, seed=0, slope=3):
    rng = np.random.default_rng(seed)
    size, town = rng.uniform(1, 9, rows), rng.choice(["Leeds", "York"], rows)
    day = pd.Timestamp("2021-03-01") + pd.to_timedelta(rng.integers(0, 900, rows), "D")
    cost = 5 + slope * size + 4 * (town == "York") + rng.normal(0, 1, rows)
    return pd.DataFrame({"size": size, "town": town, "day": day, "cost": cost})


def members(content):
    with ZipFile(BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(files):
    with ZipFile(file := BytesIO(), "w", ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def edited(content, change):
    files = members(content)
    change(contents := json.loads(files["analysis.json"]))
    return zipped(files | {"analysis.json": json.dumps(contents)})


@pytest.fixture(scope="module")
def saved():
    upload = Upload("orders.csv", orders().to_csv(index=False).encode())
    made = Derived("log", ("size",))
    plan = Plan(target="cost", made=(made,), removed=("day",), pins=(Setup(inputs=(made,)),))
    return Analysis(upload.read({}), plan.but(leave_out=(4,), at_random=True), upload).to_bytes()


@pytest.mark.parametrize("labels", [range(80), [f"order {n}" for n in range(80)]])
def test_a_data_frame_comes_back_with_the_same_verdict_and_predictions(labels):
    frame = orders().set_axis(labels)
    frame.iloc[3, :3] = None
    first = best_fit(frame, "cost", leave_out=[labels[7]], seed=3)
    again = open_analysis(first.to_bytes())
    assert again.plan == first.plan
    assert (again.verdict, again.error) == (first.verdict, first.error)
    assert again.model.predict(orders(9, 1)).equals(first.model.predict(orders(9, 1)))


def test_without_rows_it_holds_no_sheet_and_opens_on_a_new_one():
    content = best_fit(orders(), "cost", ["size", "town"]).to_bytes(rows=False)
    assert set(members(content)) == {"analysis.json", "model.json"}
    with pytest.raises(UserError, match="without its rows"):
        open_analysis(content)
    assert open_analysis(content, orders(seed=1)).inputs == ("size", "town")


def test_the_earlier_model_is_judged_on_rows_that_it_never_saw():
    old, new = orders(), orders(200, 1, slope=4)
    first = best_fit(old, "cost", ["size", "town"], latest=None)
    later = first.rerun(pd.concat([old, new], ignore_index=True))
    miss = np.sqrt(np.mean((first.model.predict(new)["prediction"] - new["cost"]) ** 2))
    said = next(note.text for note in later.notes if "earlier model" in note.text)
    assert f"On the 200 new rows, the earlier model typically misses by {miss:.3g}." in said
    assert "and the refitted model typically misses by" in said


def test_version_1_opens_whole_and_predicts_what_it_did():
    analysis = open_analysis((FIXTURES / "version-1.fitsheet").read_bytes())
    assert (analysis.target, analysis.inputs) == ("cost", ("size", "town"))
    assert (analysis.plan.leave_out, len(analysis.plan.pins)) == ((4,), 1)
    expected = pd.read_csv(FIXTURES / "version-1-predictions.csv")
    np.testing.assert_allclose(
        analysis.model.predict(expected)["prediction"], expected["then"], 1e-6
    )


def test_a_saved_model_predicts_where_fitting_again_would_give_another(saved):
    other = best_fit(orders(slope=9), "cost", ["size"]).model
    analysis = open_analysis(zipped(members(saved) | {"model.json": other.to_json()}))
    assert analysis.model.predict(orders()).equals(other.predict(orders()))


def test_a_refusal_names_its_cause(saved, monkeypatch):
    cases = {
        saved[: len(saved) // 2]: "damaged",
        zipped(members(saved) | {"sheet": b"a,b\n1,2\n"}): "damaged",
        edited(saved, lambda contents: contents.update(version=2)): "newer",
        edited(saved, lambda contents: contents["plan"].update(lasso=1)): "newer",
        edited(saved, lambda contents: contents["plan"].update(degree=99)): "damaged",
        edited(
            saved, lambda contents: contents["plan"].update(reading={"name": 1})
        ): "no way to read",
        zipped(members(saved) | {"sheet": bytes(11 * 2**20)}): "limit of 10 MB",
    }
    monkeypatch.setenv("FITSHEET_LIMITS", "hosted")
    for content, cause in cases.items():
        with pytest.raises(UserError, match=cause):
            open_analysis(content)


def test_no_mangling_gives_anything_but_an_analysis_or_a_refusal(saved):
    rng = random.Random(0)
    odd = [None, -1, 1e308, 2**70, "", "size", True, [], [[]], [None], [0.5], {}, {"kinds": []}]
    packed = Upload.of(open_analysis(saved).table).content

    def flipped(content):
        content = bytearray(content)
        for _ in range(rng.randint(1, 3)):
            content[rng.choice([rng.randrange(len(content)), rng.randint(-200, 300)])] = (
                rng.randrange(256)
            )
        return bytes(content)

    def odd_plan(contents):
        contents["plan"][rng.choice(list(Plan.model_fields))] = rng.choice(odd)

    attempts = [
        lambda: open_analysis(flipped(saved)).model,
        lambda: open_analysis(edited(saved, odd_plan)).model,
        lambda: Upload("table", flipped(packed)).read({}),
    ]
    refused = 0
    for attempt in attempts * 150:
        try:
            attempt()
        except UserError:
            refused += 1
    assert 200 < refused < 450
