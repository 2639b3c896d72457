"""Formulas that read a survey's cells: an answer's place on its scale, and an option's tick."""

from collections.abc import Mapping

from fitsheet.export.cell_text import string
from fitsheet.tables import BLANK_LABELS, NO_MARKS, TICK_MARKS, Column, tick_items


def typed_columns(columns: Mapping[str, Column]) -> dict[str, Column]:
    """The columns that a user fills in, by heading. Options of one question share its cell."""
    return {column.tick_of or name: column for name, column in columns.items()}


def typed_example(
    columns: Mapping[str, Column], row: Mapping[str, float | str]
) -> dict[str, float | str]:
    """A row of the model's values, as the user would type it."""
    typed: dict[str, float | str] = {}
    for name, column in columns.items():
        if column.tick_of:
            ticked = (str(typed.get(column.tick_of, "")), column.tick * (row[name] == "yes"))
            typed[column.tick_of] = "; ".join(filter(None, ticked))
        else:
            typed[name] = column.point(float(row[name])) if column.scale else row[name]
    return typed


def place_formula(cell: str, column: Column) -> str:
    """An error for anything off the scale. Each point is padded, so its position gives its place."""
    points = [f"|{point.lower()}|" for point in column.scale]
    lengths = [len(point.encode("utf-16-le")) // 2 for point in points]  # as a spreadsheet counts
    width = max(lengths)
    padded = "".join(p + "." * (width - n) for p, n in zip(points, lengths, strict=True))
    found = f'FIND("|"&LOWER(TRIM({cell}))&"|",{string(padded.rstrip("."))})'
    return f"(({found}-1)/{width}+{column.scale_start})"


def tick_formula(cell: str, column: Column) -> str:
    """Gives "yes" or "no"; for an option's own cell, "" where it says neither."""
    if not column.tick_of:

        def is_among(*marks: str) -> str:
            listed = "|".join(["", *dict.fromkeys(mark.lower() for mark in marks), ""])
            return f'ISNUMBER(FIND("|"&LOWER(TRIM({cell}))&"|",{string(listed)}))'

        no = is_among("", *NO_MARKS, *sorted(BLANK_LABELS))
        return f'IF({is_among(column.tick, *TICK_MARKS)},"yes",IF({no},"no",""))'
    items = cell
    for separator in ('","', '"|"', "CHAR(10)"):
        items = f'SUBSTITUTE({items},{separator},";")'
    items = f'SUBSTITUTE(SUBSTITUTE(LOWER(TRIM({items})),"; ",";")," ;",";")'
    option = ";".join(["", *tick_items(column.tick), ""]).lower()
    return f'IF(ISNUMBER(FIND({string(option)},";"&{items}&";")),"yes","no")'
