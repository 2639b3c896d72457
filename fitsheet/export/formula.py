"""A model as one formula, to copy into a cell beside the user's own rows."""

import math
from collections.abc import Mapping

import numpy as np
from xlsxwriter.utility import xl_rowcol_to_cell

from fitsheet.data.inputs import OPERATIONS, Derived
from fitsheet.errors import UserError
from fitsheet.export import notation
from fitsheet.export.notation import input_formula, literal, string
from fitsheet.model.design import OTHER, Category
from fitsheet.model.model import Model
from mlcore.types import Floats

LONGEST_FORMULA = 8_192
IFS_IN_A_CHAIN = 40  # Excel nests functions 64 deep


def cell_formula(model: Model) -> str | None:
    """The prediction, or the positive class's probability, from A2, B2, ... as in `model.columns`.

    One cell has no room for a note, so where `predict` falls back on an average it shows an error.
    None for three or more classes, and where the formula does not fit in a cell.
    """
    design = model.design
    if len(model.target.classes) > 2:
        return None
    try:
        origin, coefficients = notation.centred_form(model)
    except UserError:
        return None
    cells = {name: xl_rowcol_to_cell(1, place) for place, name in enumerate(model.columns)}
    bases = [
        notation.shifted(input_formula(item, cells), start)
        for item, start in zip(design.numeric, origin, strict=True)
    ]
    sizes = [1, len(bases), *(len(category.levels) - 1 for category in design.categories)]
    intercept, slopes, *effects, bends = np.split(coefficients[:, 0], np.cumsum(sizes))
    terms = [*bases, *(notation.product(term, bases) for term in design.powers)]
    parts = [
        _rounded(intercept[0]),
        *(f"{_rounded(w)}*{term}" for w, term in zip([*slopes, *bends], terms, strict=True)),
    ]
    score = parts[0] + "".join(part if part[0] == "-" else f"+{part}" for part in parts[1:])
    for category, effect in zip(design.categories, effects, strict=True):
        score += "+" + _level_effect(model, category, effect, cells)
    formula = notation.from_score(model)(score)
    if faults := _not_numbers(model, cells):
        formula = f"IF({faults},NA(),{formula})"
    return f"={formula}" if len(formula.encode("utf-16-le")) // 2 < LONGEST_FORMULA else None


def _rounded(value: float) -> str:
    """Excel keeps 15 digits of a typed number. Where the last are noise, 0.999999999999999 is 1."""
    short = float(f"{value:.10g}")
    return literal(short if math.isclose(short, value, rel_tol=1e-14) else float(f"{value:.15g}"))


def _not_numbers(model: Model, cells: Mapping[str, str]) -> str:
    """True where a number is missing: a spreadsheet would take an empty cell for zero."""
    runs: list[list[str]] = [[]]
    for name, column in model.columns.items():
        if column.kind == "category":
            runs.append([])
        else:
            runs[-1].append(cells[name])
    counts = [f"COUNT({':'.join(dict.fromkeys([run[0], run[-1]]))})" for run in runs if run]
    tests = [f"{'+'.join(counts)}<{sum(map(len, runs))}"] if counts else []
    tests += filter(
        None, (notation.placeholder_test(cells[n], c) for n, c in model.columns.items())
    )
    return f"OR({','.join(tests)})" if len(tests) > 1 else "".join(tests)


def _level_effect(
    model: Model, category: Category, effect: Floats, cells: Mapping[str, str]
) -> str:
    effects = [_rounded(value) for value in (0, *effect)]
    pooled = OTHER in category.levels
    unseen = effects[category.levels.index(OTHER)] if pooled else "NA()"
    value = input_formula(category.source, cells)
    if isinstance(category.source, Derived):
        by_level = dict(zip(category.levels, effects, strict=True))
        choices = [by_level.get(n, unseen) for n in OPERATIONS[category.source.operation].levels]
        return f"CHOOSE({value},{','.join(choices)})"

    # Lookups would read * and ? as wildcards and tell the number 1 from the text; "=" on text does not.
    column = model.columns[category.source]
    if pooled:  # a level that fails to match would pass for a rare one, without an error
        value = f'SUBSTITUTE({value},"\xa0"," ")'
    spellings = notation.spellings(category, column)
    lowered = [level.lower() for level in category.levels]
    tests = [
        (f"EXACT(TRIM({value}),{string(text)})", slot)
        if lowered.count(text.lower()) > 1
        else (f"LOWER(TRIM({value}))={string(text.lower())}", slot)
        for text, slot in spellings.items()
        if pooled or text in category.levels or text[-1:].isdigit()  # other wordings give #N/A
    ]
    blanks = notation.blank_spellings(category, column)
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
