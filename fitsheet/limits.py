"""How large a job may be. `FITSHEET_LIMITS=hosted` lowers every limit to suit a 1 GB host."""

import os
from dataclasses import dataclass

from fitsheet.errors import UserError


@dataclass(frozen=True)
class Limits:
    file_megabytes: int
    cells: int
    columns: int
    terms: int
    classes: int
    weights: int  # terms × classes: Newton's method holds the square of this many numbers
    matrix_cells: int  # rows × terms


PRESETS = {
    "desktop": Limits(200, 50_000_000, 2_000, 1_000, 50, 4_000, 250_000_000),
    "hosted": Limits(10, 1_000_000, 500, 400, 20, 1_000, 5_000_000),
}


def limits() -> Limits:
    name = os.environ.get("FITSHEET_LIMITS", "desktop")
    if name not in PRESETS:
        raise UserError(f"FITSHEET_LIMITS is “{name}”. Set it to “desktop” or “hosted”.")
    return PRESETS[name]
