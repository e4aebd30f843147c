import io
import re
import shutil
import subprocess
from dataclasses import replace
from html import unescape
from pathlib import Path

import docx
import pytest
from markdown_it import MarkdownIt
from rich.cells import cell_len

from slopewise.document import blocks as b
from slopewise.render import html, pages, terminal
from slopewise.render.characters import printed_width
from slopewise.render.columns import spanned_width
from slopewise.render.formats import files_for

LONG = "Adjusted for age, smoking, race, hypertension and uterine irritability"


def models(count, rows=1):
    return b.Table(
        ["Term", *["Estimate (95% CI)", "p"] * count],
        [["Smoked", *["1.52 (1.10 to 2.09)", "0.011"] * count]] * rows,
        "l" + "rr" * count,
        spanners=[b.Spanner(f"Model {i + 1}", 1 + 2 * i, 2) for i in range(count)],
    )


def narrow(*spanners, count=2):
    names = [f"v{i}" for i in range(count)]
    return b.Table(["", *names], [["x", *["0.25"] * count]], "l" + "r" * count, spanners=spanners)


def lines_of(*tables, **options):
    return terminal.render(b.Document("", tables), **options).splitlines()


def contents(name, *tables):
    return files_for(b.Document("", tables), Path(name))[Path(name)]


def printed(folder, name, *tables):
    """The text of each page of a PDF, made by Typst or by LaTeX."""
    programs = ["pdftotext", *["pdflatex"] * name.endswith(".tex")]
    if not all(map(shutil.which, programs)):
        pytest.skip(f"needs {', '.join(programs)}")
    (path := folder / name).write_bytes(contents(name, *tables))
    if name.endswith(".tex"):
        command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", name]
        assert b"Overfull \\hbox" not in subprocess.check_output(command, cwd=folder)
    command = ["pdftotext", "-raw", path.with_suffix(".pdf"), "-"]
    return subprocess.check_output(command, encoding="utf-8").split("\f")[:-1]


def titles_by_part(table):
    parts = pages.table_parts(table)
    return [[(cell.text, cell.count) for cell in part.spanners if cell.text] for part in parts]


def test_a_terminal_centres_each_title_over_its_own_rule():
    assert lines_of(models(2)) == [
        "                 Model 1                     Model 2",
        "        ──────────────────────────  ──────────────────────────",
        "Term      Estimate (95% CI)      p    Estimate (95% CI)      p",
        "──────────────────────────────────────────────────────────────",
        "Smoked  1.52 (1.10 to 2.09)  0.011  1.52 (1.10 to 2.09)  0.011",
    ]


def test_a_wide_title_widens_its_columns_and_a_long_one_wraps():
    assert lines_of(narrow(b.Spanner("Fully adjusted", 1, 2))) == [
        "    Fully adjusted",
        "    ──────────────",
        "        v0      v1",
        "──────────────────",
        "x     0.25    0.25",
    ]
    *title, rule, _, _, _ = lines_of(narrow(b.Spanner(LONG, 1, 2)))
    assert " ".join(line.strip() for line in title) == LONG
    assert max(map(len, title)) <= len(rule) < 40


def test_a_page_has_room_for_a_titles_longest_word():
    table = narrow(*(b.Spanner("Hyperparathyroidism", i, 1) for i in range(1, 9)), count=8)
    for part in pages.table_parts(table):
        assert sum(part.widths) + pages.COLUMN_GAP * len(part.widths) <= pages.TABLE_WIDTH + 1e-9
        for cell in part.spanners:
            assert spanned_width(cell, part.widths, pages.COLUMN_GAP) >= printed_width(cell.text)


@pytest.mark.parametrize("ascii_only", [False, True])
@pytest.mark.parametrize("title", [LONG, "x" * 70, "体重" * 20, "R² ≥ β̂₀"])
def test_any_title_fits_any_terminal(title, ascii_only):
    spanners = [b.Spanner(title, first, count) for first, count in [(0, 2), (3, 1), (4, 9)]]
    for width in range(20, 101, 3):
        lines = lines_of(narrow(*spanners, count=12), width=width, ascii_only=ascii_only)
        assert max(map(cell_len, lines)) <= width
        assert "".join(lines).count("0.25") == 12


@pytest.mark.parametrize("count", range(1, 8))
def test_a_group_that_fits_is_never_split(count):
    whole = [(f"Model {i + 1}", 2) for i in range(count)]
    assert [title for part in titles_by_part(models(count)) for title in part] == whole
    for width in range(34, 101, 3):
        shown = "\n".join(lines_of(models(count), width=width))
        assert re.findall(r"Model \d", shown) == [title for title, _ in whole]


def test_a_group_that_must_be_split_repeats_its_title():
    table = narrow(b.Spanner("Markers", 1, 20), count=20)
    assert titles_by_part(table) == [[("Markers", 10)], [("Markers", 10)]]
    assert "".join(lines_of(table)).count("Markers") == 2


def test_a_part_with_no_title_has_no_row_for_titles():
    first, second = pages.table_parts(narrow(b.Spanner("Early", 1, 2), count=20))
    assert sum(cell.count for cell in first.spanners) == len(first.align)
    assert not second.spanners


def test_neighbours_with_the_same_title_stay_apart():
    table = narrow(b.Spanner("A", 2, 1), b.Spanner("A", 1, 1))
    assert titles_by_part(table) == [[("A", 1), ("A", 1)]]


def test_spanners_are_cut_to_the_free_columns():
    table = narrow(b.Spanner("A", 1, 2), b.Spanner("B", 2, 9), count=3)
    assert titles_by_part(table) == [[("A", 2), ("B", 1)]]


@pytest.mark.parametrize("name", ["a.html", "a.md", "a.tex"])
def test_spanners_with_nothing_to_show_change_nothing(name):
    idle = narrow(b.Spanner(" ", 1, 2), b.Spanner(LONG, 1, 0), b.Spanner(LONG, 7, 2))
    assert contents(name, idle) == contents(name, narrow())
    assert lines_of(idle) == lines_of(narrow())


def test_html_spans_columns_in_the_tables_head():
    head = re.search(r"<thead><tr>(.*?)</tr>", html.fragment(b.Document("", [models(2)])))[1]
    assert head.startswith("<td></td><th")
    assert re.findall(r'<th colspan="2".*?>(Model \d)<', head) == ["Model 1", "Model 2"]


def test_word_spans_the_grid_in_a_repeated_row_with_short_rules():
    (table,) = docx.Document(io.BytesIO(contents("a.docx", models(2)))).tables
    assert [cell.text for cell in table.rows[0].cells] == ["", *["Model 1"] * 2, *["Model 2"] * 2]
    assert [bool(row._tr.xpath(".//w:tblHeader")) for row in table.rows] == [True, True, False]
    assert table.rows[0]._tr.xpath(".//w:p[.//w:pBdr]//w:t/text()") == ["Model 1", "Model 2"]
    assert table.cell(0, 1).width == table.cell(1, 1).width + table.cell(1, 2).width


def test_latex_has_a_multicolumn_and_a_trimmed_rule_for_each():
    source = contents("a.tex", models(2)).decode()
    assert re.findall(r"\\multicolumn\{2\}.*?\{(Model \d)\}", source) == ["Model 1", "Model 2"]
    assert r"\cmidrule(lr){2-3}\cmidrule(lr){4-5}" in source


def test_markdown_folds_titles_into_headers():
    def headers(table):
        line = contents("a.md", table).decode().splitlines()[0]
        return [cell.strip() for cell in line.split("|")[1:-1]]

    assert headers(models(1)) == ["Term", "Model 1: Estimate (95% CI)", "Model 1: p"]
    assert headers(replace(models(1), header=[])) == ["", "Model 1", "Model 1"]
    assert headers(narrow(b.Spanner("a:smile", 2, 1)))[2] == r"a\:smile: v1"


@pytest.mark.parametrize("name", ["a.pdf", "a.tex"])
def test_titles_repeat_on_every_page(name, tmp_path):
    first, second = printed(tmp_path, name, models(2, rows=60))
    assert all("Model 1 Model 2" in page for page in (first, second))


@pytest.fixture
def titles(awkward_texts):
    return [*awkward_texts, LONG, r"a\\b"]


@pytest.fixture
def titled(titles):
    """Each title over the first column or the others, with headers or without."""
    tables = [narrow(b.Spanner(title, i % 2, 2)) for i, title in enumerate(titles)]
    tables += [replace(narrow(b.Spanner("a\x1b[31m\x00\n\u202eb\ud800", 1, 2)), header=[])]
    return tables


def assert_shown(titles, shown):
    shown = re.sub(r"\s", "", shown)
    assert [title for title in titles if title.replace(" ", "") not in shown] == []
    assert r"a\x1b[31m\x00\u202eb\ud800" in shown


def test_titles_stay_text_in_a_terminal_and_in_word(titles, titled):
    assert_shown(titles, "".join(lines_of(*titled)))
    word = docx.Document(io.BytesIO(contents("a.docx", *titled)))
    assert_shown(titles, "".join(word.element.xpath("//w:t/text()")))


def test_titles_stay_text_in_html_and_markdown(titles, titled):
    markdown = MarkdownIt().enable("table").render(contents("a.md", *titled).decode())
    for source in (markdown, html.fragment(b.Document("", titled), styled=False)):
        assert_shown(titles, unescape(re.sub("<[^>]*>", "", source)))


@pytest.mark.parametrize("name", ["a.pdf", "a.tex"])
def test_titles_stay_text_in_print(titles, titled, name, tmp_path):
    assert_shown(titles, "".join(printed(tmp_path, name, *titled)))
