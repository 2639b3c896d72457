"""New rows, read as the training rows were, with a short note on each row that is unusual."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fitsheet.data.amounts import show_value
from fitsheet.data.inputs import Input, sources, undefined_rows
from fitsheet.data.values import Labels, Numbers, Values, column_values
from fitsheet.model.design import Design
from fitsheet.model.known_inputs import OTHER, Category, Span
from fitsheet.tables import Column, Table, read_like
from fitsheet.words import quoted
from mlcore.types import Ints, Mask

REMARKS_IN_A_NOTE = 2


class Remark(NamedTuple):
    rows: Mask | None
    text: str | Sequence[str]
    choice: Ints | None = None  # for each row, which of several texts


def read_columns(
    table: Table, columns: Mapping[str, Column]
) -> tuple[dict[str, Values], dict[str, Mask]]:
    """Each of the model's columns, and the rows where a cell of it could not be read."""
    read = read_like(table, columns)
    found = {name: column_values(read.frame[name], like.kind) for name, like in columns.items()}
    return found, {
        name: read.frame.index.isin(list(texts)) & read.frame[name].isna().to_numpy()
        for name, texts in read.unreadable.items()
    }


def read_new_rows(
    table: Table, design: Design, columns: Mapping[str, Column]
) -> tuple[dict[Input, Values], NDArray[np.object_]]:
    found, unread = read_columns(table, columns)
    values = design.values_from(found)
    return values, row_notes(remarks(design, columns, found, values, unread), len(table.frame))


def used_inputs(design: Design) -> dict[Input, None]:
    """The best fit still knows the inputs that it found to have no effect. They need no note."""
    return dict.fromkeys(item for behind in dict.fromkeys(design.behind) for item in behind)


def beyond(span: Span, values: Values) -> Mask:
    assert isinstance(values, Numbers)
    rows: Mask = (values.array < span.low) | (values.array > span.high)
    return rows


def outside_note(span: Span, columns: Mapping[str, Column]) -> str:
    ends = (show_value(end, columns.get(str(span.source))) for end in (span.low, span.high))
    return f"{quoted(span.source)} is outside the training range, {' to '.join(ends)}."


def unseen_note(category: Category, value: str = "something else") -> str:
    if OTHER in category.levels:
        return f"{quoted(category.source)} is {value}, rare or unseen in training."
    return f"{quoted(category.source)} is {value}, not seen in training, so an average one is used."


def blank_category_note(category: Category) -> str:
    stand_in = (
        "it counts among the rare values" if OTHER in category.levels else "an average one is used"
    )
    return f"{quoted(category.source)} is blank, so {stand_in}."


def remarks(
    design: Design,
    columns: Mapping[str, Column],
    found: Mapping[str, Values],
    values: Mapping[Input, Values],
    unread: Mapping[str, Mask],
) -> Iterator[Remark]:
    """What is unusual, the gravest first. A blank category is not, if training rows had one too."""
    used = used_inputs(design)
    spans = {span.source: span for span in design.spans if span.source in used}
    for name in (name for name in sources(*used) if name in unread):
        what = (
            "an answer" if columns[name].scale or columns[name].tick else f"a {columns[name].kind}"
        )
        then = f", so {spans[name].stand_in_text}" if name in spans else ""
        yield Remark(unread[name], f"{quoted(name)} is not {what} like those in training{then}.")
    for item, span in spans.items():
        yield Remark(beyond(span, values[item]), outside_note(span, columns))
    for category in (each for each in design.categories if each.source in used):
        labels = values[category.source]
        assert isinstance(labels, Labels)
        own = category.slots(labels)[1]
        texts = [
            "" if known else unseen_note(category, quoted(name))
            for name, known in zip(labels.names, own, strict=False)
        ]
        strange = ~own[labels.codes]
        yield Remark(strange & (labels.codes >= 0), texts, labels.codes)
        yield Remark(strange & (labels.codes < 0), blank_category_note(category))
    for item, span in spans.items():
        blank, undefined = values[item].blank, undefined_rows(item, values[item], found)
        for told in (undefined, unread.get(str(item))):
            blank = blank if blank is None or told is None else blank & ~told
        yield Remark(undefined, f"{quoted(item)} is undefined, so {span.stand_in_text}.")
        yield Remark(blank, f"{quoted(item)} is blank, so {span.stand_in_text}.")


def row_notes(found: Iterable[Remark], count: int) -> NDArray[np.object_]:
    """A row's first remarks, and how many more it has. Rows with the same note share its text."""
    texts, tally = [""], np.zeros(count, np.intp)
    said = np.zeros((count, REMARKS_IN_A_NOTE), np.intp)
    for rows, text, choice in found:
        if rows is not None and rows.any():
            with_room = np.flatnonzero(rows & (tally < REMARKS_IN_A_NOTE))
            said[with_room, tally[with_room]] = len(texts)
            if choice is not None:
                said[with_room, tally[with_room]] += choice[with_room]
            texts += [text] if isinstance(text, str) else text
            tally += rows
    keys = tally
    for column in said.T:
        keys = keys * len(texts) + column
    codes, distinct = pd.factorize(keys)
    examples = np.empty(len(distinct), np.intp)
    examples[codes] = np.arange(count)
    more = tally - REMARKS_IN_A_NOTE
    notes = [
        " ".join(texts[at] for at in said[row]).strip()
        + f" And {more[row]} more." * int(more[row] > 0)
        for row in examples
    ]
    return np.array(notes, object)[codes]
