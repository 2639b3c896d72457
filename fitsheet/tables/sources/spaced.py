"""Text whose columns are set apart by spaces, as instruments and weather services write it."""

import re
from collections import Counter
from itertools import groupby, pairwise

import numpy as np

from fitsheet.tables.columns.raw_column import role_of

WORD = re.compile(r'"[^"]*"|\S+')
PHRASE = re.compile(r"\S+(?: \S+)*")
MOST_HEADING_LINES = 3
Span = tuple[int, int]


def is_spaced(lines: list[str], has_commas: bool) -> bool:
    if has_commas and len({line.count(",") for line in lines}) == 1:
        return False
    rows = [WORD.findall(line) for line in lines[-50:]]
    if has_commas and any("," in c and role_of(c) != "number" and '"' not in c for c in rows[-1]):
        return False
    width, alike = Counter(map(len, rows)).most_common(1)[0]
    numbers = [sum(role_of(cell) == "number" for cell in row) for row in rows]
    whole_values = sum(role_of(line) in ("number", "date") for line in lines[-50:])
    if whole_values >= len(rows) - 1 and len(rows[0]) != width:
        return False
    if whole_values >= len(rows) - 1 and not all(c.isdigit() for c in rows[-1]) and width == 2:
        return False
    aligned = sum("  " in line.strip() for line in lines) > len(lines) / 2
    is_mostly_words = sum(numbers) <= sum(map(len, rows)) / 2
    if is_mostly_words and not aligned and len(WORD.findall(lines[0])) < width:
        return False  # one column of cells such as 2019 Toyota Camry
    valued = np.count_nonzero(numbers) >= len(rows) / 2
    return width > 1 and bool(valued) and (aligned or alike >= 0.8 * len(rows))


def spaces_to_tabs(text: str) -> str:
    """Cells are words, unless lines differ in their number of words and line up in columns."""
    lines = text.split("\n")
    words = [WORD.findall(line) for line in lines]
    width, _ = Counter(len(row) for row in words if row).most_common(1)[0]
    rows = [
        row if len(row) == width else _regrouped(line, width) or row
        for line, row in zip(lines, words, strict=True)
    ]
    blocks = groupby(range(len(lines)), key=lambda at: bool(rows[at]))
    block = max((list(run) for filled, run in blocks if filled), key=len)
    first = next((at for at in block if _is_data(words[at], width)), None)
    body = [at for at in block if first is not None and at >= first and "  " in lines[at].strip()]
    if body and len({len(rows[at]) for at in body}) == 1 and (spans := _spans(lines, body, width)):
        _place_headings(lines, rows, body[0], spans)
    elif '"' not in text:
        _cut_at_gutters(lines, rows, [at for at in block if "  " in lines[at].strip()], width)
    return "\n".join("\t".join(row) for row in rows)


def _is_data(row: list[str], width: int) -> bool:
    return len(row) == width and sum(role_of(cell) != "text" for cell in row) > width / 2


def _spans(lines: list[str], body: list[int], width: int) -> list[Span]:
    """Where each column's cells lie on the line; nothing if the columns do not line up."""
    found = [[word.span() for word in WORD.finditer(lines[at])] for at in body[:200]]
    places = np.array([spans for spans in found if len(spans) == width])
    starts, ends = places[:, :, 0].min(axis=0), places[:, :, 1].max(axis=0)
    return list(zip(starts, ends, strict=True)) if (starts[1:] > ends[:-1]).all() else []


def _place_headings(lines: list[str], rows: list[list[str]], first: int, spans: list[Span]) -> None:
    """Each name goes to the column that it stands over. Lines higher up are titles, left whole."""
    if first and not lines[first - 1].strip():
        first -= 1
    top = first
    while top > max(0, first - MOST_HEADING_LINES):
        if (cells := _over_columns(lines[top - 1], spans)) is None:
            break
        top -= 1
        rows[top] = cells
    if top < first:
        rows[:top] = [[" ".join(line.split())] for line in lines[:top]]


def _over_columns(line: str, spans: list[Span]) -> list[str] | None:
    line = re.sub(r"^\s*#", lambda lead: " " * len(lead[0]), line)
    words, phrases = list(WORD.finditer(line)), list(PHRASE.finditer(line))
    covers = [sum(p.start() < end and start < p.end() for start, end in spans) for p in phrases]
    is_prose = len(words) != len(spans) and any(
        len(phrase[0].split()) > max(3, covered)
        for phrase, covered in zip(phrases, covers, strict=True)
    )
    if len(phrases) < 2 or is_prose:
        return None
    if len(words) == len(spans) and len(phrases) > len(spans) / 2:
        places = [_nearest(word.span(), spans) for word in words]
        if len(set(places)) > len(phrases) or len(words) == len(phrases):
            return [word[0] for word in words]
    cells: list[list[str]] = [[] for _ in spans]
    for phrase, covered in zip(phrases, covers, strict=True):
        for part in WORD.finditer(line, *phrase.span()) if covered > 1 else [phrase]:
            cells[_nearest(part.span(), spans)].append(part[0])
    return [" ".join(parts) for parts in cells]


def _nearest(span: Span, spans: list[Span]) -> int:
    """The column with the most overlap, which is negative across a gap."""
    return int(np.argmax([min(span[1], end) - max(span[0], start) for start, end in spans]))


def _cut_at_gutters(lines: list[str], rows: list[list[str]], table: list[int], width: int) -> None:
    if len({len(rows[at]) for at in table}) < 2:
        return
    inked = np.zeros(max(len(lines[at]) for at in table) + 1, bool)
    for at in table[:: len(table) // 1000 + 1]:
        inked[[place for place, letter in enumerate(lines[at]) if letter != " "]] = True
    # A column starts after two places that are blank in every line.
    starts = np.flatnonzero(inked[2:] & ~inked[1:-1] & ~inked[:-2]) + 2
    cuts = [0, *starts[starts > inked.argmax()].tolist(), None]
    if len(cuts) - 1 > max(1, width / 2):
        for at in range(table[0], table[-1] + 1):
            rows[at] = [lines[at][start:end].strip() for start, end in pairwise(cuts)]


def _regrouped(line: str, width: int) -> list[str] | None:
    """A line with spare words: "# x y", "time (s) speed (m/s)" or "New York   12"."""
    bare = re.sub(r"^\s*(?:#|\w+: )\s*", "", line).strip()
    for pattern in (r"\s+(?![\s(\[])", r"\s{2,}"):
        if len(cells := re.split(pattern, bare)) == width:
            return cells
    return None
