"""Goal seek as the page asks it: pasted results, for the row that is being looked at."""

import re

import numpy as np
import pandas as pd

from fitsheet.analysis.analysis import Analysis
from fitsheet.analysis.in_use import in_use
from fitsheet.analysis.memory import remembered
from fitsheet.analysis.one_row import current, leading_columns
from fitsheet.data.inputs import sources
from fitsheet.data.target import Target
from fitsheet.errors import UserError
from fitsheet.model.new_rows import used_inputs
from fitsheet.model.solve import Solutions, solution_notes, solutions
from fitsheet.tables import Column, as_table, read_like
from fitsheet.words import quoted
from mlcore.types import Floats

MOST_RESULTS = 5_000


def solvable(analysis: Analysis) -> list[str]:
    """The numbers and dates that can be sought, the leading one first."""
    model = in_use(analysis).model
    names = sources(*used_inputs(model.design)) if model.target.outputs == 1 else ()
    return [
        name
        for name in leading_columns(analysis)
        if name in names and model.columns[name].kind != "category"
    ]


def sought_column(analysis: Analysis) -> str:
    names, chosen = solvable(analysis), analysis.plan.sought
    return chosen if chosen in names else names[0]


def wanted_results(pasted: str, target: Target) -> tuple[list[str], Floats]:
    """Each entry, and its value as the target is written: NaN for a heading or an empty line.

    Empty lines keep their place, so that the answers can be pasted back beside the readings.
    """
    entries = [entry.strip() for entry in re.split(r"\r?\n|[\t;]|, ", pasted.strip())]
    if len(entries) > MOST_RESULTS:
        raise UserError(f"Goal seek takes {MOST_RESULTS:,} results at once. Paste fewer.")
    like = (
        Column("number", target.column.decimal, percent=True) if target.classes else target.column
    )
    # Where results are shares, a bare 40 is 40%, as in a spreadsheet's cell of that format.
    texts = [e + "%" * (like.percent and e[-1:].isdigit()) for e in entries]
    table = as_table(pd.DataFrame({"result": pd.array(texts, "str")}))
    values = read_like(table, {"result": like}).frame["result"].to_numpy(float)
    if np.isnan(values).all():
        raise UserError(
            f"{quoted(entries[0])} is not a number. Type one, or paste a column of them."
        )
    if target.classes and ((values <= 0) | (values >= 1)).any():
        raise UserError("Give a chance between 0% and 100%, such as 50%.")
    return entries, values


@remembered()
def sought(analysis: Analysis) -> tuple[list[str], Floats, Solutions, list[str]]:
    """The entries, their values, the answers and a note on each."""
    row, name = current(analysis), sought_column(analysis)
    entries, wanted = wanted_results(analysis.plan.wanted, row.model.target)
    profile, column = row.along(name), row.model.columns[name]
    found = solutions(profile, column, wanted)
    return entries, wanted, found, solution_notes(profile, column, wanted, found)
