"""Rows that await a prediction: a new file's, or those of the table itself whose target is blank."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from fitsheet.analysis import fits
from fitsheet.analysis.analysis import Analysis
from fitsheet.analysis.in_use import in_use
from fitsheet.analysis.memory import remembered
from fitsheet.analysis.upload import Upload
from fitsheet.data.inputs import Input, sources, table_values
from fitsheet.evaluate.assessment import Assessment
from fitsheet.model.model import Model
from fitsheet.tables import Table, match_columns

CONVENTIONS = ("date_order", "decimal")  # a keyword of `read_table`, and a field of `Column`


def read_for(model: Model, upload: Upload, options: Mapping[str, Any]) -> Table:
    """Where the file leaves a convention open, it is the model's, so that there is one reading."""
    table, settled = upload.read(options), dict(options)
    like = {own: model.columns[name] for name, own in match_columns(table, model.columns).items()}
    for answer in (answer for note in table.notes for answer in note.answers):
        if answer.option in CONVENTIONS:
            names = [name for name in like if answer.column in (None, name)]
            given = settled.get(answer.option, {})
            own = {
                n: answer.value for n in names if getattr(like[n], answer.option) == answer.value
            }
            if own and isinstance(given, dict):
                settled[answer.option] = own | given
    return table if settled == options else upload.read(settled)


@remembered()
def blank_targets(analysis: Analysis) -> pd.Index:
    run, index = in_use(analysis).run, analysis.table.frame.index
    if run is None:
        return index[:0]
    name = run.dataset.target.name
    blank = table_values(analysis.table, name)[name].blank
    return (
        index[:0]
        if blank is None
        else index[blank].difference(list(analysis.plan.leave_out), sort=False)
    )


@remembered()
def predictions(analysis: Analysis, table: Table) -> pd.DataFrame:
    predicted = in_use(analysis).model.predict(table)
    return predicted.loc[blank_targets(analysis)] if table is analysis.table else predicted


@dataclass(frozen=True)
class Fallback:
    """A model of only those inputs that a new file has."""

    changes: dict[str, Any]  # to the plan
    now: Assessment
    then: Assessment


@remembered()
def fallback(analysis: Analysis, table: Table) -> Fallback | None:
    """None where the file has none of the inputs, or there are no rows to fit another model on."""
    run, setup = in_use(analysis).run, analysis.plan.in_use
    if run is None:
        return None
    present = match_columns(
        table, {n: analysis.table.columns[n] for n in sources(*run.dataset.inputs)}
    )
    kept: tuple[Input, ...] = tuple(
        i for i in run.dataset.inputs if set(sources(i)) <= set(present)
    )
    if not kept:
        return None
    changes: dict[str, Any] = {"in_use": setup.but(inputs=kept)} if setup else {"inputs": kept}
    # With a memory of its own, so that the answers about the model in use stay remembered.
    other = Analysis(analysis.table, analysis.decided.but(**changes), working=analysis.working)
    smaller = in_use(other).run
    assert smaller
    return Fallback(changes, fits.assessment(analysis, run), fits.assessment(other, smaller))
