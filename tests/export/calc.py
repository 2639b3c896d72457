"""LibreOffice Calc as the referee of formulas."""

import os
import shutil
import subprocess
from datetime import datetime
from io import BytesIO

import openpyxl
import pytest
from openpyxl.formula.translate import Translator
from openpyxl.utils.datetime import to_excel

ALWAYS_RECALCULATE = """<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Calc/Formula/Load">
<prop oor:name="OOXMLRecalcMode"><value>0</value></prop></item></oor:items>"""


def recalculate(folder, files):
    """Leaves a recalculated copy of each file in `folder / "out"`."""
    if not shutil.which("soffice"):
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop("LibreOffice Calc (soffice) is not installed.")
    settings = folder / "profile" / "user" / "registrymodifications.xcu"
    settings.parent.mkdir(parents=True)
    settings.write_text(ALWAYS_RECALCULATE)
    command = ["soffice", f"-env:UserInstallation={(folder / 'profile').as_uri()}", "--headless"]
    command += ["--convert-to", "xlsx", "--outdir", folder / "out"]
    subprocess.run([*command, *files], check=True, capture_output=True, timeout=300)
    return folder


def fill_down(sheet, source, row, columns):
    for column in columns:
        cell = sheet.cell(source, column)
        target = sheet.cell(row, column)
        target.value = Translator(cell.value, cell.coordinate).translate_formula(target.coordinate)


def plain(value):
    if isinstance(value, datetime):
        return to_excel(value)
    return "" if value is None else value


def values(path, sheet=None, top=1, bottom=None):
    book = openpyxl.load_workbook(BytesIO(path.read_bytes()), read_only=True, data_only=True)
    found = book[sheet] if sheet else book.worksheets[0]
    return [
        [plain(value) for value in row] for row in found.iter_rows(top, bottom, values_only=True)
    ]


def close(expected, least=1e-300):
    return [pytest.approx(v, rel=1e-9, abs=least) if isinstance(v, float) else v for v in expected]
