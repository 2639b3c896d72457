"""A quick look inside an XLSX file, for what calamine gives slowly or not at all."""

import io
import posixpath
import re
import zipfile
import zlib
from collections import Counter
from xml.etree import ElementTree

from fitsheet.notes import Note
from fitsheet.tables.grid import column_letters

BUILT_IN_PERCENTS = {"9", "10"}
MOST_BYTES = 2**20
SAMPLE_BYTES = 2**17
NUMBER_CELL = re.compile(r'<c r="([A-Z]+)\d+"(?: s="(\d+)")?(?: t="n")?>')
FORMULA_RESULT = re.compile(r"</f>(?:<v>([^<]*))?")
HIDDEN = re.compile(r'<(?:row|col) [^>]{0,200}hidden="(?:1|true)"')
LITERALS = re.compile(r'"[^"]*"|\\.|_.')
UNREADABLE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError),
    *(ElementTree.ParseError, LookupError, ValueError),
)


def may_have_merges(content: bytes) -> bool:
    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
        paths = [path for path in archive.namelist() if re.search(r"worksheets/[^/]+xml$", path)]
        for path in paths:
            with archive.open(path) as part:
                carried = b""
                while block := part.read(SAMPLE_BYTES):
                    if b"mergeCell" in carried + block:
                        return True
                    carried = block[-8:]
    except UNREADABLE:
        return True
    return not paths


def first_rows(content: bytes, sheet: str) -> tuple[frozenset[int], list[Note]]:
    """The columns shown as percentages, and notes on what Excel would show differently."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
        with archive.open(_sheet_path(archive, sheet)) as part:
            start = part.read(SAMPLE_BYTES).decode(errors="replace")
        styles = _percent_styles(_parsed(archive, "xl/styles.xml"))
    except UNREADABLE:  # XLS and ODS, whose values are right without this
        return frozenset(), []
    votes: Counter[str] = Counter()
    for letters, style in NUMBER_CELL.findall(start) if styles else []:
        votes[letters] += 1 if style in styles else -1
    percents = frozenset(at for at in range(26 * 27) if votes[column_letters(at)] > 0)
    notes = []
    if len(results := FORMULA_RESULT.findall(start)) > 1 and set(results) <= {"", "0"}:
        text = (
            "The sheet's formulas all give 0 or nothing, as they do until Excel has worked them "
            "out. Open the workbook in Excel, save it, and use that copy."
        )
        notes.append(Note(text, "warning"))
    if HIDDEN.search(start):
        notes.append(Note("The sheet has hidden or filtered rows or columns. They were read too."))
    return percents, notes


def _parsed(archive: zipfile.ZipFile, path: str) -> ElementTree.Element:
    with archive.open(path) as part:
        return ElementTree.fromstring(part.read(MOST_BYTES))


def _percent_styles(styles: ElementTree.Element) -> set[str]:
    formats = BUILT_IN_PERCENTS | {
        custom.attrib["numFmtId"]
        for custom in styles.iterfind("{*}numFmts/*")
        if "%" in LITERALS.sub("", custom.attrib["formatCode"])
    }
    cell_styles = enumerate(styles.iterfind("{*}cellXfs/*"))
    return {str(place) for place, style in cell_styles if style.get("numFmtId") in formats}


def _sheet_path(archive: zipfile.ZipFile, sheet: str) -> str:
    links = {
        entry.get("name"): value
        for entry in _parsed(archive, "xl/workbook.xml").iterfind("{*}sheets/*")
        for key, value in entry.items()
        if key.endswith("}id")
    }
    relations = _parsed(archive, "xl/_rels/workbook.xml.rels")
    targets = {relation.get("Id"): relation.attrib["Target"] for relation in relations}
    return posixpath.join("xl", targets[links[sheet]]).lstrip("/")
