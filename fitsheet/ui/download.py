"""A download that is made when it is asked for, and whose failure is told on the page."""

from collections.abc import Callable
from threading import Lock
from typing import Any

import streamlit as st

from fitsheet.errors import UserError
from fitsheet.ui import guard


class _Making:
    """A click asks twice, from two threads: for the file, and whether there was trouble."""

    def __init__(self, make: Callable[[], bytes | str]) -> None:
        self.make, self.lock = make, Lock()
        self.content: bytes | str | None = None
        self.trouble = ""

    def check(self) -> None:
        with self.lock:
            if self.content is None and not self.trouble:
                try:
                    self.content = self.make()
                except Exception as trouble:
                    self.trouble = guard.in_words(trouble)
        if self.trouble:
            raise UserError(self.trouble)

    def file(self) -> bytes | str:
        try:
            self.check()
        except UserError:  # Streamlit logs what is raised here, so it holds nothing of the user's
            raise RuntimeError("The cause is shown on the page.") from None
        return self.content or b""


def download(label: str, file_name: str, make: Callable[[], bytes | str], **more: Any) -> None:
    making, key = _Making(make), more.pop("key", f"download-{label}")
    told = guard.guarded(making.check, beside=key)
    st.download_button(label, making.file, file_name, key=key, on_click=told, **more)
    guard.show_trouble(key)
