"""From the plan to a dataset: each choice as decided, or else as advised for these rows."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from fitsheet.advise import defaults, targets
from fitsheet.advise.inputs import Advice, advise
from fitsheet.advise.preparing import choose_inputs, suggested_inputs
from fitsheet.analysis.memory import remembered
from fitsheet.data.copies import has_many_copies
from fitsheet.data.dataset import Dataset, split_rows
from fitsheet.data.identifiers import are_codes, with_labels
from fitsheet.data.inputs import Input, sources
from fitsheet.data.spec import Spec
from fitsheet.data.split import Split
from fitsheet.tables import Table
from fitsheet.teach.starting_points import multiplies_inputs

if TYPE_CHECKING:
    from fitsheet.analysis.analysis import Analysis


def target_name(analysis: Analysis) -> str:
    if (decided := analysis.plan.target) is not None:
        return decided
    table = analysis.table
    return analysis.recall(targets.first_target, table) or list(table.columns)[-1]


def predicts_classes(analysis: Analysis) -> bool:
    """Known without a split, which may fail."""
    plan, name = analysis.plan, analysis.target
    if analysis.table.columns[name].kind == "category" or plan.above is not None:
        return True
    if plan.task != "auto":
        return plan.task == "class"
    return bool(analysis.recall(targets.class_count, analysis.table, name))


def advised_split(analysis: Analysis) -> Split:
    return analysis.recall(defaults.first_split, analysis.table, analysis.target)


def split(analysis: Analysis) -> Split:
    plan, advised = analysis.plan, advised_split(analysis)
    latest, groups = plan.latest, plan.groups
    if latest is None and groups is None and not plan.at_random:
        latest, groups = advised.latest, advised.groups
    return Split(
        advised.holdout if plan.holdout is None else plan.holdout,
        plan.seed,
        latest,
        None if groups == analysis.target else groups,
        plan.leave_out,
        analysis.recall(has_many_copies, analysis.table)
        if plan.drop_copies is None
        else plan.drop_copies,
        plan.train_rows,
        plan.drop_slips,
    )


def target_spec(analysis: Analysis) -> Spec:
    plan, positive = analysis.plan, analysis.plan.positive
    if positive is None and plan.above is None and plan.task != "number":
        positive = analysis.recall(targets.rare_class, analysis.table, analysis.target)
    return Spec(
        analysis.target,
        task=plan.task,
        positive=positive,
        log_target=plan.log_target,
        above=plan.above,
        errors="robust",
    )


def labelled_table(analysis: Analysis) -> Table:
    """The table with its codes as categories, so that no ID is taken for an amount."""
    plan, table, advised = analysis.plan, analysis.table, advised_split(analysis)
    kinds = plan.reading.get("kinds")
    settled = {analysis.target, plan.latest, *(kinds if isinstance(kinds, dict) else ())}
    settled.update(
        sources(*(i for i in (*plan.made, *(plan.inputs or ())) if not isinstance(i, str)))
    )
    coded = analysis.recall(_coded_columns, table, advised.groups)
    names = tuple(name for name in coded if name not in settled)
    return analysis.recall(with_labels, table, names) if names else table


def _coded_columns(table: Table, groups: str | None) -> list[str]:
    """Only those whose codes repeat: the others make no category."""
    return [
        name
        for name, column in table.columns.items()
        if column.kind == "number"
        and (name == groups or are_codes(name, table.frame[name].to_numpy()))
        and not table.frame[name].is_unique
    ]


@remembered()
def rows(analysis: Analysis) -> Dataset:
    return split_rows(labelled_table(analysis), target_spec(analysis), analysis.split)


@remembered()
def advice(analysis: Analysis) -> dict[str, Advice]:
    return advise(analysis.rows)


@remembered()
def inputs(analysis: Analysis) -> tuple[Input, ...]:
    plan = analysis.plan
    if (chosen := plan.inputs) is None:
        unwanted = {*plan.removed, *plan.added}
        suggested = suggested_inputs(analysis.advice)
        chosen = (*(item for item in suggested if item not in unwanted), *plan.added)
    return tuple(item for item in chosen if analysis.target not in sources(item))


def input_changes(analysis: Analysis, wanted: Sequence[Input]) -> dict[str, tuple[Input, ...]]:
    """The changes to the plan that give these inputs. Untouched columns stay automatic."""
    plan = analysis.decided
    if analysis.plan.inputs is not None:
        return {"inputs": tuple(wanted)}
    before = analysis.inputs
    gone = [item for item in before if item not in wanted]
    new = [item for item in wanted if item not in before]
    return {
        "added": (*(item for item in plan.added if item not in (*gone, *new)), *new),
        "removed": (*(item for item in plan.removed if item not in (*gone, *new)), *gone),
    }


@remembered()
def dataset(analysis: Analysis) -> Dataset:
    wanted = Spec(analysis.target, analysis.inputs, missing=analysis.plan.missing)
    return choose_inputs(analysis.rows, wanted)


@remembered()
def spec(analysis: Analysis) -> Spec:
    plan = analysis.plan
    multiplies = plan.interactions
    return replace(
        target_spec(analysis),
        inputs=analysis.inputs,
        scaling=plan.scaling,
        missing=plan.missing,
        interactions=multiplies_inputs(analysis.dataset) if multiplies is None else multiplies,
    )
