"""A table as an XLSX or a CSV file, in which the user's text stays text."""

import math
import re
from collections.abc import Collection
from dataclasses import replace
from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from fitsheet.data.values import to_days
from fitsheet.export.sheets import DATE_FORMAT, MOMENT_FORMAT
from fitsheet.export.xlsx_cells import CellColumn, xlsx_file
from fitsheet.tables import FIRST_SAFE_DAY
from mlcore.types import Mask

# Excel in much of Europe splits a CSV at semicolons, so a cell can start after one too.
_FORMULA_START = re.compile(r"(?:^|(?<=;))(?=[\s\"]*[=+\-@＝＋－＠])")
_SIGNED_NUMBER = re.compile(r"\s*[-+][\d.,]*(?:\d[eE][-+]?\d+)?%?\s*")


def to_csv(frame: pd.DataFrame) -> bytes:
    """UTF-8 with the mark that Excel needs. Text that would run as a formula gets an apostrophe."""
    guarded = frame.set_axis([inert(name) for name in frame.columns], axis=1)
    for position, dtype in enumerate(frame.dtypes):
        if dtype.kind not in "fiuM":
            guarded.isetitem(position, frame.iloc[:, position].map(inert).array)
    return guarded.to_csv(index=False, lineterminator="\r\n").encode("utf-8-sig")


def inert(cell: Any) -> Any:
    if not isinstance(cell, str) or _SIGNED_NUMBER.fullmatch(cell):
        return cell
    return _FORMULA_START.sub("'", cell)


def to_xlsx(frame: pd.DataFrame, percents: Collection[str] = ()) -> bytes:
    columns = []
    for name, series in frame.items():
        body = cell_column(series, "0.00%" * (name in percents))
        codes = np.r_[np.zeros(1, body.formats.codes.dtype), body.formats.codes]
        columns.append(
            CellColumn(
                np.r_[np.nan, body.numbers],
                pa.concat_arrays([as_texts([str(name)]), body.texts]),
                pd.Categorical.from_codes(codes, body.formats.categories),
                None if body.is_boolean is None else np.r_[False, body.is_boolean],
            )
        )
    return xlsx_file(columns, range(1))


def as_texts(texts: Any) -> pa.Array:
    found = pa.array(texts, pa.large_string(), from_pandas=True)
    return (found.combine_chunks() if isinstance(found, pa.ChunkedArray) else found).fill_null("")


def cell_column(series: "pd.Series[Any]", code: str = "") -> CellColumn:
    """Each cell as its own kind. `code` is the format of those numbers that are not dates."""
    count, dtype = len(series), series.dtype
    empty = CellColumn(
        np.full(count, np.nan),
        pa.repeat(pa.scalar("", pa.large_string()), count),
        pd.Categorical.from_codes(np.zeros(count, np.int8), pd.Index([code], dtype=object)),
    )
    if isinstance(dtype, pd.StringDtype):
        return replace(empty, texts=as_texts(series))
    if isinstance(dtype, pd.CategoricalDtype):
        levels = cell_column(pd.Series([*dtype.categories, None], dtype=object), code)
        return taken(levels, series.cat.codes.to_numpy(np.intp) % (len(dtype.categories) + 1))
    if isinstance(dtype, np.dtype) and dtype.kind in "fiu":
        numbers = series.to_numpy(float)
        if not (np.abs(numbers) >= (np.inf if dtype.kind == "f" else 1e15)).any():
            return replace(empty, numbers=numbers)
    if isinstance(dtype, np.dtype) and dtype.kind == "M":
        days = to_days(series.to_numpy())
        if not (days < FIRST_SAFE_DAY).any():
            formats = pd.Index([DATE_FORMAT, MOMENT_FORMAT])
            timed = pd.Categorical.from_codes((days % 1 > 0).astype(np.int8), formats)
            return replace(empty, numbers=days, formats=timed.remove_unused_categories())
    cells = series.to_numpy(object)
    kinds, stored = set(map(type, cells)), cells
    if not kinds <= {float, int, str} or not _fit_a_cell(cells[~_are_texts(cells)]):
        stored = np.array([cell if type(cell) is str else _stored(cell) for cell in cells], object)
    is_text = _are_texts(stored)
    numbers = np.where(is_text, np.nan, stored).astype(float)
    found = replace(empty, numbers=numbers, texts=as_texts(np.where(is_text, stored, "")))
    if kinds & {bool, np.bool_}:
        found = replace(found, is_boolean=np.array([isinstance(c, bool | np.bool_) for c in cells]))
    if any(issubclass(kind, datetime) for kind in kinds):
        dated = np.where(numbers % 1 > 0, MOMENT_FORMAT, DATE_FORMAT)
        is_date = [isinstance(cell, datetime) for cell in cells]
        found = replace(found, formats=pd.Categorical(np.where(is_date, dated, code)))
    return found


def _are_texts(cells: NDArray[np.object_]) -> Mask:
    return np.array([type(cell) is str for cell in cells], bool)


def _fit_a_cell(numbers: NDArray[np.object_]) -> bool:
    return bool((np.abs(numbers.astype(float)) < 1e15).all())


def _stored(cell: Any) -> float | str:
    """What a spreadsheet cannot hold as a number, it gets as text."""
    if type(cell) is float and math.isfinite(cell):
        return cell
    if cell is None or cell is pd.NA or cell != cell:
        return ""
    if isinstance(cell, datetime):
        days = float(to_days(np.array(cell.replace(tzinfo=None), "M8[us]")))
        return days if days >= FIRST_SAFE_DAY else str(cell).removesuffix(" 00:00:00")
    if isinstance(cell, np.number | np.bool_):
        return _stored(cell.item())
    return float(cell) if isinstance(cell, int) and abs(cell) < 1e15 else str(cell)


def taken(column: CellColumn, rows: Any) -> CellColumn:
    is_boolean = None if column.is_boolean is None else column.is_boolean[rows]
    return CellColumn(
        column.numbers[rows], column.texts.take(rows), column.formats[rows], is_boolean
    )
