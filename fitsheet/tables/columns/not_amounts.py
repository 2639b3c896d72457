"""Numbers that are really dates or codes."""

import re

import numpy as np

from fitsheet.tables.columns.dates import Dates, Moments, from_digits, from_numbers
from fitsheet.tables.columns.raw_column import RawColumn
from fitsheet.tables.columns.spellings import BLANK_LABELS
from fitsheet.tables.table import ReadAs
from fitsheet.words import spaced
from mlcore.types import Floats

DATE_NAME = re.compile(
    r"\b(date|datum|fecha|dob|day|datetime|timestamp|(yy)?yymmdd|(ddmm|mmdd)(yy)?yy)\b"
)
# Names that are about a moment only when nothing else is in them: not "start salary".
EVENT_NAME = re.compile(
    r"(last |first )?(joined|hired|born|created|updated|modified|opened|closed|started|ended|"
    r"registered|enrolled|signed( up)?|signup|shipped|delivered|due|expires|expiry|start|end|since|"
    r"until|when|month|period|week|time|hour|yyyymm(ddhh)?)( on| at)?|\w+ed (on|at)|\w+ since"
)
RECENT_DAY = 32_000  # in 1987
MOST_SLIPS = 0.02  # of a column's dates
CODE_NAME = re.compile(r"\b(code|zip|zipcode|postcode|postal|plz|fips)\b")


def _words(name: str) -> str:
    return re.sub(r"[\W_]+", " ", spaced(name)).strip()


def _is_dated(words: str) -> bool:
    return bool(DATE_NAME.search(words)) and ("day" not in words.split() or words == "day")


def packed_digits(raw: RawColumn, is_date: bool = False) -> int:
    """The length of dates such as 210403 or 03042021, in a column that is, or is named as, a date.

    0 for other cells, and for those that start with a whole year, as 202104 may.
    """
    if not (is_date or _is_dated(_words(raw.name))):
        return 0
    texts = [text.strip() for text in raw.sample if text not in BLANK_LABELS]
    if not texts or not all(re.fullmatch(r"[0-9]{5,8}", text) for text in texts):
        return 0
    numbers, longest = np.array(texts, float), max(map(len, texts))
    if longest == 5 and (numbers.min() > RECENT_DAY or len(set(texts)) < 5):
        return 0  # Excel's day numbers
    # 190101 and 190201 are firsts of months, and not Januaries.
    if from_digits(numbers) is not None and (longest == 8 or (numbers % 100 != 1).any()):
        return 0
    digits = longest + longest % 2
    dates = Dates(raw.cells, digits)
    order = next(iter(dates.fitting_orders()), None)
    return digits if dates.values(order)[1].sum() <= MOST_SLIPS * dates.spelled.sum() else 0


def kind_of_numbers(raw: RawColumn, values: Floats) -> ReadAs:
    """Numbers stay numbers unless the column's name or its values suggest otherwise."""
    words = _words(raw.name)
    is_dated, is_event, is_code = (
        _is_dated(words),
        EVENT_NAME.fullmatch(words),
        CODE_NAME.search(words),
    )
    if not (
        is_dated or is_event or is_code or np.fmin.reduce(values[:50], initial=np.inf) > 30_000
    ):
        return "number"
    known = values[~np.isnan(values)]
    if not len(known):
        return "number"
    if is_code and " of code" not in words and not is_dated and (known == np.floor(known)).all():
        doubt = f"has numbers such as {raw.examples()}, which look like codes and not amounts"
        return raw.ask(doubt, "category", "number")
    if known.min() < 10_000:
        return "number"
    moments = from_numbers(known[:: len(known) // 5_000 + 1])
    # Amounts seldom all fall among the day numbers of 2000 to 2035, or all spell a date.
    is_recent = (moments > np.datetime64("2000")) & (moments < np.datetime64("2035"))
    is_plausible = (moments > np.datetime64("1927")) & (moments < np.datetime64("2070"))
    is_spelled = known[0] > 1e7 and len(set(raw.sample)) > 4 and from_digits(known) is not None
    doubt = f"has numbers such as {raw.examples()}; as a date, the first is {_moment(moments)}"
    if is_plausible.all() and (is_dated or is_event or is_spelled):
        return raw.ask(doubt, "date", "number")
    if is_recent.all() and known.max() < 1e5 and len(set(raw.sample)) > 4 and not (known % 1).any():
        return raw.ask(doubt, "number", "date") if re.search(r"ed\b", words) else "number"
    return "number"


def _moment(moments: Moments) -> str:
    return str(moments[0].astype("M8[m]")).replace("T", " ").removesuffix(" 00:00")
