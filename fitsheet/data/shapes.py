"""The shapes that the best fit can take, and what each needs of its one numeric input."""

from typing import Literal, get_args

import numpy as np

from mlcore.types import Floats

Trendline = Literal[
    "straight", "logarithmic", "exponential", "power", "quadratic", "s-curve", "cubic"
]
Shape = Literal[Trendline, "flexible"]
TRENDLINES: tuple[Trendline, ...] = get_args(Trendline)
SHAPES: tuple[Shape, ...] = get_args(Shape)

PARAMETERS = dict.fromkeys(TRENDLINES, 2) | {"quadratic": 3, "s-curve": 4, "cubic": 4}


def obstacle(shape: Shape, x: Floats, y: Floats) -> str:
    """Why these rows cannot take this shape, or "" if they can."""
    if shape in ("straight", "flexible"):
        return ""
    if shape in ("logarithmic", "power") and np.nanmin(x) <= 1e-90:
        return "needs an input that is always above zero"
    if shape in ("exponential", "power") and y.min() <= 0:
        return "needs a target that is always above zero"
    needed = PARAMETERS[shape] + 1
    if len(np.unique(x[:1_000])) < needed and len(np.unique(x)) < needed:
        return f"needs at least {needed} different values of the input"
    return ""
