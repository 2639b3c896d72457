"""The workbook's 95% range: the spread at a row's score, widened by the row's leverage.

Leverage is Σ (x · root)². Each column of the root is one more set of weights for the model's own
terms, so their formula, with whole rows of figures in the place of single ones, gives it in one cell.
"""

from collections.abc import Callable, Sequence

import numpy as np
from xlsxwriter.utility import xl_range_abs

from fitsheet.export import sheets
from fitsheet.export.cell_text import literal
from fitsheet.export.reference_sheets import HEADING_ROW, titled_sheet
from fitsheet.export.sheets import Book, write_text
from fitsheet.model.expression import (
    BrokenLine,
    ByLevel,
    Call,
    Expression,
    Power,
    Product,
    Sum,
    Weight,
)
from fitsheet.model.known_inputs import Span
from fitsheet.model.model import Model
from fitsheet.model.notation import Notation
from fitsheet.model.ranges import Ranges
from mlcore.types import Floats

MOST_COLUMNS = 400  # of a design whose leverage is worked out: the sheet holds its square
LONGEST_LEVERAGE = 8_100
REMARK = "How sure the coefficients are. A row's 95% range widens with what these give for it."


def has_range(model: Model) -> bool:
    """A range that needs leverage is left out where that would not fit in a sheet, or in a cell."""
    if not (model.ranges and model.covariance and model.ranges.levered):
        return bool(model.ranges and model.covariance)
    if model.design.width > MOST_COLUMNS:
        return False
    cell = "$XFD1048576"  # as long as any
    trial = Leverage(lambda _: cell, lambda _: f"IF({cell}=0,999,{cell})", lambda _: (cell, cell))
    return len(trial.formula(model)) < LONGEST_LEVERAGE


def spread(ranges: Ranges, score: Expression) -> Expression:
    """As `spread_at`."""
    knots, spreads = ranges.knots.tolist(), ranges.spreads.tolist()
    if len(knots) == 1:
        return Weight("spread of the misses", ranges.spreads)
    parts: list[Expression] = [
        BrokenLine("spread of the misses", score, ranges.knots, ranges.spreads[:, None])
    ]
    for end, inner in ((0, 1), (-1, -2)):
        if (growth := spreads[end] - spreads[inner]) > 0:
            outward = Product((growth / (knots[end] - knots[inner]), Sum((score, -knots[end]))))
            parts.append(Call("MAX", (0, outward)))
    return Sum(tuple(parts))


def half_width(ranges: Ranges, score: Expression, leverage: Expression | None) -> Expression:
    multiplier = Weight(
        "spreads from the prediction to the end of its range", np.array([ranges.multiplier])
    )
    widening = () if leverage is None else (Power(Sum((1, leverage)), 0.5),)
    return Product((multiplier, spread(ranges, score), *widening))


class Leverage(Notation):
    """The three functions give a row's cells: for a number, for a level, and for a stretch."""

    def __init__(
        self,
        number_cell: Callable[[Span], str],
        level_cell: Callable[[ByLevel], str],
        stretch_cells: Callable[[BrokenLine], tuple[str, str]],
    ) -> None:
        super().__init__()
        self.cells = number_cell, level_cell, stretch_cells
        self.rows: list[tuple[str, Floats]] = []

    def formula(self, model: Model) -> str:
        assert model.covariance
        intercept, terms = model.design.formulas(model.covariance.root)
        return f"SUMPRODUCT({self.write(Power(Sum((intercept, *terms)), 2))})"

    def _block(self, names: Sequence[str], table: Floats) -> str:
        top = HEADING_ROW + 1 + len(self.rows)
        self.rows += zip(names, table, strict=True)
        return f"Range!{xl_range_abs(top, 1, top + len(names) - 1, table.shape[1])}"

    def number(self, value: float) -> str:
        return literal(value)

    def input(self, span: Span) -> str:
        return self.cells[0](span)

    def weight(self, node: Weight) -> str:
        return self._block([node.name], node.values[None])

    def by_level(self, node: ByLevel) -> str:
        names = [
            f"{node.category.source}={level}" for level in (*node.category.levels, "any other")
        ]
        return f"INDEX({self._block(names, node.table)},{self.cells[1](node)},0)"

    def broken_line(self, node: BrokenLine) -> str:
        at, share = self.cells[2](node)
        block = self._block([f"{node.name} at {knot:.6g}" for knot in node.knots], node.heights)
        return f"((1-{share})*INDEX({block},{at},0)+{share}*INDEX({block},{at}+1,0))"

    def write_sheet(self, book: Book) -> None:
        sheet = titled_sheet(book, "Range", REMARK)
        sheet.set_column(0, 0, 30)
        write_text(sheet, HEADING_ROW, 0, "term", book.add_format(sheets.HEADING))
        for row, (name, figures) in enumerate(self.rows, HEADING_ROW + 1):
            write_text(sheet, row, 0, name)
            for column in np.flatnonzero(figures).tolist():  # an empty cell counts as 0
                sheet.write_number(row, 1 + column, figures[column])
