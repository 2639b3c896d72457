"""Where the teaching pages' degree and penalty start, and how far the degree may go."""

from dataclasses import replace

from fitsheet.data.dataset import Dataset
from fitsheet.data.spec import Spec
from fitsheet.data.values import Numbers
from fitsheet.errors import UserError
from fitsheet.model.fit import lay_out
from fitsheet.model.size import limit_passed
from fitsheet.progress import Progress, no_progress
from fitsheet.teach.comparing import compare_on
from fitsheet.teach.training import Run

ROWS_PER_TERM = 10  # with fewer, cross-validation is asked whether a penalty helps
MOST_INPUTS_TO_MULTIPLY = 4  # beyond this, products between inputs outnumber what rows can support


def multiplies_inputs(dataset: Dataset) -> bool:
    numeric = sum(isinstance(values, Numbers) for values in dataset.values.values())
    return numeric <= MOST_INPUTS_TO_MULTIPLY


def highest_degree(dataset: Dataset, spec: Spec, most: int) -> int:
    """The highest degree, up to `most`, that adds terms and stays within the limits."""
    shape, outputs = lay_out(dataset.values, dataset.train, spec), dataset.target.outputs
    terms = [shape.terms(degree, spec.interactions) for degree in range(1, most + 1)]
    allowed = [size for size in terms if not limit_passed(size, len(dataset.train), outputs)]
    return max(len(set(allowed)), 1)


def first_penalty(run: Run, progress: Progress = no_progress) -> float:
    """A cross-validated λ where the plain fit separates, is redundant or is short of rows."""
    dataset, spec = run.dataset, run.spec
    unsound = run.status != "converged" or run.redundant.any()
    terms = len(run.model.theta) - 1
    scarce = len(dataset.train) * (1 if not dataset.target.classes else 0.5)
    if not unsound and (terms <= 2 or terms * ROWS_PER_TERM <= scarce):
        return 0.0
    try:
        exact = replace(spec, solver=None)
        return compare_on(dataset, exact, [spec.degree], progress=progress).best.lam
    except UserError:  # too few rows to cross-validate
        return 1.0 if unsound else 0.0
