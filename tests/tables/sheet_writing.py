"""Small files for the reader's tests."""

import csv
import io
import zipfile

import pandas as pd
import xlsxwriter

from fitsheet.tables import read_table

ODS_NAMESPACES = " ".join(
    f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for name in ("office", "table", "text")
)


def read(rows, **options):
    """` / ` separates rows."""
    return read_table(rows.replace(" / ", "\n").encode(), **options)


def column(texts, **options):
    """A table whose column "v" has the cells that `|` separates."""
    rows = "\n".join(f'"{text}";{place}' for place, text in enumerate(texts.split("|")))
    return read_table(f"v;other\n{rows}".encode(), **options)


def cells(table):
    return {name: values(column) for name, column in table.frame.items()}


def values(column):
    """Blanks are None, and dates are ISO text."""
    if column.dtype.kind == "M":
        column = column.map(lambda moment: str(moment).removesuffix(" 00:00:00"), "ignore")
    return [None if pd.isna(cell) else cell for cell in column]


def told(table):
    return " ".join(map(str, table.notes))


def questions(table):
    return [note for note in table.notes if note.level == "question"]


def chosen(answer):
    return {answer.option: answer.value if answer.column is None else {answer.column: answer.value}}


def xlsx(*sheets, touch=None):
    """Sheets are named Sheet1, Sheet2 and so on. `touch` is given the workbook to change."""
    buffer = io.BytesIO()
    settings = {"default_date_format": "yyyy-mm-dd", "in_memory": True}
    with xlsxwriter.Workbook(buffer, settings) as book:
        for rows in sheets:
            sheet = book.add_worksheet()
            for position, row in enumerate(rows):
                sheet.write_row(position, 0, row)
        if touch:
            touch(book)
    return buffer.getvalue()


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def ods(rows, manifest=""):
    """Each row is (times repeated, [(times repeated, value), ...])."""

    def cell(times, value):
        kind = "string" if isinstance(value, str) else "float"
        return (
            f'<table:table-cell table:number-columns-repeated="{times}" office:value-type="{kind}"'
            + ("" if kind == "string" else f' office:value="{value}"')
            + f"><text:p>{value}</text:p></table:table-cell>"
        )

    table = "".join(
        f'<table:table-row table:number-rows-repeated="{times}">'
        f"{''.join(cell(*entry) for entry in row)}</table:table-row>"
        for times, row in rows
    )
    content = (
        f"<office:document-content {ODS_NAMESPACES}><office:body><office:spreadsheet>"
        f'<table:table table:name="Data">{table}</table:table>'
        "</office:spreadsheet></office:body></office:document-content>"
    )
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": f"<manifest:manifest>{manifest}</manifest:manifest>",
            "content.xml": content,
        }
    )


def csv_of(rows, separator=","):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue().encode()
