from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from made_up_frames import INPUTS, houses
from scipy.stats import sem
from sklearn.linear_model import LinearRegression

from fitsheet import Spec, UserError, compare, train
from fitsheet.data.dataset import split_rows
from fitsheet.data.split import Split
from fitsheet.evaluate.learning_curve import learning_curve
from fitsheet.evaluate.rivals import rival_losses
from fitsheet.evaluate.selection import forward_selection
from fitsheet.model.fit import textbook_learner
from fitsheet.tables import as_table


def with_junk(frame, columns):
    junk = np.random.default_rng(1).normal(size=(len(frame), columns))
    return frame.join(pd.DataFrame(junk).add_prefix("junk"))


@pytest.mark.parametrize("classes", [0, 2])
def test_the_learning_curve_closes_on_the_cross_validated_error(classes):
    spec = Spec("y", INPUTS, degree=2, lam=0.1)
    study, seen = compare(houses(250, classes), spec, [2], [0.1]), []
    curve = learning_curve(study.dataset, textbook_learner(study.dataset, spec), seen.append)
    assert curve.rows.tolist() == [16, 32, 56, 80, 120, 160]
    assert curve.losses.means[-1] == pytest.approx(study.losses.means[0], rel=1e-5)
    gaps = curve.losses.means - curve.train_losses
    assert gaps[0] > gaps[2] > gaps[-1] > 0
    assert seen == sorted(seen)
    assert seen[-1] == 1


@pytest.mark.parametrize("classes", [0, 2])
def test_forward_selection_keeps_the_real_inputs(classes):
    spec = Spec("y", degree=2, interactions=False)
    study = compare(with_junk(houses(800, classes), 5), spec, [2], [0])
    found = forward_selection(study.dataset, spec)
    assert set(found.chosen) == set(INPUTS)
    assert found.losses.means[-1] == pytest.approx(study.losses.means[0], rel=1e-5)
    alone = compare(study.dataset.table, replace(spec, inputs=INPUTS), [2], [0])
    assert found.losses.means[2] == pytest.approx(alone.losses.means[0], rel=1e-5)


def test_forward_selection_takes_the_greedy_order():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(100, 6)) @ rng.normal(size=(6, 6))
    frame = pd.DataFrame(X + 100).add_prefix("x").assign(y=X.sum(axis=1) + rng.normal(size=100))
    order = []
    while rest := [name for name in frame.columns[:-1] if name not in order]:
        tries = {name: (frame[[*order, name]], frame["y"]) for name in rest}
        order.append(max(rest, key=lambda n: LinearRegression().fit(*tries[n]).score(*tries[n])))
    spec = Spec("y", tuple(frame.columns[:-1]))
    assert forward_selection(train(frame, spec, 0).dataset, spec).order == tuple(order)


def test_selecting_among_junk_shows_no_gain():
    frame = with_junk(houses(60)[["y"]], 150)
    spec = Spec("y", tuple(frame.columns[1:]), lam=1)
    found = forward_selection(train(frame, spec, 0).dataset, spec)
    assert found.losses.means[:-1].min() > frame["y"].var()


def test_rivals_share_rows_and_folds_and_differ_by_a_paired_error():
    frame = houses(100, blanks=True)
    specs = [Spec("y", ("age",)), Spec("y", INPUTS, 2, 1, missing="drop", log_target=True)]
    losses, _ = rival_losses(split_rows(as_table(frame), specs[0], Split()), specs)
    for spec, found in zip(specs, losses.means, strict=True):
        study = compare(frame, replace(spec, missing="fill"), [spec.degree], [spec.lam])
        assert found == pytest.approx(study.losses.means[0])
    gaps = losses.sums[:, 1] - losses.sums[:, 0]  # so few rows are a bundle each
    assert [part[1] for part in losses.excess_over(0)] == pytest.approx([gaps.mean(), sem(gaps)])


def test_a_rival_on_a_log_scale_needs_a_positive_target():
    rows = split_rows(as_table(houses().eval("y = y - 9")), Spec("y"), Split())
    with pytest.raises(UserError, match="zero or negative"):
        rival_losses(rows, [Spec("y", log_target=True)])
