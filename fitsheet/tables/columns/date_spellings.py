"""How one cell may spell a date. Rules see only its shape, such as "99/99/9999"."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from fitsheet.tables.columns.spellings import LONGEST_VALUE

MONTH_NAMES = (
    "january januar janvier enero gennaio janeiro januari jänner",
    "february februar février febrero febbraio fevereiro februari",
    "march märz mars marzo março maart mrz mrt",
    "april avril abril aprile",
    "may mai mayo maggio maio mei",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august août agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember décembre diciembre dicembre dezembro",
)
MONTH_NUMBERS = {
    name[:length]: month
    for month, names in enumerate(MONTH_NAMES, 1)
    for name in names.split()
    for length in (3, 4, None)
    if name[:length] != "jui"  # June or July
}

WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
TIME = (
    r"(?:(?:T|,? +(?:at )?)(?P<hour>99?)(?::(?P<minute>99)|(?= ?[ap]m))"
    r"(?::(?P<second>99)(?:[.,](?P<fraction>9{1,6})9*)?)? ?(?P<half>[ap]\.?m\.?)?"
    r" ?(?P<zone>Z|(?:UTC|GMT)?[-+]99?(?::?99)?|UTC|[A-Z]{1,3}T)?)?"
)
NAME = r"(?P<name>[^\W\d_]{3,10})\.?"
DAY = r"(?P<day>99?)(?:st|nd|rd|th|er|\.)?"
YEAR = r"(?P<year>9999|99)"
PATTERNS = [
    re.compile(rf"\s*{WEEKDAY}{date}{TIME}\s*", re.I)
    for date in (
        r"(?P<year>9999)(?P<gap>[-/.]) ?(?P<month>99?)(?P=gap) ?(?P<day>99?)\.?",
        rf"(?P<first>99?)(?P<gap>[-/.]) ?(?P<middle>99?)(?P=gap) ?{YEAR}",
        rf"{DAY}(?:[-/ ]| de | of )?{NAME}(?:[-/ ]|, | de )?{YEAR}",
        rf"{NAME}[-/ ]{DAY}(?:[-/ ]|, ?){YEAR}",
        rf"(?P<year>9999)[-/ ]{NAME}(?:[-/ ]{DAY})?",
        rf"{NAME}(?:[-/ ]|, | '){YEAR}",
        r"(?P<year>9999)(?:[-/]| ?M)(?P<month>99)",
        r"(?P<month>99?)/(?P<year>9999)",
        r"(?P<year>9999)[- ]?Q(?P<quarter>9)",
        r"Q(?P<quarter>9)[-/ ]?(?P<year>9999)",
        r"(?P<quarter>9)Q[-/ ]?(?P<year>9999)",
        r"(?P<year>9999)[- ]?W(?P<week>99?)(?:-(?P<day>9))?",
        r"(?:W|Week |Wk |KW ?)(?P<week>99?)[-/ ,]+(?P<year>9999)",
        r"(?P<year>9999)[年년] ?(?P<month>99?)[月월](?: ?(?P<day>99?)[日일])?",
    )
]
NUMERIC_PARTS = ("year", "month", "day", "first", "middle", "quarter", "week")
TIME_PARTS = ("hour", "minute", "second", "fraction")


@dataclass(frozen=True)
class DateSpelling:
    spans: Mapping[str, tuple[int, int]]  # where the digits of each part are, in bytes
    month: int  # from its name, or 1
    half: str  # "a" or "p" on a 12-hour clock
    zoned: bool
    dotted: bool

    def digits(self, part: str) -> int:
        start, end = self.spans.get(part, (0, 0))
        return end - start


def date_spelling(shape: str) -> DateSpelling | None:
    if len(shape) > LONGEST_VALUE or "99" not in shape:
        return None
    even = shape.replace("\u202f", " ").replace("\xa0", " ")
    for pattern in PATTERNS:
        if found := pattern.fullmatch(even):
            parts = {part: text for part, text in found.groupdict().items() if text}
            if month := MONTH_NUMBERS.get(parts.get("name", "jan").lower()):
                starts = {
                    part: len(shape[: found.start(part)].encode())
                    for part in NUMERIC_PARTS + TIME_PARTS
                    if part in parts
                }
                spans = {part: (at, at + len(parts[part])) for part, at in starts.items()}
                half = parts.get("half", "")[:1].lower()
                return DateSpelling(spans, month, half, "zone" in parts, parts.get("gap") == ".")
    return None
