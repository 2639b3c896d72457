"""Polynomial terms. A term lists the inputs that it multiplies: (0, 0, 1) is x₀²·x₁."""

import math
from collections import defaultdict
from collections.abc import Collection, Sequence

import numpy as np

from mlcore.types import Floats

Powers = tuple[int, ...]


def count_terms(inputs: int, degree: int, interactions: bool, two_valued: int = 0) -> int:
    """How many terms of degree 2 and up `higher_terms` gives, without building them."""
    free = inputs - two_valued
    if not interactions:
        return free * (degree - 1)
    products = sum(
        math.comb(two_valued, used) * math.comb(free + degree - used, free)
        for used in range(min(two_valued, degree) + 1)
    )
    return products - 1 - inputs


def higher_terms(
    inputs: int, degree: int, interactions: bool, two_valued: Collection[int] = ()
) -> list[Powers]:
    """Terms of degree 2 and up, lowest first, so that a lower degree is a leading part of a higher.

    The square of a two-valued input is only a rescaled copy of it, so those get no powers.
    """
    terms: list[Powers] = []
    layer: list[Powers] = [(index,) for index in range(inputs)]
    for _ in range(degree - 1):
        layer = [
            (*term, index)
            for term in layer
            for index in range(term[-1], inputs if interactions else term[-1] + 1)
            if index != term[-1] or index not in two_valued
        ]
        terms += layer
    return terms


def multiply_out(inputs: Floats, terms: Sequence[Powers], out: Floats) -> None:
    """Fill a column of `out` for each term: an earlier term times one more input."""
    known: dict[Powers, Floats] = {(index,): inputs[:, index] for index in range(inputs.shape[1])}
    for position, term in enumerate(terms):
        known[term] = np.multiply(known[term[:-1]], inputs[:, term[-1]], out=out[:, position])


def expand(terms: Sequence[Powers], centre: Floats, scale: Floats) -> list[dict[Powers, float]]:
    """Each product of (x − centre)/scale, as coefficients on plain products of x."""
    known: dict[Powers, dict[Powers, float]] = {
        (index,): {(): -centre[index] / scale[index], (index,): 1 / scale[index]}
        for index in range(len(centre))
    }
    for term in terms:
        product: dict[Powers, float] = defaultdict(float)
        for earlier, coefficient in known[term[:-1]].items():
            for last, factor in known[term[-1:]].items():
                product[earlier + last] += coefficient * factor
        known[term] = product
    return [known[term] for term in terms]
