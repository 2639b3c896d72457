"""`Analysis` and `best_fit`. Each answer is a remembered function in a file beside this one."""

from collections.abc import Callable, Hashable, Iterable
from contextlib import AbstractContextManager, nullcontext, suppress
from copy import copy
from typing import Any, TypeVar, TypeVarTuple

import pandas as pd

from fitsheet.advise.inputs import Advice
from fitsheet.advise.preparing import why_unused
from fitsheet.analysis import forecasts, preparation
from fitsheet.analysis.earlier import Earlier, against_earlier
from fitsheet.analysis.effects import effects_in_use
from fitsheet.analysis.in_use import in_use
from fitsheet.analysis.lapses import applying
from fitsheet.analysis.memory import Memory, noting
from fitsheet.analysis.recommendation import current_verdict, recommendation, recommendation_notes
from fitsheet.analysis.saved import Saved, Work
from fitsheet.analysis.upload import Upload
from fitsheet.data.dataset import Dataset
from fitsheet.data.inputs import Input, table_values
from fitsheet.data.spec import Spec
from fitsheet.data.split import Split
from fitsheet.errors import UserError
from fitsheet.model.model import Model
from fitsheet.notes import Note
from fitsheet.plan import Plan
from fitsheet.progress import Progress, no_progress
from fitsheet.tables import Table, as_table
from fitsheet.words import listed

Result = TypeVar("Result")
Given = TypeVarTuple("Given")
# Called with what is being done. It may raise, at once or from the progress call, to stop the work.
Watcher = Callable[[str], AbstractContextManager[Progress]]


def unwatched(doing: str) -> AbstractContextManager[Progress]:
    return nullcontext(no_progress)


class Analysis:
    def __init__(
        self,
        table: Table,
        plan: Plan,
        upload: Upload | None = None,
        working: Watcher = unwatched,
        earlier: Earlier | None = None,
    ) -> None:
        self.table, self.upload, self.working = table, upload, working
        self.earlier = earlier  # the model for the sheet that this one took over from
        self._memory = Memory()
        self._follow(plan)

    def _follow(self, plan: Plan) -> None:
        self.decided = plan
        self._plan, self.lapsed = applying(plan, self.table)
        # Naming the target that was guessed changes no answer, so answers stand on this plan.
        self._settled = self._plan
        if self._plan.target is None:
            self._settled = self._plan.but(target=self.target)

    @property
    def plan(self) -> Plan:
        """As much of what was decided as applies to this table. `lapsed` names the rest."""
        return noting(self._plan)

    def following(self, plan: Plan) -> "Analysis":
        """Another plan on the same table. Answers that it does not touch are shared."""
        other = copy(self)
        other._follow(plan)
        return other

    def but(self, **changes: Any) -> "Analysis":
        return self.following(self.decided.but(**changes))

    def recall(
        self,
        work: Callable[[*Given], Result],
        *arguments: *Given,
        keep: int = 1,
        shelf: Hashable = None,
    ) -> Result:
        """`work(*arguments)`, remembered. It may depend on nothing else, so it is no closure."""
        given = tuple(None if item is self else item for item in arguments)
        place = shelf or (work.__module__, work.__qualname__)
        return self._memory.recall(
            place, self._settled, (work, *given), lambda: work(*arguments), keep
        )

    def has_worked_out(self, answer: Callable[..., object]) -> bool:
        return self._memory.holds((answer.__module__, answer.__qualname__))

    # What every answer starts from.

    @property
    def target(self) -> str:
        return preparation.target_name(self)

    @property
    def split(self) -> Split:
        return preparation.split(self)

    @property
    def rows(self) -> Dataset:
        """The target and the split, with no inputs yet."""
        return preparation.rows(self)

    @property
    def advice(self) -> dict[str, Advice]:
        return preparation.advice(self)

    @property
    def inputs(self) -> tuple[Input, ...]:
        return preparation.inputs(self)

    @property
    def dataset(self) -> Dataset:
        return preparation.dataset(self)

    @property
    def spec(self) -> Spec:
        """The straight fit with no penalty."""
        return preparation.spec(self)

    # The public answers.

    @property
    def is_series(self) -> bool:
        return forecasts.is_series(self)

    def forecast(self, periods: int | None = None) -> pd.DataFrame:
        """The next periods: the date's columns, any that name a series, prediction, low and high."""
        return forecasts.next_periods(self, periods)

    @property
    def verdict(self) -> str:
        if self.is_series:
            return forecasts.verdict(self)
        found = current_verdict(self)
        return f"{found.headline} {found.detail}".strip()

    @property
    def error(self) -> float:
        return (forecasts.record(self) if self.is_series else recommendation(self)).error

    @property
    def beats_guessing(self) -> bool:
        return (
            forecasts.record(self).better if self.is_series else recommendation(self).beats_guessing
        )

    @property
    def notes(self) -> tuple[Note, ...]:
        lapsed = (
            [Note(f"No longer applies: {listed(self.lapsed, 9)}.", "warning")]
            if self.lapsed
            else []
        )
        if self.is_series:
            return (*lapsed, *forecasts.notes(self))
        unused = why_unused(self.advice, self.inputs) if self.plan.inputs is None else []
        compared = [Note(said)] if (said := against_earlier(self)) else []
        return (*lapsed, *compared, *recommendation_notes(self), *unused, *forecasts.notes(self))

    @property
    def model(self) -> Model:
        return in_use(self).model

    def effects(self) -> pd.DataFrame:
        """For each input of `model`: a change in it, what that goes with, and its importance."""
        if self.is_series and self.plan.in_use is None:
            return forecasts.effects(self)
        return effects_in_use(self).frame()

    def rerun(self, table: Table | pd.DataFrame) -> "Analysis":
        """The same decisions on new rows. What was automatic is worked out again."""
        table = as_table(table)
        table_values(table, self.target)
        plan = self.decided.for_new_rows().but(target=self.target, reading={})
        return _worked_out(Analysis(table, plan, earlier=Earlier.of(self)))

    def to_bytes(self, rows: bool = True) -> bytes:
        """The decisions, the model and, with `rows`, the sheet: one file for `open_analysis`."""
        upload, model = self.upload or Upload.of(self.table), None
        with suppress(UserError):  # decisions that give no model yet are still worth saving
            model = self.model.to_json()
        plan = self.decided if rows else self.decided.but(accepted=())  # warnings quote cells
        return Saved(Work.on(upload, self.table, plan), model, upload if rows else None).to_bytes()


def best_fit(
    table: Table | pd.DataFrame,
    target: str,
    inputs: Iterable[Input] | None = None,
    seed: int = 0,
    **split: Any,
) -> Analysis:
    """What the pages recommend. Further keywords are `train`'s or a forecast's, and overrule."""
    of_series = {name: split.pop(name) for name in forecasts.KEYWORDS if name in split}
    table, spec, given = as_table(table), Spec(target, inputs), Split(seed=seed, **split)  # type: ignore[arg-type]
    table_values(table, target, *spec.inputs or ())
    decided = {name: getattr(given, name) for name in (*split, "seed")}
    at_random = bool({"latest", "groups"} & set(split)) or isinstance(given.holdout, tuple)
    plan = Plan.of(
        decided | of_series | {"target": target, "inputs": spec.inputs, "at_random": at_random}
    )
    analysis = Analysis(table, plan)
    if analysis.lapsed:
        raise UserError(f"The table does not allow {listed(analysis.lapsed)}. Check the names.")
    return _worked_out(analysis)


def _worked_out(analysis: Analysis) -> Analysis:
    """So that what is wrong is raised by the call, and not by a later look."""
    (forecasts.forecast if analysis.is_series else recommendation)(analysis)
    return analysis
