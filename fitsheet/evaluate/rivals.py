"""Several models on the same folds."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from fitsheet.data.blanks import add_inputs
from fitsheet.data.dataset import Dataset
from fitsheet.data.spec import Spec
from fitsheet.evaluate.cross_validation import Losses, cross_validate
from fitsheet.evaluate.folds import make_folds
from fitsheet.model.fit import textbook_learner
from fitsheet.model.predictor import Predictor
from fitsheet.progress import Progress, no_progress
from mlcore.types import Ints


def rival_losses(
    rows: Dataset, specs: Sequence[Spec], progress: Progress = no_progress
) -> tuple[Losses, list[Dataset]]:
    """Each spec names its inputs. Blanks are filled, so that no model skips a hard row."""
    datasets = [add_inputs(rows, spec.inputs or (), "fill") for spec in specs]
    learners = list(map(textbook_learner, datasets, specs))
    every = replace(rows, values={i: v for each in datasets for i, v in each.values.items()})

    def rivals(train: Ints, _: Progress) -> Iterator[Predictor]:
        return (learn(train) for learn in learners)

    return cross_validate(every, rivals, make_folds(rows), progress), datasets
