"""New rows, read as the training rows were, with a flag on each row that needs care."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from fitsheet.data.amounts import show_value
from fitsheet.data.inputs import Input, input_values, undefined_rows
from fitsheet.data.values import Labels, Numbers, Values, column_values
from fitsheet.model.design import Design
from fitsheet.model.known_inputs import OTHER, Span
from fitsheet.tables import Column, Table, read_like
from fitsheet.words import quoted
from mlcore.types import Ints, Mask


def _beyond(span: Span, values: Values) -> Mask:
    assert isinstance(values, Numbers)
    beyond: Mask = (values.array < span.low) | (values.array > span.high)
    return beyond


def outside_note(span: Span, columns: Mapping[str, Column]) -> str:
    ends = (show_value(end, columns.get(str(span.source))) for end in (span.low, span.high))
    return f"{quoted(span.source)} is outside the training range, {' to '.join(ends)}."


def is_outside(table: Table, design: Design, columns: Mapping[str, Column]) -> bool:
    """Whether any number of any row lies beyond its training range."""
    values = read_new_rows(table, design, columns)[0]
    return any(_beyond(span, values[span.source]).any() for span in design.spans)


def read_new_rows(
    table: Table, design: Design, columns: Mapping[str, Column]
) -> tuple[dict[Input, Values], NDArray[np.object_]]:
    table = read_like(table, columns)
    notes = np.full(len(table.frame), "", dtype=object)

    def flag(rows: Mask | Ints | None, text: str) -> None:
        if rows is not None:
            notes[rows] += text + " "

    found = {}
    for name, column in columns.items():
        series, unreadable = table.frame[name], table.unreadable.get(name)
        found[name] = column_values(series, column.kind)
        if unreadable:
            lost = series.index.isin(list(unreadable)) & series.isna().to_numpy()
            what = "an answer" if column.scale or column.tick else f"a {column.kind}"
            flag(lost, f"{quoted(name)} is not {what} like those in training.")

    values = {item: input_values(item, found) for item in design.inputs}
    for span in design.spans:
        item, numbers = span.source, values[span.source]
        assert isinstance(numbers, Numbers)
        blank, undefined = numbers.blank, undefined_rows(item, numbers, found)
        if blank is not None and undefined is not None:
            blank = blank & ~undefined
        flag(blank, f"{quoted(item)} is blank, so {span.stand_in_text}.")
        flag(undefined, f"{quoted(item)} is undefined, so {span.stand_in_text}.")
        flag(_beyond(span, numbers), outside_note(span, columns))

    for category in design.categories:
        labels = values[category.source]
        assert isinstance(labels, Labels)
        pooled = OTHER in category.levels
        stand_in = "it counts among the rare levels" if pooled else "an average level is used"
        name, unseen = quoted(category.source), "rare or unseen" if pooled else "not seen"
        texts = [f"{name} is {quoted(level)}, {unseen} in training" for level in labels.names]
        flags = np.array(
            [f"{text}, so {stand_in}. " for text in (*texts, f"{name} is blank")], object
        )
        flags[:-1][category.slots(labels)[1][:-1]] = ""
        if category.slots(labels)[1][-1]:
            flags[-1] = f"{name} is blank, as in some training rows. "
        flagged = np.flatnonzero((flags != "")[labels.codes])
        notes[flagged] += flags[labels.codes[flagged]]
    flagged = np.flatnonzero(notes != "")
    notes[flagged] = [note.rstrip() for note in notes[flagged]]
    return values, notes
