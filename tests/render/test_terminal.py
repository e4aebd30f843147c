import io
import os
import re
import subprocess
import sys

import pytest
from rich.cells import cell_len

from slopewise.document import blocks as b
from slopewise.render.terminal import render, show


def lines_of(*blocks, **options):
    return render(b.Document("", blocks), **options).splitlines()


@pytest.mark.parametrize("ascii_only", [False, True])
@pytest.mark.parametrize("width", [40, 61, 80, 100])
def test_all_but_code_fits_and_no_number_is_cut(report, awkward, width, ascii_only):
    blocks = [x for x in [*report.blocks, *awkward.blocks] if not isinstance(x, b.Code)]
    lines = lines_of(*blocks, width=width, ascii_only=ascii_only)
    assert [line for line in lines if cell_len(line) > width] == []
    numbers = re.compile(r"\d[\d,]*\.\d+")
    whole = "\n".join(lines_of(*blocks, width=1000))
    assert sorted(numbers.findall("\n".join(lines))) == sorted(numbers.findall(whole))


def test_layout_is_compact_and_numbers_line_up():
    rows = [["a", "1,234.5", "1 to 20"], ["b", "−0.125", "−10 to 3"]]
    table = b.Table(["Term", "b", "CI"], rows, "lrr", totals=["All", "7"])
    assert lines_of(b.Paragraph("Hi."), b.Heading("Fit"), table, b.Bullets(["x"]), width=30) == [
        "Hi.",
        "",
        "Fit ──────────────────────────",
        "Term          b         CI",
        "──────────────────────────",
        "a     1,234.5      1 to 20",
        "b        −0.125  −10 to  3",
        "──────────────────────────",
        "All       7",
        "",
        "• x",
    ]


def test_a_wide_table_stacks_with_its_first_column_repeated():
    names = [f"v{i}" for i in range(20)]
    lines = lines_of(b.Table(["", *names], [["first", *["−0.25"] * 20]], "l" + "r" * 20))
    assert [line.split() for line in lines if "v" in line] == [names[:10], names[10:]]
    assert sum(line.startswith("first") for line in lines) == 2


def test_code_is_never_wrapped():
    assert lines_of(b.Code("word " * 40 + "end\n  next")) == ["word " * 40 + "end", "  next"]


def test_colour_changes_nothing_else(report):
    coloured = render(report, colour=True)
    assert "\x1b[32mnone found\x1b[0m" in coloured
    bare = re.sub(r"\x1b\[[\d;]+m", "", coloured)
    assert bare == render(report)


def test_users_text_stays_text(awkward, awkward_texts):
    shown = render(awkward)
    assert all(shown.count(text) == 13 for text in awkward_texts)
    assert r"a\x1b[31m\x00\u202eb\ud800" in shown
    assert shown.replace("\n", "").isprintable()


@pytest.mark.parametrize(
    ("encoding", "expected"),
    [
        ("utf-8", "R² − β̂₀ Zürich 体"),
        ("cp1252", r"R² - b0 Zürich \u4f53"),
        ("ascii", r"R^2 - b0 Zurich \u4f53"),
    ],
)
def test_a_stream_gets_what_it_can_encode(encoding, expected, report, awkward, empty):
    stream = io.TextIOWrapper(io.BytesIO(), encoding)
    for document in (b.Document("R² − β̂₀ Zürich 体", []), report, awkward, empty):
        show(document, stream)
    stream.seek(0)
    assert stream.readline() == expected + "\n"


@pytest.mark.parametrize(("size", "no_colour", "width"), [(50, "", 50), (200, "1", 100)])
def test_a_terminal_sets_the_width_and_colour(monkeypatch, size, no_colour, width):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

        def fileno(self):
            return 1

    for name, value in {"NO_COLOR": no_colour, "TERM": "xterm", "WT_SESSION": "1"}.items():
        monkeypatch.setenv(name, value)
    with monkeypatch.context() as patch:
        patch.setattr(os, "get_terminal_size", lambda _: os.terminal_size((size, 24)))
        show(document := b.Document("", [b.Heading("Fit")]), stream := Terminal())
    assert stream.getvalue() == render(document, width=width, colour=not no_colour)


def test_text_needs_no_heavy_library():
    code = "import sys, slopewise.render.terminal, slopewise.render.html, slopewise.render.formats"
    code += "; print({'matplotlib', 'docx', 'typst', 'rich.console'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
