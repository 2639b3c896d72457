"""The formulas of a workbook's row, from typed cells to the prediction, with the example's values.

Each step has a column of its own, so no formula grows with the number of terms or levels.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
from xlsxwriter.utility import xl_col_to_name

from fitsheet.data.inputs import (
    BLANK,
    OPERATIONS,
    Derived,
    Input,
    Labels,
    Numbers,
    input_values,
)
from fitsheet.export import notation
from fitsheet.export.notation import input_formula, literal, string
from fitsheet.export.predictions import headings
from fitsheet.export.reference_sheets import LevelRanges, References, class_values
from fitsheet.model.design import OTHER, Category
from fitsheet.model.model import Model
from fitsheet.model.new_rows import show_value
from fitsheet.words import quoted
from mlcore.types import Floats

ROW = "\0"  # stands for the row's number; no text in a formula holds it
LONGEST_NOTE = 2_000
UNFILLED = "Fill the whole row down"

Value = float | str


@dataclass(frozen=True)
class Step:
    heading: str
    formula: str
    example: Value
    role: Literal["prediction", "chance", "note", "working"] = "working"


def _cell(column: int) -> str:
    return f"${xl_col_to_name(column)}{ROW}"


class Working:
    """The sheet's columns are the source columns, then `answers`, then `steps`."""

    def __init__(
        self, model: Model, origin: Floats, example: Mapping[str, Value], references: References
    ) -> None:
        self.model, self.example, self.references = model, example, references
        self.typed = {name: _cell(place) for place, name in enumerate(model.columns)}
        self.unused = f"COUNTA({_cell(0)}:{_cell(len(self.typed) - 1)})=0"
        self.headings = [h for name, h in headings(model).items() if name not in ("low", "high")]
        self.first = len(self.typed) + len(self.headings)
        self.steps: list[Step] = []
        self.values: dict[str, Value] = {}  # the example's, by cell
        self.note = ""  # the cell that holds the notes so far
        self.numbers = {
            name: self._read_number(name)
            for name, column in model.columns.items()
            if column.kind != "category"
        }
        inputs = [self._input(at, item) for at, item in enumerate(model.design.numeric)]
        slots = [self._slot(category) for category in model.design.categories]
        self.answers = self._answers(self._scores(self._terms(inputs, slots, origin)))

    def _add(self, heading: str, formula: str, example: Value) -> str:
        cell = _cell(self.first + len(self.steps))
        self.steps.append(Step(heading, f'IF({self.unused},"",{formula})', example))
        self.values[cell] = example
        return cell

    def _flag(self, item: Input, formula: str, example: str = "") -> None:
        if self.note:
            formula = f"LEFT({self.note}&{formula},{LONGEST_NOTE})"
            example = f"{self.values[self.note]}{example}"[:LONGEST_NOTE]
        self.note = self._add(f"notes up to {item}", formula, example)

    def _derive(self, item: Derived) -> tuple[str, Numbers | Labels]:
        """A formula that gives "" where the input is blank or undefined, and the example's value."""
        known = ",".join(f"ISNUMBER({self.numbers[name]})" for name in item.columns)
        parts = {name: Numbers(np.array([self.example[name]])) for name in item.columns}
        formula = f'IF(AND({known}),IFERROR({input_formula(item, self.numbers)},""),"")'
        return formula, input_values(item, parts)

    def _read_number(self, name: str) -> str:
        typed, column = self.typed[name], self.model.columns[name]
        from_text = '""'  # a date in text would be read in this computer's order of day and month
        if column.kind == "number":
            from_text = f'IF(TRIM({typed})="","",VALUE(TRIM({typed})))'
            if column.dash_is_zero:
                from_text = f'IF(TRIM({typed})="-",0,{from_text})'
        formula = f'IFERROR(IF(ISNUMBER({typed}),{typed},{from_text}),"")'
        cell = self._add(f"{name}, as read", formula, self.example[name])
        if placeholder := notation.placeholder_test(cell, column):
            formula = f'IF({placeholder},"",{cell})'
            cell = self._add(f"{name}, without marks for blank", formula, self.example[name])
        read_as = f'{string(f"{quoted(name)} is text, read as ")}&{cell}&". "'
        unread = string(f"{quoted(name)} is not a {column.kind} here. ")
        is_text = f'IFERROR(AND(ISTEXT({typed}),TRIM({typed})<>""),TRUE)'
        self._flag(name, f'IF({is_text},IF(ISNUMBER({cell}),{read_as},{unread}),"")')
        return cell

    def _input(self, position: int, item: Input) -> str:
        if isinstance(item, Derived):
            formula, found = self._derive(item)
            assert isinstance(found, Numbers)
            cell = self._add(
                str(item), formula, float(found.array[0]) if found.blank is None else ""
            )
        else:
            cell = self.numbers[item]
        summary, value = self.model.design.summary, self.values[cell]
        low, high = summary.low[position], summary.high[position]
        span = " to ".join(
            show_value(end, self.model.columns.get(str(item))) for end in (low, high)
        )
        outside = f"{quoted(item)} is outside the training range, {span}. "
        lack = "blank or undefined" if isinstance(item, Derived) else "blank"
        blank = f"{quoted(item)} is {lack}, so its average is used. "
        beyond = f"OR({cell}<{literal(low)},{cell}>{literal(high)})"
        self._flag(
            item,
            f'IF(ISNUMBER({cell}),IF({beyond},{string(outside)},""),{string(blank)})',
            blank if isinstance(value, str) else outside * (not low <= value <= high),
        )
        return cell

    def _slot(self, category: Category) -> str:
        """The level's position, counted from 1; 0 for a value that has no level of its own."""
        item, levels = category.source, category.levels
        if isinstance(item, Derived):
            position, found = self._derive(item)
            assert isinstance(found, Labels)
            names = ",".join(map(string, OPERATIONS[item.operation].levels))
            formula, label = f'IFERROR(CHOOSE({position},{names}),"")', found.names[found.codes[0]]
        else:
            formula, label = _as_label(self.typed[item]), str(self.example[item])
        text = self._add(f"{item}, as read", formula, label)
        slot = self._add(
            f"{item}: number of the level",
            _lookup(text, self.references.levels[item], levels),
            levels.index(label) + 1 if label in levels else 0,
        )
        pooled = OTHER in levels
        stand_in = "it counts among the rare levels" if pooled else "an average level is used"
        unseen = "rare or unseen" if pooled else "not seen"
        unseen = f"{quoted(item)} has a value {unseen} in training, so {stand_in}. "
        blank = f"{quoted(item)} is blank, "
        blank += "as in some training rows. " if BLANK in levels else f"so {stand_in}. "
        is_blank = f"{slot}={levels.index(BLANK) + 1}" if BLANK in levels else f'{text}=""'
        self._flag(
            item,
            f'IF({is_blank},{string(blank)},IF({slot}=0,{string(unseen)},""))',
            blank if label == BLANK else unseen * (label not in levels),
        )
        return slot

    def _terms(self, inputs: list[str], slots: list[str], origin: Floats) -> list[str]:
        """A cell for each coefficient after the intercept, side by side and in the same order."""
        design, names = self.model.design, iter(self.references.term_names[1:])
        cells = []
        for cell, mean, start in zip(inputs, design.summary.mean, origin, strict=True):
            value = mean if isinstance(given := self.values[cell], str) else given
            formula = notation.shifted(f"IF(ISNUMBER({cell}),{cell},{literal(mean)})", start)
            cells.append(self._add(next(names), formula, value - start))
        for slot, category in zip(slots, design.categories, strict=True):
            for level, share in enumerate(notation.stand_in(category), 2):
                formula = f"IF({slot}=0,{literal(share)},IF({slot}={level},1,0))"
                value = float(self.values[slot] == level) if self.values[slot] else share
                cells.append(self._add(next(names), formula, value))
        for term in design.powers:
            factors = [cells[index] for index in term]
            value = math.prod(float(self.values[cell]) for cell in factors)
            cells.append(self._add(next(names), "*".join(factors), value))
        return cells

    def _scores(self, terms: list[str]) -> list[str]:
        classes, references = self.model.target.classes, self.references
        with np.errstate(all="ignore"):
            scores = np.array([1, *(self.values[cell] for cell in terms)]) @ references.coefficients
        cells = [self._add(f"score of {classes[0]}", "0", 0)] if len(classes) > 2 else []
        for column, score in enumerate(scores):
            formula, weights = references.weights(column)
            if terms:  # MMULT pairs a row with a column; SUMPRODUCT spares it Ctrl+Shift+Enter
                formula += f"+SUMPRODUCT(MMULT({terms[0]}:{terms[-1]},{weights}))"
            heading = f"score of {classes[column + 1]}" if classes else "score"
            cells.append(self._add(heading, formula, score))
        return cells

    def _answers(self, scores: list[str]) -> list[Step]:
        model, target, references = self.model, self.model.target, self.references
        example = np.array([[self.values[cell] for cell in scores]], dtype=float)
        first, span = notation.from_score(model)(scores[0]), f"{scores[0]}:{scores[-1]}"
        prediction: tuple[str, Value]
        chances: list[tuple[str, Value]] = []
        if not target.classes:
            prediction = first, target.to_units(example)[0, 0]
        else:
            if len(scores) == 1:
                chosen, formulas = f"IF({first}>={references.threshold},2,1)", [first]
            else:
                top = f"MAX({span})"  # subtracting it keeps EXP from overflowing
                chosen = f"MATCH({top},{span},0)"
                formulas = [f"EXP({cell}-{top})/SUMPRODUCT(EXP({span}-{top}))" for cell in scores]
            chances = list(zip(formulas, target.family.predict(example)[0], strict=True))
            decided = target.decide(example, model.spec.threshold)[0]
            prediction = f"INDEX({references.classes},{chosen})", class_values(model)[decided]
        note = f"TRIM({self.note})", str(self.values[self.note]).rstrip()

        # An answer filled down without its working would otherwise read empty cells as zeros.
        unfilled = f"COUNTA({_cell(self.first)}:{scores[-1]})<{len(self.steps)}"
        guard = f'IF({self.unused},"",IF({unfilled},{string(UNFILLED)},{{}}))'
        return [
            Step(self.headings[0], guard.format(prediction[0]), prediction[1], "prediction"),
            *(
                Step(heading, guard.format(formula), value, "chance")
                for heading, (formula, value) in zip(self.headings[1:-1], chances, strict=True)
            ),
            Step(self.headings[-1], guard.format(note[0]), note[1], "note"),
        ]


def _as_label(cell: str) -> str:
    """The cell as tidy text, in the same words whatever the computer's language."""
    spaced = cell
    for space in ("CHAR(9)", "CHAR(10)", string("\xa0")):
        spaced = f'SUBSTITUTE({spaced},{space}," ")'
    text = f'IF(ISNUMBER({cell}),SUBSTITUTE({cell},",","."),TRIM({spaced}))'
    return f'IFERROR(IF(ISLOGICAL({cell}),IF({cell},"true","false"),{text}),"")'


def _lookup(text: str, ranges: LevelRanges, levels: tuple[str, ...]) -> str:
    """By EXACT, since MATCH reads * and ? as wildcards and fails past 255 characters."""
    exact = f"SUMPRODUCT(MAX(EXACT({ranges.exact[0]},{text})*{ranges.exact[1]}))"
    loose = f"SUMPRODUCT(MAX(EXACT(LOWER({ranges.loose[0]}),LOWER({text}))*{ranges.loose[1]}))"
    blank = levels.index(BLANK) + 1 if BLANK in levels else 0
    return f'IF({text}="",{blank},IF({exact}>0,{exact},{loose}))'
