"""How one cell may spell a number or a blank. Rules see only a cell's shape, such as "$9.99"."""

import re
from dataclasses import dataclass
from typing import Literal

from fitsheet.tables.table import DecimalMark

LONGEST_VALUE = 64
DASHES = {"-", "--", "---", "–", "—", "−"}
ERRORS = {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#NV", "#WERT!"}
# Among labels, "None", "unknown" and "-" are answers; only these mean that there is no answer.
BLANK_LABELS = ERRORS | {"NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "<NA>", "?", ".", "\\N"}
BLANK_VALUES = {mark.lower() for mark in BLANK_LABELS} | {
    *("..", "...", "…", ":", "/", "*", "**", "??", "x", "(x)", "[x]", "n.a.", "n.a", "n/d", "nd"),
    *("n.d.", "k.a.", "nat", "none", "nil", "missing", "unknown", "not available", "no data"),
    *("tbd", "blank", "(blank)", "(null)"),
}
UNITS = {
    *("mm", "cm", "m", "km", "in", "ft", "mi", "m2", "m²", "m³", "sqft", "ha", "mg", "g", "kg"),
    *("lb", "lbs", "oz", "ml", "l", "cc", "ms", "sec", "min", "h", "hr", "hrs", "yr", "yrs", "°"),
    *("°c", "°f", "kw", "kwh", "hp", "mph", "km/h", "kb", "mb", "gb", "hz", "ghz", "ppm", "k"),
}
MAGNITUDES = {
    **dict.fromkeys(("k", "thousand"), 1e3),
    **dict.fromkeys(("m", "mn", "million", "mio", "mio."), 1e6),
    **dict.fromkeys(("b", "bn", "billion", "mrd", "mrd."), 1e9),
}
GROUP_MARKS = " '’\xa0\u202f\u2009"

PARTS = re.compile(
    rf"(\D*?)((?:(?<![^\W\d])[.,])?\d(?:[\d.,{GROUP_MARKS}]*\d)?(?:\.?[eE][-+]?\d+)?)(.*)", re.S
)
CURRENCY = re.compile(
    r"(?<![^\W\d])(?:[A-Z]{0,2}\$|[€£¥￥₹₩₽₺₪฿₫₦₱円元]|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|NZD|SEK"
    r"|NOK|DKK|PLN|CZK|HUF|BRL|MXN|ZAR|Rs\.?|kr\.?|Fr\.|zł|Kč)(?![^\W\d])"
)
# What surrounds the digits, which "#" stands for, once currency and spaces are gone.
SURROUND = re.compile(
    r"""(?:'|="|")?(?P<bound>[<>≤≥~]=?)?(?P<sign>[-+]?)(?P<open>\()?(?P<lead>%)?#(?:[.,]-|\.)?"""
    r"""(?P<inner>%)?(?(open)\))(?P<outer>%)?(?P<minus>-)?(?P<plus>\+)?['"]?"""
)
FLAG = re.compile(r"\s[a-z]{1,2}|\s?(?:\*{1,3}|[†‡]|\([a-zA-Z]\)|\[\w{1,2}\])")
UNIT = re.compile(r"\s?(?:[^\W\d_]|°)[\w/°. ]{0,11}")
CLOCK = re.compile(r"\s*\d{1,3}(:\d\d){1,2}(?:\.\d+)?\s*")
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
    if CURRENCY.sub("", bare).strip() in DASHES:
        return Spelling("dash")
    if clock := CLOCK.fullmatch(shape):
        unit = "h:mm" if clock[0].count(":") == 1 else "h:mm:ss"
        return Spelling("number", ":", decimals=(".", ","), suffix=unit) if bare.isascii() else TEXT
    parts = PARTS.fullmatch(shape)
    return _number(*parts.groups()) if parts else TEXT


def _number(before: str, body: str, after: str) -> Spelling:
    decimals = tuple(mark for mark, pattern in BODIES.items() if pattern.fullmatch(body))
    currency = CURRENCY.search(f"{before}#{after}")
    tail = CURRENCY.sub("", after).rstrip()
    could_be_flag = bool(FLAG.fullmatch(tail)) and tail.strip() not in UNITS
    is_unit = UNIT.fullmatch(tail) and (
        tail[0].isspace() or tail.lower() in UNITS or tail.lower() in MAGNITUDES
    )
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
        bound=found["bound"] or found["plus"] or "",
    )
