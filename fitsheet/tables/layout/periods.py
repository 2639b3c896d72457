"""Periods of time in a sheet: across its top, or of several lengths in one column."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa

from fitsheet.errors import UserError
from fitsheet.notes import Answer, Note, guess
from fitsheet.tables.cells import Cells
from fitsheet.tables.columns.date_spellings import MONTH_NUMBERS, date_spelling
from fitsheet.tables.columns.dates import first_year
from fitsheet.tables.columns.raw_column import role_of
from fitsheet.tables.grid import Grid
from fitsheet.tables.layout.names import header_names
from fitsheet.tables.layout.row_profile import RowProfile
from fitsheet.tables.table import Frequency
from fitsheet.words import listed, named, quoted
from mlcore.types import Ints

FEWEST_PERIODS = 4
YEAR = re.compile(r"(?:FY|CY)? ?((?:1[89]|20)\d\d)(?: ?[AEFP]| \[YR\d+\])?", re.I)
NUMBERED = re.compile(
    r"(?:FY ?\d\d )?(?:Q[1-4]|H[12]|FY ?|week |wk ?|month |year |period |day )[ '-]?(?:FY)?\d{0,4}",
    re.I,
)
PERIOD = "Period"
ADJECTIVES: dict[Frequency, str] = {"month": "Monthly", "quarter": "Quarterly", "year": "Yearly"}


def periods_across(profile: RowProfile, header: range) -> dict[int, str]:
    """By column, the periods that name most columns of numbers; nothing if they do not."""
    names = dict(zip(profile.grid.columns, header_names(profile, header), strict=True))
    periods = {at: name for at, name in names.items() if _is_period(name)}
    valued = {at for place, at in enumerate(names) if place in profile.valued}
    is_most = len(valued & periods.keys()) >= max(FEWEST_PERIODS, 0.6 * len(valued))
    return periods if is_most and len(set(periods.values())) == len(periods) else {}


def _is_period(name: str) -> bool:
    is_month = name.casefold().rstrip(".") in MONTH_NUMBERS
    is_year = YEAR.fullmatch(name) or first_year(name)
    return bool(is_month or is_year or NUMBERED.fullmatch(name) or role_of(name) == "date")


def turn_question(periods: dict[int, str]) -> Note:
    first, *_, last = periods.values()
    text = (
        f"The columns are periods, from {quoted(first)} to {quoted(last)}. To predict over time, "
        "turn the sheet so that each period is a row."
    )
    answers = (Answer("Leave as it is", "turn", False), Answer("Turn the sheet", "turn", True))
    return Note(text, "question", answers, kind="turn")


def turned(profile: RowProfile, header: range, body: Ints, periods: dict[int, str]) -> Grid:
    """A row for each period, or for each column but the first, and a column for each row."""
    grid = profile.grid
    names = dict(zip(grid.columns, header_names(profile, header), strict=True))
    across = periods or dict(list(names.items())[1:])
    moved = [grid.columns[at].take(body) for at in across]
    has_values = np.any([cells.filled() for cells in moved], axis=0)  # not a section's title
    if not has_values.any():
        raise UserError("There is nothing under the headings to turn into rows.")
    left = [cells.texts(body[has_values]) for at, cells in grid.columns.items() if at < min(across)]
    titles = _titles(left) if left else [""] * int(has_values.sum())
    years = [YEAR.fullmatch(name) for name in across.values()]
    firsts = [year[1] for year in years if year] if all(years) else list(across.values())
    corner = "Year" if all(years) else PERIOD if periods else next(iter(names.values()))
    text = pa.concat_arrays([*(cells.text for cells in moved), pa.array(titles, pa.string())])
    stored = np.concatenate([*(cells.numbers() for cells in moved), np.full(len(titles), np.nan)])
    whole = Cells(text, None if np.isnan(stored).all() else stored)
    columns = {0: Cells.of([corner, *firsts])}
    for at, row in enumerate(np.flatnonzero(has_values)):
        title = len(moved) * len(body) + at
        columns[at + 1] = whole.rearranged(np.r_[title, row + len(body) * np.arange(len(moved))])
    notes = [Note("The sheet was turned: its columns are now rows.", kind="turn")]
    if dropped := [
        name for at, name in names.items() if name and at > min(across) and at not in across
    ]:
        notes.append(Note(f"Left out {named(dropped)}, which stood among the periods."))
    return Grid(columns, replace(grid.reading, turned=True), (*grid.notes, *notes))


def _titles(left: list[list[str]]) -> list[str]:
    """The first column of words that tells the rows apart, or else all that vary, joined."""
    worded = sorted(left, key=lambda texts: role_of(texts[0]) != "text")
    if distinct := [texts for texts in worded if len(set(texts)) == len(texts)]:
        return distinct[0]
    varied = [texts for texts in left if len(set(texts)) > 1] or left[:1]
    return [" ".join(filter(None, words)) for words in zip(*varied, strict=True)]


def of_one_frequency(
    profile: RowProfile, body: Ints, given: Frequency | None
) -> tuple[Ints, list[Note]]:
    """Statistics offices stack years, quarters and months in one column. One of them is kept."""
    for cells in list(profile.grid.columns.values())[:3]:
        column = cells.take(body)
        shapes = Cells(column.sample(500).written()).shapes()[0]
        if len(set(map(_frequency, shapes)) - {None}) < 2:
            continue
        shapes, codes = Cells(column.written()).shapes()
        lengths = np.array([_frequency(shape) or "" for shape in shapes])[codes]
        present = [f for f in ADJECTIVES if (lengths == f).sum() > 1]
        periods = column.take(np.flatnonzero(lengths != "")).written()
        is_series = len(periods.unique()) > len(periods) / 2 or "quarter" in present
        if len(present) < 2 or (lengths == "").mean() > 0.1 or not is_series:
            continue
        taken = given if given in present else present[0]
        answers = [Answer(ADJECTIVES[f], "frequency", f) for f in dict.fromkeys([taken, *present])]
        text = (
            f"The sheet mixes {listed(ADJECTIVES[f].lower() for f in present)} figures. Only the "
            f"{ADJECTIVES[taken].lower()} ones were read."
        )
        return body[(lengths == "") | (lengths == taken)], [guess(text, answers, bool(given))]
    return body, []


def _frequency(shape: str) -> Frequency | None:
    if shape.strip() == "9999":
        return "year"
    spelled = date_spelling(shape)
    if not spelled or spelled.spans.keys() & {"day", "first", "week"}:
        return None
    return "quarter" if "quarter" in spelled.spans else "month"
