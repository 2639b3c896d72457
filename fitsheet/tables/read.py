"""`read_table`: get the bytes, tell what they are, and pass them to the reader for that."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import IO

from fitsheet.errors import UserError
from fitsheet.limits import limits
from fitsheet.tables.grid import Grid
from fitsheet.tables.layout.arrange import laid_out
from fitsheet.tables.options import Options
from fitsheet.tables.sources.decoding import REMEDY, as_utf8
from fitsheet.tables.sources.delimited import delimited_grid, with_lines_split
from fitsheet.tables.sources.markup import MARKUP, markup_grid
from fitsheet.tables.sources.workbook import MEGABYTE, WORKBOOKS, workbook_grid
from fitsheet.tables.table import DateOrder, DecimalMark, Frequency, ReadAs, Reading, Table
from fitsheet.words import quoted

File = str | PathLike[str] | bytes | IO[bytes]

OTHER_FILES = {
    rb"%PDF": "a PDF",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": "a picture",
    rb"\x1f\x8b|7z\xbc\xaf|Rar!\x1a": "a compressed archive",
    rb"\{\\rtf": "a text document",
    rb'\s*(?:\[\s*)?\{\s*"[^"\n]*"\s*:': "JSON",
    rb"PAR1\x15|SQLite format|\$FL2": "a database or statistics file",
}


def read_table(
    source: File,
    *,
    name: str | None = None,
    sheet: str | None = None,
    header_row: int | None = None,
    header_rows: int | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    decimal: DecimalMark | Mapping[str, DecimalMark] | None = None,
    date_order: DateOrder | Mapping[str, DateOrder] | None = None,
    kinds: Mapping[str, ReadAs] | None = None,
    keep_rows: bool | None = None,
    dash_is_zero: bool | None = None,
    keep_bounds: bool | None = None,
    keep_flagged: bool | None = None,
    placeholder_is_blank: bool | None = None,
    orders: Mapping[str, Sequence[str]] | None = None,
    frequency: Frequency | None = None,
    turn: bool | None = None,
    fill_down: bool | None = None,
) -> Table:
    """Read a spreadsheet or a text table. Each keyword overrules a guess: see docs/files.md."""
    options = Options(
        sheet=sheet,
        header_row=header_row,
        header_rows=header_rows,
        separator=separator,
        encoding=encoding,
        decimal=decimal,
        date_order=date_order,
        kinds=kinds,
        keep_rows=keep_rows,
        dash_is_zero=dash_is_zero,
        keep_bounds=keep_bounds,
        keep_flagged=keep_flagged,
        placeholder_is_blank=placeholder_is_blank,
        orders=orders,
        frequency=frequency,
        turn=turn,
        fill_down=fill_down,
    )
    path = source if isinstance(source, str | PathLike) else getattr(source, "name", "")
    content = _content(source)
    if content.startswith(WORKBOOKS):
        grid = workbook_grid(content, sheet)
    else:
        grid = text_grid(content, Reading(sheet=sheet, separator=separator, encoding=encoding))
    table = laid_out(grid if separator is not None else with_lines_split(grid), options)
    return replace(table, name=Path(str(path)).name if name is None else name, content=content)


def _content(source: File) -> bytes:
    most = limits().file_megabytes * MEGABYTE
    if isinstance(source, str | PathLike):
        try:
            with open(source, "rb") as file:
                return _content(file)
        except OSError as error:
            problem = f"{quoted(Path(source).name)} could not be opened: {error.strerror}"
            raise UserError(f"{problem}. Check its name and folder.") from None
    content: object = source
    if not isinstance(source, bytes) and hasattr(source, "read"):
        if source.seekable():
            source.seek(0)  # an upload may have been read before
        content = source.read(most + 1)
    if not isinstance(content, bytes | bytearray | memoryview):
        raise UserError("Give a path, bytes, or a file opened in binary mode.")
    if len(content) > most:
        raise UserError(
            f"The file is larger than the limit of {limits().file_megabytes:,} MB. Remove rows or "
            "columns that you do not need."
        )
    return bytes(content)


def text_grid(content: bytes, given: Reading, verbatim: bool = False) -> Grid:
    for signature, what in OTHER_FILES.items():
        if re.match(signature, content[:1000]):
            raise UserError(f"This file is {what}, whatever its name says. {REMEDY}")
    content, encoding, notes = as_utf8(content, given.encoding)
    if not content or content.isspace():
        raise UserError("The file is empty. Choose one that holds a table.")
    if MARKUP.match(content):
        grid = markup_grid(content.decode(), given.sheet, encoding)
    elif given.sheet is not None:
        raise UserError(f"A text file has no sheets, so there is no sheet {quoted(given.sheet)}.")
    else:
        grid = delimited_grid(content, given.separator, encoding, verbatim)
    return replace(grid, notes=(*notes, *grid.notes))
