"""XLSX, XLS, XLSB and ODS to a Grid, by way of a child process that is kept on a short lead."""

import io
import marshal
import subprocess
import sys
import tempfile
import threading
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import psutil
import pyarrow as pa
import pyarrow.compute as pc
import python_calamine

from fitsheet.errors import UserError
from fitsheet.limits import limits
from fitsheet.notes import Answer, Note
from fitsheet.tables.cells import Cells
from fitsheet.tables.grid import Grid, check_cells
from fitsheet.tables.sources import sheet_process
from fitsheet.tables.sources.xlsx_parts import UNREADABLE, cell_formats, sheet_parts
from fitsheet.tables.table import Reading
from fitsheet.words import named, quoted

WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # how their files start
MEGABYTE = 2**20
BASE_MEMORY = 128 * MEGABYTE
BYTES_PER_CELL = 200  # in the child's memory, and also in a workbook's unpacked XML
MOST_PACKING = 400  # real sheets unpack to 5–100 times their size, and zip bombs to 1,000
SUFFIXES = {"content.xml": "ods", "xl/workbook.bin": "xlsb"}
DAMAGED = (
    "This file could not be opened as a spreadsheet: it is damaged, or it is another kind of "
    "document. Open it in Excel and save it again as .xlsx or .csv."
)
FAULTS = {
    "damaged": DAMAGED,
    "password": "This workbook is protected by a password. Save a copy without one, and use that.",
}
# Visitors take turns, so that their children's memory does not add up.
TURNS = threading.BoundedSemaphore(2)


def workbook_grid(content: bytes, sheet: str | None) -> Grid:
    suffix, unpacked = _suffix_and_size(content)
    with ThreadPoolExecutor(1) as pool:  # this process would only be waiting for the child
        looking = pool.submit(sheet_parts, content, sheet)
        reply, *rest = _replies(content, suffix, unpacked, sheet, as_stored=False)
    parts = looking.result()
    if parts.name != reply["sheet"]:
        parts = sheet_parts(content, reply["sheet"])
    columns = {position: _cells(pieces) for position, pieces in reply["columns"].items()}
    notes = _sheet_notes(reply, {message.get("empty") for message in rest}) if sheet is None else []
    reading = Reading(tuple(reply["sheets"]), reply["sheet"])
    merges = (*reply["merges"], *parts.merges)
    return Grid(columns, reading, (*notes, *parts.notes), merges, parts.shown, parts.summing)


def stored_cells(content: bytes, sheet: str) -> tuple[dict[int, list[Any]], dict[int, list[str]]]:
    """By column, each cell's value and its number format. Only XLSX tells its formats."""
    reply = _replies(content, *_suffix_and_size(content), sheet, as_stored=True)[0]
    values, formats = (
        {
            at: [c for piece in pieces for c in piece[part]]
            for at, pieces in reply["columns"].items()
        }
        for part in (0, 1)
    )
    for row, column, code in cell_formats(content, sheet):
        if row < len(formats.get(column, ())):
            formats[column][row] = code
    return values, formats


def _check(reply: dict[str, Any], sheet: str | None) -> None:
    fault = reply.get("fault")
    if fault == "size":
        check_cells(reply["rows"], reply["columns"])
    if fault == "sheet" and reply["sheets"]:
        raise UserError(f"There is no sheet {quoted(sheet)}. Choose from {named(reply['sheets'])}.")
    if fault:
        raise UserError(FAULTS.get(fault, DAMAGED))


def _cells(stretches: list[tuple[bytes | None, str]]) -> Cells:
    texts = pc.split_pattern(pa.array([text for _, text in stretches]), sheet_process.BETWEEN_CELLS)
    if not any(numbers for numbers, _ in stretches):
        return Cells.of(texts.flatten())
    parts = (
        np.frombuffer(numbers) if numbers else np.full(length, np.nan)
        for (numbers, _), length in zip(stretches, texts.value_lengths().to_pylist(), strict=True)
    )
    return Cells.of(texts.flatten(), np.concatenate(list(parts)))


def _sheet_notes(reply: dict[str, Any], empty: set[str | None]) -> list[Note]:
    notes = []
    taken = reply["sheet"]
    if others := [name for name in reply["shown"] if name != taken and name not in empty]:
        text = f"The sheet {quoted(taken)} was read, and not {named(others)}. Is it the right one?"
        notes.append(Note(text, "question", tuple(Answer(n, "sheet", n) for n in [taken, *others])))
    if hidden := [name for name in reply["sheets"] if name not in reply["shown"]]:
        notes.append(Note(f"Hidden sheets were not read: {named(hidden)}."))
    return notes


def _suffix_and_size(content: bytes) -> tuple[str, int]:
    """Calamine tells of a password only when the file's name gives it the format."""
    if not content.startswith(b"PK"):
        if "EncryptedPackage".encode("utf-16-le") in content:
            raise UserError(FAULTS["password"])
        return "xls", 8 * len(content)  # XLS holds a cell in as few as 6 bytes
    try:
        members = zipfile.ZipFile(io.BytesIO(content)).infolist()
    except UNREADABLE:
        raise UserError(DAMAGED) from None
    size = sum(member.file_size for member in members)
    most = min(BYTES_PER_CELL * limits().cells, BASE_MEMORY + MOST_PACKING * len(content))
    if size > most:
        raise UserError(
            f"This workbook unpacks to {size // MEGABYTE:,} MB, and the limit for it is "
            f"{most // MEGABYTE:,} MB. Copy the table alone into a new workbook."
        )
    suffixes = (SUFFIXES[member.filename] for member in members if member.filename in SUFFIXES)
    return next(suffixes, "xlsx"), size


def _replies(
    content: bytes, suffix: str, unpacked: int, sheet: str | None, as_stored: bool
) -> list[dict[str, Any]]:
    # Memory follows what the file holds, so a tiny file with a far cell is stopped early.
    memory = BASE_MEMORY + min(BYTES_PER_CELL * limits().cells, BASE_MEMORY + 16 * unpacked)
    library_folder = str(Path(python_calamine.__file__).parents[1])
    is_small = unpacked < 8 * MEGABYTE
    with tempfile.TemporaryDirectory() as folder:
        book, asked, answered = (Path(folder, name) for name in (f"book.{suffix}", "in", "out"))
        book.write_bytes(content)
        request = (library_folder, memory, str(book), sheet, limits().cells, is_small, as_stored)
        asked.write_bytes(marshal.dumps(request))
        with TURNS, asked.open("rb") as stdin, answered.open("wb") as stdout:
            _run(stdin, stdout, memory, seconds=30 + unpacked / MEGABYTE)
        stream = io.BytesIO(answered.read_bytes())
    replies = []
    with suppress(EOFError, ValueError):  # a child that was stopped leaves a broken last reply
        while True:
            replies.append(marshal.loads(marshal.load(stream)))
    if not replies:
        raise RuntimeError("The process that opens workbooks did not start.")
    if not replies[1:]:
        raise UserError(
            f"This sheet is too large to open: the limit is {limits().cells:,} cells, and empty "
            "ones count. A stray cell far from the table is the usual cause; Ctrl+End in Excel "
            "finds it. Copy the table alone into a new workbook."
        )
    _check(replies[1], sheet)
    return replies[1:]


def _run(asked: Any, answered: Any, memory: int, seconds: float) -> None:
    """Only Linux enforces the child's own cap, so its memory is watched from here as well."""
    # In a virtual environment on Windows, sys.executable is only a launcher.
    python = getattr(sys, "_base_executable", sys.executable)
    command = [python, "-I", "-S", sheet_process.__file__]
    deadline = time.monotonic() + seconds
    with subprocess.Popen(
        command, stdin=asked, stdout=answered, stderr=subprocess.DEVNULL
    ) as child:
        try:
            with suppress(psutil.Error):
                watched = psutil.Process(child.pid)
                while child.poll() is None and time.monotonic() < deadline:
                    if watched.memory_info().rss > memory:
                        break
                    time.sleep(0.005)
        finally:
            child.kill()
