import io
import subprocess
import sys
import threading

import pytest
from sheet_writing import cells, ods, xlsx, zipped

from fitsheet.errors import UserError
from fitsheet.tables import read_table
from fitsheet.tables.cells import LONG_COLUMN
from fitsheet.tables.columns import raw_column
from fitsheet.tables.sources import workbook

# A host of 1 GB: past that, an allocation fails and the process dies without its last word.
UNDER_A_CAP = """
import pathlib, resource, sys
from fitsheet.errors import UserError
from fitsheet.tables import read_table
resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
for path in sorted(pathlib.Path(sys.argv[1]).iterdir()):
    try:
        print(path.name, len(read_table(path).frame), "rows")
    except UserError as error:
        print(path.name, error)
"""


def with_stray_cell(*sheets):
    return xlsx(*sheets, touch=lambda book: book.worksheets()[-1].write("XFD6000", "oops"))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
def test_hosted_limits_hold_under_a_memory_cap(tmp_path, monkeypatch):
    data = [["x", "y"], [1, 2]]
    files = {
        "bytes": (b"1,2\n" * 3_000_000, "limit of 10 MB"),
        "cells": (b"1,2\n" * 600_000, "1,000,000 cells"),
        "columns": (b"1," * 600 + b"\n" + b"2," * 600, "500 columns"),
        "commas": (b"," * 9_000_000 + b"1", "500 columns"),
        "ragged": (b"1,2\n" * 100_000 + b"1," * 10_000, "1,000,000 cells"),
        "stray": (with_stray_cell(data), "stray cell"),
        "repeats": (ods([(1_000_000, [(1_000, 1)])]), "1,000,000 cells"),
        "bomb": (zipped({"xl/workbook.xml": b" " * 210_000_000}), "unpacks to"),
        "spans": (b"<table><tr><td colspan=999999999>1", "500 columns"),
        "fits": (b"a,b\n" + b"1.5,text\n" * 499_000, "499000 rows"),
    }
    for name, (content, _) in files.items():
        (tmp_path / name).write_bytes(content)
    monkeypatch.setenv("FITSHEET_LIMITS", "hosted")
    monkeypatch.setenv("ARROW_DEFAULT_MEMORY_POOL", "system")  # its own reserves 1 GB unused
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")
    command = [sys.executable, "-c", UNDER_A_CAP, tmp_path]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    outcomes = dict(line.split(" ", 1) for line in lines)
    for name, (_, words) in files.items():
        assert words in outcomes[name]


def test_a_stray_cell_is_refused_on_a_desktop_too():
    with pytest.raises(UserError, match="50,000,000 cells"):
        read_table(with_stray_cell([["x"], [1]]))


def test_a_stray_cell_on_another_sheet_does_no_harm():
    assert cells(read_table(with_stray_cell([["x"], [1], [2]], [["y"]]))) == {"x": [1, 2]}


def test_a_child_that_does_not_cap_itself_is_stopped(tmp_path, monkeypatch):
    """This is all that holds on Windows and macOS."""
    script = tmp_path / "greedy.py"
    survived = tmp_path / "survived"
    script.write_text(
        f"held = [b'x' * 2**20 for _ in range(600)]\nopen({str(survived)!r}, 'w').close()"
    )
    monkeypatch.setattr(workbook.sheet_process, "__file__", str(script))
    workbook._run(subprocess.DEVNULL, subprocess.DEVNULL, memory=50 * 2**20, seconds=30)
    assert not survived.exists()


def test_long_columns_are_examined_side_by_side(monkeypatch):
    both, plain_numbers = threading.Barrier(2, timeout=10), raw_column.plain_numbers

    def together(column):
        both.wait()
        return plain_numbers(column)

    monkeypatch.setattr(raw_column, "plain_numbers", together)
    monkeypatch.setattr("pyarrow.cpu_count", lambda: 2)
    rows = "".join(f"{at}.5,{at % 7}\n" for at in range(LONG_COLUMN))
    assert len(read_table(io.BytesIO(f"a,b\n{rows}".encode())).frame) == LONG_COLUMN
