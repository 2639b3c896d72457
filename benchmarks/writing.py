"""Writing predictions as XLSX, beside the first release. Each runs in a process of its own."""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.reading import SHEET_ROWS, as_csv, as_xlsx, mixed_frame
from benchmarks.release import released
from benchmarks.timing import Row

# What a click on the download does, from a table that is already read. It prints processor seconds,
# with those of the process that reads a workbook's cells.
_JOB = """
import os, sys
from fitsheet import Spec, read_table, train
from fitsheet.export.predictions import percent_columns, to_xlsx, with_predictions
table = read_table(sys.argv[1])
model = train(table, Spec("price", ("units", "weight", "region"))).model

def frame():
    rows = with_predictions(model, table)
    return to_xlsx(rows, percent_columns(model, table, rows))

def own():
    from fitsheet.export.own_sheet import own_sheet
    return own_sheet(model, table).to_xlsx()

def seconds(job):
    start = sum(os.times()[:4])
    job()
    return sum(os.times()[:4]) - start

print(min(seconds(globals()[sys.argv[2]]) for _ in range(2)))
"""


def _seconds(folder: Path, file: Path, job: str) -> float:
    return float(subprocess.check_output([sys.executable, "-c", _JOB, file, job], cwd=folder))


def rows() -> Iterator[Row]:
    frame, today = mixed_frame(SHEET_ROWS), Path(__file__).parents[1]
    with released() as release, TemporaryDirectory() as folder:
        text, book = Path(folder, "rows.csv"), Path(folder, "rows.xlsx")
        text.write_bytes(as_csv(frame))
        book.write_bytes(as_xlsx(frame.astype({"sold": "datetime64[us]"})))
        before = _seconds(release, text, "frame")
        size = f"{SHEET_ROWS:,} rows of {frame.shape[1]} columns"
        for what, file, job in (
            ("`with_predictions` and `to_xlsx`", text, "frame"),
            ("their own sheet, from a CSV", text, "own"),
            ("their own sheet, from a workbook", book, "own"),
        ):
            yield f"Write {size} as XLSX: {what}", "Release 0.1", _seconds(today, file, job), before
