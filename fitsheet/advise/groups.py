"""Columns that say whose row it is, where one person, shop or machine has several rows.

Such rows err together, so they must be held out together, and the code is no amount.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from fitsheet.data.identifiers import PERIODS, is_id_name, may_be_id_name, name_words, names_a_group
from fitsheet.data.split import thin
from fitsheet.tables import Table
from mlcore.types import Floats, Ints

FEWEST_GROUPS, MANY_GROUPS = 8, 15
LARGEST_GROUP = 0.2  # of the rows: a larger one, perhaps the blanks, would decide the split
REPEATING, NAMELESS_REPEATING = 0.3, 0.6  # of the rows must share their value with another
EVIDENCE, NAMED_EVIDENCE = 1e-4, 0.05
ALIKE, VERY_ALIKE = 0.1, 0.5  # the correlation of two rows' errors
TREND = 3.2  # standard errors, beyond which the target follows a column's size
YEARS = (1_800, 2_100)
SAMPLE_ROWS, MOST_COLUMNS = 2_000, 40


@dataclass(frozen=True)
class Grouping:
    name: str
    explained: float  # the share of the errors that goes with it; 0 where that could be luck


class _Sample:
    """Some rows, with what a straight line through their numbers leaves of the target."""

    def __init__(self, table: Table, target: str, rows: Ints | None) -> None:
        self.table, self.target = table, target
        rows = np.arange(len(table.frame)) if rows is None else rows
        # Enough rows to meet some hundreds of pairs, if each group has only two or three.
        rows = thin(rows, max(SAMPLE_ROWS, 15 * math.isqrt(len(rows))))
        self.rows = rows[~np.isnan(self._read(target, rows))]
        self._columns: dict[str, Floats] = {}

    def _read(self, name: str, rows: Ints) -> Floats:
        series = self.table.frame[name]
        if self.table.columns[name].kind == "category":
            codes = series.array.codes[rows]
            return np.where(codes < 0, np.nan, codes)
        values = series.to_numpy()[rows]
        if self.table.columns[name].kind == "date":
            return np.asarray((values - np.datetime64(0, "s")) / np.timedelta64(1, "D"))
        return np.asarray(values, dtype=float)

    def __getitem__(self, name: str) -> Floats:
        if name not in self._columns:
            self._columns[name] = self._read(name, self.rows)
        return self._columns[name]

    @cached_property
    def y(self) -> Floats:
        y = self[self.target]
        if self.table.columns[self.target].kind == "category":
            return np.asarray(y == np.bincount(y.astype(np.intp)).argmax(), dtype=float)
        return _tamed(y[:, None])[:, 0]

    @cached_property
    def errors(self) -> Floats:
        names = [
            name
            for name, column in self.table.columns.items()
            if column.kind != "category" and name != self.target and not names_a_group(name)
        ][: min(MOST_COLUMNS, len(self.rows) // 8)]
        y = self.y - self.y.mean()
        if names:
            X = _tamed(np.array([self[name] for name in names]).T)
            y = y - X @ np.linalg.solve(X.T @ X + 1e-6 * np.eye(len(names)), y @ X)
        reach = 1.5 * np.quantile(np.abs(y), 0.9)  # so that a few wild rows make no group
        return np.asarray(y.clip(-reach, reach) if self.is_number else y)

    @property
    def is_number(self) -> bool:
        return self.table.columns[self.target].kind == "number" and len(np.unique(self.y)) > 2


def _tamed(X: Floats) -> Floats:
    """As z-scores within ±4, and 0 where blank."""
    known = np.isfinite(X)
    X = np.where(known, X, 0).clip(-1e100, 1e100)
    X = (X - X.sum(axis=0) / np.maximum(known.sum(axis=0), 1)) * known
    return np.asarray((X / np.maximum(X.std(axis=0), 1e-300)).clip(-4, 4))


def alike_within(errors: Floats, group: Ints) -> tuple[float, float, float]:
    """The correlation of errors within groups, its p-value, and the adjusted share between them."""
    sizes, m = np.bincount(group), len(group)
    errors, k = errors - errors.mean(), np.count_nonzero(sizes)
    between = float((np.bincount(group, errors) ** 2 / np.maximum(sizes, 1)).sum())
    if not 1 < k < m or (total := float(errors @ errors)) < 1e-12 * m:
        return 0.0, 1.0, 0.0
    within = max(total - between, 1e-12 * total) / (m - k)
    ratio, usual = between / (k - 1) / within, (m - sizes @ sizes / m) / (k - 1)
    chance = float(fdtrc(k - 1, m - k, ratio))
    return (ratio - 1) / (ratio - 1 + usual), chance, 1 - within * (m - 1) / total


def _follows_size(figures: Floats, group: Ints) -> bool:
    """Whether the groups' averages rise, fall or bend in their order, or resemble their neighbours'."""
    sizes = np.bincount(group)
    means, weights, k = np.bincount(group, figures) / sizes, np.sqrt(sizes), len(sizes)
    means = (root := np.sqrt(weights)) * (means - weights @ means / weights.sum())
    if not (total := float(means @ means)):
        return False
    line = root * (np.arange(k) - weights @ np.arange(k) / weights.sum())
    bend = line**2 / root
    bend -= root * (bend @ root) / weights.sum() + line * (bend @ line) / (line @ line)
    shares = [float(shape @ means) ** 2 / float(shape @ shape) / total for shape in (line, bend)]
    steep = max(shares) * (k - 3) > TREND**2 * (1 - sum(shares))
    return steep or (float(means[1:] @ means[:-1]) / total + 1 / k) * math.sqrt(k) > TREND


def _is_heaped(sizes: Ints) -> bool:
    """Whether common values lie beside common ones, as amounts do and codes do not."""
    centred, k = sizes - sizes.mean(), len(sizes)
    return bool(centred[1:] @ centred[:-1] > max(0.6, TREND / math.sqrt(k)) * (centred @ centred))


@dataclass(frozen=True, eq=False)
class _Repeats:
    """A column whose values repeat. Its name says nothing, so its values have to."""

    sample: _Sample
    name: str
    present: Ints  # places in the sample
    levels: Floats
    group: Ints
    sizes: Ints

    @cached_property
    def likeness(self) -> tuple[float, float, float]:
        return alike_within(self.sample.errors[self.present], self.group)

    @property
    def matter(self) -> bool:
        return self.likeness[1] < EVIDENCE and self.likeness[0] > ALIKE

    def are_codes(self) -> bool:
        """For numbers: rows of one value are alike, but those of neighbouring values are not."""
        levels, k, sample = self.levels, len(self.levels), self.sample
        if (
            levels[0] < 0
            or _is_heaped(self.sizes)
            or (YEARS[0] <= levels[0] and levels[-1] <= YEARS[1])
        ):
            return False
        # A sheet numbered block by block may be sorted by a treatment, which the target follows.
        in_blocks = np.count_nonzero(np.diff(self.group)) + 1 == k == np.ptp(levels) + 1
        if not in_blocks and _follows_size(sample.y[self.present], self.group):
            return False
        long = 100 <= levels[0] > levels[-1] / 10  # all of one length
        coded = long or may_be_id_name(self.name) or k > 0.5 * (np.ptp(levels) + 1)
        if k < MANY_GROUPS and not (coded and self.likeness[0] > VERY_ALIKE):
            return False
        if not (self.matter or coded) or _follows_size(sample.errors[self.present], self.group):
            return False
        enough = ALIKE if long or in_blocks else 2 * ALIKE if coded else VERY_ALIKE
        return (self.matter and self.likeness[0] > enough) or self._have_a_trait()

    def are_names(self) -> bool:
        """For labels. A few of uneven size, such as a town's districts, are an ordinary category."""
        if not self.matter:
            return False
        labels = self.sample.table.frame[self.name].cat.categories[self.levels[:50].astype(np.intp)]
        coded = all(any(map(str.isdigit, str(label))) for label in labels)
        even, k = self.sizes.std() < 0.5 * self.sizes.mean(), len(self.sizes)
        return (
            (k >= MANY_GROUPS and (coded or even)) or k >= 3 * MANY_GROUPS or self._have_a_trait()
        )

    def _have_a_trait(self) -> bool:
        """Whether some other number never changes within a group, as a person's height does not."""
        first = np.empty(len(self.sizes), dtype=np.intp)
        first[self.group] = self.present
        later = first[self.group] != self.present
        rows, twins = self.present[later], first[self.group[later]]
        for other, column in self.sample.table.columns.items():
            if column.kind != "category" and other != self.name:
                values = self.sample[other]
                if values[rows[0]] == values[twins[0]] and (values[rows] == values[twins]).all():
                    own = values[first]
                    if len(np.unique(own)) >= 5 and not _follows_size(own, np.arange(len(own))):
                        return True
        return False


def _judge(sample: _Sample, name: str) -> Grouping | None:
    present = np.flatnonzero(~np.isnan(values := sample[name]))
    values, table = values[present], sample.table
    if len(present) < (1 - LARGEST_GROUP) * len(sample.rows) or (values != np.floor(values)).any():
        return None
    levels, group, sizes = np.unique(values, return_inverse=True, return_counts=True)
    k, m = len(levels), len(values)
    if k < FEWEST_GROUPS or sizes.max() >= LARGEST_GROUP * m or m - k < 5:
        return None
    named = names_a_group(name)
    repeats = _Repeats(sample, name, present, levels, group, sizes)
    if named:
        matters = repeats.likeness[1] < NAMED_EVIDENCE
        found = matters or (is_id_name(name) and k >= MANY_GROUPS)
    else:
        found = repeats.are_codes() if table.columns[name].kind == "number" else repeats.are_names()
        matters = found and repeats.matter
    if not found:
        return None
    everywhere = np.bincount(pd.factorize(table.frame[name])[0] + 1)[1:]
    least = REPEATING if named else NAMELESS_REPEATING
    if everywhere[everywhere > 1].sum() < least * len(table.frame):
        return None
    return Grouping(name, repeats.likeness[2] if matters else 0.0)


def _candidates(table: Table, target: str) -> Iterator[str]:
    """Those whose first rows do not already rule them out."""
    for name, column in table.columns.items():
        if name == target or column.kind == "date" or column.housekeeping or column.scale:
            continue
        if not PERIODS.isdisjoint(name_words(name)[-1:]):
            continue
        series = table.frame[name]
        if column.kind == "category":
            if len(series.dtype.categories) >= FEWEST_GROUPS:  # type: ignore[union-attr]
                yield name
        elif not (column.unit or column.currency or column.percent):
            head = series.to_numpy()[:50]
            if not (head > np.floor(head)).any():
                yield name


def find_groups(table: Table, target: str, rows: Ints | None = None) -> Grouping | None:
    """The column by which rows are most alike. An employee's age repeats too, but tells less."""
    if not (names := list(_candidates(table, target))):
        return None
    if len((sample := _Sample(table, target, rows)).rows) < 2 * FEWEST_GROUPS:
        return None
    found = [grouping for name in names if (grouping := _judge(sample, name))]
    best = max((grouping.explained for grouping in found), default=0)
    found = [grouping for grouping in found if grouping.explained >= best - 0.02]
    return max(found, key=lambda grouping: names_a_group(grouping.name), default=None)
