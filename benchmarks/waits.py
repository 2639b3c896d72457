"""The waits before a first answer, in Chromium, beside those of the first release."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from playwright.sync_api import Browser

from benchmarks.driver import ROOT, Server, chromium, serving, visit
from benchmarks.reading import as_csv
from benchmarks.release import RELEASE, released
from benchmarks.timing import Row
from benchmarks.training import curve

LINK, FIRST_CHART = "/linear?example=cars", ".js-plotly-plot .point"
CHOOSING_A_FILE = 2  # seconds, which are not counted
_READ = """() => document.querySelector('[data-test-script-state="notRunning"]')
    && document.querySelector('[data-testid="stSidebar"]')?.innerText.includes('table.csv')"""
_ANSWERED = """() => document.querySelector('h1')?.innerText.match(/Best fit|Overfitting/)
    && document.querySelector('[data-testid="stMain"] .fs-answer')?.innerText.includes('not seen')"""


def cold_link(browser: Browser, shown: str, server: Server) -> list[float]:
    """For a visitor whose browser has nothing stored."""
    with browser.new_context(viewport={"width": 1366, "height": 768}) as context:
        page, start = context.new_page(), time.perf_counter()
        page.goto(server.url + LINK * (shown == FIRST_CHART), wait_until="commit")
        page.wait_for_function("(shown) => document.querySelector(shown)", arg=shown)
        return [time.perf_counter() - start]


def upload_to_verdict(browser: Browser, table: Path, server: Server) -> list[float]:
    """Seconds to the verdict's words, and to its first chart."""
    page = visit(browser, server.url)
    page.wait_for_timeout(CHOOSING_A_FILE * 1000)
    start = time.perf_counter()
    page.locator("input[type=file]").last.set_input_files(table)
    page.wait_for_function(_READ)
    page.get_by_role("button", name="Find the best fit").first.click()
    seconds = []
    for shown in (_ANSWERED, f"() => document.querySelector('{FIRST_CHART}')"):
        page.wait_for_function(shown)
        seconds.append(time.perf_counter() - start)
    page.context.close()
    return seconds


def medians(times: int, *jobs: Callable[[], list[float]]) -> list[list[float]]:
    """For each figure, each job's. They take turns, so that a slow spell falls on them alike."""
    rounds = [[job() for job in jobs] for _ in range(times)]
    found: list[list[float]] = np.median(rounds, axis=0).T.tolist()
    return found


def rows() -> Iterator[Row]:
    peer = f"Release {RELEASE}"
    with released() as old, TemporaryDirectory() as scratch, chromium() as browser:
        folder = Path(scratch)
        (folder / "app.py").write_text("import streamlit as st\nst.title('Empty')")
        with serving(ROOT) as ours, serving(old) as theirs, serving(folder) as empty:
            links = [partial(cold_link, browser, FIRST_CHART, server) for server in (ours, theirs)]
            links.append(partial(cold_link, browser, "h1", empty))
            medians(1, *links)  # a server's first visitor also waits for its imports
            [(now, before, floor)] = medians(5, *links)
            yield "A cold link to its first chart", peer, now, before
            yield "A cold link to its first chart", "An empty Streamlit page", now, floor
            for length, times in ((500, 3), (500_000, 1)):
                for kind in ("a number", "classes"):
                    table = folder / "table.csv"
                    table.write_bytes(as_csv(curve(length, 2, kind == "classes").round(4)))
                    jobs = (partial(upload_to_verdict, browser, table, s) for s in (ours, theirs))
                    names = f"Upload to verdict, {length:,} rows, {kind}", "…and to its first chart"
                    for name, (now, before) in zip(names, medians(times, *jobs), strict=True):
                        yield name, peer, now, before
