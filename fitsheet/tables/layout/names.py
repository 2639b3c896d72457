"""Column names: as the header writes them, and then made unique."""

from collections.abc import Sequence

from fitsheet.tables.columns.labels import tidy
from fitsheet.tables.columns.spellings import DASHES
from fitsheet.tables.grid import column_letters
from fitsheet.tables.layout.row_profile import Row, RowProfile

PROMPTS = {"Response", "Open-Ended Response"}  # SurveyMonkey's, under a question with no options


def is_import_ids(row: Row) -> bool:
    return sum(cell.startswith('{"ImportId"') for cell in row) > len(row) / 2


def is_qualtrics(codes: Row, questions: Row) -> bool:
    pairs = {("StartDate", "Start Date"), ("ResponseId", "Response ID"), ("EndDate", "End Date")}
    pairs |= {("V1", "ResponseID"), ("V2", "ResponseSet")}  # its older format
    return len(pairs & set(zip(codes, questions, strict=True))) > 1


def header_names(profile: RowProfile, rows: range) -> list[str]:
    """Each column's name as written. A group's name is carried over the blanks to its right."""
    if len(rows) > 1:
        codes, questions, last = (profile.row(at) for at in (rows[0], rows[1], rows[-1]))
        if is_import_ids(last) or is_qualtrics(codes, questions):
            return _qualtrics_names(
                codes, codes if questions is last and is_import_ids(last) else questions
            )
    parts: list[list[str]] = [[] for _ in profile.grid.columns]
    for position in rows:
        carried, above = "", [tuple(words) for words in parts]
        for place, cell in enumerate(profile.row(position)):
            has_lower = position != rows[-1] and profile.row(rows[-1])[place]
            carried = tidy(cell) or (
                carried if has_lower and above[place] == above[place - 1] else ""
            )
            is_filler = parts[place] and carried in DASHES | PROMPTS  # a dash in a row of units
            if carried and carried not in parts[place] and not is_filler:
                parts[place].append(carried)
    return [_joined(words) for words in parts]


def _joined(words: list[str]) -> str:
    """A question's options are named as Google Forms names them."""
    is_question = len(words) == 2 and (words[0].endswith(("?", ":", ")")) or len(words[0]) > 30)
    return (
        f"{words[0]} [{words[1]}]" if is_question and len(words[0].split()) > 3 else " ".join(words)
    )


def _qualtrics_names(codes: Row, questions: Row) -> list[str]:
    """The question alone, unless it is asked twice."""
    texts = [tidy(text).replace(" - Selected Choice", "") for text in questions]
    return [
        text if text and texts.count(text) == 1 else f"{code} {text}".strip()
        for code, text in zip(codes, texts, strict=True)
    ]


def unique_names(names: Sequence[str], positions: Sequence[int] = ()) -> list[str]:
    """Blank names become "Column C", and repeated ones "price (2)"."""
    taken = set(names)
    if len(taken) == len(names) and "" not in taken:
        return list(names)
    unique: dict[str, None] = {}
    for name, position in zip(names, positions or range(len(names)), strict=True):
        stem = candidate = name or f"Column {column_letters(position)}"
        copy = 1
        while candidate in unique or (candidate != name and candidate in taken):
            copy += 1
            candidate = f"{stem} ({copy})"
        unique[candidate] = None
    return list(unique)
