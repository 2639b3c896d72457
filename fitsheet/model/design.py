"""All that is learned from training rows, and the only way from rows to a model's numbers."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fitsheet.data.inputs import BLANK, Input, Labels, Numbers, Values
from fitsheet.data.target import find_class, level_order
from fitsheet.errors import UserError
from fitsheet.limits import limits
from fitsheet.model.spec import Spec
from fitsheet.tables import label_key, places_by_key
from fitsheet.words import named, quoted
from mlcore.polynomial import Term, count_terms, higher_terms, multiply_out
from mlcore.scaling import (
    Scaling,
    Summary,
    learn_scaling,
    rescale,
    summarise,
    summarise_indicators,
)
from mlcore.types import Floats, Ints, Mask

OTHER = "(other)"
# A level is pooled if it has fewer training rows than a third of the average level's, taken within
# these bounds, and only in tables large enough for that to be rare.
RARE_LEVEL_ROWS, POOL_FROM_ROWS = (3, 5), 100
MOST_LEVELS = 200


@dataclass(frozen=True)
class Category:
    source: Input
    levels: tuple[str, ...]  # the first is the baseline, and the others get an indicator each
    shares: tuple[float, ...]

    def slots(self, values: Labels) -> tuple[Ints, Mask]:
        """For each code (blank last): the level that stands for it, and whether it is its own.

        A value with no level of its own joins the pooled level or, where there is none, takes
        the slot past the last level, which stands for the training rows' mix of levels.
        """
        exact = {level: slot for slot, level in enumerate(self.levels)}
        found = [exact.get(name, -1) for name in (*values.names, BLANK)]
        if -1 in found[:-1]:
            found[:-1] = [
                self.by_key.get(label_key(name), -1) if slot < 0 else slot
                for name, slot in zip(values.names, found, strict=False)
            ]
        own = np.array(found) >= 0
        return np.where(own, found, exact.get(OTHER, len(self.levels))), own

    @cached_property
    def by_key(self) -> dict[str, int]:
        return places_by_key(self.levels)

    @cached_property
    def indicators(self) -> Floats:
        """A row for each indicator and a column for each slot."""
        return np.column_stack([np.eye(len(self.levels)), self.shares])[1:]


@dataclass(frozen=True, eq=False)
class Design:
    """The matrix's columns are: ones, numeric inputs, category indicators, higher terms."""

    numeric: tuple[Input, ...]
    summary: Summary  # of the numeric inputs; a blank is filled with the mean
    categories: tuple[Category, ...]
    powers: tuple[Term, ...]  # products of (input − power_centre) / power_scale
    power_centre: Floats
    power_scale: Floats
    centre: Floats  # every term is then scaled, as (term − centre) / scale
    scale: Floats

    @property
    def first_power(self) -> int:
        return 1 + len(self.numeric) + sum(len(c.levels) - 1 for c in self.categories)

    def width(self, degree: int | None = None) -> int:
        kept = len(self.powers) if degree is None else bisect_right(self.powers, degree, key=len)
        return self.first_power + kept

    @cached_property
    def term_inputs(self) -> list[tuple[Input, ...]]:
        """The inputs behind each column of the matrix."""
        return [
            (),
            *((item,) for item in self.numeric),
            *((c.source,) for c in self.categories for _ in c.levels[1:]),
            *(tuple(self.numeric[i] for i in dict.fromkeys(term)) for term in self.powers),
        ]

    @cached_property
    def term_names(self) -> list[str]:
        def power(term: Term) -> str:
            return "*".join(
                f"{self.numeric[i]}^{term.count(i)}" if term.count(i) > 1 else str(self.numeric[i])
                for i in dict.fromkeys(term)
            )

        indicators = (f"{c.source}={level}" for c in self.categories for level in c.levels[1:])
        return ["intercept", *map(str, self.numeric), *indicators, *map(power, self.powers)]

    def apply(self, values: Mapping[Input, Values], rows: Ints) -> Floats:
        X = np.empty((len(rows), self.width()), order="F")
        _gather(self.numeric, values, rows, X, self.summary.mean)
        self._add_powers(X)
        return self._finish(values, rows, X)

    def _add_powers(self, X: Floats) -> None:
        if self.powers:
            inputs = (X[:, 1 : 1 + len(self.numeric)] - self.power_centre) / self.power_scale
            bound = _largest_base(len(self.powers[-1]))
            inputs.clip(-bound, bound, out=inputs)
            multiply_out(inputs, self.powers, X[:, self.first_power :])

    def _finish(self, values: Mapping[Input, Values], rows: Ints, X: Floats) -> Floats:
        """Scale the numbers that X holds, and write the ones and the indicators, ready scaled."""
        X[:, 0], terms, at = 1, X[:, 1:], len(self.numeric)
        for part in (slice(at), slice(self.first_power - 1, None)):
            rescale(terms[:, part], self.centre[part], self.scale[part])
        for category in self.categories:
            found, part = values[category.source], slice(at, at + len(category.levels) - 1)
            assert isinstance(found, Labels)
            scaled = (category.indicators - self.centre[part, None]) / self.scale[part, None]
            slots = category.slots(found)[0][found.codes[rows]]
            scaled.take(slots, axis=1, out=terms[:, part].T, mode="clip")
            at = part.stop
        return X


def _largest_base(degree: int) -> float:
    """Keeps a power below 1e120, whose square is still a number. It is millions of σ or more."""
    return float(10 ** (120 / degree))


def _gather(
    inputs: Sequence[Input],
    values: Mapping[Input, Values],
    rows: Ints,
    X: Floats,
    fills: Floats | None,
) -> None:
    for position, item in enumerate(inputs):
        found, column = values[item], X[:, 1 + position]
        assert isinstance(found, Numbers)
        found.array.take(rows, out=column, mode="clip")
        if found.blank is not None and (blank := found.blank[rows]).any():
            if fills is not None:
                column[blank] = fills[position]
            else:
                column[blank] = 0 if blank.all() else column[~blank].mean()


def learn_category(item: Input, values: Labels, rows: Ints, baseline: str | None) -> Category:
    tally = np.bincount(values.codes[rows].astype(np.intp) + 1, minlength=len(values.names) + 1)
    present = np.flatnonzero(tally)
    by_size = present[np.argsort(-tally[present], kind="stable")]
    enough = np.clip(len(rows) / len(present) / 3, *RARE_LEVEL_ROWS)
    common = np.count_nonzero(tally >= (enough if len(rows) >= POOL_FROM_ROWS else 1))
    keep = min(int(common), MOST_LEVELS)
    kept = by_size if len(present) - keep < 2 else by_size[:keep]  # a pool of one is only a rename
    counts = dict.fromkeys([BLANK, OTHER], 0)
    counts[OTHER] = len(rows) - int(tally[kept].sum())
    for code in np.sort(kept):
        name = values.names[code - 1] if code else BLANK
        counts[name] = counts.get(name, 0) + int(tally[code])
    levels = [name for name in counts if name not in (BLANK, OTHER)]
    levels = levels if values.in_order else sorted(levels, key=level_order)
    levels += [name for name in (BLANK, OTHER) if counts[name]]
    if baseline is not None:
        if find_class(values.names, baseline) is None:
            raise UserError(f"{quoted(item)} has no level {quoted(baseline)}: {named(levels, 9)}.")
        levels.insert(0, levels.pop(find_class(levels, baseline) or 0))
    return Category(item, tuple(levels), tuple(counts[name] / len(rows) for name in levels))


@dataclass(frozen=True)
class Outline:
    """Enough of a design to count its terms, before any memory is spent on them."""

    numeric: tuple[Input, ...]
    categories: tuple[Category, ...]
    two_valued: frozenset[int]

    def terms(self, degree: int, interactions: bool) -> int:
        first = len(self.numeric) + sum(len(c.levels) - 1 for c in self.categories)
        if degree == 1:
            return first
        return first + count_terms(len(self.numeric), degree, interactions, len(self.two_valued))


def outline(values: Mapping[Input, Values], rows: Ints, spec: Spec, powers: bool = True) -> Outline:
    baselines = dict(spec.baselines)
    numeric = {item: found for item, found in values.items() if isinstance(found, Numbers)}
    categories = tuple(
        learn_category(item, found, rows, baselines.get(str(item)))
        for item, found in values.items()
        if isinstance(found, Labels)
    )
    two_valued = (
        position
        for position, found in enumerate(numeric.values())
        if powers and _distinct(found, rows[:30]) <= 2 and _distinct(found, rows) <= 2
    )
    return Outline(tuple(numeric), categories, frozenset(two_valued))


def _distinct(values: Numbers, rows: Ints) -> int:
    found = values.array[rows]
    return len(np.unique(found if values.blank is None else found[~values.blank[rows]]))


def limit_passed(terms: int, rows: int, outputs: int) -> str:
    """The limit that a model of this size would pass, or "" if none."""
    most = limits()
    if terms > most.terms:
        size = f"{terms:,}" if terms < 10**9 else "billions of"
        return f"{size} terms, and the limit is {most.terms:,}"
    if terms * outputs > most.weights:
        return f"{terms * outputs:,} weights (terms × classes), and the limit is {most.weights:,}"
    if (cells := max(terms, outputs) * rows) > most.matrix_cells:
        return f"{cells:,} numbers (rows × terms), and the limit is {most.matrix_cells:,}"
    return ""


def learn_design(
    values: Mapping[Input, Values], rows: Ints, spec: Spec, scaling: Scaling, outputs: int = 1
) -> tuple[Design, Floats]:
    """The design learned from these rows, and their matrix."""
    shape = outline(values, rows, spec, powers=spec.degree > 1)
    terms, n = shape.terms(spec.degree, spec.interactions), len(shape.numeric)
    if passed := limit_passed(terms, len(rows), outputs):
        remedy = "Lower the degree or choose" if spec.degree > 1 else "Choose"
        raise UserError(f"This model would have {passed}. {remedy} fewer inputs.")
    X = np.empty((len(rows), 1 + terms), order="F")
    _gather(shape.numeric, values, rows, X, None)
    summary = summarise(X[:, 1 : 1 + n])
    powers = tuple(higher_terms(n, spec.degree, spec.interactions, shape.two_valued))
    standard = learn_scaling(summary, "none" if scaling == "none" else "zscore")
    if powers and scaling == "none" and np.abs(X[:, 1 : 1 + n]).max() > _largest_base(spec.degree):
        raise unscaled_powers_error(spec.degree)
    shares = np.array([share for category in shape.categories for share in category.shares[1:]])
    scalings = [learn_scaling(part, scaling) for part in (summary, summarise_indicators(shares))]
    design = Design(
        shape.numeric, summary, shape.categories, powers, *standard, *np.hstack(scalings)
    )
    if powers:
        design._add_powers(X)
        scalings.append(learn_scaling(summarise(X[:, design.first_power :]), scaling))
        centre, scale = np.hstack(scalings)
        design = replace(design, centre=centre, scale=scale)
    return design, design._finish(values, rows, X)


def unscaled_powers_error(degree: int) -> UserError:
    return UserError(
        f"Without scaling, these inputs to the power {degree} are too large to calculate with "
        "accurately. Choose a scaling, such as z-score, or lower the degree."
    )
