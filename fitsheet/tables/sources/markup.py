"""Web pages and Excel 2003 XML, which many systems export under the name .xls, to a Grid."""

import re
from html.parser import HTMLParser
from itertools import zip_longest

from fitsheet.errors import UserError
from fitsheet.notes import Answer, Note
from fitsheet.tables.cells import Cells
from fitsheet.tables.grid import Grid, Merge, check_cells
from fitsheet.tables.table import Reading
from fitsheet.words import named, quoted

MARKUP = re.compile(rb"\s*<(?:!doctype|!--|\?xml|html|head|meta|body|table|div|style)", re.I)


class _Sheet:
    def __init__(self) -> None:
        self.rows: list[list[str]] = []
        self.merges: list[Merge] = []
        self.reach: dict[int, int] = {}  # for each column, the last row that a merge covers
        self.width = 0

    def add_row(self, number: int) -> None:
        check_cells(max(number, len(self.rows) + 1), max(self.width, 1))
        self.rows += [[] for _ in range(max(1, number - len(self.rows)))]

    def add_cell(self, number: int, across: int, down: int) -> None:
        row, top = self.rows[-1], len(self.rows) - 1
        left = max(number - 1, len(row))
        while self.reach.get(left, -1) >= top:
            left += 1
        self.width = max(self.width, left + across)
        check_cells(len(self.rows), self.width)
        row += [""] * (left + 1 - len(row))
        if across > 1 or down > 1:
            self.merges.append(((top, left), (top + down - 1, left + across - 1)))
            self.reach |= dict.fromkeys(range(left, left + across), top + down - 1)


class _Tables(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.sheets: list[_Sheet] = []
        self.open: list[_Sheet] = []
        self.in_cell = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {key: int(v) for key, v in attrs if v and re.fullmatch(r"[0-9]{1,9}", v)}
        if tag == "table":
            self.sheets.append(_Sheet())
            self.open.append(self.sheets[-1])
            self.in_cell = False
        elif tag in ("tr", "row") and self.open:
            self.open[-1].add_row(given.get("ss:index", 0))
            self.in_cell = False
        elif tag in ("td", "th", "cell") and self.open:
            if not self.open[-1].rows:
                self.open[-1].add_row(0)
            across = given.get("colspan") or given.get("ss:mergeacross", 0) + 1
            down = given.get("rowspan") or given.get("ss:mergedown", 0) + 1
            self.open[-1].add_cell(given.get("ss:index", 0), across, down)
            self.in_cell = True
        elif tag in ("br", "p", "div", "sup"):  # 12<sup>3</sup> must not become 123
            self.handle_data("^" if tag == "sup" else " ")
        elif tag in ("script", "style", "comment"):
            self.in_cell = False

    def handle_endtag(self, tag: str) -> None:
        if tag in ("table", "tr", "row", "td", "th", "cell"):
            self.in_cell = False
        if tag == "table" and self.open:
            self.open.pop()

    def handle_data(self, data: str) -> None:
        if self.in_cell:
            self.open[-1].rows[-1][-1] += data


def markup_grid(text: str, sheet: str | None, encoding: str) -> Grid:
    parser = _Tables()
    parser.feed(text)
    tables = {f"Table {n}": t for n, t in enumerate((t for t in parser.sheets if t.width), 1)}
    if not tables:
        raise UserError(
            "This is a web page or an XML file with no table in it. Open it in Excel and save it "
            "as .xlsx or .csv."
        )
    if sheet is not None and sheet not in tables:
        raise UserError(f"There is no sheet {quoted(sheet)}. Choose from {named(tables)}.")
    taken = sheet or max(tables, key=lambda name: len(tables[name].rows) * tables[name].width)
    notes = []
    if sheet is None and (others := [name for name in tables if name != taken]):
        answers = tuple(Answer(name, "sheet", name) for name in [taken, *others])
        question = f"The largest table, {quoted(taken)}, was read. Is it the right one?"
        notes.append(Note(question, "question", answers))
    texts = zip_longest(*tables[taken].rows, fillvalue="")
    columns = {at: Cells.of([cell.strip() for cell in cells]) for at, cells in enumerate(texts)}
    reading = Reading(tuple(tables), taken, encoding=encoding)
    return Grid(columns, reading, tuple(notes), tuple(tables[taken].merges))
