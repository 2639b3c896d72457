"""A download that is made when it is asked for, and whose failure is told on the page.

A click asks twice: the browser wants the file, and the page runs again. That run makes the file and
hands it over, since only it knows what was typed just before the click, and can show progress or trouble.
"""

from collections.abc import Callable
from concurrent.futures import Future
from threading import Condition
from time import monotonic
from typing import Any

import streamlit as st

from fitsheet.ui import guard

Make = Callable[[], bytes | str]
PATIENCE = 10  # seconds that either side waits for the other


class Handover:
    def __init__(self) -> None:
        self._changed = Condition()
        self._making: Future[bytes | str | None] | None = None
        self._made_at = -PATIENCE * 1.0

    def give(self, make: Make) -> None:
        """On the page's side. Trouble is raised, for the page to show."""
        making = Future[bytes | str | None]()
        with self._changed:
            self._making, self._made_at = making, float("inf")
            self._changed.notify_all()
        try:
            making.set_result(make())
        except Exception:
            making.set_exception(RuntimeError("The cause is shown on the page."))
            raise
        finally:
            self._made_at = monotonic()
            if not making.done():  # another click cut the run short
                making.set_result(None)

    def take(self, make: Make) -> bytes | str:
        """On the browser's side. Streamlit logs what is raised here, so it holds nothing of the user's."""
        with self._changed:
            is_fresh = self._changed.wait_for(
                lambda: self._making and monotonic() - self._made_at < PATIENCE, PATIENCE
            )
            making, self._making = self._making, None
        if making and is_fresh and (content := making.result()) is not None:
            return content
        try:
            return make()
        except Exception as trouble:
            guard.in_words(trouble)
        raise RuntimeError("The file could not be made.")


def download(label: str, file_name: str, make: Make, **more: Any) -> None:
    key = more.pop("key", f"download-{label}")
    handover: Handover = st.session_state.setdefault(f"{key}-handover", Handover())
    if st.download_button(label, lambda: handover.take(make), file_name, key=key, **more):
        with guard.section():
            handover.give(make)
