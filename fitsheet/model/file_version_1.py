"""The layout of a model file, version 1, as a JSON Schema. Released versions never change."""

from typing import Any

FORMAT, VERSION = "fitsheet-model", 1
Schema = dict[str, Any]


def _record(**fields: Schema) -> Schema:
    return {
        "type": "object",
        "properties": fields,
        "required": list(fields),
        "additionalProperties": False,
    }


def _list(items: Schema, least: int = 0, most: int = 2_000) -> Schema:
    # Keywords are checked in order up to the first fault, so an overlong list is never walked.
    return {"type": "array", "minItems": least, "maxItems": most, "items": items}


def _labels(least: int, most: int) -> Schema:
    return {**_list(_TEXT, least, most), "uniqueItems": True}


def _either(kind: str, otherwise: Schema) -> Schema:
    """Unlike "anyOf", this stops at the first fault."""
    return {"if": {"type": kind}, "else": otherwise}


def _or_null(schema: Schema) -> Schema:
    return _either("null", schema)


# JSON can spell half of a surrogate pair, which no file or page can then hold.
_TEXT: Schema = {"type": "string", "pattern": "^[^\ud800-\udfff]*$"}
_FLAG: Schema = {"type": "boolean"}
_NUMBER: Schema = {"type": "number", "minimum": -1e200, "maximum": 1e200}
_SIZE: Schema = {"type": "number", "minimum": 0, "maximum": 1e200}
_COUNT: Schema = {"type": "integer", "minimum": 0, "maximum": 10**12}
_ARRAY: Schema = {"type": "array"}  # numbers; their shape and size are checked in one go on loading
_INPUT = _either("string", _record(operation=_TEXT, columns=_list(_TEXT, 1, 2))) | {"then": _TEXT}
COLUMN = _record(
    kind={"enum": ["number", "category", "date"]},
    decimal={"enum": [".", ",", None]},
    date_order={"enum": ["dmy", "mdy", "ymd", None]},
    currency=_TEXT,
    percent=_FLAG,
    unit=_TEXT,
    dash_is_zero=_FLAG,
    keep_bounds=_FLAG,
    keep_flagged=_FLAG,
    placeholder_is_blank=_FLAG,
    na_is_label=_FLAG,
    code_digits={**_COUNT, "maximum": 1_000},
    abbreviated=_FLAG,
) | {"required": ["kind"]}  # the rest take Column's defaults, so older files lack nothing
_SPEC = _record(
    target=_TEXT,
    inputs=_list(_INPUT, 1),
    degree=_COUNT,
    lam=_SIZE,
    scaling=_TEXT,
    solver=_or_null(
        _record(
            alpha=_or_null(_SIZE),
            epochs=_or_null(_COUNT),
            batch_size=_or_null(_COUNT),
            random_start=_FLAG,
        )
    ),
    positive=_or_null(_TEXT),
    missing=_TEXT,
    task=_TEXT,
    interactions=_FLAG,
    log_target=_FLAG,
    above=_or_null(_NUMBER),
    threshold=_SIZE,
    baselines=_list(_list(_TEXT, 2, 2)),
)
MODEL = _record(
    format={"const": FORMAT},
    version={"const": VERSION},
    spec=_SPEC,
    target=_record(column=COLUMN, classes=_labels(0, 50)),
    columns={"type": "object", "maxProperties": 2_000, "additionalProperties": COLUMN},
    design=_record(
        numeric=_list(_INPUT),
        summary=_record(low=_ARRAY, high=_ARRAY, mean=_ARRAY, sigma=_ARRAY),
        categories=_list(_record(source=_INPUT, levels=_labels(1, 250), shares=_ARRAY)),
        powers=_list(_list(_COUNT, 2, 20)),
        power_centre=_ARRAY,
        power_scale=_ARRAY,
        centre=_ARRAY,
        scale=_ARRAY,
    ),
    theta=_ARRAY,
    record=_record(
        status={"enum": ["converged", "unfinished", "diverged", "separated"]},
        train_rows=_COUNT,
        holdout_rows=_COUNT,
        holdout_error=_or_null(_SIZE),
        refitted=_FLAG,
    ),
    std_errors=_or_null(_ARRAY),
    withheld=_TEXT,
    ranges=_or_null(
        _record(
            root=_ARRAY,
            noise=_SIZE,
            freedom={**_SIZE, "minimum": 0.5},
            multiplier=_SIZE,
            knots=_ARRAY,
            spreads=_ARRAY,
        )
    ),
)
