import os

import pytest
from playwright.sync_api import Error

from benchmarks import driver


@pytest.fixture(scope="session")
def browser():
    try:
        launched = driver.chromium()
        running = launched.__enter__()
    except Error:
        if os.environ.get("CI"):
            raise
        pytest.skip("Chromium is not installed: `make test` installs it.")
    yield running
    launched.__exit__(None, None, None)


@pytest.fixture(scope="session")
def server():
    with driver.serve() as running:
        yield running


@pytest.fixture
def visit(browser, server):
    """Opens a page as a new visitor. A script error in any of them fails the test."""
    faults = []

    def open_page(address="", base=None, **settings):
        page = driver.visit(browser, f"{base or server.url}/{address}", **settings)
        page.on("pageerror", lambda fault: faults.append(fault))
        return page

    yield open_page
    for context in browser.contexts:
        context.close()
    assert not faults
