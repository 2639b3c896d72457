import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics as scikit

from mlcore import metrics, splits

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=50)
labels = st.lists(st.integers(0, 5), min_size=2, max_size=60).map(np.array)
varied = labels.filter(lambda found: len(set(found)) > 1)
shares = st.floats(0.05, 0.95)


def test_number_scores_match_scikit_learn():
    truth, predicted = np.random.default_rng(0).normal(3, 2, (2, 50))
    found = [score(truth, predicted) for score in (metrics.rmse, metrics.mae, metrics.r2)]
    referees = scikit.root_mean_squared_error, scikit.mean_absolute_error, scikit.r2_score
    assert found == pytest.approx([score(truth, predicted) for score in referees])


def test_scores_without_a_meaning_have_no_value():
    assert math.isnan(metrics.r2(np.full(3, 0.1), np.zeros(3)))
    assert math.isnan(metrics.auc(np.ones(3, dtype=bool), np.arange(3.0)))


def test_auc_and_its_curve_count_ties_as_scikit_learn_does():
    rng = np.random.default_rng(0)
    positive = rng.random(200) < 0.3
    scores = (positive + rng.normal(size=200)).round()
    assert metrics.auc(positive, scores) == pytest.approx(scikit.roc_auc_score(positive, scores))
    *rates, thresholds = scikit.roc_curve(positive, scores, drop_intermediate=False)
    np.testing.assert_allclose(metrics.rates_above(positive, scores, thresholds), rates, atol=1e-12)


def test_a_class_that_is_never_predicted_keeps_its_place_in_the_table():
    truth, predicted = np.array([0, 0, 1, 1, 2]), np.array([0, 0, 1, 1, 1])
    assert metrics.accuracy(truth, predicted) == 0.8
    assert metrics.confusion(truth, predicted, 3).tolist() == [[2, 0, 0], [0, 2, 0], [0, 1, 0]]


@seeded
@given(st.integers(2, 200), shares, st.integers(0, 9))
def test_a_random_split_takes_its_share_and_leaves_both_sides_a_row(m, share, seed):
    held = splits.hold_out(m, share, seed)
    assert 0 < held.sum() < m
    assert abs(held.sum() - share * m) < 1
    assert (held == splits.hold_out(m, share, seed)).all()


@seeded
@given(labels, shares)
def test_every_class_gives_its_share_and_keeps_a_row(strata, share):
    held = splits.hold_out(len(strata), share, 0, strata)
    for stratum in set(strata):
        own = held[strata == stratum]
        assert not own.all()
        assert abs(own.sum() - share * len(own)) < 1


@seeded
@given(labels, st.integers(2, 6))
def test_folds_are_level_in_size_and_in_each_class(strata, k):
    fold = splits.folds(len(strata), k, 0, strata)
    for part in (fold, *(fold[strata == stratum] for stratum in set(strata))):
        assert np.ptp(np.bincount(part, minlength=k)) <= 1


@seeded
@given(varied, shares)
def test_no_group_stands_on_two_sides(groups, share):
    held = splits.hold_out_groups(groups, share, 0)
    assert 0 < held.sum() < len(groups)
    for side in (held, splits.group_folds(groups, 3, 0)):
        assert len(set(zip(groups, side, strict=True))) == len(set(groups))


@seeded
@given(varied, shares)
def test_time_only_runs_forward(moments, share):
    times = moments.astype(float)
    held, fold = splits.hold_out_latest(times, share), splits.forward_folds(times, 3)
    assert times[~held].max() < times[held].min()
    assert fold.min() == -1 < fold.max()
    for stretch in set(fold) - {-1}:
        assert times[fold < stretch].max() < times[fold == stretch].min()
