"""Several analyses in one report."""

import re

import pytest

import slopewise as sw
from slopewise.document.blocks import Heading, Paragraph, plain_text
from slopewise.examples import FOLDER
from slopewise.prose.methods import SOFTWARE
from slopewise.render import markdown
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
    for kind in ("Table", "Figure"):
        numbers = re.findall(rf"\*\*{kind} (\d+)\.", text)
        assert numbers == [str(n + 1) for n in range(len(numbers))]
    paper, _, supplement = text.partition("## Supplement")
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
