"""An example's experiment in the page's address. Nothing of an upload ever comes here."""

import json
from collections.abc import Mapping
from dataclasses import asdict, fields, replace
from typing import Any

from jsonschema import Draft202012Validator

from fitsheet.data.dataset import prepare
from fitsheet.data.inputs import Derived, table_values
from fitsheet.errors import UserError
from fitsheet.examples import EXAMPLES, load_example
from fitsheet.ui.choices import Choices, first_choices

MOST_DEGREE, MOST_STEPS, LONGEST_VALUE = 12, 20_000, 4_000


def _within(kind: str, low: float, high: float) -> dict[str, Any]:
    return {"type": [kind, "null"], "minimum": low, "maximum": high}


def _list(items: dict[str, Any], size: int | None = None) -> dict[str, Any]:
    return {"type": "array", "items": items, "minItems": size or 0, "maxItems": size or 100}


_TEXT, _FLAG = {"type": "string"}, {"type": "boolean"}
_DERIVED = {
    "type": "object",
    "properties": {"operation": _TEXT, "columns": _list(_TEXT)},
    "required": ["operation", "columns"],
    "additionalProperties": False,
}
_WORDS = ("target", "scaling", "missing", "task", "positive", "latest", "groups")  # written bare
_VALUES = Draft202012Validator(
    {
        "properties": {
            "inputs": {"anyOf": [_list({"anyOf": [_TEXT, _DERIVED]}), {"type": "null"}]},
            "made": _list(_DERIVED),
            "above": _within("number", -1e15, 1e15),
            "threshold": _within("number", 0.01, 0.99) | {"type": "number"},
            "baselines": _list(_list(_TEXT, 2)),
            "degree": _within("integer", 1, MOST_DEGREE),
            "lam": _within("number", 0, 1e6),
            "holdout": _within("number", 0, 0.5) | {"type": "number"},
            "seed": _within("integer", 0, 10**6) | {"type": "integer"},
            "leave_out": _list({"type": "integer"}),
            "train_rows": _within("integer", 2, 10**6),
            "alpha": _within("number", 1e-12, 100),
            "epochs": _within("integer", 1, MOST_STEPS),
            "batch_size": _within("integer", 1, 10**6),
            "axes": _list(_TEXT),
            "panels": _list(_list({"type": "number"}, 3)),
            **dict.fromkeys(
                ("log_target", "interactions", "drop_copies", "random_start", "keep_descent"), _FLAG
            ),
        }
    }
)


def example_choices(key: str) -> Choices:
    example = EXAMPLES[key]
    return replace(first_choices(load_example(key)), target=example.target, inputs=example.inputs)


def to_link(key: str, choices: Choices, opening: Choices) -> dict[str, str]:
    """The example, the seed, and whatever differs from how the example opens."""
    link = {"example": key}
    for name, value in vars(choices).items():
        if value != getattr(opening, name) or name == "seed":
            link[name] = (
                value
                if name in _WORDS
                else json.dumps(value, default=asdict, separators=(",", ":"), ensure_ascii=False)
            )
    return link


def from_link(link: Mapping[str, str]) -> tuple[str, Choices]:
    """Raises UserError, whose text is never shown: a link's words are not the visitor's own."""
    if (key := link.get("example", "")) not in EXAMPLES:
        raise UserError("unknown example")
    given = {f.name: link[f.name] for f in fields(Choices) if f.name in link}
    if any(len(text) > LONGEST_VALUE for text in given.values()):
        raise UserError("too long")
    try:
        values = {
            name: text if name in _WORDS else json.loads(text, parse_constant=str)
            for name, text in given.items()
        }
    except (ValueError, RecursionError):
        raise UserError("not JSON") from None
    if not _VALUES.is_valid(values):
        raise UserError("out of range")
    choices = replace(
        example_choices(key), **{name: _frozen(value) for name, value in values.items()}
    )
    table = load_example(key)
    table_values(table, *choices.made)
    prepare(
        table,
        replace(choices.spec, degree=choices.degree or 1, solver=choices.descent),
        choices.split,
    )
    return key, choices


def _frozen(value: Any) -> Any:
    if isinstance(value, dict):
        return Derived(**value)
    return tuple(map(_frozen, value)) if isinstance(value, list) else value


def is_link(parameters: Mapping[str, str]) -> bool:
    """Whether an address asks for an experiment. Other parameters, such as a mailer's, are not ours."""
    return "example" in parameters or any(field.name in parameters for field in fields(Choices))
