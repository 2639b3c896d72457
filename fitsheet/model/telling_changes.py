"""The one change that says most about an input, chosen without cheapening its test."""

import math
from dataclasses import replace

import numpy as np

from fitsheet.data.inputs import Input
from fitsheet.data.values import Labels, places
from fitsheet.model.moves import Change
from fitsheet.model.worth import Effect, Worth
from mlcore.types import Floats

COMMON_LEVEL, MOST_LEVELS = 0.02, 15  # a level is worth naming if it has this share of the rows
FEW_VALUES = 12
STRAIGHT = 0.9  # of a curve's variance: above it, one slope describes the curve
# The largest of several differences is large by luck alone. It is named only when it would be so
# this rarely; otherwise the change is one that was fixed before looking.
LUCK, PICKED_BY_LUCK = 0.05, 0.02
QUANTILES = np.linspace(0.05, 0.95, 9)

Picks = list[tuple[Change, int]]  # each with the number of changes that it was picked from


def telling_effect(worth: Worth, lever: Input) -> Effect:
    """With the others held still, unless the rows cannot tell its part from its partners'."""
    own, partners = worth.of(plain_change(worth, lever)), worth.overlap.partners(lever)
    if lever not in worth.used and not partners:
        return own
    if isinstance(values := worth.sampled[lever], Labels):
        picks = _unlike_levels(worth, lever, common_levels(values))
    elif not partners or own.along:
        picks = _across_the_curve(worth, lever, own.change.together)
    elif worth.along(lever, together=True) and not any(
        worth.of(plain_change(worth, item)).p_value < LUCK for item in (lever, *partners)
    ):
        picks = [*_across_the_curve(worth, lever, True), (replace(own.change, together=True), 1)]
    else:  # a large change with its partners held still would make rows that cannot exist
        picks = []
    for change, choices in picks:
        if not (effect := worth.of(change)).p_value * choices > PICKED_BY_LUCK:
            return effect
    return own


def common_levels(values: Labels) -> list[int]:
    """The commonest first. A blank counts where nothing else could be compared."""
    codes, sizes = np.unique(values.codes, return_counts=True)
    named = (codes >= 0) | (np.count_nonzero(codes >= 0) < 2)
    order = [k for k in np.argsort(-sizes, kind="stable") if named[k]]
    common = int((sizes[named] >= COMMON_LEVEL * len(values.codes)).sum())
    return [int(codes[k]) for k in order[: min(max(2, common), MOST_LEVELS)]]


def plain_change(worth: Worth, lever: Input) -> Change:
    if lever not in worth.plain_changes:
        worth.plain_changes[lever] = _plain_change(worth, lever)
    return worth.plain_changes[lever]


def _plain_change(worth: Worth, lever: Input) -> Change:
    """The two commonest levels, or a round step."""
    values = worth.sampled[lever]
    if isinstance(values, Labels):
        levels = common_levels(values)[:2]
        return Change(lever, levels[0], levels[-1])
    present = _present(worth, lever)
    if len(np.unique(present)) <= 2:
        return Change(lever, float(present.min()), float(present.max()))
    step, (found, sizes) = round_step(worth, lever), np.unique(present, return_counts=True)
    common, below_top = found[sizes >= COMMON_LEVEL * len(present)], present[present < found[-1]]
    lands = np.isin(below_top + step, common).mean()
    if len(found) <= FEW_VALUES and step == 1 and lands < 0.5 and (found == found.round()).all():
        # Codes such as 0, 5 and 6: a step would lead to values that next to no row has.
        first, last = sorted(found[np.argsort(-sizes, kind="stable")[:2]].tolist())
        return Change(lever, first, last, together=bool(worth.overlap.partners(lever)))
    return Change(lever, None, step)


def round_step(worth: Worth, lever: Input) -> float:
    present = _present(worth, lever)
    spreads = [present.std(), np.ptp(np.quantile(present, [0.25, 0.75]))]
    if (usual := worth.usual(lever)) is not None:  # the room that its partners leave it
        spreads.append(2 * np.nanstd((places(worth.values[lever]) - usual)[worth.sample]))
    step = 10.0 ** math.floor(math.log10(1.25 * min(filter(None, spreads), default=1)))
    # Whole numbers move by at least 1, and halves by a half.
    grain = next((g for g in (1, 0.5) if (present / g == (present / g).round()).all()), 0)
    return max(step, grain)


def _present(worth: Worth, lever: Input) -> Floats:
    found = places(worth.sampled[lever])
    return np.zeros(1) if np.isnan(found).all() else found[~np.isnan(found)]


def _unlike_levels(worth: Worth, lever: Input, levels: list[int]) -> Picks:
    """The level least like the commonest, and then the two least like each other."""
    if (k := len(levels)) < 3:
        return []
    means = np.array([worth.average(lever, level) for level in levels])
    gaps = np.abs(means[:, None] - means).sum(axis=2)
    first, second = sorted(divmod(int(gaps.argmax()), k))
    return [
        (Change(lever, levels[0], levels[int(gaps[0, 1:].argmax()) + 1]), k - 1),
        (Change(lever, levels[first], levels[second]), k * (k - 1)),
    ]


def _across_the_curve(worth: Worth, lever: Input, together: bool) -> Picks:
    """Where one slope will not do: the two values that differ most."""
    if worth.is_straight and not worth.along(lever, together):
        return []
    present = _present(worth, lever)
    stops = np.unique(np.quantile(present, QUANTILES, method="nearest"))
    if len(np.unique(present)) > FEW_VALUES:
        stops = _rounded(stops, present, round_step(worth, lever))
    if len(stops) < 3:
        return []
    means = np.array([worth.average(lever, stop, together) for stop in stops])
    curve = means[:, np.ptp(means, axis=0).argmax()]
    if (
        np.ptp(curve) <= 1e-9 * np.abs(curve).max()
        or np.corrcoef(stops, curve)[0, 1] ** 2 > STRAIGHT
    ):
        return []
    first, last = sorted(stops[[curve.argmin(), curve.argmax()]].tolist())
    return [(Change(lever, first, last, together), len(stops))]


def _rounded(stops: Floats, present: Floats, step: float) -> Floats:
    """To two digits, or more where the values lie close together, and within the rows' values."""
    sizes = 10.0 ** np.floor(np.log10(np.abs(stops) + 1e-300) - 1)
    units = np.minimum(sizes, step / 10 if np.ptp(stops) < 3 * step else step)
    tidy = [float(f"{value:.12g}") for value in np.round(stops / units) * units]
    return np.unique(np.clip(tidy, present.min(), present.max()))
