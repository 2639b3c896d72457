"""Which column is the likeliest one to predict, and which of its classes is of interest."""

from collections.abc import Mapping, Sequence
from pathlib import PurePath

import numpy as np

from fitsheet.advise.blank_patterns import open_rows
from fitsheet.advise.inputs import MOSTLY_DIFFERENT
from fitsheet.data.identifiers import is_id_name, may_be_id_name, name_words, names_a_group
from fitsheet.data.inputs import table_values
from fitsheet.data.target import as_classes
from fitsheet.limits import limits
from fitsheet.tables import Table, label_key

BLANKEST_TARGET = 0.5
RARE, RARE_NO = 0.4, 0.25  # below these a class is the one of interest: any class, and a plain "no"

# Points for a word of the name. The last column gets LAST, so only a telling name beats it.
LAST, FIRST, YES_OR_NO = 2.0, 0.5, 1.25
TRAIT = 0.25  # in place of LAST, for a last column that looks like one more input
ASKED_FOR, IN_FILE_NAME = 3.0, 2.0
WHOLE_NAME, VAGUE = 1.15, {"class", "status", "label", "species"}  # as in "marital status"
UNCERTAINTY = {"unc", "uncertainty", "stdev", "std", "dev", "deviation", "sd", "se", "stderr"}
OUTCOME_LABELS = {"yes", "pass", "fail", "won", "lost", "good", "bad", "left", "fraud", "positive"}
_POINTS = {
    word: points
    for points, words in {
        5.0: "target label outcome y",
        3.5: "churn churned attrition survived fraud diagnosis converted defaulted admit admitted "
        "passed purchased purchase bought subscribed response result accept accepted approved denied "
        "died spam cancelled canceled renewed hired",
        3.0: "price sales revenue profit salary wage yield mpg satisfaction satisfied demand "
        "charges class status species default earnings output",
        2.25: "value cost score rating grade quality strength spend total average cnt sold expectancy "
        "count visits deaths rent turnover eval evaluation absorbance",
        -1.5: "year yr month mo day week weekday quarter hour age sex gender region city country "
        "state name treatment group dose sample source location site race ethnicity female male",
        -4.0: "latitude longitude lat lon lng zip zipcode postcode comment comments notes note "
        "remarks description email phone url",
    }.items()
    for word in words.split()
}


def class_count(table: Table, name: str) -> int | None:
    """How many classes the column has as a target: 0 for a number, None if it cannot be one."""
    column, kind = table.frame[name], table.columns[name].kind
    present = int(column.count())
    distinct = column.iloc[:200].nunique()
    if kind == "category" or distinct <= 2:
        distinct = column.nunique()
    if kind == "date" or distinct < 2:
        return None
    if kind == "number":
        return 2 if distinct == 2 else 0
    return (
        distinct if distinct <= min(limits().classes, max(2, MOSTLY_DIFFERENT * present)) else None
    )


def _name_points(table: Table, name: str) -> float:
    """The last word says what a column is. An earlier one, as in "sale condition", counts less."""
    words = [word for word in name_words(name) if not word.isdigit()]
    if not words or ("y" in words and (len(words) > 1 or {"z", "Z"} & table.columns.keys())):
        return 0.0
    if UNCERTAINTY.intersection(words):  # it says how well another column was measured
        return -4.0
    earlier = max((_POINTS.get(word, 0.0) for word in words[:-1]), default=0.0)
    if len(words) == 1:
        return _POINTS.get(words[0], 0.0) * WHOLE_NAME
    if words[-1] in VAGUE:
        return 1.5
    return _POINTS.get(words[-1], 0.0) or max(earlier, 0.0) * (
        0.8 if words[0] in ("overall", "total") else 0.5
    )


def _is_yes_or_no(table: Table, name: str, classes: int) -> bool:
    if classes != 2 or table.columns[name].kind == "number":
        return classes == 2
    return not OUTCOME_LABELS.isdisjoint(map(label_key, table.frame[name].cat.categories))


def _counts_rows(table: Table, name: str) -> bool:
    head = table.frame[name].iloc[:200]
    return table.columns[name].kind == "number" and len(head) > 4 and (np.diff(head) == 1).all()


def _is_one_more_trait(counts: Mapping[str, int | None], name: str, before: str) -> bool:
    """Whether it is a label after a label, or a flag after a flag, as inputs tend to be."""
    own, neighbour = counts[name], counts[before]
    return neighbour == 2 if own == 2 else bool(own and neighbour)


def _is_in_file_name(table: Table, name: str) -> bool:
    """As "price" is in "House prices.xlsx"."""
    own, files = (
        {word.removesuffix("s") for word in name_words(text)}
        for text in (name, PurePath(table.name).stem)
    )
    return len(name) > 2 and bool(own) and own <= files


def _place_points(
    table: Table, name: str, likely: Sequence[str], counts: Mapping[str, int | None]
) -> float:
    """Sheets end on their result, or else begin with it."""
    if name != likely[-1]:
        return FIRST * (name == likely[0])
    if len(likely) > 2 and _is_one_more_trait(counts, name, likely[-2]):
        return TRAIT
    return LAST + YES_OR_NO * _is_yes_or_no(table, name, counts[name] or 0)


def first_target(table: Table, classes: bool | None = None) -> str | None:
    """By name, place and shape. Identifiers and mostly blank columns serve only at a pinch."""
    counts = {name: class_count(table, name) for name in table.columns}
    able = [name for name, found in counts.items() if found is not None]
    likely = [
        name
        for name in able
        if not (table.columns[name].housekeeping or table.columns[name].tick_of)
        and not (is_id_name(name) or names_a_group(name))
        and not (may_be_id_name(name) and table.frame[name].is_unique)
        and not _counts_rows(table, name)
        and table.frame[name].isna().mean() <= BLANKEST_TARGET
    ]

    def points(name: str) -> tuple[bool, float]:
        if name not in likely:
            return False, 0.0
        found = counts[name] or 0
        place = _place_points(table, name, likely, counts)
        shape = -1.5 * (found > 10) - 0.75 * (found > 2) + 0.5 * bool(table.columns[name].currency)
        asked = ASKED_FOR * bool(open_rows(table, name)) + IN_FILE_NAME * _is_in_file_name(
            table, name
        )
        return True, _name_points(table, name) + place + shape + asked

    wanted = [name for name in reversed(able) if classes in (None, bool(counts[name]))]
    return max(wanted, key=points, default=None)


def rare_class(table: Table, name: str) -> str | None:
    """Of two classes, the one that is plainly the rarer."""
    if class_count(table, name) != 2:
        return None
    labels = as_classes(table_values(table, name)[name], None)
    sizes = np.bincount(labels.codes[labels.codes >= 0])
    rarer = int(np.where(sizes, sizes, sizes.max() + 1).argmin())
    most = RARE_NO if label_key(labels.names[rarer]) in ("no", "0") else RARE
    return labels.names[rarer] if sizes[rarer] < most * sizes.sum() else None
