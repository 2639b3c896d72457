import io

import pytest
from sheet_writing import cells, read, told

from fitsheet.errors import UserError
from fitsheet.tables import ENCODINGS, SEPARATORS, read_table

DIGITS = "".join(f"{n};{n * 7.31:.2f}\n" for n in range(200))
XY = {"x": [1.5, 3], "y": [2, 4]}


@pytest.mark.parametrize(
    ("rows", "separator"),
    [
        ("x,y / 1.5,2 / 3,4", ","),
        ("x;y / 1,5;2 / 3;4", ";"),
        ("x\ty\r\n1,5\t2\r\n3\t4\r\n", "\t"),
        ("x|y\r1.5|2\r3|4", "|"),
        ("x,y\r\r\n1.5,2\r\r\n3,4\r\r\n", ","),
        ("sep=; / x;y / 1,5;2 / 3;4", ";"),
        ("Sales, by year /  / x;y / 1,5;2 / 3;4", ";"),
        ("  x    y /  1.5   2 /  3     4", " "),
        ("x y / 1,5 2 / 3 4", " "),
        ('"x", "y" / "1.5", "2" / "3", "4"', ","),
    ],
)
def test_separators(rows, separator):
    table = read(rows)
    assert cells(table) == XY
    assert table.reading.separator == separator
    assert separator in SEPARATORS


def test_whole_lines_held_in_one_cell_are_split():
    assert cells(read('"x,y" / "1.5,2" / "3,4"')) == XY


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("x / 1,5 / 2,25", [1.5, 2.25]),
        ("1,5 / 2 / 2,25", [1.5, 2, 2.25]),
        ("unit price / 1 250,5 / 300", [1250.5, 300]),
        ("car / 2019 Ford Focus / 2015 Fiat Uno", ["2019 Ford Focus", "2015 Fiat Uno"]),
        ('unit price / "1,200" / 780 / "2,436"', [1200, 780, 2436]),
        ("name / Lee, Ann / Ray, Bob", ["Lee, Ann", "Ray, Bob"]),
    ],
)
def test_one_column(rows, expected):
    assert list(cells(read(rows)).values()) == [expected]


def test_a_gap_in_aligned_text_stays_in_its_column():
    rows = [
        "name      age  score",
        "Ann Lee    31    7.5",
        "Bob              8.5",
        "Cy         45    1",
    ]
    assert cells(read(" / ".join(rows))) == {
        "name": ["Ann Lee", "Bob", "Cy"],
        "age": [31, None, 45],
        "score": [7.5, 8.5, 1],
    }


@pytest.mark.parametrize("later", ["y", '"y"'])
def test_an_unclosed_quote_swallows_no_rows(later):
    table = read(f'a,b,c / 1,"x,3 / 4,{later},6 / 7,z,9')
    assert cells(table)["c"] == [3, 6, 9]
    assert "quotation mark" in told(table)


def test_ditto_marks_that_pair_up_are_warned_of():
    table = read('a,b,c / 1,",3 / 4,",6 / 7,z,9')
    assert cells(table)["c"] == [6, 9]
    assert "row 2" in told(table)


def test_quoted_cells_hold_anything_and_count_as_one_row():
    table = read('a,b / "one,\ntwo",1 / "say ""hi""",2 / 5" nail,3')
    assert cells(table)["a"] == ["one, two", 'say "hi"', '5" nail']
    assert (list(table.frame.index), table.notes) == ([2, 3, 4], ())


def test_a_backslash_that_ends_a_cell_is_no_escape():
    assert cells(read('a,b / "say \\"hi\\" now",1 / "C:\\",2'))["b"] == [1, 2]


def test_a_short_row_is_padded_and_named():
    table = read("a,b,c / 1,2,3 / 4,5 / 6,7,8")
    assert cells(table)["c"] == [3, None, 8]
    assert "row 3" in told(table)


def test_a_long_file_with_a_late_surprise():
    rows = (
        b"word,x\n"
        + b"the usual thing in this column,1.25\n" * 70_000
        + b"caf\xe9,2\nshort\nend,3\n"
    )
    table = read_table(rows)
    assert cells(table)["word"][-3:] == ["café", "short", "end"]
    assert table.frame["x"].sum() == 70_000 * 1.25 + 5
    assert "row 70003" in told(table)


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("utf-8", "Année de référence"),
        ("utf-8-sig", "Größe"),
        ("utf-16", "Größe"),
        ("cp1252", "Année de référence à Genève"),
        ("cp1252", "Temperature (°C)"),
        ("cp1252", "Año"),
        ("cp1252", "Sales (£)"),
        ("cp1251", "Средняя цена квартиры"),
        ("cp932", "対象となるリスクの割合"),
    ],
)
def test_encodings(encoding, words):
    table = read_table(f"{words};y\n{DIGITS}".encode(encoding))
    assert list(table.frame) == [words, "y"]
    assert table.reading.encoding in ENCODINGS


def test_pounds_among_digits():
    table = read_table(("n;cost\n" + DIGITS.replace(";", ";£")).encode("cp1252"))
    assert (table.columns["cost"].currency, cells(table)["cost"][1]) == ("£", 7.31)


def test_a_file_cut_inside_a_letter_is_read_with_a_warning():
    table = read_table("n,town\n1,Málaga\n2,Genève\n3,Bogotá".encode()[:-1])
    assert cells(table)["town"][:2] == ["Málaga", "Genève"]
    assert "line 4" in told(table)


def test_names_stand_over_their_columns_in_aligned_text():
    title = "Station one / Missing data is marked by  ---."
    rows = [f"  1948  {month:2}    {month}.5     4.0" for month in range(1, 8)]
    with_units = read(
        " / ".join([title, "  yyyy  mm   tmax    rain", "             degC      mm", *rows])
    )
    assert list(with_units.frame) == ["yyyy", "mm", "tmax degC", "rain mm"]
    in_part = read(" / ".join(["#            mean    rain", "#          of max  in all", *rows]))
    assert list(in_part.frame) == ["Column A", "Column B", "mean of max", "rain in all"]


def test_a_table_pasted_in_a_markdown_fence():
    assert cells(read("```csv / x,y / 1.5,2 / 3,4 / ```")) == XY


def test_the_encoding_can_be_overruled():
    assert list(read_table("é,y\n1,2".encode("cp850"), encoding="cp850").frame) == ["é", "y"]


def test_paths_and_files_are_judged_by_content(tmp_path):
    path = tmp_path / "really text.xlsx"
    path.write_text("x,y\n1.5,2\n3,4\n")
    upload = io.BytesIO(path.read_bytes())
    for source in (path, str(path), upload, upload):
        assert cells(read_table(source)) == XY
    assert read_table(path).name == "really text.xlsx"
    with pytest.raises(UserError, match="could not be opened"):
        read_table(tmp_path / "absent.csv")


def test_a_web_page_saved_as_xls():
    page = """<html><body><table><tr><td>Menu</table><table>
        <tr><th>g<th>x<th>y <tr><td rowspan=2>R&amp;D<td><b>1.5</b><td>2 <tr><td>3<td>4</table>"""
    assert cells(read(page)) == {"g": ["R&D", "R&D"], **XY}


def test_excel_2003_xml():
    rows = [["<Cell>x", "<Cell>y"], ["<Cell>1.5", "<Cell>2"], ['<Cell ss:Index="2">4']]
    table = "".join(f"<Row>{'</Cell>'.join(row)}</Cell></Row>" for row in rows)
    content = f'<?xml version="1.0"?><Workbook><Table>{table}</Table></Workbook>'
    assert cells(read(content)) == {"x": [1.5, None], "y": [2, 4]}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"%PDF-1.7\n1 0 obj", "a PDF"),
        (b"", "empty"),
        (b" \r\n\r\n", "empty"),
        (b",,\n,,\n", "empty"),
        (b"x,y\n", "no rows of data"),
        (b'[{"x": 1}]', "JSON"),
        (b"\x89PNG\r\n\x1a\n", "a picture"),
        (bytes(range(256)) * 4, "neither text nor a spreadsheet"),
        (
            b"Dear Sam,\n\nThank you for the figures, which came on 3 May.\n"
            b"I will look at them as soon as I am back.\n\nYours,\nAlex",
            "sentences",
        ),
        (b"<html><p>Please sign in", "no table"),
    ],
)
def test_refusals_name_the_cause(content, cause):
    with pytest.raises(UserError, match=cause):
        read_table(content, name="data.csv")
