"""What a report is made of: two pages of sections, and an appendix."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

import pandas as pd

from fitsheet.present.charts.base import Chart
from fitsheet.words import count


@dataclass(frozen=True, eq=False)
class Section:
    """Its parts are shown in this order."""

    title: str
    answer: str = ""
    sentences: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    charts: list[Chart] = field(default_factory=list)
    table: pd.DataFrame | None = None
    html: str = ""  # in which the user's words are already escaped
    bullets: list[str] = field(default_factory=list)
    note: str = ""


@dataclass(frozen=True)
class Report:
    question: str
    pages: tuple[list[Section], list[Section]]
    appendix: Callable[[], list[Section]]  # worked out only if it is wanted


def first_few(remarks: Iterable[object], most: int) -> list[str]:
    texts = list(dict.fromkeys(map(str, remarks)))
    if len(texts) <= most:
        return texts
    return [*texts[: most - 1], f"The appendix has {count(len(texts) - most + 1, 'more remark')}."]
