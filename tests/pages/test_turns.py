"""Long work takes turns, and no turn is ever lost."""

from threading import BoundedSemaphore, Thread

import pytest

from fitsheet.ui import turns


@pytest.fixture
def only_turn(monkeypatch):
    monkeypatch.setattr(turns, "_turns", single := BoundedSemaphore(1))
    return single


def test_work_within_work_does_not_wait_and_a_fault_gives_the_turn_back(only_turn):
    with pytest.raises(KeyError), turns.turn(pytest.fail), turns.turn(pytest.fail):
        raise KeyError
    assert only_turn.acquire(blocking=False)


def test_another_visitor_waits_but_not_for_ever(only_turn, monkeypatch):
    monkeypatch.setattr(turns, "LONGEST_WAIT", 2)
    events = []

    def other():
        with turns.turn(lambda: events.append("waiting")):
            events.append("working")

    with turns.turn(pytest.fail):
        (thread := Thread(target=other)).start()
        thread.join()
    assert (events[0], events[-1]) == ("waiting", "working")
    assert only_turn.acquire(blocking=False)
