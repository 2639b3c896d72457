"""The best fit on tables whose truth is known: accurate, never absurd, and simple where it can be."""

import math

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import curve_fit
from scipy.stats import linregress

from fitsheet import best_fit, load_model
from fitsheet.analysis.recommendation import flexed, parameters, recommendation, shape_trials

DOSES = np.repeat([0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100, 1000], 3)


def table(m, n, seed=0):
    rng = np.random.default_rng(seed)
    return rng, pd.DataFrame(rng.normal(size=(m, n))).add_prefix("x")


def predicted(analysis, frame):
    return analysis.model.predict(frame)["prediction"].to_numpy()


def miss(frame, truth, y, rows):
    """Of the truth itself, on the rows after the first so many."""
    analysis = best_fit(frame[:rows].assign(y=y[:rows]), "y", list(frame))
    return math.sqrt(np.mean((predicted(analysis, frame[rows:]) - truth[rows:]) ** 2))


def one_input(x, y):
    analysis = best_fit(pd.DataFrame({"x": x, "y": y}), "y", ["x"])
    return analysis, {each.name: each for each in parameters(analysis)}


def shape(analysis):
    return recommendation(analysis).run.choice.shape


def hill(dose, start, plateau, half, slope):
    return start + (plateau - start) / (1 + (half / dose) ** slope)


def test_a_dose_response_is_an_s_curve_with_the_parameters_of_curve_fit():
    y = hill(DOSES, 8, 95, 1.7, 1.2) + np.random.default_rng(0).normal(0, 3, 30)
    analysis, found = one_input(DOSES, y)
    best, covariance = curve_fit(hill, DOSES, y, [8, 95, 1.7, 1.2])
    assert shape(analysis) == "s-curve"
    assert [each.value for each in found.values()] == pytest.approx(best, rel=1e-4)
    for name, variance in zip(found, covariance.diagonal(), strict=True):
        half = (found[name].high - found[name].low) / 2
        assert half == pytest.approx(2.0555 * math.sqrt(variance), rel=0.01)  # t on 26
    assert predicted(analysis, pd.DataFrame({"x": [200, 600]})) == pytest.approx(95, abs=3)


def test_growth_is_exponential_and_says_its_doubling_time():
    hours = np.arange(16.0)
    cells = 90 * 2 ** (hours / 2.5) * np.random.default_rng(1).lognormal(0, 0.05, 16)
    analysis, found = one_input(hours, cells)
    assert shape(analysis) == "exponential"
    assert found["doubling time"].low < 2.5 < found["doubling time"].high < 2.6
    assert "exponential" in analysis.verdict


def test_a_power_law_says_its_exponent():
    mass = np.geomspace(0.4, 300, 18)
    analysis, found = one_input(
        mass, 3 * mass**0.7 * np.random.default_rng(2).lognormal(0, 0.05, 18)
    )
    assert shape(analysis) == "power"
    assert 0.67 < found["exponent"].low < 0.7 < found["exponent"].high < 0.73


@pytest.mark.parametrize("m", [6, 12, 200])
def test_a_straight_line_is_the_spreadsheet_s_own(m):
    x = np.arange(1.0, m + 1)
    y = 0.5 + 0.25 * x + 0.001 * (-1) ** x
    (analysis, found), expected = one_input(x, y), linregress(x, y)
    assert shape(analysis) == "straight"
    assert found["slope"].value == pytest.approx(expected.slope, rel=1e-9)
    assert analysis.error < 0.002


def test_the_error_is_in_the_target_s_units_whatever_scale_each_fold_chose():
    x = np.arange(1.0, 21)
    y = 50 * np.exp(0.03 * x) + np.random.default_rng(3).normal(size=20)
    assert 0.7 < one_input(x, y)[0].error < 2


def test_a_shape_can_be_insisted_on_and_one_that_cannot_be_had_says_why():
    x = np.arange(0.0, 40)
    analysis = one_input(x, 5 + x + np.random.default_rng(0).normal(size=40))[0]
    assert shape(analysis.but(shape="exponential")) == "exponential"
    assert {t.shape for t in shape_trials(analysis) if t.obstacle} == {"logarithmic", "power"}
    lapsed = analysis.but(shape="power")
    assert shape(lapsed) == "straight"
    assert any("above zero" in str(note) for note in lapsed.notes)


def test_a_skewed_input_misses_fresh_rows_by_what_is_claimed():
    claimed, real = [], []
    for seed in range(8):
        rng = np.random.default_rng(seed)
        frame = pd.DataFrame({"income": rng.lognormal(10, 1, 2_300), "age": rng.normal(size=2_300)})
        y = 80 * np.log(frame.income) + 20 * frame.age + rng.normal(0, 30, 2_300)
        analysis = best_fit(frame[:300].assign(y=y), "y")
        claimed.append(analysis.error)
        real.append(math.sqrt(np.mean((predicted(analysis, frame[300:]) - y[300:]) ** 2)))
    assert max(real) < 35
    assert np.mean(claimed) == pytest.approx(np.mean(real), rel=0.12)


def test_a_few_vast_values_do_not_make_the_fit_explode():
    rng, frame = table(3_000, 3)
    frame["rooms"] = rng.lognormal(0, 0.3, 3_000)
    y = 200 + 30 * frame.x0 - 40 * frame.rooms.clip(0, 2) + rng.normal(0, 10, 3_000)
    frame.loc[::300, "rooms"] *= rng.uniform(100, 1_000, 10)
    assert miss(frame, y, y, 2_000) < 12


@pytest.mark.parametrize("kind", ["price", "count", "share", "percent"])
def test_predictions_and_ranges_are_possible_values_and_add_up(kind):
    rng, frame = table(400, 2)
    score = frame.x0 + 0.5 * frame.x1
    share = 1 / (1 + np.exp(-1.5 * score - rng.normal(0, 0.4, 400)))
    y, top = {
        "price": (np.exp(9 + score + rng.normal(0, 0.3, 400)), math.inf),
        "count": (rng.poisson(np.exp(score)), math.inf),
        "share": (share, 1),
        "percent": (100 * share, 100),
    }[kind]
    model = best_fit(frame.assign(y=y), "y").model
    found = model.predict(pd.concat([frame, 3 * frame]))[["low", "prediction", "high"]].to_numpy()
    assert ((found >= 0) & (found <= top)).all()
    assert (np.diff(found) >= 0).all()
    assert found[:400, 1].sum() == pytest.approx(y.sum(), rel=0.02)


def test_small_measurements_are_not_taken_for_shares():
    x = np.linspace(1, 40, 12)
    analysis = one_input(x, 0.018 * x + 0.002 * (-1) ** np.arange(12))[0]
    assert predicted(analysis, pd.DataFrame({"x": [100]})) == pytest.approx(1.8, abs=0.01)


@pytest.mark.parametrize("inputs", [5, 40])
def test_a_product_is_found_though_neither_input_shows_alone(inputs):
    rng, frame = table(1_500, inputs)
    truth = 3 * frame.x3 * frame.x4 + frame.x0
    assert miss(frame, truth, truth + rng.normal(0, 0.5, 1_500), 500) < 0.5


def test_opposite_slopes_in_two_groups_are_found():
    rng, frame = table(1_200, 2)
    frame["group"] = rng.choice(["north", "south"], 1_200)
    truth = np.where(frame.group == "north", 2, -2) * frame.x0
    assert miss(frame, truth, truth + rng.normal(size=1_200), 200) < 0.4


def test_straight_inputs_give_an_equation_that_goes_on_beyond_the_rows():
    rng, frame = table(300, 3)
    analysis = best_fit(frame.assign(y=2 * frame.x0 - frame.x1 + rng.normal(0, 0.3, 300)), "y")
    assert shape(analysis) == "straight"
    far = pd.DataFrame({"x0": [20], "x1": [0], "x2": [0]})
    assert predicted(analysis, far) == pytest.approx(40, rel=0.03)


@pytest.mark.parametrize("classes", [2, 4])
def test_chances_are_calibrated(classes):
    rng, frame = table(4_000, 3)
    scores = np.column_stack([0 * frame.x0, frame.x0**2 - 1, frame.x1, -frame.x0])[:, :classes]
    y = np.array(list("abcd"))[(scores + rng.gumbel(size=scores.shape)).argmax(axis=1)]
    model = best_fit(frame[:1_500].assign(y=y[:1_500]), "y").model
    found = model.predict(frame[1_500:])
    truth = np.exp(scores[1_500:, 1]) / np.exp(scores[1_500:]).sum(axis=1)
    chance = found["probability of b" if classes > 2 else "probability"]
    truth = 1 - truth if model.positive == "a" else truth
    assert np.abs(chance - truth).mean() < 0.04


def test_people_are_not_learned_by_heart():
    rng, people = table(60, 4)
    frame = people.loc[np.repeat(people.index, 10)].reset_index(names="person")
    frame["dose"] = rng.normal(size=600)
    y = frame.dose + rng.normal(0, 3, 60)[frame.person] + rng.normal(0, 0.3, 600)
    analysis = best_fit(frame.assign(y=y), "y", [*people, "dose"], groups="person", holdout=0)
    assert recommendation(analysis).run.choice.freedom < 10


def test_more_columns_than_rows():
    rng, frame = table(1_060, 200)
    truth = 3 * frame.x7 - 2 * frame.x90
    assert miss(frame, truth, truth + rng.normal(size=1_060), 60) < 1.5


def test_rows_beyond_the_sample_still_sharpen_the_weights():
    rng, frame = table(100_000, 2)
    y = frame.x0 - frame.x1 + rng.normal(0, 5, 100_000)
    analysis = best_fit(frame.assign(y=y), "y", holdout=0.02)
    exact = np.linalg.lstsq(np.column_stack([np.ones(100_000), frame]), y)[0]
    corners = pd.DataFrame({"x0": [0, 1, 0], "x1": [0, 0, 1]})
    expected = exact[0] + np.append(0, exact[1:])
    assert predicted(analysis, corners) == pytest.approx(expected, abs=0.002)


def test_ranges_hold_95_of_100_fresh_rows_and_survive_the_model_file():
    rng, frame = table(4_000, 4)
    y = np.exp(3 + np.sin(frame.x0) + 0.4 * frame.x1 + rng.normal(0, 0.3, 4_000))
    model = best_fit(frame[:1_000].assign(y=y), "y").model
    found = model.predict(frame[1_000:])
    assert 0.93 < y[1_000:].between(found.low, found.high).mean() < 0.97
    assert load_model(model.to_json()).predict(frame[1_000:]).equals(found)


def test_less_penalty_fits_the_training_rows_closer_and_unseen_ones_worse():
    rng, frame = table(150, 6)
    analysis = best_fit(frame.assign(y=np.sin(2 * frame.x0) + rng.normal(0, 0.4, 150)), "y")
    runs = [flexed(analysis, multiplier) for multiplier in (1e4, 1, 1e-4)]
    y, outcome = analysis.dataset.y[analysis.dataset.train], runs[1].model.outcome
    stiff, chosen, loose = (outcome.headline_error(run.train_scores, y) for run in runs)
    assert stiff > chosen > loose
    stiff, chosen, loose = (run.model.record.holdout_error for run in runs)
    assert chosen < min(stiff, loose)


def test_a_rating_stays_on_its_scale():
    rng, frame = table(300, 2)
    answers = np.array(["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"])
    y = answers[np.digitize(frame.x0 + rng.normal(0, 0.4, 300), [-1, -0.3, 0.3, 1])]
    found = best_fit(frame.assign(y=y), "y").model.predict(4 * frame)
    assert (found.low.min(), found.high.max()) == (1, 5)


def test_a_season_is_left_to_the_input_that_foretells_it():
    rng, day = np.random.default_rng(0), np.arange(730)
    warmth = 15 - 10 * np.cos(day / 58.1) + rng.normal(size=730)
    drift = np.convolve(rng.normal(0, 5, 749), np.ones(20), "valid")
    frame = pd.DataFrame({"day": day, "warmth": warmth, "y": 300 + 20 * warmth + day / 3 + drift})
    assert best_fit(frame, "y", ["day", "warmth"], latest="day").error < 2 * drift.std()


def test_fifty_classes_and_a_rare_one():
    rng, frame = table(620, 2)
    frame["home"] = rng.choice([f"C{n}" for n in range(50)], 620)
    y = np.where(rng.random(620) < 0.9, frame.home, "C0")
    assert best_fit(frame.assign(y=y), "y", list(frame), groups=None).error < 0.7  # truth: 0.3
    rng, frame = table(10_000, 4)
    chance = 1 / (1 + np.exp(6 - 1.5 * frame.x0))
    analysis = best_fit(frame.assign(y=np.where(rng.random(10_000) < chance, "fraud", "ok")), "y")
    assert analysis.model.predict(frame).probability.sum() == pytest.approx(chance.sum(), rel=0.25)
    assert analysis.beats_guessing


def test_ranges_hold_where_nothing_predicts():
    frame = table(1_080, 3, seed=1)[1]
    found = best_fit(frame[:80], "x2").model.predict(frame[80:])
    assert frame.x2[80:].between(found.low, found.high).mean() > 0.9


def test_a_map_gets_a_fine_surface():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.uniform(0, 1, (6_000, 2)), columns=["north", "east"])
    towns = rng.uniform(0.1, 0.9, (12, 2))
    distances = ((frame.to_numpy()[:, None] - towns) ** 2).sum(axis=2)
    truth = np.exp(-distances / 0.006).sum(axis=1)
    assert miss(frame, truth, truth + rng.normal(0, 0.1, 6_000), 4_000) < 0.25 * truth.std()


def test_a_few_rows_that_happen_to_be_above_zero_get_no_floor_unless_they_are_amounts():
    x = np.linspace(1, 9, 20)
    y = x + np.random.default_rng(0).normal(0, 0.1, 20)

    def at_minus_two(name, values):
        analysis = best_fit(pd.DataFrame({"x": x, name: values}), name, ["x"])
        return predicted(analysis, pd.DataFrame({"x": [-2]}))[0]

    assert at_minus_two("reading", y) == pytest.approx(-2, abs=0.3)
    assert at_minus_two("Net profit", (100 * y).round()) == pytest.approx(-200, abs=30)
    assert at_minus_two("price", y) == at_minus_two("reading", (100 * y).round()) == 0


def test_a_curve_that_would_run_away_on_likely_new_rows_is_not_recommended():
    """A kink passes for a parabola, and 30 rows of a long-tailed input may show no tail."""
    rng = np.random.default_rng(0)
    for _ in range(6):
        fresh = rng.lognormal(0.3, 0.9, 2_000)
        x = fresh[fresh < 4][:30]
        y, truth = np.abs(x - 2) + rng.normal(0, 0.1, 30), np.abs(fresh - 2)
        ours = predicted(one_input(x, y)[0], pd.DataFrame({"x": fresh})) - truth
        line = np.polyval(np.polyfit(x, y, 1), fresh) - truth
        assert np.linalg.norm(ours) < 2 * np.linalg.norm(line)
