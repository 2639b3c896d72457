"""A table that came with no file, such as a DataFrame, as bytes that give it back exactly.

After the signature comes a line of JSON, and then each column as 8 little-endian bytes a row.
"""

from typing import Any

import numpy as np
import pandas as pd
from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from fitsheet.errors import UserError
from fitsheet.limits import limits
from fitsheet.tables import Column, Table

SIGNATURE = b"\0Fitsheet table 1\n"
_STORED = {"number": "<f8", "date": "<M8[us]", "category": "<i8"}


class _Heading(BaseModel):
    rows: list[int] | list[str] | list[float]
    columns: dict[str, Column]
    levels: dict[str, list[str]]


def pack(table: Table) -> bytes:
    levels, cells = {}, []
    for name, column in table.columns.items():
        series: Any = table.frame[name]
        if column.kind == "category":
            levels[name], series = list(map(str, series.cat.categories)), series.cat.codes
        cells.append(series.to_numpy().astype(_STORED[column.kind]).tobytes())
    index = table.frame.index
    rows = index.tolist()
    if index.dtype.kind not in "iuf":  # as the plan's own labels are written
        rows = list(map(str, to_jsonable_python(rows, fallback=str)))
    heading = _Heading(rows=rows, columns=dict(table.columns), levels=levels)
    return b"".join(
        [SIGNATURE, heading.model_dump_json(exclude_defaults=True).encode(), b"\n", *cells]
    )


def unpack(content: bytes, name: str) -> Table:
    line, _, cells = content.removeprefix(SIGNATURE).partition(b"\n")
    try:
        heading = _Heading.model_validate_json(line)
        grid = np.frombuffer(cells, "<i8").reshape(len(heading.columns), len(heading.rows))
        if not 0 < grid.size <= limits().cells or len(grid) > limits().columns:
            raise UserError("The saved table is empty, or larger than the limit here.")
        arrays: dict[str, Any] = {}
        for (title, column), stored in zip(heading.columns.items(), grid, strict=True):
            arrays[title] = stored.view(_STORED[column.kind])
            if column.kind == "category":
                arrays[title] = pd.Categorical.from_codes(stored, pd.Index(heading.levels[title]))
    except UserError:
        raise
    except (KeyError, ValueError):
        raise UserError("The saved table is damaged. Open another copy of it.") from None
    return Table(pd.DataFrame(arrays, pd.Index(heading.rows)), heading.columns, name=name)
