"""The user's own decisions on how to read a file, each in a few words."""

from collections.abc import Iterator, Mapping
from typing import Any

from fitsheet.tables import ENCODINGS, SEPARATORS
from fitsheet.words import listed, quoted

KINDS = {
    "number": "numbers",
    "category": "labels",
    "date": "dates",
    "ordered": "ordered answers",
    "ticks": "ticked options",
}
# For each option, a phrase for each of its values.
PHRASES: dict[str, Mapping[Any, str]] = {
    "kinds": {kind: f"read as {words}" for kind, words in KINDS.items()},
    "separator": {mark: f"separator: {name.lower()}" for mark, name in SEPARATORS.items()},
    "encoding": {codec: f"letters: {name}" for codec, name in ENCODINGS.items()},
    "decimal": {".": "a point is the decimal mark", ",": "a comma is the decimal mark"},
    "date_order": {"dmy": "day first", "mdy": "month first", "ymd": "year first"},
    "frequency": {period: f"{period}ly figures" for period in ("year", "quarter", "month")},
    "header_row": {0: "no row of headings"},
    "keep_rows": {True: "totals and notes are kept", False: "totals and notes are left out"},
    "dash_is_zero": {True: "a dash is zero", False: "a dash is blank"},
    "keep_bounds": {True: "“<1” is 1", False: "“<1” is blank"},
    "keep_flagged": {True: "flagged numbers are kept", False: "flagged numbers are blank"},
    "placeholder_is_blank": {
        True: "codes such as 99 are blank",
        False: "codes such as 99 are numbers",
    },
    "turn": {True: "the sheet is turned", False: "the sheet is not turned"},
    "fill_down": {True: "group labels are filled down", False: "group labels are not filled down"},
}
PATTERNS = {
    "sheet": "the sheet “{}”",
    "header_row": "headings in row {}",
    "header_rows": "rows of headings: {}",
}


def decisions(options: Mapping[str, Any]) -> Iterator[tuple[str, str | None, str]]:
    """The option, the column if it is for only one, and the words."""
    for option, given in options.items():
        for column, value in given.items() if isinstance(given, Mapping) else [(None, given)]:
            if value is not None:
                words = _phrase(option, value)
                yield (
                    option,
                    column,
                    f"{quoted(column)}: {words}" if column else words[0].upper() + words[1:],
                )


def _phrase(option: str, value: Any) -> str:
    if option == "orders":
        return f"in the order {listed(value, 6)}"
    return PHRASES.get(option, {}).get(value) or PATTERNS.get(option, "{}").format(value)
