"""A target that follows exactly from other columns, as a weighted sum or a product of powers."""

import math
from dataclasses import dataclass

import numpy as np

from fitsheet.advise.redundancy import SPARE_ROWS, a_few_rows, standardised, unexplained_shares
from fitsheet.data.inputs import Derived
from fitsheet.words import number, quoted, rounded
from mlcore.types import Floats

# Of the target's standard deviation: loose enough for totals rounded to cents, and a hundred times
# tighter than a laboratory calibration with an R² of 0.9999.
EXACT = 1e-4
MOST_ROUNDING = 5e-3  # of the same, for a sum that is off by no more than the target's last digit
NEARLY = 0.01  # of its variance, in a few rows


@dataclass(frozen=True)
class Rule:
    columns: tuple[str, ...]
    weights: tuple[float, ...]  # or powers
    constant: float  # added, or multiplied by
    multiplies: bool = False

    def text(self, target: str) -> str:
        """For example: “price” = 250 × “frontage” × “depth”."""
        text = _shown(self.constant) if self.multiplies else ""
        for name, weight in zip(self.columns[:8], self.weights, strict=False):
            size = "" if (shown := _shown(abs(weight))) == "1" else shown
            if self.multiplies:
                text += f" {'×÷'[weight < 0]} {quoted(name)}{'^' * bool(size)}{size}"
            else:
                text += f" {'+−'[weight < 0]} {size}{' × ' * bool(size)}{quoted(name)}"
        text += " …" * (len(self.columns) > 8)
        if self.constant and not self.multiplies:
            text += f" {'+−'[self.constant < 0]} {_shown(abs(self.constant))}"
        return f"{quoted(target)} = {text.removeprefix('1 × ').removeprefix(' + ').strip()}"

    @property
    def as_input(self) -> Derived | None:
        """The column that makes a straight line exact, where one operation gives it."""
        if not self.multiplies:
            return None
        pairs = sorted(
            zip(np.round(self.weights, 3).tolist(), self.columns, strict=True),
            key=lambda pair: -pair[0],
        )
        powers, columns = zip(*pairs, strict=True)
        operations = {(1, 1): "product", (1, -1): "ratio", (2,): "square", (0.5,): "sqrt"}
        return Derived(operations[powers], columns) if powers in operations else None


def _shown(value: float) -> str:
    return number(rounded(value, 4) if abs(value) < 1e4 else value, 4)


def find_rule(columns: dict[str, Floats], y: Floats) -> Rule | None:
    if not _may_be_exact(columns, y):
        return None
    if found := _exact_sum(columns, y, _rounding(y)):
        return found
    if np.count_nonzero(positive := y > 0) < 0.5 * len(y):
        return None
    columns = {name: values[positive] for name, values in columns.items()}
    logs = {name: np.log(values) for name, values in columns.items() if not (values <= 0).any()}
    if found := _exact_sum(logs, np.log(y[positive]), _rounding(y) / y[positive]):
        return Rule(found.columns, found.weights, math.exp(min(found.constant, 700)), True)
    return None


def _may_be_exact(columns: dict[str, Floats], y: Floats) -> bool:
    """What holds for every row holds for a few, and they rule out nearly every table."""
    both = a_few_rows([*columns.values(), y])
    if both is None or not np.ptp(both[-1]):
        return True
    positive = both[(both > 0).all(axis=1)]
    if both[-1].min() <= 0:
        return bool(both[-1].min() == 0 or unexplained_shares(both)[-1] < NEARLY)
    return any(unexplained_shares(each)[-1] < NEARLY for each in (both, np.log(positive)))


def _rounding(y: Floats) -> float:
    """Half of the last digit that the target is written to."""
    head = y[:40]
    places = (p for p in range(5) if np.abs(head - head.round(p)).max() < 1e-9)
    return 0.5 * 10.0 ** -next(places, 12)


def _exact_sum(columns: dict[str, Floats], y: Floats, rounding: float | Floats) -> Rule | None:
    names, matrix, rows = standardised(columns)
    if not names or len(matrix) < 2 + SPARE_ROWS or not np.ptp(y[rows]):
        return None
    goal = y[rows] - y[rows].mean()
    goal /= (length := float(np.linalg.norm(goal)))
    if len(matrix) < len(names) + SPARE_ROWS + 1:  # too few rows for sums: look for a lone copy
        used, off = np.flatnonzero(1 - (goal @ matrix) ** 2 < EXACT**2)[:1], 0.0
    else:
        ridge = 1e-12 * np.eye(len(names))
        weights = np.linalg.solve(matrix.T @ matrix + ridge, goal @ matrix)
        off = float(np.linalg.norm(goal - matrix @ weights))
        # Rounding errs evenly up to half a digit, which is 0.58 of that on average.
        by_rounding = 0.7 * np.linalg.norm(np.broadcast_to(rounding, y.shape)[rows]) / length
        if off > max(EXACT, min(by_rounding, MOST_ROUNDING)):
            return None
        used = np.flatnonzero(np.abs(weights) > max(10 * EXACT, 2 * off))
    if not len(used):
        return None
    raw = np.column_stack([columns[names[at]][rows] for at in used])
    centres = raw.mean(axis=0)
    lengths = np.linalg.norm(raw - centres, axis=0)
    weights = np.linalg.lstsq(matrix[:, used], goal, rcond=1e-9)[0] * length / lengths
    constant = float(y[rows].mean() - weights @ centres)
    if abs(constant) < 10 * max(off, EXACT / 10) * y[rows].std():
        constant = 0.0
    return Rule(tuple(names[at] for at in used), tuple(weights.tolist()), constant)
