"""The first working columns of a workbook's row, which read what was typed, with the example's values."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from xlsxwriter.utility import xl_col_to_name

from fitsheet.data.inputs import OPERATIONS, Derived, Input, input_values, marks_blanks
from fitsheet.data.values import BLANK, Labels, Numbers
from fitsheet.export import cell_text, stored_cells
from fitsheet.export.cell_text import input_formula, literal, string
from fitsheet.export.reference_sheets import LevelRanges, References
from fitsheet.export.survey_cells import place_formula, tick_formula, typed_columns
from fitsheet.model.fills import Fill, Helper
from fitsheet.model.known_inputs import Category, Span, repeated
from fitsheet.model.model import Model
from fitsheet.model.new_rows import blank_category_note, outside_note, unseen_note, used_inputs
from fitsheet.words import quoted

ROW = "\0"  # stands for the row's number; no text in a formula holds it
LONGEST_NOTE = 2_000

CellValue = float | str
Role = Literal["prediction", "range", "chance", "note", "working"]


@dataclass(frozen=True)
class WorkingColumn:
    heading: str
    formula: str
    example: CellValue
    role: Role = "working"


def row_cell(column: int) -> str:
    return f"${xl_col_to_name(column)}{ROW}"


class InputCells:
    """From the typed cells to each input's number or level, with the notes on them."""

    def __init__(self, model: Model, references: References, first: int) -> None:
        self.model, self.references, self.first = model, references, first
        self.example, self.used = model.typical, used_inputs(model.design)
        cells = {name: row_cell(place) for place, name in enumerate(typed_columns(model.columns))}
        self.typed = {name: cells[column.tick_of or name] for name, column in model.columns.items()}
        self.unused = f"COUNTA({row_cell(0)}:{row_cell(len(cells) - 1)})=0"
        self.steps: list[WorkingColumn] = []
        self.values: dict[str, CellValue] = {}  # the example's, by cell
        self.note = ""  # the cell that holds the notes so far
        self.numbers = {
            name: self._read_number(name)
            for name, column in model.columns.items()
            if column.kind != "category"
        }
        self.known = {known.source: known for known in model.design.known}
        self.given = {
            known.source: self._input(known) if isinstance(known, Span) else self._slot(known)
            for known in model.design.known
        }
        self.filled: dict[tuple[Input, Fill], str] = {}
        self.cells = self.given | {
            span.source: self._filled(span.source, span.stand_in, "as used")
            for span in model.design.spans
        }

    def add(self, heading: str, formula: str, example: CellValue) -> str:
        cell = row_cell(self.first + len(self.steps))
        self.steps.append(WorkingColumn(heading, f'IF({self.unused},"",{formula})', example))
        self.values[cell] = example
        return cell

    def _flag(self, item: Input, formula: str, example: str = "") -> None:
        if self.note:
            formula = f"LEFT({self.note}&{formula},{LONGEST_NOTE})"
            example = f"{self.values[self.note]}{example}"[:LONGEST_NOTE]
        self.note = self.add(f"notes up to {item}", formula, example)

    def _derive(self, item: Derived) -> tuple[str, Numbers | Labels]:
        """A formula that gives "" where the input is blank or undefined, and the example's value."""
        known = ",".join(f"ISNUMBER({self.numbers[name]})" for name in item.columns)
        parts = {name: Numbers(np.array([self.example[name]])) for name in item.columns}
        formula = input_formula(item, self.numbers)
        if not marks_blanks(item):
            formula = f'IF(AND({known}),IFERROR({formula},""),"")'
        return formula, input_values(item, parts)

    def _read_number(self, name: str) -> str:
        typed, column = self.typed[name], self.model.columns[name]
        if column.scale:
            return self._read_answer(name)
        if column.kind == "number":
            stored = f"IF(ISNUMBER({typed}),{typed},{stored_cells.from_text(typed, column)})"
            formula = f'IFERROR({stored_cells.from_number(stored, column)},"")'
        else:  # a date in text would be read in this computer's order of day and month
            formula = (
                f'IF(ISNUMBER({typed}),IFERROR({stored_cells.from_number(typed, column)},""),"")'
            )
        cell = self.add(f"{name}, as read", formula, self.example[name])
        if placeholder := cell_text.placeholder_test(cell, column):
            formula = f'IF({placeholder},"",{cell})'
            cell = self.add(f"{name}, without marks for blank", formula, self.example[name])
        read_as = f'{string(f"{quoted(name)} is text, read as ")}&{cell}&". "'
        read_as = '""' if stored_cells.is_stored_as_text(column) else read_as
        unread = string(f"{quoted(name)} is not a {column.kind} here. ")
        is_text = f'IFERROR(AND(ISTEXT({typed}),TRIM({typed})<>""),TRUE)'
        self._flag(name, f'IF({is_text},IF(ISNUMBER({cell}),{read_as},{unread}),"")')
        return cell

    def _read_answer(self, name: str) -> str:
        typed, column = self.typed[name], self.model.columns[name]
        otherwise = '""'
        if column.takes_places:
            places = f"{column.scale_start},{column.scale_start + len(column.scale) - 1}"
            otherwise = f'IFERROR(IF(MEDIAN(VALUE({typed}&""),{places})=VALUE({typed}),VALUE({typed}),""),"")'
        formula = f"IFERROR({place_formula(typed, column)},{otherwise})"
        return self.add(f"{name}, as read", formula, self.example[name])

    def _input(self, span: Span) -> str:
        item = span.source
        if isinstance(item, Derived):
            formula, found = self._derive(item)
            assert isinstance(found, Numbers)
            cell = self.add(
                str(item), formula, float(found.array[0]) if found.blank is None else ""
            )
        elif self.model.columns[item].kind == "date":
            date = self.numbers[item]
            formula = f'IF(ISNUMBER({date}),{stored_cells.as_days(date)},"")'
            cell = self.add(f"{item}, as days since 1900", formula, self.example[item])
        else:
            cell = self.numbers[item]
        if item not in self.used:
            return cell
        low, high, value = span.low, span.high, self.values[cell]
        outside = outside_note(span, self.model.columns) + " "
        lack = "blank or undefined" if isinstance(item, Derived) else "blank"
        blank = f"{quoted(item)} is {lack}, so {span.stand_in_text}. "
        beyond = f"OR({cell}<{literal(low)},{cell}>{literal(high)})"
        self._flag(
            item,
            f'IF(ISNUMBER({cell}),IF({beyond},{string(outside)},""),{string(blank)})',
            blank if isinstance(value, str) else outside * (not low <= value <= high),
        )
        return cell

    def _filled(self, item: Input, fill: Fill, heading: str) -> str:
        """A cell with the input's number or, where that is blank, its estimate."""
        if (item, fill) not in self.filled:
            cell, estimate = self.given[item], literal(fill.constant)
            if fill.helpers:
                parts = zip(fill.slopes, map(self._helper, fill.helpers), strict=True)
                estimate += "".join(f"+{literal(slope)}*{helper}" for slope, helper in parts)
                estimate = f"MEDIAN({literal(fill.low)},{estimate},{literal(fill.high)})"
            if isinstance(value := self.values[cell], str):
                columns = repeated(self.example)
                values = {each: input_values(each, columns) for each in self.known}
                value = float(fill.estimate(values, np.zeros(1, np.intp))[0])
            formula = f"IF(ISNUMBER({cell}),{cell},{estimate})"
            self.filled[item, fill] = self.add(f"{item}, {heading}", formula, value)
        return self.filled[item, fill]

    def _helper(self, helper: Helper) -> str:
        known, cell = self.known[helper.source], self.given[helper.source]
        if isinstance(known, Category):
            slots = (at for at, level in enumerate(known.levels, 1) if helper.matches(level))
            return f"({'+'.join(f'({cell}={slot})' for slot in slots) or 0})"
        assert helper.stand_in
        if helper.stand_in.helpers:
            return self._filled(helper.source, helper.stand_in, "first estimate")
        return f"IF(ISNUMBER({cell}),{cell},{literal(helper.stand_in.constant)})"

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
            if (column := self.model.columns[item]).tick:
                formula = tick_formula(self.typed[item] if column.tick_of else formula, column)
        text = self.add(f"{item}, as read", formula, label)
        slot = self.add(
            f"{item}: number of the level",
            _lookup(text, self.references.levels[item], levels),
            levels.index(label) + 1 if label in levels else 0,
        )
        if item not in self.used:
            return slot
        unseen, blank = unseen_note(category) + " ", blank_category_note(category) + " "
        self._flag(
            item,
            f'IF({slot}=0,IF({text}="",{string(blank)},{string(unseen)}),"")',
            unseen * (label not in levels),
        )
        return slot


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
