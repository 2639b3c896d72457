"""A prediction, and a score on new rows, in words."""

import math
from collections.abc import Mapping
from typing import Any

from fitsheet.model.model import Model
from fitsheet.present.sentences.units import amount, error_text
from fitsheet.words import count, percent, quoted


def prediction_text(model: Model, row: Any, outside: bool = False) -> tuple[str, str]:
    """`row` is one row of `model.predict`; `outside`, whether it is beyond the training range."""
    target = model.target
    if not target.classes:
        low, high, middle = row["low"], row["high"], row["prediction"]
        if math.isnan(low):
            return (
                f"{target.name}: {amount(middle, target.column, 4)}",
                "There were too few rows to give a range.",
            )
        # Enough digits for the ends of the range to differ from its middle.
        digits = min(
            max(math.ceil(math.log10(max(abs(middle), 1e-300) / max(high - low, 1e-300))) + 2, 3), 9
        )
        low, high, middle = (amount(value, target.column, digits) for value in (low, high, middle))
        promise = f"95% of rows like this should fall between {low} and {high}."
        if outside:
            promise = (
                f"Between {low} and {high} if the pattern goes on. No training row was out here, "
                "so it could be much further off."
            )
        return f"{target.name}: {middle}", promise
    label = (
        f"{row['prediction']:.15g}" if isinstance(row["prediction"], float) else row["prediction"]
    )
    if len(target.classes) == 2:
        chance = f"Chance of {quoted(model.positive)}: {percent(row['probability'])}."
        return (
            f"{target.name}: {label}",
            f"{chance} That class is predicted when its chance is {percent(model.spec.threshold)} or more.",
        )
    chances = sorted(
        ((row[f"probability of {name}"], name) for name in target.classes), reverse=True
    )
    return f"{target.name}: {label}", "Chances: " + ", ".join(
        f"{name} {percent(p)}" for p, name in chances[:4]
    ) + "."


def new_rows_score(model: Model, scores: Mapping[str, float], rows: int) -> str:
    known = f"On the {count(rows, 'row')} where {quoted(model.target.name)} is known, the model"
    if model.target.classes:
        return f"{known} gets {percent(scores['accuracy'])} right."
    return f"{known} typically misses by {error_text(scores['rmse'], model.target)}."
