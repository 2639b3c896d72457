"""From weights on scaled terms to coefficients in the file's own units."""

import numpy as np

from fitsheet.errors import UserError
from fitsheet.model.design import Design
from mlcore.inference import standard_errors
from mlcore.least_squares import Solution
from mlcore.polynomial import Term, expand
from mlcore.types import Floats

MOST_DIGITS = 200  # leaves room for a target of 1e100
OVERFLOW = "in the file's own units, powers this high are too large or too small for any number"


def plain_overflows(design: Design, origin: Floats | float = 0) -> bool:
    """Whether coefficients on plain powers would be too large or too small for any number."""
    if not design.powers:
        return False
    reach = np.maximum(np.abs(design.power_centre - origin) / design.power_scale, 1)
    digits = np.abs(np.log10(design.power_scale)) + np.log10(reach)
    return bool(max(digits[list(term)].sum() for term in design.powers) > MOST_DIGITS)


def to_plain(design: Design, origin: Floats | None = None) -> Floats:
    """M such that M @ theta are the coefficients on plain powers of (input − origin)."""
    n, first = len(design.numeric), design.first_power
    origin = np.zeros(n) if origin is None else origin
    if plain_overflows(design, origin):
        raise UserError(f"There are no coefficients: {OVERFLOW}. Change the units, or the degree.")
    plain = np.diag(np.append(1, 1 / design.scale))
    # Moving the centres first subtracts the large numbers while they are still exact.
    plain[0, 1:] = (np.pad(origin, (0, len(design.centre) - n)) - design.centre) / design.scale
    if design.powers:
        row_of: dict[Term, int] = {(): 0, **{(index,): 1 + index for index in range(n)}}
        row_of |= {term: first + position for position, term in enumerate(design.powers)}
        expanded = expand(design.powers, design.power_centre - origin, design.power_scale)
        for column, parts in enumerate(expanded, first):
            plain[column, column] = 0
            for term, coefficient in parts.items():
                plain[row_of[term], column] += coefficient / design.scale[column - 1]
    return plain


def against_first_class(theta: Floats) -> Floats:
    """Only differences between classes mean anything, so report each class against the first."""
    return theta if theta.shape[1] == 1 else theta[:, 1:] - theta[:, :1]


def plain_errors(design: Design, solution: Solution, noise: float) -> Floats:
    """Standard errors, shaped like the reported coefficients; NaN for those that are redundant."""
    assert solution.root is not None
    plain, (width, k) = to_plain(design), solution.theta.shape
    root = solution.root.reshape(width, k, -1)
    roots = [root[:, 0]] if k == 1 else [root[:, other] - root[:, 0] for other in range(1, k)]
    errors = np.column_stack([standard_errors(plain, part, noise) for part in roots])
    if solution.redundant.any():
        errors[plain[:, solution.redundant].any(axis=1)] = np.nan
    return errors
