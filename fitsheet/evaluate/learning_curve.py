"""Would more rows help?"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from fitsheet.data.dataset import Dataset
from fitsheet.evaluate.cross_validation import Losses, cross_validate
from fitsheet.evaluate.folds import make_folds
from fitsheet.model.predictor import Learner, Predictor
from fitsheet.progress import Progress, no_progress
from mlcore.types import Floats, Ints

SHARES_OF_ROWS = (0.1, 0.2, 0.35, 0.5, 0.75, 1.0)


@dataclass(frozen=True, eq=False)
class LearningCurve:
    rows: Ints
    train_losses: Floats
    losses: Losses


def learning_curve(
    dataset: Dataset, learn: Learner, progress: Progress = no_progress
) -> LearningCurve:
    """The same folds, trained on a growing part of their rows: for dated rows, the latest part."""
    folds, rng = make_folds(dataset), np.random.default_rng(dataset.split.seed)
    available = min(len(fold.train) for fold in folds)
    shares = [share for share in SHARES_OF_ROWS if share * available >= 4 or share == 1]
    trained: list[tuple[int, float]] = []  # each fit's rows, and its loss on them

    def growing(train: Ints, report: Progress) -> Iterator[Predictor]:
        order = rng.permutation(train)
        if dataset.times is not None:
            order = order[np.argsort(-dataset.times[order], kind="stable")]
        for done, share in enumerate(shares):
            fitted = learn(rows := np.sort(order[: round(share * len(order))]))
            scores = fitted.scores_on(dataset.values, rows)
            trained.append((len(rows), fitted.outcome.mean_loss(scores, dataset.y[rows])))
            report(done / len(shares))
            yield fitted

    losses = cross_validate(dataset, growing, folds, progress)
    sizes, train_losses = np.reshape(trained, (len(folds), -1, 2)).mean(axis=0).T
    return LearningCurve(sizes.round().astype(int), train_losses, losses)
