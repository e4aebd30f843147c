"""Nothing is lost, and nothing old passes for new. In Chromium."""

import re

import numpy as np
import polars as pl
from playwright.sync_api import expect

from slopewise.examples import EXAMPLES

BIRTHS = pl.read_csv(EXAMPLES["birthwt"].path)


def test_reload_back_forward_and_a_dropped_connection_keep_the_work(new_user):
    sockets = []

    def watching(page):
        page.route_web_socket("**/socket*", lambda one: sockets.append(one.connect_to_server()))

    user = new_user(before=watching)
    user.upload("a.csv", "x,y\n1,1\n2,1\n3,2\n4,2\n5,4\n")
    user.enter("Unit of y", "kg")
    user.press("Analyse")
    user.page.reload()
    expect(user["#finding"]).to_contain_text("0.70 kg higher")
    user.page.go_back()
    expect(user.control("Unit of y")).to_have_value("kg")
    user.page.go_back()
    assert user.page.url == "about:blank"
    user.page.go_forward()
    expect(user.control("Unit of y")).to_have_value("kg")
    user.page.go_forward()
    expect(user["#finding"]).to_contain_text("0.70 kg higher")

    sockets[-1].close(code=4000)
    user.enter("Formula", "y ~ log(x)")
    expect(user["#finding"]).to_contain_text("log(x)")
    expect(user["#lost"]).to_be_hidden()
    user.press("Undo", "Undo")
    expect(user["#finding"]).to_contain_text("0.70 higher")
    user.page.keyboard.press("ControlOrMeta+Shift+z")
    expect(user["#finding"]).to_contain_text("0.70 kg higher")


def test_saved_work_reopens_in_another_tab_and_closing_deletes_it(new_user, app):
    first = new_user()
    first.upload("private.csv", BIRTHS.write_csv())
    first.enter("Keep rows where", "age > 20")
    first.press("Analyse")
    first.enter("Formula", "bwt ~ lwt")
    finding = first["#finding"].inner_text()
    first.pick("Add an analysis", "Comparison of models")
    saved = first.download("work")

    second = new_user()
    expect(second["main"]).to_contain_text("From your data to a finished report")
    second.upload(saved.name, saved.read_bytes())
    expect(second.control("Formula 1")).to_have_value("bwt ~ lwt")
    second.press("1. Linear regression")
    assert second["#finding"].inner_text() == finding

    assert app.files().count("private.csv") == 2
    for user in (first, second):
        user.press("Take away", "Close this work")
    assert not [name for name in app.files() if "private" in name]


def test_long_work_can_be_cancelled_while_other_tabs_carry_on(new_user):
    user, other = new_user(), new_user()
    user.press("Analyse")
    user.pick("Analysis", "Simulation")
    user.enter("Model", "y = 2 + 3x")
    user.enter("SD of the errors", "1")
    user.unfold("Sampling")
    user.enter("Rows in a sample", "2000")
    user.control("Samples").fill("100000")
    user.page.keyboard.press("Enter")
    other.example("milk")
    expect(other["#about"]).to_contain_text("milk")
    user["#cancel"].click()
    expect(user["#results"]).to_contain_text("Cancelled")
    user.enter("Samples", "2")
    expect(user["#finding"]).to_be_visible()


def test_a_wrong_filter_stays_in_view_and_nobody_is_fitted(user):
    user.example("birthwt")
    user.control("Keep rows where").fill("agee > 20")
    user.press("Analyse")
    expect(user["#results .refusal"]).to_contain_text("Did you mean 'age'?")
    expect(user["#results .refusal"]).to_be_in_viewport()
    expect(user["#finding"]).to_have_count(0)

    reference = user.control("Reference level of race").locator(":checked")
    user.enter("Keep rows where", 'race != "black"')
    expect(reference).to_have_text("other")
    expect(user.estimate("race: white vs other")).to_be_visible()
    user.press("Use every row")
    expect(reference).to_have_text("black")
    user.pick("Reference level of race", "white")
    user.enter("Keep rows where", 'race != "white"')
    expect(reference).to_have_text("black")
    expect(user.estimate("race: other vs black")).to_be_visible()


def test_typed_numbers_are_used_as_they_stand_and_a_slip_keeps_the_model(user):
    user.press("Type numbers")
    user["#typed-x"].fill("1, 2, 3\n4, 5")
    user["#typed-y"].fill("1 1 2 2 4")
    user.press("Use these numbers")
    user.enter("Unit of y", "kg")
    user.press("Analyse")
    user.enter("Formula", "y ~ 0 + x")
    user.unfold("Model")
    user.pick("Confidence level", "99%")
    user.enter("x", "4")

    user.press("Data")
    user["#typed-y"].fill("1 1 2 2 four")
    user.press("Analyse")
    expect(user["#numbers-refusal"]).to_contain_text(re.compile("box for y.*'four'"))
    user["#typed-y"].fill("1 1 2 2 5")
    user.press("Analyse")
    expect(user.estimate("x")).to_contain_text("0.764")  # 42 / 55
    expect(user["#results"]).to_contain_text("99% CI")

    user.press("Data")
    user["#typed-y"].fill("17 12 11 8 3")
    user.press("Analyse")
    expect(user.control("Formula")).to_have_value("y ~ x")
    expect(user["#finding"]).not_to_contain_text("kg")
    expect(user["#at-x"]).to_have_value("")
    user.press("Undo", "Data")
    expect(user["#typed-y"]).to_have_value("1, 1, 2, 2, 5")

    user.press("Type sums")
    sums = {"n": "10", "x": "737.5", "y": "502", "xx": "57,250.93", "yy": "27936", "xy": "38,278"}
    for name, text in sums.items():
        user[f"#sum-{name}"].fill(text)
    user.press("Analyse")
    expect(user["#sums-refusal"]).to_contain_text(re.compile("Σxy.*'38,278'"))
    user["#sum-xy"].fill("38,278.9")
    user.press("Analyse")
    expect(user.estimate("x")).to_contain_text("0.439")


def test_a_corrected_copy_keeps_the_settings_and_other_data_does_not(user):
    user.upload("births.csv", BIRTHS.select("lwt", "bwt").write_csv())
    user.enter("Label of bwt", "baby's weight")
    mended = BIRTHS.select("lwt", pl.col("bwt").replace(709, 1709))
    user.upload("births 2.csv", mended.write_csv())
    expect(user.control("Label of bwt")).to_have_value("baby's weight")
    user.upload("other.csv", "lwt,bwt\n101,5\n170,7\n152,9\n133,4\n")
    expect(user.control("Label of bwt")).to_have_value("")
    user.press("Use the earlier settings", "Analyse")
    expect(user["#finding"]).to_contain_text(re.compile("n = 4.*baby's weight", re.S))


def test_a_remedy_is_adopted_once_and_its_row_is_named_everywhere(user):
    x = np.arange(40.0)
    y = x + np.random.default_rng(1).normal(size=40) - 90 * (x == 11) - 12 * (x == 30)
    user.upload("a.csv", pl.DataFrame({"x": x, "y": y}).write_csv())
    user.press("Analyse")
    user.button("Adopt this remedy").dblclick(delay=150)
    left_out = user.wait()["#rows-in-use"].inner_text()
    assert re.match(r"Rows? 12\b", left_out)
    user["#undo"].click()
    expect(user["#rows-in-use"]).to_have_count(0)
    user.press("Redo")
    user.pick("Analysis", "Correlation")
    assert user["#rows-in-use"].inner_text() == left_out
    user["#without-reading-exclude"].click()
    expect(user["#finding"]).to_contain_text("n = 40")


def test_a_wrong_question_costs_only_its_own_answer(user):
    user.example("birthwt")
    user.press("Analyse")
    user.unfold("Questions")
    user.pick("ANOVA table", "Type 2")
    user.pick("Adjusted means", "smoke")
    user.enter("Effect per step", "age=10")
    user.enter("Hypothesis", "lwtt = 0")
    user.tick("age")
    expect(user[".flag"]).to_have_count(2)
    expect(user["#option-test-refusal"]).to_contain_text("lwtt")
    expect(user["#option-per-refusal"]).to_contain_text("age")
    answers = re.compile("adjusted mean", re.I), re.compile("type (2|II)", re.I)
    for answer in answers:
        expect(user["#result-"]).to_contain_text(answer)
    user.press("Take away")
    report = user.download(".html").read_text("utf-8")
    assert all(answer.search(report) for answer in answers)


def test_passing_through_outcomes_and_sheets_loses_nothing(user, tmp_path):
    from xlsxwriter import Workbook

    with Workbook(tmp_path / "book.xlsx") as book:
        BIRTHS.select("bwt", "age", "lwt").write_excel(book, "births")
        pl.DataFrame({"p": [1, 2, 3], "q": [2, 4, 7]}).write_excel(book, "other")
    user.upload("book.xlsx", (tmp_path / "book.xlsx").read_bytes())
    user.pick("Sheet", "births")
    user.enter("Label of bwt", "baby")
    user.control("Name").fill("kg")
    user.enter("equals", "lwt * 0.45")
    user.press("Analyse")
    user.enter("Formula", "log(bwt) ~ age + kg")
    for key in ["ArrowDown"] * 3 + ["ArrowUp"] * 3:
        user.control("Outcome").press(key)
    user.wait()
    expect(user.control("Formula")).to_have_value("log(bwt) ~ age + kg")

    user.press("Data")
    user.unfold("Sheet, missing values")
    user.pick("Sheet", "other")
    expect(user["#columns"]).not_to_contain_text("kg")
    user.pick("Sheet", "births")
    user.press("Analyse")
    expect(user["#finding"]).to_contain_text(re.compile(r"age \+ kg.*baby", re.S))


def test_typing_is_not_disturbed_by_the_last_change(user):
    user.example("estriol")
    user.control("Label of estriol").fill("hormone")
    user.page.keyboard.press("Tab")
    user.page.keyboard.type("micrograms a day", delay=10)
    expect(user.control("Label of estriol")).to_have_attribute("value", "hormone")
    expect(user.control("Unit of estriol")).to_have_value("micrograms a day")
    expect(user.control("Unit of estriol")).to_be_focused()


def test_a_large_upload_is_refused_and_the_data_is_kept(user, app):
    user.example("milk")
    user.upload("large.csv", "a,b\n" + "1,2\n" * 300_000)
    expect(user["#upload-refusal"]).to_contain_text("limit of 1 MB")
    expect(user["#about"]).to_contain_text("milk")
    assert "large.csv" not in app.files()
