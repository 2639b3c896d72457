"""How the file was read: each guess, a question where it is in doubt, and ways to overrule it."""

from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st

from fitsheet.analysis import Analysis
from fitsheet.analysis.examples import example_credit
from fitsheet.notes import Answer
from fitsheet.present.sentences.reading import decisions
from fitsheet.tables import ENCODINGS, SEPARATORS, Table
from fitsheet.ui import controls, text
from fitsheet.ui.session import session
from fitsheet.words import count

Options = dict[str, Any]
DECIMALS = {None: "Decide for me", ".": "Point: 1,234.5", ",": "Comma: 1.234,5"}
ORDERS = {None: "Decide for me", "dmy": "Day first", "mdy": "Month first", "ymd": "Year first"}
MOST_SHOWN, MOST_ANSWERS = 3, 6  # more sheets than that are in the Sheet menu


def answered(options: Options, answer: Answer) -> Options:
    return with_option(options, answer.option, answer.column, answer.value)


def with_option(options: Options, option: str, column: str | None, value: object) -> Options:
    if column is None:
        return options | {option: value}
    earlier = options.get(option)
    return options | {option: (earlier if isinstance(earlier, dict) else {}) | {column: value}}


def taken_back(options: Options, option: str, column: str | None) -> Options:
    others = {key: value for key, value in options.items() if key != option}
    rest = (
        {name: v for name, v in (options.get(option) or {}).items() if name != column}
        if column
        else {}
    )
    return others | {option: rest} if rest else others


def questions(
    table: Table, options: Options, read_again: Callable[[Options], object], key: str
) -> None:
    """Questions come before warnings, and what does not fit is one click away."""
    pressing = [
        note for level in ("question", "warning") for note in table.notes if note.level == level
    ]

    def show(places: range) -> None:
        for place in places:
            if not (note := pressing[place]).answers:
                text.warning(note)
                continue
            with st.container(border=True, horizontal=True, vertical_alignment="center"):
                text.sentence(note.text)
                with st.container(horizontal=True, width="content"):  # the answers wrap together
                    for rank, answer in enumerate(note.answers[:MOST_ANSWERS]):
                        label = answer.label + " (as read)" * (rank == 0)
                        again = answered(options, answer)
                        controls.button(label, read_again, again, key=f"{key}-{place}-{rank}")

    show(range(len(pressing))[:MOST_SHOWN])
    if rest := range(len(pressing))[MOST_SHOWN:]:
        with st.expander(f"{len(rest):,} more to check", key=f"{key}-more"):
            show(rest)


def own_answers(options: Options, read_again: Callable[[Options], object], key: str) -> None:
    if not (decided := list(decisions(options))):
        return
    with st.popover(f"Your answers ({len(decided)})", icon=":material/undo:", key=f"{key}-own"):
        for place, (option, column, words) in enumerate(decided):
            with controls.toolbar():
                text.sentence(words)
                without = taken_back(options, option, column)
                controls.button("Take back", read_again, without, key=f"{key}-back-{place}")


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
    with controls.toolbar():
        text.sentence(f"Read {size} from {table.name}: {guesses}.")
        own_answers(analysis.plan.reading, visitor.read_again, "answer")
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
    switches = {
        "keep_rows": ("Keep totals and footnotes as rows", bool(options.get("keep_rows"))),
        "turn": ("Turn the sheet, so that its columns are rows", reading.turned),
    }
    with controls.toolbar():
        for option, (label, is_on) in switches.items():
            st.toggle(label, is_on, **controls.bound(option, is_on, overrule(option)))
