"""Rows under the header that are not data: repeated headers, footnotes and broken lines."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from fitsheet.notes import Answer, Note, guess
from fitsheet.tables.cells import is_run
from fitsheet.tables.columns.raw_column import role_of
from fitsheet.tables.grid import rows_named
from fitsheet.tables.layout.row_profile import RowProfile
from mlcore.types import Ints

NOTE_START = re.compile(
    r"[*©†#]|[-_=]{3}|\(?\d\)|\[\w\]|\(\d+ rows?|(sources?|notes?|footnotes?|quelle|fuente|stand"
    r"|generated|exported|printed|downloaded|copyright|last updated|end of)\b",
    re.I,
)
RULE = re.compile(r"[-_=+:| ]*[-_=]{3}[-_=+:| ]*|:?-+:?")
SEARCHED_ROWS = 200


@dataclass(frozen=True)
class NonData:
    positions: Ints
    reason: str  # completes "Left out row 9, …"
    is_sure: bool = True

    def note(self, profile: RowProfile, may_ask: bool = False) -> Note:
        cells = profile.shown(int(self.positions[0]), 3)
        text = f"Left out {rows_named(self.positions)}, {self.reason} ({cells})."
        answers = (Answer("Leave out", "keep_rows", False), Answer("Keep", "keep_rows", True))
        return guess(text, answers, self.is_sure or not may_ask)


def set_aside(profile: RowProfile, header: range, body: Ints) -> tuple[Ints, list[NonData]]:
    non_data = []
    for rule in (_repeated_headers, _second_table, _footnotes, _remarks, _overlong_rows):
        for found in rule(profile, header, body):
            if 0 < len(found.positions) < len(body):
                non_data.append(found)
                body = np.setdiff1d(body, found.positions, assume_unique=True)
    return body, non_data


def short_rows(profile: RowProfile, header: range, body: Ints) -> Iterator[Note]:
    lengths = profile.grid.lengths
    if len(lengths) and header:
        if profile.grid.reading.separator == " " and lengths[header[-1]] > lengths[body].max():
            text = "The header has more words than there are columns, so names may be misplaced."
            yield Note(f"{text} Check them, or save the file with tabs or commas.", "warning")
        last_used = max(
            at for at, cells in profile.grid.columns.items() if not cells.take(body).is_empty()
        )
        if len(short := body[(lengths <= last_used)[body]]):
            text = f"There are too few cells in {rows_named(short)}. The last ones count as blank."
            yield Note(text, "warning")


def _repeated_headers(profile: RowProfile, header: range, body: Ints) -> Iterator[NonData]:
    for position in header:
        repeats = body
        for cells in profile.grid.columns.values():
            if len(repeats) and (name := cells.text[position].as_py()):
                same = pc.equal(cells.take(repeats).text, name)
                repeats = repeats[same.to_numpy(zero_copy_only=False)]
        if any(cells.text[position].as_py() for cells in profile.grid.columns.values()) and (
            profile.valued or len(profile.grid.columns) > 1
        ):
            profile.load(repeats[:1].tolist())
            if len(repeats) and profile.row(int(repeats[0])) == profile.row(position):
                yield NonData(repeats, "where the header is repeated")


def _second_table(profile: RowProfile, header: range, body: Ints) -> Iterator[NonData]:
    if is_run(body):
        return
    after_gaps = np.flatnonzero(profile.filled[body[1:] - 1] == 0)[:30] + 1
    for start in after_gaps.tolist():
        for place in range(start, min(start + 3, len(body) - 1)):
            position = int(body[place])
            roles = [role_of(cell) for cell in profile.row(position) if cell]
            if set(roles) != {"text"}:
                break
            has_values = "number" in map(role_of, profile.row(int(body[place + 1])))
            over_values = profile.count_values(position)[1] > 0
            if len(roles) > 1 and has_values and over_values and not any(profile.recurs(position)):
                yield NonData(body[start:], "which look like another table", is_sure=False)
                return


def _footnotes(profile: RowProfile, header: range, body: Ints) -> Iterator[NonData]:
    start = len(body)
    for place in range(len(body) - 1, max(0, len(body) - SEARCHED_ROWS), -1):
        position = int(body[place])
        cells = [cell for cell in profile.row(position) if cell]
        if not cells:
            continue
        fitting, words = profile.count_values(position)
        announced = bool(NOTE_START.match(cells[0])) and role_of(cells[0]) == "text"
        is_caption = cells[0].endswith(":") and len(cells) <= 2
        sparse = len(cells) <= max(1, min(2, profile.width - 1), profile.width // 4)
        if not sparse and not fitting and profile.valued:  # prose that the separator cut up
            start = place if announced and (":" in cells[0] or not cells[0][0].isalpha()) else start
            continue
        if profile.width > 1 and any(profile.recurs(position)) and not announced:
            break  # its labels are those of other rows
        if (fitting or not sparse) and not (is_caption and (announced or profile.width > 2)):
            break
        prose = ": " in cells[0] or len(cells[0].split()) > 5
        after_gap = profile.filled[position - 1] == 0
        if profile.width == 1:
            is_note = bool(words) and (announced or prose or after_gap)
        else:
            is_note = announced or is_caption or (len(cells) == 1 and bool(prose or words))
            is_note = is_note or (after_gap and bool(profile.valued or len(cells) == 1))
        if is_note:
            start = place
    yield NonData(body[start:], "as notes below the table")


def _remarks(profile: RowProfile, header: range, body: Ints) -> Iterator[NonData]:
    """Ruled lines under the header, and comments or section titles among the rows."""
    lone = body[(profile.filled == 1)[body]][:SEARCHED_ROWS].tolist() if profile.width > 1 else []
    profile.load(lone)
    found = {
        position
        for position in lone
        if role_of(first := profile.row(position)[0]) == "text"
        and (first.startswith("#") or 0 in profile.valued)
    }
    for position in body[:1].tolist():
        cells = [cell for cell in profile.row(position) if cell]
        is_dashes = set(cells) == {"-"} and profile.grid.reading.separator != "|"  # a row of blanks
        if all(map(RULE.fullmatch, cells)) and not is_dashes:
            found.add(position)
    yield NonData(np.array(sorted(found), int), "as remarks among the data")


def _overlong_rows(profile: RowProfile, header: range, body: Ints) -> Iterator[NonData]:
    """A separator inside a cell moves every later cell into the wrong column."""
    lengths = profile.grid.lengths
    if len(lengths) and lengths.min() < lengths.max():
        width = max(int(np.median(lengths[body])), *lengths[header], 0)
        spills = np.zeros(len(lengths), bool)
        for position, cells in profile.grid.columns.items():
            if position >= width:
                spills |= cells.filled()
        reason = "where there are more cells than columns, so some may be in the wrong place"
        yield NonData(body[spills[body]], reason, is_sure=False)
