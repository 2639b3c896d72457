"""Numbers, text and inputs inside a formula: what the workbook and the single formula share."""

import re
from collections.abc import Mapping

from fitsheet.data.inputs import OPERATIONS, Derived, Input
from fitsheet.data.values import BLANK
from fitsheet.model.known_inputs import Category
from fitsheet.tables import BLANK_LABELS, YES_NO, Column

LONGEST_STRING = 255  # characters between quotes in a formula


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
        return OPERATIONS[item.operation].formula.format(*(cells[name] for name in item.columns))
    return cells[item]


def placeholder_test(cell: str, column: Column) -> str:
    """True where the cell holds a number such as −999 that this column uses for a blank."""
    if not column.blank_numbers:
        return ""
    return f"OR({','.join(f'{cell}={literal(value)}' for value in column.blank_numbers)})"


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
