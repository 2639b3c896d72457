"""An example's plan in the page's address. Nothing of an upload ever comes here."""

import json
from collections.abc import Mapping
from typing import Any, Literal, get_args, get_origin

from fitsheet.analysis.analysis import Analysis
from fitsheet.errors import UserError
from fitsheet.plan import NO_LINK, Plan, fields_in

LONGEST_VALUE = 16_000
_LINKED = [name for name in Plan.model_fields if name not in fields_in(NO_LINK)]


def _is_text(kind: Any) -> bool:
    """Text is written bare, and everything else as JSON."""
    literal = get_origin(kind) is Literal
    return (
        kind is str
        or literal
        or (get_origin(kind) is not tuple and any(map(_is_text, get_args(kind))))
    )


_TEXTS = {name for name in _LINKED if _is_text(Plan.model_fields[name].annotation)}


def to_link(plan: Plan, opening: Plan) -> dict[str, str]:
    """Whatever differs from how the example opens."""
    changed = {name for name in _LINKED if getattr(plan, name) != getattr(opening, name)}
    values = plan.model_dump(mode="json", include=changed)
    return {
        name: value or ""
        if name in _TEXTS
        else json.dumps(value, separators=(",", ":"), ensure_ascii=False)
        for name, value in values.items()
    }


def from_link(link: Mapping[str, str], opening: Analysis) -> Analysis:
    """Raises UserError, whose text is never shown: a link's words are not the visitor's own."""
    given = {name: link[name] for name in _LINKED if name in link}
    if any(len(text) > LONGEST_VALUE for text in given.values()):
        raise UserError("too long")
    try:
        values = {
            name: text or None if name in _TEXTS else json.loads(text)
            for name, text in given.items()
        }
    except (ValueError, RecursionError):
        raise UserError("not JSON") from None
    analysis = opening.but(**values)
    if analysis.lapsed or isinstance(analysis.plan.holdout, tuple):  # no page makes such a link
        raise UserError("not for this example")
    return analysis


def is_link(parameters: Mapping[str, str]) -> bool:
    """Whether an address asks for an experiment. Other parameters, such as a mailer's, are not ours."""
    return any(name in parameters for name in ("example", *_LINKED))
