"""CSV, TSV and other text to a Grid."""

import csv
import re
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv

from fitsheet.errors import UserError
from fitsheet.notes import Note
from fitsheet.tables.cells import Cells, each_column
from fitsheet.tables.columns.spellings import spelling
from fitsheet.tables.grid import Grid, check_cells
from fitsheet.tables.options import SEPARATORS
from fitsheet.tables.sources.separators import find_separator, is_well_quoted, mend_quotes, records
from fitsheet.tables.sources.spaced import spaces_to_tabs
from fitsheet.tables.table import Reading
from mlcore.types import Ints

SAMPLE_BYTES = 2**16
CACHED_BYTES, BLOCK_BYTES = 2**18, 2**21
NO_SEPARATOR = "\x1f"  # stands in for one in a file of one column
DECLARATION = re.compile(rb'"?sep=(.)"?[,;\t]*\n', re.I)
FENCES = re.compile(rb"\s*```\w*\n(.*\n)```\s*", re.S)  # around a table copied from a chat
SENTENCE = re.compile(r"(?:[^\W\d][\w'’]*,? ){4}[^\W\d]")


def delimited_grid(
    content: bytes, separator: str | None, encoding: str, verbatim: bool = False
) -> Grid:
    """`content` is UTF-8, and `encoding` is what the file had. `verbatim` keeps cells of spaces."""
    content = content.rstrip(b"\0\x1a")  # padding, and the end-of-file mark of DOS
    if b"\r" in content:
        ending = re.search(rb"\r{1,2}\n", content[:SAMPLE_BYTES])  # Python on Windows doubles \r
        content = content.replace(ending[0], b"\n") if ending else content
        if b"\r" in content:
            content = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if fenced := FENCES.fullmatch(content):
        content = fenced[1]
    try:
        return _grid(content, separator, encoding, Cells.verbatim if verbatim else Cells.of)
    except (csv.Error, pa.ArrowInvalid):
        raise UserError(
            "The text could not be split into rows and columns: a line or a cell is far too long. "
            "Check the separator, or open the file in Excel and save it as .xlsx."
        ) from None


def with_lines_split(grid: Grid) -> Grid:
    """A CSV that Excel opened with the wrong separator, and saved, has whole lines in column A."""
    if len(grid.columns) != 1:
        return grid
    (cells,) = grid.columns.values()
    lines = cells.texts(np.flatnonzero(cells.filled())[:100])
    if len(lines) < 2 or spelling(lines[0]).role != "text" or max(map(len, lines)) > SAMPLE_BYTES:
        return grid
    for separator in "\t;,":
        widths = {len(records(" ".join(line.splitlines()), separator)[0]) for line in lines}
        if len(widths) == 1 and widths != {1} and separator + " " not in lines[0]:
            content = "\n".join(cells.written().to_pylist()).encode()
            inner = delimited_grid(content, separator, "utf-8")
            word = SEPARATORS[separator].lower()
            note = Note(f"Each row was one long cell, and was split at every {word}.")
            return replace(inner, reading=grid.reading, notes=(*grid.notes, note, *inner.notes))
    return grid


def _grid(
    content: bytes, separator: str | None, encoding: str, to_cells: Callable[[Any], Cells]
) -> Grid:
    notes: list[Note] = []
    if declared := DECLARATION.match(content):  # Excel hides this line, so it has no row number
        content = content[declared.end() :]
        if separator is None and declared[1].decode() in SEPARATORS:
            separator = declared[1].decode()
    sample = _sample(content)
    if not sample.strip():
        raise UserError("The file starts with nothing but empty lines. Remove them.")
    check_cells(1, max(map(sample.rpartition("\n")[2].count, ",;\t|")) + 1)
    if separator is None:
        separator, notes = find_separator(sample, len(content) <= SAMPLE_BYTES)
        _refuse_prose(sample, separator)
    mark = {"": NO_SEPARATOR, " ": "\t"}.get(separator, separator)
    if separator == " ":
        is_ink = np.frombuffer(b" " + content, np.uint8) > ord(" ")
        words, lines = int(np.count_nonzero(is_ink[1:] > is_ink[:-1])), _count_lines(content) + 1
        check_cells(lines, words // lines)
        content = spaces_to_tabs(content.decode()).encode()
    is_valid = is_well_quoted(_sample(content), mark)
    content = _trimmed(content if is_valid else _requoted(content, mark), mark)
    head = [row for row in records(_sample(content), mark) if row]
    width = Counter(map(len, reversed(head))).most_common(1)[0][0] if head else 1
    if _lacks_corner(head, width):
        content = re.sub(rb"^\n*", lambda blank: blank[0] + mark.encode(), content, count=1)
        text = "The header is one name short, so the first column was taken to be row names."
        notes.append(Note(text, "warning"))
    lines = _count_lines(content)
    check_cells(lines, width)
    columns, lengths = _split(content, mark, width, to_cells)
    if len(lengths) < lines:
        mended, remarks = mend_quotes(content, mark, width)
        notes += remarks
        if len(mended) < len(content):
            columns, lengths = _split(mended, mark, width, to_cells)
    used = {at: cells for at, cells in enumerate(columns) if len(cells.content())}
    return Grid(
        used, Reading(separator=separator, encoding=encoding), tuple(notes), lengths=lengths
    )


def _count_lines(content: bytes) -> int:
    codes, starts = np.frombuffer(content, np.uint8), range(0, len(content), CACHED_BYTES)
    return sum(int(np.count_nonzero(codes[at : at + CACHED_BYTES] == ord("\n"))) for at in starts)


def _refuse_prose(sample: str, separator: str) -> None:
    """Sentences that no separator cuts into rows of one width, such as a letter's."""
    lines = [line for line in sample.split("\n") if line.strip()]
    if separator not in ("", " ", ",") or len(lines) < 2:
        return
    rows = [row for row in records(sample, separator or NO_SEPARATOR) if row]
    if separator == "," and Counter(map(len, rows)).most_common(1)[0][1] > 0.8 * len(rows):
        return
    written = [
        line for line in lines if SENTENCE.search(line) and not re.search(r',\S|  \d|^["#]', line)
    ]
    is_mostly_sentences = sum(map(len, written)) > 0.7 * sum(map(len, lines))
    if is_mostly_sentences and len(set(lines)) > 0.9 * len(lines):
        raise UserError(
            "This file holds sentences, and no table. Choose one with rows and columns."
        )


def _sample(content: bytes) -> str:
    end = content.find(b"\n", SAMPLE_BYTES)
    return content[: len(content) if end < 0 else end].decode()


def _trimmed(content: bytes, mark: str) -> bytes:
    """Ending in a line break, and without empty rows before that."""
    blank = b"\n" + mark.encode()
    if not content.endswith(b"\n"):
        content += b"\n"
    if not content[content.rfind(b"\n", 0, -1) :].strip(blank):
        content = content[: content.find(b"\n", len(content.rstrip(blank))) + 1]
    return content


def _requoted(content: bytes, mark: str) -> bytes:
    """With quotes as Excel writes them: no space before one, and no backslash."""
    separator, sample = mark.encode(), _sample(content)
    if f'{mark} "' in sample and f'{mark}"' not in sample:
        content = re.sub(re.escape(separator) + rb' +"(?!")', separator + b'"', content)
    if re.search(rf'\\"(?![{re.escape(mark)}\n"]|$)', sample):
        content = re.sub(rb'\\"(?![%b\n])' % re.escape(separator), b'""', content)
    return content


def _lacks_corner(head: list[list[str]], width: int) -> bool:
    """R writes row names without a name above them."""
    rows = head[1:]
    if width < 3 or len(rows) < 2 or len(head[0]) != width - 1:
        return False
    regular = all(len(row) == width and row[-1].strip() for row in rows)
    firsts = [row[0] for row in rows]
    counted = firsts == [str(number + 1) for number in range(len(rows))]
    named = len(set(firsts)) == len(rows) and all(re.search(r"[^\W\d]", name) for name in firsts)
    has_own_header = not any(re.search(r"\d", cell) for cell in rows[0][1:])
    return regular and (counted or named) and not has_own_header


def _parsed(content: bytes, mark: str, width: int, ragged: dict[int, str] | None) -> pa.Table:
    """The rows of the usual width. Others go into `ragged`, or without it are an error."""

    def set_by(row: pa.csv.InvalidRow) -> str:
        assert ragged is not None
        ragged[row.number - 1] = row.text
        return "skip"

    return pyarrow.csv.read_csv(
        pa.BufferReader(content),
        pyarrow.csv.ReadOptions(
            column_names=[str(position) for position in range(width)],
            use_threads=ragged is None,  # Arrow numbers rows only when it reads on one thread
            block_size=BLOCK_BYTES,
        ),
        pyarrow.csv.ParseOptions(
            delimiter=mark,
            newlines_in_values=b'"' in content,
            ignore_empty_lines=False,
            invalid_row_handler=None if ragged is None else set_by,
        ),
        pyarrow.csv.ConvertOptions(default_column_type=pa.string(), check_utf8=False),
    )


def _split(
    content: bytes, mark: str, width: int, to_cells: Callable[[Any], Cells]
) -> tuple[list[Cells], Ints]:
    """The columns, and the number of cells in each row."""
    ragged: dict[int, str] = {}
    table = None
    if len(content) > BLOCK_BYTES:
        with suppress(pa.ArrowInvalid):
            table = _parsed(content, mark, width, None)
    if table is None:
        table = _parsed(content, mark, width, ragged)
    lengths = np.full(table.num_rows + len(ragged), width, np.int32)
    if not ragged:
        return each_column(to_cells, table.columns, table.num_rows), lengths
    rows = [next(csv.reader([text], delimiter=mark), []) for text in ragged.values()]
    lengths[list(ragged)] = [len(row) for row in rows]
    check_cells(len(lengths), int(lengths.max()))
    is_ragged = np.zeros(len(lengths), bool)
    is_ragged[list(ragged)] = True
    order = np.argsort(np.argsort(is_ragged, kind="stable"))
    columns = []
    for at in range(lengths.max()):
        regular = table.column(at).chunks if at < width else [pa.repeat("", table.num_rows)]
        others = pa.array([row[at] if at < len(row) else "" for row in rows], pa.string())
        columns.append(to_cells(pa.concat_arrays([*regular, others]).take(order)))
    return columns, lengths
