"""A look inside an XLSX file, for what calamine gives slowly or not at all."""

import io
import posixpath
import re
import zipfile
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.etree import ElementTree

from fitsheet.notes import Note
from fitsheet.tables.columns.spellings import CURRENCY
from fitsheet.tables.grid import Merge, Shown, column_position

BUILT_IN_FORMATS = {
    1: "0",
    2: "0.00",
    3: "#,##0",
    4: "#,##0.00",
    9: "0%",
    10: "0.00%",
    11: "0.00E+00",
    5: "$#,##0_);($#,##0)",
    6: "$#,##0_);[Red]($#,##0)",
    7: "$#,##0.00_);($#,##0.00)",
    8: "$#,##0.00_);[Red]($#,##0.00)",
    12: "# ?/?",
    13: "# ??/??",
    14: "m/d/yy",
    15: "d-mmm-yy",
    16: "d-mmm",
    17: "mmm-yy",
    18: "h:mm AM/PM",
    19: "h:mm:ss AM/PM",
    20: "h:mm",
    21: "h:mm:ss",
    22: "m/d/yy h:mm",
    37: "#,##0_);(#,##0)",
    38: "#,##0_);[Red](#,##0)",
    39: "#,##0.00_);(#,##0.00)",
    40: "#,##0.00_);[Red](#,##0.00)",
    45: "mm:ss",
    46: "[h]:mm:ss",
    47: "mm:ss.0",
    48: "##0.0E+0",
    49: "@",
}
MOST_BYTES = 2**22
BLOCK_BYTES = 2**17
MOST_FORMULAS = 10_000
NUMBER_CELL = re.compile(rb'<c r="([A-Z]+)\d+"(?: s="(\d+)")?(?: t="n")?>')
STYLED_CELL = re.compile(rb'<c r="([A-Z]+)(\d+)"(?: t="\w+")? s="(\d+)"')
FORMULA_RESULT = re.compile(rb"</f>(?:<v>([^<]*))?")
HIDDEN = re.compile(rb'<(?:row|col) [^>]{0,200}hidden="(?:1|true)"')
MERGE = re.compile(rb'mergeCell ref="([A-Z]{1,3})(\d{1,7}):([A-Z]{1,3})(\d{1,7})"')
# A formula that starts by summing up a stretch of one column, or a column of an Excel table.
SUMMARY_FORMULA = re.compile(
    rb"<f(?P<attributes> [^>]*)?>[+=]?(?:(?:ROUND|IFERROR)\()?(?:(?:SUM|AVERAGE|MEDIAN|MIN|MAX|"
    rb"COUNTA?|STDEV[.SP]*|SUBTOTAL|_xlfn\.[A-Z.]+)\((?:\d+, ?)*\$?(?P<column>[A-Z]+)\$?"
    rb"(?P<first>\d+):\$?(?P=column)\$?(?P<last>\d+)\)|SUBTOTAL\(10\d,\w*\[[^@\[])"
)
CELL_START = re.compile(rb'<c r="([A-Z]+)(\d+)"')
SHARED_RANGE = re.compile(rb'ref="[A-Z]+(\d+):[A-Z]+(\d+)"')
LITERALS = re.compile(r'"[^"]*"|\\.|_.')
UNREADABLE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError),
    *(ElementTree.ParseError, LookupError, ValueError),
)


@dataclass(frozen=True)
class SheetParts:
    name: str | None = None
    shown: dict[int, Shown] = field(default_factory=dict)
    merges: tuple[Merge, ...] = ()
    summing: dict[int, list[int]] = field(default_factory=dict)  # by column, the rows' positions
    notes: tuple[Note, ...] = ()


def sheet_parts(content: bytes, sheet: str | None) -> SheetParts:
    """What the named sheet, or the first, holds besides its values."""
    merges: list[Merge] = []
    summing = defaultdict(list)
    start, formulas = b"", 0
    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
        name, path = _sheet_path(archive, sheet)
        for block in _blocks(archive, path):
            start = start or block
            if b"mergeCell" in block:
                merges += [
                    ((int(top) - 1, _position(left)), (int(bottom) - 1, _position(right)))
                    for left, top, right, bottom in MERGE.findall(block)
                ]
            if formulas < MOST_FORMULAS and b"</f>" in block:
                for row, column in _summing_cells(block):
                    summing[column].append(row)
                    formulas += 1
        shown = _shown(start, _formats(archive))
    except UNREADABLE:  # the values are right without all this
        return SheetParts(sheet)
    summing_rows = dict(summing) if formulas < MOST_FORMULAS else {}
    return SheetParts(name, shown, tuple(merges), summing_rows, tuple(_notes(start)))


def cell_formats(content: bytes, sheet: str) -> Iterator[tuple[int, int, str]]:
    """The row, column and number format of each cell that has one."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
        formats = _formats(archive)
        for block in _blocks(archive, _sheet_path(archive, sheet)[1]):
            for letters, row, style in STYLED_CELL.findall(block):
                if style in formats:
                    yield int(row) - 1, _position(letters), formats[style]
    except UNREADABLE:
        return


def _position(letters: bytes) -> int:
    return column_position(letters.decode())


def _blocks(archive: zipfile.ZipFile, path: str) -> Iterator[bytes]:
    """The sheet's XML, cut between rows or merges."""
    with archive.open(path) as part:
        rest = b""
        while block := part.read(BLOCK_BYTES):
            block = rest + block
            cut = max(block.rfind(b"<row "), block.rfind(b"<mergeCell "))
            cut = cut if cut > 0 else len(block)
            yield block[:cut] if len(block) >= BLOCK_BYTES else block
            rest = block[cut:] if len(block) >= BLOCK_BYTES else b""
        yield rest


def _summing_cells(block: bytes) -> Iterator[tuple[int, int]]:
    for formula in SUMMARY_FORMULA.finditer(block):
        cell = CELL_START.match(block, max(0, block.rfind(b"<c ", 0, formula.start())))
        shared = SHARED_RANGE.search(formula["attributes"] or b"")
        if not cell or (shared and shared[1] != shared[2]):  # filled down: a running total
            continue
        row = int(cell[2])
        if not formula["column"] or (
            formula["column"] == cell[1]
            and not int(formula["first"]) <= row <= int(formula["last"])
        ):
            yield row - 1, _position(cell[1])


def _shown(start: bytes, formats: dict[bytes, str]) -> dict[int, Shown]:
    votes: defaultdict[bytes, Counter[bytes]] = defaultdict(Counter)
    for letters, style in NUMBER_CELL.findall(start) if formats else []:
        votes[letters][style] += 1
    shown = {}
    for letters, styles in votes.items():
        looks: Counter[Shown] = Counter()
        for style, cells in styles.items():
            looks[_look(formats.get(style, ""))] += cells
        shown[_position(letters)] = looks.most_common(1)[0][0]
    return shown


def _look(code: str) -> Shown:
    """In [$€-407] the sign is €, and [$-409] only names a language."""
    signs = re.sub(r"_.", "", re.sub(r"\[\$([^-\]]*)[^\]]*\]", r" \1 ", code))
    currency = CURRENCY.search(signs)
    return Shown("%" in LITERALS.sub("", code), currency[0] if currency else "")


def _notes(start: bytes) -> Iterator[Note]:
    if len(results := FORMULA_RESULT.findall(start)) > 1 and set(results) <= {b"", b"0"}:
        text = (
            "The sheet's formulas all give 0 or nothing, as they do until Excel has worked them "
            "out. Open the workbook in Excel, save it, and use that copy."
        )
        yield Note(text, "warning")
    if HIDDEN.search(start):
        yield Note("The sheet has hidden or filtered rows or columns. They were read too.")


def _parsed(archive: zipfile.ZipFile, path: str) -> ElementTree.Element:
    with archive.open(path) as part:
        return ElementTree.fromstring(part.read(MOST_BYTES))


def _formats(archive: zipfile.ZipFile) -> dict[bytes, str]:
    """The number format of each style that has one, by the style's number."""
    try:
        styles = _parsed(archive, "xl/styles.xml")
    except UNREADABLE:
        return {}
    codes = BUILT_IN_FORMATS | {
        int(custom.attrib["numFmtId"]): custom.attrib["formatCode"]
        for custom in styles.iterfind("{*}numFmts/*")
    }
    used = (int(style.get("numFmtId", 0)) for style in styles.iterfind("{*}cellXfs/*"))
    return {b"%d" % place: codes[code] for place, code in enumerate(used) if code in codes}


def _sheet_path(archive: zipfile.ZipFile, sheet: str | None) -> tuple[str, str]:
    links = {
        entry.attrib["name"]: value
        for entry in _parsed(archive, "xl/workbook.xml").iterfind("{*}sheets/*")
        for key, value in entry.items()
        if key.endswith("}id")
    }
    name = sheet or next(iter(links), "")
    relations = _parsed(archive, "xl/_rels/workbook.xml.rels")
    targets = {relation.get("Id"): relation.attrib["Target"] for relation in relations}
    return name, posixpath.join("xl", targets[links[name]]).lstrip("/")
