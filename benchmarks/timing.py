"""How a job is timed, and how results are printed."""

import time
from collections.abc import Callable, Iterable, Sequence
from typing import Any

Row = tuple[str, str, float, float]  # the job, the peer, our seconds and the peer's
Job = Callable[[], Any]


def timed(job: Job, budget: float = 1.5) -> tuple[float, Any]:
    """The best time of as many runs as fit in the budget, and the answer."""
    times: list[float] = []
    while sum(times) < budget and len(times) < 50:
        start = time.perf_counter()
        answer = job()
        times.append(time.perf_counter() - start)
    return min(times), answer


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(f"\n| {' | '.join(headings)} |\n|{'---|' * len(headings)}")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)


def print_race(rows: Iterable[Row]) -> None:
    print_table(
        ("Job", "Fastest peer", "Fitsheet", "Peer", "Ratio"),
        (
            (
                job,
                peer,
                f"{ours * 1e3:,.1f} ms",
                f"{theirs * 1e3:,.1f} ms",
                f"{theirs / ours:,.2f}×",
            )
            for job, peer, ours, theirs in rows
        ),
    )
