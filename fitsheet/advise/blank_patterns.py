"""What a column tells by being blank: something about the target, or the outcome itself."""

from collections.abc import Iterator, Mapping

import numpy as np

from fitsheet.data.target import Target
from fitsheet.data.values import Labels, Numbers, Values
from fitsheet.tables import Table
from fitsheet.words import number, quoted
from mlcore.types import Floats, Mask, Targets

FEWEST_ROWS = 8
PURE, COVERED = 0.98, 0.5  # of the rows that are filled in, and of the rows with that outcome
RARE_LUCK = 1e-6
EVIDENCE = 3.0  # standard errors


def only_for_one_outcome(blank: Mask | None, y: Targets, target: Target) -> str:
    """How a column such as a reason for leaving goes with the outcome, or "" if it does not."""
    if blank is None or not FEWEST_ROWS <= np.count_nonzero(blank) <= len(y) - FEWEST_ROWS:
        return ""
    outcomes = {f"is {quoted(name)}": y == k for k, name in enumerate(target.classes)}
    if not target.classes and np.mean(y == y.min()) > 0.1:
        outcomes = {f"is above {number(y.min())}": y > y.min()}
    for state, rows in (("filled in", ~blank), ("blank", blank)):
        for outcome, has in outcomes.items():
            both, size = np.count_nonzero(has & rows), np.count_nonzero(rows)
            # Nearly all of a common outcome's rows is what any column would hold, by luck.
            surprising = 1 - both / size <= (1 - has.mean()) / 10 and has.mean() ** both < RARE_LUCK
            if surprising and both >= PURE * size and both >= COVERED * np.count_nonzero(has):
                return f"it is {state} only where {quoted(target.name)} {outcome}"
    return ""


def open_rows(table: Table, name: str) -> int:
    """How many last rows are there to be predicted: the column is filled in throughout but for them."""
    column = table.frame[name]
    if column.iloc[-2:].notna().any():
        return 0
    blank = column.isna().to_numpy()
    return int(blank.sum()) if blank.sum() == len(blank) - blank.argmax() else 0


def not_known_yet(table: Table, target: str) -> list[str]:
    """The columns that stop where the target does, as a sale's closing date does beside its price."""
    if not (rows := open_rows(table, target)):
        return []
    return [name for name in table.columns if name != target and open_rows(table, name) == rows]


def telling_blanks(inputs: Mapping[str, Values], truth: Floats) -> Iterator[str]:
    """The columns of numbers whose blanks go with the target, beyond what the numbers explain."""
    gaps = {
        name: values.blank
        for name, values in inputs.items()
        if values.blank is not None
        and FEWEST_ROWS <= np.count_nonzero(values.blank) <= len(truth) - FEWEST_ROWS
    }
    if not any(isinstance(inputs[name], Numbers) for name in gaps):
        return
    known = [np.ones(len(truth))]
    for values in inputs.values():
        if isinstance(values, Numbers) and (sigma := np.nanstd(values.array)):
            known.append(np.nan_to_num(values.array - np.nanmean(values.array)) / sigma)
    # A category's blank is a level already, and may be blank in the very same rows.
    known += [gap.astype(float) for name, gap in gaps.items() if isinstance(inputs[name], Labels)]
    if 3 * len(known) > len(truth):
        return
    X, names = np.array(known).T, [name for name in gaps if isinstance(inputs[name], Numbers)]
    both = np.column_stack([*(gaps[name] for name in names), truth]).astype(float)
    both -= X @ np.linalg.solve(X.T @ X + 1e-6 * np.eye(len(known)), X.T @ both)
    for place, name in enumerate(names):
        own, errors = both[:, place].copy(), both[:, len(names) :]
        pulls = own[:, None] * errors
        sure = np.abs(pulls.sum(axis=0)) > EVIDENCE * np.sqrt(len(own)) * pulls.std(axis=0)
        if own @ own > FEWEST_ROWS / 2 and sure.any():
            both -= np.outer(own, own @ both / (own @ own))
            yield name
