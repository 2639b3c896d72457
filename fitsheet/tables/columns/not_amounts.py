"""Numbers that are really dates or codes."""

import re

import numpy as np

from fitsheet.tables.columns.dates import Moments, from_digits, from_numbers
from fitsheet.tables.columns.raw_column import RawColumn
from fitsheet.tables.table import ReadAs
from mlcore.types import Floats

DATE_NAME = re.compile(r"\b(date|datum|fecha|dob|day|datetime|timestamp|yyyymmdd)\b")
# Names that are about a moment only when nothing else is in them: not "start salary".
EVENT_NAME = re.compile(
    r"(last |first )?(joined|hired|born|created|updated|modified|opened|closed|started|ended|"
    r"registered|enrolled|signed( up)?|signup|shipped|delivered|due|expires|expiry|start|end|since|"
    r"until|when|month|period|week|time|hour|yyyymm(ddhh)?)( on| at)?|\w+ed (on|at)|\w+ since"
)
CODE_NAME = re.compile(r"\b(code|zip|zipcode|postcode|postal|plz|fips)\b")


def kind_of_numbers(raw: RawColumn, values: Floats) -> ReadAs:
    """Numbers stay numbers unless the column's name or its values suggest otherwise."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", raw.name).lower().strip()
    is_dated = DATE_NAME.search(words) and ("day" not in words.split() or words == "day")
    is_event, is_code = EVENT_NAME.fullmatch(words), CODE_NAME.search(words)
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
