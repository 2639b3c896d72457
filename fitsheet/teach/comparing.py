"""`compare`: degrees and penalties by cross-validation, and the simplest model that will do."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from fitsheet.advise.preparing import prepare
from fitsheet.arguments import require_number, several
from fitsheet.data.dataset import Dataset
from fitsheet.data.spec import HIGHEST_DEGREE, Spec
from fitsheet.data.split import Split
from fitsheet.errors import UserError
from fitsheet.evaluate.cross_validation import (
    Losses,
    cross_validate,
)
from fitsheet.evaluate.folds import make_folds
from fitsheet.evaluate.really_better import TRIVIAL, about_as_good, difference
from fitsheet.model.fit import fit_exact, lay_out, textbook_outcome
from fitsheet.model.outcomes.outcome import Outcome
from fitsheet.model.predictor import Predictor, guessing
from fitsheet.model.size import limit_passed
from fitsheet.notes import Note
from fitsheet.progress import Progress, no_progress
from fitsheet.tables import Table, as_table
from fitsheet.teach.grid import fit_grid
from fitsheet.teach.training import Run, train_on
from mlcore.types import Floats, Ints, Mask

LAMBDAS = (0.0, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0, 300.0, 1000.0)
CLASS_LAMBDAS = (0.0, 0.01, 0.1, 0.3, 1.0, 3.0, 10.0, 100.0)  # each costs a fit of its own
TOP_DEGREE, TOP_CLASS_DEGREE = 12, 8
# Multiplications that a default grid may spend on one set of rows: a second or two for all folds.
NUMBER_WORK, CLASS_WORK = 2e9, 1.2e9
PATIENT_ROWS = 100_000  # larger tables may spend that much on each so many rows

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

    @cached_property
    def outcome(self) -> Outcome:
        return textbook_outcome(self.dataset, self.spec)

    def position(self, degree: int, lam: float) -> int:
        return self.degrees.index(degree) * len(self.lambdas) + self.lambdas.index(lam)

    @cached_property
    def errors(self) -> pd.DataFrame:
        error, by_fold = self.outcome.error, self.losses.fold_means[:, :-1]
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
        return float(self.outcome.error(self.losses.means[-1]))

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
        plain = self.lambdas[0] == 0 and row[0] <= row.min() * (1 + TRIVIAL + luck)
        lam = self.lambdas[0 if plain else int(row.argmin())]
        return replace(self.spec, degree=self.degrees[d], lam=lam, solver=None)

    @cached_property
    def beats_guessing(self) -> bool:
        """Whether the recommended model's gain over guessing is more than luck would give."""
        return difference(self.losses, self.position(self.best.degree, self.best.lam), -1) < 0

    @cached_property
    def run(self) -> Run:
        """The recommended model, trained on the training rows and scored on the held-out ones."""
        return train_on(self.dataset, self.best)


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

    def rivals(rows: Ints, report: Progress) -> Iterator[Predictor]:
        yield from (
            part.fitted for part in fit_grid(dataset, spec, rows, powers, penalties, report)
        )
        yield guessing(dataset, rows)

    first = 1 / (len(folds) + 1)
    grid = fit_grid(
        dataset, spec, dataset.train, powers, penalties, lambda done: progress(done * first)
    )
    trained = [(part.train_losses(dataset), part.settled) for part in grid]
    train_losses, settled = map(np.concatenate, zip(*trained, strict=True))
    losses = cross_validate(
        dataset, rivals, folds, lambda done: progress(first + done * (1 - first))
    )
    return Study(dataset, spec, powers, penalties, losses, train_losses, settled, notes)


def weight_path(study: Study, degree: int) -> tuple[Floats, list[str]]:
    """Each term's size of weight (over all classes) at each λ, and the terms' names."""
    dataset = study.dataset
    fits = [
        part.fitted
        for part in fit_grid(dataset, study.spec, dataset.train, [degree], study.lambdas)
    ]
    thetas = np.hstack([fitted.theta[1:] for fitted in fits])
    by_penalty = thetas.reshape(len(thetas), len(study.lambdas), dataset.target.outputs)
    return np.linalg.norm(by_penalty, axis=2), fits[0].design.names[1:]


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
    shape, k = lay_out(dataset.values, dataset.train, spec), target.outputs
    degrees = asked or range(1, 1 + (TOP_CLASS_DEGREE if target.classes else TOP_DEGREE))
    work = 0.0
    # It is the rows outside the commonest class that a border learns from.
    scarce = m - np.bincount(dataset.y[dataset.train]).max() if target.classes else m
    for position, degree in enumerate(degrees):
        terms = shape.terms(degree, spec.interactions)
        reason = (passed := limit_passed(terms, m, k)) and f"would have {passed}"
        work += _work(m, terms, degree, penalties, len(target.classes), spec.scaling != "none")
        if not (reason or asked):
            if terms == shape.terms(1, spec.interactions):
                reason = "would add nothing, as no input is a number with more than two values"
            elif terms + 1 >= fold_rows:
                reason = f"would have {terms:,} terms, and a fold has only {fold_rows:,} rows"
            elif degree > 3 and terms > scarce:
                reason = f"would have {terms:,} terms, and the rarer classes only {scarce:,} rows"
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
