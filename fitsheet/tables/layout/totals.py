"""Rows that sum up other rows. Formulas or numbers convict a row; a label only makes it suspect."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from fitsheet.tables.grid import Grid
from fitsheet.tables.table import Table
from mlcore.types import Floats, Ints, Mask

SUM_WORDS = (
    "totals?|sub-? ?total|totale|totaal|totalt|totaux|sum|summe|zwischensumme|gesamt|insgesamt"
    "|gesamtergebnis|ergebnis|suma|soma|somme|razem|celkem|toplam|итого|всего|合计|合計|总计|합계"
    "|ytd|year to date"
)
OTHER_WORDS = "all|overall|average|avg|mean|mittelwert|durchschnitt|moyenne|promedio|median|min|max"
MORE_WORDS = "minimum|maximum|count|stdev|std dev|sd"
SUMMARY = (
    rf"(?i)^[ *]*({SUM_WORDS}|{OTHER_WORDS}|{MORE_WORDS})[ *:.]*$"
    rf"|^[ *]*({SUM_WORDS})[ :(]| ({SUM_WORDS})[ *:.]*$|^(average|avg|mean|median) "
)
IS_SUM = re.compile(SUM_WORDS, re.I)
MOST_SUSPECTS = 5_000
MOST_SEARCHED_CELLS = 200_000  # for subtotals without a label; longer tables are tried at the ends
ROUNDING = 1e-3  # published totals are often of unrounded figures
MANY_ROWS = 6  # no row equals the sum of this many by chance
LAST_ROWS = 3


@dataclass(frozen=True)
class Totals:
    """Places among the table's rows."""

    sure: Ints
    likely: Ints  # called a total and far too large, though the rows do not add up to it
    kept: Mapping[int, str]  # called a total, and data by its numbers


def by_formula(grid: Grid, body: Ints) -> Ints:
    """The rows where a formula sums up a column of data, unless most of its rows have one."""
    found: set[int] = set()
    for at, rows in grid.summing.items():
        filled = grid.columns[at].take(body).filled().sum() if at in grid.columns else 0
        if filled > len(body) / 2 and len(rows) <= max(1, 0.4 * filled):
            found.update(rows)
    return body[np.isin(body, list(found))] if found else body[:0]


def find_totals(table: Table) -> Totals:
    names = [name for name, column in table.columns.items() if column.read_as == "number"]
    rows, none = len(table.frame), np.empty(0, int)
    if not names or rows < 3:
        return Totals(none, none, {})
    columns = [table.frame[name].to_numpy() for name in names]
    labels = _summary_labels(table)
    is_long = rows * len(names) > MOST_SEARCHED_CELLS
    if is_long and not labels and not any(map(_has_large_end, columns)):
        return Totals(none, none, {})
    data = np.column_stack(columns)
    with np.errstate(all="ignore"):
        sure = _confirmed(data, labels) if labels else []
        others, labelled = np.delete(np.arange(rows), sure), len(sure)
        sure += others[list(_unlabelled(data[others], _is_bare(table)[others], is_long))].tolist()
        if labels.keys() - sure and len(sure) > labelled:  # an average may follow such a total
            others = np.delete(np.arange(rows), sure)
            left = {int(others.searchsorted(at)): labels[at] for at in labels if at not in sure}
            sure += others[_confirmed(data[others], left)].tolist()
        kept = {at: text for at, text in labels.items() if at not in sure and IS_SUM.search(text)}
        rest = np.delete(data, [*sure, *kept], axis=0) if kept else data
        likely = [at for at in kept if at >= len(rest) and _towers_over(data[at], rest)]
    kept = {at: text for at, text in kept.items() if at not in likely}
    return Totals(np.array(sorted(sure), int), np.array(likely, int), kept)


def _summary_labels(table: Table) -> dict[int, str]:
    """The rows with a cell that reads like a summary, in any column."""
    found: dict[int, str] = {}
    for name, column in table.columns.items():
        if column.kind == "category":
            values: Any = table.frame[name].array
            if not len(summaries := _summary_codes(values.categories)):
                continue
            codes = values.codes
            places = np.flatnonzero(np.isin(codes, summaries))
            texts = list(values.categories[codes[places]])
        else:
            strays = table.unreadable.get(name, {})
            rows = [row for row, text in strays.items() if re.search(SUMMARY, text)]
            places, texts = table.frame.index.searchsorted(rows), [strays[row] for row in rows]
        if len(places) <= min(MOST_SUSPECTS, len(table.frame) / 2):
            found = dict(zip(places.tolist(), texts, strict=True)) | found
    return dict(sorted(found.items())) if len(found) < len(table.frame) - 1 else {}


def _summary_codes(labels: pd.Index) -> Ints:
    if len(labels) < 500:  # Arrow is quick, once it has spent milliseconds on compiling the pattern
        return np.flatnonzero([bool(re.search(SUMMARY, label)) for label in labels.tolist()])
    found = pc.match_substring_regex(pa.array(labels, pa.string()), SUMMARY)
    return np.flatnonzero(found.to_numpy(zero_copy_only=False))


def _has_large_end(column: Floats) -> bool:
    ends = np.abs(column[[0, *range(-LAST_ROWS, 0)]])
    return bool((ends > np.nansum(np.abs(column[1 : -LAST_ROWS : len(column) // 20 + 1]))).any())


def _is_bare(table: Table) -> Mask:
    """The rows that leave every column of labels and dates empty, if there are any such columns."""
    names = [name for name, column in table.columns.items() if column.read_as != "number"]
    blank = (table.frame[names] if names else table.frame).isna().to_numpy()
    return np.asarray(blank.all(axis=1) if names else blank.any(axis=1))


def _confirmed(rows: Floats, labels: Mapping[int, str]) -> list[int]:
    """The suspects that do sum up the other rows."""
    places = np.array(list(labels), int)
    data = np.delete(rows, places, axis=0)
    cuts = places - np.arange(len(places))  # how many rows of data lie above each suspect
    edges = np.unique([0, *cuts, len(data)])
    whole = _summaries(data, at_an_end=True)
    found = []
    for place, cut in zip(places.tolist(), cuts.tolist(), strict=True):
        at = int(np.searchsorted(edges, cut))
        is_sum = bool(IS_SUM.search(labels[place]))
        blocks = [data[edges[max(at - 1, 0)] : cut], data[cut : edges[min(at + 1, len(edges) - 1)]]]
        options = [_summaries(block, False) for block in blocks if len(block) > 1 - is_sum]
        if cut == len(data) or (cut == 0 and is_sum):
            options.append(whole[:2] if is_sum else whole)
        elif is_sum:
            options.append(whole[:1])
        if any(_agrees(rows[place], summaries, is_sum) for summaries in options):
            found.append(place)
    return found


def _unlabelled(data: Floats, is_bare: Mask, is_long: bool) -> Iterator[int]:
    """Rows whose numbers are the totals of those above, or, for the first row, of those below."""
    amounts = np.nan_to_num(data)
    found: list[int] = []
    start = 0
    while not is_long and len(found) < MOST_SUSPECTS and start < len(data) - 2:
        # Subtotals follow each other closely, so only the search for the first takes every row.
        block = amounts[start : start + 50 * (found[0] + 1) if found else None]
        sums = np.cumsum(block, axis=0)[:-1]
        is_hit = ((np.abs(sums - block[1:]) <= 1e-9 * np.abs(sums)) & (sums != 0)).any(axis=1)
        hits = (start + 1 + np.flatnonzero(is_hit)[:50]).tolist()
        at = next(
            (
                at
                for at in hits
                if _is_total(data[at], data[start:at], is_bare[at], 4 if found else 6)
            ),
            None,
        )
        if at is None:
            break
        found.append(at)
        start = at + 1
    rest = np.delete(np.arange(len(data)), found)
    for at in (*rest[-LAST_ROWS:][::-1], rest[0]):
        others = rest[rest < at] if at > rest[0] else rest[1:]
        if at not in found and _is_total(data[at], data[others], is_bare[at], 6, ROUNDING):
            found.append(at)
            rest = rest[rest != at]
    # One subtotal amid rows that go on without any is a coincidence, as is a running balance.
    if len(found) != 1 or not rest[0] < found[0] < len(data) - LAST_ROWS or found[0] >= MANY_ROWS:
        yield from found


def _is_total(
    claim: Floats, block: Floats, is_bare: bool, fewest_digits: int, rounding: float = 1e-9
) -> bool:
    """A cell that is no sum must lie among the others, as a rate or a year does."""
    if len(block) < 2:
        return False
    misses = np.abs(np.nansum(block, axis=0) / claim - 1)
    terms = np.count_nonzero(np.nan_to_num(block), axis=0)
    low, high = np.fmin.reduce(block), np.fmax.reduce(block)
    is_beyond = (claim > high) | (claim < low)
    is_large = (terms >= MANY_ROWS) & (low >= 0) & (claim > 1.5 * high)
    is_sum = (terms > 1) & ((misses < 1e-9) | (is_large & (misses < rounding)))
    if not is_sum.any() or (is_beyond & ~is_sum).sum() > is_sum.sum() / 2:
        return False
    digits = sum(len(f"{abs(value):.10g}".replace(".", "").strip("0")) for value in claim[is_sum])
    has_others = (~np.isnan(claim) & ~is_sum).sum() > is_sum.sum()
    if (is_sum & is_large).any():
        return bool(digits > 2 or not has_others)
    if is_bare and (terms[is_sum] > 2).any() and not has_others:
        return True
    return bool(digits >= fewest_digits and is_sum.sum() > 1 and not has_others)


def _towers_over(claim: Floats, data: Floats) -> bool:
    """As the total of a filtered list does, or a sum that stops short of the last rows."""
    if len(data) < MANY_ROWS:
        return False
    running = np.cumsum(np.nan_to_num(data), axis=0)[MANY_ROWS // 2 :]
    is_partial = ((np.abs(running - claim) <= 1e-9 * np.abs(claim)) & (claim != 0)).any(axis=0)
    is_large = is_partial | (claim > 2 * np.fmax.reduce(np.abs(data)))
    return bool(is_large.any() and is_large.sum() >= (~np.isnan(claim)).sum() / 2)


def _summaries(block: Floats, at_an_end: bool) -> Floats:
    """Rows of column sums and means; for the whole table also the other usual statistics."""
    counts = (~np.isnan(block)).sum(axis=0)
    with np.errstate(all="ignore"):
        sums = np.nansum(block, axis=0)
        rows = [sums, sums / counts]
        if at_an_end:
            spread = np.sqrt(np.nansum((block - rows[1]) ** 2, axis=0) / (counts - 1))
            ordered, columns = np.sort(block, axis=0), np.arange(block.shape[1])
            middle = (ordered[(counts - 1) // 2, columns] + ordered[counts // 2, columns]) / 2
            rows += [ordered[0], ordered[counts - 1, columns], middle, spread, counts]
    return np.array(rows)


def _agrees(claim: Floats, summaries: Floats, is_sum: bool) -> bool:
    """Rates and years in a Total row are no sums, so one sum that fits well is enough there."""
    telling = ~np.isnan(claim) & (claim != 0)
    if not telling.any():
        return False
    with np.errstate(all="ignore"):
        misses = np.abs(summaries[:, telling] / claim[telling] - 1)
    if not is_sum:
        return bool(((misses < 5 * ROUNDING).mean(axis=1) > 0.7).any())
    close = (misses[0] < 5 * ROUNDING) | (misses[1:] < ROUNDING).any(axis=0)
    sums_fit = (misses[0] < 5 * ROUNDING).any() and close.mean() >= 0.5
    return bool(sums_fit or close.all() or (misses[0] < 1e-9).mean() >= 0.25)
