"""Are p-values and claimed errors honest on awkward tables?

    python -m benchmarks.honesty [trials] [part of a case's name]

Each table goes through `best_fit` and through the Linear page's own path, with no options.
"""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import statsmodels.formula.api as smf
from numpy.random import Generator

from fitsheet import Model, best_fit
from fitsheet.analysis import Analysis, fits
from fitsheet.teach.training import Run

TRIALS, FRESH_ROWS = 200, 4_000
MOST_FALSE, MOST_OFF = 0.10, 0.25


def blanks(rng: Generator, effect: float) -> pd.DataFrame:
    x = rng.normal(size=300)
    income = 50 + 8 * x + rng.normal(0, 6, 300)
    y = 3 * income + effect * x + rng.normal(0, 10, 300)
    return pd.DataFrame({"income": np.where(rng.random(300) < 0.3, np.nan, income), "x": x, "y": y})


def growing_noise(rng: Generator, effect: float) -> pd.DataFrame:
    x, other = rng.lognormal(0, 0.7, 200), rng.normal(size=200)
    return pd.DataFrame(
        {"x": x, "other": other, "y": effect * x + other + x * rng.normal(size=200)}
    )


def unequal_groups(rng: Generator, effect: float) -> pd.DataFrame:
    few, other = rng.permutation(200) < 20, rng.normal(size=200)
    y = effect * few + other + np.where(few, 4, 1) * rng.normal(size=200)
    return pd.DataFrame({"x": np.where(few, "b", "a"), "other": other, "y": y})


def repeated_customers(rng: Generator, effect: float) -> pd.DataFrame:
    """The column's name says nothing, and its codes are numbers."""
    who, items = rng.integers(40, size=400), rng.normal(size=400)
    codes, x, quirk = rng.choice(9_000, 40, replace=False) + 1_000, *rng.normal(size=(2, 40))
    y = effect * x[who] + items + quirk[who] + rng.normal(size=400)
    return pd.DataFrame({"who": codes[who], "x": x[who], "items": items, "y": y})


def _weekly(x: np.ndarray, y: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(
        {"day": pd.date_range("2021-01-04", periods=len(x), freq="W"), "x": x, "y": y}
    )


def _lasting(rng: Generator, memory: float, rows: int) -> np.ndarray:
    return np.convolve(rng.normal(size=rows), memory ** np.arange(rows))[:rows]


def trending_series(rng: Generator, effect: float) -> pd.DataFrame:
    x, y = (0.05 * np.arange(156) + _lasting(rng, 0.7, 156) for _ in "xy")
    return _weekly(x, y + effect * x)


def random_walks(rng: Generator, effect: float) -> pd.DataFrame:
    x, y = rng.normal(0.1, 1, (2, 156)).cumsum(axis=1)
    return _weekly(x, y + effect * x)


def plain(rng: Generator, effect: float) -> pd.DataFrame:
    x, other = rng.normal(size=(2, 100))
    return pd.DataFrame({"x": x, "other": other, "y": effect * x + other + rng.normal(size=100)})


@dataclass(frozen=True)
class Case:
    make: Callable[[Generator, float], pd.DataFrame]
    effect: float  # of x, where there is one
    errors: str  # statsmodels' matching ones


CASES = (
    Case(blanks, 4, "nonrobust"),  # on the complete rows
    Case(growing_noise, 0.8, "HC3"),
    Case(unequal_groups, 3, "HC3"),
    Case(repeated_customers, 0.55, "cluster"),
    Case(trending_series, 0.4, "HAC"),
    Case(random_walks, 0.8, "HAC"),
    Case(plain, 0.3, "nonrobust"),
)


def linear_page(analysis: Analysis) -> Run:
    return fits.page_run(analysis, 1, may_bend=False)


def referee(frame: pd.DataFrame, errors: str) -> float:
    frame = frame.dropna()
    more: dict[str, Any] = {"cluster": {"groups": frame.get("who")}, "HAC": {"maxlags": 12}}
    if "day" in frame:
        frame = frame.assign(day=range(len(frame)))
    formula = "y ~ " + " + ".join(frame.columns.difference(["y", "who"]))
    fit = smf.ols(formula, frame).fit(cov_type=errors, cov_kwds=more.get(errors), use_t=True)
    return float(fit.pvalues.filter(regex="^x").iloc[0])


def p_values(frame: pd.DataFrame, errors: str) -> list[float]:
    """Of x: by `best_fit`, on the Linear page, and by statsmodels on that page's training rows."""
    analysis = best_fit(frame, "y")
    run = linear_page(analysis)
    rows = frame.iloc[run.dataset.train]
    return [
        analysis.effects()["p_value"].get("x", 1.0),
        run.model.coefficients()["p_value"].filter(regex="^x").iloc[0],
        referee(rows, errors),
        referee(rows, "nonrobust"),
    ]


def skewed_inputs(rng: Generator) -> tuple[pd.DataFrame, pd.DataFrame]:
    a, b = rng.lognormal(0, 1, (2, 300 + FRESH_ROWS))
    frame = pd.DataFrame({"a": a, "b": b, "y": 40 * np.log(a) + 25 * np.sqrt(b)})
    frame["y"] += rng.normal(0, 30, len(frame))
    return frame[:300], frame[300:]


def repeated_people(rng: Generator) -> tuple[pd.DataFrame, pd.DataFrame]:
    who = np.append(np.arange(60).repeat(8), 60 + np.arange(FRESH_ROWS))
    age, height, quirk = rng.normal(size=(3, who.max() + 1))[:, who]
    hours = rng.normal(size=len(who))
    y = 3 * hours + 2 * age + 5 * quirk + rng.normal(size=len(who))
    frame = pd.DataFrame({"who": 101 + who, "age": age, "height": height, "hours": hours, "y": y})
    return frame[:480], frame[480:]


def copies(rng: Generator) -> tuple[pd.DataFrame, pd.DataFrame]:
    X = rng.normal(size=(100 + FRESH_ROWS, 8)).round(2)
    frame = pd.DataFrame(X).add_prefix("x").assign(y=X[:, 0] + rng.normal(size=len(X)))
    return pd.concat([frame[:100]] * 3, ignore_index=True), frame[100:]


def dated_rows(rng: Generator) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The fresh rows are the next fifth as many weeks."""
    x, level = rng.normal(size=300), rng.normal(0.05, 0.15, 300).cumsum()
    frame = _weekly(x, 20 + 2 * x + level + _lasting(rng, 0.5, 300))
    return frame[:250], frame[250:]


def claimed_over_real(known: pd.DataFrame, fresh: pd.DataFrame) -> list[float]:
    def real(model: Model) -> float:
        return float(np.sqrt(np.mean((model.predict(fresh)["prediction"] - fresh["y"]) ** 2)))

    analysis = best_fit(known, "y")
    run = linear_page(analysis)
    claimed = fits.assessment(analysis, run).errors[1]
    return [analysis.error / real(analysis.model), claimed / real(run.refit())]


def main(trials: int = TRIALS, only: str = "") -> bool:
    honest = True
    print("| p < 0.05 | True effect | best_fit | Linear page | statsmodels | Classical |")
    for case in (case for case in CASES if only in case.make.__name__):
        for effect in (0, case.effect):
            tables = (case.make(np.random.default_rng(seed), effect) for seed in range(trials))
            shares = (np.array([p_values(table, case.errors) for table in tables]) < 0.05).mean(0)
            honest &= bool(effect or shares[:2].max() <= MOST_FALSE)
            cells = " | ".join(f"{share:.1%}" for share in shares)
            print(f"| {case.make.__name__} | {effect} | {cells} |", flush=True)
    print("| Claimed over real error | best_fit: median, quartiles | Linear page |")
    for make in (skewed_inputs, repeated_people, copies, dated_rows):
        if only in make.__name__:
            ratios = [claimed_over_real(*make(np.random.default_rng(s))) for s in range(trials)]
            spread = np.quantile(ratios, [0.5, 0.25, 0.75], axis=0)
            honest &= bool(np.abs(spread[0] - 1).max() <= MOST_OFF)
            cells = " | ".join("{:.2f} ({:.2f} to {:.2f})".format(*each) for each in spread.T)
            print(f"| {make.__name__} | {cells} |", flush=True)
    return honest


if __name__ == "__main__":
    sys.exit(not main(int(sys.argv[1]) if sys.argv[1:] else TRIALS, "".join(sys.argv[2:3])))
