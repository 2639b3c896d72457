"""A classifier's right and wrong calls, in words and counts."""

import numpy as np
import pandas as pd

from fitsheet.words import count, percent, quoted
from mlcore.types import Ints


def confusion_table(counts: Ints, classes: tuple[str, ...]) -> pd.DataFrame:
    table = pd.DataFrame(counts, columns=[f"Predicted {name}" for name in classes])
    table.insert(0, "Truth", [f"Really {name}" for name in classes])
    return table


def decision_sentences(
    counts: Ints, classes: tuple[str, ...], with_terms: bool = True
) -> list[str]:
    """`with_terms` names recall and precision, as a course does."""
    total, really = int(counts.sum()), counts.sum(axis=1)
    overall = (
        f"{percent(counts.trace() / total)} of {count(total, 'row')} are right; always guessing "
        f"{quoted(classes[really.argmax()])} gets {percent(really.max() / total)}."
    )
    if len(classes) > 2:
        wrong = counts - np.diag(counts.diagonal())
        truth, called = divmod(int(wrong.argmax()), len(classes))
        mixed = (
            f"The commonest mistake is to call {quoted(classes[truth])} {quoted(classes[called])}: "
            f"{count(int(wrong.max()), 'row')}."
        )
        return [overall, mixed] if wrong.any() else [overall]
    (_, false_alarms), (missed, found) = counts.tolist()
    yes = quoted(classes[1])
    recall = percent(found / max(really[1], 1)) + ": recall" * with_terms
    precision = (
        f"It calls {count(found + false_alarms, 'row')} {yes}: {found:,} rightly "
        f"({percent(found / (found + false_alarms))}{': precision' * with_terms}), "
        f"with {count(false_alarms, 'false alarm')}."
        if found + false_alarms
        else f"It calls no row {yes}. Lower the threshold to find some."
    )
    return [
        f"Of {count(int(really[1]), 'row')} that really are {yes}, "
        f"it finds {found:,} ({recall}) and misses {missed:,}.",
        precision,
        overall,
    ]


LOG_LOSS = "Log loss scores the chances that a model gives: lower is better, and 0 is perfect."
