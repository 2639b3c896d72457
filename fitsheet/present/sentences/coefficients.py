"""The coefficient table, ready to read."""

import math

import pandas as pd

from fitsheet.model.model import Model
from fitsheet.words import listed, number

SMALLEST_P = 0.001
HEADINGS = {
    "estimate": "Coefficient",
    "std_error": "Standard error",
    "low": "95% from",
    "high": "to",
    "p_value": "p-value",
}
DIGITS = dict(zip(HEADINGS.values(), (5, 3, 4, 4, 2), strict=True))


def coefficient_figures(model: Model) -> pd.DataFrame:
    """Columns that are withheld altogether are left out."""
    found = model.coefficients().rename(columns=HEADINGS)
    found.insert(0, "Term", [": ".join(t) if isinstance(t, tuple) else t for t in found.index])
    return found.reset_index(drop=True).dropna(axis="columns", how="all")


def figure_text(heading: str, value: float) -> str:
    if math.isnan(value):
        return ""
    if heading == "p-value" and value < SMALLEST_P:
        return f"under {SMALLEST_P}"
    return number(value, DIGITS[heading])


def coefficient_table(model: Model) -> pd.DataFrame:
    """As text."""
    table = coefficient_figures(model)
    return table.assign(
        **{h: [figure_text(h, v) for v in table[h]] for h in map(str, list(table)[1:])}
    )


def coefficient_key(model: Model) -> str:
    key = (
        f"Each coefficient is the change in {model.outcome.scale_name} for one more of its term, "
        "in your file's units."
    )
    if model.withheld:
        return f"{key} Standard errors and p-values are withheld: {model.withheld}."
    key += (
        " A small p-value means that luck alone would rarely give a coefficient this far from zero."
    )
    if model.covariance and (allowance := model.covariance.allowance):
        key += f" Unlike Excel's ToolPak, these errors allow for {listed(allowance.reasons)}."
    return key
