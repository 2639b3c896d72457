"""A model in a spreadsheet's notation: what the workbook and the single formula share."""

import re
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from fitsheet.data.inputs import BLANK, Derived, Input
from fitsheet.data.target import LARGEST_LOG
from fitsheet.model.coefficients import against_first_class, to_plain
from fitsheet.model.design import OTHER, Category
from fitsheet.model.equation import round_origin
from fitsheet.model.model import Model
from fitsheet.tables import BLANK_LABELS, PLACEHOLDERS, YES_NO, Column
from mlcore.polynomial import Term
from mlcore.types import Floats

LONGEST_STRING = 255  # characters between quotes in a formula
FARTHEST_PLAIN = 1e4  # a mean this many σ from zero would cost a straight line four digits

# An operation with levels gives a position in them, counted from 1.
OPERATION_FORMULAS = {
    "product": "({}*{})",
    "ratio": "({}/{})",
    "difference": "({}-{})",
    "square": "({0}*{0})",
    "sqrt": "SQRT({})",
    "log": "LN({})",
    "year": "YEAR({})",
    "month": "MONTH({})",
    "weekday": "WEEKDAY({},2)",
}


def centred_form(model: Model) -> tuple[Floats, Floats]:
    """The origin, and the coefficients on powers of (input − origin) against the first class."""
    design, summary = model.design, model.design.summary
    centred = (np.abs(summary.mean) > FARTHEST_PLAIN * summary.sigma) | bool(design.powers)
    origin = np.where(centred, round_origin(model), 0)
    return origin, against_first_class(to_plain(design, origin) @ model.theta)


def literal(value: float) -> str:
    return repr(float(value) + 0).removesuffix(".0").upper()


def printable(text: str) -> str:
    """A formula and its stored value have no way to hold control characters."""
    return re.sub(r"[\x00-\x1f\ufffe\uffff]", "\ufffd", text)


def string(text: str) -> str:
    """Text inside a formula. Long text comes in pieces, short enough even in UTF-16."""
    size, text = LONGEST_STRING // 2, printable(text)
    pieces = [text[start : start + size] for start in range(0, len(text), size)] or [""]
    return "&".join('"' + piece.replace('"', '""') + '"' for piece in pieces)


def input_formula(item: Input, cells: Mapping[str, str]) -> str:
    if isinstance(item, Derived):
        return OPERATION_FORMULAS[item.operation].format(*(cells[name] for name in item.columns))
    return cells[item]


def placeholder_test(cell: str, column: Column) -> str:
    """True where the cell holds a number such as −999 that this column uses for a blank."""
    if not column.placeholder_is_blank:
        return ""
    return f"OR({','.join(f'{cell}={literal(value)}' for value in PLACEHOLDERS)})"


def shifted(value: str, origin: float, minus: str = "-", plus: str = "+") -> str:
    if not origin:
        return value
    return f"({value}{minus if origin > 0 else plus}{literal(abs(origin))})"


def product(term: Term, bases: Sequence[str], times: str = "*") -> str:
    powers = ((bases[index], term.count(index)) for index in dict.fromkeys(term))
    return times.join(base if power == 1 else f"{base}^{power}" for base, power in powers)


def from_score(model: Model) -> Callable[[str], str]:
    """The prediction, or the positive class's probability, with the model's own bounds on EXP."""
    if model.target.classes:
        return "1/(1+EXP(-MAX(-700,{})))".format
    return f"EXP(MIN({LARGEST_LOG},{{}}))".format if model.target.log else str


def spellings(category: Category, column: Column) -> dict[str, int]:
    """Each text that means a level, whatever its case, with the level's position. Levels lead."""
    found = {level: slot for slot, level in enumerate(category.levels)}
    for slot, level in enumerate(category.levels):
        keys = [key for key, own in category.by_key.items() if own == slot]
        others = [*keys, *(word for word, meaning in YES_NO.items() if meaning in keys)]
        if len(level) == column.code_digits and level.isdigit():
            others += [level[n:] for n in range(1, len(level)) if not level[:n].strip("0")]
        found |= {text: slot for text in others if text != level.lower() and text not in found}
    return found


def blank_spellings(category: Category, column: Column) -> dict[str, int]:
    """Texts such as N/A, which in exactly this case mean the blank level where there is one."""
    if BLANK not in category.levels:
        return {}
    marks = BLANK_LABELS - set(category.levels) - ({"NA"} if column.na_is_label else set())
    return dict.fromkeys(["", *sorted(marks)], category.levels.index(BLANK))


def stand_in(category: Category) -> Floats:
    """The indicators of a value that has no level of its own."""
    pooled = OTHER in category.levels
    return category.indicators[:, category.levels.index(OTHER) if pooled else -1]
