import math

import pytest

from fitsheet.ui import desk


@pytest.fixture(autouse=True)
def descent_in_one_go(monkeypatch):
    """AppTest runs no timers, so descent must end before the first drawing."""
    monkeypatch.setattr(desk, "FIRST_STEPS", math.inf)
