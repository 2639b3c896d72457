"""How forecasts made at earlier dates fared, beside the simple guesses that anyone could make."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fitsheet.evaluate.cross_validation import Losses
from fitsheet.evaluate.really_better import Bar, really_worse
from fitsheet.forecast.engine import History, forecast_history
from fitsheet.forecast.forecast import Forecast, Member
from fitsheet.progress import Progress
from mlcore.types import Floats, Ints

MOST_ORIGINS, FEWEST_ORIGINS, MOST_FITS = 6, 2, 90
SHORTEST_TRIAL, LONGEST_TRIAL = 4, 15_000  # periods of history
CLEARLY = Bar(1, 0.06, 1)  # a guess is beaten by one standard error, and 3% of the typical miss
ABOUT_AS_GOOD = 1.4  # in squared error: the plainest guess within this of the best is the one shown
LAST, AVERAGE = "last", "average"  # the other guesses are named for the cycle that they repeat


@dataclass(frozen=True, eq=False)
class Trial:
    """One forecast from an earlier date, made from the rows before it alone."""

    start: int  # the first period forecast
    actual: Floats
    figures: Floats  # rows: prediction, low, high
    guesses: dict[str, Floats]


@dataclass(frozen=True, eq=False)
class Record:
    """Errors are root mean squares over every period from 1 to `distance` ahead."""

    trials: tuple[Trial, ...]
    distance: int
    error: float
    guess: str  # the simple guess to compare with
    guess_error: float
    better: bool  # than that guess, by more than luck
    held: float  # the share of actual values inside the 95% range
    size: float  # of the average actual value


def try_earlier(forecast: Forecast, periods: int, progress: Progress) -> list[tuple[Trial, ...]]:
    """For each running series."""
    members = forecast.running
    origins = int(np.clip(MOST_FITS // len(members), FEWEST_ORIGINS, MOST_ORIGINS))
    found = []
    for done, member in enumerate(members):
        cuts, distance = _cuts(member.series.history, periods, origins)
        # The earliest comes first: a long history's shortlist of penalties serves later dates too.
        trials, shortlist = list[Trial](), None
        for tried, cut in enumerate(cuts[::-1].tolist()):
            progress((done + tried / len(cuts)) / len(members))
            trial, shortlist = _trial(member, cut, distance, shortlist)
            trials.insert(0, trial)
        found.append(tuple(trial for trial in trials if not np.isnan(trial.actual).all()))
    return found


def record_of(trials: tuple[Trial, ...]) -> Record:
    def squares(guess: Callable[[Trial], Floats]) -> Floats:
        return np.array([np.nanmean((guess(trial) - trial.actual) ** 2) for trial in trials])

    def guessed(name: str) -> Floats:
        return squares(lambda trial: trial.guesses.get(name, trial.guesses[LAST]))

    own = squares(lambda trial: trial.figures[0])
    means = {name: float(guessed(name).mean()) for name in trials[0].guesses}
    least = min(means.values())
    guess = next(name for name, mean in means.items() if mean <= ABOUT_AS_GOOD * least)
    rival = guessed(guess)
    error, guess_error = math.sqrt(own.mean()), math.sqrt(rival.mean())
    order = np.arange(len(trials))
    better = really_worse(
        Losses(np.column_stack([own, rival]), np.ones_like(order), order), 0, CLEARLY
    )[1]
    actual = np.concatenate([trial.actual for trial in trials])
    _, low, high = np.hstack([trial.figures for trial in trials])
    size = float(np.nanmean(np.abs(actual)))
    rounding = 1e-9 * size
    inside = (low - rounding <= actual) & (actual <= high + rounding)
    return Record(
        trials,
        max(len(trial.actual) for trial in trials),
        error,
        guess,
        guess_error,
        bool(better and guess_error > rounding and own.mean() < least),
        float(inside[~np.isnan(actual)].mean()),
        size,
    )


def _cuts(history: History, periods: int, origins: int) -> tuple[Ints, int]:
    """Lengths of history to forecast from, latest first, and how far ahead they can be checked."""
    length, known = len(history.values), np.flatnonzero(~np.isnan(history.values))
    shortest = max(int(known[SHORTEST_TRIAL - 1]) + 1, length // 2)
    # Leave room for a few origins. Each keeps the two turns that it needs to see a season.
    for cycle in history.calendar.cycles:
        if length >= (turns := math.ceil(2 * cycle.periods)) + max(3, cycle.periods / 2):
            shortest = max(shortest, turns)
    distance = max(1, min(periods, length - shortest - min(2, (length - shortest) // 3)))
    stride = max(1, min(math.ceil(0.4 * distance), (length - distance - shortest) // (origins - 1)))
    cuts = length - distance - stride * np.arange(origins)
    return cuts[cuts >= min(shortest, cuts[0])], distance


def _trial(
    member: Member, cut: int, distance: int, shortlist: Ints | None
) -> tuple[Trial, Ints | None]:
    whole = member.series.history
    history, ahead = whole.until(cut), slice(cut, cut + distance)
    latest, steps = history.latest(LONGEST_TRIAL), ahead.stop - len(history.values)
    outlook = forecast_history(latest, steps, shortlist)
    paths = np.array([outlook.expected, outlook.low, outlook.high])[:, -distance:]
    figures = np.clip(outlook.moved(paths, whole.inputs[ahead]), member.floor, member.ceiling)

    known = np.flatnonzero(~np.isnan(history.values))
    filled = np.interp(np.arange(cut), known, history.values[known])
    guesses = {LAST: np.full(distance, filled[-1])}
    for cycle in history.calendar.cycles:
        if (lag := history.calendar.lag(cycle)) <= cut:
            guesses[cycle.name] = np.resize(filled[-lag:], distance)
    guesses[AVERAGE] = np.full(distance, history.values[known].mean())
    return Trial(whole.first + cut, whole.values[ahead], figures, guesses), outlook.shortlist
