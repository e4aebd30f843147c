"""Several analyses in one report."""

import io
import re
import zipfile

import pytest

import slopewise as sw
from slopewise.document.blocks import Document, Heading, Paragraph, Table, plain_text
from slopewise.examples import FOLDER
from slopewise.prose.methods import SOFTWARE
from slopewise.render import markdown, word
from slopewise.study.methods import methods_paragraphs

STUDY = sw.Study(
    {"file": "birthwt.csv", "where": "age >= 18"},
    analyses=(
        {"command": "describe", "by": "smoke"},
        {"command": "fit", "formula": "bwt ~ smoke + lwt"},
        {"command": "fit", "formula": "bwt ~ smoke + lwt", "se": "HC3", "title": "Robust"},
        {"command": "corr", "columns": ["age", "bwt"]},
    ),
)


@pytest.fixture(scope="module")
def document():
    return sw.run(STUDY, folder=FOLDER).report_document()


def test_there_is_one_methods_section_and_it_says_nothing_twice(document):
    blocks = list(document.blocks)
    headings = [block.text for block in blocks if isinstance(block, Heading)]
    assert headings.count("Methods") == headings.count("Results") == 1
    methods = blocks[1 : blocks.index(Heading("Results", key="results"))]
    texts = [plain_text(block.text) for block in methods]
    sentences = re.split(r"(?<=\.) ", " ".join(texts))
    assert len(set(sentences)) == len(sentences)
    assert [text[:13] for text in texts if "restricted" in text] == ["All analyses."]
    assert [text[:11] for text in texts if "HC3" in text] == ["Analysis 3."]


def test_results_point_to_tables_and_figures_numbered_through_it(document):
    text = markdown.source(document, {})
    paper, _, supplement = text.partition("## Supplement")
    for kind in ("Table", "Figure"):
        for part, series in ((paper, ""), (supplement, "S")):
            numbers = re.findall(rf"\*\*{kind} (\w+)\.", part)
            assert numbers == [f"{series}{n + 1}" for n in range(len(numbers))] != []
    robust = paper.partition("### Analysis 3. Robust")[2].partition("### Analysis 4")[0]
    assert "Details are in Tables 2, 5 and 6, and Figure 2." in robust
    assert "### Analysis 1. Description of the sample" in paper
    assert paper.count("Characteristics of the sample\n") == 1
    for working in ("Finding:", "Checks of the residuals", "How each column was read"):
        assert working in supplement
        assert working not in paper


def test_files_are_named_as_the_study_names_them(document):
    text = markdown.source(document, {})
    assert 'read.csv("birthwt.csv"' in text
    assert "slopewise corr birthwt.csv" in text
    assert FOLDER.as_posix() not in text


def test_a_sentence_is_claimed_only_for_the_analyses_that_have_it():
    methods = {1: ["A,", "then B.", f"C. {SOFTWARE}"], 2: ["D.", "then B."], 3: ["E.", "C."]}
    *paragraphs, last = methods_paragraphs(methods, 3)
    assert [plain_text(one.text) for one in paragraphs] == [
        "Analysis 1. A, then B.",
        "Analysis 2. D. then B.",
        "Analysis 3. E.",
        "Analyses 1 and 3. C.",
    ]
    named = methods_paragraphs(methods, 3, ["Diet", "Age", "Sex"])
    assert "Diet; Sex. C." in [plain_text(one.text) for one in named]
    assert last == Paragraph(SOFTWARE)


def test_word_counts_a_supplements_tables_apart():
    table = Table(["a"], [["1"]], "l", "Counts")
    file = word.file(Document("", [table, Heading("Supplement", key="supplement"), table]))
    xml = zipfile.ZipFile(io.BytesIO(file)).read("word/document.xml").decode()
    assert re.findall(r"SEQ (\w+)", xml) == ["Table", "TableS"]
    assert "Table S1. Counts" in re.sub("<.*?>", "", xml)


def test_a_trial_has_one_table_of_everyone_and_no_two_captions_alike():
    arms = {"command": "effect", "exposure": "arm", "randomised": True}
    albumin = arms | {"outcome": "albumin1", "baseline": "albumin0"}
    analyses = (
        {"command": "describe", "title": "Patients", "columns": ["age", "sex"], "by": "arm"},
        albumin | {"title": "Albumin", "adjust": "age"},
        arms | {"title": "Bilirubin", "outcome": "bilirubin1", "baseline": "bilirubin0"},
        albumin | {"title": "Under 60", "where": "age < 60"},
    )
    study = sw.Study({"file": "trial.csv"}, analyses=analyses)
    document = sw.run(study, folder=FOLDER, checks=False).report_document()
    paper = markdown.source(document, {}).partition("## Supplement")[0]
    assert re.findall(r"\*\*Table \d\.\*\* (.*)", paper) == [
        "Characteristics, by arm",
        "Albumin. Outcomes by arm",
        "Bilirubin. Outcomes by arm",
        "Baseline characteristics of those randomised and not excluded, by arm",
        "Under 60. Outcomes by arm",
    ]
    first = next(block for block in document.blocks if isinstance(block, Table))
    names = [row[0].partition(",")[0] for row in first.rows if row[0][0] != " "]
    assert names == ["age", "sex", "albumin0", "bilirubin0"]
    assert "All analyses but “Patients”." in paper
