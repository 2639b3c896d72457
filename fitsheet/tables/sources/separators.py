"""Finding what separates the cells of a text file: RFC 4180 first, and guesses only after it."""

import csv
import io
import re
from collections import Counter

from fitsheet.notes import Answer, Note, guess
from fitsheet.tables.columns.raw_column import role_of
from fitsheet.tables.columns.spellings import spelling
from fitsheet.tables.grid import rows_named
from fitsheet.tables.sources.spaced import is_spaced
from fitsheet.words import quoted

MARKS = "\t;|,"  # commas are common inside cells, so a rarer mark wins a tie
JUDGED_ROWS = 30


def records(text: str, separator: str) -> list[list[str]]:
    return list(csv.reader(io.StringIO(text), delimiter=separator))


def is_well_quoted(text: str, separator: str) -> bool:
    """Whether quotes only ever enclose whole cells, as RFC 4180 asks. The end may be cut off."""
    if '"' not in text:
        return True
    mark = re.escape(separator)
    cell = rf'(?:"(?:[^"]++|"")*+(?:"|\Z)|[^"{mark}\n]*+)'
    return bool(re.fullmatch(rf"{cell}(?:[{mark}\n]{cell})*+", text))


def find_separator(sample: str, is_whole: bool) -> tuple[str, list[Note]]:
    """`sample` is the start of the file, in whole lines."""
    splits = {mark: _rows(sample, mark, is_whole) for mark in MARKS if mark in sample}
    valid = [mark for mark in splits if is_well_quoted(sample, mark)]
    regular = [mark for mark in valid if _regularity(splits[mark]) == 1]
    if len(regular) == 1:
        return regular[0], []
    if regular:
        return max(regular, key=lambda mark: _share_of_values(splits[mark], mark)), []
    lines = [line for line in sample.split("\n") if line.strip()]
    if _is_one_column_of_numbers(lines):
        if not all(line.count(",") == 1 and '"' not in line for line in lines[1:]):
            return "", []
        answers = (Answer("One number", "separator", ""), Answer("Two cells", "separator", ","))
        text = f"Each line, such as {quoted(lines[1])}, was read as one number."
        return "", [guess(text, answers)]
    present = [
        mark for mark, rows in splits.items() if sum(len(row) > 1 for row in rows) > len(rows) / 4
    ]
    present = [mark for mark in present if mark in valid] or present
    if present == [","] and "," not in lines[0] and not re.search(r",\S|\d", "".join(lines[1:])):
        return "", []  # one column of names such as Lee, Ann
    is_headed = any(_has_heading(splits[mark]) for mark in present)
    if not is_headed and set(present) <= {","} and is_spaced(lines, bool(present)):
        return " ", []

    def merit(mark: str) -> float:
        rows = splits[mark]
        return _regularity(rows) + _has_heading(rows) / 2 + _share_of_values(rows, mark)

    return max(present, key=merit, default=""), []


def _rows(sample: str, mark: str, is_whole: bool) -> list[list[str]]:
    rows = [row for row in records(sample, mark) if row]
    return rows if is_whole or len(rows) < 3 else rows[:-1]  # the last may end inside quotes


def _usual_width(rows: list[list[str]]) -> tuple[int, int]:
    """The commonest number of cells above one, and how many rows have it."""
    return (Counter(len(row) for row in rows if len(row) > 1).most_common(1) or [(0, 0)])[0]


def _regularity(rows: list[list[str]]) -> float:
    return _usual_width(rows)[1] / max(len(rows), 1)


def _has_heading(rows: list[list[str]]) -> bool:
    """Whether most rows are as wide as one that holds no digits in most of its cells."""
    width, alike = _usual_width(rows)
    first = next((row for row in rows if len(row) == width), [])
    return alike > len(rows) / 2 and sum(not re.search(r"\d", c) for c in first) > len(first) / 2


def _share_of_values(rows: list[list[str]], mark: str) -> float:
    """The share of cells that are not words glued together by a likelier separator."""
    rarer = MARKS[: MARKS.index(mark)]
    glue = re.compile(rf"[{re.escape(rarer)}]" if mark == "," else r"(?<!\d),\S|,[^\d\s]|\t")
    cells = [cell for row in rows[-JUDGED_ROWS:] for cell in row[:JUDGED_ROWS]]
    return 1 - sum(bool(glue.search(c)) and role_of(c) == "text" for c in cells) / len(cells)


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


def mend_quotes(content: bytes, separator: str, width: int) -> tuple[bytes, list[Note]]:
    """Drop each opening quote that is never closed, and would run on into other rows."""
    mark = re.escape(separator).encode()
    opened = re.compile(rb'(?<![^%b\n])"((?:[^"]++|"")*+)("(?= *(?:%b|\n|\Z)))?' % (mark, mark))
    pieces, mended, doubted = [], [], []
    start = copied = counted = row = 0
    while field := opened.search(content, start):
        start = field.end()
        if b"\n" not in field[1]:
            continue
        row += content.count(b"\n", counted, field.start())
        if field[2]:
            counted = field.end()
            # Two ditto marks pair up, and what lies between them is the rest of a row.
            if width > 2 and field[1].count(separator.encode()) == field[1].count(b"\n") * (
                width - 1
            ):
                doubted.append(row)
        else:
            pieces.append(content[copied : field.start()])
            mended.append(row)
            start = copied = counted = field.start() + 1
    notes = []
    if mended:
        text = f"A quotation mark is never closed in {rows_named(mended)}, and was ignored."
        notes.append(Note(text, "warning"))
    if doubted:
        text = f"Between two quotation marks in {rows_named(doubted)} lies what may be another row."
        notes.append(
            Note(f"{text} It was read as one cell; remove the marks if it is not.", "warning")
        )
    return b"".join([*pieces, content[copied:]]), notes
