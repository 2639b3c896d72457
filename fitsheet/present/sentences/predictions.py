"""A score on new rows, in words."""

from collections.abc import Mapping

from fitsheet.model.model import Model
from fitsheet.words import count, quoted


def new_rows_score(model: Model, scores: Mapping[str, float], rows: int) -> str:
    known = f"On the {count(rows, 'row')} where {quoted(model.target.name)} is known"
    return f"{known}, the model {model.outcome.achievement(scores)}."
