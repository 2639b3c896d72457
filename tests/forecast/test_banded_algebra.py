"""The banded solves against the same model written out as one dense covariance."""

import numpy as np
import pytest

from fitsheet.forecast import banded
from fitsheet.forecast.drifting import Drifts

PAST, PERIODS = 70, 80


def dense_parts(drifts, variances):
    t = np.arange(PERIODS)
    apart, earlier = np.abs(t[:, None] - t), np.minimum(t[:, None], t)
    adding = np.tri(PERIODS)
    parts = [
        np.eye(PERIODS),
        drifts.echo**apart / (1 - drifts.echo**2),
        earlier + 1.0,
        adding @ (drifts.fade**apart / (1 - drifts.fade**2)) @ adding.T,
        *((apart % cycle == 0) * (earlier // cycle + 1.0) for cycle in drifts.cycles),
    ]
    if len(drifts.cycles) > 1:
        parts.append(1.0 * (apart % drifts.cycles[-1] == 0))
    return variances[:, None, None] * np.array(parts)


@pytest.mark.parametrize("cycles", [(), (4,), (3, 12)])
@pytest.mark.parametrize("way", [{}, {"WIDE_BAND": 1}, {"MANY_COLUMNS": 1, "MANY_IN_ALL": 1}])
def test_evidence_parts_and_forecast_are_those_of_the_dense_model(cycles, way, monkeypatch):
    for name, least in way.items():
        monkeypatch.setattr(banded, name, least)
    rng, drifts = np.random.default_rng(0), Drifts(cycles, 0.9, 0.6)
    variances = rng.uniform(0.05, 1, (2, len(drifts.filters)))
    y = np.r_[rng.normal(size=PAST).cumsum(), np.zeros(PERIODS - PAST)]
    doubt = 50.0 * np.isin(np.arange(PERIODS), [5, 40])
    lower = drifts.factor(variances, doubt)
    surprises = drifts.surprises(lower, y[:, None])

    parts = dense_parts(drifts, variances[1])
    covariance = (parts.sum(axis=0) + np.diag(doubt))[:PAST, :PAST]
    pull = np.linalg.solve(covariance, y[:PAST])
    assert (surprises[1, :PAST] ** 2).sum() == pytest.approx(y[:PAST] @ pull)
    assert 2 * np.log(lower[1, :PAST, 0]).sum() == pytest.approx(np.linalg.slogdet(covariance)[1])

    expected = parts[:, :, :PAST] @ pull
    ahead = drifts.restore(lower[:, PAST:], surprises[:, PAST:])[1, :, 0]
    assert -ahead == pytest.approx(expected.sum(axis=0)[PAST:])

    surprises[:, PAST:] = 0
    pulls = banded.solve_transposed(lower, surprises[:, :, 0])[1]
    found = drifts.parts(drifts.shocks(variances[1][:, None] * pulls))
    assert found == pytest.approx(expected, abs=1e-8)
