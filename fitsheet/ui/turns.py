"""Visitors take turns at long work. Done all at once it ends no sooner, and its memory adds up."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from threading import BoundedSemaphore
from time import perf_counter

AT_ONCE = 3
LONGEST_WAIT = (
    10.0  # seconds, after which work starts anyway: a few huge jobs must not stop a class
)
_turns = BoundedSemaphore(AT_ONCE)
_working = ContextVar("working", default=False)


@contextmanager
def turn(waiting: Callable[[], object]) -> Iterator[None]:
    """`waiting` is called now and then until the turn comes. Work within work needs no second one."""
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
