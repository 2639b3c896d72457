"""A model as one formula, to copy into a cell beside the user's own rows."""

import math
import re
from collections.abc import Mapping

import numpy as np
from xlsxwriter.utility import xl_rowcol_to_cell

from fitsheet.data.inputs import OPERATIONS, Derived
from fitsheet.errors import UserError
from fitsheet.export import cell_text, stored_cells
from fitsheet.export.cell_text import input_formula, literal, string
from fitsheet.export.survey_cells import place_formula, tick_formula, typed_columns
from fitsheet.model.expression import BrokenLine, ByLevel, Call, Product, Sum
from fitsheet.model.known_inputs import OTHER, Category, Span
from fitsheet.model.model import Model
from fitsheet.model.notation import ATOM, Notation
from fitsheet.plan import ListMarks
from fitsheet.tables import Column
from mlcore.types import Floats

LONGEST_FORMULA = 8_192
IFS_IN_A_CHAIN = 40  # Excel nests functions 64 deep


class _OneCell(Notation):
    def __init__(self, model: Model) -> None:
        super().__init__()
        self.model = model
        self.typed = {
            heading: xl_rowcol_to_cell(1, place)
            for place, heading in enumerate(typed_columns(model.columns))
        }
        self.cells = {name: self._read(name, column) for name, column in model.columns.items()}

    def _read(self, name: str, column: Column) -> str:
        cell = self.typed[column.tick_of or name]
        if column.scale:
            return place_formula(cell, column)
        if column.kind == "category":
            return tick_formula(cell, column) if column.tick else cell
        if stored_cells.is_stored_as_text(column):
            return f"IF(ISNUMBER({cell}),{cell},{stored_cells.from_text(cell, column)})"
        return stored_cells.from_number(cell, column)

    def number(self, value: float) -> str:
        return _rounded(value)

    def input(self, span: Span) -> str:
        item, value = span.source, input_formula(span.source, self.cells)
        is_date = isinstance(item, str) and self.model.columns[item].kind == "date"
        return stored_cells.as_days(value) if is_date else value

    def by_level(self, node: ByLevel) -> str:
        return _level_effect(self.model, node.category, node.table[:, 0], self.cells)

    def broken_line(self, node: BrokenLine) -> str:
        """The first height, plus each stretch's slope times how much of that stretch x has passed."""
        heights, widths = node.heights[:, 0], np.diff(node.knots)
        stretches = zip(
            node.knots.tolist(), widths.tolist(), (np.diff(heights) / widths).tolist(), strict=False
        )
        rises = (
            Product((slope, Call("MEDIAN", (0, Sum((node.x, -start)), width))))
            for start, width, slope in stretches
            if slope
        )
        return self.write(Sum((float(heights[0]), *rises)), ATOM)


def cell_formula(model: Model, marks: ListMarks = ",.") -> str | None:
    """The prediction, or the positive class's probability, from A2, B2, ... as in `typed_columns`.

    One cell has no room for a note, so where `predict` falls back on an average it shows an error.
    None for three or more classes, and where the formula does not fit in a cell.
    """
    if model.target.outputs > 1:
        return None
    try:
        intercept, terms = model.formulas()
    except UserError:
        return None
    cell = _OneCell(model)
    formula = cell.write(model.outcome.formulas([Sum((intercept, *terms))])[0])
    if faults := _not_numbers(model, cell.typed):
        formula = f"IF({faults},NA(),{formula})"
    # Text stays as it is; elsewhere a comma parts arguments and a point is a decimal mark.
    pieces, own = re.split(r'("(?:[^"]|"")*")', formula), str.maketrans(",.", marks)
    formula = "".join(p if p.startswith('"') else p.translate(own) for p in pieces)
    return f"={formula}" if len(formula.encode("utf-16-le")) // 2 < LONGEST_FORMULA else None


def why_no_formula(model: Model) -> str:
    if model.target.outputs > 1:
        return (
            f"A formula gives one figure, and each of the {len(model.target.classes)} classes has a "
            "chance of its own. The workbook gives them all."
        )
    return "This model does not fit in one cell as a formula, so the workbook holds it in steps."


def _rounded(value: float) -> str:
    """Excel keeps 15 digits of a typed number. Where the last are noise, 0.999999999999999 is 1."""
    short = float(f"{value:.10g}")
    return literal(short if math.isclose(short, value, rel_tol=1e-14) else float(f"{value:.15g}"))


def _not_numbers(model: Model, cells: Mapping[str, str]) -> str:
    """True where a number is missing: a spreadsheet would take an empty cell for zero."""
    runs: list[list[str]] = [[]]
    typed = typed_columns(model.columns)
    for name, column in typed.items():
        if column.kind == "category" or column.scale or stored_cells.is_stored_as_text(column):
            runs.append([])  # its own reading gives the error
        else:
            runs[-1].append(cells[name])
    counts = [f"COUNT({':'.join(dict.fromkeys([run[0], run[-1]]))})" for run in runs if run]
    tests = [f"{'+'.join(counts)}<{sum(map(len, runs))}"] if counts else []
    tests += filter(None, (cell_text.placeholder_test(cells[n], c) for n, c in typed.items()))
    return f"OR({','.join(tests)})" if len(tests) > 1 else "".join(tests)


def _level_effect(
    model: Model, category: Category, effect: Floats, cells: Mapping[str, str]
) -> str:
    effects = [_rounded(value) for value in effect[:-1]]
    pooled = OTHER in category.levels
    unseen = effects[category.levels.index(OTHER)] if pooled else "NA()"
    value = input_formula(category.source, cells)
    if isinstance(category.source, Derived):
        by_level = dict(zip(category.levels, effects, strict=True))
        choices = [by_level.get(n, unseen) for n in OPERATIONS[category.source.operation].levels]
        return f"CHOOSE({value},{','.join(choices)})"

    # Lookups would read * and ? as wildcards and tell the number 1 from the text; "=" on text does not.
    column = model.columns[category.source]
    if column.tick_of and set(category.levels) == {"no", "yes"}:
        no, yes = (effects[category.levels.index(level)] for level in ("no", "yes"))
        return f'IF({value}="yes",{yes},{no})'
    if pooled:  # a level that fails to match would pass for a rare one, without an error
        value = f'SUBSTITUTE({value},"\xa0"," ")'
    spellings = cell_text.spellings(category, column)
    lowered = [level.lower() for level in category.levels]
    tests = [
        (f"EXACT(TRIM({value}),{string(text)})", slot)
        if lowered.count(text.lower()) > 1
        else (f"LOWER(TRIM({value}))={string(text.lower())}", slot)
        for text, slot in spellings.items()
        if pooled or text in category.levels or text[-1:].isdigit()  # other wordings give #N/A
    ]
    blanks = cell_text.blank_spellings(category, column)
    tests += [
        (f"EXACT(TRIM({value}),{string(text)})", slot)
        for text, slot in blanks.items()
        if pooled or not text
    ]
    formula = unseen
    for start in reversed(range(0, len(tests), IFS_IN_A_CHAIN)):
        chain = tests[start : start + IFS_IN_A_CHAIN]
        opening = "".join(f"IF({test},{effects[slot]}," for test, slot in chain)
        if start + IFS_IN_A_CHAIN >= len(tests):
            formula = f"{opening}{formula}{')' * len(chain)}"
        else:
            formula = f"IFERROR({opening}NA(){')' * len(chain)},{formula})"
    return formula
