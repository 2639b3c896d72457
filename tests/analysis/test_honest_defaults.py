"""What `best_fit` notices by itself: groups, rare classes, slips, copies, rules and leaks."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from fitsheet import Spec, best_fit, load_model, train
from fitsheet.advise.targets import first_target
from fitsheet.analysis.recommendation import recommendation
from fitsheet.tables import as_table


def said(analysis):
    return " ".join(map(str, analysis.notes))


def people(name="Student", code=lambda who: 100 + who, seed=0, count=50):
    """Each has a level of their own, which nothing else tells."""
    rng, who = np.random.default_rng(seed), np.arange(count).repeat(8)
    age, height, level = rng.normal((40, 170, 200), (9, 9, 50), (count, 3))[who].T
    hours, y = rng.uniform(10, 50, len(who)), level + rng.normal(0, 2, len(who))
    columns = {name: code(who), "age": age.round(), "height": height.round(), "hours": hours}
    return pd.DataFrame(columns | {"y": y})


def shop(rows=200, seed=0):
    rng = np.random.default_rng(seed)
    a, b, c, d = rng.uniform(10, 50, (4, rows)).round(1)
    return pd.DataFrame(
        {"a": a, "b": b, "c": c, "d": d, "y": 3 * a + 3 * b + rng.normal(0, 9, rows)}
    )


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("Employee No", lambda who: 1_000 + who * 7_919 % 9_000),
        ("Student", lambda who: 1 + who),
        ("Kennung", lambda who: 1 + who),
        ("unit", lambda who: [f"M-{n}" for n in who]),
    ],
)
@pytest.mark.parametrize("dated", [False, True])
def test_repeated_people_are_found_and_both_errors_are_given(name, code, dated):
    frame = people(name, code)
    if dated:
        frame["day"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(
            np.arange(400) % 8 * 50 + np.arange(400) // 8, "D"
        )
        frame = frame.sort_values("day")
    analysis = best_fit(frame, "y")
    assert analysis.split.groups == name
    assert 30 < analysis.error < 80
    assert not analysis.beats_guessing
    assert f"for a new “{name}”" in analysis.verdict
    assert f"For a known “{name}”" in analysis.verdict
    assert name not in train(frame, Spec("y")).model.coefficients().index
    model = load_model(analysis.model.to_json())
    assert (model.predict(frame)["prediction"] - frame["y"]).std() < 3
    strangers = frame.assign(**{name: code(np.full(400, 77))})
    assert model.predict(strangers)["prediction"].std() < 25


@pytest.mark.parametrize("effect", [lambda x: x, lambda x: (x - 15) ** 2 / 5, lambda x: 0 * x])
def test_an_amount_that_repeats_is_no_group(effect):
    frame = shop(400).assign(floor=np.random.default_rng(1).integers(1, 30, 400))
    frame["y"] += 3 * effect(frame["floor"])
    analysis = best_fit(frame, "y")
    assert analysis.split.groups is None
    assert "floor" in analysis.effects().index


def test_a_few_ids_are_a_category():
    frame = shop().assign(StoreID=np.arange(200) % 4 + 1)
    frame["y"] += 50 * (frame["StoreID"] == 2)
    analysis = best_fit(frame, "y")
    assert analysis.model.columns["StoreID"].kind == "category"
    assert analysis.error < 12


@pytest.mark.parametrize("name", ["body mass index", "floor number", "school"])
def test_a_name_alone_makes_no_identifier(name):
    x = np.random.default_rng(0).binomial(12 if name == "school" else 200, 0.4, 50)
    frame = shop(50).assign(**{name: x}, y=lambda f: f["y"] + 100 * x)
    assert name in train(frame, Spec("y")).model.coefficients().index


@pytest.mark.parametrize("labels", [("legit", "fraud"), ("Pass", "Fail"), ("yes", "no"), (1, 0)])
def test_the_rare_class_is_the_one_of_interest(labels):
    frame = shop(2_000)
    rare = np.random.default_rng(1).random(2_000) < (frame["a"] - 10) ** 4 / 8e6
    analysis = best_fit(frame.assign(y=np.where(rare, *labels[::-1])), "y")
    assert analysis.model.positive == str(labels[1])
    held = frame.assign(rare=rare).iloc[analysis.dataset.holdout]
    lift = held.nlargest(40, "a")["rare"].sum() / held["rare"].sum() * 10
    headline = analysis.verdict.split(". ")[0]
    assert "right" not in headline
    assert float(headline.split(" times as well")[0].split()[-1]) == pytest.approx(lift, abs=0.8)


@pytest.mark.parametrize("column", ["y", "a"])
def test_slips_are_named_and_do_not_decide_the_verdict(column):
    frame = shop()
    frame.loc[[3, 50, 99, 150], column] *= 100
    analysis = best_fit(frame, "y")
    assert f"“{column}” in rows 3, 50, 99 and 150" in said(analysis)
    assert analysis.error == best_fit(shop().drop([3, 50, 99, 150]), "y").error
    assert best_fit(frame, "y", drop_slips=False).dataset.used.size == 200
    named = [row for note in train(frame, Spec("y")).notes for row in note.rows]
    assert named == [3, 50, 99, 150]


def test_a_slip_is_found_among_large_values_by_the_rest_of_its_row():
    size = np.random.default_rng(0).lognormal(0, 1.2, 300)
    frame = pd.DataFrame(
        {"size": size, "y": size * np.random.default_rng(1).lognormal(0, 0.1, 300)}
    )
    frame.loc[row := np.argsort(size)[60], "y"] *= 100
    assert f"“y” in row {row} " in said(best_fit(frame, "y"))


def test_long_tails_giants_and_kinds_of_their_own_are_no_slips():
    tails = [
        pd.DataFrame(np.random.default_rng(s).lognormal(0, 1.5, (80, 2)), columns=[*"xy"])
        for s in range(100)
    ]
    assert sum(train(f, Spec("y"), drop_slips=True).dataset.used.size < 80 for f in tails) <= 3
    giant, bulk = shop(), shop().assign(kind="retail")
    giant.loc[5, ["a", "y"]] *= 100
    bulk.loc[:3, "y"], bulk.loc[:3, "kind"] = bulk["y"] * 100, "wholesale"
    assert best_fit(giant, "y").dataset.used.size == best_fit(bulk, "y").dataset.used.size == 200


@pytest.mark.parametrize("seed", range(5))
def test_noise_pasted_three_times_is_no_pattern(seed):
    once = pd.DataFrame(np.random.default_rng(seed).normal(size=(40, 2)).round(2), columns=[*"xy"])
    analysis = best_fit(pd.concat([once] * 3, ignore_index=True), "y")
    assert not analysis.beats_guessing
    assert "80 rows are left out as a copy" in said(analysis)


def test_rows_that_agree_by_chance_all_count():
    rng = np.random.default_rng(0)
    dose = rng.integers(1, 11, 300)
    frame = pd.DataFrame({"dose": dose, "y": (3 * dose + rng.normal(0, 1, 300)).round()})
    assert best_fit(frame, "y").dataset.used.size == 300


@pytest.mark.parametrize(
    ("make", "rule"),
    [
        (lambda f: 250 * f["a"] * f["b"], "“y” = 250 × “a” × “b”"),
        (lambda f: f["a"] / f["c"], "“y” = “a” ÷ “c”"),
        (lambda f: 1.8 * f["a"] + 32, "“y” = 1.8 × “a” + 32"),
        (lambda f: (1.8 * f["a"] + 32).round(1), "× “a” + 32"),
        (lambda f: f["a"] - f["d"], "“y” = “a” − “d”"),
    ],
)
@pytest.mark.parametrize("rows", [20, 200])
def test_an_exact_rule_is_shown_with_a_question(make, rule, rows):
    analysis = best_fit(shop(rows).assign(y=make), "y")
    assert rule in analysis.verdict
    assert "Will you know" in said(analysis)
    assert analysis.beats_guessing
    assert analysis.error < 0.01 * make(shop(rows)).std()


def test_the_parts_of_a_total_are_held_back_where_other_columns_predict_it():
    frame = shop().assign(cash=lambda f: f["y"] * f["c"] / 60, card=lambda f: f["y"] - f["cash"])
    analysis = best_fit(frame, "y")
    assert "“y” = “cash” + “card”. Will you know them" in said(analysis)
    assert analysis.inputs == ("a", "b", "c", "d")


def test_a_column_filled_in_for_one_outcome_is_asked_about():
    frame = shop(400).assign(y=lambda f: np.where(f["y"] > 200, "left", "stayed"))
    frame["reason"] = pd.Series(np.resize(["pay", "move", "boss"], 400)).where(frame["y"] == "left")
    analysis = best_fit(frame, "y")
    asked = "filled in only where “y” is “left”. Will you know it"
    assert "reason" not in analysis.inputs
    assert asked in said(analysis)
    assert asked in said(best_fit(frame, "y", ["a", "reason"]))


def test_an_input_that_carries_the_model_is_asked_about():
    assert "Will you know" not in said(best_fit(shop(), "y"))
    frame = shop().assign(minutes=lambda f: f["y"] + np.random.default_rng(1).normal(0, 20, 200))
    notes = best_fit(frame.drop(columns=["a", "b"]).assign(e=shop(seed=1)["a"]), "y").notes
    assert [note.columns for note in notes if note.level == "question"] == [("minutes",)]


def test_an_input_that_merely_drives_an_amount_is_not_asked_about():
    rank = np.resize(["junior", "senior", "head"], 200)
    frame = shop().assign(rank=rank, y=lambda f: f["y"] + 150 * (rank == "head"))
    assert "Will you know" not in said(best_fit(frame, "y"))


def test_a_calibration_with_its_run_beside_it_is_not_asked_about():
    frame = pd.DataFrame({"run": np.arange(48) // 16, "conc": np.resize(2.0 ** np.arange(8), 48)})
    frame["y"] = frame["conc"] / 50 + np.random.default_rng(0).normal(0, 0.02, 48)
    assert "Will you know" not in said(best_fit(frame, "y", ["run", "conc"]))


def test_the_class_as_a_code_is_held_back():
    frame = shop().assign(code=lambda f: (f["y"] > 180) * 1)
    analysis = best_fit(frame.assign(y=np.where(frame["code"], "in", "out")), "y")
    assert "code" not in analysis.inputs
    assert "under other names" in said(analysis)


def test_a_row_that_outweighs_the_rest_is_named_but_a_long_tail_is_not():
    rng = np.random.default_rng(0)
    frame = shop(140).assign(y=lambda f: 46 * np.exp(rng.normal(0, 0.2, 140)))
    frame.loc[20, "y"] = 190
    assert [note.rows for note in best_fit(frame, "y").notes if note.kind == "slips"] == [(20,)]
    tailed = frame.assign(y=np.exp(frame["a"] / 10 + rng.normal(0, 1.5, 140)))
    assert "out of line" not in said(best_fit(tailed, "y"))


def test_a_held_out_row_that_makes_the_score_is_named():
    frame = shop(140).assign(y=46 * np.exp(np.random.default_rng(0).normal(0, 0.2, 140)))
    row = int(best_fit(frame, "y").dataset.holdout[0])
    frame.loc[row, "y"] = 150
    assert [note.rows for note in best_fit(frame, "y").notes if note.kind == "slips"] == [(row,)]


def test_a_column_that_stops_where_the_target_does_is_held_back():
    frame = shop().assign(fee=lambda f: f["y"] / 9 + np.random.default_rng(1).normal(0, 3, 200))
    frame.loc[195:, ["y", "fee"]] = np.nan
    analysis = best_fit(frame, "y")
    assert analysis.inputs == ("a", "b", "c", "d")
    assert "“fee” is not used: the rows to predict have no such value" in said(analysis)
    frame.loc[195:, ["a", "b", "c"]] = np.nan
    assert "fee" in best_fit(frame, "y").inputs


def test_the_first_target_heeds_the_file_and_a_run_of_flags():
    frame = shop().iloc[:, :4].set_axis(["stay", "weight", "insured", "smoker"], axis=1)
    flags = frame.assign(insured=frame["insured"] > 30, smoker=frame["smoker"] > 30)
    assert first_target(as_table(frame)) == "smoker"
    assert first_target(as_table(flags)) == "stay"
    assert first_target(replace(as_table(flags), name="Birth weights.xlsx")) == "weight"


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["area", "SalePrice", "Sub Class", "Sale Condition"], "SalePrice"),
        (["churned", "tenure", "fee", "age"], "churned"),
        (["temperature", "pressure", "viscosity", "Order ID"], "viscosity"),
        (["rain", "harvest", "latitude", "longitude"], "rain"),
        (["price", "advertising", "shelf", "sales"], "sales"),
        (["depth", "average", "readings", "std. dev."], "average"),
    ],
)
def test_the_first_target_is_the_likeliest(names, expected):
    assert first_target(as_table(shop().iloc[:, :4].set_axis(names, axis=1))) == expected


def test_the_verdict_counts_calls_at_the_threshold():
    frame = shop(400).assign(y=lambda f: np.where(f["y"] > 180, "yes", "no"))
    analysis = best_fit(frame, "y").but(threshold=0.02)
    held = frame.iloc[analysis.dataset.holdout]
    calls = recommendation(analysis).run.model.deciding_at(0.02).predict(held)["prediction"]
    assert f"right {(calls == held['y']).mean():.0%} of the time" in analysis.verdict
