"""What a user does, in Chromium."""

import json
import re
import shlex
import subprocess
import sys
from decimal import Decimal

import docx
import polars as pl
import pytest
from playwright.sync_api import expect

from slopewise.examples import EXAMPLES


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def enter(page, label, text):
    box = page.get_by_label(label, exact=True)
    box.fill(text)
    box.press("Enter")


def upload(page, name, text):
    page.set_input_files("#upload", {"name": name, "mimeType": "", "buffer": text.encode()})


def row(page, name):
    return page.locator("#results tr", has=page.get_by_role("cell", name=name, exact=True)).first


def downloaded(page, name, folder):
    with page.expect_download() as waiting:
        page.get_by_role("button", name=name).click()
    path = folder / waiting.value.suggested_filename
    waiting.value.save_as(path)
    return path


def test_the_estriol_homework_from_pasted_numbers_to_worked_steps(page):
    press(page, "Paste cells")
    page.get_by_label("paste them here").fill("1\t1\n2\t1\n3\t2\n4\t2\n5\t4\n")
    press(page, "Use these cells")
    enter(page, "Label of x", "estriol")
    enter(page, "Unit of y", "kg")
    press(page, "Analyse →")
    expect(row(page, "estriol")).to_contain_text(re.compile(r"0\.700.*0\.191.*3\.66.*0\.035"))
    expect(row(page, "Intercept")).to_contain_text(re.compile(r"−0\.100.*0\.635.*−0\.16.*0\.885"))
    expect(page.locator("#finding")).to_contain_text("0.70 kg higher")
    expect(page.locator("#figure-fit img")).to_be_visible()

    enter(page, "estriol", "4")
    expect(page.locator("#prediction tbody")).to_contain_text(re.compile(r"2\.70.*1\.64.*3\.7"))
    press(page, "Worked steps")
    totals = page.locator("#results tfoot").first.locator("td")
    expect(totals).to_contain_text(["15", "10", "55", "26", "37"])
    expect(page.locator("#results")).to_contain_text(re.compile(r"35\s*50\s*=\s*0\.7"))


def test_the_birthweight_study_from_a_workbook_to_a_word_file(page, tmp_path):
    pl.read_csv(EXAMPLES["birthwt"].path).write_excel(tmp_path / "my births.xlsx")
    page.set_input_files("#upload", tmp_path / "my births.xlsx")
    page.get_by_label("Reference level of race").select_option(label="white")
    press(page, "Analyse →")
    page.get_by_label("Outcome", exact=True).select_option(label="bwt")
    for name in ("age", "lwt", "race", "smoke"):
        page.get_by_label(name, exact=True).check()
    formula = 'bwt ~ age + lwt + relevel(race, "white") + smoke'
    expect(page.get_by_label("Formula")).to_have_value(formula)
    # R's lm gives -510.501 (SE 157.077) and -401.720 (SE 109.241).
    expect(row(page, "race: black vs white")).to_contain_text(re.compile("−511.*157"))
    expect(row(page, "smoke: yes vs no")).to_contain_text(re.compile("−402.*109"))

    press(page, "Report →")
    report = downloaded(page, "Word", tmp_path)
    assert report.name == "my births-report.docx"
    word = docx.Document(report)
    rows = [" ".join(c.text for c in line.cells) for table in word.tables for line in table.rows]
    assert any("black" in line and "−511" in line for line in rows)
    prose = "\n".join(paragraph.text for paragraph in word.paragraphs)
    command = page.locator("#command").inner_text()
    assert command in prose
    assert "slopewise-" not in prose

    words = [sys.executable, "-m", *shlex.split(command), "--json", "--no-checks"]
    again = json.loads(subprocess.check_output(words, cwd=tmp_path))["coefficients"]
    assert again[3]["estimate"] == pytest.approx(-510.501, abs=1e-3)


def test_a_refusal_is_beside_its_control_and_loses_nothing(page):
    page.get_by_role("button", name="birthwt").click()
    enter(page, "Keep rows where", "agee > 20")
    expect(page.locator("#reading-where-refusal")).to_contain_text("Did you mean 'age'?")
    expect(page.get_by_label("Keep rows where")).to_have_value("agee > 20")
    enter(page, "Keep rows where", "age > 20")
    expect(page.locator("#about")).to_contain_text("120 rows")

    press(page, "Analyse →")
    page.get_by_role("checkbox", name="ptl").check()
    page.get_by_label("Form of ptl").select_option(label="logarithm")
    expect(page.locator("li", has=page.get_by_label("Form of ptl"))).to_contain_text("log(ptl)")
    expect(page.locator("#finding")).to_have_count(0)
    page.get_by_label("Form of ptl").select_option(label="straight line")
    expect(page.locator("#finding")).to_contain_text("age + lwt + race + smoke + ptl (n = 120)")

    enter(page, "Formula", "bwt ~ age + smok")
    expect(page.locator("#formula-refusal")).to_contain_text("Did you mean 'smoke'?")
    expect(page.get_by_label("Formula")).to_be_focused()
    enter(page, "Formula", "bwt ~ age + smoke")
    expect(page.get_by_role("checkbox", name="lwt")).not_to_be_checked()
    expect(page.get_by_role("alert")).to_have_count(0)


def test_an_ambiguous_file_asks_its_question(page):
    upload(page, "visits.csv", "seen,y\n01/02/2020,1\n03/04/2020,2\n05/06/2020,4\n")
    expect(page.locator("#questions")).to_contain_text("day-first or month-first")
    press(page, "day-first")
    expect(page.locator("#columns")).to_contain_text("2020-02-01 to 2020-06-05")
    expect(page.locator("#questions")).to_have_count(0)


def test_names_and_levels_stay_text(page):
    outcome, group = "<img src=x onerror=alert(1)>", 'a`b\\c "d" \'</select> ~ +'
    levels = ["<b>low</b>", '"><script>alert(2)</script>']
    table = pl.DataFrame({outcome: [1, 2, 3, 11, 12, 13], group: sorted(levels * 3)})
    upload(page, "<i>.csv", table.write_csv())
    page.get_by_label(f"Reference level of {group}").select_option(label=levels[1])
    enter(page, f"Unit of {outcome}", "<u>kg")
    press(page, "Analyse →")
    page.get_by_label("Outcome", exact=True).select_option(label=outcome)
    page.get_by_role("checkbox", name=group).check()
    expect(row(page, f"{group}: {levels[0]} vs {levels[1]}")).to_contain_text("10.0")
    expect(page.locator("#finding")).to_contain_text("<u>kg")
    for screen in ("Worked steps", "Take away", "Data"):
        press(page, screen)
        expect(page.locator("#page")).to_have_attribute("aria-busy", "false")
        expect(page.locator("main")).to_contain_text(outcome)
        assert page.locator("#page :is(b, i, u, script, img[src=x])").count() == 0


def test_typing_is_not_disturbed_by_the_last_change(page):
    page.get_by_role("button", name="estriol").click()
    page.get_by_label("Label of estriol").fill("hormone")
    page.keyboard.press("Tab")
    page.keyboard.type("micrograms a day", delay=10)
    expect(page.get_by_label("Label of estriol")).to_have_attribute("value", "hormone")
    expect(page.get_by_label("Unit of estriol")).to_have_value("micrograms a day")
    expect(page.get_by_label("Unit of estriol")).to_be_focused()


def test_least_squares_can_be_matched_by_pointer_and_by_keyboard(page):
    press(page, "Learn")
    score = page.locator("#score")
    expect(score).to_contain_text(re.compile(r"SSE\s*=\s*6"))
    ring = page.locator(".ring").last
    ring.hover()
    page.mouse.down()
    page.mouse.move(900, ring.bounding_box()["y"] - 90, steps=3)
    page.mouse.up()
    expect(page.get_by_label("Slope", exact=True)).not_to_have_value("0")
    expect(page.locator("#page")).to_have_attribute("aria-busy", "false")
    assert Decimal(page.get_by_label("Slope", exact=True).input_value()) > 0

    enter(page, "Intercept", "-0.1")
    enter(page, "Slope", "0.69")
    expect(page.get_by_label("Slide the slope")).to_have_value("0.69")
    page.get_by_label("Slide the slope").press("ArrowRight")
    expect(score).to_contain_text(re.compile(r"SSE\s*=\s*1\.1\s*You have matched"))

    press(page, "Draw repeated samples")
    expect(page.locator("#figure-lines img")).to_be_visible()


def test_tabs_share_nothing_and_a_closed_tab_leaves_no_file(open_tab, app):
    first = open_tab()
    upload(first, "private.csv", "a,b\n1,2\n2,3\n3,5\n")
    expect(first.locator("#about")).to_contain_text("private.csv")
    second = open_tab()
    press(second, "Analyse")
    expect(second.locator("main")).to_contain_text("Start with some data")
    assert "private.csv" in app.files()
    first.close()
    for _ in range(200):
        if "private.csv" not in app.files():
            break
        second.wait_for_timeout(50)
    assert "private.csv" not in app.files()


def test_a_large_upload_is_refused_and_the_data_is_kept(page, app):
    page.get_by_role("button", name="milk").click()
    upload(page, "large.csv", "a,b\n" + "1,2\n" * 300_000)
    expect(page.locator("#upload-refusal")).to_contain_text("limit of 1 MB")
    expect(page.locator("#about")).to_contain_text("milk")
    assert "large.csv" not in app.files()
