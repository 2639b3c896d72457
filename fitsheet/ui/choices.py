"""The whole experiment as one value: everything that the controls set and a link carries."""

from dataclasses import dataclass, fields, replace
from typing import Any, Literal

from fitsheet.advise.defaults import first_split, first_target
from fitsheet.data.inputs import OPERATIONS, Derived, Input
from fitsheet.model.spec import Spec, Split
from fitsheet.tables import Table
from mlcore.descent import Descent
from mlcore.scaling import Scaling


@dataclass(frozen=True)
class Choices:
    """Fields are named as in Spec, Split and Descent. None leaves a choice to the page."""

    target: str
    inputs: tuple[Input, ...] | None = None
    made: tuple[Derived, ...] = ()  # new columns, in use or not
    scaling: Scaling = "zscore"
    missing: Literal["auto", "drop", "fill"] = "auto"
    task: Literal["auto", "number", "class"] = "auto"
    positive: str | None = None
    log_target: bool = False
    above: float | None = None
    threshold: float = 0.5
    baselines: tuple[tuple[str, str], ...] = ()
    degree: int | None = None
    lam: float | None = None
    interactions: bool | None = None
    holdout: float = 0.2
    seed: int = 0
    latest: str | None = None
    groups: str | None = None
    leave_out: tuple[int, ...] = ()
    drop_copies: bool = False
    train_rows: int | None = None
    alpha: float | None = None
    epochs: int | None = None
    batch_size: int | None = None
    random_start: bool = False
    keep_descent: bool = False
    axes: tuple[str, ...] = ()  # the columns that the fit is drawn along
    panels: tuple[tuple[int, int, float], ...] = ()  # (panel, degree, λ), where changed

    def _shared_with(self, record: type) -> dict[str, Any]:
        found = {field.name: getattr(self, field.name, None) for field in fields(record)}
        return {name: value for name, value in found.items() if value is not None}

    @property
    def spec(self) -> Spec:
        """The rows' side of the model: degree, penalty and threshold are added by the page."""
        return replace(Spec(**self._shared_with(Spec)), degree=1, lam=0.0, threshold=0.5)

    @property
    def split(self) -> Split:
        return Split(**self._shared_with(Split))

    @property
    def descent(self) -> Descent:
        return Descent(**self._shared_with(Descent))

    def predicting(self, target: str) -> "Choices":
        """A new target starts afresh on all that was chosen for the old one."""
        kept = self._shared_with(Split) | self._shared_with(Descent)
        kept = {name: value for name, value in kept.items() if (name, value) != ("groups", target)}
        return Choices(target, made=self.made, scaling=self.scaling, missing=self.missing, **kept)


def first_choices(table: Table) -> Choices:
    split = first_split(table)
    assert not isinstance(split.holdout, tuple)
    target = first_target(table) or list(table.columns)[-1]
    return Choices(target, holdout=split.holdout, latest=split.latest, groups=split.groups)


def carried_over(choices: Choices, table: Table) -> Choices:
    """As much of the choices as still applies after the file was read another way."""
    kinds = {name: column.kind for name, column in table.columns.items()}
    if choices.target not in kinds:
        return first_choices(table)

    def possible(item: Input) -> bool:
        if isinstance(item, str):
            return item in kinds
        return tuple(map(kinds.get, item.columns)) == OPERATIONS[item.operation].takes

    numeric = kinds[choices.target] == "number"
    fresh = first_choices(table)
    latest = choices.latest if kinds.get(choices.latest or "", "category") != "category" else None
    return replace(
        choices if numeric else replace(choices, log_target=False, above=None, task="auto"),
        inputs=choices.inputs and (tuple(filter(possible, choices.inputs)) or None),
        made=tuple(filter(possible, choices.made)),
        latest=latest or (fresh.latest if choices.groups not in kinds else None),
        groups=choices.groups if choices.groups in kinds else None,
        leave_out=tuple(row for row in choices.leave_out if row in table.frame.index),
        baselines=(),
        positive=None,
    )
