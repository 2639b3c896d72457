"""A model file of version 1, rewritten as version 2. The result is then checked like any other."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from fitsheet.data.inputs import OPERATIONS, Derived, Input
from fitsheet.model.file import schema
from fitsheet.model.known_inputs import Category, Known, Span
from fitsheet.model.stored import require
from mlcore.types import Floats

Document = dict[str, Any]


def migrate(old: Document) -> Document:
    spec, design, classes = old["spec"], old["design"], old["target"]["classes"]
    summary = zip(
        *(design["summary"][name] for name in ("low", "high", "mean", "sigma")), strict=True
    )
    known: list[Known] = [
        *(
            Span(_input(item), float(low), float(high), float(mean), float(sigma))
            for item, (low, high, mean, sigma) in zip(design["numeric"], summary, strict=True)
        ),
        *(Category(_input(c["source"]), c["levels"], c["shares"]) for c in design["categories"]),
    ]
    terms, order = _terms(design, old["theta"])
    ranges, errors, typical = old["ranges"], old["std_errors"], _typical(known, old["columns"])
    kind = "logarithm" if spec["log_target"] else "number"
    inputs = [each.source for each in known]
    return {
        "outcome": {
            "kind": "classes" if len(classes) > 2 else "two classes" if classes else kind,
            "name": spec["target"],
            "written": old["target"]["column"],
            "classes": classes,
            **{name: spec[name] for name in ("above", "positive", "threshold")},
        },
        "columns": [
            {"name": name, "written": written, "typical": typical[name]}
            for name, written in old["columns"].items()
        ],
        "inputs": [schema.input_record(each) for each in known],
        "intercept": old["theta"][0],
        "terms": terms,
        "uncertainty": {
            "covariance": ranges
            and {
                "root": [ranges["root"][row] for row in order],
                "noise": ranges["noise"],
                "freedom": ranges["freedom"],
            },
            "ranges": ranges
            and {name: ranges[name] for name in ("multiplier", "knots", "spreads")},
            "std_errors": errors and [errors[row] for row in order],
            "withheld": old["withheld"],
        },
        "training": old["record"],
        "settings": {
            **{name: spec[name] for name in schema.Settings.model_fields if name in spec},
            "order": [inputs.index(_input(item)) for item in spec["inputs"]],
        },
    }


def _input(stored: Any) -> Input:
    return stored if isinstance(stored, str) else Derived(**stored)


def _terms(design: Document, theta: list[Any]) -> tuple[list[Document], list[int]]:
    """Also the old position of each row of theta: it ran ones, numbers, indicators, powers."""
    n, terms, order = len(design["numeric"]), [], [0]

    def add(kind: str, rows: Sequence[int], **rule: Any) -> None:
        rule |= {
            f"{part}s": [design[part][row - 1] for row in rows] for part in ("centre", "scale")
        }
        terms.append({"kind": kind, "rule": rule, "weights": [theta[row] for row in rows]})
        order.extend(rows)

    if n:
        rows = [*range(1, n + 1), *range(len(theta) - len(design["powers"]), len(theta))]
        raw = design["power_centre"] == [0] * n and design["power_scale"] == [1] * n
        require(raw or design["power_centre"] == design["summary"]["mean"])
        add(
            "polynomial",
            rows,
            inputs=list(range(n)),
            products=design["powers"],
            standardised=not raw,
        )
    start = n + 1
    for place, category in enumerate(design["categories"], n):
        add("levels", range(start, start := start + len(category["levels"]) - 1), input=place)
    require(sorted(order) == list(range(len(theta))))
    return terms, order


def _typical(known: Sequence[Known], columns: Document) -> dict[str, float | str]:
    """Version 1 kept nothing of a column that only fed derived inputs: it is set to make those typical."""
    row = {each.source: each.typical for each in known if isinstance(each.source, str)}
    unknown = [name for name in columns if name not in row]
    row |= dict.fromkeys(unknown, 1.0)
    derived = {each.source: each for each in known if isinstance(each.source, Derived)}
    # First together with its partner, which gives a product two like factors, and then alone.
    partners = [[name for name in item.columns if name in unknown] for item in derived]
    for names in [*(pair for pair in partners if len(pair) > 1), *([name] for name in unknown)]:
        tried = _candidates(columns[names[0]]["kind"])
        trial, oddness = row | dict.fromkeys(names, tried), np.zeros(len(tried))
        for item, each in derived.items():
            if set(names) & set(item.columns):
                operation = OPERATIONS[item.operation]
                value = np.asarray(operation.compute(*(trial[name] for name in item.columns)))
                if isinstance(each, Span):
                    oddness += ((value - each.mean) / (each.sigma or 1)) ** 2
                else:
                    oddness += np.array(operation.levels)[value] != each.typical
        row |= dict.fromkeys(names, float(tried[np.nan_to_num(oddness, nan=np.inf).argmin()]))
    return row


@cache
def _candidates(kind: str) -> Floats:
    """In order of preference: days from the middle of 2024 outwards, or round numbers from 1."""
    if kind == "date":
        days = np.arange(61.0, 73_051)  # March 1900 to 2099
        return days[np.abs(days - 45_474).argsort()]
    sizes = np.array([float(f"{n}e{power}") for power in range(-8, 11) for n in range(100, 1000)])
    sizes = sizes[np.abs(np.log(sizes)).argsort()]
    return np.append(sizes, -sizes)
