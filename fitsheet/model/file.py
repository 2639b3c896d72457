"""A model as JSON: plain data with a version, checked on loading. It holds no rows and no code."""

import json
import math
from dataclasses import asdict, fields
from typing import Any

import numpy as np
from jsonschema import Draft202012Validator

from fitsheet.data.inputs import BLANK, LARGEST_NUMBER, OPERATIONS, Derived, Input, sources
from fitsheet.data.target import Target
from fitsheet.errors import UserError
from fitsheet.model import file_version_1 as model_schema
from fitsheet.model.design import OTHER, Category, Design, limit_passed
from fitsheet.model.model import Model, Record
from fitsheet.model.ranges import MOST_STRETCHES, Ranges
from fitsheet.model.spec import Spec
from fitsheet.tables import Column
from mlcore.descent import Descent
from mlcore.polynomial import count_terms, higher_terms
from mlcore.scaling import Summary
from mlcore.types import Floats

LARGEST_FILE = 40_000_000  # characters; a model at the limit on terms takes about 25 million
# Parsing takes many times the file's size for each list and number, so those are counted first.
MOST_MARKS = {"[": 100_000, "{": 100_000, ",": 1_500_000}
DATE_RANGE = (-700_000, 3_000_000)  # days, a little wider than the years 1 to 9999
_VALIDATOR = Draft202012Validator(model_schema.MODEL)


def dump_model(model: Model) -> str:
    errors = model.std_errors
    baselines = [(str(name), str(level)) for name, level in model.spec.baselines]
    document = {
        "format": model_schema.FORMAT,
        "version": model_schema.VERSION,
        "spec": asdict(model.spec) | {"positive": model.positive, "baselines": baselines},
        "target": {"column": asdict(model.target.column), "classes": model.target.classes},
        "columns": {name: asdict(column) for name, column in model.columns.items()},
        "design": asdict(model.design),
        "theta": model.theta,
        "record": asdict(model.record),
        "std_errors": None if errors is None else np.where(errors <= 1e200, errors, None),  # type: ignore[call-overload]
        "withheld": model.withheld,
        "ranges": model.ranges and asdict(model.ranges),
    }
    return json.dumps(document, default=lambda array: array.tolist(), allow_nan=False)


def load_model(text: str | bytes) -> Model:
    """The model in `text`, as `Model.to_json` wrote it."""
    if len(text) > LARGEST_FILE or any(
        (text.count(mark) if isinstance(text, str) else text.count(mark.encode())) > most
        for mark, most in MOST_MARKS.items()
    ):
        raise UserError("This file is too large to be a Fitsheet model. Choose a saved model.")
    try:
        document = json.loads(text, parse_constant=str)
    except (ValueError, RecursionError):
        document = None
    if not isinstance(document, dict) or document.get("format") != model_schema.FORMAT:
        raise UserError(
            "This is not a Fitsheet model file. Choose the .json file that Fitsheet saved."
        )
    if isinstance(version := document.get("version"), int) and version > model_schema.VERSION:
        raise UserError("This model was saved by a newer Fitsheet. Update Fitsheet to open it.")
    try:
        fault = next(_VALIDATOR.iter_errors(document), None)
        _require(fault is None, str(fault.path[0]) if fault and fault.path else "layout")
        return _build(document)
    except RecursionError:
        raise _damaged("layout") from None


def _damaged(part: str) -> UserError:
    return UserError(
        f"This model file is damaged (in its {part}). Save the model again from Fitsheet."
    )


def _require(condition: object, part: str) -> None:
    if not condition:
        raise _damaged(part)


def _array(
    data: Any, shape: tuple[int, ...], part: str, least: float = -1e200, gaps: bool = False
) -> Floats:
    """A −1 in `shape` allows any length above zero."""
    try:
        array = np.array(data, dtype=float)
    except (ValueError, TypeError, OverflowError):
        raise _damaged(part) from None
    _require(array.ndim == len(shape), part)
    _require(
        all(n == want or (want < 0 < n) for n, want in zip(array.shape, shape, strict=True)), part
    )
    _require((((array >= least) & (array <= 1e200)) | (gaps & np.isnan(array))).all(), part)
    return array


def _written(data: dict[str, Any]) -> Column:
    _require(type(data.get("code_digits", 0)) is int, "columns")  # to a schema, 5.0 is an integer
    return Column(**data)


def _input(data: Any) -> Input:
    return data if isinstance(data, str) else Derived(**data)


def _spec(data: dict[str, Any]) -> Spec:
    inputs, solver = tuple(map(_input, data["inputs"])), data["solver"]
    built: dict[str, Any] = {"inputs": inputs, "solver": solver and Descent(**solver)}
    return Spec(**data | built)


def _build(document: dict[str, Any]) -> Model:
    spec, classes = _spec(document["spec"]), tuple(document["target"]["classes"])
    column = _written(document["target"]["column"])
    _require(len(classes) != 1 and column.kind != "date", "target")
    _require(column.kind == "number" or (classes and spec.above is None), "target")
    _require(spec.above is None or len(classes) == 2, "target")
    target = Target(spec.target, column, classes, spec.log_target and not classes, spec.above)
    if classes and column.kind == "number" and spec.above is None:
        _array(classes, (-1,), "target")
    columns = {name: _written(written) for name, written in document["columns"].items()}
    k = target.family.outputs
    design = _design(document["design"], spec, columns, k)
    width, errors, ranges = design.width(), document["std_errors"], document["ranges"]
    if errors is not None:
        errors = _array(errors, (width, max(k - 1, 1)), "standard errors", 0, gaps=True)
    if ranges is not None:
        knots = _array(ranges["knots"], (-1,), "ranges")
        _require((np.diff(knots) > 0).all() and not classes, "ranges")
        spreads = _array(ranges["spreads"], knots.shape, "ranges", 0)
        root = _array(ranges["root"], (width, -1), "ranges")
        _require(root.shape[1] <= width and len(knots) <= MOST_STRETCHES, "ranges")
        ranges = Ranges(**ranges | {"root": root, "knots": knots, "spreads": spreads})
    theta, record = _array(document["theta"], (width, k), "weights"), Record(**document["record"])
    return Model(spec, target, columns, design, theta, record, errors, document["withheld"], ranges)


def _design(data: dict[str, Any], spec: Spec, columns: dict[str, Column], outputs: int) -> Design:
    numeric = tuple(map(_input, data["numeric"]))
    categories = tuple(
        Category(
            _input(entry["source"]),
            tuple(entry["levels"]),
            tuple(_array(entry["shares"], (len(entry["levels"]),), "categories", 0).tolist()),
        )
        for entry in data["categories"]
    )
    inputs = (*numeric, *(category.source for category in categories))
    _require(
        len(inputs) == len(spec.inputs or ()) and set(inputs) == set(spec.inputs or ()), "inputs"
    )
    _require(sources(*spec.inputs or ()) == tuple(columns), "columns")
    for category in categories:
        _require(math.isclose(sum(category.shares), 1), "categories")
        if isinstance(category.source, Derived):
            possible = {*OPERATIONS[category.source.operation].levels, BLANK, OTHER}
            _require(possible.issuperset(category.levels), "categories")
    for item in inputs:
        if isinstance(item, Derived):
            operation = OPERATIONS[item.operation]
            _require(
                operation.takes == tuple(columns[name].kind for name in item.columns), "columns"
            )
            _require(bool(operation.levels) != (item in numeric), "inputs")
        else:
            _require((columns[item].kind == "category") != (item in numeric), "inputs")

    n, powers = len(numeric), tuple(tuple(term) for term in data["powers"])
    terms = n + sum(len(category.levels) - 1 for category in categories) + len(powers)
    if passed := limit_passed(terms, 1, outputs):
        raise UserError(f"This model has {passed}. Open it in Fitsheet on your own computer.")
    # The terms must be the very ones that training gives, which rules out any that cannot be built.
    two_valued = {index for index in range(n) if (index, index) not in powers}
    _require(
        count_terms(n, spec.degree, spec.interactions, len(two_valued)) == len(powers), "terms"
    )
    _require(list(powers) == higher_terms(n, spec.degree, spec.interactions, two_valued), "terms")
    _require(all(type(index) is int for term in powers for index in term), "terms")
    summary = Summary(
        **{f.name: _array(data["summary"][f.name], (n,), "scaling") for f in fields(Summary)}
    )
    _check_summary(summary, [isinstance(i, str) and columns[i].kind == "date" for i in numeric])
    scaling = {
        name: _array(data[name], (size,), "scaling", 1e-200 if "scale" in name else -1e200)
        for name, size in (
            ("power_centre", n),
            ("power_scale", n),
            ("centre", terms),
            ("scale", terms),
        )
    }
    # Powers are of raw inputs or of z-scores; any other centre or scale could overflow in them.
    centre, scale = scaling["power_centre"], scaling["power_scale"]
    _require(((centre == 0) | (centre == summary.mean)).all(), "scaling")
    _require(((scale == 1) | (scale == summary.sigma)).all(), "scaling")
    return Design(numeric, summary, categories, powers, **scaling)


def _check_summary(summary: Summary, dates: list[bool]) -> None:
    low, high, mean, sigma = summary.low, summary.high, summary.mean, summary.sigma
    size = np.maximum(np.abs(low), np.abs(high))
    rounding = 1e-6 * size
    _require(((low <= high) & (size <= LARGEST_NUMBER)).all(), "scaling")
    _require(((low - rounding <= mean) & (mean <= high + rounding)).all(), "scaling")
    _require(((sigma >= 0) & (sigma <= high - low + rounding)).all(), "scaling")
    _require(((low >= DATE_RANGE[0]) & (high <= DATE_RANGE[1]))[dates].all(), "scaling")
