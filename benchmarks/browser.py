"""What a visitor feels, in Chromium: a control's answer, and the pace of live training."""

import statistics
import sys
from collections.abc import Iterator, Sequence

from playwright.sync_api import Browser, Page

from benchmarks.driver import ROOT, chromium, go, serve, settle, slider, upload, visit
from benchmarks.reading import as_csv
from benchmarks.timing import Row
from benchmarks.training import curve

MOVES = 15
PLAIN_CHARTS = (sys.executable, "-m", "benchmarks.plain_charts", "run", str(ROOT / "app.py"))
# The job, its address and its slider.
CONTROLS = (
    ("Degree, Polynomial page", "polynomial?example=cars", "Bendiness"),
    ("Threshold, Logistic page", "logistic?example=cancer", "Threshold"),
    ("Penalty, Overfitting page", "overfitting?example=cars", "Penalty"),
)
FILMS = {
    "A curve": "polynomial?example=cars",
    "A curved border": "logistic?example=border&degree=3",
    "Three classes": "logistic?example=penguins",
}
_STOPWATCH = """() => {
    window.watch = {};
    addEventListener('keydown', () => { watch.start = performance.now() }, true);
    new MutationObserver((changes) => {
        if (changes.some((change) => change.target.closest?.('.js-plotly-plot')))
            requestAnimationFrame(() => { watch.end = performance.now() });
    }).observe(document.body, { subtree: true, childList: true, attributes: true });
}"""
_PAINTS_A_SECOND = """async () => {
    const film = document.querySelector('.fs-charts[data-epoch]');
    [...film.querySelectorAll('button')].find((button) => button.textContent === 'Restart').click();
    let paints = 0, epoch = '0';
    const start = performance.now();
    while (film.dataset.state === 'playing') {
        await new Promise(requestAnimationFrame);
        paints += film.dataset.epoch !== epoch;
        epoch = film.dataset.epoch;
    }
    return (1000 * paints) / (performance.now() - start);
}"""


def redraw_seconds(pages: Sequence[Page], label: str) -> list[float]:
    """From a key press on the slider to the last chart's paint: the median, after a move each way.

    The pages take turns, so that a slow spell of the machine falls on them alike.
    """
    times: list[list[float]] = [[] for _ in pages]
    for move in range(MOVES + 2):
        for page, own in zip(pages, times, strict=True):
            if not move:
                page.evaluate(_STOPWATCH)
            slider(page, label).press("ArrowLeft" if move % 2 else "ArrowRight")
            page.wait_for_function("watch.end > watch.start && performance.now() > watch.end + 700")
            own.append(settle(page).evaluate("watch.end - watch.start") / 1000)
    for page in pages:
        page.context.close()
    return [statistics.median(own[2:]) for own in times]


def visit_still(browser: Browser, url: str) -> Page:
    """Tall enough to show every chart, and with descent's film skipped to its end."""
    return visit(browser, url, 1366, 1400, reduced_motion="reduce")


def rows() -> Iterator[Row]:
    with serve() as ours, serve(command=PLAIN_CHARTS) as theirs, chromium() as browser:
        for job, address, label in CONTROLS:
            pages = [visit_still(browser, f"{server.url}/{address}") for server in (ours, theirs)]
            pages[1].wait_for_selector(".js-plotly-plot")
            our_seconds, their_seconds = redraw_seconds(pages, label)
            yield job, "st.plotly_chart", our_seconds, their_seconds


def frame_rates() -> Iterator[tuple[str, str]]:
    with serve() as server, chromium() as browser:
        for job, address in FILMS.items():
            page = visit(browser, f"{server.url}/{address}")
            page.wait_for_selector("[data-state=ended]")
            yield job, f"{page.evaluate(_PAINTS_A_SECOND):.0f}"
            page.context.close()


def by_size() -> Iterator[tuple[str, ...]]:
    """The same control on a small table and a large one."""
    with serve() as server, chromium() as browser:
        for classes, title, label in (
            (False, "Polynomial", "Bendiness"),
            (True, "Logistic", "Threshold"),
        ):
            pages = []
            for length in (500, 500_000):
                content = as_csv(curve(length, 2, classes).round(4))
                page = upload(visit_still(browser, server.url), "table.csv", content)
                go(page, title).wait_for_selector("[data-state=ended]")
                pages.append(page)
            small, large = redraw_seconds(pages, label)
            yield f"{label} moved", f"{small:.2f} s", f"{large:.2f} s", f"{large / small:.1f}×"
