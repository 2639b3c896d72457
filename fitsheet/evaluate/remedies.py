"""Would more rows help, would fewer columns, and do several models really differ?"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fitsheet.data.dataset import Dataset, choose_inputs
from fitsheet.data.inputs import Input, Numbers
from fitsheet.data.target import number_target
from fitsheet.evaluate.cross_validation import (
    SCORING_PRECISION,
    Losses,
    Progress,
    bundle_losses,
    fold_losses,
    gather_losses,
    join_losses,
    make_folds,
    no_progress,
)
from fitsheet.model.fit import Fit, fit_exact, mean_loss
from fitsheet.model.spec import Spec
from fitsheet.teach.comparing import about_as_good
from mlcore.families import SQUARED
from mlcore.least_squares import narrow, solve
from mlcore.newton import newton_path
from mlcore.types import Floats, Ints

SHARES_OF_ROWS = (0.1, 0.2, 0.35, 0.5, 0.75, 1.0)
MOST_SELECTED = 15


@dataclass(frozen=True, eq=False)
class LearningCurve:
    rows: Ints
    train_losses: Floats
    losses: Losses


def learning_curve(dataset: Dataset, spec: Spec, progress: Progress = no_progress) -> LearningCurve:
    """The same folds, trained on a growing part of their rows: for dated rows, the latest part."""
    folds, rng = make_folds(dataset), np.random.default_rng(dataset.split.seed)
    available = min(len(fold.train) for fold in folds)
    shares = [share for share in SHARES_OF_ROWS if share * available >= 4 or share == 1]
    sums, train_losses = [], np.zeros((len(folds), len(shares)))
    sizes = np.zeros_like(train_losses)
    for done, fold in enumerate(folds):
        order = rng.permutation(fold.train)
        if dataset.times is not None:
            order = order[np.argsort(-dataset.times[order], kind="stable")]
        columns = []
        for position, share in enumerate(shares):
            rows = np.sort(order[: round(share * len(order))])
            fit = fit_exact(dataset, spec, rows)
            theta, sizes[done, position] = fit.solution.theta, len(rows)
            train_losses[done, position] = mean_loss(dataset, fit.X @ theta, rows)
            columns.append(bundle_losses(dataset, fold, fit.design, theta[:, None, :]))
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


def forward_selection(dataset: Dataset, spec: Spec, progress: Progress = no_progress) -> Selection:
    """Each fold makes its own selection, so the errors are free of the selection's optimism."""
    folds, total = make_folds(dataset), len(dataset.inputs)
    sizes = (*range(1, min(total, MOST_SELECTED + 1)), total)
    sums = []
    for done, fold in enumerate(folds):
        fit = fit_exact(dataset, spec, fold.train)
        order = _forward_order(dataset, fit)
        thetas = np.repeat(fit.solution.theta[:, None], len(sizes), axis=1)
        for position, size in enumerate(sizes[:-1]):
            thetas[:, position] = _theta_from(fit, set(order[:size]), spec.lam)
            progress((done + (position + 1) / len(sizes)) / len(folds))
        sums.append(bundle_losses(dataset, fold, fit.design, thetas))
        del fit  # before the next fold's matrix is built
    order = _forward_order(dataset, fit_exact(dataset, spec, dataset.train))
    progress(1)
    return Selection(order, sizes, gather_losses(folds, sums))


def _theta_from(fit: Fit, inputs: set[Input], lam: float) -> Floats:
    """The fit on these inputs alone. Their terms are among the whole fit's; the others get 0."""
    columns = np.flatnonzero([inputs.issuperset(behind) for behind in fit.design.term_inputs])
    objective, theta = fit.objective, fit.objective.zeros()
    if objective.family is SQUARED:
        factor = np.column_stack([objective.X, objective.y])
        theta[columns] = solve(narrow(factor, columns), lam).theta
    else:
        X = fit.X.T[columns].T
        path = newton_path(objective.family, X, fit.y, [lam], False, SCORING_PRECISION)
        theta[columns] = next(path).theta
    return theta


def _forward_order(dataset: Dataset, fit: Fit) -> tuple[Input, ...]:
    """Add the input whose own terms most lower the squared error, allowing for how many they are.

    Classes are ranked by squared error on their indicators, which orders inputs as log loss does
    near enough, without a fit for each candidate.
    """
    X, y, classes = fit.objective.X, fit.objective.y, len(dataset.target.classes)
    both = np.hstack([X, np.eye(classes)[y] if classes else y[:, None]])
    both -= np.outer(X[:, 0], X[:, 0] @ both / (X[:, 0] @ X[:, 0]))  # centred, if only as a factor
    products, width = both.T @ both, X.shape[1]
    lengths = np.sqrt(products.diagonal()[:width])
    lengths[lengths == 0] = 1
    gram, pull = products[:width, :width] / lengths, products[:width, width:] / lengths[:, None]
    gram, left = gram / lengths[:, None], float(products[width:, width:].trace())
    terms = {
        item: np.flatnonzero([behind == (item,) for behind in fit.design.term_inputs])
        for item in dataset.inputs
    }
    order: list[Input] = []
    used = 1
    while terms and len(order) < MOST_SELECTED:
        inverses, gains = {}, {}
        for item, own in terms.items():
            inverses[item] = np.linalg.inv(gram[np.ix_(own, own)] + 1e-8 * np.eye(len(own)))
            gains[item] = float(np.vdot(pull[own], inverses[item] @ pull[own]))
        # Generalised cross-validation: squared error left, over the square of the rows to spare.
        best = min(
            terms,
            key=lambda i: (left - gains[i]) / max(len(fit.y) - used - len(terms[i]), 0.5) ** 2,
        )
        own = terms.pop(best)
        sweep = gram[:, own] @ inverses[best]
        gram, pull = gram - sweep @ gram[own], pull - sweep @ pull[own]
        left, used = left - gains[best], used + len(own)
        order.append(best)
    return (*order, *terms)


def rival_losses(
    rows: Dataset, specs: Sequence[Spec], progress: Progress = no_progress
) -> tuple[Losses, list[Dataset]]:
    """Several models on the same folds. Blanks are filled, so that no model skips a hard row."""
    datasets = [_as_rival(rows, spec) for spec in specs]
    folds, parts = make_folds(rows), []
    for dataset, spec in zip(datasets, specs, strict=True):
        parts.append(gather_losses(folds, [fold_losses(dataset, spec, fold) for fold in folds]))
        progress(len(parts) / len(specs))
    return join_losses(parts), datasets


def _as_rival(rows: Dataset, spec: Spec) -> Dataset:
    dataset, target = choose_inputs(rows, replace(spec, missing="fill")), rows.target
    if not target.classes:  # each model has its own say on the log scale
        used = np.append(rows.train, rows.holdout)
        target = number_target(Numbers(rows.y), target.column, spec, used, rows.train)
    return replace(dataset, target=target)
