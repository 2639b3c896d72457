"""Starts the real app on loopback and drives it in Chromium, for benchmarks and browser tests."""

import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from playwright.sync_api import Browser, Locator, Page, sync_playwright

ROOT = Path(__file__).parents[1]
STREAMLIT_RUN = (sys.executable, "-m", "streamlit", "run", str(ROOT / "app.py"))
_QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--enable-unsafe-swiftshader",
]
_IDLE = """() => document.querySelector('[data-test-script-state="notRunning"] h1')
    && !document.querySelector('[data-stale="true"], [data-testid="stSkeleton"]')
    && [...document.querySelectorAll('.stBidiComponent')].every(c => c.querySelector('[data-drawn]'))"""


@dataclass(frozen=True)
class Server:
    url: str
    pid: int


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


@contextmanager
def serve(
    *flags: str,
    command: Sequence[str] = STREAMLIT_RUN,
    environment: Mapping[str, str] | None = None,
    folder: Path = ROOT,
    log: IO[bytes] | None = None,
    port: int | None = None,
) -> Iterator[Server]:
    port = port or free_port()
    process = subprocess.Popen(
        [*command, f"--server.port={port}", "--server.headless=true", *flags],
        cwd=folder,
        env={**os.environ, **(environment or {})},
        stdout=log or subprocess.DEVNULL,
        stderr=log,
    )
    try:
        wait_for_port(port)
        yield Server(f"http://127.0.0.1:{port}", process.pid)
    finally:
        process.kill()
        process.wait()


def serving(folder: Path, *flags: str, **settings: str) -> AbstractContextManager[Server]:
    """The app.py in this folder, with the code beside it."""
    command, settings["PYTHONPATH"] = (*STREAMLIT_RUN[:-1], str(folder / "app.py")), str(folder)
    return serve(*flags, command=command, folder=folder, environment=settings)


def wait_for_port(port: int, seconds: float = 90) -> None:
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.1)
    raise TimeoutError(f"Nothing listens on port {port}.")


def chromium_path() -> str | None:
    """The CHROMIUM setting, or a Chromium on PATH. None leaves it to Playwright's own."""
    names = ("chromium", "chromium-browser", "google-chrome")
    return os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, names)), None)


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium_path(), args=_QUIET)
        yield browser
        browser.close()


def visit(browser: Browser, url: str, width: int = 1366, height: int = 768, **context: Any) -> Page:
    """A new visitor, with cookies and storage of their own."""
    page = browser.new_context(viewport={"width": width, "height": height}, **context).new_page()
    page.set_default_timeout(60_000)
    page.goto(url)
    return settle(page)


def settle(page: Page) -> Page:
    """Waits until the script has ended and the charts are drawn, and still so a moment later."""
    for _ in range(2):
        page.wait_for_timeout(200)
        page.wait_for_function(_IDLE)
    return page


def click(page: Page, name: str, role: Any = "button") -> Page:
    page.get_by_role(role, name=name).first.click()
    return settle(page)


def go(page: Page, title: str) -> Page:
    page.get_by_test_id("stTopNavLink").filter(has_text=title).first.click()
    return settle(page)


def pick(page: Page, label: str, option: str) -> Page:
    box = page.get_by_role("combobox", name=label, exact=True).first
    box.click()
    box.fill(option)
    page.get_by_role("option", name=option, exact=True).first.click()
    return settle(page)


def slider(page: Page, label: str) -> Locator:
    return page.get_by_role("slider", name=label).first


def upload(page: Page, name: str, content: bytes) -> Page:
    chooser = page.locator("input[type=file]").last
    with page.expect_response(lambda response: "upload_file" in response.url):
        chooser.set_input_files(
            {"name": name, "mimeType": "application/octet-stream", "buffer": content}
        )
    page.wait_for_timeout(300)
    return settle(page)


def answer(page: Page) -> str:
    return page.get_by_test_id("stMain").locator(".fs-answer").first.inner_text()
