"""XLSX, XLS, XLSB and ODS to a Grid, by way of a child process that is kept on a short lead."""

import io
import marshal
import subprocess
import sys
import tempfile
import threading
import time
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import psutil
import python_calamine

from fitsheet.errors import UserError
from fitsheet.limits import limits
from fitsheet.notes import Answer, Note
from fitsheet.tables.cells import Cells
from fitsheet.tables.grid import Grid, check_cells, check_columns
from fitsheet.tables.sources import sheet_process
from fitsheet.tables.sources.xlsx_parts import UNREADABLE, first_rows, may_have_merges
from fitsheet.tables.table import Reading
from fitsheet.words import named, quoted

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
    if not content.startswith(b"PK") and "EncryptedPackage".encode("utf-16-le") in content:
        raise UserError(FAULTS["password"])
    reply, *rest = _replies(content, sheet)
    fault = reply.get("fault")
    if fault == "size":
        check_cells(reply["rows"], reply["columns"])
    if fault == "sheet" and reply["sheets"]:
        raise UserError(f"There is no sheet {quoted(sheet)}. Choose from {named(reply['sheets'])}.")
    if fault:
        raise UserError(FAULTS.get(fault, DAMAGED))
    check_columns(len(reply["columns"]))
    columns = {position: _cells(*parts) for position, parts in reply["columns"].items()}
    notes = _sheet_notes(reply, {message.get("empty") for message in rest}) if sheet is None else []
    reading = Reading(tuple(reply["sheets"]), reply["sheet"])
    percents, remarks = first_rows(content, reply["sheet"])
    return Grid(columns, reading, (*notes, *remarks), tuple(reply["merges"]), percents)


def _cells(numbers: bytes | None, texts: list[str] | None) -> Cells:
    if texts is None:
        return Cells.of_numbers(np.frombuffer(numbers or b""))
    return Cells.of(texts, None if numbers is None else np.frombuffer(numbers))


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


def _replies(content: bytes, sheet: str | None) -> list[dict[str, Any]]:
    suffix, unpacked = _suffix_and_size(content)
    # Memory follows what the file holds, so a tiny file with a far cell is stopped early.
    memory = BASE_MEMORY + min(BYTES_PER_CELL * limits().cells, BASE_MEMORY + 16 * unpacked)
    library_folder = str(Path(python_calamine.__file__).parents[1])
    is_small = unpacked < 8 * MEGABYTE
    has_merges = is_small or may_have_merges(content)  # looking for them takes a second pass
    with tempfile.TemporaryDirectory() as folder:
        book, asked, answered = (Path(folder, name) for name in (f"book.{suffix}", "in", "out"))
        book.write_bytes(content)
        request = (library_folder, memory, str(book), sheet, limits().cells, is_small, has_merges)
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
                    time.sleep(0.003)
        finally:
            child.kill()
