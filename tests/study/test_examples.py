"""The studies that ship, read as a referee and a copy editor would. R's answers: examples.R."""

import io
import re
import zipfile
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

import pytest

import slopewise as sw
from slopewise.document.blocks import Document, Figure, Heading, Paragraph, Table, plain_text
from slopewise.examples import FOLDER
from slopewise.render import pages, word

NAMES = ("trial", "cohort")


def shipped():
    return {path.name: path.stat().st_mtime_ns for path in FOLDER.iterdir() if path.is_file()}


@pytest.fixture(scope="module")
def results():
    before = shipped()
    found = {name: sw.run(f"example:{name}") for name in NAMES}
    assert shipped() == before
    return found


@pytest.fixture(scope="module")
def papers(results):
    """Each one's blocks, up to its supplement."""
    blocks = {name: found.report_document().blocks for name, found in results.items()}
    return {
        name: list(takewhile(lambda block: getattr(block, "key", "") != "supplement", some))
        for name, some in blocks.items()
    }


def prose(paper):
    return "\n".join(plain_text(block.text) for block in paper if isinstance(block, Paragraph))


def tables(paper):
    return [block for block in paper if isinstance(block, Table)]


@pytest.mark.parametrize(
    ("name", "outcome", "in_r"),
    [
        ("trial", "log(bilirubin1)", (-0.14356536438, 0.07369361887)),
        ("trial", "albumin1", (-0.02468323081, 0.05861798063)),
        ("cohort", "gain", (3.3335175336, 0.4692073584)),
    ],
)
def test_the_main_estimates_are_rs(results, name, outcome, in_r):
    lines = results[name].analyses[0].estimates.filter(outcome=outcome)
    whole = lines.filter(lines["subgroup"].is_null())
    assert whole.select("estimate", "std_error").row(-1) == pytest.approx(in_r, rel=1e-8)


@pytest.mark.parametrize("name", NAMES)
def test_the_data_is_as_recorded_and_has_its_credit(results, papers, name):
    assert results[name].notes == ()
    assert results[name].study == sw.Study.from_toml((FOLDER / f"{name}.toml").read_text("utf-8"))
    assert {"trial": "Murtaugh", "cohort": "Hernán"}[name] in papers[name][1].text


@pytest.mark.parametrize("name", NAMES)
def test_every_table_and_figure_is_cited_in_order_and_has_its_own_caption(papers, name):
    for kind in (Table, Figure):
        captions = [block.caption for block in papers[name] if isinstance(block, kind)]
        cited = re.findall(rf"{kind.__name__}s? (\d)(?: and (\d))?", prose(papers[name]))
        order = dict.fromkeys(int(n) for both in cited for n in both if n)
        assert list(order) == list(range(1, len(set(captions)) + 1))
        assert len(set(captions)) == len(captions) > 0


@pytest.mark.parametrize("name", NAMES)
def test_the_paper_has_no_working_notes(papers, name):
    text = prose(papers[name])
    assert not re.search(r"\brows?\b|\bproblem|Finding|Analysis \d|--|\) \(|\w[01]\)? was", text)
    assert text.count("Characteristics of the sample are given in Table 1") == 1
    assert text.count("Of 1,629 observations") + text.count("312 participants were") == 1


def test_the_trial_accounts_for_everyone_and_quotes_its_sensitivity_analysis(results, papers):
    text = prose(papers["trial"])
    assert text.count("128 of the 154 assigned to placebo and 114 of the 158") == 1
    assert "one observation was an outlier (studentised residual 7.5)" in text
    assert ". Values of one-year albumin were missing in 70 of 312 observations (22%)." in text
    assert "baseline bilirubin was 0.5 SD higher" in text
    without = sw.lm(
        "albumin1 ~ arm + albumin0 + age + sex + stage", FOLDER / "trial.csv", exclude=[153]
    )
    assert f"difference was −{without.params['armplacebo']:.2f} g/dL (95% CI −0.15 to 0.06" in text


def test_a_curve_that_was_asked_for_is_not_given_again_as_a_sensitivity_analysis(papers):
    text = prose(papers["cohort"])
    assert "suggested a non-linear association with age and had heavy tails" in text
    assert "ensitivity analys" not in text
    assert "63 had missing values of weight gain, leaving 1,566" in text


def test_tables_have_one_style_throughout(papers):
    first = tables(papers["cohort"])[0]
    assert first.header[1:3] == ["No (n = 1,163)", "Yes (n = 403)"]
    assert ["  Female", "621 (53.4%)", "183 (45.4%)", "804 (51.3%)"] in first.rows
    assert plain_text(first.footnote) == "SD, standard deviation."
    medians = next(row for row in tables(papers["trial"])[0].rows if "median" in row[0])
    assert medians[2:] == ["1.40 (0.80 to 3.20)", "1.35 (0.80 to 3.40)"]
    for table in tables(papers["trial"] + papers["cohort"]):
        assert all(row[0].strip()[0].isupper() or "  p " in row[0] for row in table.rows)


@pytest.mark.parametrize(
    ("levels", "label"), [(["wild", "p53"], {"g": "genotype"}), (["wild", "mutant"], {})]
)
def test_levels_that_may_be_names_keep_their_case(levels, label):
    body = sw.describe({"g": levels * 5}, label=label).sections().body
    assert {row[0].strip() for row in body[0].rows[1:]} == set(levels)


def test_word_keeps_rows_and_p_values_whole_and_a_note_with_its_table(papers):
    crowded = tables(papers["cohort"])[-1]
    blocks = [Paragraph("It rose (p = 0.01)."), Heading("Tables", new_page=True), crowded]
    xml = zipfile.ZipFile(io.BytesIO(word.file(Document("", blocks)))).read("word/document.xml")
    before, _, last_row = xml.decode().rpartition("<w:tr>")
    assert "p\u00a0=\u00a00.01" in before
    assert "pageBreakBefore" in before
    assert "TableTextSmall" in last_row
    assert "keepNext" in last_row
    assert not pages.is_crowded(tables(papers["cohort"])[1])


def test_a_copy_runs_and_replaces_nothing(command, results, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert command("example", "cohort", "my study").exit_code == 0
    copy = sw.run("my study/cohort.toml", checks=False)
    assert copy.analyses[0].estimates.equals(results["cohort"].analyses[0].estimates)
    Path("trial.csv").write_text("mine")
    with pytest.raises(sw.SlopewiseError, match=r"trial\.csv is there already"):
        command("example", "trial")
    assert Path("trial.csv").read_text() == "mine"
    assert not Path("trial.toml").exists()
    with pytest.raises(sw.SlopewiseError, match="slopewise example trial"):
        sw.describe("example:trial")


def test_the_design_opens_methods_and_survives_saving():
    study = sw.Study({"file": "example:milk"}, analyses=({"command": "describe"},))
    study = replace(study, design='Four\n"cows".\n\nOne farm.')
    assert sw.Study.from_toml(study.to_toml()) == study
    blocks = sw.run(study).report_document().blocks
    assert blocks[1:3] == [Paragraph('Four "cows".'), Paragraph("One farm.")]
    with pytest.raises(sw.SlopewiseError, match="design goes in quotes"):
        sw.Study.from_toml("version = 1\ndesign = 3")
