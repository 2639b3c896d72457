"""On the Data page every question can be answered, and every answer taken back."""

from visitor import Visitor, literal


def table_of(visitor):
    return visitor.session.analysis.table


def test_warnings_do_not_hide_a_question():
    rows = [[n, n * n, n + 3, n * 7, n * 2 + n % 3] for n in range(20)]
    rows[1][0], rows[2][1], rows[3][2], rows[4][3] = "tbc", "ask", "new", "-"
    content = "\n".join(["a,b,c,d,y", *(",".join(map(str, row)) for row in rows)]).encode()
    visitor = Visitor().upload(content).press("is zero")
    assert table_of(visitor).frame["d"].iloc[4] == 0
    assert table_of(visitor.press("Take back")).frame["d"].isna().sum() == 1


def test_one_click_turns_a_sheet():
    content = b"item,2019,2020,2021,2022,2023\nSales,5,7,8,11,12\nCosts,3,4,4,6,7\nTax,1,1,2,2,3"
    visitor = Visitor().upload(content).press("Turn the sheet")
    assert list(table_of(visitor).columns) == ["Year", "Sales", "Costs", "Tax"]
    assert "2019" in table_of(visitor.press("Take back")).columns


def test_an_order_given_by_hand_serves_every_column_with_those_answers():
    words = ["nie", "selten", "oft"]
    rows = "".join(f"{words[n % 3]},{words[n // 3 % 3]},{n}.5\n" for n in range(30))
    visitor = Visitor().upload(f"Sport,Kino,y\n{rows}".encode()).open("data-tabs", "Columns")
    next(box for box in visitor.app.multiselect if "lowest" in literal(box.label)).set_value(words)
    table = table_of(visitor.run().press("Use this order"))
    assert table.columns["Sport"].scale == table.columns["Kino"].scale == tuple(words)


def test_the_preview_shows_what_was_read():
    rows = "".join(f"2024-01-0{n + 1} 0{n}:00,0.0000322,${n}.50,{n}\n" for n in range(8))
    visitor = Visitor().upload(f"at,tiny,cost,y\n{rows}".encode())
    styles = visitor.app.dataframe[0].proto.columns
    assert all(part in styles for part in ('"datetime"', "%.6g", "$%,.2f"))
