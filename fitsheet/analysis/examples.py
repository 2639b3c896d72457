"""The analyses that have an address: the built-in examples, and those in the host's folder."""

import os
from functools import lru_cache
from pathlib import Path

from fitsheet.analysis.analysis import Analysis
from fitsheet.analysis.opening import reopened
from fitsheet.analysis.saved import SUFFIX, Saved, read_saved
from fitsheet.errors import UserError
from fitsheet.examples import EXAMPLES, load_example
from fitsheet.plan import Plan

SHARED = "shared-"


def _shared_files() -> dict[str, Path]:
    """An address is looked up in this listing and never joined to a path, so it cannot leave it."""
    folder = os.environ.get("FITSHEET_ANALYSES")
    files = sorted(Path(folder).glob(f"*{SUFFIX}")) if folder else []
    return {SHARED + path.stem: path for path in files if path.is_file()}


def example_titles() -> dict[str, str]:
    shared = {key: path.stem for key, path in _shared_files().items()}
    return shared | {key: example.title for key, example in EXAMPLES.items()}


def example_credit(key: str) -> str:
    return (
        EXAMPLES[key].credit
        if key in EXAMPLES
        else "Shared by this site. Your changes are your own."
    )


def example_analysis(key: str) -> Analysis | Saved:
    """A shared analysis that was saved without its rows stays as it was saved."""
    if example := EXAMPLES.get(key):
        return Analysis(load_example(key), Plan(target=example.target, inputs=example.inputs))
    if (path := _shared_files().get(key)) is None:
        raise UserError("That analysis is no longer shared on this site.")
    found = _read_shared(path, path.stat().st_mtime_ns)
    # Visitors share its table, and none of the answers that they go on to ask for.
    return (
        Analysis(found.table, found.decided, found.upload) if isinstance(found, Analysis) else found
    )


@lru_cache(8)
def _read_shared(path: Path, changed: int) -> Analysis | Saved:
    saved = read_saved(path.read_bytes())
    if saved.upload is None:
        return saved
    opened = reopened(saved)
    return Analysis(opened.table, opened.decided, opened.upload)
