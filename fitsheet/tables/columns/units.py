"""Words written after numbers: which are one unit, and how one converts to another."""

import re

UNITS = {
    *("mm", "cm", "m", "km", "in", "ft", "mi", "m2", "m²", "m³", "sqft", "ha", "mg", "g", "kg"),
    *("lb", "lbs", "oz", "ml", "l", "cc", "ms", "sec", "min", "h", "hr", "hrs", "yr", "yrs", "°"),
    *("°c", "°f", "kw", "kwh", "hp", "mph", "km/h", "kb", "mb", "gb", "hz", "ghz", "ppm", "k"),
    *("degc", "degf", "secs", "mins", "seconds", "minutes", "hours", "days", "months", "years"),
}
# These cannot be a unit or a flag, as K, m and b can.
MAGNITUDE_WORDS = {
    "thousand": 1e3,
    **dict.fromkeys(("lac", "lacs", "lakh", "lakhs"), 1e5),
    **dict.fromkeys(("mn", "million", "mio", "mio."), 1e6),
    **dict.fromkeys(("crore", "crores"), 1e7),
    **dict.fromkeys(("bn", "billion", "mrd", "mrd."), 1e9),
}
MAGNITUDES = MAGNITUDE_WORDS | {"k": 1e3, "m": 1e6, "cr": 1e7, "b": 1e9}


def _family(sizes: dict[str, float]) -> dict[str, float]:
    return {name: size for names, size in sizes.items() for name in names.split()}


HOURS = _family(
    {
        "ms": 1 / 3_600_000,
        "s sec second": 1 / 3600,
        "m min minute": 1 / 60,
        "h hr hour": 1,
        "d day": 24,
        "w wk week": 168,
        "mo mth month": 730.5,
        "y yr year": 8766,
    }
)
FAMILIES = (
    _family({"mm": 0.001, "cm": 0.01, "m meter metre": 1, "km": 1000})
    | _family({"in inch inche": 0.0254, "ft foot feet": 0.3048, "mi mile": 1609.344}),
    _family({"mg": 1e-6, "g gram": 0.001, "kg kilo": 1})
    | _family({"oz ounce": 0.028349523125, "lb pound": 0.45359237, "st stone": 6.35029318}),
    _family({"ml": 0.001, "cl": 0.01, "l liter litre": 1}),
    HOURS,
)
ENDINGS = {("", "e"), ("", "n"), ("", "en"), ("y", "ie"), ("o", "i"), ("a", "e")}
IRREGULAR_PLURALS = {"people": "person", "children": "child", "men": "man", "women": "woman"}


def singular(unit: str) -> str:
    word = re.sub(r"[. ]|\(s\)", "", unit.lower())
    if word in IRREGULAR_PLURALS:
        return IRREGULAR_PLURALS[word]
    return word.removesuffix("s") if len(word) > 2 else word


def conversion(unit: str, into: str) -> float | None:
    """What one `unit` is in the other; None if they measure different things."""
    one, other = singular(unit), singular(into)
    for family in FAMILIES:
        if one in family and other in family:
            return family[one] / family[other]
    # Other plurals change a word's end: story and stories, Jahr and Jahre.
    shorter, longer = sorted([one, other], key=len)
    is_plural = len(shorter) > 2 and any(
        shorter.endswith(end) and longer == shorter.removesuffix(end) + plural
        for end, plural in ENDINGS
    )
    return 1 if one == other or is_plural else None
