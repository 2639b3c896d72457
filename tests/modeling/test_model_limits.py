import subprocess
import sys
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from made_up_frames import INPUTS, houses, said, xy

from fitsheet import Spec, UserError, compare, train
from fitsheet.tables import as_table

CAPPED = """
import os, resource
os.environ["OPENBLAS_NUM_THREADS"] = "1"
import numpy as np, pandas as pd, psutil
from fitsheet import Spec, UserError, compare, train

train(pd.DataFrame({"x": [1, 2, 4], "y": [1, 3, 4]}), Spec("y"))  # libraries reserve theirs
wide = pd.DataFrame(np.random.default_rng(0).normal(size=(2_000, 500))).add_prefix("x")
long = pd.DataFrame({"x": np.sin(np.arange(200_000)), "y": np.arange(200_000)})
jobs = [(wide, Spec("x0", tuple(wide.columns[1:]), 20)), (long, Spec("y", task="class"))]
resource.setrlimit(resource.RLIMIT_DATA, (psutil.Process().memory_info().data + 2**28,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
for frame, spec in jobs:
    for job in (train, lambda frame, spec: compare(frame, spec, [spec.degree])):
        try:
            job(frame, spec)
        except UserError as error:
            print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory is Linux's")
def test_huge_jobs_are_refused_under_a_cap_on_memory_and_time():
    root = Path(__file__).parents[2]
    done = subprocess.run([sys.executable, "-c", CAPPED], capture_output=True, text=True, cwd=root)
    assert done.stdout.count("terms, and the limit is 1,000") == 2, done.stderr
    assert done.stdout.count("200,000 different values, and the limit is 50 classes") == 2


def test_a_small_table_with_a_class_for_every_row_is_refused_too():
    with pytest.raises(UserError, match="a different value in nearly every row"):
        train(xy(np.sin(range(40)), [f"name {n}" for n in range(40)]), Spec("y"))


@pytest.mark.parametrize(
    ("m", "classes", "degree", "limit"),
    [(50_000, 0, 15, "rows × terms"), (200, 4, 10, "terms × classes")],
)
def test_hosted_limits_name_what_is_too_large(m, classes, degree, limit, monkeypatch):
    monkeypatch.setenv("FITSHEET_LIMITS", "hosted")
    frame = houses(m, classes).assign(plot=lambda f: np.sin(f.index))
    with pytest.raises(UserError, match=limit):
        train(frame, Spec("y", ("size", "age", "plot")[: 3 if classes else 2], degree))


def test_a_grid_past_a_limit_is_trimmed_and_says_how():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 60))).add_prefix("x")
    study = compare(frame, Spec("x0"), range(1, 13))
    assert study.degrees == (1,)
    assert "degree 2 would have 1,829 terms, and the limit is 1,000" in said(study)


@pytest.mark.parametrize("classes", [0, 2, 4])
def test_a_fit_takes_at_most_four_times_its_matrix(classes):
    table = as_table(houses(60_000, classes))
    tracemalloc.start()
    run = train(table, Spec("y", INPUTS, degree=5))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4 * 8 * len(run.dataset.train) * len(run.model.theta)
