"""One visitor's analysis, and the ways it changes. Nothing here is shared between visitors."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any
from uuid import uuid4

import streamlit as st

from fitsheet.advise.targets import first_target
from fitsheet.analysis import Analysis, links
from fitsheet.analysis.earlier import Earlier
from fitsheet.analysis.examples import example_analysis, example_titles
from fitsheet.analysis.opening import opened, reopened
from fitsheet.analysis.preparation import input_changes, predicts_classes
from fitsheet.analysis.recommendation import recommendation
from fitsheet.analysis.saved import Saved, Work, is_saved, read_saved
from fitsheet.analysis.upload import Upload
from fitsheet.data.inputs import Input
from fitsheet.errors import UserError
from fitsheet.examples import EXAMPLES, load_example
from fitsheet.model.file.load import load_model
from fitsheet.plan import Plan
from fitsheet.tables import Table
from fitsheet.ui.departures import watch_for_departure
from fitsheet.words import quoted

# For each page: the example that it opens on, and whether it predicts classes (None: either).
OPENINGS = {
    "data": ("cars", None),
    "best": ("cars", None),
    "linear": ("cars", False),
    "polynomial": ("cars", False),
    "logistic": ("cancer", True),
    "overfitting": ("curve", None),
    "predict": ("cars", None),
}


OWN = {"table": "own"}  # in the address, so that a new session waits for the browser's copy


@dataclass
class Session:
    analysis: Analysis
    example: str | None = None  # None: the visitor's own table
    picked: bool = False  # the visitor chose this table, so no page shows its own example instead
    touched: dict[str, Plan] = field(default_factory=dict)  # by example, the latest last
    opening: Plan = field(default_factory=Plan)  # the example's own plan
    page: str = ""
    new_rows: tuple[Table, Upload, dict[str, Any]] | None = None  # as read, as sent, and how read
    stopped: set[str] = field(default_factory=set)  # long work, until the plan next changes
    trouble: dict[str, str] = field(default_factory=dict)  # shown once, by the control it is about
    widgets: dict[str, tuple[str, Any]] = field(default_factory=dict)  # each one's key and value
    tables: int = 0  # counts them, so that nothing typed for one is taken for another's
    parked: Saved | None = None  # own work that is not on show, or that lacks its sheet
    asking: str | None = None  # why the pages ask for that sheet
    carried_from: str | None = None  # the sheet whose decisions this one took over

    # For ui/keeper.py.
    identity: str = field(default_factory=lambda: uuid4().hex)
    waiting: bool = False  # for the browser to hand back the visitor's table
    restored: bool = False
    too_large: str = ""  # the digest of a sheet that the browser cannot keep

    @property
    def is_newcomer(self) -> bool:
        """On the Data page, with no table of their own or of their choosing."""
        return self.page == "data" and not (self.picked or self.touched or self.parked)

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

    def own_work(self) -> Saved | None:
        now = self.analysis
        if self.example or now.upload is None:
            return self.parked
        return Saved(Work.on(now.upload, now.table, now.decided), None, now.upload)

    def _take(self, analysis: Analysis, example: str | None = None) -> None:
        self.parked = self.own_work() if example else None
        self.analysis, self.example, self.tables = analysis, example, self.tables + 1
        self.stopped, self.new_rows, self.asking, self.carried_from = set(), None, None, None
        self.picked = self.picked or example is None

    def open_example(self, key: str, picked: bool = False) -> None:
        if key != self.example:
            opening = example_analysis(key)
            if isinstance(opening, Saved):
                self.open_shared_model(opening)
                return
            self._take(opening, key)
            self.opening = opening.plan
        if key in self.touched:
            self.analysis = self.analysis.following(self.touched[key])
        self.picked = picked or key not in EXAMPLES

    def open_shared_model(self, shared: Saved) -> None:
        """It has no rows of its own, so a table of the visitor's stays beside it."""
        if (own := self.own_work()) and own.upload:
            if self.parked:
                self.resume()
            self.choose(model_file=shared.model)
        else:
            self._ask_for_sheet(shared, "")

    def resume(self, why_missing: str = "") -> None:
        """Back to the visitor's own work."""
        if (own := self.parked) and own.upload:
            try:
                self._take(opened(own.upload, own.work)[0])
                return
            except UserError as trouble:  # the server's limits may have changed
                why_missing = str(trouble)
        self._ask_for_sheet(own, why_missing)

    def _ask_for_sheet(self, own: Saved | None, why: str) -> None:
        """No page shows the stand-in table. Only Predict can go on, given a model."""
        self._take(Analysis(load_example("cars"), Plan(model_file=own.model if own else None)))
        self.parked, self.asking = own, why

    def open_upload(self, upload: Upload) -> None:
        own = self.own_work()
        if not is_saved(upload):
            self._open_sheet(upload, own)
        elif (saved := read_saved(upload.content)).upload:
            self._take(reopened(saved))
        else:
            if saved.model:
                load_model(saved.model)  # refused now, while the present table can stay
            self._ask_for_sheet(saved, "")
            if own and own.upload and opened(own.upload, saved.work)[1]:
                self._open_sheet(own.upload, saved)

    def _open_sheet(self, upload: Upload, own: Saved | None) -> None:
        analysis, carried = opened(upload, own.work if own else None)
        table = analysis.table
        if own and not carried and (len(table.columns) < 2 or first_target(table) is None):
            raise UserError(
                f"{quoted(upload.name)} holds no table with something to predict, so "
                f"{quoted(own.work.name)} stays. A table needs two columns or more."
            )
        if own is None or not carried or upload.digest == own.work.digest:
            self._take(analysis)
            return
        before, decided = self.analysis, own.work.plan != Plan()
        with suppress(UserError):  # there was no model
            if own.model:
                analysis.earlier = Earlier(load_model(own.model))
            elif not self.parked and (decided or before.has_worked_out(recommendation)):
                analysis.earlier = Earlier.of(before)
        self._take(analysis)
        self.carried_from = own.work.name if decided or analysis.earlier else None

    def read_again(self, options: dict[str, Any]) -> None:
        """Decisions stay, unless it is another sheet, which is another table."""
        before = self.analysis
        assert before.upload
        sheet = before.table.reading and before.table.reading.sheet
        if (options.get("sheet") or sheet) == sheet:
            plan, earlier = before.decided.but(reading=options), before.earlier
        else:
            plan, earlier = Plan(reading={"sheet": options["sheet"]}), None
        self._take(Analysis(before.upload.read(plan.reading), plan, before.upload, earlier=earlier))

    def enter(self, page: str) -> None:
        """With no table of the visitor's own, a page shows the example that they last worked on if
        it suits, and else its own. Pages that they only looked at play no part."""
        arriving, self.page = page != self.page, page
        if arriving and not self.picked:
            key, classes = OPENINGS[page]
            if latest := next((k for k in reversed(self.touched) if k in EXAMPLES), None):
                worked_on = Analysis(load_example(latest), self.touched[latest])
                key = latest if classes in (None, predicts_classes(worked_on)) else key
            self.open_example(key)

    def link(self) -> dict[str, str]:
        """Empty where the page's bare address shows the same."""
        if (key := self.example) is None:
            return {}
        changes = links.to_link(self.analysis.plan, self.opening)
        return {"example": key, **changes} if changes or key != OPENINGS[self.page][0] else {}

    def address(self) -> dict[str, str]:
        return OWN if self.waiting or self.example is None else self.link()

    def open_link(self, link: dict[str, str]) -> None:
        try:
            if link.get("example") not in example_titles():
                raise UserError("unknown example")
            self.open_example(link["example"])
            if self.example:
                self.analysis = links.from_link(link, self.analysis)
        except UserError:
            self.trouble[""] = "This link is damaged, so the page shows the usual settings instead."
        if self.link():
            self.follow(self.analysis.decided)


def session() -> Session:
    found: Session = st.session_state["fitsheet"]
    return found


def new_session(page: str) -> Session:
    key = OPENINGS[page][0]
    new = Session(Analysis(load_example(key), Plan()), page=page)
    new.open_example(key)
    return new


def start_afresh() -> None:
    """In place, since Streamlit would hold on to a replaced session until the next click."""
    old = session()
    kept = {"identity": old.identity, "restored": True, "tables": old.tables + 1}
    vars(old).update(vars(new_session(old.page)) | kept)


def begin(page: str) -> Session:
    """The visitor's session; a new one starts from the address, if that holds an experiment."""
    if "fitsheet" not in st.session_state:
        new, link = new_session(page), st.query_params.to_dict()
        new.waiting = OWN.items() <= link.items()
        if links.is_link(link):
            new.open_link(link)
        st.session_state["fitsheet"] = new
        watch_for_departure()
    session().enter(page)
    return session()
