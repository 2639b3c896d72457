"""Do the 95% ranges hold 95% of new rows?

Run with `python -m benchmarks.coverage [ames.csv]`. The optional file is the Ames housing data,
with columns `price` and `area`.
"""

import argparse
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from fitsheet import Model, Spec, read_table, train
from mlcore.types import Floats

NEW_ROWS = 500
Noise = Callable[
    [np.random.Generator, Floats], Floats
]  # given the true means, which lie near 1 to 9
NOISES: dict[str, Noise] = {
    "even": lambda rng, mean: rng.normal(size=len(mean)),
    "heavy-tailed": lambda rng, mean: rng.standard_t(3, len(mean)),
    "skewed": lambda rng, mean: rng.exponential(size=len(mean)) - 1,
    "growing": lambda rng, mean: rng.normal(size=len(mean)) * mean * 0.2,
    "fast-growing": lambda rng, mean: rng.normal(size=len(mean)) * mean**2 * 0.03,
    "shrinking": lambda rng, mean: rng.normal(size=len(mean)) * (10 - mean) * 0.2,
    "log-normal": lambda rng, mean: np.exp(mean / 2 + rng.normal(0, 0.3, len(mean))) - mean,
}


@dataclass(frozen=True)
class Case:
    errors: str
    rows: int
    inputs: int = 1
    degree: int = 1
    lam: float = 0.0

    def sample(self, rng: np.random.Generator, m: int) -> pd.DataFrame:
        x = rng.uniform(-1, 1, (m, self.inputs))
        mean = 5 + 4 * x @ np.full(self.inputs, self.inputs**-0.75)
        return pd.DataFrame(x).add_prefix("x").assign(y=mean + NOISES[self.errors](rng, mean))

    def fits(self, trials: int, seed: int) -> Iterator[tuple[Model, pd.DataFrame]]:
        """Each model with new rows to try it on."""
        rng, inputs = np.random.default_rng(seed), tuple(f"x{i}" for i in range(self.inputs))
        spec = Spec("y", inputs, self.degree, self.lam, log_target=self.errors == "log-normal")
        for _ in range(trials):
            yield train(self.sample(rng, self.rows), spec, 0).model, self.sample(rng, NEW_ROWS)


PLAIN_CASES = (
    Case("even", 12),
    Case("even", 50),
    Case("even", 60, degree=5),
    Case("even", 60, inputs=20),
    Case("even", 1_000, inputs=5),
    Case("heavy-tailed", 100),
    Case("heavy-tailed", 1_000),
    Case("skewed", 100),
    Case("skewed", 1_000),
    Case("log-normal", 100),
    *(Case("growing", rows) for rows in (30, 60, 200, 2_000)),
    Case("growing", 300, inputs=5),
    *(Case("fast-growing", rows) for rows in (60, 300)),
    Case("shrinking", 200),
)
CASES = (
    *PLAIN_CASES,
    *(replace(case, lam=lam) for case in PLAIN_CASES[1:5] for lam in (1, 30)),
    Case("even", 30, inputs=40, lam=1),
    Case("even", 30, inputs=40, lam=30),
    Case("growing", 200, lam=30),
)


def coverage(fits: Iterator[tuple[Model, pd.DataFrame]]) -> tuple[float, Floats]:
    """The share of new rows inside their range: in all, and in each fifth of the predictions."""
    inside, fifths = [], []
    for model, new in fits:
        found = model.predict(new)
        inside.append(new[model.target.name].between(found["low"], found["high"]).to_numpy())
        fifths.append(found["prediction"].to_numpy().argsort().argsort() * 5 // len(new))
    hits, fifth = np.concatenate(inside), np.concatenate(fifths)
    return float(hits.mean()), np.bincount(fifth, hits) / np.bincount(fifth)


def ames_fits(path: str, splits: int) -> Iterator[tuple[Model, pd.DataFrame]]:
    table = read_table(path)
    for seed in range(splits):
        run = train(table, Spec("price", ("area",)), seed=seed)
        yield run.model, table.frame.iloc[run.dataset.holdout]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ames", nargs="?")
    parser.add_argument("--trials", type=int, default=300)
    parser.add_argument("--seed", type=int, default=7)
    options = parser.parse_args()
    threadpool_limits(1)  # the matrices are tiny
    print("| Errors | Rows | Inputs | Degree | λ | Covered | Worst fifth |")
    print("|---|---|---|---|---|---|---|")
    for case in CASES:
        covered, fifths = coverage(case.fits(options.trials, options.seed))
        setting = f"{case.errors} | {case.rows:,} | {case.inputs} | {case.degree} | {case.lam:g}"
        print(f"| {setting} | {covered:.1%} | {fifths.min():.1%} |", flush=True)
    if options.ames:
        covered, fifths = coverage(ames_fits(options.ames, 50))
        print(f"| Ames, price from area | 2,344 | 1 | 1 | 0 | {covered:.1%} | {fifths.min():.1%} |")


if __name__ == "__main__":
    main()
