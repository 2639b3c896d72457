from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from made_up_frames import INPUTS, houses
from scipy.stats import sem
from sklearn.linear_model import LinearRegression

from fitsheet import Spec, compare, train
from fitsheet.evaluate.cross_validation import predict_unseen, side_by_side
from fitsheet.evaluate.folds import make_folds
from fitsheet.evaluate.learning_curve import learning_curve
from fitsheet.evaluate.selection import forward_selection
from fitsheet.model.fit import textbook_learner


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


def test_models_on_the_same_rows_differ_by_a_paired_error():
    frame = houses(40)
    runs = [train(frame, spec, 0) for spec in (Spec("y", ("age",)), Spec("y", INPUTS, 2, 1))]
    dataset, tested = runs[0].dataset, []
    for run, folds in zip(runs, (5, 8), strict=True):  # so that their rows come in other orders
        unseen = predict_unseen(run.dataset, run.learn, make_folds(dataset, folds))
        tested.append((run.model.outcome, unseen))
    losses = side_by_side(dataset, tested)
    own = [pd.Series((u.scores[:, 0] - dataset.y[u.rows]) ** 2, u.rows) for _, u in tested]
    gaps = own[1] - own[0]
    assert [part[1] for part in losses.excess_over(0)] == pytest.approx([gaps.mean(), sem(gaps)])
