"""Checks of a caller's arguments, each with a message that says what to give instead."""

import math
from collections.abc import Iterable
from numbers import Integral, Real
from typing import Any

from fitsheet.errors import UserError
from fitsheet.words import named, quoted


def require_number(name: str, value: object, low: float, high: float, whole: bool = False) -> None:
    kind: Any = Integral if whole else Real
    if isinstance(value, bool) or not isinstance(value, kind) or not low <= value <= high:
        span = f"from {low:g} to {high:,.10g}" if high < math.inf else f"of {low:g} or more"
        raise UserError(f"{name} is {quoted(value)}. Give a {'whole ' * whole}number {span}.")


def require_kind(name: str, value: object, kind: Any, wanted: str) -> None:
    if not isinstance(value, kind):
        raise UserError(f"{name} is {quoted(value)}. Give {wanted}.")


def require_choice(name: str, value: object, choices: tuple[str, ...]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise UserError(f"{name} is {quoted(value)}. Choose one of {named(choices, 9)}.")


def several(given: Any) -> tuple[Any, ...]:
    """A collection as a tuple, and a lone value as a tuple of one."""
    return tuple(given) if isinstance(given, Iterable) and not isinstance(given, str) else (given,)
