"""What Fitsheet tells the user about a file or a fit."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Literal

# "info" is for the record, "warning" needs a decision, and "question" offers answers.
Level = Literal["info", "warning", "question"]
Remedy = Literal[
    "penalty",
    "count copies once",
    "leave out columns",
    "use columns",
    "put rows back",
]


@dataclass(frozen=True)
class Answer:
    """One way to settle a question: `read_table` keyword `option` set to `value`.

    With `column`, the keyword is a mapping and the answer sets that column's entry.
    """

    label: str
    option: str
    value: str | int | bool
    column: str | None = None


@dataclass(frozen=True)
class Note:
    text: str
    level: Level = "info"
    answers: tuple[Answer, ...] = ()  # for a question; the first is the reading taken
    remedy: Remedy | None = None  # for a warning that one click can settle
    rows: tuple[Hashable, ...] = ()  # by label: those whose leaving out would settle a warning
    kind: str = ""  # what it is about, for code that picks notes out
    columns: tuple[str, ...] = ()  # those that the remedy leaves out or brings in

    def __str__(self) -> str:
        return self.text


def guess(text: str, answers: Iterable[Answer], is_settled: bool = False) -> Note:
    """Says what was taken, which is the first answer, and asks until the user has chosen."""
    return Note(text) if is_settled else Note(f"{text} Is that right?", "question", tuple(answers))
