"""Training and comparing, beside scikit-learn, glum and statsmodels.

Every peer's answer is checked against ours.
"""

import tracemalloc
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from benchmarks import peers
from benchmarks.timing import Job, Row, timed
from fitsheet import Descent, Spec, compare, train
from fitsheet.data.dataset import Dataset
from fitsheet.evaluate.folds import make_folds
from mlcore.types import Floats

# Rows, numeric columns, and columns of twelve categories.
SHAPES = ((1_000, 8, 0), (100_000, 20, 0), (1_000_000, 20, 0), (100_000, 200, 0), (100_000, 6, 6))
DEGREES, LAMBDAS = range(1, 13), np.geomspace(1e-3, 1e3, 20)
CLASS_DEGREES, CLASS_LAMBDAS = range(1, 7), np.geomspace(1e-2, 1e2, 10)


def made_up(m: int, numeric: int, categories: int = 0, classes: bool = False) -> pd.DataFrame:
    """Correlated columns in unlike units, and a target `y` that depends on all of them."""
    rng = np.random.default_rng(m + numeric)
    values = rng.normal(size=(numeric, m)) + 0.7 * rng.normal(size=m)
    score = rng.normal(size=numeric) @ values / np.sqrt(numeric)
    values = (values + 3) * rng.lognormal(0, 2, (numeric, 1))
    frame = pd.DataFrame({f"x{i}": column for i, column in enumerate(values)})
    for i in range(categories):
        codes = rng.integers(12, size=m)
        frame[f"c{i}"] = pd.Categorical.from_codes(codes, pd.Index(list("abcdefghijkl")))
        score += rng.normal(0, 0.4, 12)[codes]
    y = (score > rng.logistic(size=m)).astype(int) if classes else score + rng.normal(size=m)
    return pd.concat([frame, pd.Series(y, name="y")], axis=1)


def curve(m: int, inputs: int, classes: bool = False) -> pd.DataFrame:
    rng = np.random.default_rng(m)
    x = rng.uniform(-2, 2, (m, inputs))
    score = 2 * np.sin(2 * x[:, 0]) + x[:, -1] ** 2 - 1
    y = (score > rng.logistic(size=m)).astype(int) if classes else score + rng.normal(size=m)
    return pd.DataFrame(x).add_prefix("x").assign(y=y)


def spec_for(frame: pd.DataFrame) -> Spec:
    return Spec("y", tuple(frame.columns.tolist()[:-1]))


def race(job: str, ours: Job, rivals: Mapping[str, Job], expected: Floats, within: float) -> Row:
    """Our time beside that of the fastest rival whose answer is ours."""
    times = {}
    for name, rival in rivals.items():
        seconds, answer = timed(rival)
        if np.abs(answer - expected).max() <= within * np.abs(expected).max():
            times[name] = seconds
    if not times:
        raise AssertionError(f"{job}: no peer gives our answer.")
    fastest = min(times, key=times.__getitem__)
    return job, fastest, timed(ours)[0], times[fastest]


def weights(frame: pd.DataFrame, holdout: Any = 0.2) -> Floats:
    """In the file's own units. The held-out error is worked out by the call."""
    run = train(frame, spec_for(frame), holdout)
    return run.model.coefficients()["estimate"].to_numpy()[1:]


def by_default(frame: pd.DataFrame) -> object:
    run = train(frame, Spec("y"))
    return run.model.coefficients(), run.scores, run.notes


def shape_name(m: int, numeric: int, categories: int) -> str:
    return f"{m:,} × {numeric + categories}" + f" ({categories} categorical)" * bool(categories)


def train_rows(classes: bool) -> Iterator[Row]:
    for shape in SHAPES:
        frame = made_up(*shape, classes)
        rivals = peers.logistic(frame) if classes else peers.linear(frame)
        expected = weights(frame, peers.split(frame.index)[1])
        job = f"{'Logistic' if classes else 'Linear'} train, {shape_name(*shape)}"
        given = race(job, partial(weights, frame), rivals, expected, 1e-4 if classes else 1e-7)
        yield given
        _, peer, _, seconds = given
        yield (
            "…with suggested inputs, scores and notes",
            peer,
            timed(partial(by_default, frame))[0],
            seconds,
        )


def cv_errors(frame: pd.DataFrame, degrees: range, lambdas: Floats) -> tuple[Floats, Dataset]:
    study = compare(frame, spec_for(frame), degrees, lambdas.tolist(), folds=5)
    study.best  # noqa: B018  the recommendation is part of the job
    return study.errors["cv_error"].to_numpy(), study.dataset


def compare_rows() -> Iterator[Row]:
    for m, inputs, classes in (
        (400, 1, False),
        (5_000, 2, False),
        (100_000, 1, False),
        (400, 2, True),
        (20_000, 2, True),
    ):
        frame = curve(m, inputs, classes)
        degrees, lambdas = (CLASS_DEGREES, CLASS_LAMBDAS) if classes else (DEGREES, LAMBDAS)
        ours = partial(cv_errors, frame, degrees, lambdas)
        errors, dataset = ours()
        folds = [(fold.train, fold.test) for fold in make_folds(dataset, 5)]
        grid = peers.Grid(frame, dataset.train, folds, degrees, lambdas)
        job = f"compare{' for classes' * classes}, {len(degrees)} degrees × {len(lambdas)} λ, "
        job += shape_name(m, inputs, 0)
        # The ...CV estimators scale once and not in each fold, so only their lowest error compares.
        lowest = errors.min(keepdims=True)
        yield race(job, ours, grid.logistic_cv() if classes else grid.ridge_cv(), lowest, 0.03)
        if not classes and m <= 5_000:
            yield race(job, ours, {"GridSearchCV": grid.search}, errors, 1e-6)


def descent_weights(frame: pd.DataFrame, steps: int, alpha: float) -> Floats:
    run = train(frame, replace(spec_for(frame), solver=Descent(alpha, steps)), holdout=0)
    run.history  # noqa: B018  the cost curve is part of the job
    return run.model.theta[:, 0]


def descent_rows() -> Iterator[Row]:
    for m, n, name, loop in (
        (100_000, 20, "vectorised textbook loop", peers.vectorised_descent),
        (200, 3, "plain Python loop", peers.plain_descent),
    ):
        frame = made_up(m, n)
        ours = partial(descent_weights, frame, 1_000, 0.01)
        rivals: dict[str, Job] = {name: partial(loop, frame, 1_000, 0.01)}
        yield race(f"1,000 batch steps, {shape_name(m, n, 0)}", ours, rivals, ours(), 1e-9)


def rows() -> Iterator[Row]:
    yield from train_rows(classes=False)
    yield from train_rows(classes=True)
    yield from compare_rows()
    yield from descent_rows()


def memory() -> Iterator[tuple[str, str]]:
    """(job, its peak memory over the size of the training rows' model matrix)."""
    for classes in (False, True):
        for shape in SHAPES[1:]:
            frame = made_up(*shape, classes)
            tracemalloc.start()
            run = train(frame, spec_for(frame))
            run.scores  # noqa: B018
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            job = f"{'Logistic' if classes else 'Linear'} train, {shape_name(*shape)}"
            yield job, f"{peak / (8 * len(run.dataset.train) * len(run.model.theta)):.1f}×"
