"""A trendline's parameters in words, each with its 95% interval."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from fitsheet.data.amounts import amount, gap, show_value
from fitsheet.data.shapes import Shape
from fitsheet.model.known_inputs import Span
from fitsheet.model.model import Model
from fitsheet.model.outcomes.amount import Multiplied
from fitsheet.model.terms.logarithm import Logarithm
from fitsheet.model.terms.polynomial import Polynomial
from fitsheet.model.terms.s_curve import SCurve
from fitsheet.tables import Column
from fitsheet.words import number, quoted

NAMES: dict[Shape, str] = {
    "straight": "Straight line",
    "logarithmic": "Logarithmic curve",
    "exponential": "Exponential curve",
    "power": "Power curve",
    "quadratic": "Quadratic curve",
    "s-curve": "S-curve",
    "cubic": "Cubic curve",
    "flexible": "Flexible curve",
}


def a_shape(shape: Shape) -> str:
    name = NAMES[shape] if shape == "s-curve" else NAMES[shape].lower()
    return f"{'an' if shape in ('s-curve', 'exponential') else 'a'} {name}"


def unavailable(shape: Shape, reason: str) -> str:
    return f"You chose {a_shape(shape)}, but it {reason}. The best fit is used instead."


@dataclass(frozen=True)
class Parameter:
    name: str
    value: float
    low: float  # NaN where the rows are too few for an interval, infinite where it has no end
    high: float
    sentence: str


Figures = tuple[float, float, float]  # a value, and the ends of its interval


def parameters(model: Model) -> list[Parameter]:
    """Empty for a model that is no trendline."""
    if len(model.design.terms) != 1 or model.target.classes:
        return []
    term, multiplied = model.design.terms[0], isinstance(model.outcome, Multiplied)
    if isinstance(term, SCurve):
        return list(_Reader(model, term.span).s_curve(term))
    if isinstance(term, Logarithm):
        reader = _Reader(model, term.span)
        return list(reader.power() if multiplied else reader.logarithmic())
    if isinstance(term, Polynomial) and len(term.spans) == 1 and term.width < 3:
        reader = _Reader(model, term.spans[0])
        if term.width == 2:
            return list(reader.turning_point())
        return list(reader.exponential(term) if multiplied else reader.straight(term))
    return []


def _mapped(figures: Figures, change: Callable[[float], float]) -> Figures:
    value, *ends = map(change, figures)
    return (value, ends[0], ends[1]) if ends[0] <= ends[1] else (value, ends[1], ends[0])


def _exp(exponent: float) -> float:
    return math.inf if exponent > 600 else math.exp(exponent)


def _said(name: str, figures: Figures, show: Callable[[float], str], *around: str) -> Parameter:
    """`around`: the words before the figure and, if any, those after it."""
    value, low, high = figures
    ends = ""
    if math.isfinite(low) and math.isfinite(high):
        ends = f" (95% range {show(low)} to {show(high)})"
    elif not math.isnan(low):
        ends = ", though the rows do not pin that down"
    words = " ".join([around[0], show(value), *around[1:]])
    return Parameter(name, value, low, high, f"{words}{ends}.")


class _Reader:
    def __init__(self, model: Model, span: Span) -> None:
        self.model, self.span = model, span
        self.x, self.y = quoted(span.source), quoted(model.target.name)
        self.column = model.columns.get(str(span.source), Column("number"))
        self.dated = self.column.kind == "date"

    def _estimate(self, *combination: float, plus: float = 0.0) -> Figures:
        """Of plus + combination @ theta."""
        row, covariance = np.array([combination]), self.model.covariance
        value = plus + (row @ self.model.theta).item()
        half = covariance.band(row).item() if covariance else math.nan
        return value, value - half, value + half

    def _amount(self, value: float) -> str:
        return amount(value, self.model.target.column)

    def _change(self, value: float) -> str:
        return gap(value, self.model.target.column)

    def _place(self, value: float) -> str:
        if self.dated:
            return show_value(min(max(value, -690_000), 2_900_000), self.column)
        digits = math.log10(max(abs(value) / self.span.sigma, 1))
        return show_value(value, self.column) if digits > 1.5 else amount(value, self.column)

    def _length(self, value: float) -> str:
        return f"{number(value)} days" if self.dated else gap(value, self.column)

    @property
    def _step(self) -> tuple[float, str]:
        size = 0.01 if self.column.percent else 1.0
        return size, "Each day" if self.dated else f"Each {self._length(size)} more of {self.x}"

    def _at_zero(self, term: Polynomial, change: Callable[[float], float]) -> Iterator[Parameter]:
        if not self.dated and abs(self.span.low) <= self.span.high - self.span.low:
            start = _mapped(self._estimate(1, -term.centre[0] / term.scale[0]), change)
            yield _said("start", start, self._amount, f"Where {self.x} is 0, the formula gives")

    def straight(self, term: Polynomial) -> Iterator[Parameter]:
        size, each = self._step
        slope = self._estimate(0, size / term.scale[0])
        yield _said("slope", slope, self._change, f"{each} changes {self.y} by")
        yield from self._at_zero(term, float)

    def logarithmic(self) -> Iterator[Parameter]:
        change = self._estimate(0, math.log(2))
        yield _said("per doubling", change, self._change, f"Doubling {self.x} changes {self.y} by")

    def exponential(self, term: Polynomial) -> Iterator[Parameter]:
        rate, (size, each) = self._estimate(0, 1 / term.scale[0]), self._step
        if rate[0]:
            name, verb = ("doubling time", "doubles") if rate[0] > 0 else ("half-life", "halves")
            time = _mapped(rate, lambda r: math.inf if r * rate[0] <= 0 else math.log(2) / abs(r))
            yield _said(name, time, self._length, f"{self.y} {verb} with every", f"of {self.x}")
        if abs(rate[0] * size) < 3:
            growth = _mapped(rate, lambda r: _exp(r * size) - 1)
            before = f"{each} changes {self.y} by"
            yield _said("growth", growth, lambda share: f"{number(100 * share)}%", before)
        yield from self._at_zero(term, _exp)

    def power(self) -> Iterator[Parameter]:
        exponent = self._estimate(0, 1)
        yield _said("exponent", exponent, number, f"{self.y} goes with {self.x} to the power")
        factor = _mapped(exponent, lambda power: _exp(power * math.log(2)))
        yield _said("per doubling", factor, number, f"Doubling {self.x} multiplies {self.y} by")
        at_one = _mapped(self._estimate(1, 0), _exp)
        yield _said("factor", at_one, self._amount, f"Where {self.x} is 1, the formula gives")

    def turning_point(self) -> Iterator[Parameter]:
        linear, square = self.model.theta[1:, 0].tolist()
        if (
            not square
            or not self.span.low < self._from_z(z := -linear / square / 2) < self.span.high
        ):
            return
        name = "peak" if square < 0 else "lowest point"
        # To first order, z moves by −(d linear + 2z · d square) / (2 · square).
        place = _mapped(self._estimate(0, -0.5 / square, -z / square, plus=z), self._from_z)
        yield _said(name, place, self._place, f"The {name} is where {self.x} is")
        yield _said("height", self._estimate(1, z, z * z), self._amount, f"There {self.y} is")

    def _from_z(self, z: float) -> float:
        return self.span.mean + z * self.span.sigma

    def s_curve(self, term: SCurve) -> Iterator[Parameter]:
        first, last = self._estimate(1, 0, 0, 0), self._estimate(1, 1, 0, 0)
        yield _said("start", first, self._amount, f"At low {self.x}, {self.y} starts from")
        yield _said("plateau", last, self._amount, "It levels off at")
        if not (rise := float(self.model.theta[1, 0])):
            return
        middle = self._estimate(0, 0, -1 / rise / term.steepness, 0, plus=term.middle)
        middle = _mapped(middle, _exp if term.logarithmic else float)
        yield _said("half-way", middle, self._place, f"It is half-way where {self.x} is")
        steepness = self._estimate(0, 0, 0, term.steepness / rise, plus=term.steepness)
        called = "steepness (Hill slope)" if term.logarithmic else "steepness"
        yield _said("steepness", steepness, number, f"Its {called} is")
