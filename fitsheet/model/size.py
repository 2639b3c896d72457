"""Whether a model stays within the limits."""

from fitsheet.limits import limits


def limit_passed(terms: int, rows: int, outputs: int) -> str:
    """The limit that a model of this size would pass, or "" if none."""
    most = limits()
    if terms > most.terms:
        size = f"{terms:,}" if terms < 10**9 else "billions of"
        return f"{size} terms, and the limit is {most.terms:,}"
    if terms * outputs > most.weights:
        return f"{terms * outputs:,} weights (terms × classes), and the limit is {most.weights:,}"
    if (cells := max(terms, outputs) * rows) > most.matrix_cells:
        return f"{cells:,} numbers (rows × terms), and the limit is {most.matrix_cells:,}"
    return ""
