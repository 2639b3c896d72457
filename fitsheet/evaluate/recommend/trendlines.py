"""With one numeric input: a spreadsheet's named trendlines, and the four-parameter S-curve."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from fitsheet.data.shapes import PARAMETERS, TRENDLINES, Shape, Trendline, obstacle
from fitsheet.data.values import Numbers
from fitsheet.evaluate.recommend.bases import Basis
from fitsheet.evaluate.recommend.beyond import likely_beyond
from fitsheet.evaluate.recommend.draft import NO_PENALTY, Block, Draft, Sample
from fitsheet.evaluate.recommend.scales import Scale, multiplied_scale
from fitsheet.evaluate.recommend.search import straight_line
from fitsheet.model.design import Design
from fitsheet.model.known_inputs import Span
from fitsheet.model.outcomes.amount import Multiplied
from fitsheet.model.terms.logarithm import Logarithm
from fitsheet.model.terms.polynomial import Polynomial
from fitsheet.model.terms.s_curve import LEAST_DOSE, SCurve
from fitsheet.model.terms.term import Term
from mlcore.families import sigmoid
from mlcore.types import Floats

# What a shape must gain in 2·log-likelihood on rows left out: more with very few rows, where luck
# is large, and with very many, where any gain is sure.
HANDICAPS: dict[Shape, float] = {
    "straight": 0,
    "logarithmic": 4,
    "exponential": 4,
    "power": 4.5,
    "quadratic": 6,
    "s-curve": 7,
    "cubic": 10,
    "flexible": 11,
}
HANDICAP_ROWS, FEW_ROWS = 500, 8
FLEXIBLE_FROM_ROWS = 12
# More handicap, for a curve that could double the squared error on new rows by running away. A law
# may still win by doing as well as the flexible curve. Growth is meant to run, and has its own test.
RISK_COST = 8
MOST_RISK_COSTS = {"logarithmic": 7, "power": 6.5, "quadratic": math.inf, "cubic": math.inf}
STEPS = 30
# How far a polynomial may stray from the broken line, as shares of the target's range.
STRAY_BETWEEN, STRAY_BEYOND, BEYOND = 0.2, 0.6, 0.1


def fit_trendline(sample: Sample, plain: Scale, span: Span, shape: Trendline) -> Draft:
    def fitted(scale: Scale, term: Term) -> Draft:
        return sample.fit(scale, [Block("free", term, NO_PENALTY)], STEPS)

    if shape == "s-curve":
        curve = _s_curve(span, sample.rows.number(span), plain.target(sample.y))
        return _as_found(fitted(plain, curve))
    if shape in ("quadratic", "cubic"):
        return fitted(plain, _polynomial(span, PARAMETERS[shape] - 1))
    term = Logarithm(span) if shape in ("logarithmic", "power") else straight_line(span)
    if shape in ("straight", "logarithmic"):
        return fitted(plain, term)
    # The errors may be even, or a share of the amount. Each weighs the rows in its own way.
    scales = (multiplied_scale(Multiplied(plain.outcome.target), sample.y, p) for p in (2, 1, 0))
    first = fitted(next(scales), term)
    start = first.fit.theta, STEPS, None, sample.clusters
    return min([first, *(sample.refit(s, first.blocks, *start) for s in scales)], key=_misfit)


def best_shape(
    flexible: Draft, plain: Scale, basis: Basis, allowed: Sequence[Shape]
) -> tuple[Shape, Draft]:
    """The simplest that is about as good as any."""
    drafts = dict(_sane_trendlines(flexible, plain, basis, allowed))
    span, worth = basis.known, flexible.worth
    assert isinstance(span, Span)
    enough = len(flexible.sample.y) >= FLEXIBLE_FROM_ROWS and flexible.unseen_loss < math.inf
    if enough or not drafts:
        drafts["flexible"] = flexible

    luck = max(worth / HANDICAP_ROWS, 1) + FEW_ROWS / worth
    costs = {
        shape: _misfit(draft) * worth + HANDICAPS[shape] * luck for shape, draft in drafts.items()
    }
    shape = min(costs, key=costs.__getitem__)
    if shape in MOST_RISK_COSTS and "straight" in drafts:
        risk = _risk(drafts[shape], drafts["straight"], flexible, span)
        costs[shape] += min(RISK_COST * risk, MOST_RISK_COSTS[shape]) * luck
        shape = min(
            (each for each in costs if each in (shape, "straight", "flexible")),
            key=costs.__getitem__,
        )
    return shape, drafts[shape]


def _sane_trendlines(
    flexible: Draft, plain: Scale, basis: Basis, allowed: Sequence[Shape]
) -> Iterator[tuple[Shape, Draft]]:
    sample, span = flexible.sample, basis.known
    assert isinstance(span, Span)
    x = sample.rows.number(span)
    for shape in TRENDLINES:
        if shape not in allowed or obstacle(shape, x, sample.y):
            continue
        if shape != "straight" and len(x) < 2 * PARAMETERS[shape] + 1:
            continue
        draft = fit_trendline(sample, plain, span, shape)
        term = draft.blocks[0].term
        if isinstance(term, SCurve):
            risen = sample.columns(term)[:, 0]  # the rows must show most of the S
            sane = risen.min() < 0.35 and risen.max() > 0.65
        elif shape == "exponential":  # the next value of a skewed input may lie far beyond the last
            sane = not basis.skewed or draft.fit.theta[1, 0] < 0
        elif shape in ("quadratic", "cubic"):
            sane = not basis.skewed and _stays_near(draft, flexible, span)
        else:
            sane = True
        if sane:
            yield shape, draft


def _misfit(draft: Draft) -> float:
    """−2 · log-likelihood of a row left out, with errors that are even or grow with the amount."""
    y, mean = draft.sample.y, draft.scale.outcome.to_units(draft.unseen_scores)[:, 0]
    unit = float(np.abs(y).max()) or 1.0
    # Misses below the floor are rounding, so that among exact fits the simplest wins.
    squares = (
        np.minimum(np.abs(y - mean) / unit, 1e100) ** 2 + (1e-7 * y.std() / unit) ** 2 + 1e-200
    )
    found = math.log(squares.mean())
    if y.min() > 0 and mean.min() > 0:
        sizes = np.sqrt(y / unit * mean / unit).clip(1e-30, 1e30)
        for power in (1, 2):
            growing = math.log((squares / sizes**power).mean()) + power * np.log(sizes).mean()
            found = min(found, growing + 2 / len(y))
    return found


def _curve(draft: Draft, span: Span, x: Floats) -> Floats:
    design = Design((span,), tuple(block.term for block in draft.blocks))
    X = design.apply({span.source: Numbers(x)}, np.arange(len(x)))
    return draft.scale.outcome.to_units(X @ draft.scale.weights(draft.fit.theta))[:, 0]


def _stays_near(draft: Draft, flexible: Draft, span: Span) -> bool:
    places = np.linspace(-BEYOND, 1 + BEYOND, 61)
    x = span.low + places * (span.high - span.low)
    allowed = np.where((places < 0) | (places > 1), STRAY_BEYOND, STRAY_BETWEEN)
    strays = np.abs(_curve(draft, span, x) - _curve(flexible, span, x))
    return bool((strays <= allowed * np.ptp(draft.sample.y)).all())


def _risk(draft: Draft, straight: Draft, flexible: Draft, span: Span) -> float:
    """The squared error that a curve would add on new rows, were it wrong to bend on beyond these,
    as a share of the straight line's. Between that line and staying level counts as safe."""
    x, chances = likely_beyond(draft.sample.rows.number(span))
    if not len(x):
        return 0
    y, *safe = (_curve(each, span, x) for each in (draft, straight, flexible))
    usual = math.sqrt(np.mean(straight.unseen_losses**2)) or 1
    return float(chances @ np.minimum(np.abs(y - y.clip(*np.sort(safe, axis=0))) / usual, 30) ** 2)


def _polynomial(span: Span, degree: int) -> Polynomial:
    line, more = straight_line(span), degree - 1
    return replace(
        line,
        products=tuple((0,) * power for power in range(2, degree + 1)),
        centre=np.append(line.centre, np.zeros(more)),
        scale=np.append(line.scale, np.ones(more)),
    )


def _as_found(draft: Draft) -> Draft:
    """An S-curve with no weight on the columns that would move its middle or its steepness."""
    fit, theta = draft.fit, np.zeros_like(draft.fit.theta)
    X, y, family = fit.objective.X, fit.objective.y, fit.objective.family
    theta[:2, 0] = np.linalg.lstsq(X[:, :2], y)[0]
    parabola = replace(fit.parabola, slopes=family.derivatives(X @ theta, y)[0])
    return replace(draft, fit=replace(fit, theta=theta, scores=X @ theta, parabola=parabola))


def _s_curve(span: Span, x: Floats, y: Floats) -> SCurve:
    """On the input or, as for doses, on its logarithm: whichever fits better."""
    fits = [(*_best_s(x, x, y), False)]
    if x.min() >= 0 and len(np.unique(doses := x[x > LEAST_DOSE])) > 2:
        fits.append((*_best_s(np.log(np.maximum(x, LEAST_DOSE)), np.log(doses), y), True))
    _, middle, steepness, logarithmic = min(fits)
    return SCurve(span, logarithmic, middle, steepness)


def _best_s(u: Floats, measured: Floats, y: Floats) -> tuple[float, float, float]:
    """Squared error, middle and steepness. The two ends follow from those by a straight fit."""
    from scipy.optimize import least_squares  # slow to import, and most tables never need it

    start, length, centred = measured.min(), np.ptp(measured), y - y.mean()
    place = (u - start) / length

    def errors(guess: Floats) -> Floats:
        s = sigmoid(math.exp(guess[1]) * (place - guess[0]))
        s -= s.mean()
        found: Floats = centred - s * (s @ centred) / (s @ s + 1e-300)
        return found

    # No steeper than the measured values can tell: the rise takes at least one average gap.
    steepest = math.log(min(6 * len(np.unique(measured)), 400))
    middles = (np.quantile(measured, [0.1, 0.3, 0.5, 0.7, 0.9]) - start) / length
    grid = [np.array([middle, slope]) for middle in middles for slope in (1.5, steepest - 0.5)]
    first = min(grid, key=lambda guess: float(np.square(errors(guess)).sum()))
    best = least_squares(errors, first, bounds=([-1, -0.5], [2, steepest]), xtol=1e-10, ftol=1e-11)
    return best.cost, float(start + best.x[0] * length), math.exp(best.x[1]) / float(length)
