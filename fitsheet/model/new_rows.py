"""New rows, read as the training rows were, with a flag on each row that needs care."""

from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import NDArray

from fitsheet.data.amounts import show_value
from fitsheet.data.inputs import Input, input_values, undefined_rows
from fitsheet.data.values import Labels, Numbers, Values, column_values
from fitsheet.errors import UserError
from fitsheet.model.design import Design
from fitsheet.model.known_inputs import OTHER, Span
from fitsheet.tables import Column, Table, conform, label_key
from fitsheet.words import named, quoted
from mlcore.types import Ints, Mask


def match_columns(table: Table, wanted: Iterable[str]) -> dict[str, str]:
    """The table's own name for each wanted column that it has, whatever the case and spacing."""
    by_key: dict[str, list[str]] = {}
    for name in table.columns:
        by_key.setdefault(label_key(name), []).append(name)
    matches, wanted = {}, list(wanted)
    for name in wanted:
        alike = [own for own in by_key.get(label_key(name), []) if own not in wanted]
        if name not in table.columns and len(alike) > 1:
            raise UserError(f"{named(alike)} could each be {quoted(name)}. Rename or remove one.")
        if name in table.columns or alike:
            matches[name] = name if name in table.columns else alike[0]
    return matches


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
    matches = match_columns(table, columns)
    if absent := [name for name in columns if name not in matches]:
        raise UserError(
            f"The model needs {named(absent, 12)}, which the new rows lack. Add or rename "
            f"{'that column' if len(absent) == 1 else 'those columns'}."
        )
    notes = np.full(len(table.frame), "", dtype=object)

    def flag(rows: Mask | Ints | None, text: str) -> None:
        if rows is not None:
            notes[rows] += text + " "

    found = {}
    for name, column in columns.items():
        series, unreadable = conform(table, matches[name], column)
        found[name] = column_values(series, column.kind)
        if unreadable:
            lost = series.index.isin(list(unreadable)) & series.isna().to_numpy()
            flag(lost, f"{quoted(name)} is not a {column.kind} like those in training.")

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
