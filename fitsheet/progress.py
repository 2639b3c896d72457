"""How long work tells a watcher how far it has come."""

from collections.abc import Callable

Progress = Callable[[float], object]


def no_progress(_: float) -> None:
    """For callers that do not watch."""


def part_of(progress: Progress, done: float, parts: float) -> Progress:
    """For one of several equal parts of a job, when so many are done."""
    return lambda share: progress((done + share) / parts)
