"""Thirty visitors on one server with the hosted limits, class after class, on loopback."""

import re
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

from benchmarks.driver import ROOT, serving
from benchmarks.headless import Visitor
from benchmarks.reading import as_csv
from benchmarks.release import RELEASE, released
from benchmarks.training import made_up
from fitsheet import Spec, train
from fitsheet.limits import PRESETS

VISITORS, ROWS = 30, 5_000
THINKING = 4.0  # seconds between a visitor's actions, at most
GRACE = 6  # seconds that a closed tab's session is kept: shortened, so that classes can follow fast
# The name of each class, its seconds between actions, and whether the heaviest job runs beside it.
Lesson = tuple[str, float, bool]
CLASSES = (
    ("First class", THINKING, False),
    ("Second class", THINKING, False),
    ("All clicking at once", 0, False),
    ("Beside the heaviest job", THINKING, True),
    ("Last class", THINKING, False),
)
HEADINGS = (
    "Class",
    "Median wait",
    "95th percentile",
    "Longest",
    "Peak memory",
    "Memory afterwards",
)


def pupil(url: str, thinking: float, number: int, has_best_fit: bool = True) -> list[float]:
    """Uploads a table of their own, gets the best fit, predicts and trains live. Returns each wait."""
    rng, target, waits = np.random.default_rng(number), f"pupil{number}", []
    frame = made_up(ROWS, 6, 2)
    frame[target] = frame.pop("y") * (number + 10)
    frame = frame.round(4)
    run = train(frame, Spec(target))
    expected = f"“{target}” by {run.model.outcome.error_text(run.scores['rmse']['holdout'])} on"
    with closing(Visitor(url)) as visitor:

        def act(action: Callable[[], None]) -> None:
            time.sleep(rng.uniform(0, thinking))
            start = time.perf_counter()
            action()
            waits.append(time.perf_counter() - start)
            assert set(re.findall(r"pupil\d+", visitor.text)) <= {target}, (
                "Another's data is shown."
            )
            visitor.watch()

        act(visitor.run)
        act(partial(visitor.upload, "class.csv", as_csv(frame)))
        if has_best_fit:
            act(partial(visitor.go, "best"))
            assert target in visitor.text
        act(partial(visitor.go, "predict"))
        act(partial(visitor.go, "linear"))
        assert expected in visitor.text, "The figures are not this table's."
        act(partial(visitor.go, "polynomial"))
        act(partial(visitor.slide, "Bendiness", "3"))
        assert "degree 3" in visitor.text
        act(partial(visitor.go, "overfitting"))
    return waits


def heaviest(url: str) -> float:
    """The most cells, classes and weights that the hosted limits allow: compared, then trained."""
    most, rng = PRESETS["hosted"], np.random.default_rng(0)
    inputs = most.weights // most.classes - 1
    X = rng.normal(size=(most.cells // (inputs + 1) - 1, inputs)).round(3)
    scores = X @ rng.normal(0, 0.3, (inputs, most.classes)) + rng.gumbel(
        size=(len(X), most.classes)
    )
    frame = pd.DataFrame(X).add_prefix("x").assign(y=[f"c{k}" for k in scores.argmax(axis=1)])
    with closing(Visitor(url)) as visitor:
        visitor.run()
        start = time.perf_counter()
        visitor.upload("heavy.csv", as_csv(frame))
        for page in ("best", "overfitting", "logistic"):
            visitor.go(page)
        visitor.watch()
        return time.perf_counter() - start


def megabytes(server: psutil.Process) -> float:
    total = server.memory_info().rss
    with suppress(psutil.NoSuchProcess):
        total += sum(child.memory_info().rss for child in server.children())
    return float(total / 1e6)


def peak_megabytes(server: psutil.Process, done: threading.Event) -> float:
    peak = 0.0
    while not done.wait(0.05):
        peak = max(peak, megabytes(server))
    return peak


def classes(folder: Path, lessons: Sequence[Lesson]) -> Iterator[tuple[str, ...]]:
    """One after another, on one server."""
    flag, settings = f"--server.disconnectedSessionTTL={GRACE}", {"FITSHEET_LIMITS": "hosted"}
    with serving(folder, flag, **settings) as server, ThreadPoolExecutor(VISITORS + 2) as pool:
        process, visit = psutil.Process(server.pid), partial(pupil, has_best_fit=folder == ROOT)
        for turn, (name, thinking, with_heaviest) in enumerate(lessons):
            done, numbers = threading.Event(), range(turn * VISITORS, (turn + 1) * VISITORS)
            peak = pool.submit(peak_megabytes, process, done)
            try:
                heavy = pool.submit(heaviest, server.url) if with_heaviest else None
                waits = np.array(list(pool.map(partial(visit, server.url, thinking), numbers)))
                label = f"{name} ({heavy.result():.0f} s)" if heavy else name
            finally:
                done.set()
            time.sleep(GRACE + 2)
            times = (f"{wait:.1f} s" for wait in np.quantile(waits, [0.5, 0.95, 1]))
            yield label, *times, f"{peak.result():.0f} MB", f"{megabytes(process):.0f} MB"


def rows() -> Iterator[tuple[str, ...]]:
    with released() as old:
        for name, *figures in classes(old, CLASSES[:3]):
            yield f"{name}, release {RELEASE}", *figures
    yield from classes(ROOT, CLASSES)
