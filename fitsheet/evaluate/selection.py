"""Would fewer columns do?"""

from dataclasses import dataclass

import numpy as np

from fitsheet.data.dataset import Dataset
from fitsheet.data.inputs import Input
from fitsheet.data.spec import Spec
from fitsheet.evaluate.cross_validation import Losses, cross_validate
from fitsheet.evaluate.folds import make_folds
from fitsheet.evaluate.really_better import about_as_good
from fitsheet.model.fit import Fit, fit_exact
from fitsheet.model.predictor import Predictor
from fitsheet.progress import Progress, no_progress
from mlcore.types import Ints

MOST_SELECTED = 15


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
    total = len(dataset.inputs)
    sizes = (*range(1, min(total, MOST_SELECTED + 1)), total)

    def subsets(rows: Ints, report: Progress) -> list[Predictor]:
        """A fit on a few inputs has its columns among the whole fit's; the others get 0."""
        fit = fit_exact(dataset, spec, rows)
        order, behind = _forward_order(dataset, fit), fit.design.behind
        kept = [
            np.flatnonzero(list(map(set(order[:size]).issuperset, behind))) for size in sizes[:-1]
        ]
        thetas = fit.solver.paths(kept, [spec.lam], report)[0]
        return [Predictor(fit.outcome, fit.design, np.hstack([thetas, fit.solution.theta]))]

    losses = cross_validate(dataset, subsets, make_folds(dataset), progress)
    return Selection(
        _forward_order(dataset, fit_exact(dataset, spec, dataset.train)), sizes, losses
    )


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
        item: np.flatnonzero([behind == (item,) for behind in fit.design.behind])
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
            key=lambda i: (
                (left - gains[i]) / max(len(fit.solver.y) - used - len(terms[i]), 0.5) ** 2
            ),
        )
        own = terms.pop(best)
        sweep = gram[:, own] @ inverses[best]
        gram, pull = gram - sweep @ gram[own], pull - sweep @ pull[own]
        left, used = left - gains[best], used + len(own)
        order.append(best)
    return (*order, *terms)
