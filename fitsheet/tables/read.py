"""`read_table`: get the bytes, tell what they are, and pass them to the reader for that."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import IO

import chardet

from fitsheet.errors import UserError
from fitsheet.limits import limits
from fitsheet.notes import Note
from fitsheet.tables.grid import Grid
from fitsheet.tables.layout.arrange import laid_out
from fitsheet.tables.options import ENCODINGS, Options
from fitsheet.tables.sources.delimited import delimited_grid, with_lines_split
from fitsheet.tables.sources.markup import MARKUP, markup_grid
from fitsheet.tables.sources.workbook import MEGABYTE, workbook_grid
from fitsheet.tables.table import DateOrder, DecimalMark, Kind, Table
from fitsheet.words import quoted

File = str | PathLike[str] | bytes | IO[bytes]

WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
OTHER_FILES = {
    rb"%PDF": "a PDF",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": "a picture",
    rb"\x1f\x8b|7z\xbc\xaf|Rar!\x1a": "a compressed archive",
    rb"\{\\rtf": "a text document",
    rb'\s*(?:\[\s*)?\{\s*"[^"\n]*"\s*:': "JSON",
    rb"PAR1\x15|SQLite format|\$FL2": "a database or statistics file",
}
REMEDY = "Open the table in Excel and save it as .xlsx or .csv."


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
    kinds: Mapping[str, Kind] | None = None,
    keep_rows: bool | None = None,
    dash_is_zero: bool | None = None,
    keep_bounds: bool | None = None,
    keep_flagged: bool | None = None,
    placeholder_is_blank: bool | None = None,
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
    )
    path = source if isinstance(source, str | PathLike) else getattr(source, "name", "")
    grid = _grid(_content(source), options)
    table = laid_out(grid if separator is not None else with_lines_split(grid), options)
    return replace(table, name=Path(str(path)).name if name is None else name)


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


def _grid(content: bytes, options: Options) -> Grid:
    if content.startswith(WORKBOOKS):
        return workbook_grid(content, options.sheet)
    for signature, what in OTHER_FILES.items():
        if re.match(signature, content[:1000]):
            raise UserError(f"This file is {what}, whatever its name says. {REMEDY}")
    content, encoding = _as_utf8(content, options.encoding)
    if not content or content.isspace():
        raise UserError("The file is empty. Choose one that holds a table.")
    is_guess = options.encoding is None and not encoding.startswith("utf")
    notes = list(_encoding_notes(content, encoding)) if is_guess else []
    if MARKUP.match(content):
        grid = markup_grid(content.decode(), options.sheet, encoding)
    elif options.sheet is not None:
        raise UserError(f"A text file has no sheets, so there is no sheet {quoted(options.sheet)}.")
    else:
        grid = delimited_grid(content, options.separator, encoding)
    return replace(grid, notes=(*notes, *grid.notes))


def _as_utf8(content: bytes, encoding: str | None) -> tuple[bytes, str]:
    if encoding is None:
        encoding = chardet.detect(
            content,
            include_encodings=["ascii", "utf-8-sig", *ENCODINGS],
            compat_names=False,
            max_bytes=MEGABYTE if content.isascii() else len(content),  # an accent may come late
        )["encoding"]
        if encoding is None:
            raise UserError(f"This file is neither text nor a spreadsheet. {REMEDY}")
        if encoding == "ascii":
            return content, "utf-8"
    try:
        text = content.decode(encoding).removeprefix("\ufeff")
    except UnicodeError:
        label = ENCODINGS.get(encoding, encoding)
        raise UserError(f"The text cannot be read as {label}. Choose another encoding.") from None
    return text.encode(errors="replace"), encoding.removesuffix("-sig")


def _encoding_notes(content: bytes, encoding: str) -> Iterator[Note]:
    if first := re.search(rb"[\x80-\xff]", content):
        near = content[max(0, first.start() - 20) : first.start() + 40].decode(errors="ignore")
        example = next(word for word in re.split(r'[ \t\r\n,;|"]', near) if not word.isascii())
        yield Note(
            f"The text was read as {ENCODINGS.get(encoding, encoding)}. If {quoted(example)} "
            "looks wrong, choose another encoding."
        )
