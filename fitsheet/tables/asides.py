"""Rows under the header that are not data: repeated headers, footnotes and broken lines."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from fitsheet.notes import Answer, Level, Note
from fitsheet.tables.cells import Positions
from fitsheet.tables.grid import rows_named
from fitsheet.tables.outline import Outline
from fitsheet.tables.survey import role_of
from fitsheet.words import named

NOTE_START = re.compile(
    r"[*©†#]|[-_=]{3}|\(?\d\)|\[\w\]|\(\d+ rows?|(sources?|notes?|footnotes?|quelle|fuente|stand"
    r"|generated|exported|printed|downloaded|copyright|last updated|end of)\b",
    re.I,
)
RULE = re.compile(r"[-_=+:| ]*[-_=]{3}[-_=+:| ]*")
SEARCHED_ROWS = 200


@dataclass(frozen=True)
class Aside:
    positions: Positions
    reason: str  # completes "Left out row 9, …"
    level: Level = "info"

    def note(self, outline: Outline, may_ask: bool) -> Note:
        cells = named(filter(None, outline.row(int(self.positions[0]))), 3)
        text = f"Left out {rows_named(self.positions)}, {self.reason} ({cells})."
        if self.level != "question" or not may_ask:
            return Note(text, "info" if self.level == "question" else self.level)
        answers = (Answer("Leave out", "keep_rows", False), Answer("Keep", "keep_rows", True))
        return Note(f"{text} Is that right?", "question", answers)


def set_aside(outline: Outline, header: range, body: Positions) -> tuple[Positions, list[Aside]]:
    asides = []
    for rule in (_repeated_headers, _second_table, _footnotes, _remarks, _overlong_rows):
        for aside in rule(outline, header, body):
            if 0 < len(aside.positions) < len(body):
                asides.append(aside)
                body = np.setdiff1d(body, aside.positions, assume_unique=True)
    return body, asides


def short_rows(outline: Outline, header: range, body: Positions) -> Iterator[Note]:
    lengths = outline.grid.lengths
    if len(lengths) and header:
        if outline.grid.reading.separator == " " and lengths[header[-1]] > lengths[body].max():
            text = "The header has more words than there are columns, so names may be misplaced."
            yield Note(f"{text} Check them, or save the file with tabs or commas.", "warning")
        last_used = max(
            at for at, cells in outline.grid.columns.items() if cells.take(body).filled().any()
        )
        if len(short := body[lengths[body] <= last_used]):
            text = f"There are too few cells in {rows_named(short)}. The last ones count as blank."
            yield Note(text, "warning")


def _repeated_headers(outline: Outline, header: range, body: Positions) -> Iterator[Aside]:
    for position in header:
        repeats = body
        for cells in outline.grid.columns.values():
            if len(repeats) and (name := cells.text[position].as_py()):
                same = pc.equal(cells.take(repeats).text, name)
                repeats = repeats[same.to_numpy(zero_copy_only=False)]
        if any(cells.text[position].as_py() for cells in outline.grid.columns.values()) and (
            outline.valued or len(outline.grid.columns) > 1
        ):
            outline.load(repeats[:1].tolist())
            if len(repeats) and outline.row(int(repeats[0])) == outline.row(position):
                yield Aside(repeats, "where the header is repeated")


def _second_table(outline: Outline, header: range, body: Positions) -> Iterator[Aside]:
    after_gaps = np.flatnonzero(outline.filled[body[1:] - 1] == 0)[:30] + 1
    for start in after_gaps.tolist():
        for place in range(start, min(start + 3, len(body) - 1)):
            position = int(body[place])
            roles = [role_of(cell) for cell in outline.row(position) if cell]
            if set(roles) != {"text"}:
                break
            has_values = "number" in map(role_of, outline.row(int(body[place + 1])))
            over_values = outline.count_values(position)[1] > 0
            if len(roles) > 1 and has_values and over_values and not any(outline.recurs(position)):
                yield Aside(body[start:], "which look like another table", "question")
                return


def _footnotes(outline: Outline, header: range, body: Positions) -> Iterator[Aside]:
    start = len(body)
    for place in range(len(body) - 1, max(0, len(body) - SEARCHED_ROWS), -1):
        position = int(body[place])
        cells = [cell for cell in outline.row(position) if cell]
        if not cells:
            continue
        fitting, words = outline.count_values(position)
        announced = bool(NOTE_START.match(cells[0])) and role_of(cells[0]) == "text"
        is_caption = cells[0].endswith(":") and len(cells) <= 2
        sparse = len(cells) <= max(1, min(2, outline.width - 1), outline.width // 4)
        if not sparse and not fitting and outline.valued:  # prose that the separator cut up
            start = place if announced and (":" in cells[0] or not cells[0][0].isalpha()) else start
            continue
        if (fitting or not sparse) and not (is_caption and (announced or outline.width > 2)):
            break
        prose = ": " in cells[0] or len(cells[0].split()) > 5
        after_gap = outline.filled[position - 1] == 0
        if outline.width == 1:
            is_note = bool(words) and (announced or prose or after_gap)
        else:
            is_note = announced or is_caption or (len(cells) == 1 and bool(prose or words))
            is_note = is_note or (after_gap and bool(outline.valued or len(cells) == 1))
        if is_note:
            start = place
    yield Aside(body[start:], "as notes below the table")


def _remarks(outline: Outline, header: range, body: Positions) -> Iterator[Aside]:
    """Ruled lines under the header, and comments or section titles among the rows."""
    lone = body[outline.filled[body] == 1][:SEARCHED_ROWS].tolist() if outline.width > 1 else []
    outline.load(lone)
    found = {
        position
        for position in lone
        if role_of(first := outline.row(position)[0]) == "text"
        and (first.startswith("#") or 0 in outline.valued)
    }
    for position in body[:1].tolist():
        if all(RULE.fullmatch(cell) for cell in outline.row(position) if cell):
            found.add(position)
    yield Aside(np.array(sorted(found), int), "as remarks among the data")


def _overlong_rows(outline: Outline, header: range, body: Positions) -> Iterator[Aside]:
    """A separator inside a cell moves every later cell into the wrong column."""
    lengths = outline.grid.lengths
    if len(lengths) and lengths.min() < lengths.max():
        width = max(int(np.median(lengths[body])), *lengths[header], 0)
        spills = np.zeros(len(lengths), bool)
        for position, cells in outline.grid.columns.items():
            if position >= width:
                spills |= cells.filled()
        reason = "where there are more cells than columns, so some may be in the wrong place"
        yield Aside(body[spills[body]], reason, "question")
