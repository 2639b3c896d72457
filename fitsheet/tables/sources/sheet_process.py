"""The script that opens a workbook, in a process of its own so that a hostile one ends only that.

It imports neither pandas nor Fitsheet, in order to start at once. It takes a marshalled request
on standard input, and writes marshalled replies: that it has started, the sheet or a fault,
and then the name of each other sheet that is empty.
"""

import gc
import marshal
import sys
from array import array
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from itertools import islice
from numbers import Real

NAN = float("nan")
TOO_LARGE = ("alloc", "limit", "exceed")  # in calamine's messages
STRETCH, BETWEEN_CELLS = 1_024, "\0"
EPOCH, DAY = datetime(1899, 12, 30), timedelta(days=1)
# What calamine makes of day 0, in a workbook that counts from 1900 or from 1904.
DAY_ZERO = {1900: datetime(1899, 12, 31), 1904: datetime(1904, 1, 1)}
FORMATS = {
    date: "yyyy-mm-dd",
    datetime: "yyyy-mm-dd hh:mm:ss",
    time: "h:mm:ss",
    timedelta: "[h]:mm:ss",
}


def split_cells(values: Sequence[object]) -> tuple[bytes | None, list[str] | None]:
    """A column's numbers as packed doubles, and its other cells as text; None if it has none."""
    types = set(map(type, values))
    if types == {str}:
        return None, list(values)  # type: ignore[arg-type]
    if types <= {float, int}:
        return array("d", values).tobytes(), None  # type: ignore[type-var]
    values = _with_durations(values, types)
    if types <= FORMATS.keys():  # dates repeat, so each is written once
        known = {value: _text(value) for value in set(values)}
        return None, list(map(known.__getitem__, values))
    numeric = {kind for kind in types - {bool} if issubclass(kind, Real | Decimal)}
    texts = [v if isinstance(v, str) else "" if type(v) in numeric else _text(v) for v in values]
    if not numeric:
        return None, texts
    numbers = array("d", [v if type(v) in numeric else NAN for v in values])  # type: ignore[type-var]
    return numbers.tobytes(), texts


def _packed(cells: Sequence[object]) -> tuple[bytes | None, str]:
    """The same, with the texts in one string."""
    numbers, texts = split_cells(cells)
    if texts is None:
        return numbers, BETWEEN_CELLS * (len(cells) - 1)
    joined = BETWEEN_CELLS.join(texts)
    if joined.count(BETWEEN_CELLS) >= len(cells):
        joined = BETWEEN_CELLS.join(text.replace(BETWEEN_CELLS, "") for text in texts)
    return numbers, joined


def _moment(day: date) -> datetime:
    return day if isinstance(day, datetime) else datetime(day.year, day.month, day.day)


def _with_durations(values: Sequence[object], types: set[type]) -> Sequence[object]:
    """A time past 24 hours comes as a date in the workbook's first weeks."""
    if not types & {date, datetime}:
        return values
    days = (value for value in values if isinstance(value, date))
    if not all(day.year in DAY_ZERO and day.month < 3 for day in days):
        return values
    if not types & {time, timedelta, datetime}:
        return values
    return [_moment(v) - DAY_ZERO[v.year] if isinstance(v, date) else v for v in values]


def _elapsed(clock: time) -> timedelta:
    return datetime.combine(EPOCH, clock.replace(tzinfo=None)) - EPOCH


def _text(value: object) -> str:
    if isinstance(value, date):
        return str(value).removesuffix(" 00:00:00")
    if isinstance(value, time):
        value = _elapsed(value)
    if isinstance(value, timedelta):
        minutes, millis = divmod(round(abs(value.total_seconds()) * 1000), 60_000)
        seconds = f"{millis / 1000:06.3f}".removesuffix(".000")
        return f"{'-' * (value.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds}"
    return str(getattr(value, "value", value))  # an error cell has its text there


def _stored(values: Sequence[object]) -> tuple[list[object], list[str]]:
    """Values as a workbook holds them, and the formats that make dates and times of them."""

    def stored(value: object) -> object:
        if isinstance(value, date):
            value = _moment(value).replace(tzinfo=None) - EPOCH
        elif isinstance(value, time):
            value = _elapsed(value)
        return value / DAY if isinstance(value, timedelta) else getattr(value, "value", value)

    values = _with_durations(values, set(map(type, values)))
    plain = [v if type(v) in (str, float) else stored(v) for v in values]
    return plain, [FORMATS.get(type(value), "") for value in values]


def _reply(**message: object) -> None:
    marshal.dump(marshal.dumps(message, 2), sys.stdout.buffer)  # one piece is quick to load
    sys.stdout.buffer.flush()


def _looks_like_data(rows: Sequence[Sequence[object]]) -> bool:
    """Cover pages and lists of contents are prose, with a number here and there."""
    filled = [cell for row in rows for cell in row if cell != ""]
    valued = sum(any(not isinstance(cell, str) for cell in row) for row in rows)
    prose = sum(isinstance(cell, str) and len(cell) > 30 for cell in filled)
    used = sum(any(cell != "" for cell in row) for row in rows)
    full = used > 5 and len(filled) > 2.5 * used
    return used > 1 and (valued >= used / 2 or full) and prose < len(filled) / 4


def _serve(
    path: str, wanted: str | None, most_cells: int, look_at_others: bool, as_stored: bool
) -> None:
    import python_calamine as calamine

    book = calamine.load_workbook(path)
    grids = [s for s in book.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in grids]
    shown = [s.name for s in grids if s.visible == calamine.SheetVisibleEnum.Visible] or names
    if not names or wanted not in (None, *names):
        return _reply(fault="sheet", sheets=names)

    def load(name: str) -> calamine.CalamineSheet:
        try:  # an XLSX file's merges would take a second pass, so the parent looks for them
            return book.get_sheet_by_name(name, load_merged_cells=not path.endswith("xlsx"))
        except calamine.MergedCellsNotSupported:
            return book.get_sheet_by_name(name, load_merged_cells=False)

    sheet = None
    for name in shown if wanted is None else [wanted]:
        other = load(name)
        if _looks_like_data(other.to_python(nrows=60)):
            sheet = other
            break
        if sheet is None or other.height * other.width > sheet.height * sheet.width:
            sheet = other
    assert sheet is not None
    top, left = sheet.start or (0, 0)
    if (top + sheet.height) * sheet.width > most_cells:
        return _reply(fault="size", rows=top + sheet.height, columns=sheet.width)
    try:
        merges = sheet.merged_cell_ranges
    except (calamine.MergedCellsNotSupported, calamine.MergedCellsNotLoaded):
        merges = []
    # Each column goes in stretches, most of which hold one type of cell and so convert at once.
    stretches: list[list[object]] = [[] for _ in range(sheet.width)]
    used = set()
    rows = sheet.iter_rows(preserve_errors=True)
    while block := list(islice(rows, STRETCH)):
        for place, cells in enumerate(zip(*block, strict=True)):
            stretches[place].append((_stored if as_stored else _packed)(cells))
            if place not in used and cells.count("") < len(cells):
                used.add(place)
    columns = {left + place: stretches[place] for place in sorted(used)}
    _reply(sheets=names, shown=shown, sheet=sheet.name, columns=columns, merges=merges)
    for name in shown if look_at_others and wanted is None else []:
        if name != sheet.name and load(name).height < 2:
            _reply(empty=name)
    return None


def main() -> None:
    library_folder, memory, *request = marshal.loads(sys.stdin.buffer.read())
    sys.path.append(library_folder)
    gc.disable()  # millions of cells and no cycles
    from python_calamine import PasswordError

    _reply(started=True)
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        inherited = resource.getrlimit(resource.RLIMIT_AS)[0]
        resource.setrlimit(resource.RLIMIT_AS, (min(memory, inherited % 2**63),) * 2)
    try:
        _serve(*request)
    except PasswordError:
        _reply(fault="password")
    except MemoryError:
        sys.exit(1)
    except BaseException as error:  # a panic in Rust is no Exception
        if not any(sign in str(error).lower() for sign in TOO_LARGE):
            _reply(fault="damaged")


if __name__ == "__main__":
    main()
