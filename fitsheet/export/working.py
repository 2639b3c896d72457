"""The formulas of a workbook's row, from its inputs to the prediction, with the example's values.

Each term has a column of its own, or several, so no formula grows with the size of the model.
"""

from collections.abc import Sequence

import numpy as np

from fitsheet.data.inputs import input_values
from fitsheet.export.cell_text import literal, string
from fitsheet.export.input_cells import CellValue, InputCells, Role, WorkingColumn, row_cell
from fitsheet.export.predictions import headings
from fitsheet.export.range_sheet import Leverage, half_width, has_range
from fitsheet.export.reference_sheets import References
from fitsheet.export.survey_cells import typed_columns
from fitsheet.model.expression import (
    BrokenLine,
    ByLevel,
    Expression,
    Product,
    Sum,
    Symbol,
    Weight,
    evaluate,
)
from fitsheet.model.known_inputs import OTHER, Rows, Span, repeated
from fitsheet.model.model import Model
from fitsheet.model.notation import Notation
from fitsheet.model.outcomes.classes import Classes
from fitsheet.model.outcomes.number import Number
from fitsheet.words import listed

LONGEST_PART = 1_500  # characters of one working cell
UNFILLED = "Fill the whole row down"


class Working(Notation):
    """The sheet's columns are the source columns, then `answers`, then `row.steps`."""

    def __init__(self, model: Model, references: References) -> None:
        super().__init__()
        ranged = has_range(model)
        self.model, self.references = model, references
        self.leverage: Leverage | None = None  # if the range needs it
        self.headings = [
            heading
            for name, heading in headings(model).items()
            if ranged or name not in ("low", "high")
        ]
        self.row = InputCells(
            model, references, len(typed_columns(model.columns)) + len(self.headings)
        )
        columns = repeated(model.typical)
        values = {item: input_values(item, columns) for item in model.design.inputs}
        self.example = Rows(values, np.zeros(1, dtype=np.intp))
        self.stretches: dict[tuple[str, str], tuple[str, str]] = {}
        with np.errstate(all="ignore"):
            self.answers = self._answers(self._scores(), ranged)

    def number(self, value: float) -> str:
        return literal(value)

    def input(self, span: Span) -> str:
        return self.row.cells[span.source]

    def weight(self, node: Weight) -> str:
        return self.references.weight(node, self.score)

    def by_level(self, node: ByLevel) -> str:
        return f"INDEX({self.references.by_level(node, self.score)},{self._level(node)})"

    def _level(self, node: ByLevel) -> str:
        levels, slot = node.category.levels, self.row.cells[node.category.source]
        unseen = 1 + (levels.index(OTHER) if OTHER in levels else len(levels))
        return f"IF({slot}=0,{unseen},{slot})"

    def broken_line(self, node: BrokenLine) -> str:
        at, share = self._stretch(node)
        heights = self.references.heights(node, self.score)
        return f"((1-{share})*INDEX({heights},{at})+{share}*INDEX({heights},{at}+1))"

    def _stretch(self, node: BrokenLine) -> tuple[str, str]:
        """Cells for which stretch between two knots holds x, and how far along it x lies."""
        x, knots, last = self.write(node.x), self.references.knots(node), len(node.knots) - 1
        if (x, knots) not in self.stretches:
            place = float(np.interp(self._value(node.x), node.knots, np.arange(last + 1.0)))
            stretch = min(int(place), last - 1)
            formula = f"MIN({last},MATCH(MAX({x},INDEX({knots},1)),{knots},1))"
            at = self.row.add(f"{node.name}: stretch", formula, stretch + 1)
            start, end = f"INDEX({knots},{at})", f"INDEX({knots},{at}+1)"
            formula = f"MEDIAN(0,({x}-{start})/({end}-{start}),1)"
            self.stretches[x, knots] = (
                at,
                self.row.add(f"{node.name}: how far along", formula, place - stretch),
            )
        return self.stretches[x, knots]

    def _value(self, expression: Expression) -> float:
        return float(np.ravel(evaluate(expression, self.example, self.score))[0])

    def _cell_for(self, heading: str, expression: Expression) -> Symbol:
        value = self._value(expression)
        return Symbol(self.row.add(heading, self.write(expression), value), value)

    def _short_sums(self, heading: str, parts: Sequence[Expression]) -> list[Symbol]:
        """Cells that add up to the sum of the parts."""
        ends = np.cumsum([len(self.write(part)) for part in parts]) // LONGEST_PART
        pieces = [
            tuple(parts[at] for at in np.flatnonzero(ends == end).tolist())
            for end in np.unique(ends)
        ]
        return [self._cell_for(heading, Sum(piece)) for piece in pieces]

    def _scores(self) -> list[Symbol]:
        (intercept, formulas), classes = self.model.formulas(), self.model.target.classes
        several = self.model.target.outputs > 1
        sums = {f"score of {classes[0]}": Sum(())} if several else {}
        for self.score in range(len(intercept.values)):
            of = f" of {classes[self.score + 1]}" if classes else ""
            parts = [self._cell_for(f"intercept{of * several}", intercept)]
            for term, formula in zip(self.model.design.terms, formulas, strict=True):
                inputs = listed(dict.fromkeys(item for each in term.behind for item in each), 3)
                parts += self._short_sums(f"part{of * several} from {inputs}", formula.parts)
            if len(parts) > LONGEST_PART // 8:
                parts = self._short_sums(f"sum of parts{of}", parts)
            sums[f"score{of}"] = Sum(tuple(parts))
        return [self._cell_for(*each) for each in sums.items()]  # side by side, to make one range

    def _range(self, score: Symbol) -> list[Expression]:
        model, leverage = self.model, None
        assert model.ranges
        assert isinstance(model.outcome, Number)
        if model.ranges.levered and model.covariance:
            self.leverage = Leverage(self.input, self._level, self._stretch)
            formula = self.leverage.formula(model)
            X = model.design.apply(self.example.values, self.example.positions)
            value = float(model.covariance.leverage(X)[0])
            leverage = Symbol(self.row.add("how unusual the row is", formula, value), value)
        half = self._cell_for("half of the range", half_width(model.ranges, score, leverage))
        return [model.outcome.moved_formula(score, by) for by in (Product((-1, half)), half)]

    def _answers(self, scores: list[Symbol], ranged: bool) -> list[WorkingColumn]:
        model, outcome, row = self.model, self.model.outcome, self.row
        expressions = [*outcome.formulas(scores), *(self._range(scores[0]) if ranged else ())]
        figures: list[tuple[str, CellValue]] = [
            (self.write(each), self._value(each)) for each in expressions
        ]
        if isinstance(outcome, Classes):
            span = f"{scores[0].name}:{scores[-1].name}"
            chosen = f"MATCH(MAX({span}),{span},0)"
            if len(scores) == 1:
                chosen = f"IF({figures[0][0]}>={self.references.threshold},2,1)"
            decided = outcome.decide(
                np.array([[score.value for score in scores]]), model.threshold
            )[0]
            figures.insert(
                0,
                (f"INDEX({self.references.classes},{chosen})", model.target.class_values[decided]),
            )
        noted = str(row.values.get(row.note, "")).rstrip()  # a model of no inputs notes nothing
        figures.append((f"TRIM({row.note or string('')})", noted))
        roles: list[Role] = ["prediction", "note"]
        roles[1:1] = ["range" if ranged else "chance"] * (len(figures) - 2)

        # An answer filled down without its working would otherwise read empty cells as zeros.
        last = row_cell(row.first + len(row.steps) - 1)
        unfilled = f"COUNTA({row_cell(row.first)}:{last})<{len(row.steps)}"
        guard = f'IF({row.unused},"",IF({unfilled},{string(UNFILLED)},{{}}))'
        return [
            WorkingColumn(heading, guard.format(formula), value, role)
            for heading, (formula, value), role in zip(self.headings, figures, roles, strict=True)
        ]
