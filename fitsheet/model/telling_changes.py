"""The one change that says most about an input, chosen without cheapening its test."""

import math

import numpy as np

from fitsheet.data.inputs import Input
from fitsheet.data.values import Labels
from fitsheet.model.worth import Change, Effect, Worth, places
from mlcore.types import Floats

COMMON_LEVEL, MOST_LEVELS = 0.02, 15  # a level is worth naming if it has this share of the rows
STRAIGHT = 0.9  # of a curve's variance: above it, one slope describes the curve
# The largest of several differences is large by luck alone. It is named only when it would be so
# this rarely; otherwise the change is one that was fixed before looking.
PICKED_BY_LUCK = 0.02
QUANTILES = np.linspace(0.05, 0.95, 9)


def telling_effect(worth: Worth, lever: Input) -> Effect:
    plain, (picked, choices) = plain_change(worth, lever), _widest_change(worth, lever)
    if picked and picked != plain:
        effect = worth.of(picked)
        if not effect.p_value * choices > PICKED_BY_LUCK:
            return effect
    return worth.of(plain)


def common_levels(values: Labels) -> list[int]:
    """The commonest first. A blank counts where nothing else could be compared."""
    codes, sizes = np.unique(values.codes, return_counts=True)
    named = (codes >= 0) | (np.count_nonzero(codes >= 0) < 2)
    order = [k for k in np.argsort(-sizes, kind="stable") if named[k]]
    common = int((sizes[named] >= COMMON_LEVEL * len(values.codes)).sum())
    return [int(codes[k]) for k in order[: min(max(2, common), MOST_LEVELS)]]


def plain_change(worth: Worth, lever: Input) -> Change:
    """The two commonest levels, or a round step."""
    values = worth.sampled[lever]
    if isinstance(values, Labels):
        levels = common_levels(values)[:2]
        return Change(lever, levels[0], levels[-1])
    present = _present(worth, lever)
    if len(np.unique(present)) <= 2:
        return Change(lever, float(present.min()), float(present.max()))
    return Change(lever, None, round_step(worth, lever))


def round_step(worth: Worth, lever: Input) -> float:
    present = _present(worth, lever)
    spread = float(present.std())
    middle_half = float(np.ptp(np.quantile(present, [0.25, 0.75])))
    step = 10.0 ** math.floor(math.log10(min(spread, middle_half or spread) or 1))
    return max(step, 1) if (present == present.round()).all() else step


def _present(worth: Worth, lever: Input) -> Floats:
    found = places(worth.sampled[lever])
    return np.zeros(1) if np.isnan(found).all() else found[~np.isnan(found)]


def _widest_change(worth: Worth, lever: Input) -> tuple[Change | None, int]:
    """Where one slope will not do: the two values that differ most, and how many pairs were tried."""
    values = worth.sampled[lever]
    if isinstance(values, Labels):
        if len(levels := common_levels(values)) < 3:
            return None, 0
        means = np.array([worth.average(lever, level) for level in levels])
        far = int(np.abs(means[1:] - means[0]).sum(axis=1).argmax()) + 1
        return Change(lever, levels[0], levels[far]), len(levels) - 1
    present = _present(worth, lever)
    stops = _rounded(
        np.quantile(present, QUANTILES, method="nearest"), present, round_step(worth, lever)
    )
    if len(stops) < 3:
        return None, 0
    means = np.array([worth.average(lever, stop) for stop in stops])
    curve = means[:, np.ptp(means, axis=0).argmax()]
    if (
        np.ptp(curve) <= 1e-9 * np.abs(curve).max()
        or np.corrcoef(stops, curve)[0, 1] ** 2 > STRAIGHT
    ):
        return None, 0
    first, last = sorted(stops[[curve.argmin(), curve.argmax()]].tolist())
    return Change(lever, first, last), len(stops)


def _rounded(stops: Floats, present: Floats, step: float) -> Floats:
    """To two digits, or more where the values lie close together, and within the rows' values."""
    sizes = 10.0 ** np.floor(np.log10(np.abs(stops) + 1e-300) - 1)
    units = np.minimum(sizes, step / 10 if np.ptp(stops) < 3 * step else step)
    tidy = [float(f"{value:.12g}") for value in np.round(stops / units) * units]
    return np.unique(np.clip(tidy, present.min(), present.max()))
