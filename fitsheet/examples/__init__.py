"""The built-in tables, with their credit and the choices that each opens on."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from fitsheet.examples import made_up
from fitsheet.tables import Table, read_table

_MADE_UP = "Made up: generated from a fixed seed, and about nothing real."
_AUTO_MPG = "Auto MPG, by R. Quinlan, UCI Machine Learning Repository (CC BY 4.0)."


@dataclass(frozen=True)
class Example:
    title: str  # the question that it answers
    credit: str
    content: Callable[[], bytes]
    target: str
    inputs: tuple[str, ...] | None = None  # None: the suggested ones
    teaser: str = ""  # if it is on the first screen


def _stored(name: str) -> Callable[[], bytes]:
    return Path(__file__).with_name(name).read_bytes


EXAMPLES = {
    "houses": Example(
        "What is this house worth?",
        _MADE_UP,
        made_up.houses,
        "price",
        ("size (sq ft)", "bedrooms", "frontage (ft)", "depth (ft)"),
        "200 made-up houses",
    ),
    "customers": Example(
        "Which customers will leave?",
        _MADE_UP,
        made_up.customers,
        "outcome",
        teaser="1,500 made-up customers",
    ),
    "sales": Example(
        "What will we sell next year?", _MADE_UP, made_up.sales, "sales", teaser="60 made-up months"
    ),
    "survey": Example(
        "What keeps staff satisfied?",
        _MADE_UP,
        made_up.survey,
        "satisfaction",
        teaser="300 made-up answers",
    ),
    "assay": Example(
        "What dose gives half the effect?",
        _MADE_UP,
        made_up.assay,
        "response",
        teaser="30 made-up wells",
    ),
    "fuel": Example(
        "What makes a car thirsty?", _AUTO_MPG, _stored("cars.csv"), "mpg", teaser="398 real cars"
    ),
    "cars": Example(
        "How does mpg fall with horsepower?",
        _AUTO_MPG,
        _stored("cars.csv"),
        "mpg",
        ("horsepower",),
    ),
    "penguins": Example(
        "Which species is this penguin?",
        "Palmer penguins, by K. Gorman and Palmer Station LTER; packaged by A. Horst, A. Hill and "
        "K. Gorman (CC0).",
        _stored("penguins.csv"),
        "species",
        ("bill length (mm)", "flipper length (mm)"),
    ),
    "cancer": Example(
        "Is this tumour malignant?",
        "Breast Cancer Wisconsin (Diagnostic), by W. Wolberg, O. Mangasarian and N. Street, UCI "
        "Machine Learning Repository (CC BY 4.0).",
        _stored("cancer.csv"),
        "diagnosis",
        ("mean radius", "mean texture"),
    ),
    "curve": Example(
        "How much fertiliser is best?", _MADE_UP, made_up.curve, "yield", ("fertiliser",)
    ),
    "border": Example(
        "Which settings make a good part?",
        _MADE_UP,
        made_up.border,
        "result",
        ("temperature", "pressure"),
    ),
}


@cache
def load_example(key: str) -> Table:
    return replace(read_table(EXAMPLES[key].content()), name=EXAMPLES[key].title)
