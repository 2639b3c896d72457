"""Reading large files, beside pandas and fastexcel."""

import io
from collections.abc import Callable, Iterator

import fastexcel
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import xlsxwriter

from benchmarks.timing import Row, timed
from fitsheet.tables import read_table

CSV_BYTES = 100_000_000
SHEET_ROWS = 100_000
WORKBOOK_PEERS: dict[str, Callable[[io.BytesIO], pd.DataFrame]] = {
    "pandas.read_excel (calamine)": lambda file: pd.read_excel(file, engine="calamine"),
    "fastexcel": lambda file: fastexcel.read_excel(file.getvalue()).load_sheet(0).to_pandas(),
}


def numeric_frame(length: int) -> pd.DataFrame:
    values = np.random.default_rng(0).normal(100, 40, (length, 12)).round(4)
    return pd.DataFrame(values).add_prefix("x")


def mixed_frame(length: int) -> pd.DataFrame:
    rng = np.random.default_rng(1)
    days = np.datetime64("2015-01-01") + np.arange(3_000)
    return pd.DataFrame(
        {
            "order": np.arange(length),
            "sold": rng.choice(days.astype(str), length),
            "region": rng.choice(["North", "South", "East", "West", "Far North"], length),
            "product": rng.choice([f"Item-{number}" for number in range(400)], length),
            "member": rng.choice(["yes", "no"], length),
            "units": rng.integers(1, 500, length),
            "price": rng.lognormal(3, 1, length).round(2),
            "discount": np.where(rng.random(length) < 0.1, np.nan, rng.random(length).round(3)),
            "weight": rng.normal(50, 10, length).round(4),
            "margin": rng.normal(0, 1, length).round(6),
        }
    )


def as_csv(frame: pd.DataFrame) -> bytes:
    buffer = io.BytesIO()
    options = pyarrow.csv.WriteOptions(quoting_style="none", quoting_header="none")
    pyarrow.csv.write_csv(pa.Table.from_pandas(frame), buffer, options)
    return buffer.getvalue()


def as_xlsx(frame: pd.DataFrame) -> bytes:
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"default_date_format": "yyyy-mm-dd"}) as book:
        sheet = book.add_worksheet()
        for position, name in enumerate(frame.columns):
            cells = [None if pd.isna(cell) else cell for cell in frame[name].tolist()]
            sheet.write_column(0, position, [name, *cells])
    return buffer.getvalue()


def race(content: bytes, peer: Callable[[io.BytesIO], pd.DataFrame]) -> tuple[float, float]:
    our_seconds, ours = timed(lambda: read_table(io.BytesIO(content)).frame, 4)
    peer_seconds, theirs = timed(lambda: peer(io.BytesIO(content)), 4)
    pd.testing.assert_frame_equal(
        ours.reset_index(drop=True), theirs.astype(ours.dtypes.to_dict()), rtol=1e-12
    )
    return our_seconds, peer_seconds


def rows() -> Iterator[Row]:
    for what, make in (("numbers", numeric_frame), ("numbers, labels and dates", mixed_frame)):
        length = CSV_BYTES * 10_000 // len(as_csv(make(10_000)))
        seconds = race(as_csv(make(length)), pd.read_csv)
        yield f"Read a 100 MB CSV of {what}", "pandas.read_csv", *seconds
    workbook = as_xlsx(mixed_frame(SHEET_ROWS).astype({"sold": "datetime64[us]"}))
    for peer, read in WORKBOOK_PEERS.items():
        yield f"Read a {SHEET_ROWS:,}-row XLSX", peer, *race(workbook, read)
