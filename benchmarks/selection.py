"""Is the best fit ever absurd? Made-up tables, where the error on fresh rows can be known.

Run with `python -m benchmarks.selection`. Each model is set against a straight line that was fitted
to the same rows.
"""

import argparse
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.timing import print_table
from fitsheet import best_fit
from mlcore.types import Floats

FRESH_ROWS = 2_000
ROWS = (15, 30, 60, 150, 500)
NOISES = (0.05, 0.3, 1.0)  # beside a signal with a standard deviation of 1
SPREADS: dict[str, Callable[[np.random.Generator, tuple[int, int]], Floats]] = {
    "even": lambda rng, shape: rng.uniform(0.2, 4, shape),
    "bell": lambda rng, shape: rng.normal(2, 1, shape),
    "skewed": lambda rng, shape: rng.lognormal(0.3, 0.9, shape),
    "doses": lambda rng, shape: rng.choice([0.01, 0.03, 0.1, 0.3, 1, 3, 10], shape),
}
Truth = Callable[[Floats], Floats]
ONE_INPUT: dict[str, Truth] = {
    "straight": lambda x: x[:, 0],
    "levelling": lambda x: np.log1p(np.abs(x[:, 0])),
    "s-curve": lambda x: np.tanh(2 * (x[:, 0] - 1.5)),
    "wavy": lambda x: np.sin(2 * x[:, 0]),
    "kinked": lambda x: np.abs(x[:, 0] - 2),
    "step": lambda x: (x[:, 0] > 2) * 1.0,
}
MANY_INPUTS: dict[str, Truth] = {
    "straight": lambda x: x[:, :4] @ np.array([1, -0.7, 0.5, 0.3]),
    "one bend": lambda x: x[:, 0] + np.sin(2 * x[:, 1]),
    "product": lambda x: x[:, 0] * x[:, 1] + x[:, 2],
    "corner": lambda x: 2.0 * (x[:, 0] > 1.5) * (x[:, 1] > 1.5) + 0.3 * x[:, 2],
}
INPUTS = 8


@dataclass(frozen=True)
class Trial:
    truth: Truth
    inputs: int
    spread: str
    rows: int
    noise: float
    seed: int

    def ratio(self) -> float:
        """The best fit's error on fresh rows, over the straight line's."""
        rng, rows = np.random.default_rng(self.seed), self.rows
        x = SPREADS[self.spread](rng, (rows + FRESH_ROWS, self.inputs))
        signal = self.truth(x)
        # Every other table is all above zero, so that it may be taken for an amount.
        y = signal / signal.std() + rng.normal(0, self.noise, len(x))
        y -= (y.min() - 0.5) * (self.seed % 2)
        frame = pd.DataFrame(x).add_prefix("x")
        model = best_fit(frame[:rows].assign(y=y[:rows]), "y", list(frame.columns)).model
        X = np.column_stack([np.ones(len(x)), x])
        line = X[rows:] @ np.linalg.lstsq(X[:rows], y[:rows])[0]
        ours = model.predict(frame[rows:])["prediction"].to_numpy()
        return float(np.linalg.norm(ours - y[rows:]) / np.linalg.norm(line - y[rows:]))


def trials(truth: Truth, inputs: int, rounds: int, seed: int) -> Iterator[Trial]:
    cases = product(range(rounds), SPREADS, ROWS, NOISES)
    for number, (_, spread, rows, noise) in enumerate(cases):
        yield Trial(truth, inputs, spread, rows, noise, seed * 100_000 + number)


def called_useful(inputs: int, classes: bool, count: int, seed: int) -> float:
    """The share of tables of pure noise that are said to beat guessing."""
    rng, claims = np.random.default_rng(seed), 0
    for number in range(count):
        rows, spread = ROWS[number % len(ROWS)], list(SPREADS)[number % len(SPREADS)]
        frame = pd.DataFrame(SPREADS[spread](rng, (rows, inputs))).add_prefix("x")
        y = rng.permutation(rows) % 2 if classes else rng.lognormal(0, 0.5, rows)
        claims += best_fit(frame.assign(y=y), "y", list(frame.columns)).beats_guessing
    return claims / count


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=1, help="of 60 tables for each truth")
    parser.add_argument("--noise-trials", type=int, default=100)
    parser.add_argument("--seed", type=int, default=31)
    options = parser.parse_args()
    threadpool_limits(1)  # the matrices are tiny

    def against_the_line() -> Iterator[list[str]]:
        for inputs, truths in ((1, ONE_INPUT), (INPUTS, MANY_INPUTS)):
            for name, truth in truths.items():
                found = [t.ratio() for t in trials(truth, inputs, options.rounds, options.seed)]
                figures = f"{np.median(found):.2f}", f"{max(found):.2f}"
                yield [str(inputs), name, str(len(found)), *figures, str(sum(r > 2 for r in found))]

    print_table(("Inputs", "Truth", "Tables", "Median", "Worst", "Over twice"), against_the_line())
    count = options.noise_trials
    print_table(
        ("Inputs", "Target", "Tables of noise", "Called useful"),
        (
            [str(inputs), kind, str(count), f"{called_useful(inputs, k, count, options.seed):.1%}"]
            for inputs in (1, INPUTS)
            for kind, k in (("number", False), ("two classes", True))
        ),
    )


if __name__ == "__main__":
    main()
