"""How one cell may spell a number or a blank. Rules see only a cell's shape, such as "$9.99"."""

import re
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

from fitsheet.tables.columns.units import MAGNITUDES, UNITS, conversion
from fitsheet.tables.table import DecimalMark

LONGEST_VALUE = 64
DASHES = {"-", "--", "---", "–", "—", "−"}
ERRORS = {
    *("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!"),
    *("#ERROR!", "#FIELD!", "#BLOCKED!", "#CONNECT!", "#BUSY!", "#UNKNOWN!", "#PYTHON!"),
    *("#GETTING_DATA", "#NV", "#WERT!", "#BEZUG!", "#ZAHL!", "#VALEUR!", "#¡VALOR!", "#N/D"),
}
# Among labels, "None", "unknown" and "-" are answers; only these mean that there is no answer.
BLANK_LABELS = ERRORS | {"NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "<NA>", "?", ".", "\\N"}
BLANK_VALUES = {mark.lower() for mark in BLANK_LABELS} | {
    *("..", "...", "…", ":", "/", "*", "**", "??", "x", "(x)", "[x]", "n.a.", "n.a", "n/d", "nd"),
    *("n.d.", "k.a.", "nat", "none", "nil", "missing", "unknown", "not available", "no data"),
    *("tbd", "blank", "(blank)", "(null)"),
}
GROUP_MARKS = " '’\xa0\u202f\u2009"

MARKDOWN_RULE = re.compile(r":-+:?|-+:")
DIGIT = re.compile(r"\d")
PARTS = re.compile(
    rf"(\D*?)((?:(?<![^\W\d])[.,])?\d(?:[\d.,{GROUP_MARKS}]*\d)?(?:\.?[eE][-+]?\d+)?)(.*)", re.S
)
CURRENCY = re.compile(
    r"(?<![^\W\d])(?:[A-Z]{0,2}\$|[€£¥￥₹₩₽₺₪฿₫₦₱円元]|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|NZD|SEK"
    r"|NOK|DKK|PLN|CZK|HUF|BRL|MXN|ZAR|Rs\.?|kr\.?|Fr\.|zł|Kč)(?![^\W\d])"
)
# What surrounds the digits, which "#" stands for, once currency and spaces are gone.
SURROUND = re.compile(
    r"""(?:'|="|"|\*\*)?(?P<bound>[<>≤≥~]=?)?(?P<sign>[-+]?)(?P<open>\()?(?P<lead>%)?#(?:[.,]-|\.)?"""
    r"""(?P<inner>%)?(?(open)\))(?P<outer>%)?(?P<minus>-)?(?P<plus>\+)?(?:['"]|\*\*)?"""
)
FLAG = re.compile(r"\s[a-z]{1,2}|\s?(?:\*{1,3}|[†‡#]|\([a-zA-Z]\)|\[\w{1,2}\])")
UNIT = re.compile(r"\s?(?:[^\W\d_]|°|/(?=[a-z]))(?:[^\W\d]|[/°. ()]|(?<=[a-z])[23](?!\d)){0,15}")
QUOTE_UNITS = {"'": "ft", "′": "ft", "’": "ft", '"': "in", "″": "in", "”": "in", "''": "in"}
CLOCK = re.compile(
    r"\s*(?P<minus>-)?(?:(?P<days>\d{1,4}) days?,? )?"
    r"(\d{1,5})(?::(\d\d(?:[.,]\d+)?))?(?::(\d\d(?:[.,]\d+)?))?"
    r"[ \u202f]?(?:(?P<half>[ap])\.?m\.?)?\s*",
    re.I | re.A,
)
RANGE = re.compile(r"(.*\d[^\d-]{0,12}?)(?:\s*[-–—]\s*|\s+to\s+)(\D{0,4}\d.*)")
RATIO = re.compile(r"(.*\d)(?:\s*/\s*|\s+(?:out\s+)?of\s+)(\d+)(?: stars| points)?\s*")
AMOUNT = re.compile(r"""\s*(\d+(?:[.,]\d+)?)\s*([^\W\d_]+\.?|''|['′’"″”])?(?:,|\s+and)?\s*""")
NEXT_UNITS = {"ft": "in", "h": "min"}  # 5'4 and 2h30 leave the second one out
MINUS_SIGNS = str.maketrans("−–—‐‑", "-----")


def _body_pattern(decimal: str, other: str) -> re.Pattern[str]:
    thousands = rf"[1-9]\d{{0,2}}([{other}{GROUP_MARKS}])\d{{3}}(?:\1\d{{3}})*"
    lakhs = r"[1-9]\d?(?:,\d\d)+,\d{3}" if other == "," else thousands
    return re.compile(rf"(?:\d*|{thousands}|{lakhs})(?:[{decimal}]\d*)?(?:[eE][-+]?\d+)?", re.A)


BODIES: dict[DecimalMark, re.Pattern[str]] = {
    ".": _body_pattern(".", ","),
    ",": _body_pattern(",", "."),
}


@dataclass(frozen=True)
class Spelling:
    role: Literal["empty", "mark", "dash", "number", "text"]
    body: str = ""  # the digits and the marks among them
    before: int = 0  # characters before the body
    after: int = 0
    decimals: tuple[DecimalMark, ...] = ()  # the decimal marks under which the body is a number
    negative: bool = False
    percent: bool = False
    currency: str = ""
    suffix: str = ""  # a unit or a flag
    could_be_flag: bool = False
    bound: str = ""  # as in <1 or 3+
    # Several numbers in one cell: 2:30, 2 hr 30 min, 20-30 or 7 / 10.
    form: Literal["", "clock", "amounts", "range", "ratio"] = ""
    parts: tuple["Spelling", ...] = ()
    half: str = ""  # "a" or "p" on a 12-hour clock

    @property
    def is_open(self) -> bool:
        """Whether its value depends on a decimal mark that it does not settle, as with 1,750."""
        return len(self.decimals) == 2 and ("." in self.body or "," in self.body)

    @property
    def is_digits(self) -> bool:
        marked = self.negative or self.percent or self.currency or self.suffix or self.bound
        return self.body.isdigit() and not marked


TEXT = Spelling("text")


def spelling(shape: str) -> Spelling:
    bare = shape.strip()
    if not bare:
        return Spelling("empty")
    if len(bare) > LONGEST_VALUE:
        return TEXT
    if bare.lower() in BLANK_VALUES or re.fullmatch(r": [a-z]{1,2}", bare):  # Eurostat flags blanks
        return Spelling("mark")
    if CURRENCY.sub("", bare).strip() in DASHES or MARKDOWN_RULE.fullmatch(bare):
        return Spelling("dash")
    if not DIGIT.search(bare):
        return TEXT
    single = _single(shape)
    if single is TEXT or single.suffix.lower() in ("am", "pm", "a.m.", "p.m."):
        return _clock(shape) or _amounts(shape) or _pair(shape) or single
    return single


def _single(shape: str) -> Spelling:
    parts = PARTS.fullmatch(shape)
    return _number(*parts.groups()) if parts else TEXT


def _part(shape: str, span: tuple[int, int]) -> Spelling:
    """The number within `span`, placed in the whole cell."""
    part = _single(shape[slice(*span)])
    return replace(part, before=part.before + span[0], after=part.after + len(shape) - span[1])


def _joined(parts: list[Spelling], whole: Spelling) -> Spelling | None:
    decimals = tuple(mark for mark in BODIES if all(mark in part.decimals for part in parts))
    if not decimals or any(part.negative or part.bound for part in parts):
        return None
    body = " ".join(part.body for part in parts)
    return replace(whole, body=body, decimals=decimals, parts=tuple(parts))


def _clock(shape: str) -> Spelling | None:
    found = CLOCK.fullmatch(shape)
    if not found or not (found[4] or found["half"]):
        return None
    parts = [_part(shape, found.span(group)) for group in (2, 3, 4, 5) if found[group]]
    if found["days"] and not found[5]:
        return None
    has_seconds = found[5] or not parts[-1].body.isdigit()
    unit, half = "h:mm:ss" if has_seconds else "h:mm", (found["half"] or "").lower()
    whole = Spelling("number", negative=bool(found["minus"]), suffix=unit, form="clock", half=half)
    # The seconds of 0:58.210 are no thousands, so either mark is a decimal one here.
    return replace(whole, body=":", decimals=tuple(BODIES), parts=tuple(parts))


def _amounts(shape: str) -> Spelling | None:
    """Amounts to be added, in ever smaller units of one family."""
    found = list(AMOUNT.finditer(shape))
    if len(found) < 2 or "".join(amount[0] for amount in found) != shape or not found[0][2]:
        return None
    units = [QUOTE_UNITS.get(amount[2], amount[2] or "") for amount in found]
    units[-1] = units[-1] or NEXT_UNITS.get(units[-2], "")
    if not all((conversion(small, large) or 1) < 1 for large, small in pairwise(units)):
        return None
    parts = [replace(_part(shape, a.span(1)), suffix=u) for a, u in zip(found, units, strict=True)]
    unit = "min" if units[:2] == ["m", "s"] else units[0]
    return _joined(parts, Spelling("number", suffix=unit, form="amounts"))


def _pair(shape: str) -> Spelling | None:
    if found := RATIO.fullmatch(shape):
        parts = [_part(shape, found.span(group)) for group in (1, 2)]
        is_bare = not any(part.suffix or part.currency or part.percent for part in parts)
        return _joined(parts, Spelling("number", form="ratio")) if is_bare else None
    if not (found := RANGE.fullmatch(shape)):
        return None
    low, high = (_part(shape, found.span(group)) for group in (1, 2))
    low = replace(low, suffix=low.suffix or high.suffix, percent=high.percent)
    currency = low.currency or high.currency
    whole = Spelling("number", percent=high.percent, currency=currency, suffix=high.suffix)
    return _joined([low, high], replace(whole, form="range"))


def _number(before: str, body: str, after: str) -> Spelling:
    decimals = tuple(mark for mark, pattern in BODIES.items() if pattern.fullmatch(body))
    currency = CURRENCY.search(f"{before}#{after}")
    tail = CURRENCY.sub("", after).rstrip()
    if tail in QUOTE_UNITS and not before.strip():
        tail = f" {QUOTE_UNITS[tail]}"
    if is_open_ended := tail.startswith("+ "):  # 10+ years
        tail = tail[1:]
    could_be_flag = bool(FLAG.fullmatch(tail)) and "*" not in before and tail.strip() not in UNITS
    is_attached_unit = tail.lower() in UNITS or tail.lower() in MAGNITUDES or tail in ("s", "d")
    is_unit = UNIT.fullmatch(tail) and (tail[0].isspace() or tail[0] == "/" or is_attached_unit)
    suffix = tail.strip() if could_be_flag or is_unit else ""
    around = f"{CURRENCY.sub('', before)}#{'' if suffix else tail}"
    found = SURROUND.fullmatch("".join(around.translate(MINUS_SIGNS).split()))
    if not decimals or not found:
        return TEXT
    return Spelling(
        "number",
        body,
        len(before),
        len(after),
        decimals,
        negative=bool(found["sign"] == "-" or found["open"] or found["minus"]),
        percent=bool(found["lead"] or found["inner"] or found["outer"]),
        currency=currency[0] if currency else "",
        suffix=suffix,
        could_be_flag=could_be_flag,
        bound=found["bound"] or found["plus"] or "+" * is_open_ended,
    )
