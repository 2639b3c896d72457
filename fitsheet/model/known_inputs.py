"""What a model remembers of each input's training values, and new rows seen through that."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from fitsheet.data.dataset import Dataset
from fitsheet.data.inputs import Input, sources, table_values
from fitsheet.data.target import find_class, level_order
from fitsheet.data.values import BLANK, Labels, Numbers, Values
from fitsheet.errors import UserError
from fitsheet.model.fills import Fill, FillLearner
from fitsheet.tables import label_key, places_by_key
from fitsheet.words import named, quoted
from mlcore.scaling import Summary, summarise
from mlcore.types import Floats, Ints, Mask

OTHER = "(other)"
# A level is pooled if it has fewer training rows than a third of the average level's, taken within
# these bounds, and only in tables large enough for that to be rare.
RARE_LEVEL_ROWS, POOL_FROM_ROWS = (3, 5), 100
MOST_LEVELS = 200
_UNUSED = Fill(0.0, 0.0, 0.0)  # for a column with no blank


@dataclass(frozen=True)
class Span:
    """A numeric input, with its blanks as filled."""

    source: Input
    low: float
    high: float
    mean: float
    sigma: float
    fill: Fill | None = field(default=None, compare=False)  # None where training had no blank

    @cached_property
    def stand_in(self) -> Fill:
        return self.fill or Fill(self.mean, self.mean, self.mean)

    @property
    def stand_in_text(self) -> str:
        """What becomes of a blank."""
        if self.stand_in.helpers:
            return "it is estimated from the other inputs"
        return "its average is used"

    @property
    def typical(self) -> float:
        """A round value near the mean that the input could really have."""
        low, high, mean, sigma = self.low, self.high, self.mean, self.sigma
        # Only a column of two values spreads this widely, and its mean is neither of them.
        if not sigma or math.isclose(sigma * sigma, (mean - low) * (high - mean)):
            return low if mean - low <= high - mean else high
        places = 1 - math.floor(math.log10(sigma))
        if low.is_integer() and high.is_integer() and high - low > 1:
            places = min(places, 0)
        return min(max(round(mean, places), low), high)


@dataclass(frozen=True)
class Category:
    source: Input
    levels: tuple[str, ...]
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

    @property
    def typical(self) -> str:
        shares = dict(zip(self.levels, self.shares, strict=True))
        return max(shares, key=lambda level: (level not in (BLANK, OTHER), shares[level]))


Known = Span | Category


@dataclass(frozen=True, eq=False)
class Rows:
    """Some rows as terms see them: a number is never blank, and a label is a level's position."""

    values: Mapping[Input, Values]
    positions: Ints

    def number(self, span: Span, out: Floats | None = None) -> Floats:
        return span.stand_in.filled(span.source, self.values, self.positions, out)

    @cached_property
    def fills(self) -> FillLearner:
        return FillLearner(self.values, self.positions)

    def slots(self, category: Category) -> Ints:
        """From 0 to len(levels), which stands for a value with no level: see `Category.slots`."""
        found = self.values[category.source]
        assert isinstance(found, Labels)
        return category.slots(found)[0][found.codes[self.positions]]


def learn_spans(
    inputs: Sequence[Input], rows: Rows, out: Floats
) -> tuple[tuple[Span, ...], Summary]:
    """Also leaves the inputs' filled values in the columns of `out`.

    Blanks are estimated from all of `rows.values`, so a design must know every input there.
    """
    fills = [rows.fills.learn(item) if item in rows.fills.gappy else None for item in inputs]

    def write(position: int) -> None:
        fill = fills[position] or _UNUSED
        fill.filled(inputs[position], rows.values, rows.positions, out[:, position])

    summary = summarise(out, write)
    figures = (part.tolist() for part in (summary.low, summary.high, summary.mean, summary.sigma))
    return tuple(map(Span, inputs, *figures, fills)), summary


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


def learn_known(item: Input, values: Values, rows: Ints) -> Known:
    if isinstance(values, Labels):
        return learn_category(item, values, rows, None)
    return learn_spans([item], Rows({item: values}, rows), np.empty((len(rows), 1)))[0][0]


def typical_row(dataset: Dataset, known: Iterable[Known] = ()) -> dict[str, float | str]:
    """A value for each column behind the inputs; a date is its count of days."""
    found, names = {each.source: each for each in known}, sources(*dataset.inputs)
    unknown = table_values(dataset.table, *(name for name in names if name not in found))
    found |= {name: learn_known(name, values, dataset.train) for name, values in unknown.items()}
    row = {name: found[name].typical for name in names}
    is_rated = (name for name in names if dataset.table.columns[name].scale)
    return row | {
        name: float(round(float(row[name]))) for name in is_rated
    }  # an answer, not between two


def repeated(row: Mapping[str, float | str], times: int = 1) -> dict[str, Values]:
    """Columns that hold this row so many times."""
    return {
        name: Labels(np.zeros(times, np.intp), (value,))
        if isinstance(value, str)
        else Numbers(np.full(times, value))
        for name, value in row.items()
    }


def sample_rows(known: Sequence[Known], count: int = 40) -> Rows:
    """Made-up rows that run through each input's values, from end to end, in an order of its own."""
    rng = np.random.default_rng(0)
    values: dict[Input, Values] = {
        each.source: Numbers(rng.permutation(np.linspace(each.low, each.high, count)))
        if isinstance(each, Span)
        else Labels(rng.permutation(count) % len(each.levels), each.levels)
        for each in known
    }
    return Rows(values, np.arange(count))
