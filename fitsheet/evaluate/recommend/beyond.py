"""Where an input's next values may lie, beyond those that a few rows happen to hold."""

import numpy as np
from scipy.special import softmax, stdtrit

from mlcore.types import Floats

# A tail is cut into stretches, each half as likely as the one before.
_CHANCES = 0.5 ** np.arange(1, 7)


def likely_beyond(x: Floats) -> tuple[Floats, Floats]:
    """Values beyond the rows, and each one's chance. Inputs that were set on purpose have none.

    The rows may be spread evenly, as a bell, or as a bell in their logarithm. Each has its say by
    its likelihood, and only the bells have tails.
    """
    m, gaps = len(x), np.diff(np.unique(x))
    if len(gaps) < m / 2 or np.median(gaps) <= 1.001 * gaps.min():
        return np.zeros(0), np.zeros(0)
    tail = -stdtrit(m - 1, 0.7 * _CHANCES / (m + 1))
    steps = np.concatenate([-tail, tail])
    fits = [-np.log(np.ptp(x) * (m + 1) / (m - 1)), -np.log(x.std() * 4.133)]  # 4.133 = √(2πe)
    places = [x.mean() + steps * x.std()]
    if x.min() > 0:
        logs = np.log(x)
        fits.append(-np.log(logs.std() * 4.133) - logs.mean())
        places.append(np.exp((logs.mean() + steps * logs.std()).clip(max=200)))
    chances = np.outer(softmax(m * np.array(fits))[1:], np.tile(_CHANCES, 2) / (m + 1)).ravel()
    values = np.concatenate(places)
    outside = (values < x.min()) | (values > x.max())
    return values[outside], chances[outside]
