import io
import re
import shutil
import subprocess
import zipfile
from html.parser import HTMLParser
from pathlib import Path

import docx
import pytest
from markdown_it import MarkdownIt

from slopewise.document import blocks as b
from slopewise.document import plots as p
from slopewise.document.numbers import percent
from slopewise.document.rewording import reworded_text
from slopewise.errors import SlopewiseError
from slopewise.mentions import Mention, as_keyword
from slopewise.render import html
from slopewise.render.figures import by_page
from slopewise.render.formats import SUFFIXES, check_format, files_for
from slopewise.render.tex import as_tex

PLACES = 13  # in which the awkward document has each text


def needs(*programs):
    missing = [program for program in programs if not shutil.which(program)]
    return pytest.mark.skipif(bool(missing), reason=f"needs {', '.join(missing)}")


def contents(document, name):
    return files_for(document, Path(name))[Path(name)]


def written(document, path):
    for file, data in files_for(document, path).items():
        file.write_bytes(data)
    return path


def printed(pdf):
    return subprocess.check_output(["pdftotext", "-raw", pdf, "-"], encoding="utf-8")


def compiled(document, path):
    command = [
        "pdflatex",
        "-halt-on-error",
        "-interaction=nonstopmode",
        written(document, path).name,
    ]
    log = subprocess.check_output(command, cwd=path.parent, encoding="latin-1")
    return log, printed(path.with_suffix(".pdf"))


def assert_all_kept(texts, shown):
    shown = re.sub(r"\s", "", shown)
    assert [text for text in texts if shown.count(text.replace(" ", "")) < PLACES] == []


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.text, self.tags, self.links = "", [], []
        self.feed(source)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.links += [value for name, value in attrs if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def test_an_unknown_format_is_refused():
    with pytest.raises(SlopewiseError, match=r"'a\.doc'.*\.docx") as refusal:
        check_format(Path("a.doc"))
    assert refusal.value.option == "report"


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_empty_blocks_make_a_file(empty, suffix):
    assert contents(empty, "a" + suffix)


def test_html_is_self_contained(illustrated):
    page = Page(contents(illustrated, "a.html").decode())
    assert [link[:26] for link in page.links] == ["data:image/svg+xml;base64,"] * 3
    assert not re.search(r"url\(|@import", page.text)
    assert "script" not in page.tags
    assert {"mfrac", "msqrt", "mtable", "tfoot"} <= set(page.tags)
    assert "Table 2. Correlations" in page.text
    assert "Figure 2. The pair." in page.text


def test_a_fragment_styles_only_itself(report):
    selectors = re.findall(r"([^{},]+)[,{]", re.sub(r"\{[^}]*\}", "{}", html.stylesheet()))
    assert selectors
    assert all(selector.strip().startswith(".slopewise") for selector in selectors)
    assert html.stylesheet() in html.fragment(report)
    assert "style" not in Page(html.fragment(report, styled=False)).tags


def test_users_text_stays_text_in_html(awkward, awkward_texts):
    page = Page(contents(awkward, "a.html").decode())
    assert_all_kept(awkward_texts, page.text)
    assert "b" not in page.tags


def test_users_text_stays_text_in_markdown(awkward, awkward_texts):
    parser = MarkdownIt().enable(["table", "strikethrough"])
    page = Page(parser.render(contents(awkward, "a.md").decode()))
    assert_all_kept(awkward_texts, page.text)
    assert not {"b", "em", "a", "img", "ol", "s"} & set(page.tags)


def test_markdown_links_to_its_pictures(illustrated):
    (main, source), *pictures = files_for(illustrated, Path("out/study.md")).items()
    links = Page(MarkdownIt().render(source.decode())).links
    assert [main.parent / link for link in links] == [path for path, _ in pictures]
    assert links == ["study-figure-1.png", "study-figure-2.png"]


def test_word_has_real_tables_equations_and_pictures_and_no_author(illustrated):
    data = contents(illustrated, "a.docx")
    word = docx.Document(io.BytesIO(data))
    assert [cell.text for cell in word.tables[0].rows[1].cells][:2] == ["(Intercept)", "2,928"]
    assert len(word.inline_shapes) == 2
    assert all(word.element.xpath(f"//m:oMathPara//m:{tag}") for tag in ("f", "rad", "acc", "m"))
    assert set(word.element.xpath("//w:pStyle/@w:val")) <= {s.style_id for s in word.styles}
    assert b"python-docx" not in zipfile.ZipFile(io.BytesIO(data)).read("docProps/core.xml")


def test_users_text_stays_text_in_word(awkward, awkward_texts):
    word = docx.Document(io.BytesIO(contents(awkward, "a.docx")))
    assert_all_kept(awkward_texts, "".join(word.element.xpath("//w:t/text() | //m:t/text()")))


@needs("pdftotext")
def test_pdf_holds_the_report_and_users_text(illustrated, awkward, awkward_texts, tmp_path):
    both = b.Document("Both", [*illustrated.blocks, *awkward.blocks])
    text = printed(written(both, tmp_path / "a.pdf"))
    assert all(part in text for part in ("0.439254", "Figure 2. The pair.", "62,959.5", "Łódź"))
    assert_all_kept(awkward_texts, text)


@needs("pdflatex", "pdftotext")
def test_latex_compiles_and_fits_the_page(illustrated, tmp_path):
    long = b.Table(["Row", "y"], [[str(i), "1.5"] for i in range(80)], "lr", caption="Rows")
    document = b.Document("Größe", [*illustrated.blocks, long])
    log, text = compiled(document, tmp_path / "my study.v2.tex")
    assert "Overfull" not in log
    assert all(part in text for part in ("Größe", "0.439254", "The pair.", "79 1.5"))


@needs("pdflatex", "pdftotext")
def test_latex_prints_users_text_and_any_character(awkward, awkward_texts, tmp_path):
    characters = " ".join(map(chr, [*range(0x500), *range(0x1E00, 0x2300)]))
    document = b.Document("", [*awkward.blocks, b.Paragraph(characters)])
    assert_all_kept(awkward_texts, compiled(document, tmp_path / "a.tex")[1])


def test_latex_spells_accents_greek_and_scripts():
    assert as_tex("é R² β̂") == r"\'{e} R\textsuperscript{2} \ensuremath{{\hat{\beta}}}"


def test_latex_prints_a_controls_name():
    document = b.Document("", [b.Paragraph(b.Control("Rows & columns", "where"))])
    assert rb"Rows \& columns" in contents(document, "a.tex")


def test_a_figure_taller_than_a_page_comes_in_parts_under_one_caption():
    panels = [p.Panel([p.Points([0, 1], [0, k])]) for k in range(7)]
    tall = b.Document("Tall", [b.Figure(p.Plot(panels), "Seven panels.")])
    word = docx.Document(io.BytesIO(contents(tall, "a.docx")))
    assert [shape.height.cm < 22 for shape in word.inline_shapes] == [True, True]
    assert sum("Seven panels." in paragraph.text for paragraph in word.paragraphs) == 1
    assert [panel for part in by_page(p.Plot(panels)) for panel in part.panels] == panels


@pytest.mark.parametrize(
    ("share", "shown"),
    [
        (2 / 1221, "0.2%"),
        (0.9997, "99.97%"),
        (0.004, "0.4%"),
        (0.51, "51%"),
        (0, "0%"),
        (1, "100%"),
    ],
)
def test_a_few_are_not_rounded_to_none_nor_most_to_all(share, shown):
    assert percent(share) == shown


def test_an_option_named_in_strong_words_is_reworded_too():
    text = reworded_text(b.Strong(f"Try {Mention('impute', 20)}."), as_keyword)
    assert b.plain_text(text) == "Try impute=20."


@needs("pdftotext")
def test_table_one_of_three_groups_stays_whole(tmp_path):
    header = ["Characteristic", *(f"Group {k} (n = 536)" for k in range(4))]
    row = ["Mother's BMI (kg/m²), median (IQR)", *["21.5 (20.1 to 23.6)"] * 4]
    document = b.Document("", [b.Table(header, [row], "lrrrr", "The sample")])
    assert html.page(document).count("<table>") == 1
    assert printed(written(document, tmp_path / "a.pdf")).count("Characteristic") == 1
    assert len(docx.Document(io.BytesIO(contents(document, "a.docx"))).tables) == 1
