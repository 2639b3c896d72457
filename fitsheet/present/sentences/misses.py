"""Patterns in a numeric model's errors, and the rows that stand out."""

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from fitsheet.evaluate.assessment import Scored
from mlcore.objective import blocks

BEND_EVIDENCE, BEND_SHARE = 0.005, 0.03  # a bend must be both certain and this share of the errors
FAN_RATIO = 1.5
ROWS_LISTED = 5


def residual_sentence(run: Scored) -> str:
    outcome, ranges, scores = run.model.outcome, run.model.ranges, run.train_scores[:, 0]
    errors = outcome.to_scale(run.dataset.y[run.dataset.train]) - scores
    found, m = [], len(errors)
    if m < 8 or not scores.std() or errors.std() <= 1e-9 * scores.std():
        return "There are too few misses here to look for a pattern in them."
    place = (scores - scores.mean()) / scores.std()
    left = [
        ((errors - basis @ np.linalg.lstsq(basis, errors)[0]) ** 2).sum()
        for basis in (np.vander(place, 2), np.vander(place, 4))
    ]
    share = 1 - left[1] / left[0] if left[0] else 0
    if (
        share > BEND_SHARE
        and fdtrc(2, m - 4, share / 2 / max(1 - share, 1e-12) * (m - 4)) < BEND_EVIDENCE
    ):
        found.append("The misses bend: the model leaves a curve unexplained.")
    if ranges and ranges.spreads.max() > FAN_RATIO * ranges.spreads.min():
        grows = ranges.spreads[-1] > FAN_RATIO * ranges.spreads[0]
        found.append(
            f"The misses {'fan out as the prediction grows' if grows else 'vary in size'}, "
            "which prediction ranges allow for."
        )
    return " ".join(found) or "The misses show no clear bend or fan."


def notable_rows(run: Scored) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows missed most, and the training rows that pull the fit most (Cook's distance)."""
    dataset, model, outcome = run.dataset, run.model, run.model.outcome
    rows = dataset.used
    scores = np.append(run.train_scores, run.holdout_scores)
    predicted, m = outcome.to_units(scores), len(dataset.train)
    pull = np.zeros(m)
    if (spread := model.covariance) and spread.noise:
        parts = [dataset.train[part] for part in blocks(m, len(model.theta))]
        leverage = np.concatenate(
            [spread.leverage(model.design.apply(dataset.values, p)) for p in parts]
        )
        errors = (outcome.to_scale(dataset.y[dataset.train]) - scores[:m]) / spread.noise
        pull = errors**2 * leverage / np.maximum(1 - leverage, 1e-6) ** 2 / spread.root.shape[1]

    def listing(sizes: np.ndarray, **extra: np.ndarray) -> pd.DataFrame:
        top = np.argsort(-sizes)[:ROWS_LISTED]
        columns = {
            "Row": dataset.table.frame.index[rows[top]],
            "Actual": dataset.y[rows[top]],
            "Predicted": predicted[top],
        }
        return pd.DataFrame(columns | {name: values[top] for name, values in extra.items()})

    miss = dataset.y[rows] - predicted
    return listing(np.abs(miss), Miss=miss), listing(pull, Pull=pull)
