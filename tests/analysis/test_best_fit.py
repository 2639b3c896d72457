"""`best_fit`, and what an Analysis remembers, decides again and sets aside."""

from contextlib import contextmanager

import numpy as np
import pandas as pd
import pytest

from fitsheet import Analysis, Derived, UserError, best_fit
from fitsheet.analysis import remembered
from fitsheet.analysis.preparation import input_changes
from fitsheet.plan import Plan, Setup
from fitsheet.tables import as_table


def plane(rows=200, seed=0):
    rng = np.random.default_rng(seed)
    a, b, c = rng.uniform(0, 10, (3, rows))
    return pd.DataFrame({"a": a, "b": b, "c": c, "y": 3 + 2 * a - b + rng.normal(0, 1, rows)})


def test_the_error_is_the_noise_and_the_model_has_seen_every_row():
    analysis = best_fit(plane(1_000), "y")
    assert analysis.beats_guessing
    assert analysis.error == pytest.approx(1, rel=0.15)
    assert "“y”" in analysis.verdict
    assert analysis.model.record.train_rows == 1_000
    found = analysis.model.predict(pd.DataFrame({"a": [5], "b": [2], "c": [7]}))
    assert found["prediction"][0] == pytest.approx(11, abs=0.2)


@pytest.mark.parametrize(
    "wrong",
    [{"target": "z"}, {"inputs": ["z"]}, {"inputs": ["y"]}, {"groups": "z"}, {"holdout": 2}],
)
def test_a_wrong_argument_is_refused_and_never_passed_over(wrong):
    with pytest.raises(UserError):
        best_fit(plane(), **{"target": "y"} | wrong)


def test_new_rows_keep_decisions_and_make_automatic_choices_again():
    first = best_fit(plane(20), "y", leave_out=[3])
    first = first.but(**input_changes(first, ["a", "c"]))
    assert first.split.holdout == 0  # too few rows to spare
    later = first.rerun(plane(200, 1).assign(d=lambda rows: np.sin(rows["a"] * rows["c"])))
    assert later.inputs == ("a", "c", "d")
    assert (later.split.holdout, later.split.leave_out) == (0.2, ())


def test_an_answer_is_worked_out_again_only_for_what_it_read():
    calls = []

    @remembered()
    def seed(analysis):
        calls.append("seed")
        return analysis.plan.seed

    @remembered()
    def total(analysis, more):
        calls.append("total")
        return seed(analysis) + (analysis.plan.degree or 0) + more

    analysis = Analysis(as_table(plane()), Plan())
    assert [total(analysis, 1), total(analysis.but(lam=3), 1)] == [1, 1]
    assert calls == ["total", "seed"]
    assert total(analysis.but(degree=2), 1) == 3
    assert calls[2:] == ["total"]
    assert total(analysis.but(degree=2, seed=4), 1) == 7  # read through an answer that was recalled
    assert total(analysis.but(degree=2, seed=4), 2) == 8


def test_long_work_reports_progress_and_a_stop_leaves_the_analysis_usable():
    shares, stop = [], [True]

    @contextmanager
    def watch(doing):
        def progress(share):
            shares.append(share)
            if stop:
                raise InterruptedError(stop.pop())

        yield progress

    analysis = Analysis(as_table(plane()), Plan(target="y"), working=watch)
    with pytest.raises(InterruptedError):
        assert analysis.error
    assert analysis.error == best_fit(plane(), "y").error
    assert 0 <= min(shares) <= max(shares) <= 1


def test_a_decision_that_does_not_apply_is_named_and_kept():
    made = Derived("log", ("c",))
    plan = Plan(target="y", added=(made,), leave_out=(5, 900), pins=(Setup(inputs=("c",)),))
    narrow = Analysis(as_table(plane().drop(columns="c")), plan)
    assert narrow.inputs == ("a", "b")
    assert narrow.plan.leave_out == (5,)
    assert narrow.lapsed == ("the input “log of c”", "leaving out row “900”", "a pinned model")
    assert made in Analysis(as_table(plane()), narrow.decided).inputs


def test_a_targets_decisions_return_with_it_and_survive_json():
    plan = Plan(target="y", added=(Derived("log", ("c",)),), lam=3, seed=2)
    other = plan.predicting("a")
    assert (other.added, other.lam, other.seed) == ((), None, 2)
    assert Plan.model_validate_json(other.model_dump_json()) == other
    assert other.predicting("y").but(other_targets=()) == plan
