"""One visitor's table, choices and finished work. Nothing here is shared between visitors."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import streamlit as st

from fitsheet.advise.defaults import class_count
from fitsheet.errors import UserError
from fitsheet.examples import EXAMPLES, load_example
from fitsheet.model.model import Model
from fitsheet.model.spec import Spec
from fitsheet.tables import Table, read_table
from fitsheet.ui import links
from fitsheet.ui.choices import Choices, carried_over, first_choices
from fitsheet.ui.departures import watch_for_departure

Result = TypeVar("Result")

# For each page: the example that it opens on, and whether it predicts classes (None: either).
OPENINGS = {
    "data": ("cars", None),
    "linear": ("cars", False),
    "polynomial": ("cars", False),
    "logistic": ("cancer", True),
    "overfitting": ("curve", None),
    "predict": ("cars", None),
}


@dataclass
class Session:
    table: Table
    choices: Choices
    example: str | None = None
    content: bytes = b""  # the upload, kept so that it can be read another way
    options: dict[str, Any] = field(default_factory=dict)  # the reader's overruled guesses
    picked: bool = False  # the visitor chose this table, so no page swaps it for its own example
    touched: dict[str, Choices] = field(default_factory=dict)  # by example, the latest last
    page: str = ""
    origin: str = "overfitting"  # the page whose model Predict uses
    loaded: Model | None = None
    new_rows: tuple[Table, bytes, dict[str, Any]] | None = None  # as read, as sent, and its options
    pins: dict[Hashable, list[Spec]] = field(default_factory=dict)
    stopped: set[Hashable] = field(default_factory=set)
    accepted: set[str] = field(default_factory=set)  # warnings that the visitor has waved on
    trouble: str = ""  # shown once, on the next run
    version: int = 0  # counts tables, so that nothing made for one is taken for another's
    memory: dict[str, dict[Hashable, Any]] = field(default_factory=dict)

    def remember(
        self, kind: str, key: Hashable, work: Callable[[], Result], keep: int = 1
    ) -> Result:
        """The result of `work`, done again only when `key` is not among the last `keep`."""
        shelf = self.memory.setdefault(kind, {})
        found: list[Result] = shelf.pop(key, None) or []
        if not found:
            for old in list(shelf)[: max(len(shelf) - keep + 1, 0)]:
                shelf.pop(old, None)
            found.append(work())
        shelf[key] = found
        return found[0]

    def choose(self, **changes: Any) -> None:
        self.set_choices(replace(self.choices, **changes))

    def set_choices(self, choices: Choices) -> None:
        self.choices = choices
        if self.example:
            self.touched.pop(self.example, None)
            self.touched[self.example] = choices

    def _take(self, table: Table, choices: Choices) -> None:
        self.table, self.choices, self.version = table, choices, self.version + 1
        self.memory, self.pins, self.stopped, self.accepted = {}, {}, set(), set()

    def open_example(self, key: str, picked: bool = False) -> None:
        if key != self.example:
            self._take(load_example(key), self.touched.get(key) or links.example_choices(key))
        self.example, self.picked, self.content, self.options = key, picked, b"", {}

    def open_upload(self, content: bytes, name: str) -> None:
        table = read_table(content, name=name)
        self._take(table, first_choices(table))
        self.example, self.picked, self.content, self.options = None, True, content, {}
        self.origin, self.loaded = "overfitting", None

    def read_again(self, options: dict[str, Any]) -> None:
        table = read_table(self.content, name=self.table.name, **options)
        self._take(table, carried_over(self.choices, table))
        self.options = options

    def enter(self, page: str) -> None:
        """With no table of the visitor's own, a page opens on an example that suits it."""
        arriving, self.page = page != self.page, page
        if page not in ("data", "predict"):
            self.origin, self.loaded = page, None
        if arriving and not self.picked and page != "predict":
            default, classes = OPENINGS[page]
            latest = next(reversed(self.touched), None)
            suits = latest and classes in (
                None,
                predicts_classes(load_example(latest), self.touched[latest]),
            )
            self.open_example(latest if latest and suits else default)

    def link(self) -> dict[str, str]:
        if (key := self.example) is None:
            return {}
        return links.to_link(
            key, self.choices, self.remember("opening", key, lambda: links.example_choices(key))
        )


def predicts_classes(table: Table, choices: Choices) -> bool:
    if table.columns[choices.target].kind == "category" or choices.above is not None:
        return True
    return (
        choices.task == "class"
        if choices.task != "auto"
        else bool(class_count(table, choices.target))
    )


def session() -> Session:
    found: Session = st.session_state["fitsheet"]
    return found


def begin(page: str) -> Session:
    """The visitor's session; a new one starts from the address, if that holds an experiment."""
    if "fitsheet" not in st.session_state:
        key, link = OPENINGS[page][0], st.query_params.to_dict()
        new = Session(load_example(key), links.example_choices(key), key, page=page)
        if links.is_link(link):
            try:
                key, choices = links.from_link(link)
                new.open_example(key)
                if choices != new.choices or key != OPENINGS[page][0]:
                    new.set_choices(choices)
            except UserError:
                new.open_example(link["example"] if link.get("example") in EXAMPLES else key)
                new.trouble = "This link is damaged, so the page shows the usual settings instead."
        st.session_state["fitsheet"] = new
        watch_for_departure()
    session().enter(page)
    return session()
