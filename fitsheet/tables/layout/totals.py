"""Rows that sum up other rows. A name makes a row a suspect, and only its numbers convict it."""

import re
from collections.abc import Mapping
from itertools import islice

import numpy as np
import pyarrow.compute as pc

from fitsheet.tables.cells import Cells, Floats, Positions, each_column
from fitsheet.tables.columns.convert import read_as
from fitsheet.tables.columns.infer_kind import RawColumn
from fitsheet.tables.table import Table

SUM_WORDS = (
    "totals?|sub-? ?total|totale|totaal|totalt|totaux|sum|summe|zwischensumme|gesamt|insgesamt"
    "|gesamtergebnis|ergebnis|suma|soma|somme|razem|celkem|toplam|итого|всего|合计|合計|总计|합계"
)
OTHER_WORDS = "all|overall|average|avg|mean|mittelwert|durchschnitt|moyenne|promedio|median|min|max"
MORE_WORDS = "minimum|maximum|count|stdev|std dev|sd"
SUMMARY = (
    rf"(?i)^[ *]*({SUM_WORDS}|{OTHER_WORDS}|{MORE_WORDS})[ *:.]*$"
    rf"|^[ *]*({SUM_WORDS})[ :(]| ({SUM_WORDS})[ *:.]*$"
)
IS_SUM = re.compile(SUM_WORDS, re.I)
LABEL_COLUMNS = 4
MOST_SUSPECTS = 5_000
ROUNDING = 1e-3  # published totals are often of unrounded figures


def suspects(columns: Mapping[str, Cells]) -> dict[int, str]:
    """The rows whose label reads like a summary, by their place among the cells."""
    found: dict[int, str] = {}
    rows = len(next(iter(columns.values())))
    for labels in each_column(_summary_labels, islice(columns.values(), LABEL_COLUMNS), rows):
        found = labels | found
    return dict(sorted(found.items())) if len(found) < rows - 1 else {}


def _summary_labels(cells: Cells) -> dict[int, str]:
    if cells.content().max(initial=0) < ord("A"):
        return {}
    labels = cells.text.unique()
    labels = labels.filter(pc.match_substring_regex(labels, SUMMARY))
    if not len(labels):
        return {}
    places = np.flatnonzero(pc.is_in(cells.text, labels).to_numpy(zero_copy_only=False))
    if len(places) > min(MOST_SUSPECTS, len(cells) / 2):
        return {}
    return dict(zip(places.tolist(), cells.texts(places), strict=True))


def confirmed(table: Table, columns: Mapping[str, Cells], labels: Mapping[int, str]) -> Positions:
    """The suspects that do sum up `table`, which holds all the other rows."""
    places = np.array(list(labels), int)
    names = [name for name, column in table.columns.items() if column.kind == "number"]
    if not names:
        return places[:0]
    data = table.frame[names].to_numpy()
    claims = np.column_stack(
        [read_as(RawColumn(n, columns[n].take(places)), table.columns[n])[0] for n in names]
    )
    cuts = places - np.arange(len(places))  # how many rows of data lie above each suspect
    edges = np.unique([0, *cuts, len(data)])
    whole = _summaries(data, at_an_end=True)
    found = []
    for place, cut, claim in zip(places.tolist(), cuts.tolist(), claims, strict=True):
        at = int(np.searchsorted(edges, cut))
        is_sum = bool(IS_SUM.search(labels[place]))
        blocks = [data[edges[max(at - 1, 0)] : cut], data[cut : edges[min(at + 1, len(edges) - 1)]]]
        options = [_summaries(block, False) for block in blocks if len(block) > 1 - is_sum]
        if cut == len(data) or (cut == 0 and is_sum):
            options.append(whole[:2] if is_sum else whole)
        elif is_sum:
            options.append(whole[:1])
        if any(_agrees(claim, summaries, is_sum) for summaries in options):
            found.append(place)
    return np.array(found, int)


def ends_in_bare_total(table: Table) -> bool:
    """A last row with no label at all, whose every number is its column's sum."""
    frame = table.frame
    if len(frame) < 4:
        return False
    matches = 0
    for name, column in table.columns.items():
        values = frame[name].array
        if values[-1:].isna()[0]:
            continue
        if column.kind != "number":
            return False
        numbers = np.asarray(values)
        with np.errstate(over="ignore", invalid="ignore"):
            if not np.isclose(np.nansum(numbers[:-1]), numbers[-1], rtol=1e-9, atol=0):
                return False
        matches += bool(np.count_nonzero(np.nan_to_num(numbers[:-1])) > 2 and numbers[-1])
    return matches > 1 or (matches == 1 and bool(frame.iloc[-1].isna().any()))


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
