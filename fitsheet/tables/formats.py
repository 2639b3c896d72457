"""Which columns of an XLSX sheet show their numbers as percentages. Calamine gives no formats."""

import io
import posixpath
import re
import zipfile
import zlib
from collections import Counter
from xml.etree import ElementTree

from fitsheet.tables.grid import column_letters

BUILT_IN_PERCENTS = {"9", "10"}
MOST_BYTES = 2**20
SAMPLE_BYTES = 2**17
NUMBER_CELL = re.compile(r'<c r="([A-Z]+)\d+"(?: s="(\d+)")?(?: t="n")?>')
LITERALS = re.compile(r'"[^"]*"|\\.|_.')


def percent_columns(content: bytes, sheet: str) -> frozenset[int]:
    """Judged on the first rows. It affects display alone, so other workbooks simply have none."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
        styles = _percent_styles(_parsed(archive, "xl/styles.xml"))
        if not styles:
            return frozenset()
        with archive.open(_sheet_path(archive, sheet)) as part:
            cells = NUMBER_CELL.findall(part.read(SAMPLE_BYTES).decode(errors="replace"))
    except (zipfile.BadZipFile, zlib.error, SyntaxError, LookupError, ValueError, RuntimeError):
        return frozenset()
    votes: Counter[str] = Counter()
    for letters, style in cells:
        votes[letters] += 1 if style in styles else -1
    return frozenset(at for at in range(26 * 27) if votes[column_letters(at)] > 0)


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
