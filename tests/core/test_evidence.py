"""Penalties from the evidence, the families with links, and what is worked out without a refit."""

import numpy as np
import pytest
import statsmodels.api as sm
from sklearn.linear_model import BayesianRidge, LogisticRegression

from mlcore import links
from mlcore.clusters import Clusters
from mlcore.corners import Conditions, find_corners
from mlcore.curvature import inverse_root
from mlcore.evidence import Prior, settle
from mlcore.families import SQUARED, family_for
from mlcore.screening import pair_strengths

HELD = np.inf


def matrix(m, n, seed=0):
    rng = np.random.default_rng(seed)
    return rng, np.column_stack([np.ones(m), rng.normal(size=(m, n))])


def fit(family, X, y, blocks, pull, variance=1.0, **more):
    count = max(blocks) + 1
    prior = Prior(
        np.array(blocks), np.full(count, variance), np.zeros(count, int), np.full(count, pull)
    )
    found = settle(family, X, y, prior, np.zeros((X.shape[1], family.outputs)), 40, **more)
    for _ in range(6):  # each call stops early, where more steps would gain next to nothing
        more |= {"noise": found.noise}
        found = settle(family, X, y, found.prior, found.theta, 40, **more)
    return found


@pytest.mark.parametrize(
    "family",
    [*map(links.logarithmic, (0, 1, 2)), links.SOFTENED, links.SHARE, links.bounded(0, 0.9)],
)
def test_a_family_gives_the_slope_of_its_own_loss(family):
    rng = np.random.default_rng(0)
    scores, y = rng.normal(size=(60, 1)), rng.uniform(-0.2, 1.1, 60).clip(0, 0.9)
    expected = (family.loss(scores + 1e-6, y) - family.loss(scores - 1e-6, y)) / 2e-6
    assert family.derivatives(scores, y)[0][:, 0] == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    ("family", "referee"),
    [
        (links.logarithmic(1), sm.families.Poisson()),
        (links.logarithmic(2), sm.families.Gamma(sm.families.links.Log())),
        (links.SHARE, sm.families.Binomial()),
    ],
)
def test_without_a_penalty_the_weights_and_their_errors_are_those_of_statsmodels(family, referee):
    rng, X = matrix(200, 3)
    y = 1 / (1 + np.exp(-X @ [0.2, 0.8, -0.5, 0] - rng.normal(0, 0.3, 200)))
    found, expected = fit(family, X, y, [0] * 3, HELD, 1e12), sm.GLM(y, X, referee).fit(scale=1.0)
    assert found.theta[:, 0] == pytest.approx(expected.params, abs=1e-6)
    assert np.linalg.norm(found.roots[0], axis=0) == pytest.approx(expected.bse, rel=1e-4)


def test_one_block_finds_the_penalty_of_bayesian_ridge():
    rng, X = matrix(300, 12)
    y = X[:, 1:] @ rng.normal(0, 0.2, 12) + rng.normal(size=300)
    found, referee = fit(SQUARED, X, y, [0] * 12, 0.0), BayesianRidge(tol=1e-9).fit(X[:, 1:], y)
    assert found.prior.variances[0] == pytest.approx(1 / referee.lambda_, rel=0.01)
    assert found.noise == pytest.approx(1 / referee.alpha_, rel=0.01)


def test_a_useless_block_shrinks_away_and_a_strong_one_stays():
    rng, X = matrix(300, 12, seed=1)
    found = fit(SQUARED, X, X[:, 1:7].sum(axis=1) + rng.normal(size=300), [0] * 6 + [1] * 6, 0.0)
    assert found.freedom[0] > 5.9
    assert found.freedom[1] < 2


def test_classes_taken_one_at_a_time_reach_the_softmax_answer():
    rng, X = matrix(300, 3)
    y = (X[:, 1:] @ rng.normal(size=(3, 4)) + rng.gumbel(size=(300, 4))).argmax(axis=1)
    found = fit(family_for(4), X, y, [0] * 3, HELD, 0.5)
    expected = LogisticRegression(C=0.5, tol=1e-10).fit(X[:, 1:], y).predict_proba(X[:, 1:])
    assert family_for(4).predict(found.scores) == pytest.approx(expected, abs=1e-4)


def test_unseen_scores_are_those_of_refits_without_each_row():
    rng, X = matrix(25, 6)
    y = X[:, 1] + rng.normal(size=25)
    found = fit(SQUARED, X, y, [0] * 6, 1.0)
    penalty = np.diag(np.append(0, found.objective.lam))
    for row in range(25):
        A, b = np.delete(X, row, 0), np.delete(y, row)
        expected = X[row] @ np.linalg.solve(A.T @ A + penalty, A.T @ b)
        assert found.unseen_scores[row, 0] == pytest.approx(expected)


def test_copies_of_a_row_are_left_out_together():
    rng, X = matrix(20, 6)
    y = rng.normal(size=20)
    once = fit(SQUARED, X, y, [0] * 6, HELD, 1e12)
    copies = Clusters(np.full(20, 3), 0.9)
    thrice = fit(SQUARED, X.repeat(3, 0), y.repeat(3), [0] * 6, HELD, 1e12, clusters=copies)
    assert thrice.unseen_scores[::3] == pytest.approx(once.unseen_scores)


def test_whitening_undoes_the_correlation_that_it_measures():
    rng, keys = np.random.default_rng(0), np.arange(3_000) // 6
    errors = rng.normal(0, 2, (500, 1))[keys] + rng.normal(size=(3_000, 1))
    assert Clusters.of(keys).measured(errors).correlation == pytest.approx(0.8, abs=0.03)
    turn = Clusters(np.array([4]), 0.8).whiten(np.eye(4))
    assert turn @ (0.8 + 0.2 * np.eye(4)) @ turn.T == pytest.approx(np.eye(4))


def test_the_root_by_halves_inverts_the_matrix():
    X = matrix(400, 130)[1]
    root = inverse_root((X.T @ X)[None])[0]
    assert root.T @ root == pytest.approx(np.linalg.inv(X.T @ X))


def test_the_errors_point_to_the_pair_and_the_corner_that_are_missing():
    rng, X = matrix(1_500, 6)
    above, noise = (X[:, 1:] > 0).astype(np.float32), rng.normal(size=1_500)
    paired = fit(SQUARED, X, 0.3 * X[:, 2] * X[:, 5] + noise, range(6), 1.0)
    strengths = pair_strengths(paired, np.hsplit(X[:, 1:], 6))[0]
    assert divmod(strengths.argmax(), 6) == (1, 4)

    X, conditions = np.column_stack([X[:, 0], above]).astype(float), Conditions(above, np.arange(6))
    y = 3 * above[:, 0] * above[:, 2] * (1 - above[:, 3]) + noise
    assert next(find_corners(fit(SQUARED, X, y, range(6), 1.0), conditions, 3))[0] == (0, 2, 9)
    assert not list(find_corners(fit(SQUARED, X, noise, range(6), 1.0), conditions, 3))
