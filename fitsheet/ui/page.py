"""What every page starts with: the shell, the title, the sidebar, and plain words for trouble."""

import logging
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from fitsheet.errors import UserError
from fitsheet.ui import text
from fitsheet.ui.desk import Desk
from fitsheet.ui.session import begin
from fitsheet.ui.shell import ensure_shell
from fitsheet.ui.sidebar import sidebar

FAULT = (
    "Fitsheet ran into a fault of its own. Your table and choices are kept: try another setting."
)


@contextmanager
def page(name: str) -> Iterator[Desk]:
    ensure_shell()
    visitor = begin(name)
    if (link := visitor.link()) != st.query_params.to_dict():
        st.query_params.from_dict(link)
    desk, place = Desk(visitor), st.empty()
    if visitor.trouble:
        with place:
            text.error(visitor.trouble)
        visitor.trouble = ""
    with _plain_words(), st.sidebar:
        sidebar(desk)
    with _plain_words():
        yield desk


@contextmanager
def _plain_words() -> Iterator[None]:
    try:
        yield
    except UserError as dataset:
        text.error(dataset)
    except Exception as fault:
        # The message may quote the user's data, so the log gets only the kind and the place.
        where = "".join(traceback.format_tb(fault.__traceback__))
        logging.getLogger("fitsheet").error("%s\n%s", type(fault).__name__, where)
        text.error(FAULT)
