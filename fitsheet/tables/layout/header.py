"""Finding the rows that name a table's columns."""

import re
from dataclasses import dataclass

import numpy as np

from fitsheet.notes import Answer, Note, guess
from fitsheet.tables.columns.raw_column import role_of
from fitsheet.tables.columns.spellings import spelling
from fitsheet.tables.columns.units import UNITS
from fitsheet.tables.grid import rows_named
from fitsheet.tables.layout.names import PROMPTS, is_import_ids, is_qualtrics
from fitsheet.tables.layout.row_profile import SEARCHED_ROWS, Row, RowProfile

MOST_GUESSED_ROWS = 3
YEAR = re.compile(r"(?:1[89]|20)\d\d")
UNIT_CELL = re.compile(r"[(\[].*[)\]]|[%$€£]|\w+/\w+")


@dataclass(frozen=True)
class Header:
    rows: range  # empty if there is none; the data starts at its stop
    notes: tuple[Note, ...] = ()


def find_header(profile: RowProfile) -> Header:
    searched = profile.used[:SEARCHED_ROWS].tolist()
    if survey := _survey_header(profile, searched):
        return survey
    wide = [at for at in searched if profile.is_wide(at)] or searched
    first_data = next((at for at in wide if _starts_data(profile, at)), None)
    if first_data is None:
        return _header_of_words(profile, searched, wide[0])
    above = [at for at in searched if at < first_data]
    headings = [at for at in above if profile.is_heading(at)]
    last = next(
        (at for at in reversed(headings) if not _is_wordy_data(profile, at, headings)), None
    )
    if last is None:
        last = next((at for at in above if profile.is_wide(at) and _has_words(profile, at)), None)
    complete = last is not None and _is_complete(profile.row(last))
    if not complete and _is_years(profile, first_data):
        if profile.count_values(first_data)[0] > 1:
            last = first_data
        elif last is None:  # "Country, 2020" or "Rent, 2000"
            return _doubtful(profile, first_data, is_header=True)
    if last is None:
        return _header_of_values(profile, first_data, above)
    if last == 2 and _is_complete(profile.row(0)) and all(map(profile.is_heading, (0, 1))):
        return _doubtful_depth(profile, range(3))  # names, units and codes
    if _ends_settings(profile, last, first_data):
        return _doubtful_settings(profile, first_data, above[0])
    if last + 1 in above and _is_units(profile.row(last + 1)):
        last += 1
    return _header_ending_at(profile, last)


def _survey_header(profile: RowProfile, searched: list[int]) -> Header | None:
    """Qualtrics has codes, then questions, then ids. SurveyMonkey has questions, then options."""
    if len(searched) < 3 or searched[:2] != [0, 1]:
        return None
    upper, lower = profile.row(0), profile.row(1)
    if is_import_ids(profile.row(2)):
        return Header(range(3))
    if is_qualtrics(upper, lower):
        return Header(range(2))
    rows = [profile.row(at) for at in profile.sampled if at > 1]
    pairs = list(zip(upper, lower, strict=True))
    is_keyed = bool(upper[0] and not lower[0] and rows) and all(row[0] for row in rows)
    names_options = any(low and not high for high, low in pairs) or bool(PROMPTS & set(lower))
    if is_keyed and names_options and len(set(upper)) > 2 and not profile.count_values(0)[0]:
        return Header(range(2), (Note("The names in rows 1–2 were joined."),))
    return None


def _is_wordy_data(profile: RowProfile, position: int, headings: list[int]) -> bool:
    """A row with words such as "pending" for its numbers, under a row that is a proper header."""
    if position == headings[0] or not _is_complete(profile.row(headings[0])):
        return False
    row = profile.row(position)
    words = [row[place] for place in profile.valued if row[place]]
    others = [profile.row(at) for at in headings if at != position]
    echoes = sum(any(row[at] and row[at] == other[at] for at in profile.valued) for other in others)
    alike = len(set(words)) == 1 < len(words) and not _is_units(words)
    is_alike_below_header = alike and all(row) and position - 1 == headings[0]
    return is_alike_below_header or echoes > 0 or any(profile.recurs(position))


def _has_words(profile: RowProfile, position: int) -> bool:
    fitting, words = profile.count_values(position)
    return words > 0 or (not fitting and not any(profile.recurs(position)))


def _starts_data(profile: RowProfile, position: int) -> bool:
    fitting, words = profile.count_values(position)
    if fitting <= words:
        return False
    # A setting such as "Points, 1869" above a narrow table is followed by the real header.
    if profile.width > 3 or (position > profile.used[0] and _follows_heading(profile, position)):
        return True
    following = profile.used[np.searchsorted(profile.used, position) + 1 :][:20].tolist()
    return not any(
        profile.filled[at - 1] == 0 and profile.is_heading(at) and at < profile.sampled[0]
        for at in following
    )


def _follows_heading(profile: RowProfile, position: int) -> bool:
    return profile.is_heading(position - 1) and not profile.row(position)[0].endswith(":")


def _is_complete(row: Row) -> bool:
    return all(row[1:]) and len(set(row)) == len(row)


def _is_units(row: Row) -> bool:
    cells = [cell for cell in row if spelling(cell).role not in ("empty", "dash")]
    units = [cell for cell in cells if cell.lower() in UNITS or UNIT_CELL.fullmatch(cell)]
    return len(units) > len(cells) / 2


def _is_years(profile: RowProfile, position: int) -> bool:
    row = profile.row(position)
    places = [place for place in profile.valued if role_of(row[place]) == "number"]
    if not places or not all(YEAR.fullmatch(row[place]) for place in places):
        return False
    below = [profile.row(at)[place] for at in profile.sampled if at > position for place in places]
    if len(places) == 1 and len(row) == 1:
        return False
    return sum(bool(YEAR.fullmatch(cell)) for cell in below) < len(below) / 2


def _header_of_words(profile: RowProfile, searched: list[int], first_wide: int) -> Header:
    """With no numbers to go by, the first full row is the header unless its words come again."""
    recurring = profile.recurs(first_wide)
    if len(recurring) > 1 and sum(recurring) > len(recurring) / 2:
        return _doubtful(profile, first_wide, is_header=False)
    return Header(range(first_wide, first_wide + 1))


def _header_of_values(profile: RowProfile, first: int, above: list[int]) -> Header:
    """The first full row has numbers: it is data, or names such as 400, 410, 420."""
    row = profile.row(first)
    if profile.count_values(first)[1] or (
        _is_series(profile, row)
        and not any(_is_series(profile, profile.row(at)) for at in profile.sampled if at != first)
    ):
        return _doubtful(profile, first, is_header=True)
    while above and above[-1] == first - 1 and profile.count_values(above[-1])[0]:
        first = above.pop()
    recurring = profile.recurs(first)
    if recurring and not any(recurring):
        return _doubtful(profile, first, is_header=False)
    text = f"Row {first + 1} holds values and not names, so columns are named by their letters."
    return Header(range(first, first), (Note(text),))


def _is_series(profile: RowProfile, row: Row) -> bool:
    numbers = [
        int(row[place]) for place in profile.valued if re.fullmatch(r"[0-9]{1,9}", row[place])
    ]
    steps = set(np.diff(numbers).tolist())
    least = 3 if numbers[:2] == [0, 1] else 4
    return len(numbers) == len(profile.valued) >= least and len(steps) == 1 and steps != {0}


def _doubtful(profile: RowProfile, position: int, is_header: bool) -> Header:
    answers = [Answer("Column names", "header_row", position + 1), Answer("Data", "header_row", 0)]
    answers = answers if is_header else answers[::-1]
    text = f"Row {position + 1} ({profile.shown(position)}) was read as {answers[0].label.lower()}."
    return Header(range(position, position + is_header), (guess(text, answers),))


def _names_from(profile: RowProfile, position: int) -> Answer:
    return Answer(f"Row {position + 1}: {profile.shown(position)}", "header_row", position + 1)


def _ends_settings(profile: RowProfile, last: int, first_data: int) -> bool:
    """Whether the likeliest header is one of a list of settings, such as "Next release, 22 March"."""
    run = range(last - MOST_GUESSED_ROWS, first_data)
    if profile.width != 2 or run.start < 0 or not profile.filled[run.start : run.stop].all():
        return False
    is_followed = last + 1 < first_data and not _is_units(profile.row(last + 1))
    return is_followed and all(role_of(profile.row(at)[0]) == "text" for at in run)


def _doubtful_settings(profile: RowProfile, first_data: int, top: int) -> Header:
    answers = (Answer("Letters", "header_row", 0), _names_from(profile, top))
    text = "No row above the data looks like column names, so columns are named by their letters."
    return Header(range(first_data, first_data), (guess(text, answers),))


def _doubtful_title(profile: RowProfile, taken: int, above: int) -> Header:
    """The rows above the header are as full as it is, so the first of them may be the header."""
    while above > 0 and profile.filled[above - 1] == profile.filled[taken]:
        above -= 1
    answers = (_names_from(profile, at) for at in (taken, above))
    text = f"The column names were taken from row {taken + 1}."
    return Header(range(taken, taken + 1), (guess(text, answers),))


def _header_ending_at(profile: RowProfile, last: int) -> Header:
    first = last
    while first > 0 and _belongs_above(profile, first - 1):
        first -= 1
        if last - first == MOST_GUESSED_ROWS:  # a list of settings, and not a header
            return _doubtful_title(profile, last, first)
    if first == last:
        if last > 0 and len(profile.row(last)) == 1 and profile.is_heading(last - 1):
            return _doubtful_title(profile, last, last - 1)
        return Header(range(last, last + 1))
    lower = profile.row(last)
    if not _is_complete(profile.row(first)):
        text = f"The names in {rows_named(list(range(first, last + 1)))} were joined."
        return Header(range(first, last + 1), (Note(text),))
    if not _is_units(lower) and len(profile.valued) == 1:
        return Header(range(first, first + 1))  # a first row of data with words for numbers
    return _doubtful_depth(profile, range(first, last + 1))


def _doubtful_depth(profile: RowProfile, rows: range) -> Header:
    answers = (
        Answer("Part of the column names", "header_rows", len(rows)),
        Answer("Data", "header_rows", len(rows) - 1),
    )
    cells = profile.shown(rows[-1])
    text = f"Row {rows.stop} ({cells}) was read as part of the column names."
    return Header(rows, (guess(text, answers),))


def _belongs_above(profile: RowProfile, position: int) -> bool:
    """Whether a row is the upper part of the header below it, and not a title."""
    upper, lower = profile.row(position), profile.row(position + 1)
    cells = [cell for cell in upper if cell]
    if not cells or cells[0].endswith(":") or cells[0].startswith("#"):
        return False
    if len(cells) > profile.filled[position + 1 :].max():  # a title with separators in it
        return False
    if len(cells) == 1 and upper[0] and len(upper) > 1:
        return not lower[0] and any(
            top == position < bottom for (top, _), (bottom, _) in profile.grid.merges
        )
    if len(upper) == 1:
        return _is_units(lower)
    if _is_complete(upper) and profile.is_heading(position):
        return True
    if any(role_of(cell) == "date" for cell in cells) and len(set(lower)) > len(lower) / 2 + 1:
        return False
    if profile.grid.reading.separator == " " and profile.is_heading(position):
        return True  # its words were placed over their columns
    fills_a_gap = any(high and not low for high, low in zip(upper, lower, strict=True))
    repeats = len(set(filter(None, lower))) < len(list(filter(None, lower)))
    is_merged = any(top == position for (top, _), _ in profile.grid.merges)
    return len(cells) > 1 and (fills_a_gap or repeats or is_merged or _is_units(lower))
