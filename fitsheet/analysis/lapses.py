"""Decisions that do not apply to a table, such as an input that it lacks. They stay in the plan
that was decided, so they return when the file is read the earlier way."""

from collections.abc import Callable
from typing import Any

from fitsheet.data.inputs import OPERATIONS, Input, table_values
from fitsheet.data.target import as_classes, find_class
from fitsheet.plan import Plan, Setup
from fitsheet.tables import Table
from fitsheet.words import listed, quoted


def applying(plan: Plan, table: Table) -> tuple[Plan, tuple[str, ...]]:
    """As much of the plan as applies, and a phrase for each decision that does not."""
    kinds = {name: column.kind for name, column in table.columns.items()}
    lapsed = []
    if plan.target is not None and plan.target not in kinds:
        lapsed.append(f"predicting {quoted(plan.target)}")
        plan = plan.predicting("").but(target=None)
    numeric = kinds.get(plan.target or "", "number") == "number"

    def exists(item: Input) -> bool:
        if isinstance(item, str):
            return item in kinds
        return tuple(map(kinds.get, item.columns)) == OPERATIONS[item.operation].takes

    def fits(setup: Setup) -> bool:
        return all(map(exists, setup.inputs))

    def has_level(name: str | None, level: str, above: float | None = None) -> bool:
        if name is None or name not in kinds:
            return False
        names = as_classes(table_values(table, name)[name], above).names
        return find_class(names, level) is not None

    def is_baseline(pair: tuple[str, str]) -> bool:
        return pair[0] not in kinds or (kinds[pair[0]] == "category" and has_level(*pair))

    # For each field: whether a value applies, or an item of a tuple, and what to call it if not.
    rules: dict[str, tuple[Callable[[Any], bool], str]] = {
        "task": (lambda task: numeric or task != "number", "predicting a number"),
        "log_target": (lambda _: numeric, "the log scale"),
        "above": (lambda _: numeric, "predicting whether it is above {}"),
        "positive": (lambda name: has_level(plan.target, name, plan.above), "the chance of {}"),
        "inputs": (exists, "the input {}"),
        "added": (exists, "the input {}"),
        "made": (exists, "the input {}"),
        "baselines": (is_baseline, "a level to compare against"),
        "latest": (lambda name: kinds.get(name) in ("number", "date"), "holding out by {}"),
        "groups": (exists, "holding out groups of {}"),
        "series_by": (exists, "a forecast for each {}"),
        "leave_out": (lambda row: row in table.frame.index, "leaving out row {}"),
        "pins": (fits, "a pinned model"),
        "in_use": (fits, "the model that you chose for Predict"),
    }
    changes = {}
    for field, (applies, phrase) in rules.items():
        value, default = getattr(plan, field), Plan.model_fields[field].default
        items = () if value == default else value if isinstance(value, tuple) else (value,)
        if gone := [item for item in items if not applies(item)]:
            changes[field] = tuple(item for item in items if item not in gone) or default
            lapsed.append(phrase.format(listed(map(quoted, gone))))
    return plan.but(**changes) if changes else plan, tuple(dict.fromkeys(lapsed))
