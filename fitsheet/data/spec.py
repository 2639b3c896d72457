"""What to predict, from what, and by which textbook model. Hashable, with nothing learned."""

import math
from dataclasses import dataclass
from numbers import Real
from types import NoneType
from typing import Literal

import numpy as np

from fitsheet.arguments import require_choice, require_kind, require_number, several
from fitsheet.data.inputs import Input, sources
from fitsheet.errors import UserError
from fitsheet.words import quoted
from mlcore.descent import Descent
from mlcore.scaling import SCALINGS, Scaling

HIGHEST_DEGREE = 20
MOST_EPOCHS = 1_000_000
_SOLVER, _CLASS, _FLAG = (Descent, NoneType), (str, NoneType, Real, np.bool_), (bool, np.bool_)


@dataclass(frozen=True)
class Spec:
    target: str
    inputs: tuple[Input, ...] | None = None  # None: the suggested columns
    degree: int = 1
    lam: float = 0.0
    scaling: Scaling = "zscore"
    solver: Descent | None = None  # None: the exact answer
    positive: str | int | float | bool | None = None  # the class whose probability is reported
    missing: Literal["auto", "drop", "fill"] = "auto"
    task: Literal["auto", "number", "class"] = "auto"
    interactions: bool = True  # False: powers of each input, with no products between inputs
    log_target: bool = False
    above: float | None = None  # turns a numeric target into "above this value" or not
    threshold: float = 0.5  # the probability from which the positive class is predicted
    baselines: tuple[tuple[str, str], ...] = ()  # (category input, the level to compare against)
    errors: Literal["classical", "robust"] = "classical"  # robust: as the rows show is needed

    def __post_init__(self) -> None:
        require_kind("The target", self.target, str, "a column's name")
        require_kind("The solver", self.solver, _SOLVER, "a Descent, or None")
        require_kind("The positive class", self.positive, _CLASS, "its name")
        for flag in ("interactions", "log_target"):
            require_kind(flag, getattr(self, flag), _FLAG, "True or False")
        if self.inputs is not None:
            given = several(self.inputs)
            for item in given:
                require_kind("An input", item, Input, "a column's name")
            object.__setattr__(self, "inputs", tuple(dict.fromkeys(given)))
            if self.target in sources(*given):
                raise UserError(
                    f"{quoted(self.target)} is what you predict, so it cannot be an input too. "
                    "Remove it from the inputs."
                )
        try:
            baselines = tuple(
                (str(name), str(level)) for name, level in dict(self.baselines).items()
            )
        except (TypeError, ValueError):
            raise UserError("Give the baselines as pairs of a column and a level.") from None
        object.__setattr__(self, "baselines", baselines)
        require_number("The degree", self.degree, 1, HIGHEST_DEGREE, whole=True)
        require_number("The penalty λ", self.lam, 0, 1e15)
        require_number("The threshold", self.threshold, 0, 1)
        require_choice("The scaling", self.scaling, tuple(SCALINGS))
        require_choice("The rule for blanks", self.missing, ("auto", "drop", "fill"))
        require_choice("The task", self.task, ("auto", "number", "class"))
        require_choice("The standard errors", self.errors, ("classical", "robust"))
        if self.above is not None:
            require_number("The value to be above", self.above, -1e100, 1e100)
        if (solver := self.solver) is not None:
            if solver.alpha is not None:
                require_number("The learning rate α", solver.alpha, 1e-300, 1e6)
            if solver.epochs is not None:
                require_number("The number of epochs", solver.epochs, 1, MOST_EPOCHS, whole=True)
            if solver.batch_size is not None:
                require_number("The batch size", solver.batch_size, 1, math.inf, whole=True)
