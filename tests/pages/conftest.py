import math

import pytest

from fitsheet.analysis import fits


@pytest.fixture(autouse=True)
def descent_in_one_go(monkeypatch):
    """AppTest runs no timers, so descent must end before the first drawing."""
    monkeypatch.setattr(fits, "FIRST_STEPS", math.inf)
