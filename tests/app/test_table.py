"""Pasting, scrolling and editing the table, in Chromium."""

import io
import re

import polars as pl
from playwright.sync_api import expect

# A spreadsheet copies with tabs, CR LF after every row, and quotes round a cell of two lines.
PASTES = {
    'id\t"weight\n(kg)"\tnote\r\n1\t80.6\t\r\n2\t\t"said ""no"""\r\n3\t71\tok\r\n': [
        ["id", "weight\n(kg)", "note"],
        ["1", "80.6", ""],
        ["2", "", 'said "no"'],
        ["3", "71", "ok"],
    ],
    "12,5\r\n13\r\n14,25\r\n": [["x"], ["12.5"], ["13"], ["14.25"]],
    "44\tF\t80,6\r\n51\tM\t92,1\r\n": [
        ["x1", "x2", "x3"],
        ["44", "F", "80.6"],
        ["51", "M", "92.1"],
    ],
    "44, F, 80.6\n51, M, 92.1": [["x1", "x2", "x3"], ["44", "F", "80.6"], ["51", "M", "92.1"]],
}


def test_the_table_is_as_it_was_pasted(user):
    for text, table in PASTES.items():
        user.paste(text)
        assert user.table() == table
    user.paste("2019\t2020\r\n4\t5\r\n6\t8\r\n")
    user.press("It has the headings")
    assert user.table()[0] == ["2019", "2020"]
    user.press("Data")
    user.pick("The first row is", "Data")
    assert user.table()[:2] == [["x", "y"], ["2019", "2020"]]


def test_every_one_of_a_million_rows_can_be_reached(user):
    rows = pl.select(a=pl.int_range(1_000_000) // 1000, b=pl.int_range(1_000_000) % 7)
    rows.write_parquet(content := io.BytesIO())
    user.upload("large.parquet", content.getvalue())
    user.press("Table")
    user["#grid"].evaluate("(grid) => grid.scrollTo(0, grid.scrollHeight)")
    expect(user["#grid tr"].last.locator("th, td")).to_have_text(["1000000", "999", "0"])
    user.control("Row").fill("654321")
    expect(user["#grid tr:has(.chosen)"].locator("th, td")).to_have_text(["654321", "654", "2"])
    assert user["#grid tr"].count() < 40


def test_a_refusal_and_an_outlier_lead_to_their_cells(user):
    y = {7: "2O", 24: "510"}
    user.upload(
        "a.csv", "x,y\n" + "".join(f"{x},{y.get(x, 2 * x + x % 5)}\n" for x in range(1, 41))
    )
    user.press("row 7")
    expect(user.control("Value")).to_have_value("2O")
    expect(user.control("Value")).to_be_focused()
    user.enter("Value", "16")
    expect(user["#grid .corrected"]).to_have_text("16")
    user.enter("Value", "sixteen")
    expect(user["#cell-refusal"]).to_contain_text("sixteen")

    user.press("Analyse")
    user.enter("Formula", "y ~ x")
    user.page.get_by_role("button", name=re.compile("^[Rr]ow 24$")).first.click()
    expect(user.control("Row")).to_have_value("24")
    user["#grid tr:has(.chosen) td"].last.click()
    user.page.keyboard.type("51\n")
    expect(user["#grid .chosen"]).to_have_text("51")
    user.press("Analyse")
    expect(user.estimate("x")).to_contain_text("1.999")
    expect(user["#results"]).to_contain_text("y in row 24 to '51'")
    user.press("Table", "Remove y, row 24: 51")
    expect(user["#grid .chosen"]).to_have_text("510")
    user.press("Leave out row")
    expect(user["#grid .unused th"]).to_have_text("24")


def test_columns_are_renamed_recoded_and_built(user):
    lines = (f"{k % 4 * 5},{999 if k == 3 else 60 + k},{9 + k * k % 7}\n" for k in range(1, 25))
    user.upload("a.csv", "g,w,y\n" + "".join(lines))
    user.press("the missing-value code 999", "Edit w")
    expect(user.control("Missing-value codes")).to_have_value("999")
    user.enter("Missing-value codes", "999, 61")
    expect(user["#columns"]).to_contain_text("2 missing")

    user.pick("Type of g", "category")
    expect(user["#columns"]).to_contain_text("0 (6), 5 (6), 10 (6) and 15 (6)")
    user.press("Edit g")
    for value, name in (("0", "none"), ("10", "high"), ("15", "high")):
        user.enter(f"Name of {value}", name)
    user.press("Move 5 up")
    expect(user["#columns"]).to_contain_text("5 (6), none (6) and high (12)")

    user.control("Name").fill("double")
    user.pick("Column for the new one", "w")
    user.press("+")
    user.pick("Column for the new one", "w")
    user.press("Add")
    user.enter("Label of double", "twice")
    user.press("Analyse")
    assert "g" not in user.control("Outcome").locator("option").all_inner_texts()
    user.enter("Formula", "y ~ g + double")
    expect(user.estimate("g: high vs 5")).to_be_visible()

    user.press("Data")
    user.enter("Column name", "dose group")
    user.press("Edit w")
    user.enter("Column name", "weight")
    assert user.table()[:3] == [
        ["dose group", "weight", "y", "double"],
        ["5", "", "10", ""],
        ["high", "62", "13", "124"],
    ]
    user.press("Data", "Remove double", "Analyse")
    expect(user["#finding"]).to_contain_text("y ~ `dose group` (n = 24)")
    user.pick("Analysis", "Correlation")
    expect(user["aside .picks"]).not_to_contain_text("dose group")


def test_an_ambiguous_file_asks_its_question(user):
    user.upload("visits.csv", "seen,y\n01/02/2020,1\n03/04/2020,2\n05/06/2020,4\n")
    expect(user["#questions"]).to_contain_text("day-first or month-first")
    user.press("day-first")
    expect(user["#columns"]).to_contain_text("2020-02-01 to 2020-06-05")
    expect(user["#questions"]).to_have_count(0)


def test_only_a_row_that_was_left_out_by_number_can_be_put_back(user):
    user.example("birthwt")
    user.enter("Keep rows where", "age > 19")  # which row 1 fails
    user.table()
    user["#grid td"].first.click()
    user.press("Leave out row")
    expect(user["#rows-in-use"]).to_contain_text("Row 1 is left out")
    expect(user.button("Put row back")).to_be_visible()
