"""Names for the arrays and outcomes that every module uses."""

from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
Targets = NDArray[Any]
Status = Literal["converged", "unfinished", "diverged", "separated"]
