"""How the file was read: each guess, a question where it is in doubt, and ways to overrule it."""

from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st

from fitsheet.analysis import Analysis
from fitsheet.analysis.examples import example_credit
from fitsheet.notes import Answer
from fitsheet.tables import ENCODINGS, SEPARATORS, Table
from fitsheet.ui import controls, text
from fitsheet.ui.session import session
from fitsheet.words import count

Options = dict[str, Any]
DECIMALS = {None: "Decide for me", ".": "Point: 1,234.5", ",": "Comma: 1.234,5"}
ORDERS = {None: "Decide for me", "dmy": "Day first", "mdy": "Month first", "ymd": "Year first"}
MOST_QUESTIONS = 3  # at a time


def answered(options: Options, answer: Answer) -> Options:
    if answer.column is None:
        return options | {answer.option: answer.value}
    earlier = options.get(answer.option)
    by_column = dict(earlier) if isinstance(earlier, Mapping) else {}
    return options | {answer.option: by_column | {answer.column: answer.value}}


def questions(
    table: Table, options: Options, read_again: Callable[[Options], object], key: str
) -> None:
    pressing = [note for note in table.notes if note.level != "info"]
    for position, note in enumerate(pressing[:MOST_QUESTIONS]):
        if not note.answers:
            text.warning(note)
            continue
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            text.sentence(note.text)
            with st.container(horizontal=True, width="content"):  # the answers wrap together
                for rank, answer in enumerate(note.answers[:6]):
                    label = answer.label + " (as read)" * (rank == 0)
                    controls.button(
                        label, read_again, answered(options, answer), key=f"{key}-{position}-{rank}"
                    )


def summary(analysis: Analysis) -> None:
    table, visitor = analysis.table, session()
    size = f"{count(len(table.frame), 'row')} and {count(len(table.columns), 'column')}"
    if visitor.example:
        text.note(f"{size}. {example_credit(visitor.example)}")
        return
    guesses = (
        f"{count(len(table.notes), 'note')} on how, under “How it was read”"
        if table.notes
        else "nothing needed changing"
    )
    text.sentence(f"Read {size} from {table.name}: {guesses}.")
    questions(table, analysis.plan.reading, visitor.read_again, "answer")


def receipt(analysis: Analysis) -> None:
    visitor, reading = session(), analysis.table.reading
    text.bullets(analysis.table.notes or ["Every row and column was read as it stands."])
    if visitor.example or reading is None:
        return
    options: Options = analysis.plan.reading

    def overrule(option: str) -> Callable[[Any], None]:
        return lambda value: visitor.read_again(options | {option: value})

    def whole_file(option: str) -> Any:
        return None if isinstance(options.get(option), Mapping) else options.get(option)

    st.subheader("Read it another way", anchor=False)
    with st.grid(min_column_width=190):
        if len(reading.sheets) > 1:
            controls.select(
                "Sheet",
                "sheet",
                {s: s for s in reading.sheets},
                reading.sheet or "",
                overrule("sheet"),
            )
        tie = controls.bound("header_row", reading.header_row, overrule("header_row"))
        st.number_input("Headings are in row (0: none)", 0, value=reading.header_row, **tie)
        rows = max(reading.header_rows, 1)
        st.number_input(
            "Rows of headings",
            1,
            10,
            rows,
            **controls.bound("header_rows", rows, overrule("header_rows")),
        )
        if reading.separator is not None:
            controls.select(
                "Separator", "separator", SEPARATORS, reading.separator, overrule("separator")
            )
        if reading.encoding is not None:
            controls.select(
                "Letters (encoding)", "encoding", ENCODINGS, reading.encoding, overrule("encoding")
            )
        controls.select(
            "Decimal mark", "decimal", DECIMALS, whole_file("decimal"), overrule("decimal")
        )
        controls.select(
            "Dates", "date_order", ORDERS, whole_file("date_order"), overrule("date_order")
        )
    keep = bool(options.get("keep_rows"))
    st.toggle(
        "Keep totals and footnotes as rows",
        keep,
        **controls.bound("keep_rows", keep, overrule("keep_rows")),
    )
