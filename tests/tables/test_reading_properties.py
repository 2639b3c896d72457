import csv
import io
import random
from datetime import date

import numpy as np
import pandas as pd
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from sheet_writing import cells, chosen, questions, xlsx

from fitsheet.errors import UserError
from fitsheet.tables import Column, as_written, conform, read_like, read_table, source_sheet

LABELS = ["Zürich", "São Paulo", "None", "late, but fine", 'the "best"', "a;b", "North"]
DATE_STYLES = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%b-%Y", "%B %d, %Y"]
MARKS = [(".", ""), (".", ","), (".", "'"), (",", ""), (",", "."), (",", "\xa0")]
CELLS = {
    "number": st.integers(-(10**9), 10**9).map(lambda cents: cents / 100),
    "date": st.dates(date(1950, 1, 1), date(2040, 1, 1)),
    "label": st.sampled_from(LABELS),
}


@st.composite
def tables(draw):
    """The first row is full, and its dates fall on the 25th so that they show their order."""
    kinds = ["number", *draw(st.lists(st.sampled_from(list(CELLS)), min_size=1, max_size=4))]
    first = [draw(CELLS[kind]) for kind in kinds]
    first = [cell.replace(day=25) if isinstance(cell, date) else cell for cell in first]
    row = st.tuples(CELLS["number"], *(st.none() | CELLS[kind] for kind in kinds[1:]))
    names = [f"{kind} {letter}" for kind, letter in zip(kinds, "abcde", strict=False)]
    return names, [first, *draw(st.lists(row, min_size=2, max_size=12))]


@st.composite
def spellers(draw):
    decimal, group = draw(st.sampled_from(MARKS))
    money = draw(st.sampled_from(["{}", "${}", "{} €"]))
    negative = draw(st.sampled_from(["-{}", "−{}", "({})"]))
    dates = draw(st.sampled_from(DATE_STYLES))
    blank = draw(st.sampled_from(["", "N/A", "#N/A", "?"]))

    def spell(cell):
        if isinstance(cell, float):
            text = money.format(f"{abs(cell):,.2f}".translate({44: group, 46: decimal}))
            return negative.format(text) if cell < 0 else text
        return cell.strftime(dates) if isinstance(cell, date) else cell or blank

    return spell


@settings(
    max_examples=100,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
@given(
    tables(),
    spellers(),
    st.sampled_from([",", ";", "\t", "|", "xlsx"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from([[], [["Annual report"]], [["Report, final"], []]]),
    st.sampled_from([[], [[], ["Source: our books"]]]),
)
def test_any_style_reads_back(table, spell, separator, encoding, ending, quoting, title, footer):
    names, rows = table
    if separator == "xlsx":
        content = xlsx([*title, names, *rows, *footer])
    else:
        text = io.StringIO()
        writer = csv.writer(text, delimiter=separator, lineterminator=ending, quoting=quoting)
        writer.writerows([*title, names, *(map(spell, row) for row in rows), *footer])
        content = text.getvalue().encode(encoding)
    read = read_table(content, placeholder_is_blank=False)
    expected = [[str(cell) if isinstance(cell, date) else cell for cell in row] for row in rows]
    assert cells(read) == dict(zip(names, map(list, zip(*expected, strict=True)), strict=True))
    assert read.frame.index[0] == len(title) + 2


PIECES = [
    "1",
    "200",
    "1,200",
    "2019",
    "Ann",
    "red car",
    " ",
    ",",
    ", ",
    ";",
    "\t",
    "|",
    "\n",
    '"',
    "\\",
    "$",
]


@settings(max_examples=300, derandomize=True, database=None, deadline=None)
@given(
    st.data(),
    st.integers(2, 4),
    st.sampled_from(",;\t|"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_whatever_the_csv_module_writes_comes_back_cell_for_cell(data, width, separator, quoting):
    cell = st.lists(st.sampled_from(PIECES), max_size=5).map("".join)
    row = st.tuples(cell.map("7{}".format), *[cell] * (width - 1)).map(list)
    rows = [["name", "unit price", "n", "note"][:width], *data.draw(st.lists(row, min_size=1))]
    text = io.StringIO()
    csv.writer(text, delimiter=separator, quoting=quoting).writerows(rows)
    table = read_table(text.getvalue().encode(), header_row=1, keep_rows=True)
    assert source_sheet(table).cells.to_numpy().tolist() == rows
    assert len(table.frame) == len(rows) - 1


SCRAPS = [
    *(
        "2h 5m",
        "5'4",
        "7/10",
        "1-5",
        "9 PM",
        "99",
        "Agree",
        "Never",
        "Often",
        "a;b",
        "1,3",
        "2008/09",
    ),
    *("", " ", "0", "1", "-1", "2.5", "1,750", "1.750", "007", "1e999", "1e308", "nan", "-", "<1"),
    *("12%", "(3)", "$", "5 kg", "7 b", "3+", "-999", "9" * 30, "10:30", "1:2:3", "１２", "٣", "²"),
    *("03/04/21", "31/02/2021", "2021-04-03", "2021-04-03 25:61", "Jan 2020", "44289", "2020"),
    *("Total", "Average", "Source: x", "#", "date", "zip", "NA", "EU", "yes", "N", "é", "x", "kg"),
    *('"', '""', '"a\nb"', "\\", '\\"', ",", ";", "\t", "\r", "\x00", "\ufeff", "sep=;", "---"),
]
OPTIONS = {
    "header_row": [0, 1, 2, 5],
    "header_rows": [1, 2, 3],
    "separator": [",", ";", " ", ""],
    "encoding": ["utf-8", "cp1252", "utf-16"],
    "decimal": [".", ","],
    "date_order": ["dmy", "mdy", "ymd"],
    "keep_rows": [True],
    "turn": [True],
    "placeholder_is_blank": [True],
}


def scrambled_file(rng):
    pools = [rng.sample(SCRAPS, rng.randint(1, 4)) for _ in range(rng.randint(1, 5))]
    rows = [
        [rng.choice(pool if rng.random() < 0.85 else SCRAPS) for pool in pools]
        for _ in range(rng.randint(1, 10))
    ]
    rows = [row if rng.random() < 0.85 else row[: rng.randint(0, 2)] for row in rows]
    if rng.random() < 0.02:
        content = bytearray(xlsx(rows))
        content[rng.randrange(len(content))] ^= rng.choice([0, 255])
        return bytes(content)
    if rng.random() < 0.05:
        return ("<table><tr><td>" + "<tr><td>".join(map("<td rowspan=2>".join, rows))).encode()
    return "\n".join(map(rng.choice([",", ";", "\t", "  "]).join, rows)).encode()


def check_promises(table):
    frame = table.frame
    assert frame.size
    assert frame.columns.is_unique
    assert frame.index.is_monotonic_increasing
    assert as_written(table).shape == frame.shape
    assert (sheet := source_sheet(table)).rows.isin(sheet.cells.index).all()
    pd.testing.assert_frame_equal(read_like(table, table.columns).frame, frame)
    for name, column in table.columns.items():
        if column.kind == "number":
            assert frame[name].dtype == np.float64
            assert not np.isinf(frame[name]).any()
        elif column.kind == "category":
            assert set(frame[name].cat.categories) == set(frame[name].dropna())
        for kind in {"number", "date", "category"} - {column.kind}:
            assert len(conform(table, name, Column(kind))[0]) == len(frame)


def fuzz(seed):
    """Whether the file was read. Anything but a sound table or a UserError is raised."""
    rng = random.Random(seed)
    content = scrambled_file(rng)
    options = {name: rng.choice(values) for name, values in OPTIONS.items() if rng.random() < 0.08}
    try:
        table = read_table(content, **options)
        check_promises(table)
        for question in questions(table)[:1]:
            check_promises(read_table(content, **options | chosen(rng.choice(question.answers))))
    except UserError:
        return False
    return True


def test_scrambled_files_give_a_table_or_a_user_error():
    assert sum(map(fuzz, range(200))) > 100
