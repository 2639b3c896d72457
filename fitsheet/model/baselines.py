"""The same textbook model, with its categories compared against other levels."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from fitsheet.data.target import find_class
from fitsheet.model.covariance import Allowance
from fitsheet.model.design import Design
from fitsheet.model.known_inputs import Category
from fitsheet.model.model import Model
from fitsheet.model.terms.levels import Levels
from mlcore.types import Floats


def against(model: Model, baselines: Mapping[str, str]) -> Model:
    """Not a new fit: under a penalty that would predict otherwise, and move the score."""
    terms, turn = list(model.design.terms), np.eye(model.design.width)
    for place, (term, block) in enumerate(model.design.blocks):
        if isinstance(term, Levels) and (wanted := baselines.get(str(term.category.source))):
            own, first = term.category, find_class(term.category.levels, wanted) or 0
            order = [first, *(at for at in range(len(own.levels)) if at != first)]
            levels, shares = zip(*((own.levels[at], own.shares[at]) for at in order), strict=True)
            terms[place] = Levels.learn(Category(own.source, levels, shares), "none")
            constant, slopes = term.plain()
            effects = np.pad(slopes, ((1, 0), (0, 0)))[order]
            turn[0, block], turn[block, block] = constant + effects[0], effects[1:] - effects[0]
    if terms == list(model.design.terms):
        return model
    rebased = {term.category.source: term.category for term in terms if isinstance(term, Levels)}
    design = Design(
        tuple(rebased.get(each.source, each) for each in model.design.known), tuple(terms)
    )

    def turned(root: Floats) -> Floats:
        return (turn @ root.reshape(len(turn), -1)).reshape(root.shape)

    covariance, errors = model.covariance, None
    if covariance and (kept := covariance.allowance):
        freedoms = np.where(turn != 0, kept.freedoms, np.inf).min(axis=1)
        covariance = replace(
            covariance, allowance=Allowance(kept.reasons, turned(kept.root), freedoms)
        )
    if covariance:
        covariance = replace(covariance, root=turned(covariance.root))
    if covariance and model.std_errors is not None:
        errors = covariance.errors(design.plain())
        errors[(turn != 0) @ np.isnan(model.std_errors)] = np.nan
    return replace(
        model, design=design, theta=turn @ model.theta, covariance=covariance, std_errors=errors
    )
