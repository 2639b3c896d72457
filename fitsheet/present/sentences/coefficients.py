"""The coefficient table, ready to read."""

import math

import pandas as pd

from fitsheet.model.model import Model
from fitsheet.words import number

SMALLEST_P = 0.001


def coefficient_table(model: Model) -> pd.DataFrame:
    """As text. Columns that are withheld altogether are left out."""
    found = model.coefficients()

    def shown(column: str, digits: int) -> list[str]:
        return ["" if math.isnan(value) else number(value, digits) for value in found[column]]

    terms = [": ".join(term) if isinstance(term, tuple) else term for term in found.index]
    table = pd.DataFrame({"Term": terms, "Coefficient": shown("estimate", 5)})
    if found["std_error"].notna().any():
        table["Standard error"] = shown("std_error", 3)
        table["95% from"], table["to"] = shown("low", 4), shown("high", 4)
        table["p-value"] = [
            f"under {SMALLEST_P}" if p < SMALLEST_P else text
            for p, text in zip(found["p_value"], shown("p_value", 2), strict=True)
        ]
    return table


def coefficient_key(model: Model) -> str:
    key = (
        f"Each coefficient is the change in {model.outcome.scale_name} for one more of its term, "
        "in your file's units."
    )
    if model.withheld:
        return f"{key} Standard errors and p-values are withheld: {model.withheld}."
    return f"{key} A small p-value means that luck alone would rarely give a coefficient this far from zero."
