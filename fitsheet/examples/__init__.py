"""The built-in tables, with their credit and the choices that each opens on."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from fitsheet.examples import made_up
from fitsheet.tables import Table, read_table

_MADE_UP = "Made up: generated from a fixed seed, and about nothing real."


@dataclass(frozen=True)
class Example:
    title: str
    credit: str
    content: Callable[[], bytes]
    target: str
    inputs: tuple[str, ...]


def _stored(name: str) -> Callable[[], bytes]:
    return Path(__file__).with_name(name).read_bytes


EXAMPLES = {
    "cars": Example(
        "Auto MPG: a curve",
        "Auto MPG, by R. Quinlan, UCI Machine Learning Repository (CC BY 4.0).",
        _stored("cars.csv"),
        "mpg",
        ("horsepower",),
    ),
    "penguins": Example(
        "Penguins: three species",
        "Palmer penguins, by K. Gorman and Palmer Station LTER; packaged by A. Horst, A. Hill and "
        "K. Gorman (CC0).",
        _stored("penguins.csv"),
        "species",
        ("bill length (mm)", "flipper length (mm)"),
    ),
    "cancer": Example(
        "Breast cancer: yes or no",
        "Breast Cancer Wisconsin (Diagnostic), by W. Wolberg, O. Mangasarian and N. Street, UCI "
        "Machine Learning Repository (CC BY 4.0).",
        _stored("cancer.csv"),
        "diagnosis",
        ("mean radius", "mean texture"),
    ),
    "houses": Example(
        "House prices (made up)",
        _MADE_UP,
        made_up.houses,
        "price",
        ("size (sq ft)", "bedrooms", "frontage (ft)", "depth (ft)"),
    ),
    "curve": Example("A noisy curve (made up)", _MADE_UP, made_up.curve, "yield", ("fertiliser",)),
    "border": Example(
        "A curved border (made up)", _MADE_UP, made_up.border, "result", ("temperature", "pressure")
    ),
}


@cache
def load_example(key: str) -> Table:
    return replace(read_table(EXAMPLES[key].content()), name=EXAMPLES[key].title)
