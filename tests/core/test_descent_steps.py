from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made_up_arrays import exact, objective

from mlcore.descent import Descent, descend


def drain(cost, descent, seed=0):
    return list(descend(cost, descent, cost.cost(exact(cost).theta), seed))


@pytest.mark.parametrize("lam", [0, 5])
@pytest.mark.parametrize("classes", [0, 2])
def test_batch_descent_is_the_textbook_update(classes, lam):
    cost = objective(classes, lam=lam)
    X, y, m = cost.X[:, 1:], cost.y, cost.m
    steps = drain(cost, Descent(alpha=0.1, epochs=50))
    assert [step.epoch for step in steps] == list(range(51))
    w, b = np.zeros(3), 0.0
    for step in steps:
        assert step.theta[:, 0] == pytest.approx([b, *w], abs=1e-13)
        f = 1 / (1 + np.exp(-(X @ w + b))) if classes else X @ w + b
        losses = -y * np.log(f) - (1 - y) * np.log(1 - f) if classes else (f - y) ** 2 / 2
        assert step.loss == pytest.approx(losses.mean())
        assert step.cost == pytest.approx(losses.mean() + lam / (2 * m) * w @ w)
        w, b = w - 0.1 * ((f - y) @ X / m + lam / m * w), b - 0.1 * (f - y).mean()


def test_a_mini_batch_divides_the_penalty_by_all_rows():
    cost = objective(0, m=10, lam=5)
    theta = np.zeros(4)
    for rows in np.split(np.random.default_rng(3).permutation(10), [4, 8]):
        slope = (cost.X[rows] @ theta - cost.y[rows]) @ cost.X[rows] / len(rows)
        theta = theta - 0.1 * (slope + 5 / 10 * theta * [0, 1, 1, 1])
    assert drain(cost, Descent(0.1, 1, 4), seed=3)[-1].theta[:, 0] == pytest.approx(theta)


@pytest.mark.parametrize("batch_size", [None, 32, 1])
@pytest.mark.parametrize(("classes", "lam"), [(0, 0), (0, 10), (2, 0), (2, 1), (3, 0)])
def test_automatic_settings_end_within_two_percent(classes, lam, batch_size):
    cost = objective(classes, lam=lam)
    last = drain(cost, Descent(batch_size=batch_size))[-1]
    assert last.status == "converged"
    assert last.loss == pytest.approx(cost.loss(cost.X @ exact(cost).theta), rel=0.02)


def test_one_long_row_does_not_stall_stochastic_descent():
    cost = objective(0, m=10_000, n=5)
    cost.X[:, 2] = cost.X[:, 1] + 0.15 * cost.X[:, 2]
    cost.y[:] += 10 * (cost.X[:, 2] - cost.X[:, 1])
    cost.X[:, 5], cost.X[0, 5] = 0, 100  # the z-score of a level with one row
    assert drain(cost, Descent(batch_size=1))[-1].status == "converged"


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(
    classes=st.sampled_from([0, 2, 3]),
    m=st.integers(4, 40),
    magnitudes=st.lists(st.integers(-8, 8), min_size=3, max_size=3),
    outlier=st.sampled_from([1, 1e4]),
    lam=st.sampled_from([0, 1, 1e9]),
    batch_size=st.sampled_from([None, 1, 7]),
    seed=st.integers(0, 99),
)
def test_the_automatic_rate_never_diverges(classes, m, magnitudes, outlier, lam, batch_size, seed):
    cost = objective(classes, m, lam=lam, seed=seed)
    cost.X[:, 1:] *= 10.0 ** np.array(magnitudes)
    cost.X[0, 1:] *= outlier
    steps = list(descend(cost, Descent(epochs=30, batch_size=batch_size), lowest=0, seed=seed))
    costs = np.array([step.cost for step in steps])
    assert "diverged" not in {step.status for step in steps}
    if batch_size is None:
        assert (np.diff(costs) <= 1e-12 * costs[0]).all()
    else:
        assert costs[-1] < 1.5 * costs[0]


@pytest.mark.parametrize("alpha", [3, 1e6])
def test_too_large_a_rate_stops_early_with_finite_figures(alpha):
    steps = drain(objective(0), Descent(alpha, 1_000))
    assert steps[-1].status == "diverged"
    assert len(steps) < 50
    assert all(np.isfinite(step.theta).all() and np.isfinite(step.cost) for step in steps)


def test_a_large_average_does_not_pass_for_convergence():
    cost = objective(0)
    cost = replace(cost, y=cost.y + 1e7)
    best = cost.cost(exact(cost).theta)
    steps = drain(cost, Descent())
    assert steps[-1].status == "converged"
    assert all(step.cost < 1.001 * best for step in steps if step.status == "converged")


def test_too_few_steps_are_unfinished():
    assert drain(objective(0), Descent(0.001, 10))[-1].status == "unfinished"


def test_a_random_start_follows_the_seed():
    first, again, other = (
        drain(objective(2), Descent(0.1, 2, 8, random_start=True), seed)[-1] for seed in (1, 1, 2)
    )
    assert first.cost == again.cost != other.cost
