import numpy as np
import pytest
from made_up_arrays import objective
from scipy.special import expit, softmax
from sklearn.metrics import log_loss

from mlcore.families import LOGISTIC, family_for, sigmoid


def numerical(function, theta, h=1e-6):
    nudges = np.eye(theta.size).reshape(-1, *theta.shape) * h
    return np.array([np.ravel(function(theta + e) - function(theta - e)) for e in nudges]) / (2 * h)


def somewhere(cost):
    return np.random.default_rng(1).normal(size=cost.zeros().shape)


@pytest.mark.parametrize("lam", [0, 7])
@pytest.mark.parametrize("classes", [0, 2, 4])
def test_gradient_is_the_slope_of_the_cost(classes, lam):
    cost = objective(classes, lam=lam)
    theta = somewhere(cost)
    found = cost.gradient(theta, cost.X @ theta).ravel()
    assert found == pytest.approx(numerical(cost.cost, theta).ravel(), abs=1e-8)


@pytest.mark.parametrize("lam", [0, 7])
@pytest.mark.parametrize("classes", [2, 4])
def test_hessian_is_the_slope_of_the_gradient(classes, lam, monkeypatch):
    monkeypatch.setattr("mlcore.objective.BLOCK_CELLS", 100)  # several blocks of rows
    cost = objective(classes, lam=lam)
    theta = somewhere(cost)
    expected = numerical(lambda at: cost.gradient(at, cost.X @ at), theta)
    assert cost.hessian(cost.X @ theta) == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize("classes", [0, 2, 4])
def test_batches_average_to_the_whole_gradient_with_one_penalty(classes):
    cost = objective(classes, lam=7)
    theta = somewhere(cost)
    parts = [cost.batch_gradient(theta, rows) for rows in np.arange(200).reshape(10, 20)]
    assert np.mean(parts, axis=0) == pytest.approx(cost.gradient(theta, cost.X @ theta))


@pytest.mark.parametrize("classes", [2, 4])
def test_cost_is_log_loss_plus_a_penalty_that_spares_the_bias(classes):
    cost = objective(classes, lam=7)
    theta = somewhere(cost)
    chances = expit(cost.X @ theta) if classes == 2 else softmax(cost.X @ theta, axis=1)
    expected = log_loss(cost.y, chances) + 7 / 400 * (theta[1:] ** 2).sum()
    assert cost.cost(theta) == pytest.approx(expected)


def test_extreme_scores_do_not_overflow():
    scores = np.array([[-1e6], [1e6]])
    assert sigmoid(scores).ravel() == pytest.approx([0, 1])
    assert LOGISTIC.loss(scores, np.array([1, 1])).tolist() == [1e6, 0]
    assert family_for(3).loss(np.array([[1e6, 0, -1e6]]), np.array([2])).tolist() == [2e6]
