"""How good is the degree that `compare` picks? Made-up curves, where the true error can be known.

Run with `python -m benchmarks.degrees`. A choice's regret is its true error over that of the
best unpenalised degree on the same rows.
"""

import argparse
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, KFold, StratifiedKFold
from threadpoolctl import threadpool_limits

from benchmarks.peers import polynomial
from fitsheet import Spec, Study, compare
from fitsheet.data.values import Numbers
from fitsheet.model.fit import fit_exact
from mlcore.types import Floats

CURVES: dict[str, Callable[[Floats], Floats]] = {
    "flat": lambda x: 0 * x,
    "straight": lambda x: 1.5 * x,
    "curved": lambda x: 2.5 * x**2 + 0.5 * x - 0.8,
    "wavy": lambda x: 1.2 * np.sin(5 * x),
    "kinked": lambda x: 3 * np.abs(x - 0.2) - 1.5,
}
ROWS = (30, 60, 120, 400)
NOISES = (0.25, 0.5, 1.0)  # the curves themselves have a standard deviation near 0.85
NEW_X = np.linspace(-1, 1, 801)[
    1::2
]  # new rows fall anywhere in the range, beyond the seen ones too
SPEC = Spec("y", ("x",))
RULES = ("Fitsheet", "GridSearchCV", "Training fit")


@dataclass(frozen=True)
class Trial:
    curve: str
    rows: int
    noise: float
    classes: bool
    seed: int

    def signal(self, x: Floats) -> Floats:
        """The mean of y, or the log-odds of a yes."""
        return CURVES[self.curve](x) / (self.noise if self.classes else 1)

    def study(self) -> Study:
        rng = np.random.default_rng(self.seed)
        x = rng.uniform(-1, 1, self.rows)
        if self.classes:
            y = (self.signal(x) > rng.logistic(size=self.rows)).astype(float)
        else:
            y = self.signal(x) + rng.normal(0, self.noise, self.rows)
        return compare(pd.DataFrame({"x": x, "y": y}), SPEC, holdout=0, seed=self.seed)

    def true_error(self, study: Study, degree: int, lam: float) -> float:
        """The RMSE or log loss to be expected on new rows."""
        spec = replace(SPEC, degree=degree, lam=lam)
        fit = fit_exact(study.dataset, spec, study.dataset.train)
        X = fit.design.apply({"x": Numbers(NEW_X)}, np.arange(len(NEW_X)))
        scores, signal = (X @ fit.solution.theta)[:, 0], self.signal(NEW_X)
        if self.classes:
            return float(np.mean(np.logaddexp(0, scores) - expit(signal) * scores))
        return float(np.sqrt(np.mean((scores - signal) ** 2) + self.noise**2))


def trials(count: int, classes: bool, seed: int) -> Iterator[Trial]:
    """Every curve, size and noise level in turn."""
    cases = [(curve, rows, noise) for noise in NOISES for rows in ROWS for curve in CURVES]
    for number in range(count):
        yield Trial(*cases[number % len(cases)], classes, seed * 100_000 + number)


def grid_search(study: Study) -> tuple[int, float]:
    """The lowest five-fold error over the same degrees, and three of the penalties."""
    frame, classes = study.dataset.table.frame, bool(study.dataset.target.classes)
    lambdas = np.array([1e-3, 0.1, 10])
    model = LogisticRegression(solver="newton-cholesky") if classes else Ridge()
    name, values = ("logisticregression__C", 1 / lambdas) if classes else ("ridge__alpha", lambdas)
    best = GridSearchCV(
        polynomial(1, model),
        {"polynomialfeatures__degree": study.degrees, name: values},
        scoring="neg_log_loss" if classes else "neg_mean_squared_error",
        cv=(StratifiedKFold if classes else KFold)(5, shuffle=True, random_state=0),
        refit=False,
    ).fit(frame[["x"]].to_numpy(), frame["y"].to_numpy())
    chosen = best.best_params_
    return chosen["polynomialfeatures__degree"], 1 / chosen[name] if classes else chosen[name]


def regrets(trial: Trial, with_search: bool) -> list[float]:
    """One for each of RULES."""
    study = trial.study()
    plain = {degree: trial.true_error(study, degree, 0) for degree in study.degrees}
    closest = study.degrees[study.train_losses[:: len(study.lambdas)].argmin()]
    errors = [
        trial.true_error(study, study.best.degree, study.best.lam),
        trial.true_error(study, *grid_search(study)) if with_search else np.nan,
        plain[closest],
    ]
    return [error / min(plain.values()) for error in errors]


def false_claims(count: int, classes: bool, seed: int) -> float:
    """The share of pure-noise tables, of 6 to 400 rows, that are said to beat guessing."""
    sizes = (12, 20, *ROWS) if classes else (6, 12, 20, *ROWS)
    noise = (
        Trial("flat", sizes[n % len(sizes)], 1, classes, seed * 100_000 + n) for n in range(count)
    )
    return float(np.mean([trial.study().beats_guessing for trial in noise]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1_200, help="for numbers; half for classes")
    parser.add_argument("--searches", type=int, default=120, help="trials that GridSearchCV joins")
    parser.add_argument("--seed", type=int, default=7)
    options = parser.parse_args()
    threadpool_limits(1)  # the matrices are tiny
    print("| Target | Chosen by | Trials | Within 10% | Over double | 90th percentile |")
    print("|---|---|---|---|---|---|")
    counts = {"Number": options.trials, "Classes": options.trials // 2}
    for target, count in counts.items():
        cases = enumerate(trials(count, target == "Classes", options.seed))
        found = pd.DataFrame([regrets(t, n < options.searches) for n, t in cases], columns=RULES)
        shared = found.dropna()
        for rule, regret in (*found.drop(columns=RULES[1]).items(), *shared.iloc[:, :2].items()):
            shares = f"{(regret <= 1.1).mean():.1%} | {(regret > 2).mean():.1%}"
            tail = f"{regret.quantile(0.9):.2f}×"
            print(f"| {target} | {rule} | {len(regret):,} | {shares} | {tail} |", flush=True)
    print("\n| Pure noise | Trials | Said to beat guessing |\n|---|---|---|")
    for target, count in counts.items():
        print(
            f"| {target} | {count:,} | {false_claims(count, target == 'Classes', options.seed):.1%} |"
        )


if __name__ == "__main__":
    main()
