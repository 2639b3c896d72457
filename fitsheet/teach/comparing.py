"""`compare`: degrees and penalties by cross-validation, and the simplest model that will do."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from fitsheet.data.dataset import Dataset, prepare
from fitsheet.errors import UserError
from fitsheet.evaluate.cross_validation import (
    Fold,
    Losses,
    Path,
    Progress,
    bundle_losses,
    fit_grid,
    gather_losses,
    make_folds,
    no_progress,
)
from fitsheet.model.design import limit_passed, outline
from fitsheet.model.fit import fit_exact
from fitsheet.model.spec import HIGHEST_DEGREE, Spec, Split, require_number, several
from fitsheet.notes import Note
from fitsheet.tables import Table, as_table
from fitsheet.teach.training import Run, train_on
from mlcore.types import Floats, Ints, Mask

LAMBDAS = (0.0, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0, 300.0, 1000.0)
CLASS_LAMBDAS = (0.0, 0.01, 0.1, 0.3, 1.0, 3.0, 10.0, 100.0)  # each costs a fit of its own
TOP_DEGREE, TOP_CLASS_DEGREE = 12, 8
# Multiplications that a default grid may spend on one set of rows: a second or two for all folds.
NUMBER_WORK, CLASS_WORK = 2e9, 1.2e9
PATIENT_ROWS = 100_000  # larger tables may spend that much on each so many rows

# "About as good as the best": a loss higher by no more than its standard error, but never by
# more than MOST_SLACK of the best loss, and always if by less than LEAST_SLACK of it.
LEAST_SLACK, MOST_SLACK = 0.005, 0.05
# A forecast leaves the range that it was fitted on, where a curve's luck runs out, and groups are
# far fewer than their rows. There the simpler model stands unless worse by this many standard errors.
WARY_ERRORS = 2
# Among many degrees one wins by luck, by a share of the loss that falls as 1/rows. So each degree
# is charged this much, over the number of rows.
LUCK_PER_DEGREE, LUCK_OF_PENALTY = 3, 1.5


@dataclass(frozen=True, eq=False)
class Study:
    dataset: Dataset
    spec: Spec
    degrees: tuple[int, ...]
    lambdas: tuple[float, ...]
    losses: Losses  # the grid runs through λ within each degree; guessing comes last
    train_losses: Floats
    settled: Mask  # False where the classes separate
    notes: tuple[Note, ...]

    def position(self, degree: int, lam: float) -> int:
        return self.degrees.index(degree) * len(self.lambdas) + self.lambdas.index(lam)

    @cached_property
    def errors(self) -> pd.DataFrame:
        error, by_fold = self.dataset.target.error, self.losses.fold_means[:, :-1]
        return pd.DataFrame(
            {
                "degree": np.repeat(self.degrees, len(self.lambdas)),
                "lam": np.tile(self.lambdas, len(self.degrees)),
                "train_error": error(self.train_losses),
                "cv_error": error(self.losses.means[:-1]),
                "cv_low": error(by_fold.min(axis=0)),
                "cv_high": error(by_fold.max(axis=0)),
            },
            copy=False,
        )

    @property
    def guess_error(self) -> float:
        return float(self.dataset.target.error(self.losses.means[-1]))

    @cached_property
    def best(self) -> Spec:
        """The lowest degree that is about as good as the best; with no penalty, if that is too."""
        degrees = np.repeat(self.degrees, len(self.lambdas))
        means = self.losses.means[:-1] * (1 + LUCK_PER_DEGREE * degrees / len(self.dataset.train))
        if self.settled.any():
            means = np.where(self.settled, means, np.inf)
        wary = self.dataset.times is not None or self.dataset.groups is not None
        good = about_as_good(self.losses, means, wary).reshape(len(self.degrees), -1)
        d = int(good.any(axis=1).argmax())
        row = means.reshape(good.shape)[d]
        # A penalty costs the standard errors, so it must gain more than the luckiest λ would.
        luck = 0 if self.dataset.target.classes else LUCK_OF_PENALTY / len(self.dataset.train)
        plain = self.lambdas[0] == 0 and row[0] <= row.min() * (1 + 2 * LEAST_SLACK + luck)
        lam = self.lambdas[0 if plain else int(row.argmin())]
        return replace(self.spec, degree=self.degrees[d], lam=lam, solver=None)

    @cached_property
    def beats_guessing(self) -> bool:
        """Whether the recommended model's gain over guessing is more than luck would give."""
        best = self.position(self.best.degree, self.best.lam)
        gain, error = (figures[-1] for figures in self.losses.excess_over(best))
        if gain <= 0:
            return False
        bundles, left = len(self.losses.sizes), self.losses.means[best] / self.losses.means[-1]
        # A handful of rows has a wide standard error, so a near-perfect fit counts as well: by luck,
        # a line leaves no more than this share of the loss with a chance near left^((rows − 2)/2).
        near_perfect = left < 0.1 and left ** (bundles / 2 - 1) < 0.002
        return bool(gain > (1.5 + 10 / bundles) * error or near_perfect)

    @cached_property
    def run(self) -> Run:
        """The recommended model, trained on the training rows and scored on the held-out ones."""
        return train_on(self.dataset, self.best)


def about_as_good(losses: Losses, means: Floats, wary: bool = False) -> Mask:
    """Which of the first len(means) models are. An infinite mean rules a model out."""
    best = int(means.argmin())
    error = losses.excess_over(best)[1][: len(means)]
    rounding = 1e-18 * float(np.median(means[np.isfinite(means)]) + losses.means[-1])
    slack = np.clip(error, LEAST_SLACK * means[best], MOST_SLACK * means[best]) + rounding
    if wary:
        slack = np.maximum(slack, np.minimum(WARY_ERRORS * error, means[best]))
    good: Mask = means - means[best] <= slack
    return good


def compare(
    table: Table | pd.DataFrame,
    spec: Spec,
    degrees: Iterable[int] | None = None,
    lambdas: Iterable[float] | None = None,
    folds: int | None = None,
    holdout: float | Iterable[Hashable] = 0.2,
    seed: int = 0,
    **split: Any,
) -> Study:
    """Five folds by default, or one for each row where there are fewer than 30."""
    dataset = prepare(as_table(table), spec, Split(holdout, seed, **split))  # type: ignore[arg-type]
    return compare_on(dataset, spec, degrees, lambdas, folds)


def compare_on(
    dataset: Dataset,
    spec: Spec,
    degrees: Iterable[int] | None = None,
    lambdas: Iterable[float] | None = None,
    fold_count: int | None = None,
    progress: Progress = no_progress,
) -> Study:
    spec, target = replace(spec, inputs=dataset.inputs), dataset.target
    folds = make_folds(dataset, fold_count)
    default = CLASS_LAMBDAS if target.classes else LAMBDAS
    penalties = _grid("λ", default if lambdas is None else lambdas, 0, 1e15)
    asked = None if degrees is None else _grid("degree", degrees, 1, HIGHEST_DEGREE, whole=True)
    powers, notes = _trim(dataset, spec, asked, len(penalties), min(len(f.train) for f in folds))
    size = len(powers) * len(penalties)

    def paths(rows: Ints, done: int) -> Iterable[Path]:
        def report(share: float) -> None:
            progress((done + share) / (len(folds) + 1))

        return fit_grid(dataset, spec, rows, powers, penalties, report)

    train_losses, settled = np.empty(size), np.empty(size, dtype=bool)
    for path in paths(dataset.train, 0):
        train_losses[path.models], settled[path.models] = _train_losses(dataset, path), path.settled
    sums = []
    for done, fold in enumerate(folds, 1):
        sums.append(np.empty((fold.bundle[-1] + 1, size + 1)))
        for path in paths(fold.train, done):
            sums[-1][:, path.models] = bundle_losses(dataset, fold, path.design, path.thetas)
        guesses = np.tile(target.guess(dataset.y[fold.train]), (len(fold.test), 1, 1))
        sums[-1][:, -1] = np.bincount(
            fold.bundle, target.losses(guesses, dataset.y[fold.test])[:, 0]
        )
    losses = gather_losses(folds, sums)
    return Study(dataset, spec, powers, penalties, losses, train_losses, settled, notes)


def _train_losses(dataset: Dataset, path: Path) -> Floats:
    rows = dataset.train
    if path.factor is not None and not dataset.target.log:
        misses = path.factor[:, :-1] @ path.thetas[:, :, 0] - path.factor[:, -1:]
        squares: Floats = (misses**2).sum(axis=0)
        return squares / len(rows)
    whole = Fold(rows, rows, np.zeros(len(rows), dtype=np.intp))
    sums: Floats = bundle_losses(dataset, whole, path.design, path.thetas)[0]
    return sums / len(rows)


def _grid(name: str, given: Iterable[Any], low: float, high: float, whole: bool = False) -> Any:
    values = several(given)
    if not values:
        raise UserError(f"There is no {name} to compare. Give at least one.")
    for value in values:
        require_number(f"A {name}", value, low, high, whole)
    return tuple(sorted({int(value) if whole else float(value) for value in values}))


def _trim(
    dataset: Dataset, spec: Spec, asked: Sequence[int] | None, penalties: int, fold_rows: int
) -> tuple[tuple[int, ...], tuple[Note, ...]]:
    """Asked-for degrees stop only at a stated limit; default ones also where they cannot help."""
    target, m = dataset.target, len(dataset.train)
    shape, k = outline(dataset.values, dataset.train, spec), target.family.outputs
    degrees = asked or range(1, 1 + (TOP_CLASS_DEGREE if target.classes else TOP_DEGREE))
    work = 0.0
    for position, degree in enumerate(degrees):
        terms = shape.terms(degree, spec.interactions)
        reason = (passed := limit_passed(terms, m, k)) and f"would have {passed}"
        work += _work(m, terms, degree, penalties, len(target.classes), spec.scaling != "none")
        if not (reason or asked):
            if terms == shape.terms(1, spec.interactions):
                reason = "would add nothing, as no input is a number with more than two values"
            elif terms + 1 >= fold_rows:
                reason = f"would have {terms:,} terms, and a fold has only {fold_rows:,} rows"
            elif work > max(1, m / PATIENT_ROWS) * (1 if degree > 2 else 8):
                reason = f"would have {terms:,} terms on {m:,} rows, which is too slow to compare"
            elif spec.scaling == "none" and not _can_fit(dataset, replace(spec, degree=degree + 1)):
                reason = "is too high to calculate accurately without scaling"
        if reason and position:
            note = Note(f"Degrees stop at {degrees[position - 1]}: degree {degree} {reason}.")
            return tuple(degrees[:position]), (note,)
    return tuple(degrees), ()


def _work(m: int, terms: int, degree: int, penalties: int, classes: int, shared: bool) -> float:
    """Roughly the seconds that one more degree adds. Unless `shared`, each λ starts from the rows."""
    if not classes:
        fits = 1 if shared else penalties
        return fits * (m * degree * 100 + m * terms**2 / 4 + 15 * terms**3) / NUMBER_WORK
    k = classes if classes > 2 else 1
    weights = terms * k  # every λ takes a few passes over the rows, and scarce rows more Hessians
    steps = m * (100 * k + 4 * weights) + min(m, 100 * weights) * weights**2 / 8 + 3 * weights**3
    return penalties * steps * (1 if shared else 3) / CLASS_WORK


def _can_fit(dataset: Dataset, spec: Spec) -> bool:
    """Asked one degree ahead, since a fold's rows may give out sooner than all rows do."""
    try:
        fit_exact(dataset, replace(spec, lam=LAMBDAS[1]), dataset.train)
    except UserError:
        return False
    return True
