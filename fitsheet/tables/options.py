"""The keywords of `read_table`, each of which overrules a guess."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar, get_args

from fitsheet.arguments import require_number
from fitsheet.errors import UserError
from fitsheet.tables.table import DateOrder, DecimalMark, Frequency, ReadAs
from fitsheet.words import named, quoted

SEPARATORS = {
    ",": "Comma",
    ";": "Semicolon",
    "\t": "Tab",
    "|": "Vertical bar",
    " ": "Spaces",
    "": "None (one column)",
}
ENCODINGS = {
    "utf-8": "Unicode (UTF-8)",
    "utf-16": "Unicode (UTF-16)",
    "utf-16-le": "Unicode (UTF-16, little-endian)",
    "utf-16-be": "Unicode (UTF-16, big-endian)",
    "utf-32": "Unicode (UTF-32)",
    "cp1252": "Western European (Windows)",
    "mac-roman": "Western European (Mac)",
    "cp850": "Western European (DOS)",
    "cp1250": "Central European (Windows)",
    "cp1251": "Cyrillic (Windows)",
    "cp1253": "Greek (Windows)",
    "cp1254": "Turkish (Windows)",
    "cp1255": "Hebrew (Windows)",
    "cp1256": "Arabic (Windows)",
    "cp874": "Thai (Windows)",
    "cp932": "Japanese (Shift-JIS)",
    "gb18030": "Chinese, simplified",
    "big5hkscs": "Chinese, traditional",
    "cp949": "Korean",
}
MOST_HEADER_ROWS = 10

Value = TypeVar("Value", bound=str)


@dataclass(frozen=True)
class Options:
    """None leaves a choice to the reader."""

    sheet: str | None = None
    header_row: int | None = None
    header_rows: int | None = None
    separator: str | None = None
    encoding: str | None = None
    decimal: DecimalMark | Mapping[str, DecimalMark] | None = None
    date_order: DateOrder | Mapping[str, DateOrder] | None = None
    kinds: Mapping[str, ReadAs] | None = None
    keep_rows: bool | None = None
    dash_is_zero: bool | None = None
    keep_bounds: bool | None = None
    keep_flagged: bool | None = None
    placeholder_is_blank: bool | None = None
    orders: Mapping[str, Sequence[str]] | None = None
    frequency: Frequency | None = None
    turn: bool | None = None
    fill_down: bool | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.sheet, str | None):
            raise UserError("Give the sheet by its name.")
        if not isinstance(self.kinds, Mapping | None):
            raise UserError("Give kinds by column, such as {'origin': 'category'}.")
        if self.header_row is not None:
            require_number("header_row", self.header_row, 0, 2**31, whole=True)
        if self.header_rows is not None:
            require_number("header_rows", self.header_rows, 1, MOST_HEADER_ROWS, whole=True)
        _check_choice("separator", self.separator, SEPARATORS)
        _check_choice("frequency", self.frequency, get_args(Frequency))
        _check_orders(self.orders)
        for option in ("keep_rows", "turn", "fill_down", "placeholder_is_blank", *CELL_SWITCHES):
            _check_choice(option, getattr(self, option), (True, False))
        for option, choices in BY_COLUMN.items():
            given = getattr(self, option)
            for value in given.values() if isinstance(given, Mapping) else [given]:
                _check_choice(option, value, choices)
        try:
            "a".encode("utf-8" if self.encoding is None else self.encoding)
        except (LookupError, TypeError, ValueError):
            raise UserError(
                f"{quoted(self.encoding)} is not an encoding. Choose one such as “utf-8”."
            ) from None

    def check_names(self, names: Collection[str]) -> None:
        for option in (*BY_COLUMN, "orders"):
            given = getattr(self, option)
            if isinstance(given, Mapping) and (unknown := [n for n in given if n not in names]):
                raise UserError(
                    f"The {option} setting names {named(unknown)}, which the table does not "
                    f"have. Its columns are {named(names, 12)}."
                )


BY_COLUMN = {
    "decimal": get_args(DecimalMark),
    "date_order": get_args(DateOrder),
    "kinds": get_args(ReadAs),
}
# Options that are copied to each number column's field of the same name.
CELL_SWITCHES = ("dash_is_zero", "keep_bounds", "keep_flagged")


def for_column(given: Value | Mapping[str, Value] | None, name: str) -> Value | None:
    return given.get(name) if isinstance(given, Mapping) else given


def _check_choice(option: str, value: object, choices: Collection[object]) -> None:
    if value is not None and not (isinstance(value, str | bool) and value in choices):
        allowed = ", ".join(map(repr, choices))
        raise UserError(f"{option} cannot be {quoted(value)}. Choose one of {allowed}.")


def _check_orders(orders: object) -> None:
    lists = orders.values() if isinstance(orders, Mapping) else [] if orders is None else [None]
    for labels in lists:
        if not (
            isinstance(labels, list | tuple)
            and all(isinstance(label, str) for label in labels)
            and len(set(labels)) == len(labels) > 1
        ):
            raise UserError(
                "Give orders by column, each with two or more different labels from the lowest to "
                "the highest, such as {'size': ['S', 'M', 'L']}."
            )
