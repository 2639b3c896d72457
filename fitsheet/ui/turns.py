"""Visitors take turns. Python runs one thread at a time, so pages worked out together all end late."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from threading import BoundedSemaphore, Event, Lock
from time import perf_counter

HEAD_START = 0.5  # seconds that a page has to itself, before the next in line starts beside it
AT_ONCE = 3  # pieces of long work, whose memory adds up
LONGEST_WAIT = 10.0  # seconds, after which one starts anyway: a few huge jobs must not stop a class
_turns = BoundedSemaphore(AT_ONCE)
_working = ContextVar("working", default=False)


class _Turn:
    def __init__(self) -> None:
        self.started, self.ended, self.deadline = Event(), Event(), 0.0

    def wait(self) -> None:
        self.started.wait()
        self.ended.wait(self.deadline - perf_counter())


class Line:
    """First come, first served."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._last: _Turn | None = None

    @contextmanager
    def turn(self) -> Iterator[None]:
        mine = _Turn()
        with self._lock:
            ahead, self._last = self._last, mine
        if ahead:
            ahead.wait()
        mine.deadline = perf_counter() + HEAD_START
        mine.started.set()
        try:
            yield
        finally:
            mine.ended.set()


PAGE_RUNS = Line()


@contextmanager
def room_to_work(waiting: Callable[[], object]) -> Iterator[None]:
    """`waiting` is called now and then until there is room. Work within work needs no more."""
    deadline, taken = perf_counter() + LONGEST_WAIT, False
    while not (_working.get() or (taken := _turns.acquire(timeout=0.25))):
        if perf_counter() > deadline:
            break
        waiting()
    token = _working.set(True)
    try:
        yield
    finally:
        _working.reset(token)
        if taken:
            _turns.release()
