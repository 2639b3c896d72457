"""Tables from DataFrames, and tables for writing out."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from fitsheet.errors import UserError
from fitsheet.tables.cells import Cells
from fitsheet.tables.columns.convert import typed_table
from fitsheet.tables.columns.surveys import as_survey
from fitsheet.tables.layout.names import unique_names
from fitsheet.tables.options import Options
from fitsheet.tables.sources.sheet_process import split_cells
from fitsheet.tables.table import Column, Table

NUMBER, CATEGORY, DATE = Column("number"), Column("category"), Column("date")
CLOCK = Column("number", unit="h:mm:ss")


def as_table(data: Table | pd.DataFrame) -> Table:
    """A DataFrame's numbers are neither copied nor examined; its text is typed as a file's is."""
    if isinstance(data, Table):
        return data
    if not isinstance(data, pd.DataFrame):
        raise UserError("Give the data as a table from read_table, or as a pandas DataFrame.")
    given = data.columns.tolist()
    names = unique_names([str(name) for name in given])
    frame = data if names == given else data.set_axis(names, axis=1)
    columns = dict.fromkeys(names, NUMBER)
    arrays: dict[str, Any] = {}
    texts = {}
    for name, dtype in zip(names, frame.dtypes.tolist(), strict=True):
        if isinstance(dtype, np.dtype) and dtype.kind in "fiu":
            continue
        if converted := _converted(frame[name]):
            arrays[name], columns[name] = converted
        else:
            texts[name] = cells_of(frame[name])
    if not arrays and not texts:
        return as_survey(Table(frame, columns))
    typed = typed_table(texts, frame.index, Options()) if texts else Table(frame, {})
    frame = frame.copy(deep=False)
    arrays |= {name: typed.frame[name].array for name in typed.columns}
    for name, values in arrays.items():
        frame[name] = values
    columns |= typed.columns
    if lists := texts.keys() - typed.columns.keys():  # options take the place of their list
        places = {name: at for at, name in enumerate(names)}
        kept = [name for name in columns if name not in lists]
        kept.sort(key=lambda name: places[columns[name].tick_of or name])
        frame, columns = frame[kept], {name: columns[name] for name in kept}
    return as_survey(replace(typed, frame=frame, columns=columns))


def as_written(table: Table) -> pd.DataFrame:
    """The frame, with its own text back in every cell that was read as blank."""
    frame = table.frame.copy(deep=False)
    for name in table.sources.keys() & table.columns.keys():
        source = table.sources[name]
        lost = np.flatnonzero(frame[name].isna().to_numpy() & source.cells.filled())
        if len(lost):
            values = frame[name].astype(object).to_numpy(copy=True)
            values[lost] = source.cells.texts(lost)
            frame[name] = pd.Series(values, index=frame.index, dtype=object)
    return frame


def _converted(series: pd.Series) -> tuple[Any, Column] | None:
    """A column whose dtype already tells its kind."""
    dtype = series.dtype
    if isinstance(dtype, pd.CategoricalDtype) or dtype.kind == "b":
        return _category(series.astype("category").array), CATEGORY
    if dtype.kind in "fiu":
        return series.to_numpy(np.float64, na_value=np.nan), NUMBER
    if dtype.kind == "m":
        return series.dt.total_seconds().to_numpy(np.float64) / 3600, CLOCK
    if isinstance(dtype, pd.PeriodDtype):
        return series.dt.to_timestamp().array, DATE
    if dtype.kind == "M":
        return pd.DatetimeIndex(series).tz_localize(None).array, DATE
    return None


def _category(values: Any) -> Any:
    """The same levels in the same order, as text, without the unused ones."""
    used = np.bincount(values.codes.astype(np.intp) + 1, minlength=len(values.categories) + 1)[1:]
    if used.all() and isinstance(values.categories.dtype, pd.StringDtype):
        return values
    levels = values.categories[used > 0]
    labels = [str(int(v)) if isinstance(v, float) and v.is_integer() else str(v) for v in levels]
    places, categories = pd.Index(labels, dtype="str").factorize()
    recoded = np.full(len(used) + 1, -1)
    recoded[np.flatnonzero(used)] = places
    return pd.Categorical.from_codes(recoded[values.codes], pd.Index(categories), validate=False)


def cells_of(series: pd.Series) -> Cells:
    if series.dtype.kind in "fiu":
        if series.dtype.kind != "f" and len(series) and np.abs(series).max() > 2**53:
            return Cells.of(pa.array(series))
        return Cells.of_numbers(series.to_numpy(np.float64))
    if isinstance(series.dtype, pd.StringDtype):
        return Cells.of(pa.array(series))
    try:
        codes, values = pd.factorize(series)
    except TypeError:  # lists and other cells that cannot be hashed
        codes, values = pd.factorize(series.map(str, na_action="ignore"))
    numbers, texts = split_cells([*values.tolist(), ""])
    stored = None if numbers is None else np.frombuffer(numbers)
    return Cells.of(texts or [], stored).rearranged(np.where(codes < 0, len(values), codes))
