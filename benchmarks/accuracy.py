"""`best_fit` against CatBoost, both with their defaults, on real tables: error, time and ranges.

Run with `python -m benchmarks.accuracy [tuned-on] [untouched]`. Both get one thread, and are timed
by the processor time that they use.
"""

import argparse
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from catboost import CatBoostClassifier, CatBoostRegressor
from threadpoolctl import threadpool_limits

from benchmarks.real_tables import TUNED_ON, UNTOUCHED, Case, splits
from benchmarks.timing import print_table
from fitsheet import best_fit
from mlcore.types import Floats

SETS = {"tuned-on": TUNED_ON, "untouched": UNTOUCHED}
LEAST_CHANCE = 1e-6


@dataclass(frozen=True)
class Result:
    error: float  # ours over CatBoost's: RMSE, or log loss
    verdict_speed: float  # CatBoost's seconds over ours, to the verdict and its notes...
    model_speed: float  # ...and on to the model that is fitted on every row
    covered: float  # the share of test rows inside their 95% range; NaN for classes


def _loss(case: Case, predicted: Floats, truth: Floats) -> float:
    """For classes, `predicted` is the chance that each row's true class was given."""
    if case.classes:
        return float(-np.log(predicted.clip(LEAST_CHANCE)).mean())
    return float(np.mean((predicted - truth) ** 2))


def ours(case: Case, known: pd.DataFrame, new: pd.DataFrame) -> tuple[float, float, float, float]:
    """Mean loss, seconds to the verdict, seconds to the model, and coverage."""
    start = time.process_time()
    analysis = best_fit(known, case.target)
    _ = analysis.verdict, analysis.notes
    judged, model = time.process_time() - start, analysis.model
    seconds, truth = (judged, time.process_time() - start), new[case.target].to_numpy()
    found = model.predict(new.drop(columns=case.target))
    if not case.classes:
        covered = float(np.mean((found["low"] <= truth) & (truth <= found["high"])))
        return _loss(case, found["prediction"].to_numpy(), truth), *seconds, covered
    labels, found = [str(label).lower() for label in truth], found.rename(columns=str.lower)
    if len(model.target.classes) == 2:
        chance = found["probability"].to_numpy()
        own = np.where(np.array(labels) == str(model.positive).lower(), chance, 1 - chance)
    else:
        own = np.array([found[f"probability of {c}"].iloc[at] for at, c in enumerate(labels)])
    return _loss(case, own, truth), *seconds, np.nan


def catboost(case: Case, known: pd.DataFrame, new: pd.DataFrame) -> tuple[float, float]:
    """Mean loss, and the seconds of one fit."""
    text = [name for name in known.select_dtypes(exclude=["number", "bool"]) if name != case.target]
    X, new_X = (
        rows.drop(columns=case.target).fillna(dict.fromkeys(text, "?")) for rows in (known, new)
    )
    kind = CatBoostClassifier if case.classes else CatBoostRegressor
    model = kind(verbose=0, thread_count=1, allow_writing_files=False, cat_features=text)
    y, truth = (rows[case.target].to_numpy(str if case.classes else float) for rows in (known, new))
    start = time.process_time()
    model.fit(X, y)
    seconds = time.process_time() - start
    if not case.classes:
        return _loss(case, model.predict(new_X), truth), seconds
    own = (model.predict_proba(new_X) * (model.classes_ == truth[:, None])).sum(axis=1)
    return _loss(case, own, truth), seconds


def race(case: Case) -> Result:
    runs = [(*ours(case, *split), *catboost(case, *split)) for split in splits(case.load())]
    loss, judged, fitted, covered, their_loss, their_seconds = np.mean(runs, axis=0)
    error = (loss / their_loss) ** (1 if case.classes else 0.5)
    return Result(error, their_seconds / judged, their_seconds / fitted, covered)


def _line(name: str, figures: Sequence[float]) -> list[str]:
    error, verdict, model, covered = figures
    ranges = "" if np.isnan(covered) else f"{covered:.1%}"
    return [name, f"{error:.3f}", f"{verdict:.1f}×", f"{model:.1f}×", ranges]


def lines(cases: Sequence[Case]) -> Iterator[list[str]]:
    rows = []
    for case in cases:
        rows.append(list(vars(race(case)).values()))
        yield _line(case.table, rows[-1])
    ratios, covered = np.array(rows)[:, :3], np.array(rows)[:, 3]
    yield _line("Geometric mean", [*np.exp(np.log(ratios).mean(axis=0)), np.nanmean(covered)])
    yield _line("Median", [*np.median(ratios, axis=0), np.nanmedian(covered)])
    yield _line("Worst", [ratios[:, 0].max(), *ratios[:, 1:].min(axis=0), np.nanmin(covered)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", choices=[*SETS, []])
    threadpool_limits(1)
    for name in parser.parse_args().sets or SETS:
        headings = name, "Error / CatBoost's", "Speed to verdict", "Speed to model", "Ranges hold"
        print_table(headings, lines(SETS[name]))


if __name__ == "__main__":
    main()
