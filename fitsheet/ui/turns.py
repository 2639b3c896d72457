"""Visitors take turns. Python runs one thread at a time, so pages worked out together all end late."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from threading import BoundedSemaphore, Event, Lock, Timer
from time import perf_counter

HEAD_START = 0.5  # seconds that a page has to itself, before the next in line starts beside it
AT_ONCE = 3  # pieces of long work, whose memory adds up
LONGEST_WAIT = 10.0  # seconds, after which one starts anyway: a few huge jobs must not stop a class
_turns = BoundedSemaphore(AT_ONCE)
_working = ContextVar("working", default=False)


class Line:
    """First come, first served."""

    def __init__(self) -> None:
        self._lock, self._last = Lock(), Event()
        self._last.set()

    @contextmanager
    def turn(self) -> Iterator[None]:
        passed = Event()
        with self._lock:
            ahead, self._last = self._last, passed
        ahead.wait()
        timer = Timer(HEAD_START, passed.set)
        try:
            timer.start()
            yield
        finally:
            passed.set()
            timer.cancel()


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
