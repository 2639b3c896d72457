"""The weights of one degree at every penalty of a study."""

import numpy as np

from fitsheet.evaluate.cross_validation import fit_grid
from fitsheet.teach.comparing import Study
from mlcore.types import Floats


def weight_path(study: Study, degree: int) -> tuple[Floats, list[str]]:
    """Each term's size of weight (over all classes) at each λ, and the terms' names."""
    paths = list(fit_grid(study.dataset, study.spec, study.dataset.train, [degree], study.lambdas))
    sizes = np.hstack([np.linalg.norm(path.thetas[1:], axis=2) for path in paths])
    return sizes, paths[0].design.term_names[1:]
