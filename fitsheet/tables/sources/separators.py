"""Finding what separates the cells of a text file, and mending quotes that would swallow rows."""

import csv
import io
import re
from collections import Counter
from itertools import groupby, pairwise

import clevercsv
import numpy as np

from fitsheet.notes import Answer, Note
from fitsheet.tables.columns.infer_kind import role_of
from fitsheet.tables.columns.spellings import spelling
from fitsheet.words import quoted

SPACED_CELL = re.compile(r'"[^"]*"|\S+')
SNIFFED_CHARACTERS = 6_000


def records(text: str, separator: str) -> list[list[str]]:
    return list(csv.reader(io.StringIO(text), delimiter=separator))


def find_separator(sample: str) -> tuple[str, list[Note]]:
    lines = [line for line in sample.split("\n") if line.strip()]
    # Commas are common inside cells. A rarer mark that every line has equally often is the one.
    for separator in "\t;|":
        rows = records(sample, separator) if separator in lines[0] else []
        if len(widths := {len(row) for row in rows if row}) == 1 and widths != {1}:
            return separator, []
    if _is_one_column_of_numbers(lines):
        if not all(line.count(",") == 1 and '"' not in line for line in lines[1:]):
            return "", []
        answers = (Answer("One number", "separator", ""), Answer("Two cells", "separator", ","))
        text = f"Each line, such as {quoted(lines[1])}, was read as one number. Is that right?"
        return "", [Note(text, "question", answers)]
    present = [mark for mark in ",;\t|" if sum(mark in line for line in lines) > len(lines) / 4]
    if present == [","] and "," not in lines[0] and not re.search(r",\S|\d", "".join(lines[1:])):
        return "", []  # one column of names such as Lee, Ann
    if _is_spaced(lines, present):
        return " ", []
    if len(present) < 2:
        return "".join(present), []
    # The end of the sample is past any titles.
    tail = sample[-max(SNIFFED_CHARACTERS, 3 * len(lines[-1])) :]
    tail = tail if tail == sample else tail.partition("\n")[2]
    dialect = clevercsv.Detector().detect(tail.replace("\0", ""), delimiters=present)
    return (dialect.delimiter if dialect and dialect.delimiter in present else None) or present[
        -1
    ], []


def _is_one_column_of_numbers(lines: list[str]) -> bool:
    """Lines such as 1,5 are single numbers where some line, such as the header, has no comma."""
    numbers = [line for line in lines[1:] if spelling(line).role in ("number", "mark", "dash")]
    if not numbers or len(numbers) < 0.9 * len(lines[1:]) or any("\t" in n for n in numbers):
        return False
    if "," in lines[0]:
        return spelling(lines[0]).role == "number" and any("," not in line for line in lines)
    return not any(mark in lines[0] for mark in ";\t|") and (
        any("," in line for line in numbers) or " " not in lines[0].strip()
    )


def _is_spaced(lines: list[str], present: list[str]) -> bool:
    if set(present) - {","} or (present and len({line.count(",") for line in lines}) == 1):
        return False
    rows = [SPACED_CELL.findall(line) for line in lines[-50:]]
    if present and any("," in c and role_of(c) != "number" and '"' not in c for c in rows[-1]):
        return False
    width, alike = Counter(map(len, rows)).most_common(1)[0]
    valued = sum(any(role_of(cell) == "number" for cell in row) for row in rows)
    whole_values = sum(role_of(line) in ("number", "date") for line in lines[-50:])
    if whole_values >= len(rows) - 1 and len(rows[0]) != width:
        return False
    if whole_values >= len(rows) - 1 and not all(c.isdigit() for c in rows[-1]) and width == 2:
        return False
    aligned = sum("  " in line.strip() for line in lines) > len(lines) / 2
    return width > 1 and valued >= len(rows) / 2 and (aligned or alike >= 0.8 * len(rows))


def spaces_to_tabs(text: str) -> str:
    """Cells are words, unless lines differ in their number of words and line up in columns."""
    lines = text.split("\n")
    rows = [SPACED_CELL.findall(line) for line in lines]
    width, _ = Counter(len(row) for row in rows if row).most_common(1)[0]
    rows = [
        row if len(row) == width else _regrouped(line, width) or row
        for line, row in zip(lines, rows, strict=True)
    ]
    blocks = groupby(range(len(lines)), key=lambda at: bool(rows[at]))
    block = max((list(run) for filled, run in blocks if filled), key=len)
    table = [at for at in block if "  " in lines[at].strip()]
    if len({len(rows[at]) for at in table}) > 1 and '"' not in text:
        inked = np.zeros(max(len(lines[at]) for at in table) + 1, bool)
        for at in table[:: len(table) // 1000 + 1]:
            inked[[place for place, letter in enumerate(lines[at]) if letter != " "]] = True
        # A column starts after two places that are blank in every line.
        starts = np.flatnonzero(inked[2:] & ~inked[1:-1] & ~inked[:-2]) + 2
        cuts = [0, *starts[starts > inked.argmax()].tolist(), None]
        if len(cuts) - 1 > max(1, width / 2):
            for at in range(table[0], table[-1] + 1):
                rows[at] = [lines[at][start:end].strip() for start, end in pairwise(cuts)]
    return "\n".join("\t".join(row) for row in rows)


def _regrouped(line: str, width: int) -> list[str] | None:
    """A line with spare words: "# x y", "time (s) speed (m/s)" or "New York   12"."""
    bare = re.sub(r"^\s*(?:#|\w+: )\s*", "", line).strip()
    for pattern in (r"\s+(?![\s(\[])", r"\s{2,}"):
        if len(cells := re.split(pattern, bare)) == width:
            return cells
    return None


def mend_quotes(content: bytes, separator: str, width: int) -> tuple[bytes, list[int]]:
    """Drop each opening quote that runs on into other rows. Also gives their rows' positions."""
    mark = re.escape(separator).encode()
    opened = re.compile(rb'(?<![^%b\n])"((?:[^"]++|"")*+)("(?= *(?:%b|\n|\Z)))?' % (mark, mark))
    pieces, rows = [], []
    start = copied = counted = row = 0
    while field := opened.search(content, start):
        start = field.end()
        if b"\n" not in field[1]:
            continue
        row += content.count(b"\n", counted, field.start())
        whole_rows = width > 1 and all(
            line.count(separator.encode()) == width - 1 for line in field[1].split(b"\n")[1:-1]
        )
        # Two inch marks or ditto marks pair up, and what lies between is the rest of a row.
        paired = whole_rows and field[1].count(separator.encode()) == field[1].count(b"\n") * (
            width - 1
        )
        if field[2] and not (paired and width > 2):
            counted = field.end()
        else:
            pieces.append(content[copied : field.start()])
            rows.append(row)
            start = copied = counted = field.start() + 1
    return b"".join([*pieces, content[copied:]]), rows
