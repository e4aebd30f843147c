"""The manual's `sh` and `python` examples run, in order, and its links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

import slopewise as sw
from slopewise.cli import COMMANDS, slopewise

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def run(command):
    program, *arguments = shlex.split(command, comments=True)
    assert program == "slopewise"
    result = CliRunner().invoke(slopewise, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    assert result.output


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"sw": sw}
    for language, code in re.findall(
        r"^```(sh|python)\n(.*?)^```", page.read_text("utf-8"), re.S | re.M
    ):
        if language == "python":
            exec(code, names)
        for command in code.splitlines() if language == "sh" else ():
            run(command)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8")):
        assert (page.parent / target).exists()


@pytest.mark.parametrize("name", COMMANDS)
def test_each_commands_help_has_an_example(name):
    shown = CliRunner().invoke(slopewise, [name, "--help"]).output
    assert re.search(rf"^  slopewise {name}\b", shown, re.M)
