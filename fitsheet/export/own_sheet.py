"""The user's own sheet back: every row in its place and every cell as written, with predictions."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from fitsheet.export.predictions import free_headings
from fitsheet.export.sheet_texts import harmless, plain_numbers, shown_texts
from fitsheet.export.table_files import as_texts, cell_column, inert, taken
from fitsheet.export.target_format import CHANCE, Style
from fitsheet.export.xlsx_cells import CellColumn, xlsx_file
from fitsheet.model.model import Model
from fitsheet.plan import ListMarks
from fitsheet.tables import Column, Sheet, Table, match_columns, source_sheet
from mlcore.types import Ints

SET_ASIDE = "Not predicted: this row was not read as data."


def own_marks(table: Table) -> ListMarks:
    """The separator and decimal mark that the file suggests its user's spreadsheet has."""
    decimals = {column.decimal for column in table.columns.values()}
    if table.reading and table.reading.separator == ";":
        return ";." if "." in decimals and "," not in decimals else ";,"
    return ";," if "," in decimals and "." not in decimals else ",."


@dataclass(frozen=True, eq=False)
class OwnSheet:
    table: Table
    sheet: Sheet
    added: pd.DataFrame  # under its headings, by the sheet's row numbers, for rows that have any
    styles: Mapping[str, Style]  # of the added numbers
    codes: Mapping[str, str]  # their number formats
    order: Ints  # the sheet's rows that are written, counted from 0
    header: range  # the positions of the headings among those

    def only(self, rows: pd.Index) -> Self:
        """The headings, and then just these rows in this order."""
        numbers = np.r_[np.array(self.sheet.header, np.intp), rows.to_numpy(np.intp)]
        return replace(self, order=numbers - 1, header=range(len(self.sheet.header)))

    def to_xlsx(self) -> bytes:
        own = [taken(self._own(at), self.order) for at in range(self.sheet.cells.shape[1])]
        return xlsx_file([*own, *map(self._added_cells, self.added.columns)], self.header)

    def to_csv(self, marks: ListMarks | None = None) -> bytes:
        """With the file's own separator and decimal mark, unless others are given."""
        separator, decimal = own_marks(self.table) if marks is None else marks
        if marks in (None, own_marks(self.table)) and self.sheet.separator in tuple(",;\t|"):
            separator, decimal = self.sheet.separator or ",", self.sheet.decimal
        guard = (
            harmless
            if self._is_text
            else lambda texts: as_texts(list(map(inert, texts.to_pylist())))
        )
        columns = [guard(self._own_texts(at, decimal)) for at in range(self.sheet.cells.shape[1])]
        columns += [self._added_texts(name, decimal, guarded=True) for name in self.added.columns]
        frame = pd.DataFrame(dict(enumerate(pd.array(c, "str") for c in columns)))
        text = frame.to_csv(sep=separator, header=False, index=False, lineterminator="\r\n")
        return text.encode("utf-8-sig")

    def preview(self, rows: pd.Index) -> pd.DataFrame:
        """These rows as text, by row number, with the added columns first."""
        part, decimal = (
            replace(self, order=rows.to_numpy(np.intp) - 1, header=range(0)),
            self.sheet.decimal,
        )
        shown = {name: part._added_texts(name, ".") for name in self.added.columns}
        for name, at in self.sheet.positions.items():
            heading = self.table.columns[name].tick_of or name
            shown[heading] = part._own_texts(at, decimal)
        return pd.DataFrame({name: texts.to_pylist() for name, texts in shown.items()}, rows)

    @property
    def _is_text(self) -> bool:
        return self.sheet.separator is not None and self.sheet.formats is None

    def _column_at(self, at: int) -> Column:
        names = (name for name, place in self.sheet.positions.items() if place == at)
        return self.table.columns.get(next(names, ""), Column("category"))

    def _own(self, at: int, rows: Any = slice(None)) -> CellColumn:
        """A text file's plain numbers become numbers, in a format that shows them as they were."""
        column, formats = self._column_at(at), self.sheet.formats
        cells = cell_column(self.sheet.cells[at].iloc[rows], "0.00%" * column.percent)
        if formats is not None:
            return replace(cells, formats=pd.Categorical(formats[at].iloc[rows]))
        if self._is_text and column.read_as == "number":
            return plain_numbers(cells.texts, column.decimal or self.sheet.decimal)
        return cells

    def _own_texts(self, at: int, decimal: str) -> pa.Array:
        cells = self._own(at, self.order)
        if not self._is_text:
            return shown_texts(cells, decimal)
        if decimal == self.sheet.decimal:
            return cells.texts
        marked = pc.replace_substring_regex(cells.texts, "[.,]", decimal)
        return pc.if_else(np.isnan(cells.numbers), cells.texts, marked)

    def _added(self, name: str) -> "pd.Series[Any]":
        return self.added[name].reindex(self.order + 1)

    def _headed(self, texts: pa.Array, heading: str) -> pa.Array:
        is_heading = np.arange(len(texts)) == self.header.stop - 1
        return (
            pc.if_else(is_heading, pa.scalar(heading, texts.type), texts) if self.header else texts
        )

    def _added_cells(self, name: str) -> CellColumn:
        cells = cell_column(self._added(name), self.codes.get(name, ""))
        if style := self.styles.get(name):
            cells = replace(cells, numbers=style.stored(cells.numbers))
        return replace(cells, texts=self._headed(cells.texts, name))

    def _added_texts(self, name: str, decimal: str, guarded: bool = False) -> pa.Array:
        column, guard = self._added(name), inert if guarded else str
        if style := self.styles.get(name):
            texts = as_texts(style.texts(column.to_numpy(float), decimal))
        else:
            codes, distinct = pd.factorize(column, use_na_sentinel=False)
            shown = shown_texts(cell_column(pd.Series(distinct, dtype=object)), decimal)
            texts = as_texts([guard(text) for text in shown.to_pylist()]).take(codes)
        return self._headed(texts, guard(name))


def own_sheet(model: Model, table: Table, predicted: pd.DataFrame | None = None) -> OwnSheet:
    """`predicted` holds the rows of `model.predict(table)` to write; by default, all of them."""
    sheet, headings = source_sheet(table), free_headings(model, table)
    is_whole = predicted is None or len(predicted) == len(table.frame)
    if predicted is None:
        predicted = model.predict(table)
    numbers = sheet.rows if is_whole else sheet.rows[table.frame.index.get_indexer(predicted.index)]
    added = predicted[list(headings)].set_axis(numbers)
    if (scale := model.target.column).scale and not model.target.classes:
        nearest = [scale.point(place) for place in predicted["prediction"].tolist()]
        added.insert(1, f"{headings['prediction']}, in words", nearest)
    if is_whole and len(aside := _set_aside(sheet)):
        added = pd.concat([added, pd.DataFrame({"note": SET_ASIDE}, aside)])
    figures = [figure for figure in headings if figure != "note"]
    if model.target.classes:
        styles = {headings[figure]: CHANCE for figure in figures[1:]}
        codes = dict.fromkeys(styles, CHANCE.code)
    else:
        widths = (predicted["high"] - predicted["low"]).to_numpy(float)
        style = Style.of(model.target.column, predicted["prediction"].to_numpy(float), widths)
        styles = {headings[figure]: style for figure in figures}
        codes = dict.fromkeys(styles, _own_code(model, table, sheet) or style.code)
    header = range(sheet.header.start - 1, sheet.header.stop - 1) if sheet.header else range(0)
    order = np.arange(len(sheet.cells))
    return OwnSheet(table, sheet, added.rename(columns=headings), styles, codes, order, header)


def _set_aside(sheet: Sheet) -> pd.Index:
    """Rows below the headings that hold something, and that the reader took for totals or remarks."""
    others = sheet.cells.loc[sheet.header.stop if sheet.header else 1 :].drop(
        sheet.rows, errors="ignore"
    )
    return others.index[(others != "").any(axis=1)]


def _own_code(model: Model, table: Table, sheet: Sheet) -> str:
    """The number format of the sheet's own target column, if it has one with a sign in it."""
    target = model.target
    name = match_columns(table, {target.name: target.column}).get(target.name)
    if sheet.formats is None or name is None or name not in sheet.positions:
        return ""
    code = str(sheet.formats[sheet.positions[name]].loc[sheet.rows].value_counts().idxmax())
    return code if target.column.currency and re.search("[0#]", code) else ""
