"""A dataset with the inputs that were named or advised, and notes on the columns left out."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from fitsheet.advise.inputs import Advice, advise
from fitsheet.advise.leaks import will_you_know
from fitsheet.data.blanks import add_inputs
from fitsheet.data.dataset import Dataset, split_rows
from fitsheet.data.inputs import Input, sources
from fitsheet.data.spec import Spec
from fitsheet.data.split import Split
from fitsheet.data.values import (
    Values,
)
from fitsheet.errors import UserError
from fitsheet.notes import Note
from fitsheet.tables import Table
from fitsheet.words import named, quoted


def suggested_inputs(advice: Mapping[str, Advice]) -> tuple[Input, ...]:
    inputs: list[Input] = []
    for name, entry in advice.items():
        inputs += [name, *entry.extras] if entry.suggested else []
    return tuple(inputs)


def why_unused(advice: Mapping[str, Advice], inputs: Iterable[Input]) -> list[Note]:
    """For each column that is advised against and is not among the inputs. A leak is a question."""
    used = sources(*inputs)
    return [
        Note(f"{quoted(name)} is not used: {entry.reason}.")
        for name, entry in advice.items()
        if entry.reason and not entry.leaks and name not in used
    ]


def held_back(advice: Mapping[str, Advice], used: Sequence[str]) -> Iterator[Note]:
    """The columns that were left out for giving the answer away."""
    by_reason: dict[str, list[str]] = {}
    for name, entry in advice.items():
        if entry.leaks and name not in used:
            by_reason.setdefault(entry.reason, []).append(name)
    for reason, names in by_reason.items():
        verb = "is" if len(names) == 1 else "are"
        yield Note(
            f"{named(names)} {verb} not used: {reason.replace('it gives', 'that gives')}. "
            f"{will_you_know(names)}",
            "question",
            remedy="use columns",
            kind="known too late",
            columns=tuple(names),
        )


def prepare(table: Table, spec: Spec, split: Split) -> Dataset:
    return choose_inputs(split_rows(table, spec, split), spec)


def choose_inputs(rows: Dataset, spec: Spec) -> Dataset:
    """The spec's inputs, or the suggested ones where it names none."""
    if spec.inputs:
        return add_inputs(rows, spec.inputs, spec.missing)
    read: dict[str, Values] = {}
    advice = advise(rows, read)
    if spec.inputs is None and (inputs := suggested_inputs(advice)):
        noted = replace(rows, notes=(*rows.notes, *held_back(advice, ()), *why_unused(advice, ())))
        return add_inputs(noted, inputs, spec.missing, read)
    why = "".join(f" {note}" for note in why_unused(advice, ())[:3])
    raise UserError(
        f"There is no input to predict {quoted(spec.target)} from.{why} Choose at least one "
        "other column whose values vary."
    )
