"""One visitor's analysis, and the ways it changes. Nothing here is shared between visitors."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from fitsheet.advise.defaults import first_target
from fitsheet.analysis import Analysis, links
from fitsheet.analysis.preparation import input_changes, predicts_classes
from fitsheet.analysis.upload import Upload
from fitsheet.data.inputs import Input
from fitsheet.errors import UserError
from fitsheet.examples import EXAMPLES, load_example
from fitsheet.plan import Plan
from fitsheet.tables import Table
from fitsheet.ui.departures import watch_for_departure
from fitsheet.words import quoted

# For each page: the example that it opens on, and whether it predicts classes (None: either).
OPENINGS = {
    "data": ("cars", None),
    "linear": ("cars", False),
    "polynomial": ("cars", False),
    "logistic": ("cancer", True),
    "overfitting": ("curve", None),
    "predict": ("cars", None),
}


def example_analysis(key: str) -> Analysis:
    example = EXAMPLES[key]
    return Analysis(load_example(key), Plan(target=example.target, inputs=example.inputs))


@dataclass
class Session:
    analysis: Analysis
    example: str | None = None
    picked: bool = False  # the visitor chose this table, so no page shows its own example instead
    touched: dict[str, Plan] = field(default_factory=dict)  # by example, the latest last
    page: str = ""
    new_rows: tuple[Table, Upload, dict[str, Any]] | None = None  # as read, as sent, and how read
    stopped: set[str] = field(default_factory=set)  # long work, until the plan next changes
    trouble: dict[str, str] = field(default_factory=dict)  # shown once, by the control it is about
    widgets: dict[str, tuple[str, Any]] = field(default_factory=dict)  # each one's key and value
    tables: int = 0  # counts them, so that nothing typed for one is taken for another's

    def choose(self, **changes: Any) -> None:
        self.follow(self._plan_with_target().but(**changes))

    def choose_target(self, name: str) -> None:
        self.follow(self._plan_with_target().predicting(name))

    def choose_inputs(self, wanted: Sequence[Input]) -> None:
        self.choose(**input_changes(self.analysis, wanted))

    def _plan_with_target(self) -> Plan:
        """A decision is about the target on show, so that one stops being a guess."""
        plan, name = self.analysis.decided, self.analysis.target
        return plan.but(target=name) if plan.target is None else plan.predicting(name)

    def follow(self, plan: Plan) -> None:
        self.analysis, self.stopped = self.analysis.following(plan), set()
        if self.example:
            self.touched.pop(self.example, None)
            self.touched[self.example] = plan

    def _take(self, analysis: Analysis, example: str | None = None) -> None:
        self.analysis, self.example, self.tables = analysis, example, self.tables + 1
        self.stopped, self.new_rows = set(), None

    def open_example(self, key: str, picked: bool = False) -> None:
        if key != self.example:
            opening = example_analysis(key)
            self._take(opening.following(self.touched.get(key, opening.decided)), key)
        self.picked = picked

    def open_upload(self, upload: Upload) -> None:
        table = upload.read({})
        if not self.example and (len(table.columns) < 2 or first_target(table) is None):
            raise UserError(
                f"{quoted(upload.name)} holds no table with something to predict, so "
                f"{quoted(self.analysis.table.name)} stays. A table needs two columns or more."
            )
        self._take(Analysis(table, Plan(), upload))
        self.picked = True

    def read_again(self, options: dict[str, Any]) -> None:
        """Decisions stay, unless it is another sheet, which is another table."""
        before = self.analysis
        assert before.upload
        sheet = before.table.reading and before.table.reading.sheet
        if options.get("sheet", sheet) == sheet:
            plan = before.decided.but(reading=options)
        else:
            plan = Plan(reading={"sheet": options["sheet"]})
        self._take(Analysis(before.upload.read(plan.reading), plan, before.upload))

    def enter(self, page: str) -> None:
        """With no table of the visitor's own, a page shows the example that they last worked on if
        it suits, and else its own. Pages that they only looked at play no part."""
        arriving, self.page = page != self.page, page
        if arriving and not self.picked:
            key, classes = OPENINGS[page]
            if latest := next(reversed(self.touched), None):
                worked_on = example_analysis(latest).following(self.touched[latest])
                key = latest if classes in (None, predicts_classes(worked_on)) else key
            self.open_example(key)

    def link(self) -> dict[str, str]:
        """Empty where the page's bare address shows the same."""
        if (key := self.example) is None:
            return {}
        changes = links.to_link(self.analysis.plan, example_analysis(key).plan)
        return {"example": key, **changes} if changes or key != OPENINGS[self.page][0] else {}

    def open_link(self, link: dict[str, str]) -> None:
        try:
            if link.get("example") not in EXAMPLES:
                raise UserError("unknown example")
            self.open_example(link["example"])
            self.analysis = links.from_link(link, self.analysis)
        except UserError:
            self.trouble[""] = "This link is damaged, so the page shows the usual settings instead."
        if self.link():
            self.follow(self.analysis.decided)


def session() -> Session:
    found: Session = st.session_state["fitsheet"]
    return found


def begin(page: str) -> Session:
    """The visitor's session; a new one starts from the address, if that holds an experiment."""
    if "fitsheet" not in st.session_state:
        key, link = OPENINGS[page][0], st.query_params.to_dict()
        new = Session(example_analysis(key), key, page=page)
        if links.is_link(link):
            new.open_link(link)
        st.session_state["fitsheet"] = new
        watch_for_departure()
    session().enter(page)
    return session()
