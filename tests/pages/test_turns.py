"""Long work takes turns, and no turn is ever lost."""

from contextlib import suppress
from threading import BoundedSemaphore, Thread

import pytest

from fitsheet.ui import turns


@pytest.fixture
def only_turn(monkeypatch):
    monkeypatch.setattr(turns, "_turns", single := BoundedSemaphore(1))
    return single


def test_work_within_work_does_not_wait_and_a_fault_gives_the_turn_back(only_turn):
    with pytest.raises(KeyError), turns.room_to_work(pytest.fail), turns.room_to_work(pytest.fail):
        raise KeyError
    assert only_turn.acquire(blocking=False)


def test_another_visitor_waits_but_not_for_ever(only_turn, monkeypatch):
    monkeypatch.setattr(turns, "LONGEST_WAIT", 2)
    events = []

    def other():
        with turns.room_to_work(lambda: events.append("waiting")):
            events.append("working")

    with turns.room_to_work(pytest.fail):
        (thread := Thread(target=other)).start()
        thread.join()
    assert (events[0], events[-1]) == ("waiting", "working")
    assert only_turn.acquire(blocking=False)


def test_pages_run_one_after_another_even_after_a_fault(monkeypatch):
    monkeypatch.setattr(turns, "HEAD_START", 60)
    line, events = turns.Line(), []

    def other():
        with line.turn():
            events.append("second")

    thread = Thread(target=other)
    with suppress(KeyError), line.turn():
        thread.start()
        thread.join(0.2)
        events.append("first")
        raise KeyError
    thread.join(30)
    assert events == ["first", "second"]


def test_a_slow_page_does_not_hold_up_the_next():
    line, events = turns.Line(), []

    def other():
        with line.turn():
            events.append("second")

    with line.turn():
        (thread := Thread(target=other)).start()
        thread.join(30)
        assert events == ["second"]
