"""Effects and importance, against statsmodels, real refits, and tables whose truth is known."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from fitsheet import Derived, Spec, best_fit, train
from fitsheet.analysis import Analysis
from fitsheet.analysis.effects import effects
from fitsheet.evaluate.importance import accuracy_lost
from fitsheet.model.moves import Change
from fitsheet.plan import Plan
from fitsheet.tables import as_table


def textbook(frame, target, inputs, holdout=0, **spec):
    run = train(frame, Spec(target, inputs, **spec), holdout)
    return effects(Analysis(as_table(frame), Plan()), run, run.model)


def staff(rows=600, seed=0):
    rng = np.random.default_rng(seed)
    job = rng.choice(["clerk", "driver", "retired", "cook"], rows, p=[0.4, 0.3, 0.1, 0.2])
    age, noise = rng.normal(40, 12, rows), rng.normal(size=rows)
    score = 0.05 * (age - 40) + 1.5 * (job == "retired")
    yes = (score + rng.logistic(size=rows) > 0.5).astype(int)
    pay = 10 * score + rng.normal(0, 5, rows)
    return pd.DataFrame({"job": job, "age": age, "noise": noise, "pay": pay, "yes": yes})


def test_a_straight_fit_gives_the_coefficients_own_intervals_and_tests():
    frame = staff()
    found = textbook(frame, "pay", ("job", "age", "noise")).frame()
    referee = smf.ols("pay ~ job + age + noise", frame).fit()
    assert list(found.columns) == ["change", "effect", "low", "high", "p_value", "importance"]
    assert list(found["change"][["age", "job"]]) == ["+10", "“retired” rather than “clerk”"]
    for name, term, step in ("age", "age", 10), ("job", "job[T.retired]", 1):
        expected = step * np.array([referee.params[term], *referee.conf_int().loc[term]])
        assert found.loc[name, ["effect", "low", "high"]].tolist() == pytest.approx(expected)
    assert found["p_value"]["noise"] == pytest.approx(referee.pvalues["noise"])


def test_a_chance_is_averaged_over_rows_and_tested_for_the_pair_that_is_named():
    frame = staff(400)
    found = textbook(frame, "yes", ("job", "age"), positive="1")
    referee = smf.logit("yes ~ job + age", frame).fit(disp=0)
    names = found.worth.values["job"].names
    effect = found.worth.of(Change("job", names.index("driver"), names.index("retired")))
    retired, driver = (referee.predict(frame.assign(job=job)) for job in ("retired", "driver"))
    assert effect.size == pytest.approx((retired - driver).mean(), rel=1e-5)
    test = referee.t_test("job[T.retired] - job[T.driver]")
    assert effect.p_value == pytest.approx(float(test.pvalue), rel=1e-3)


def test_naming_the_most_unlike_of_many_levels_invents_no_effect():
    rng, found = np.random.default_rng(0), []
    for _ in range(100):
        frame = pd.DataFrame(
            {"shop": rng.choice(list("abcdefghijkl"), 240), "y": rng.normal(size=240)}
        )
        found.append(textbook(frame, "y", ("shop",)).of("shop").p_value)
    assert np.mean(np.array(found) < 0.05) <= 0.1


def houses(rows=500):
    rng = np.random.default_rng(1)
    down, up, age = rng.normal(1200, 300, rows), rng.normal(600, 200, rows), rng.normal(30, 9, rows)
    price = 60 * (down + up) - 300 * age + rng.normal(0, 3000, rows)
    return pd.DataFrame({"down": down, "up": up, "area": down + up, "age": age, "price": price})


@pytest.mark.parametrize("lam", [0, 1])
def test_a_total_and_its_parts_move_together_and_matter_together(lam):
    found = textbook(houses(), "price", ("down", "up", "area", "age"), lam=lam)
    frame = found.frame()
    assert frame["effect"][["area", "down", "up"]].tolist() == pytest.approx([6000] * 3, rel=0.03)
    assert frame["change"]["up"] == "+100, with “area” moving too"
    assert [set(group) for group in found.groups] == [{"area", "down", "up"}, {"age"}]


def test_an_input_that_merely_goes_with_another_is_held_still():
    rng = np.random.default_rng(0)
    income = rng.normal(50, 20, 500)
    age, spend = income + rng.normal(0, 8, 500), 3 * income + rng.normal(0, 5, 500)
    frame = pd.DataFrame({"income": income, "age": age, "spend": spend})
    found = textbook(frame, "spend", ("income", "age")).frame()
    assert found["low"]["age"] < 0 < found["high"]["age"]
    assert found["low"]["income"] < 30 < found["high"]["income"]


def test_a_category_takes_its_own_code_along():
    frame = staff().assign(code=lambda rows: rows["job"].map(len) + (rows["job"] == "retired") * 9)
    found = textbook(frame, "pay", ("job", "code", "age"), lam=1).of("job")
    assert (found.size, found.along) == (pytest.approx(15, abs=1.5), ("code",))


def test_a_product_follows_its_sources_and_a_hump_is_not_called_flat():
    rng = np.random.default_rng(0)
    a, b = rng.uniform(0, 10, (2, 400))
    frame = pd.DataFrame(
        {"a": a, "b": b, "y": a * b, "hump": -((a - 5) ** 2) + rng.normal(size=400)}
    )
    found = textbook(frame, "y", ("a", "b", Derived("product", ("a", "b")))).frame()
    assert found["effect"]["a"] == pytest.approx(b[a + 1 <= a.max()].mean())
    hump = textbook(frame, "hump", ("a",), degree=2).of("a")
    assert abs(hump.size) > 15


def test_importance_is_what_a_refit_without_the_input_loses_on_held_out_rows():
    frame, inputs = (
        staff(6_000).assign(noise=lambda rows: rows["noise"] * 9 + rows["age"]),
        ["job", "age", "noise"],
    )
    run = train(frame, Spec("pay", inputs))
    refits = [train(frame, Spec("pay", [i for i in inputs if i != out])) for out in inputs]
    lost = [each.model.record.holdout_error - run.model.record.holdout_error for each in refits]
    found = accuracy_lost(run, [[name] for name in inputs])[1]
    assert found == pytest.approx(np.maximum(lost, 0), abs=0.01)


def test_the_best_fit_ranks_what_matters_first():
    found = best_fit(staff().drop(columns="yes"), "pay").effects()
    assert found.index[-1] == "noise"
    assert found["importance"]["noise"] < 0.05 * found["importance"]["age"]
    assert found["low"]["age"] < 5 < found["high"]["age"]


def test_inputs_that_the_rows_cannot_tell_apart_are_given_one_effect():
    rng = np.random.default_rng(3)
    heat = rng.normal(20, 6, 40)
    feels = heat + rng.normal(0, 1.5, 40)
    sold = 2 * heat + 2 * feels + rng.normal(0, 25, 40)
    frame = pd.DataFrame({"heat": heat, "feels": feels, "sold": sold})
    assert smf.ols("sold ~ heat + feels", frame).fit().pvalues[1:].min() > 0.05
    found = textbook(frame, "sold", ("heat", "feels")).of("heat")
    assert found.along == ("feels",)
    assert found.size == pytest.approx(smf.ols("sold ~ heat", frame).fit().params["heat"])


def test_a_dropped_input_is_not_said_to_be_worth_exactly_nothing():
    frame = staff().drop(columns="yes")
    found = best_fit(frame, "pay").effects().loc["noise"]
    low, high = smf.ols("pay ~ job + age + noise", frame).fit().conf_int().loc["noise"]
    step = float(found["change"])
    assert [found["low"], found["high"]] == pytest.approx([low * step, high * step], abs=0.1 * step)


def test_a_category_is_not_doubled_by_its_own_marks_which_a_form_could_contradict():
    frame = staff().drop(columns="yes").assign(is_cook=lambda rows: (rows["job"] == "cook") * 1)
    assert "is_cook" not in best_fit(frame, "pay").inputs
    found = textbook(frame, "pay", ("is_cook", "job", "age"), lam=1)
    assert ("job", "is_cook") in found.groups


def test_every_copy_of_an_input_moves_with_it():
    frame = houses().assign(
        metres=lambda rows: rows["area"] / 10.764, yards=lambda rows: rows["area"] / 9
    )
    found = textbook(frame, "price", ("area", "metres", "yards", "age"), lam=1).of("area")
    assert (found.size, set(found.along)) == (pytest.approx(6000, rel=0.03), {"metres", "yards"})


def test_a_spectrum_moves_whole_and_so_its_effect_is_one_that_the_rows_show():
    rng = np.random.default_rng(0)
    peaks = np.exp(-(((np.arange(40) - np.arange(0, 41, 8)[:, None]) / 9) ** 2))
    amounts, baseline = rng.normal(0, 0.05, (300, 6)), rng.normal(3, 0.5, (300, 1))
    frame = pd.DataFrame(baseline + amounts @ peaks + rng.normal(0, 1e-4, (300, 40)))
    frame = frame.add_prefix("nm")
    inputs = tuple(frame)
    frame["fat"] = 20 + 100 * amounts[:, 2] + 4 * baseline[:, 0] + rng.normal(0, 0.5, 300)
    worth = textbook(frame, "fat", inputs).worth
    for name in "nm0", "nm16", "nm30":
        slope = np.polyfit(frame[name], frame["fat"], 1)[0]
        assert worth.of(Change(name, None, 0.1)).size == pytest.approx(slope / 10, abs=0.02)
