"""What only a survey's other columns can tell: lone ticks, housekeeping, and short names."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from os.path import commonprefix

import numpy as np

from fitsheet.notes import Note
from fitsheet.tables.columns.labels import label_key
from fitsheet.tables.columns.raw_column import RawColumn
from fitsheet.tables.columns.ticks import TICK_MARKS, are_listed_codes
from fitsheet.tables.table import Column, Table
from fitsheet.words import named

# The columns that each tool adds, without case or spaces. Two of one tool's give it away.
TOOLS = (
    ({"starttime", "completiontime"}, {"id", "email", "name", "lastmodifiedtime", "language"}),
    (
        {"respondentid", "collectorid"},
        {"startdate", "enddate", "ipaddress", "emailaddress", "firstname", "lastname"}
        | {"customdata", "customdata1"},
    ),
    (
        {"responseid", "recordeddate", "duration(inseconds)", "distributionchannel", "responseset"},
        {"startdate", "enddate", "status", "responsetype", "ipaddress", "progress", "finished"}
        | {"recipientlastname", "recipientfirstname", "recipientemail", "userlanguage"}
        | {"externalreference", "externaldatareference", "locationlatitude", "locationlongitude"}
        | {"name", "emailaddress", "locationaccuracy"},
    ),
)
# Google Forms, and tools like it, add little more than a time.
STAMPS = {
    *("timestamp", "zeitstempel", "horodateur", "marcatemporal", "carimbodedata/hora"),
    *("tijdstempel", "informazionicronologiche"),
    *("submittedat", "submissiondate", "datesubmitted", "submitdate"),
}
SENDERS = {"emailaddress", "email", "username", "ipaddress", "token", "submissionid"}
LONG_NAME = 40
ITEM = re.compile(r"(?P<stem>.{12,}?)(?: \[(?P<bracketed>.+)\]| [-–] (?P<dashed>.+))")


def find_ticks(raws: Sequence[RawColumn], decided: Mapping[str, object], is_csv: bool) -> None:
    """Marks the columns that are ticks, of those whose kind the user has not `decided`."""
    lone = [_lone_value(raw) for raw in raws]
    has_points = any(raw.settled_decimal() == "." for raw in raws)
    for at, raw in enumerate(raws):
        if raw.name in decided:
            continue
        if value := lone[at]:
            key = label_key(value)
            is_beside_another = len(raw.sample) > 2 and any(
                lone[near] and (raws[near].cells.filled() != raw.cells.filled()).any()
                for near in range(max(at - 1, 0), min(at + 2, len(raws)))
            )
            is_named = re.search(rf"\b{re.escape(key)}\W*$", label_key(raw.name))
            is_word = raw.kind == "category"
            if key in TICK_MARKS or (is_word and (is_named or is_beside_another)):
                raw.kind, raw.options = "ticks", []
        elif _lists_codes(raw, has_points, is_csv):
            raw.options = sorted(
                {c for text in raw.text_counts() for c in text.split(",")}, key=int
            )
            doubt = f"has cells such as {named([next(t for t in raw.text_counts() if ',' in t)])}"
            raw.kind = raw.ask(doubt, "ticks", "number")


def _lone_value(raw: RawColumn) -> str:
    """The one thing that a column with blanks ever holds."""
    if raw.kind == "number" and len(set(raw.sample)) > 3:
        return ""
    if raw.kind not in ("number", "category") or (raw.plain and raw.cells.filled().all()):
        return ""
    levels = raw.labels.values(Column("category")).values
    return str(levels.categories[0]) if len(levels.categories) == 1 and levels.isna().any() else ""


def _lists_codes(raw: RawColumn, has_points: bool, is_csv: bool) -> bool:
    """1,3 is a decimal, unless the file says otherwise or too many such cells happen to rise."""
    if (
        raw.kind not in ("number", "category")
        or raw.plain
        or not are_listed_codes(raw.sample or ["0"])
    ):
        return False
    texts = list(raw.text_counts())
    commas = [text.count(",") for text in texts]
    is_shown = has_points or max(commas) > 1 or (is_csv and np.count_nonzero(commas) > 3)
    return bool(is_shown) and are_listed_codes(texts)


def as_survey(table: Table) -> Table:
    """With housekeeping marked, and long names given a short label."""
    housekeeping, labels = _housekeeping(table), short_labels(list(table.columns))
    if not housekeeping and not labels:
        return table
    columns = {
        name: replace(column, label=labels.get(name, ""), housekeeping=name in housekeeping)
        for name, column in table.columns.items()
    }
    text = f"This is a survey. Its tool's own records are not suggested: {named(housekeeping)}."
    notes = (*table.notes, Note(text, kind="housekeeping")) if housekeeping else table.notes
    return replace(table, columns=columns, notes=notes)


def _housekeeping(table: Table) -> list[str]:
    keys = {name: "".join(name.casefold().replace("_", "").split()) for name in table.columns}
    present = set(keys.values())
    for signs, others in TOOLS:
        if len(signs & present) > 1 and (others & present):
            return [name for name, key in keys.items() if key in signs | others]
    answers = sum(
        "?" in name or len(name.split()) > 5 or column.read_as in ("ordered", "ticks")
        for name, column in table.columns.items()
    )
    is_survey = bool(present & STAMPS) and answers >= max(1, (len(keys) - 1) / 3)
    return [name for name, key in keys.items() if is_survey and key in STAMPS | SENDERS]


def short_labels(names: Sequence[str]) -> dict[str, str]:
    """For long names that share their start, the rest. A label that is not unique keeps a hint."""
    parts = {}
    long = sorted(name for name in names if len(name) > LONG_NAME or name.endswith("]"))
    for at, name in enumerate(long):
        neighbours = long[max(at - 1, 0) : at] + long[at + 1 : at + 2]
        starts = (commonprefix([name, other]) for other in neighbours)  # noqa: RUF071
        shared = max(starts, key=len, default="")
        if (item := ITEM.fullmatch(name)) and shared.startswith(item["stem"]):
            parts[name] = (item["stem"], item["bracketed"] or item["dashed"])
        elif len(stem := shared.rpartition(" ")[0]) >= 25 and len(name) > LONG_NAME:
            parts[name] = (stem, "…" + name[len(stem) :].strip())
    uses = Counter([*names, *(item for _, item in parts.values())])
    stems = {stem for stem, _ in parts.values()}
    labels = {
        name: item if uses[item] == 1 else f"{item} ({_telling_words(stem, stems)})"
        for name, (stem, item) in parts.items()
    }
    uses = Counter(labels.values())
    return {name: label for name, label in labels.items() if uses[label] == 1}


def _telling_words(stem: str, stems: set[str]) -> str:
    others = {word for other in stems - {stem} for word in other.split()}
    own = [word for word in stem.split() if word not in others] or stem.split()
    return " ".join(own[:3]).strip("?:.")
