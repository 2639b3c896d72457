"""Forecast one series: a penalised regression on level, trend and season, averaged over penalties."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import stdtrit

from fitsheet.forecast import oddities
from fitsheet.forecast.averaging import Average, Candidates, average
from fitsheet.forecast.calendar import Calendar
from fitsheet.forecast.columns import drifting, fixed_columns, seen_cycles
from fitsheet.forecast.evidence import NEGLIGIBLE, Regression, heaviest
from fitsheet.forecast.penalties import drift_grid, pace_of
from fitsheet.forecast.scales import MOST_ZEROS, Scale, scales_for
from fitsheet.forecast.special_days import SpecialDay, find_special_days
from fitsheet.model.terms.timeline import LARGEST_EXPONENT
from mlcore.types import Floats, Ints, Mask

SCREENED_PERIODS = 800  # a longer history tries every penalty on its latest periods only
SHORTLIST, MOST_AVERAGED = 10, 40
CELLS_AVERAGED = 6_000_000
# Real series break their own patterns, which no fit to the past can foresee. Ranges are wider for it.
WIDENING, WIDENING_WHEN_SHORT = 0.98, 5.0
TOTALS_MATTER = 13  # with this many periods a year, a forecast is the mean and not the median


@dataclass(frozen=True, eq=False)
class History:
    """A value for each period from `first`. Gaps are NaN, but the first and last are not."""

    calendar: Calendar
    first: int
    values: Floats
    inputs: Floats  # [period, input], with 0 as the usual value

    def until(self, periods: int) -> "History":
        end = np.flatnonzero(~np.isnan(self.values[:periods]))[-1] + 1
        return replace(self, values=self.values[:end], inputs=self.inputs[:end])

    def latest(self, periods: int) -> "History":
        cut = max(len(self.values) - periods, 0)
        cut += int(np.isnan(self.values[cut:]).argmin())
        return History(self.calendar, self.first + cut, self.values[cut:], self.inputs[cut:])

    def positions(self, ahead: int = 0) -> Ints:
        return self.first + np.arange(len(self.values) + ahead)


@dataclass(frozen=True, eq=False)
class Outlook:
    """In the target's units, with the inputs at their usual values, for the history and ahead."""

    expected: Floats
    low: Floats
    high: Floats
    level: Floats
    season: Floats  # what the cycles add to the level
    together: Floats  # ahead: the range of the total so far, as a share of the ranges added up
    effects: Floats  # for each input: an amount, or the log of a factor
    effect_errors: Floats
    multiplies: bool
    one_offs: Ints  # periods of the history that were left out
    special_days: tuple[SpecialDay, ...]
    shortlist: Ints | None  # the rows of variances that a long history was fitted with

    def moved(self, figures: Floats, inputs: Floats) -> Floats:
        """Figures at the usual inputs, taken to these."""
        change = inputs @ self.effects
        if not self.multiplies:
            return figures + change
        return figures * np.exp(np.minimum(change, LARGEST_EXPONENT))


@dataclass(frozen=True, eq=False)
class _Blend:
    shares: list[float]
    scales: list[Scale]
    averages: list[Average]
    shortlist: Ints | None

    @property
    def leader(self) -> Average:
        return self.averages[int(np.argmax(self.shares))]


def forecast_history(history: History, ahead: int, shortlist: Ints | None = None) -> Outlook:
    calendar, values = history.calendar, history.values
    cycle = max(drifting(seen_cycles(calendar, len(values))), default=1)
    closed = np.resize(oddities.closed_slots(values, cycle), len(values) + ahead)
    values = np.where(closed[: len(values)], np.nan, values)
    size = np.sqrt(np.mean(history.inputs**2, axis=0))
    size[size == 0] = 1
    history = replace(history, inputs=history.inputs / size)
    blend = _blend(replace(history, values=values), closed[len(values) :], (), shortlist)

    known, special, odd = ~np.isnan(values), tuple[SpecialDay, ...](), np.zeros(len(values), bool)
    if np.mean(values[known] == 0) <= MOST_ZEROS:
        scores = oddities.standardised(blend.leader.oddness, known)
        special = find_special_days(scores[known], calendar, history.positions()[known])
        odd = oddities.one_offs(scores, calendar)
        for day in special:
            odd &= day.falls_on(calendar.moments(history.positions())) == 0
    if special or odd.any():
        cleaned = replace(history, values=np.where(odd, np.nan, values))
        blend = _blend(cleaned, closed[len(values) :], special, shortlist)

    paths = sum(
        share * _in_units(scale, fit, history, known, odd)
        for share, scale, fit in zip(blend.shares, blend.scales, blend.averages, strict=True)
    )
    expected, low, high, level, seasonal = np.asarray(paths)
    expected, low, high, seasonal = np.where(closed, 0, [expected, low, high, seasonal])
    scale, fit = blend.scales[0], blend.leader
    units = (1 if scale.logged else scale.size) / size
    return Outlook(
        expected,
        low,
        high,
        level,
        seasonal - level,
        np.minimum(fit.total_spread / (np.cumsum(fit.spread * ~closed[len(values) :]) + 1e-300), 1),
        fit.effects * units,
        fit.effect_errors * units,
        scale.logged,
        np.flatnonzero(odd),
        special,
        blend.shortlist,
    )


def _blend(
    history: History, closed: Mask, special_days: tuple[SpecialDay, ...], shortlist: Ints | None
) -> _Blend:
    calendar, values, past = history.calendar, history.values, len(history.values)
    ahead = len(closed)
    pace, has_inputs = pace_of(calendar), bool(history.inputs.shape[1])
    drifts, variances, beliefs = drift_grid(pace, drifting(seen_cycles(calendar, past)))
    columns = fixed_columns(calendar, pace, history.positions(ahead), history.inputs, special_days)
    scales = scales_for(values[~np.isnan(values)], may_shift=not has_inputs)
    regression = Regression(drifts, columns, values, scales, closed)
    affordable = max(1, CELLS_AVERAGED // regression.cost(past + ahead))

    known = np.flatnonzero(regression.known)
    if len(known) > SCREENED_PERIODS:
        if shortlist is None:
            latest = regression.evidence(variances, known[-SCREENED_PERIODS])
            totals = regression.weights(latest, beliefs).sum(axis=(0, 2))
            shortlist = np.argsort(-totals, kind="stable")[: min(SHORTLIST, affordable)]
        variances, beliefs = variances[shortlist], beliefs[shortlist]
    # Where the periods ahead add little, one pass serves both to weigh and to forecast.
    every = (
        regression.whiten(variances) if len(variances) <= affordable and 2 * ahead < past else None
    )
    evidence = regression.evidence_in(every) if every else regression.evidence(variances)
    weights = regression.weights(evidence, beliefs)
    rows = heaviest(weights, min(MOST_AVERAGED, affordable))
    variances, weights = variances[rows], weights[:, rows]
    shares = weights.sum(axis=(1, 2))
    # An input's effect is either an amount or a factor, so with inputs one scale is taken.
    used = np.flatnonzero(shares >= (1 if has_inputs else NEGLIGIBLE) * shares.max())
    used = used[:1] if has_inputs else used
    whitened = (every[0][rows], every[1][rows]) if every else regression.whiten(variances)
    candidates = Candidates(regression, variances, *whitened)
    averages = [average(candidates, int(i), weights[i] / shares[i], pace.usual) for i in used]
    kept = (shares[used] / shares[used].sum()).tolist()
    return _Blend(kept, [scales[i] for i in used], averages, shortlist)


def _in_units(scale: Scale, fit: Average, history: History, known: Mask, odd: Mask) -> Floats:
    """Rows: expected, low, high, the level, and the level with its season."""
    past, seen = len(known), int(known.sum())
    centre = fit.level + fit.season + fit.echo
    half = _multiplier(fit, seen, odd.sum() / seen) * np.pad(fit.spread, (past, 0), "edge")
    lift = 0.0
    if scale.logged and history.calendar.per_year >= TOTALS_MATTER:
        # The exponential of a mean log is a median. Duan's smearing makes it the mean.
        used = known & ~odd
        fitted = (fit.level + fit.season)[:past] + history.inputs @ fit.effects
        lift = float(np.log(np.exp(scale.apply(history.values[used]) - fitted[used]).mean()))
    expected = centre + np.minimum(lift, half / 2)
    level = fit.level + lift
    return scale.undo(np.array([expected, centre - half, centre + half, level, level + fit.season]))


def _multiplier(fit: Average, seen: int, odd_share: float) -> float:
    """Standard deviations to either side of a 95% range. One-offs use up part of the other 5%."""
    covered = min(0.95 / (1 - odd_share), 0.99)
    normal = float(stdtrit(max(seen - 3, 2), (1 + covered) / 2))
    found = np.quantile(np.abs(fit.past_misses), covered) if len(fit.past_misses) else 0.0
    return max(normal, float(found)) * (WIDENING + WIDENING_WHEN_SHORT / seen)
