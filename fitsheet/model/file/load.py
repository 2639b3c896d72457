"""Opening a model file. Whatever it holds, the result is a working model or a UserError."""

import json
import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

import numpy as np

from fitsheet.data.inputs import OPERATIONS, Derived, Input, sources
from fitsheet.data.spec import Spec
from fitsheet.data.target import Target
from fitsheet.data.values import BLANK, LARGEST_NUMBER
from fitsheet.errors import UserError
from fitsheet.model.covariance import Allowance, Covariance, against_first_class
from fitsheet.model.design import Design
from fitsheet.model.file import schema, version_1
from fitsheet.model.known_inputs import OTHER, Category, Known, Span, sample_rows
from fitsheet.model.model import Model, Record
from fitsheet.model.outcomes import OUTCOMES
from fitsheet.model.outcomes.log_number import LogNumber
from fitsheet.model.outcomes.outcome import Outcome
from fitsheet.model.predictor import LARGEST_SCORE
from fitsheet.model.ranges import Ranges
from fitsheet.model.size import limit_passed
from fitsheet.model.stored import array, require
from fitsheet.model.terms import TERMS
from fitsheet.tables import Column
from mlcore.descent import Descent
from mlcore.types import Floats

LARGEST_FILE = 40_000_000  # characters; a model at the limit on terms takes about 25 million
# Parsing takes many times the file's size for each list and number, so those are counted first.
MOST_MARKS = {"[": 100_000, "{": 100_000, ",": 1_500_000}
DATE_RANGE = (-700_000, 3_000_000)  # days, a little wider than the years 1 to 9999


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
    if not isinstance(document, dict) or document.get("format") != schema.FORMAT:
        raise UserError(
            "This is not a Fitsheet model file. Choose the .json file that Fitsheet saved."
        )
    if isinstance(version := document.get("version"), int) and version > schema.VERSION:
        raise UserError("This model was saved by a newer Fitsheet. Update Fitsheet to open it.")
    with _reading("layout"):
        stored = schema.ModelFile.model_validate(
            version_1.migrate(document) if version == 1 else document
        )
    return _model(stored)


@contextmanager
def _reading(part: str) -> Iterator[None]:
    """Any part may contradict another in any way, and each way is the same fault to a user."""
    try:
        with np.errstate(all="ignore"):
            yield
    except (ValueError, LookupError, TypeError, ArithmeticError, AttributeError, RecursionError):
        raise UserError(
            f"This model file is damaged (in its {part}). Save the model again from Fitsheet."
        ) from None


def _model(stored: schema.ModelFile) -> Model:
    with _reading("outcome"):
        outcome = _outcome(stored.outcome)
    k = outcome.target.outputs
    if passed := limit_passed(sum(len(term.weights) for term in stored.terms), 1, k):
        raise UserError(f"This model has {passed}. Open it in Fitsheet on your own computer.")
    with _reading("inputs"):
        columns = {source.name: source.written.column() for source in stored.columns}
        typical = {source.name: source.typical for source in stored.columns}
        labelled = {r.source(): isinstance(r, schema.CategoryRecord) for r in stored.inputs}
        known = tuple(_known(record, columns, labelled) for record in stored.inputs)
        inputs = [each.source for each in known]
        require(len(set(inputs)) == len(inputs) and set(sources(*inputs)) == set(columns))
        for name, value in typical.items():
            require(isinstance(value, str) == (columns[name].kind == "category"))
            require(isinstance(value, str) or _is_possible(value, columns[name]))
    with _reading("terms"):
        kinds = {kind.kind: kind for kind in TERMS}
        design = Design(
            known, tuple(kinds[t.kind].from_record(t.rule, known) for t in stored.terms)
        )
        weights = (
            array(r.weights, t.width, k) for r, t in zip(stored.terms, design.terms, strict=True)
        )
        theta = np.vstack([array(stored.intercept, k), *weights])
        rows = sample_rows(known)
        X = design.apply(rows.values, rows.positions)
        require((np.abs(X) < 1e130).all() and (np.abs(X) @ np.abs(theta) < LARGEST_SCORE).all())
    with _reading("uncertainty"):
        covariance, ranges, errors = _uncertainty(stored.uncertainty, theta)
        require(ranges is None or (covariance and not outcome.target.classes))
    with _reading("settings"):
        spec = (
            _spec(stored.settings, outcome, inputs, stored.outcome.threshold)
            if stored.settings
            else None
        )
    return Model(
        outcome,
        design,
        theta,
        covariance,
        ranges,
        columns=columns,
        typical=typical,
        record=Record(**dict(stored.training)),
        spec=spec,
        std_errors=errors,
        withheld=stored.uncertainty.withheld,
        threshold=stored.outcome.threshold,
    )


def _outcome(record: schema.OutcomeRecord) -> Outcome:
    column, classes = record.written.column(), tuple(record.classes)
    target = Target(record.name, column, classes, record.above, record.positive)
    require(len(set(classes)) == len(classes) and column.kind != "date")
    require(classes or column.kind != "category")
    require(record.above is None or (len(classes) == 2 and column.kind == "number"))
    require(record.positive in (classes[1:] if len(classes) == 2 else (None, *classes)))
    require(all(isinstance(v, str) or math.isfinite(v) for v in target.class_values))
    kind = {kind.kind: kind for kind in OUTCOMES}[record.kind]
    require(kind.suits(target))
    return kind(target, **record.parameters)


def _is_possible(value: float, column: Column | None) -> bool:
    if column and column.kind == "date":
        return DATE_RANGE[0] <= value <= DATE_RANGE[1]
    return abs(value) <= LARGEST_NUMBER


def _known(
    record: schema.NumberRecord | schema.CategoryRecord,
    columns: Mapping[str, Column],
    is_category: Mapping[Input, bool],
) -> Known:
    item, kinds = record.source(), tuple(columns[name].kind for name in record.columns)
    labelled = kinds == ("category",)
    if isinstance(item, Derived):
        operation = OPERATIONS[item.operation]
        require(operation.takes == kinds)
        if labelled := bool(operation.levels):
            require({*operation.levels, BLANK, OTHER}.issuperset(getattr(record, "levels", ())))
    require(labelled == isinstance(record, schema.CategoryRecord))
    if isinstance(record, schema.CategoryRecord):
        require(len(set(record.levels)) == len(record.levels) == len(record.shares))
        require(math.isclose(sum(record.shares), 1))
        return Category(item, tuple(record.levels), tuple(record.shares))
    low, high = record.low, record.high
    rounding = 1e-6 * max(abs(low), abs(high))
    require(low <= high and all(_is_possible(end, columns.get(str(item))) for end in (low, high)))
    require(
        low - rounding <= record.mean <= high + rounding and record.sigma <= high - low + rounding
    )
    fill = record.fill.fill(is_category) if record.fill else None
    require(not fill or low - rounding <= fill.low <= fill.high <= high + rounding)
    return Span(item, low, high, record.mean, record.sigma, fill)


def _uncertainty(
    record: schema.Uncertainty, theta: Floats
) -> tuple[Covariance | None, Ranges | None, Floats | None]:
    covariance, ranges, errors = None, None, None
    if found := record.covariance:
        root = array(found.root, theta.size, len(found.root[0]))
        require(0 < root.shape[1] <= theta.size)
        allowance = None
        if kept := found.allowance:
            honest = root if kept.root is None else array(kept.root, *root.shape)
            allowance = Allowance(tuple(kept.reasons), honest, array(kept.freedoms, len(theta)))
        covariance = Covariance(root, found.noise, found.freedom or math.inf, allowance)
    if own := record.ranges:
        spreads = array(own.spreads, len(own.knots))
        ranges = Ranges(own.multiplier, np.array(own.knots), spreads, own.levered)
        require((np.diff(ranges.knots) > 0).all())
    if record.std_errors is not None:
        errors = array(record.std_errors, *against_first_class(theta).shape)
    return covariance, ranges, errors


def _spec(
    settings: schema.Settings, outcome: Outcome, inputs: Sequence[Input], threshold: float
) -> Spec:
    target, given = outcome.target, dict(settings)
    given["inputs"] = tuple(inputs[place] for place in given.pop("order"))
    given["solver"] = settings.solver and Descent(**dict(settings.solver))
    return Spec(
        target.name,
        **given,
        positive=target.positive,
        log_target=isinstance(outcome, LogNumber),
        above=target.above,
        threshold=threshold,
    )
