"""Everything that the user has decided, as one value. A field at its default is automatic.

A new decision is one field here: links, saved analyses and remembered answers pick it up. It belongs
to the current target and carries over to new rows, unless a `Scope` says otherwise. Fields are
stored under their names, so a released one is never renamed.
"""

from collections.abc import Hashable, Mapping
from enum import Enum, auto
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, JsonValue, ValidationError

from fitsheet.data.inputs import Derived, Input
from fitsheet.data.shapes import Shape
from fitsheet.errors import UserError
from fitsheet.forecast.calendar import Combine, Period
from fitsheet.words import quoted
from mlcore.scaling import Scaling

MOST_DEGREE, MOST_STEPS, MOST_PINS, MOST_TARGETS = 12, 20_000, 8, 8
LONGEST_TITLE, LONGEST_REMARK = 100, 500


class Scope(Enum):
    ANY_TARGET = auto()  # stays when the target changes
    THESE_ROWS = auto()  # does not carry over to another table with the same headings
    NO_LINK = auto()  # is left out of links


ANY_TARGET, THESE_ROWS, NO_LINK = Scope

Degree = Annotated[int, Field(ge=1, le=MOST_DEGREE)]
Penalty = Annotated[float, Field(ge=0, le=1e6)]
StepSize = Annotated[float, Field(ge=1e-12, le=100)]
Epochs = Annotated[int, Field(ge=1, le=MOST_STEPS)]
Count = Annotated[int, Field(ge=1)]
Share = Annotated[float, Field(ge=0, le=0.95)]
Money = Annotated[float, Field(ge=0, le=1e12)]
ListMarks = Literal[",.", ";,", ";."]
BlankRule = Literal["auto", "drop", "fill"]
Rows = tuple[Hashable, ...]  # by their labels: a spreadsheet's row numbers


class Decisions(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> Self:
        try:
            return cls.model_validate(values)
        except ValidationError as invalid:
            first = invalid.errors()[0]
            raise UserError(
                f"{quoted(first['loc'][0])} cannot be {quoted(first['input'])}. {first['msg']}."
            ) from None

    def but(self, **changes: Any) -> Self:
        return self.of(vars(self) | changes)


class Walk(Decisions):
    """The settings of a descent whose result is kept."""

    alpha: StepSize | None = None
    epochs: Epochs | None = None
    batch_size: Count | None = None
    random_start: bool = False


class Setup(Decisions):
    """One textbook model, pinned or in use. The target and the split are the plan's."""

    inputs: tuple[Input, ...]
    degree: Degree = 1
    lam: Penalty = 0.0
    scaling: Scaling = "zscore"
    interactions: bool = True
    log_target: bool = False
    missing: BlankRule = "auto"
    descent: Walk | None = None


class Plan(Decisions):
    # The keywords of `read_table`.
    reading: Annotated[dict[str, JsonValue], ANY_TARGET, NO_LINK] = {}

    # What to predict.
    target: str | None = None
    task: Literal["auto", "number", "class"] = "auto"
    positive: str | None = None
    log_target: bool = False
    above: Annotated[float, Field(ge=-1e100, le=1e100)] | None = None
    threshold: Annotated[float, Field(ge=0, le=1)] = 0.5

    # From what: exactly `inputs`, or else the suggested ones, with `added` and without `removed`.
    inputs: tuple[Input, ...] | None = None
    added: tuple[Input, ...] = ()
    removed: tuple[Input, ...] = ()
    made: Annotated[tuple[Derived, ...], ANY_TARGET] = ()  # new columns, in use or not
    missing: Annotated[BlankRule, ANY_TARGET] = "auto"
    baselines: tuple[tuple[str, str], ...] = ()

    # On which rows. The way to hold out is automatic without `latest`, `groups` or `at_random`.
    holdout: Annotated[Share | Rows | None, ANY_TARGET] = None
    seed: Annotated[int, Field(ge=0, le=2**32), ANY_TARGET] = 0
    latest: Annotated[str | None, ANY_TARGET] = None
    groups: Annotated[str | None, ANY_TARGET] = None
    at_random: Annotated[bool, ANY_TARGET] = False
    leave_out: Annotated[Rows, ANY_TARGET, THESE_ROWS] = ()
    drop_copies: Annotated[bool | None, ANY_TARGET] = None
    drop_slips: Annotated[bool, ANY_TARGET, THESE_ROWS] = True
    train_rows: Annotated[Annotated[int, Field(ge=2)] | None, ANY_TARGET, THESE_ROWS] = None

    # Forecasts. `series_by` names the columns that tell series apart; not `separate` is one total.
    series: bool | None = None
    series_by: Annotated[tuple[str, ...] | None, ANY_TARGET] = None
    separate: Annotated[bool | None, ANY_TARGET] = None
    combine: Combine | None = None
    period: Annotated[Period | None, ANY_TARGET] = None
    keep_last_period: Annotated[bool | None, THESE_ROWS] = None
    ahead: Annotated[Count | None, ANY_TARGET] = None
    shown_series: Annotated[str | None, ANY_TARGET, NO_LINK] = None

    # The teaching pages.
    scaling: Annotated[Scaling, ANY_TARGET] = "zscore"
    degree: Degree | None = None
    lam: Penalty | None = None
    interactions: bool | None = None
    alpha: Annotated[StepSize | None, ANY_TARGET] = None
    epochs: Annotated[Epochs | None, ANY_TARGET] = None
    batch_size: Annotated[Count | None, ANY_TARGET] = None
    random_start: Annotated[bool, ANY_TARGET] = False
    keep_descent: bool = False
    axes: tuple[str, ...] = ()  # the columns that the fit is drawn along
    panels: tuple[tuple[int, int, float], ...] = ()  # (panel, degree, λ), where changed
    pins: Annotated[tuple[Setup, ...], Field(max_length=MOST_PINS)] = ()

    # What predicts: an opened model file, or else `in_use`, or else the best fit.
    model_file: Annotated[str | None, ANY_TARGET, THESE_ROWS, NO_LINK] = None
    in_use: Setup | None = None
    shape: Shape | None = None  # of the best fit, where one number predicts another

    # On Predict: the row that is looked at, which is `picked_row` or the typical one with `typed`
    # changed; the column that its curve runs along; and goal seek's column and pasted results.
    picked_row: Annotated[int | None, THESE_ROWS, NO_LINK] = None
    typed: Annotated[dict[str, float | str | None], THESE_ROWS, NO_LINK] = {}
    watched: Annotated[str | None, NO_LINK] = None
    sought: str | None = None
    wanted: Annotated[str, THESE_ROWS, NO_LINK] = ""

    # Whom to act on. Together the cost and the gain set the threshold.
    action_cost: Money | None = None
    hit_gain: Money | None = None
    top: Annotated[Count | None, THESE_ROWS] = None

    # Handing over. `list_marks` is the user's separator and decimal mark, as in ";,".
    list_marks: Annotated[ListMarks | None, ANY_TARGET, NO_LINK] = None
    report_title: Annotated[str, Field(max_length=LONGEST_TITLE), NO_LINK] = ""
    report_author: Annotated[str, Field(max_length=LONGEST_TITLE), ANY_TARGET, NO_LINK] = ""
    report_remark: Annotated[str, Field(max_length=LONGEST_REMARK), THESE_ROWS, NO_LINK] = ""
    report_appendix: Annotated[bool, ANY_TARGET, NO_LINK] = False

    # Warnings that were waved on, and what was decided for earlier targets.
    accepted: Annotated[tuple[str, ...], ANY_TARGET, THESE_ROWS, NO_LINK] = ()
    other_targets: Annotated[tuple["Plan", ...], ANY_TARGET, NO_LINK] = ()

    def predicting(self, target: str) -> "Plan":
        """What was decided for the present target is set aside, and returns with it."""
        if target == self.target:
            return self
        earlier = {plan.target: plan for plan in self.other_targets}
        resumed = earlier.pop(target, Plan(target=target))
        others = (*earlier.values(), self.without(ANY_TARGET))[-MOST_TARGETS:]
        kept = {name: getattr(self, name) for name in fields_in(ANY_TARGET)}
        if self.groups == target:
            kept["groups"] = None
        return resumed.but(**kept | {"other_targets": others})

    def without(self, scope: Scope) -> "Plan":
        dropped = fields_in(scope)
        return Plan.of({name: value for name, value in self if name not in dropped})

    def for_new_rows(self) -> "Plan":
        by_label = isinstance(self.holdout, tuple)
        return self.without(THESE_ROWS).but(holdout=None if by_label else self.holdout)


def fields_in(scope: Scope) -> set[str]:
    return {name for name, field in Plan.model_fields.items() if scope in field.metadata}
