"""Would more rows help, would fewer columns, and do several models really differ?"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fitsheet.modeling.comparing import about_as_good
from fitsheet.modeling.design import learn_design
from fitsheet.modeling.features import Input, Numbers
from fitsheet.modeling.fitting import fit_exact, mean_loss
from fitsheet.modeling.problem import Problem, choose_inputs
from fitsheet.modeling.spec import Spec
from fitsheet.modeling.target import number_target
from fitsheet.modeling.validation import (
    Losses,
    Progress,
    bundle_losses,
    fold_losses,
    gather_losses,
    join_losses,
    make_folds,
    no_progress,
)
from mlcore.types import Floats, Ints

SHARES_OF_ROWS = (0.1, 0.2, 0.35, 0.5, 0.75, 1.0)
MOST_SELECTED = 15


@dataclass(frozen=True, eq=False)
class LearningCurve:
    rows: Ints
    train_losses: Floats
    losses: Losses


def learning_curve(problem: Problem, spec: Spec, progress: Progress = no_progress) -> LearningCurve:
    """The same folds, trained on a growing part of their rows: for dated rows, the latest part."""
    folds, rng = make_folds(problem), np.random.default_rng(problem.split.seed)
    available = min(len(fold.train) for fold in folds)
    shares = [share for share in SHARES_OF_ROWS if share * available >= 4 or share == 1]
    sums, train_losses = [], np.zeros((len(folds), len(shares)))
    sizes = np.zeros_like(train_losses)
    for done, fold in enumerate(folds):
        order = rng.permutation(fold.train)
        if problem.times is not None:
            order = order[np.argsort(-problem.times[order], kind="stable")]
        columns = []
        for position, share in enumerate(shares):
            rows = np.sort(order[: round(share * len(order))])
            fit = fit_exact(problem, spec, rows)
            theta, sizes[done, position] = fit.solution.theta, len(rows)
            train_losses[done, position] = mean_loss(problem, fit.X @ theta, rows)
            columns.append(bundle_losses(problem, fold, fit.design, theta[:, None, :]))
            progress((done + (position + 1) / len(shares)) / len(folds))
        sums.append(np.hstack(columns))
    rows = sizes.mean(axis=0).round().astype(int)
    return LearningCurve(rows, train_losses.mean(axis=0), gather_losses(folds, sums))


@dataclass(frozen=True, eq=False)
class Selection:
    order: tuple[Input, ...]  # as chosen on all training rows
    sizes: tuple[int, ...]  # the numbers of inputs tried; the last is all of them
    losses: Losses

    @property
    def choice(self) -> int:
        """The position in `sizes` of the fewest inputs that are about as good as the best."""
        return int(about_as_good(self.losses, self.losses.means).argmax())

    @property
    def chosen(self) -> tuple[Input, ...]:
        return self.order[: self.sizes[self.choice]]


def forward_selection(problem: Problem, spec: Spec, progress: Progress = no_progress) -> Selection:
    """Each fold makes its own selection, so the errors are free of the selection's optimism."""
    folds, total = make_folds(problem), len(problem.inputs)
    sizes = (*range(1, min(total, MOST_SELECTED + 1)), total)
    sums = []
    for done, fold in enumerate(folds):
        order, columns = _forward_order(problem, spec, fold.train), []
        for position, size in enumerate(sizes):
            columns.append(fold_losses(problem.with_inputs(order[:size]), spec, fold))
            progress((done + (position + 1) / len(sizes)) / len(folds))
        sums.append(np.hstack(columns))
    return Selection(
        _forward_order(problem, spec, problem.train), sizes, gather_losses(folds, sums)
    )


def _forward_order(problem: Problem, spec: Spec, rows: Ints) -> tuple[Input, ...]:
    """Add the input whose own terms most lower the squared error, allowing for how many they are.

    Classes are ranked by squared error on their indicators, which orders inputs as log loss does
    near enough, without a fit for each candidate.
    """
    target = problem.target
    design, X = learn_design(problem.values, rows, replace(spec, interactions=False), "zscore")
    y = target.to_scale(problem.y[rows])
    truth = np.eye(len(target.classes))[y] if target.classes else y[:, None]
    truth = (truth - truth.mean(axis=0)) / (truth.std() or 1)
    gram, pull, left = X.T @ X, X.T @ truth, float((truth**2).sum())
    terms = {
        item: np.array([t for t, behind in enumerate(design.term_inputs) if behind == (item,)], int)
        for item in problem.inputs
    }
    order: list[Input] = []
    used = 1
    while terms and len(order) < MOST_SELECTED:
        inverses, gains = {}, {}
        for item, own in terms.items():
            inverses[item] = np.linalg.inv(
                gram[np.ix_(own, own)] + 1e-8 * len(rows) * np.eye(len(own))
            )
            gains[item] = float(np.vdot(pull[own], inverses[item] @ pull[own]))
        # Generalised cross-validation: squared error left, over the square of the rows to spare.
        best = min(
            terms, key=lambda i: (left - gains[i]) / max(len(rows) - used - len(terms[i]), 0.5) ** 2
        )
        own = terms.pop(best)
        sweep = gram[:, own] @ inverses[best]
        gram, pull = gram - sweep @ gram[own], pull - sweep @ pull[own]
        left, used = left - gains[best], used + len(own)
        order.append(best)
    return (*order, *terms)


def rival_losses(
    rows: Problem, specs: Sequence[Spec], progress: Progress = no_progress
) -> tuple[Losses, list[Problem]]:
    """Several models on the same folds. Blanks are filled, so that no model skips a hard row."""
    problems = [_as_rival(rows, spec) for spec in specs]
    folds, parts = make_folds(rows), []
    for problem, spec in zip(problems, specs, strict=True):
        parts.append(gather_losses(folds, [fold_losses(problem, spec, fold) for fold in folds]))
        progress(len(parts) / len(specs))
    return join_losses(parts), problems


def _as_rival(rows: Problem, spec: Spec) -> Problem:
    problem, target = choose_inputs(rows, replace(spec, missing="fill")), rows.target
    if not target.classes:  # each model has its own say on the log scale
        used = np.append(rows.train, rows.holdout)
        target = number_target(Numbers(rows.y), target.column, spec, used, rows.train)
    return replace(problem, target=target)
