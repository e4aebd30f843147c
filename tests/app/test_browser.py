"""Whole jobs, as a student, a researcher and a teacher do them, in Chromium."""

import json
import re
import shlex

import docx
import numpy as np
import polars as pl
import pytest
from click.testing import CliRunner
from playwright.sync_api import expect

from slopewise.cli import slopewise
from slopewise.examples import EXAMPLES

BIRTHS = pl.read_csv(EXAMPLES["birthwt"].path)


def prose_of(path):
    return "\n".join(paragraph.text for paragraph in docx.Document(path).paragraphs)


def test_the_estriol_homework_from_pasted_numbers_to_worked_steps(user):
    user.paste("1\t1\r\n2\t1\r\n3\t2\r\n4\t2\r\n5\t4\r\n")
    user.enter("Label of x", "estriol")
    user.enter("Unit of y", "kg")
    user.press("Analyse →")
    expect(user.estimate("estriol")).to_contain_text(re.compile(r"0\.700.*0\.191.*3\.66.*0\.035"))
    expect(user["#finding"]).to_contain_text("0.70 kg higher")
    expect(user["#figure-fit img"]).to_be_visible()

    user.enter("estriol", "4")
    expect(user["#prediction tbody"]).to_contain_text(re.compile(r"2\.70.*1\.64.*3\.7"))
    user.press("Worked steps")
    totals = user["#results tfoot"].first.locator("td")
    expect(totals).to_contain_text(["15", "10", "55", "26", "37"])

    before = set(user["#results :is(h2, h3)"].all_inner_texts())
    user.control("Derive the normal equations too").check()
    derivation = set(user.wait()["#results :is(h2, h3)"].all_inner_texts()) - before
    user.press("Take away")
    report = prose_of(user.download(".docx"))
    assert derivation
    assert all(heading in report for heading in derivation)
    assert user.download(".pdf").read_bytes().startswith(b"%PDF")


def test_the_birthweight_study_from_a_workbook_to_a_word_file(user, tmp_path, monkeypatch):
    BIRTHS.write_excel(tmp_path / "my births.xlsx")
    user.upload("my births.xlsx", (tmp_path / "my births.xlsx").read_bytes())
    user.pick("Reference level of race", "white")
    user.press("Analyse →")
    user.pick("Outcome", "bwt")
    user.tick("age", "lwt", "race", "smoke")
    expect(user.control("Formula")).to_have_value("bwt ~ age + lwt + race + smoke")
    # R's lm gives -510.501 (SE 157.077) and -401.720 (SE 109.241).
    expect(user.estimate("race: black vs white")).to_contain_text(re.compile("−511.*157"))
    expect(user.estimate("smoke: yes vs no")).to_contain_text(re.compile("−402.*109"))

    user.press("Report →")
    report = user.download(".docx")
    assert report.name == "my births-report.docx"
    command = user["#command"].inner_text()
    assert command in prose_of(report)
    assert "slopewise-" not in prose_of(report)

    monkeypatch.chdir(tmp_path)
    again = CliRunner().invoke(slopewise, [*shlex.split(command)[1:], "--json", "--no-checks"])
    assert json.loads(again.stdout)["coefficients"][3]["estimate"] == pytest.approx(-510.501)


def test_each_analysis_has_a_form_and_one_report_has_them_all(user):
    def add(kind):
        user.pick("Add an analysis", kind)

    def finds(text):
        expect(user["#results"]).to_contain_text(text)
        titles.append(user["#finding h2"].inner_text())
        assert not re.search(r"(?<!\w)--[a-z]|[\ufdd0-\ufdd2]", user["main"].text_content())

    titles, gaps = [], pl.when(pl.int_range(189) % 5 > 0).then("age")
    user.upload("b.csv", BIRTHS.with_columns(gaps, again=pl.col("lwt") + pl.col("ftv")).write_csv())
    user.press("Analyse")
    user.enter("Formula", "bwt ~ age + smoke")
    user["#finding"].get_by_role("button", name="Imputations: ").click()
    expect(user.wait().control("Imputations")).to_have_value("30")
    finds("n = 189")
    add("Comparison of models")
    user.enter("Imputations", "")
    user.enter("Formula 2", "bwt ~ age + smoke + race")
    finds("the same 151 rows")
    add("Effect of a treatment or exposure")
    for label, name in (("Outcome", "bwt"), ("Exposure", "smoke"), ("Adjust for", "lwt")):
        user.pick(label, name)
    finds("−284")  # R's lm gives -283.777 for smoking alone
    add("Correlation")
    user.tick("lwt", "bwt", control="column")
    finds("r = 0.19")
    add("Agreement")
    user.tick("bwt", "again", control="column")
    finds("0.9991")  # the intraclass correlation that psych::ICC gives in R
    add("Description and Table 1")
    user.pick("By group", "smoke")
    finds("115")
    add("Sample size and power")
    user.unfold("A correlation or a slope")
    user.enter("Correlation", "0.3")
    finds(re.compile(r"\b8[45]\b"))

    user.press("Take away")
    expect(user["#contents li p"]).to_have_text(titles)
    user.control("Design").press_sequentially("One.\n\nTwo.")
    report = user.download(".html").read_text("utf-8")
    assert "<p>One.</p>\n<p>Two.</p>" in report
    assert all(f"Analysis {number}. " in report for number in range(1, 8))


def test_a_teacher_gets_a_problem_and_its_key_with_no_data(user):
    user.press("Analyse")
    user.pick("Analysis", "Exercise")
    user.enter("Seed", "7")
    user.press("Answers")
    expect(user["#results math"].first).to_be_visible()
    user.press("Take away")
    assert "slope" in prose_of(user.download("key"))

    user.press("Analyse")
    user.pick("Analysis", "Class set of exercises")
    user.enter("Students", "3")
    seed = user.control("Seed").input_value()
    user.press("Take away")
    assert len(seed) >= 15
    assert seed not in prose_of(user.download(".docx"))
    assert seed in prose_of(user.download("key"))


def test_predictions_follow_their_inputs_and_a_file_can_be_predicted(user):
    user.example("birthwt")
    user.press("Analyse")
    user.tick("ht")
    for name, value in (("age", "30"), ("lwt", "120"), ("ht", "0")):
        user[f"#at-{name}"].fill(value)
    user.page.keyboard.press("Tab")
    user["#at-race"].select_option(label="white")
    user["#at-smoke"].select_option(label="no")
    expect(user["#prediction h3"]).to_contain_text("mother's weight = 120")
    first = user["#prediction tbody"].inner_text()
    user["#at-lwt"].fill("200")
    user.page.keyboard.press("Tab")
    expect(user["#prediction h3"]).to_contain_text("mother's weight = 200")
    assert user["#prediction tbody"].inner_text() != first

    user.upload("new.csv", BIRTHS.head(60).write_csv(), into="#new_rows")
    expect(user["#new-rows"]).to_contain_text("of 60 rows")
    expect(user["#new-rows img"]).to_be_visible()  # the file has the outcome, so it is scored
    assert pl.read_csv(user.download("predictions"))["fit"].count() == 60


def test_a_lasso_asks_only_for_the_terms_that_it_kept(user):
    x = np.random.default_rng(0).normal(size=(3, 40))
    user.upload("a.csv", pl.DataFrame({"y": 5 * x[0] + x[2], "a": x[0], "b": x[1]}).write_csv())
    user.press("Analyse")
    user.enter("Formula", "y ~ a + b")
    user.pick("Analysis", "Ridge and lasso")
    user.unfold("Ridge and lasso")
    user.enter("Strength, λ", "1")
    expect(user["#prediction input[type=text]"]).to_have_count(1)
    user.enter("a", "1")
    expect(user["#prediction h3"]).to_have_text("At a = 1")


def test_a_curves_formula_and_its_menus_follow_each_other(user):
    user.paste("t\trate\tother\n" + "".join(f"{t}\t{9 * 0.6**t:.1f}\t{t * t}\n" for t in range(7)))
    user.press("Analyse")
    user.pick("Analysis", "Non-linear curve")
    user.enter("Formula", "other ~ exponential_growth(t)")
    expect(user.control("Curve").locator(":checked")).to_have_text("Exponential growth")
    user.pick("Outcome", "rate")
    user.pick("Curve", "Exponential decay")
    expect(user.control("Formula")).to_have_value("rate ~ exponential_decay(t)")
    expect(user["#finding"]).to_contain_text("half-life")
    user.enter("Formula", "rate ~ a * t + b")
    expect(user.control("Curve").locator(":checked")).to_have_text("as typed")


def test_names_and_levels_stay_text(user):
    outcome, group = "<img src=x onerror=alert(1)>", 'a`b\\c "d" \'</select> ~ +'
    levels = ["<b>low</b>", '"><script>alert(2)</script>']
    table = pl.DataFrame({outcome: [1, 2, 3, 11, 12, 13], group: sorted(levels * 3)})
    user.upload("<i>.csv", table.write_csv())
    user.pick(f"Reference level of {group}", levels[1])
    user.enter(f"Unit of {outcome}", "<u>kg")
    user.press(f"Edit {group}", "Analyse →")
    user.pick("Outcome", outcome)
    user.page.get_by_role("checkbox", name=group).check()
    expect(user.estimate(f"{group}: {levels[0]} vs {levels[1]}")).to_contain_text("10.0")
    expect(user["#finding"]).to_contain_text("<u>kg")
    for screen in ("Worked steps", "Take away", "Table", "Data"):
        user.press(screen)
        expect(user["main"]).to_contain_text(outcome)
        assert user["#page :is(b, i, u, script, img[src=x])"].count() == 0


def test_least_squares_can_be_matched_by_keyboard(user):
    user.press("Learn")
    expect(user["#score"]).to_contain_text(re.compile(r"SSE\s*=\s*6"))
    user.enter("Intercept", "-0.1")
    user.enter("Slope", "0.69")
    expect(user.control("Slide the slope")).to_have_value("0.69")
    user.control("Slide the slope").press("ArrowRight")
    expect(user["#score"]).to_contain_text(re.compile(r"SSE\s*=\s*1\.1\s*You have matched"))

    user.press("Draw repeated samples")
    user.control("Predictor").fill("x = 1:10")
    user.enter("Population line", "y = 2 + 3x")
    expect(user["#figure-lines img"]).to_be_visible()
    expect(user.page.get_by_role("alert")).to_have_count(0)


def test_the_line_follows_the_pointer_though_x_is_years(user):
    user.paste("year\tcases\n2015\t31.2\n2016\t33.0\n2017\t32.1\n2018\t35.6\n2019\t36.4\n")
    user.press("Learn")
    user.pick("Points", "Your own data")
    other, held = user[".ring"].all()
    start, fixed = held.bounding_box(), other.bounding_box()["y"]
    held.hover()
    user.page.mouse.down()
    user.page.mouse.move(start["x"], start["y"] + start["height"] / 2 - 90, steps=4)
    user.page.mouse.up()
    user.wait().wait()
    assert held.bounding_box()["y"] == pytest.approx(start["y"] - 90, abs=4)
    assert other.bounding_box()["y"] == pytest.approx(fixed, abs=4)
    user.control("Slide the slope").press("ArrowRight")
    user.wait()
    assert held.bounding_box()["y"] == pytest.approx(start["y"] - 90, abs=8)

    user.paste("dose\teffect\n1\t3\n2\t5\n3\t4\n")
    user.press("Learn")
    expect(user["#board"]).not_to_contain_text("year")
