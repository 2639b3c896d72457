"""Goal seek: the value of one column that gives a wanted result.

Its interval holds the values whose own 95% range holds the result, as in classical calibration.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from fitsheet.data.amounts import amount, show_value
from fitsheet.data.values import Numbers, to_dates
from fitsheet.errors import UserError
from fitsheet.model.profile import Profile, stops
from fitsheet.tables import Column
from fitsheet.words import listed, named, percent, quoted
from mlcore.objective import blocks
from mlcore.types import Floats, Ints, Mask

STOPS = 400
REACH = np.geomspace(1e-3, 1e4, 71)  # how far beyond the known values to look, in their spans
DAYS = (-100_000, 200_000)  # dates stay within the centuries that a spreadsheet shows


@dataclass(frozen=True, eq=False)
class Solutions:
    """For each wanted result. NaN where there is no answer, and infinite where an interval is open."""

    values: Floats
    low: Floats
    high: Floats
    others: list[tuple[float, ...]]  # further answers among the known values
    known: tuple[float, float]
    reached: tuple[float, float]  # the smallest and largest result that known values give

    @property
    def is_known(self) -> Mask:
        """Whether each answer lies among the known values, give or take rounding."""
        low, high = self.known
        within: Mask = np.abs(self.values - (low + high) / 2) <= (high - low) * (0.5 + 1e-9)
        return within


def solved(profile: Profile, columns: Mapping[str, Column], results: ArrayLike) -> pd.DataFrame:
    """A row for each result: the column's value, `low`, `high` and `note`."""
    name, target = profile.name, profile.model.target
    if target.outputs > 1:
        raise UserError(
            f"{quoted(target.name)} has {len(target.classes)} classes, and goal seek needs one "
            "number or one chance. Predict one class against the rest."
        )
    if name not in columns or columns[name].kind == "category":
        numeric = named((n for n, column in columns.items() if column.kind != "category"), 12)
        raise UserError(
            f"{quoted(name)} is not a number that the model uses."
            + (f" Choose from {numeric}." if numeric else "")
        )
    try:
        wanted = np.ravel(np.asarray(results, dtype=float))
    except (TypeError, ValueError):
        raise UserError("Give the wanted results as numbers.") from None
    if target.classes and ((wanted <= 0) | (wanted >= 1)).any():
        raise UserError("A wanted chance must lie between 0 and 1, which is 100%.")
    found = solutions(profile, columns[name], wanted)
    notes = solution_notes(profile, columns[name], wanted, found)
    return as_frame(found, columns[name], notes).set_axis([name, "low", "high", "note"], axis=1)


def as_frame(found: Solutions, column: Column, notes: list[str]) -> pd.DataFrame:
    figures: list[Any] = [found.values, found.low, found.high]
    if column.kind == "date":
        figures = [to_dates(np.where(np.isinf(days), np.nan, days)) for days in figures]
    return pd.DataFrame(dict(enumerate([*figures, notes])))


def solutions(profile: Profile, column: Column, wanted: Floats) -> Solutions:
    """An answer among the known values comes first, the lowest if several; else the nearest."""
    low, high = profile.explored_range
    beyond = REACH * (high - low or 1)
    grid = np.r_[low - beyond[::-1], stops(low, high, STOPS), high + beyond]
    grid = np.unique(np.r_[grid, low * np.geomspace(1e-9, 1, 40)] if low > 0 else grid)
    grid = np.unique(grid.clip(*DAYS)) if column.kind == "date" else grid
    curves = profile.figures(Numbers(grid))
    grid, curves = grid[defined := np.isfinite(curves[0])], curves[:, defined]
    inside = (grid >= low) & (grid <= high)
    grid, curves = _with_turns(profile, grid, curves, inside)
    inside = (grid >= low) & (grid <= high)

    def miss(x: Floats, goal: Floats) -> Floats:
        gap: Floats = profile.figures(Numbers(x))[0] - goal
        return gap

    which, stretch = _crossings(grid, curves[0], wanted, inside)
    roots = _roots(miss, grid[stretch], grid[stretch + 1], wanted[which])
    answers: list[dict[float, None]] = [{} for _ in wanted]
    for position, root in zip(which.tolist(), roots.tolist(), strict=True):
        answers[position][root] = None
    values = np.array([next(iter(each), np.nan) for each in answers])
    ends = (_interval_end(profile, grid, curves, values, wanted, side) for side in (-1, 1))
    results = curves[0, inside] * (np.abs(curves[0, inside]) > 1e-12 * np.ptp(curves[0, inside]))
    reached = float(results.min()), float(results.max())
    others = [tuple(each)[1:] for each in answers]
    return Solutions(values, next(ends), next(ends), others, (low, high), reached)


def _with_turns(
    profile: Profile, grid: Floats, curves: Floats, inside: Mask
) -> tuple[Floats, Floats]:
    """More stops around each peak and trough, where two answers lie close together."""
    rises = np.sign(np.diff(curves[0]))
    turns = np.flatnonzero((rises[1:] * rises[:-1] < 0) & inside[1:-1])[:20]
    if not len(turns):
        return grid, curves
    grid = np.union1d(grid, np.linspace(grid[turns], grid[turns + 2], 40))
    return grid, profile.figures(Numbers(grid))


def _crossings(grid: Floats, curve: Floats, wanted: Floats, inside: Mask) -> tuple[Ints, Ints]:
    """Pairs of a wanted result and a stretch of the grid where the curve meets it."""
    known = grid[inside]
    distance = np.maximum(known[0] - grid[:-1], grid[1:] - known[-1]).clip(0)
    found = [np.empty((0, 2), np.intp)]
    for part in blocks(len(wanted), len(grid)):
        signs = np.sign(curve - wanted[part, None])
        # Far out, a curve that only flattens out on the result, as e^x does on 0, never meets it.
        meets = np.where(distance == 0, np.diff(signs) != 0, np.diff(signs >= 0))
        meets &= ~np.isnan(wanted[part, None])
        nearest = np.where(meets, distance, np.inf).min(axis=1, keepdims=True, initial=np.inf)
        found.append(np.argwhere(meets & (distance == nearest)) + np.array([part.start, 0]))
    which, stretch = np.vstack(found).T
    return which, stretch


def _roots(
    gap: Callable[[Floats, Floats], Floats], one: Floats, other: Floats, goals: Floats
) -> Floats:
    """Where rounding leaves no change of sign between the two ends, the root is the better end."""
    from scipy.optimize.elementwise import find_root  # slow to import, and seldom needed

    if not len(goals):
        return goals
    ends = np.minimum(one, other), np.maximum(one, other)
    found = find_root(gap, ends, args=(goals,), tolerances={"xrtol": 1e-13}, maxiter=60)
    better = np.where(np.abs(found.f_bracket[0]) < np.abs(found.f_bracket[1]), *found.bracket)
    roots: Floats = np.where(np.isnan(found.x), better, found.x)
    return roots


def _interval_end(
    profile: Profile, grid: Floats, curves: Floats, values: Floats, wanted: Floats, side: int
) -> Floats:
    """From each answer downwards or upwards, the first value whose range lets go of the result."""
    ends = np.full(len(values), np.nan)
    if np.isnan(curves[1:]).all():
        return ends

    def clear(x: Floats, goal: Floats) -> Floats:
        _, low, high = profile.figures(Numbers(x))
        gap: Floats = np.maximum(low - goal, goal - high)
        return gap

    way, (_, low, high) = grid[::side], curves[:, ::side]
    first = np.zeros(len(values), np.intp)
    for part in blocks(len(values), len(grid)):
        goal = wanted[part, None]
        is_clear = ((low > goal) | (high < goal)) & (side * (way - values[part, None]) > 0)
        first[part] = np.where(is_clear.any(axis=1), is_clear.argmax(axis=1), -1)
    ends[~np.isnan(values)] = side * np.inf
    closed = np.flatnonzero(first >= 0)
    near = side * np.maximum(side * way[first[closed] - 1], side * values[closed])
    ends[closed] = _roots(clear, near, way[first[closed]], wanted[closed])
    return ends


def solution_notes(profile: Profile, column: Column, wanted: Floats, found: Solutions) -> list[str]:
    target, (low, high) = profile.model.target, found.known
    known = f"{show_value(low, column)} to {show_value(high, column)}"
    least, most = (
        percent(y) if target.classes else amount(y, target.column) for y in found.reached
    )

    is_known = found.is_known | (profile.known_range is None)

    def note(position: int) -> str:
        value, others = found.values[position], found.others[position]
        if np.isnan(wanted[position]):
            return "No result is given."
        if np.isnan(value):
            return (
                f"No value gives this. From {known}, the result stays between {least} and {most}."
            )
        said = []
        if others:
            number = "Two" if len(others) == 1 else len(others) + 1
            said += [
                f"{number} answers: {listed(show_value(x, column) for x in (value, *others))}."
            ]
        if not is_known[position]:
            said += [f"Outside the known values, {known}."]
        if np.isinf([found.low[position], found.high[position]]).any():
            said += ["The curve is too flat here to pin it down."]
        return " ".join(said)

    return [note(position) for position in range(len(wanted))]
