"""Text on the page. Anything that may hold the user's words is shown literally."""

import re
from collections.abc import Iterable, Sequence
from html import escape

import streamlit as st

from fitsheet.present.charts.base import MUTED, TRAIN, UNSEEN
from fitsheet.present.sentences.answers import Figure

_JOINER = "\u2060"  # invisible
# Backslashes do not stop Streamlit from making arrows of "->", icons of ":name:" or links of
# addresses, because it looks for those after unescaping. A joiner breaks each one up.
_PATTERNS = re.compile(r"([-<>~](?=[-=>])|[:@](?=\S)|www(?=\.))", re.IGNORECASE)


def plain(text: object) -> str:
    """For labels, buttons and alerts, which Streamlit reads as Markdown."""
    broken = _PATTERNS.sub(rf"\1{_JOINER}", " ".join(str(text).split()))
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", broken)


def headline(answer: str, detail: str = "", large: bool = False) -> None:
    style = "fs-answer fs-large" if large else "fs-answer"
    st.html(f'<p class="{style}">{escape(answer)} <span>{escape(detail)}</span></p>')


def sentence(text: str) -> None:
    st.html(f'<p class="fs-text">{escape(text)}</p>')


def note(text: str) -> None:
    if text:
        st.html(f'<p class="fs-note">{escape(text)}</p>')


def bullets(texts: Iterable[object]) -> None:
    if items := "".join(f"<li>{escape(str(text))}</li>" for text in texts if text):
        st.html(f'<ul class="fs-list">{items}</ul>')


def equation(lines: Sequence[str]) -> None:
    body = escape("\n".join(lines))
    st.html(f'<p class="fs-equation" tabindex="0">{body}</p>')


def formulas(parts: Iterable[tuple[str, str]]) -> None:
    for words, formula in parts:
        sentence(words)
        st.latex(formula)


def figure_row(figures: Sequence[Figure], colours: Sequence[str] = (TRAIN, UNSEEN, MUTED)) -> None:
    cells = "".join(
        f'<div style="--mark:{colour}"><dt>{escape(figure.label)}</dt>'
        f"<dd>{escape(figure.value)} <span>{escape(figure.detail)}</span></dd></div>"
        for figure, colour in zip(figures, colours, strict=False)
    )
    st.html(f'<dl class="fs-figures">{cells}</dl>')


def strip(measure: str, figures: Sequence[tuple[str, str]], marked: int) -> None:
    """Figures in one line, of which one stands out."""
    cells = "".join(
        f'<span class="{"fs-marked" * (place == marked)}">{escape(name)} <span>{escape(value)}</span></span>'
        for place, (name, value) in enumerate(figures)
    )
    st.html(f'<p class="fs-strip"><span>{escape(measure)}:</span>{cells}</p>', width="content")


def error(trouble: object) -> None:
    st.error(plain(trouble), icon=":material/error:")


def warning(trouble: object) -> None:
    st.warning(plain(trouble), icon=":material/warning:")
