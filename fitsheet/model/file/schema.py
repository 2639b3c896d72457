"""The layout of a model file, version 2. A release may add to it, but never changes what is there."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_serializer

from fitsheet.data.inputs import Derived, Input
from fitsheet.data.spec import Spec
from fitsheet.model.covariance import Allowance
from fitsheet.model.fills import MOST_HELPERS, Fill, Helper
from fitsheet.model.known_inputs import Category, Known
from fitsheet.model.outcomes.outcome import Outcome
from fitsheet.model.predictor import Predictor
from fitsheet.model.stored import LARGEST, Count, Many, Real, Size, Stored, Text, require
from fitsheet.tables import Column, DateOrder, DecimalMark, Kind
from mlcore.scaling import Scaling
from mlcore.types import Floats, Status

FORMAT, VERSION = "fitsheet-model", 2
MOST_COVARIANCES = 1_100_000  # only a model of many classes has more; it is stored without them


class Written(Stored):
    """How a column was written. Fields that a file lacks take these values."""

    kind: Kind
    decimal: DecimalMark | None = None
    date_order: DateOrder | None = None
    currency: Text = ""
    percent: bool = False
    unit: Text = ""
    abbreviated: bool = False
    dash_is_zero: bool = False
    keep_bounds: bool = False
    keep_flagged: bool = True
    placeholder_is_blank: bool = False
    na_is_label: bool = False
    code_digits: Annotated[int, Field(ge=0, le=1_000)] = 0
    blank_codes: Annotated[tuple[Real, ...], Field(max_length=20, strict=False)] = ()
    minutes_first: bool = False
    spans_years: bool = False
    scale: Annotated[tuple[Text, ...], Field(max_length=1_000, strict=False)] = ()
    scale_start: Annotated[int, Field(ge=-100, le=1)] = 1
    tick: Text = ""
    tick_of: Text = ""
    label: Text = ""
    housekeeping: bool = False

    @classmethod
    def of(cls, column: Column) -> Self:
        return cls(**asdict(column))

    @model_serializer
    def _without_defaults(self) -> dict[str, Any]:
        return {name: v for name, v in self if v != type(self).model_fields[name].default}

    def column(self) -> Column:
        require(not self.scale or self.kind == "number")
        require(self.kind == "category" if self.tick else not self.tick_of)
        return Column(**dict(self))


class SourceRecord(Stored):
    name: Text
    written: Written
    typical: Real | Text


class OutcomeRecord(Stored):
    kind: Text
    name: Text
    written: Written
    classes: Annotated[Many[Text], Field(max_length=50)]
    above: Real | None
    positive: Text | None
    threshold: Annotated[float, Field(ge=0, le=1)]
    parameters: dict[Text, Real] = Field(default_factory=dict)

    @classmethod
    def of(cls, outcome: Outcome, threshold: float) -> Self:
        target = outcome.target
        return cls(
            kind=outcome.kind,
            name=target.name,
            written=Written.of(target.column),
            classes=list(target.classes),
            above=target.above,
            positive=target.positive,
            threshold=threshold,
            parameters=outcome.parameters,
        )


class InputRecord(Stored):
    columns: Many[Text]
    operation: Text | None  # None: the one column as it stands

    def source(self) -> Input:
        require(self.operation is not None or len(self.columns) == 1)
        return (
            self.columns[0]
            if self.operation is None
            else Derived(self.operation, tuple(self.columns))
        )


class HelperRecord(InputRecord):
    slope: Real
    level: Text | None
    stand_in: "FillRecord | None"


class FillRecord(Stored):
    constant: Real
    low: Real
    high: Real
    helpers: Annotated[Many[HelperRecord], Field(max_length=MOST_HELPERS)]

    @classmethod
    def of(cls, fill: Fill | None) -> Self | None:
        if fill is None:
            return None
        helpers = [
            HelperRecord(
                **_source(each.source),
                slope=slope,
                level=each.level,
                stand_in=cls.of(each.stand_in),
            )
            for each, slope in zip(fill.helpers, fill.slopes, strict=True)
        ]
        return cls(constant=fill.constant, low=fill.low, high=fill.high, helpers=helpers)

    def fill(self, labelled: Mapping[Input, bool], rounds: int = 2) -> Fill:
        """`labelled` tells, for each of the model's inputs, whether it is a category."""
        require(self.low <= self.high and (rounds or not self.helpers))
        helpers = []
        for each in self.helpers:
            require(labelled[each.source()] == (each.level is not None) == (not each.stand_in))
            stand_in = each.stand_in.fill(labelled, rounds - 1) if each.stand_in else None
            helpers.append(Helper(each.source(), each.level, stand_in))
        slopes = tuple(each.slope for each in self.helpers)
        return Fill(self.constant, self.low, self.high, tuple(helpers), slopes)


class NumberRecord(InputRecord):
    low: Real
    high: Real
    mean: Real
    sigma: Size
    fill: FillRecord | None = None  # None: a blank is the mean


class CategoryRecord(InputRecord):
    levels: Annotated[Many[Text], Field(min_length=1, max_length=2_000)]
    shares: Many[Size]


def _source(item: Input) -> dict[str, Any]:
    return asdict(item) if isinstance(item, Derived) else {"columns": [item], "operation": None}


def input_record(known: Known) -> NumberRecord | CategoryRecord:
    source = _source(known.source)
    if isinstance(known, Category):
        return CategoryRecord(**source, levels=list(known.levels), shares=list(known.shares))
    return NumberRecord(
        **source,
        low=known.low,
        high=known.high,
        mean=known.mean,
        sigma=known.sigma,
        fill=FillRecord.of(known.fill),
    )


class TermRecord(Stored):
    kind: Text
    rule: dict[str, Any]  # laid out as that kind's own file says
    weights: Many[Many[Real]]  # a row for each of its columns


class AllowanceRecord(Stored):
    reasons: Annotated[Many[Text], Field(min_length=1, max_length=10)]
    root: Many[Many[Real]] | None  # None: too large to store
    freedoms: Many[Annotated[float, Field(ge=0.5, le=1e200)]]

    @classmethod
    def of(cls, found: Allowance) -> Self:
        root = found.root.tolist() if found.root.size <= MOST_COVARIANCES / 5 else None
        return cls(reasons=list(found.reasons), root=root, freedoms=found.freedoms.tolist())


class CovarianceRecord(Stored):
    root: Many[Many[Real]]
    noise: Size
    freedom: Annotated[float, Field(ge=0.5, le=1e200)] | None  # None: without limit
    allowance: AllowanceRecord | None = None


class RangesRecord(Stored):
    multiplier: Size
    knots: Annotated[Many[Real], Field(min_length=1, max_length=100)]
    spreads: Many[Size]
    levered: bool = True


class Uncertainty(Stored):
    covariance: CovarianceRecord | None
    ranges: RangesRecord | None
    std_errors: Many[Many[Size | None]] | None
    withheld: Text

    @classmethod
    def of(cls, fitted: Predictor, errors: Floats | None, withheld: str) -> Self:
        covariance, ranges = None, None
        if (found := fitted.covariance) and (fitted.ranges or found.root.size <= MOST_COVARIANCES):
            freedom = found.freedom if math.isfinite(found.freedom) else None
            covariance = CovarianceRecord(
                root=found.root.tolist(),
                noise=found.noise,
                freedom=freedom,
                allowance=AllowanceRecord.of(found.allowance) if found.allowance else None,
            )
        if own := fitted.ranges:
            ranges = RangesRecord(
                multiplier=own.multiplier,
                knots=own.knots.tolist(),
                spreads=own.spreads.tolist(),
                levered=own.levered,
            )
        listed = (
            None
            if errors is None
            else [[e if e <= LARGEST else None for e in row] for row in errors.tolist()]
        )
        return cls(covariance=covariance, ranges=ranges, std_errors=listed, withheld=withheld)


class Training(Stored):
    status: Status
    train_rows: Count
    holdout_rows: Count
    holdout_error: Size | None
    refitted: bool


class DescentRecord(Stored):
    alpha: Size | None
    epochs: Count | None
    batch_size: Count | None
    random_start: bool


class Settings(Stored):
    """What a textbook model was asked to be, beyond what the other parts tell."""

    degree: Count
    interactions: bool
    lam: Size
    scaling: Scaling
    solver: DescentRecord | None
    missing: Text
    task: Text
    baselines: Many[tuple[Text, Text]]
    order: Many[Count]  # of the inputs, as they were given
    errors: Text = "classical"

    @classmethod
    def of(cls, spec: Spec, inputs: Sequence[Input]) -> Self:
        given = {name: value for name, value in asdict(spec).items() if name in cls.model_fields}
        return cls(**given, order=list(map(inputs.index, spec.inputs or inputs)))


class ModelFile(Stored):
    format: Literal["fitsheet-model"] = "fitsheet-model"
    version: Literal[2] = 2
    outcome: OutcomeRecord
    columns: Annotated[Many[SourceRecord], Field(min_length=1, max_length=2_000)]
    inputs: Annotated[Many[NumberRecord | CategoryRecord], Field(max_length=2_000)]
    intercept: Many[Real]
    terms: Annotated[Many[TermRecord], Field(max_length=4_000)]
    uncertainty: Uncertainty
    training: Training
    settings: Settings | None
